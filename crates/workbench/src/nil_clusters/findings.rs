//! Where the gold's NIL clusters differ from those that the linker would make. No I/O.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use goldlens_model::Link;

use super::NilList;
use crate::MentionTally;
use crate::search::{LinkedMention, digest};

const NAME_CHARS: usize = 60;

#[derive(Clone)]
pub(super) struct Member {
    pub mention: LinkedMention,
    pub document: i64,
    /// The cluster that the linker puts it in. Words that name nothing, such as "she", have none.
    pub kin: Option<usize>,
}

/// Some or all of the mentions that have one link. Never empty, except for the plain NILs.
#[derive(Clone)]
pub(super) struct Group {
    pub link: Link,
    pub members: Vec<Member>,
}

pub(super) struct Finding {
    pub list: NilList,
    /// Each with the link that it would be given.
    pub groups: Vec<(Group, Option<Link>)>,
    /// The same while its clusters and their spellings are, and in every process.
    pub digest: i64,
}

/// Gives out names that no cluster has.
pub(super) struct Namer {
    taken: HashSet<Link>,
    last_numbers: HashMap<String, u32>,
}

impl Group {
    pub fn spellings(&self) -> Vec<MentionTally> {
        MentionTally::of(self.members.iter().map(|member| &*member.mention.words))
    }

    /// The largest first.
    fn divided<Key: Ord>(&self, mut key: impl FnMut(&Member) -> Key) -> Vec<Group> {
        let mut parts = BTreeMap::<Key, Vec<Member>>::new();
        self.members.iter().for_each(|member| parts.entry(key(member)).or_default().push(member.clone()));
        let mut parts =
            Vec::from_iter(parts.into_values().map(|members| Group { link: self.link.clone(), members }));
        parts.sort_by_key(|part| (Reverse(part.members.len()), part.members[0].mention.hit.unit));
        parts
    }

    /// Mentions hang together where their names are alike, or where someone joined them within one unit.
    fn strands(&self) -> Vec<Group> {
        let (mut joined, mut first_in_unit) = (HashMap::<usize, usize>::new(), HashMap::new());
        let root = |joined: &HashMap<usize, usize>, kin| {
            std::iter::successors(Some(kin), |kin| joined.get(kin).copied()).last().unwrap_or(kin)
        };
        for (unit, kin) in
            self.members.iter().filter_map(|member| Some((member.mention.hit.unit, member.kin?)))
        {
            let first = *first_in_unit.entry(unit).or_insert(kin);
            let (a, b) = (root(&joined, first), root(&joined, kin));
            if a != b {
                joined.insert(a.max(b), a.min(b));
            }
        }
        // Words that name nothing go with the names in their unit, or else stay with the commonest.
        let commonest = self.kins().first().copied();
        self.divided(|member| {
            first_in_unit.get(&member.mention.hit.unit).copied().or(commonest).map(|kin| root(&joined, kin))
        })
    }

    /// The commonest first.
    fn kins(&self) -> Vec<usize> {
        self.divided(|member| member.kin).iter().filter_map(|part| part.members[0].kin).collect()
    }

    fn units(&self) -> impl Iterator<Item = i64> {
        self.members.iter().map(|member| member.mention.hit.unit)
    }
}

impl Finding {
    fn new(list: NilList, groups: Vec<(Group, Option<Link>)>) -> Finding {
        let signs = groups.iter().map(|(group, _)| {
            let mut names = Vec::from_iter(
                group.spellings().into_iter().map(|spelling| goldlens_linker::names::fold(&spelling.name)),
            );
            names.sort_unstable();
            names.dedup();
            format!("{}\n{}", group.link, names.join("\n"))
        });
        let mut signs = Vec::from_iter(signs);
        signs.sort_unstable();
        Finding {
            list,
            groups,
            digest: digest([list.key()].into_iter().chain(signs.iter().map(String::as_str))),
        }
    }

    /// It also changes with the number of mentions, so that nothing is accepted unseen.
    pub fn id(&self) -> String {
        format!("{:x}-{}", self.digest, self.size())
    }

    fn size(&self) -> usize {
        self.groups.iter().map(|(group, _)| group.members.len()).sum()
    }
}

impl Namer {
    pub fn beside(clusters: &[Group]) -> Namer {
        Namer {
            taken: clusters.iter().map(|cluster| cluster.link.clone()).collect(),
            last_numbers: HashMap::new(),
        }
    }

    /// After the group's commonest spelling.
    pub fn name(&mut self, group: &Group) -> Link {
        let words = group.spellings().into_iter().next().map(|spelling| spelling.name).unwrap_or_default();
        let is_break = |sign: char| sign.is_whitespace() || sign.is_control() || sign.is_ascii_punctuation();
        let name = Vec::from_iter(words.split(is_break).filter(|word| !word.is_empty())).join("_");
        let name = if name.is_empty() { "cluster".into() } else { format!("{name:.NAME_CHARS$}") };
        let number = self.last_numbers.entry(name.clone()).or_default();
        loop {
            *number += 1;
            let link = if *number == 1 { format!("NIL:{name}") } else { format!("NIL:{name}_{number}") };
            let link = Link::parse(&link).expect("a short name without control characters is a link");
            if self.taken.insert(link.clone()) {
                return link;
            }
        }
    }
}

