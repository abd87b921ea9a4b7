//! The fourth stage: the layers' files against the raw texts, the gold and each other.

mod faults;
mod sheets;
mod tracing;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};

use self::faults::{
    DOCUMENT_ID, EXTRA_DOCUMENT, Faults, MISSING_DOCUMENT, MISSING_SENTENCE, SENTENCE_ID, missing,
};
pub(super) use self::sheets::Sheets;
use self::sheets::{Sheet, Strand};
use self::tracing::Passage;
use super::delivered::digest;
use super::issues::{Issues, quoted};
use super::{Issue, Place, TextCounts};

/// Gold with less than this share of a text is a sample of its sentences.
const WHOLE_SHARE: f64 = 0.8;

/// What ids must look like.
pub struct IdRule {
    pub pattern: String,
    pub accepts: Box<dyn Fn(&str) -> bool + Send>,
}

pub(super) struct Integration {
    pub issues: Issues,
    pub counts: Vec<TextCounts>,
    /// What the delivery was held against.
    pub models: Vec<&'static str>,
}

/// The rules are for the ids of documents and of sentences.
pub(super) fn integrate(
    delivery: Sheets,
    texts: Sheets,
    gold: Sheets,
    rules: &[Option<IdRule>; 2],
) -> Integration {
    let (strands, texts, gold) = (delivery.strands(), texts.strands(), gold.strands());
    let (mut faults, mut meets_gold) = (Faults::default(), false);
    for strand in &strands {
        texts.iter().for_each(|texts| faults.against_texts(texts, strand));
        let own = gold.iter().find(|gold| !gold.layers.is_disjoint(&strand.layers)).or(gold.first());
        meets_gold |= own.is_some_and(|gold| faults.against_gold(gold, strand, texts.is_empty()));
        faults.check_ids(strand, rules);
    }
    let (named, unnamed): (Vec<&Strand>, Vec<&Strand>) = strands.iter().partition(|strand| strand.has_ids());
    faults.across_documents(&named, texts.is_empty());
    let soundest =
        named.iter().min_by_key(|strand| strand.sheets.iter().filter(|it| it.faults.get() != 0).count());
    let wholes = soundest.filter(|_| !unnamed.is_empty()).into_iter().chain(&unnamed);
    faults.across(&wholes.map(|strand| (strand.all(), strand.has_paragraphs())).collect::<Vec<_>>());

    let models =
        [(!texts.is_empty(), "the raw texts"), (meets_gold, "the gold"), (strands.len() > 1, "each other")];
    Integration {
        issues: faults.issues,
        counts: texts.iter().chain(&strands).flat_map(Strand::counts).collect(),
        models: models.into_iter().filter_map(|(is_used, name)| is_used.then_some(name)).collect(),
    }
}

/// For each copy, its model. The text goes before the id, since an id may be what is broken.
fn pair(models: &[&Sheet], copies: &[&Sheet]) -> Vec<Option<usize>> {
    let keys: [fn(&Sheet) -> Option<u64>; 5] = [
        |sheet| Some(digest((&sheet.id, sheet.letters))),
        |sheet| Some(sheet.letters.0),
        |sheet| Some(digest(&sheet.id)),
        |sheet| Some(sheet.sentences.first()?.letters),
        |sheet| Some(sheet.sentences.last()?.letters),
    ];
    let (mut partners, mut is_taken) = (vec![None; copies.len()], vec![false; models.len()]);
    for key in keys {
        let mut free: HashMap<u64, VecDeque<usize>> = HashMap::new();
        for (at, key) in
            (0..models.len()).filter(|at| !is_taken[*at]).filter_map(|at| Some((at, key(models[at])?)))
        {
            free.entry(key).or_default().push_back(at);
        }
        for (partner, copy) in partners.iter_mut().zip(copies).filter(|(partner, _)| partner.is_none()) {
            *partner = key(copy).and_then(|key| free.get_mut(&key)?.pop_front());
            partner.iter().for_each(|at| is_taken[*at] = true);
        }
    }
    partners
}

