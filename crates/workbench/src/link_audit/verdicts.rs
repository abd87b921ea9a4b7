//! What the knowledge bases together say of a link. No I/O of its own.

use std::sync::Arc;

use goldlens_linker::{Entity, Lookup, Source};
use goldlens_model::Link;

use super::LinkState;

const IDS_AT_ONCE: usize = 500;

#[derive(Debug)]
pub(super) struct Verdict {
    pub state: LinkState,
    /// The positions of the bases that say so. For a link that is not judged, those that lack it.
    pub bases: Vec<usize>,
    /// Those that gave no answer, where that leaves it unjudged.
    pub silent: Vec<usize>,
    /// Where a redirect leads.
    pub target: Option<Arc<Entity>>,
}

impl Verdict {
    /// One answer for each base, absent where it gave none.
    ///
    /// A redirect or a disambiguation page counts even where another base holds the link as an entity, since a
    /// base made from a corpus knows of neither.
    fn of(id: &str, answers: &[Option<Lookup>]) -> Verdict {
        let those = |fits: fn(&Option<Lookup>) -> bool| {
            Vec::from_iter((0..answers.len()).filter(|at| fits(&answers[*at])))
        };
        let plain = |state, bases| Verdict { state, bases, silent: Vec::new(), target: None };
        for (at, answer) in answers.iter().enumerate() {
            match answer {
                Some(Lookup::Found(entity) | Lookup::Redirected(entity)) if entity.is_disambiguation => {
                    return plain(LinkState::Ambiguous, vec![at]);
                }
                Some(Lookup::Redirected(entity)) if id_beside(id, entity) != id => {
                    return Verdict {
                        target: Some(entity.clone()),
                        ..plain(LinkState::Redirected, vec![at])
                    };
                }
                _ => {}
            }
        }
        let holding = those(|answer| matches!(answer, Some(Lookup::Found(_) | Lookup::Redirected(_))));
        if !holding.is_empty() {
            return plain(LinkState::Fine, holding);
        }
        let (lacking, silent) =
            (those(|answer| matches!(answer, Some(Lookup::Missing))), those(Option::is_none));
        let state =
            if lacking.is_empty() || !silent.is_empty() { LinkState::Unjudged } else { LinkState::Dead };
        Verdict { silent, ..plain(state, lacking) }
    }
}

/// It blocks.
pub(super) fn judge(bases: &[Arc<dyn Source>], ids: &[&str]) -> Vec<Verdict> {
    let mut verdicts = Vec::with_capacity(ids.len());
    for ids in ids.chunks(IDS_AT_ONCE) {
        let mut answers = Vec::from_iter(bases.iter().map(|base| ask(base.as_ref(), ids).into_iter()));
        let mut next = || Vec::from_iter(answers.iter_mut().map(|answers| answers.next().flatten()));
        verdicts.extend(ids.iter().map(|id| Verdict::of(id, &next())));
    }
    verdicts
}

/// A batch fails as a whole, though some of its answers may be known.
fn ask(base: &dyn Source, ids: &[&str]) -> Vec<Option<Lookup>> {
    match base.look_up_all(ids, None) {
        Ok(answers) => answers.into_iter().map(Some).collect(),
        Err(_) => ids.iter().map(|id| base.look_up(id, None).ok()).collect(),
    }
}

/// Of the entity's ids, one on the same host as `id`, so that a corpus stays with one knowledge base.
fn id_beside<'a>(id: &str, entity: &'a Entity) -> &'a str {
    let mut ids = [&entity.id].into_iter().chain(&entity.same_as);
    ids.find(|own| own.split('/').nth(2) == id.split('/').nth(2)).unwrap_or(&entity.id)
}

/// A link to the entity that is written the way `model` is, where that can be done.
pub(super) fn spelt_like(model: &Link, entity: &Entity) -> Option<Link> {
    let (id, old) = (id_beside(&model.resolved(), entity), model.as_str());
    let after = |text: &str, signs: &[&str]| {
        signs.iter().filter_map(|sign| Some(text.find(sign)? + sign.len())).min()
    };
    let start =
        after(old, &["/wiki/", "/resource/", "/page/", "/entity/"]).or(after(old, &[":"])).unwrap_or(0);
    let name = &id[after(id, &["/resource/", "/entity/"]).unwrap_or(0)..];
    let names = [name.into(), name.replace('%', "%25").replace('?', "%3F")];
    let mut alike = names.iter().filter_map(|name| Link::parse(&format!("{}{name}", &old[..start])).ok());
    alike.find(|link| link.resolved() == id).or_else(|| Link::parse(id).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entity(ids: &[&str]) -> Arc<Entity> {
        let mut ids = ids.iter().map(|id| Link::parse(id).unwrap().resolved());
        Arc::new(Entity { id: ids.next().unwrap(), same_as: ids.collect(), ..Entity::default() })
    }

    #[test]
    fn a_link_is_dead_only_when_every_base_that_could_hold_it_has_said_so() {
        let (own, other) = (entity(&["dbr:A"]), entity(&["dbr:B"]));
        let page = Arc::new(Entity { is_disambiguation: true, ..Entity::clone(&other) });
        let found = || Some(Lookup::Found(own.clone()));
        let cases = [
            (vec![], LinkState::Unjudged),
            (vec![Some(Lookup::Foreign)], LinkState::Unjudged),
            (vec![Some(Lookup::Foreign), Some(Lookup::Missing)], LinkState::Dead),
            (vec![Some(Lookup::Missing), None], LinkState::Unjudged),
            (vec![Some(Lookup::Missing), found(), None], LinkState::Fine),
            (vec![found(), Some(Lookup::Redirected(other))], LinkState::Redirected),
            (vec![Some(Lookup::Redirected(own.clone()))], LinkState::Fine),
            (vec![Some(Lookup::Redirected(page.clone()))], LinkState::Ambiguous),
            (vec![None, Some(Lookup::Found(page))], LinkState::Ambiguous),
        ];
        for (answers, expected) in cases {
            assert_eq!(Verdict::of(&own.id, &answers).state, expected, "{answers:?}");
        }
    }

    #[test]
    fn a_new_link_is_written_as_the_old_one_was() {
        let cases = [
            ("dbr:Old", "dbr:AC/DC?"),
            ("https://en.wikipedia.org/wiki/Old", "https://en.wikipedia.org/wiki/AC/DC%3F"),
            ("http://dbpedia.org/resource/Old", "http://dbpedia.org/resource/AC/DC?"),
            ("Q1", "Q2"),
            ("wd:Q1", "wd:Q2"),
            ("https://el.wikipedia.org/wiki/Old", "http://www.wikidata.org/entity/Q2"),
            ("NIL:1", "http://www.wikidata.org/entity/Q2"),
        ];
        for (old, expected) in cases {
            let new = spelt_like(&Link::parse(old).unwrap(), &entity(&["Q2", "dbr:AC/DC?"]));
            assert_eq!(new.unwrap().as_str(), expected);
        }
    }
}