/// `clusters` come with the largest first, and so do the findings.
pub(super) fn findings(clusters: &[Group], plain: &Group) -> Vec<Finding> {
    let (mut namer, mut findings) = (Namer::beside(clusters), Vec::new());
    // For each of the linker's clusters, the sound ones of the gold that hold some of it, and those that mostly are it.
    let (mut homes, mut alike) = (HashMap::<usize, &Group>::new(), BTreeMap::<usize, Vec<&Group>>::new());
    for cluster in clusters {
        let strands = cluster.strands();
        if strands.len() > 1 {
            let parts = strands.into_iter().enumerate().map(|(place, strand)| {
                let name = (place > 0).then(|| namer.name(&strand));
                (strand, name)
            });
            findings.push(Finding::new(NilList::Mixed, parts.collect()));
            continue;
        }
        for (place, kin) in cluster.kins().into_iter().enumerate() {
            homes.entry(kin).or_insert(cluster);
            if place == 0 {
                alike.entry(kin).or_default().push(cluster);
            }
        }
    }
    for mut twins in alike.into_values() {
        // Clusters that share a unit were told apart on purpose.
        let mut units = HashSet::new();
        twins.retain(|twin| {
            twin.units().all(|unit| !units.contains(&unit)).then(|| units.extend(twin.units())).is_some()
        });
        if let [first, others @ ..] = twins.as_slice()
            && !others.is_empty()
        {
            let others = others.iter().map(|other| (Group::clone(other), Some(first.link.clone())));
            let groups = [(Group::clone(first), None)].into_iter().chain(others);
            findings.push(Finding::new(NilList::Duplicates, groups.collect()));
        }
    }
    for group in plain.divided(|member| member.kin) {
        let Some(kin) = group.members[0].kin else { continue };
        let groups = match homes.get(&kin) {
            Some(home) => vec![(group, Some(home.link.clone())), (Group::clone(home), None)],
            None if group.members.len() > 1 => {
                let name = namer.name(&group);
                vec![(group, Some(name))]
            }
            None => continue,
        };
        findings.push(Finding::new(NilList::Proposals, groups));
    }
    findings.sort_by_cached_key(|finding| (Reverse(finding.size()), finding.digest));
    findings
}

#[cfg(test)]
mod tests {
    use goldlens_model::Range;

    use super::*;
    use crate::search::HitId;

    /// Each member is a unit and a name. Names with the same first letter are kin.
    fn group(link: &str, members: &[(i64, &str)]) -> Group {
        let member = |&(unit, words): &(i64, &str)| Member {
            mention: LinkedMention {
                hit: HitId { unit, decision: unit, range: Range::new(0, 1), span: Some(0) },
                words: words.into(),
                label: 1,
            },
            document: unit,
            kin: (words != "she").then(|| words.as_bytes()[0].into()),
        };
        Group { link: Link::parse(link).unwrap(), members: members.iter().map(member).collect() }
    }

    fn moves(clusters: &[Group], plain: &[(i64, &str)]) -> Vec<String> {
        let mut moves = Vec::new();
        for Finding { list, groups, .. } in findings(clusters, &group("NIL", plain)) {
            let moved = groups.iter().filter_map(|(group, to)| Some((group, to.as_ref()?)));
            moves.extend(moved.map(|(group, to)| {
                format!("{} {} of {} to {to}", list.key(), group.members.len(), group.link)
            }));
        }
        moves.sort();
        moves
    }

    #[test]
    fn one_name_for_unlike_mentions_is_a_collision_unless_a_unit_joins_them() {
        let collided = group("NIL:1", &[(1, "Ada"), (2, "Ada"), (3, "Bo & Co.")]);
        assert_eq!(moves(&[collided], &[]), ["mixed 1 of NIL:1 to NIL:Bo_Co"]);
        let joined = group("NIL:1", &[(1, "Ada"), (2, "Ada"), (2, "Bo"), (3, "Bo"), (4, "she")]);
        assert_eq!(moves(&[joined], &[]), [""; 0]);
    }

    #[test]
    fn alike_clusters_are_duplicates_unless_they_share_a_unit() {
        let clusters = [
            group("NIL:1", &[(1, "Ada"), (2, "Ada")]),
            group("NIL:2", &[(3, "Ada L.")]),
            group("NIL:3", &[(2, "Ada")]),
        ];
        assert_eq!(moves(&clusters, &[]), ["duplicates 1 of NIL:2 to NIL:1"]);
    }

    #[test]
    fn plain_mentions_join_a_cluster_or_make_one_under_a_free_name() {
        let plain =
            [(2, "Ada"), (3, "Bo"), (4, "Bo"), (5, "Cy"), (6, "??"), (7, "??"), (8, "she"), (9, "she")];
        assert_eq!(
            moves(&[group("NIL:Bo", &[(1, "Ada")])], &plain),
            [
                "proposals 1 of NIL to NIL:Bo",
                "proposals 2 of NIL to NIL:Bo_2",
                "proposals 2 of NIL to NIL:cluster"
            ]
        );
    }
}