/// The pairs of a model and its copy, and the models and the copies that are left.
fn paired<'a>(model: &'a Strand, copy: &'a Strand) -> (Vec<[&'a Sheet; 2]>, [Vec<&'a Sheet>; 2]) {
    let (mut models, mut pairs, mut extra) =
        (Vec::from_iter(model.sheets.iter().map(Some)), Vec::new(), Vec::new());
    for (sheet, partner) in copy.sheets.iter().zip(pair(&model.all(), &copy.all())) {
        match partner.and_then(|at| models[at].take()) {
            Some(original) => pairs.push([original, sheet]),
            None => extra.push(sheet),
        }
    }
    (pairs, [models.into_iter().flatten().collect(), extra])
}

fn size<'a>(sheets: impl IntoIterator<Item = &'a Sheet>) -> f64 {
    sheets.into_iter().map(|sheet| sheet.letters.1 as f64).sum()
}

impl Faults {
    fn against_texts(&mut self, texts: &Strand, strand: &Strand) {
        let have_paragraphs = texts.has_paragraphs() && strand.has_paragraphs();
        let (pairs, [lacking, extra]) = paired(texts, strand);
        if pairs.is_empty() || !texts.has_ids() || !strand.has_ids() {
            return self.compare(&texts.all(), &strand.all(), have_paragraphs);
        }
        pairs.into_iter().for_each(|pair| self.compare_documents(pair, have_paragraphs));
        lacking.into_iter().for_each(|original| self.lacks_document(strand, original));
        extra.into_iter().for_each(|sheet| self.has_extra_document(sheet, "the raw texts lack"));
    }

    /// The gold may be a sample of documents or of sentences. Returns whether the two have any text in common.
    fn against_gold(&mut self, gold: &Strand, strand: &Strand, tells_absence: bool) -> bool {
        let have_paragraphs = gold.has_paragraphs() && strand.has_paragraphs();
        let (pairs, [unpaired, _]) = paired(gold, strand);
        let is_akin = |[a, b]: &&[&Sheet; 2]| {
            let own: HashSet<u64> = a.sentences.iter().map(|it| it.letters).collect();
            let changed = tracing::differing(&a.text, &b.text).1[0].len();
            let shares = a.letters == b.letters || b.sentences.iter().any(|it| own.contains(&it.letters));
            // A sample is often numbered anew.
            let is_renamed = a.letters == b.letters && a.id.parse::<u64>().is_err();
            is_renamed || a.id == b.id && (shares || 2 * changed < a.text.len())
        };
        let are_named_alike = gold.has_ids()
            && strand.has_ids()
            && 2 * pairs.iter().filter(is_akin).count() >= pairs.len().max(1);
        let sizes = [0, 1].map(|side| size(pairs.iter().map(|pair| pair[side])));
        let sample = match are_named_alike && sizes[0] >= WHOLE_SHARE * sizes[1] {
            true => {
                pairs.iter().for_each(|pair| self.compare_documents(*pair, have_paragraphs));
                unpaired
            }
            false => gold.all(),
        };
        if sample.is_empty() {
            return true;
        }
        let (sample, mut trial) = (Passage::new(&sample), Faults::default());
        let lacking = trial.find_sample(&sample, &strand.all());
        let absent = lacking.iter().flat_map(|run| run.iter()).map(|line| line.at.len() as f64).sum::<f64>()
            / size(&gold.sheets);
        let ratio = size(&gold.sheets) / size(&strand.sheets);
        if !are_named_alike && absent < 0.5 && ratio >= WHOLE_SHARE && is_in_order(&sample, strand) {
            self.compare(&gold.all(), &strand.all(), have_paragraphs);
            return true;
        }
        self.find_sample(&sample, &strand.all());
        let partitions: HashSet<_> = strand.sheets.iter().map(|sheet| &sheet.partition).collect();
        if absent > 0.5 {
            let message = format!(
                "holds {:.0}% of the gold's text, so it is taken for a part of the corpus",
                100.0 * (1.0 - absent)
            );
            self.issues.add(Issue::warning(
                "part_of_gold",
                Place { file: strand.name(), ..Place::default() },
                message,
            ));
            return absent < 1.0;
        }
        for run in lacking.into_iter().filter(|_| tells_absence) {
            let (original, letters) = (run[0].sheet, run[0].at.start..run[run.len() - 1].at.end);
            if original.partition.is_some()
                && !partitions.contains(&original.partition)
                && !partitions.contains(&None)
            {
                continue;
            } else if are_named_alike && run.len() == original.sentences.len() {
                self.lacks_document(strand, original);
            } else {
                // A sample does not tell where in the delivery its sentences belong.
                let place =
                    Place { partition: original.partition.clone(), file: strand.name(), ..Place::default() };
                self.issues.add(Issue::error(MISSING_SENTENCE.0, place, missing(run, &letters)));
            }
        }
        true
    }

    fn compare_documents(&mut self, [original, sheet]: [&Sheet; 2], have_paragraphs: bool) {
        if original.id != sheet.id {
            let message = format!(
                "the document has the id {}, but {} in {}",
                quoted(&sheet.id),
                quoted(&original.id),
                original.file()
            );
            self.tell(DOCUMENT_ID, Some(sheet), sheet.place(), message);
        }
        self.compare(&[original], &[sheet], have_paragraphs);
    }

    fn lacks_document(&mut self, strand: &Strand, original: &Sheet) {
        let place = Place { file: strand.name(), line: None, ..original.place() };
        let message = format!("lacks the document {} of {}", quoted(&original.id), original.file());
        self.tell(MISSING_DOCUMENT, None, place, message);
    }

    fn has_extra_document(&mut self, sheet: &Sheet, who_lacks: &str) {
        self.tell(
            EXTRA_DOCUMENT,
            None,
            sheet.place(),
            format!("has the document {}, which {who_lacks}", quoted(&sheet.id)),
        );
    }

    fn check_ids(&mut self, strand: &Strand, rules: &[Option<IdRule>; 2]) {
        let documents =
            strand.sheets.iter().filter(|sheet| sheet.marks.ids).map(|sheet| (sheet, None, &sheet.id));
        let sentences = strand.sheets.iter().flat_map(|sheet| {
            sheet
                .sentences
                .iter()
                .enumerate()
                .filter_map(move |(at, it)| Some((sheet, Some(at), it.id.as_ref()?)))
        });
        let place =
            |sheet: &Sheet, at: Option<usize>| at.map_or_else(|| sheet.place(), |at| sheet.place_of(at));
        let levels = [
            (DOCUMENT_ID, "document", documents.collect::<Vec<_>>()),
            (SENTENCE_ID, "sentence", sentences.collect()),
        ];
        for ((kind, noun, ids), rule) in levels.into_iter().zip(rules) {
            if let Some(IdRule { pattern, .. }) = rule.as_ref().filter(|_| ids.is_empty()) {
                let message = format!("has no {noun} ids, so none could be checked against {pattern}");
                self.issues.add(Issue::warning(
                    kind.0,
                    Place { file: strand.name(), ..Place::default() },
                    message,
                ));
            }
            let mut firsts: HashMap<&str, (&Sheet, Option<usize>)> = HashMap::with_capacity(ids.len());
            for (sheet, at, id) in ids {
                let (first, first_at) = *firsts.entry(id).or_insert((sheet, at));
                let is_repeat = !std::ptr::eq(first, sheet) || first_at != at;
                let fault = match rule {
                    Some(rule) if !(rule.accepts)(id) => format!("does not match {}", rule.pattern),
                    // Where the first has the wrong id, that has been said. So has a whole document's repeat.
                    _ if is_repeat
                        && first.faults.get() & kind.1 == 0
                        && (at.is_none() || std::ptr::eq(first, sheet) || first.id != sheet.id) =>
                    {
                        format!("is also that of {}", place(first, first_at))
                    }
                    _ => continue,
                };
                self.tell(
                    kind,
                    Some(sheet),
                    place(sheet, at),
                    format!("the {noun} id {} {fault}", quoted(id)),
                );
            }
        }
    }

    /// Document by document. With raw texts, those have said which documents there should be.
    fn across_documents(&mut self, strands: &[&Strand], tells_absence: bool) {
        if strands.len() < 2 {
            return;
        }
        let mut documents: Vec<Vec<(usize, &Sheet)>> = Vec::new();
        for (at, strand) in strands.iter().enumerate() {
            let firsts: Vec<&Sheet> = documents.iter().map(|copies| copies[0].1).collect();
            for (sheet, partner) in strand.sheets.iter().zip(pair(&firsts, &strand.all())) {
                match partner {
                    Some(document) => documents[document].push((at, sheet)),
                    None => documents.push(vec![(at, sheet)]),
                }
            }
        }
        let have_paragraphs: Vec<bool> = strands.iter().map(|strand| strand.has_paragraphs()).collect();
        for copies in documents {
            let lacking = (0..strands.len()).filter(|strand| copies.iter().all(|(at, _)| at != strand));
            if tells_absence && 2 * copies.len() < strands.len() {
                copies
                    .iter()
                    .for_each(|(_, sheet)| self.has_extra_document(sheet, "most of the layers' files lack"));
            } else if tells_absence && copies[0].1.faults.get() & DOCUMENT_ID.1 == 0 {
                lacking.for_each(|at| self.lacks_document(strands[at], copies[0].1));
            }
            self.across(
                &copies.iter().map(|(at, sheet)| (vec![*sheet], have_paragraphs[*at])).collect::<Vec<_>>(),
            );
        }
    }

    /// Copies of one text, and whether each marks paragraphs. The model is one with no known fault, that most
    /// others agree with, and that is longest.
    fn across(&mut self, copies: &[(Vec<&Sheet>, bool)]) {
        let faults = |at: usize| copies[at].0.iter().fold(0, |all, sheet| all | sheet.faults.get());
        let print = |(sheets, _): &(Vec<&Sheet>, bool)| {
            let each: Vec<[u64; 3]> = sheets.iter().map(|sheet| sheet.fingerprints()).collect();
            [0, 1, 2].map(|aspect| digest(Vec::from_iter(each.iter().map(|prints| prints[aspect]))))
        };
        let prints: Vec<[u64; 3]> = copies.iter().filter(|_| copies.len() > 1).map(print).collect();
        let votes = |at: usize| {
            [0, 1, 2].map(|aspect| prints.iter().filter(|other| other[aspect] == prints[at][aspect]).count())
        };
        let rank = |at: &usize| {
            (faults(*at).count_ones(), Reverse((votes(*at), size(copies[*at].0.iter().copied()) as u64)))
        };
        let Some(model) = (0..prints.len()).min_by_key(rank) else { return };
        self.excused = faults(model);
        for (_, (sheets, has_paragraphs)) in copies.iter().enumerate().filter(|(at, _)| *at != model) {
            let have_paragraphs = *has_paragraphs && copies[model].1;
            match (&copies[model].0[..], &sheets[..]) {
                ([original], [sheet]) if original.marks.ids && sheet.marks.ids => {
                    self.compare_documents([original, sheet], have_paragraphs)
                }
                (originals, _) => self.compare(originals, sheets, have_paragraphs),
            }
        }
        self.excused = 0;
    }
}

/// Whether most of the gold's sentences come in the strand's order, rather than shuffled.
fn is_in_order(gold: &Passage, strand: &Strand) -> bool {
    let steps = tracing::trace(gold, &Passage::new(&strand.all()));
    2 * steps.iter().filter(|step| matches!(step, tracing::Step::Same { .. })).count() >= gold.lines.len()
}
