//! Finds what a run has for each document of the gold: by id, else by text, else by order, else cut anew.

use std::collections::{BTreeMap, HashMap, VecDeque};

use goldlens_model::{Document, DocumentLayer, IndexedText, counted};

use super::aligning::{Aligned, Leeway, align_within, letters, parting};
use super::recutting::recut;

pub struct RunDocument {
    pub document: Document,
    /// Its text, or the gold's, is only a stand-in. So it pairs by id, and its offsets are taken as they are.
    pub lacks_text: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PairedDocument {
    /// Its layers, in the gold's offsets.
    Given(BTreeMap<String, DocumentLayer>),
    Missing,
    /// The run has it with another text. This says where they part.
    Mismatch(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DocumentPairing {
    /// One for each document of the gold.
    pub documents: Vec<PairedDocument>,
    /// The ids of the run's documents that the gold lacks.
    pub strangers: Vec<String>,
    /// Whole sentences on how documents were paired and aligned.
    pub notes: Vec<String>,
}

struct Pairer<'a> {
    gold: &'a [Document],
    run: Vec<RunDocument>,
    documents: Vec<PairedDocument>,
    /// For each document of the gold, the position of the run's.
    partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
    /// Documents that differ in white space, and in spelling; and the words that do.
    respaced: u64,
    respelt: [u64; 2],
}

pub fn pair_documents(gold: &[Document], run: Vec<RunDocument>) -> DocumentPairing {
    let (documents, partners) = (vec![PairedDocument::Missing; gold.len()], vec![None; gold.len()]);
    let is_taken = vec![false; run.len()];
    let mut pairer = Pairer { gold, run, documents, partners, is_taken, respaced: 0, respelt: [0; 2] };
    // Files without ids number their documents, so an id tells nothing unless the text bears it out.
    let namesakes = pairer.namesakes();
    let mut by_id = pairer.pair_all(&namesakes, Leeway::WhiteSpace);
    let by_text = pairer.pair_all(&pairer.twins(), Leeway::WhiteSpace);
    by_id += pairer.pair_all(&namesakes, Leeway::Spelling);
    let neighbours = pairer.neighbours();
    let mut by_order = pairer.pair_all(&neighbours, Leeway::Spelling);
    if pairer.is_token_for_token() {
        by_order += pairer.pair_all(&neighbours, Leeway::Words);
    }
    let (recut, lost) = pairer.recut();
    let is_ordered = by_text > by_id;
    for &(own, other) in neighbours.iter().filter(|_| is_ordered).chain(&namesakes) {
        if pairer.is_free(own, other) {
            pairer.take(
                own,
                other,
                PairedDocument::Mismatch(parting(&gold[own], &pairer.run[other].document)),
            );
        }
    }

    let Pairer { run, documents, is_taken, respaced, respelt: [respelt, words], .. } = pairer;
    let strangers = run.into_iter().zip(is_taken).filter(|(_, is_taken)| !is_taken);
    let strangers: Vec<String> = strangers.map(|(stranger, _)| stranger.document.id).collect();
    let first = strangers.first().map_or("", String::as_str);
    let notes = [
        (by_text, "document", "Paired by text, since the ids differ: ", String::new()),
        (by_order, "document", "Paired by order: ", String::new()),
        (
            recut,
            "document",
            "The run cuts the text into other documents, and was fitted to the gold’s ",
            String::new(),
        ),
        (
            lost,
            "span",
            "Not scored: ",
            " of the run outside the gold’s documents, or across the end of one".into(),
        ),
        (respaced, "document", "Aligned, since the white space differs: ", String::new()),
        (
            words,
            "word",
            "Aligned word by word: the run spells ",
            format!(" differently, in {}", counted(respelt, "document")),
        ),
        (
            strangers.len() as u64,
            "document",
            "Not scored: ",
            format!(" of the run that the gold lacks, first {first:?}"),
        ),
    ];
    let notes = notes.into_iter().filter(|(count, ..)| *count > 0);
    let notes = notes
        .map(|(count, noun, before, after)| format!("{before}{}{after}.", counted(count, noun)))
        .collect();
    DocumentPairing { documents, strangers, notes }
}

impl Pairer<'_> {
    fn is_free(&self, own: usize, other: usize) -> bool {
        matches!(self.documents[own], PairedDocument::Missing) && !self.is_taken[other]
    }

    fn take(&mut self, own: usize, other: usize, outcome: PairedDocument) {
        (self.documents[own], self.partners[own], self.is_taken[other]) = (outcome, Some(other), true);
    }

    /// The positions of the gold's and the run's that are left.
    fn left(&self) -> [Vec<usize>; 2] {
        let own = (0..self.gold.len()).filter(|own| matches!(self.documents[*own], PairedDocument::Missing));
        let other =
            (0..self.run.len()).filter(|other| !self.is_taken[*other] && !self.run[*other].lacks_text);
        [own.collect(), other.collect()]
    }

    fn namesakes(&self) -> Vec<(usize, usize)> {
        let ids = || self.run.iter().map(|other| other.document.id.as_str());
        if self.gold.iter().map(|own| own.id.as_str()).eq(ids()) {
            return (0..self.gold.len()).map(|at| (at, at)).collect();
        }
        let by_id: HashMap<&str, usize> = ids().zip(0..).collect();
        (0..)
            .zip(self.gold)
            .filter_map(|(own, document)| Some((own, *by_id.get(document.id.as_str())?)))
            .collect()
    }

    /// Those with the same letters. A text that recurs pairs in order.
    fn twins(&self) -> Vec<(usize, usize)> {
        let ([own, other], mut by_text) = (self.left(), HashMap::<String, VecDeque<usize>>::new());
        for at in other.into_iter().filter(|_| !own.is_empty()) {
            by_text.entry(letters(&self.run[at].document.text).collect()).or_default().push_back(at);
        }
        let is_any = !by_text.is_empty();
        let twin = |at: usize| {
            Some((at, by_text.get_mut(&letters(&self.gold[at].text).collect::<String>())?.pop_front()?))
        };
        own.into_iter().filter(|_| is_any).filter_map(twin).collect()
    }

    /// Those that lie between the same two pairs, where both sides have as many.
    fn neighbours(&self) -> Vec<(usize, usize)> {
        let anchors = self.partners.iter().enumerate().filter_map(|(own, other)| Some((own, (*other)?)));
        let (mut from, mut pairs) = ((0, 0), Vec::new());
        for (own, other) in anchors.chain([(self.gold.len(), self.run.len())]) {
            if other.checked_sub(from.1) == Some(own - from.0) {
                pairs.extend(
                    (from.0..own).zip(from.1..other).filter(|(_, other)| !self.run[*other].lacks_text),
                );
            }
            from = (own + 1, other + 1);
        }
        pairs
    }

    /// Whether nine in ten documents are paired, and all have as many tokens as the one in their place.
    fn is_token_for_token(&self) -> bool {
        let tokens =
            self.run.iter().map(|other| Some(other.document.tokens.len()).filter(|count| *count > 0));
        self.partners.iter().flatten().count() * 10 >= self.gold.len() * 9
            && tokens.eq(self.gold.iter().map(|own| Some(own.tokens.len())))
    }

    /// Returns how many of the candidates became pairs.
    fn pair_all(&mut self, candidates: &[(usize, usize)], leeway: Leeway) -> u64 {
        candidates
            .iter()
            .filter(|(own, other)| self.is_free(*own, *other) && self.pair(*own, *other, leeway))
            .count() as u64
    }

    fn pair(&mut self, own: usize, other: usize, leeway: Leeway) -> bool {
        let (gold, RunDocument { document, lacks_text }) = (&self.gold[own], &mut self.run[other]);
        if *lacks_text || gold.text == document.text {
            let misplaced = lacks_text.then(|| misplaced(gold, document)).flatten();
            let layers = std::mem::take(&mut document.layers);
            self.take(own, other, misplaced.map_or(PairedDocument::Given(layers), PairedDocument::Mismatch));
            return true;
        } else if leeway == Leeway::WhiteSpace && letters(&gold.text).ne(letters(&document.text)) {
            return false;
        }
        let Ok(aligned) = align_within(leeway, gold, document, &mut DocumentLayer::default()) else {
            return false;
        };
        let mut layers = std::mem::take(&mut document.layers);
        let moved =
            layers.values_mut().try_for_each(|layer| align_within(leeway, gold, document, layer).map(drop));
        match aligned {
            Aligned::Spelling(words) => self.respelt = [self.respelt[0] + 1, self.respelt[1] + words],
            _ => self.respaced += 1,
        }
        self.take(
            own,
            other,
            moved.map_or_else(PairedDocument::Mismatch, |()| PairedDocument::Given(layers)),
        );
        true
    }

    /// Returns how many documents of the gold got an answer, and how many spans were lost.
    fn recut(&mut self) -> (u64, u64) {
        let [own, other] = self.left();
        if own.is_empty() || other.is_empty() {
            return (0, 0);
        }
        let gold: Vec<&Document> = own.iter().map(|at| &self.gold[*at]).collect();
        let found = recut(&gold, &Vec::from_iter(other.iter().map(|at| &self.run[*at].document)));
        let counts = (found.layers.len() as u64, found.lost as u64);
        found.used.into_iter().for_each(|at| self.is_taken[other[at]] = true);
        found
            .layers
            .into_iter()
            .for_each(|(at, layers)| self.documents[own[at]] = PairedDocument::Given(layers));
        counts
    }
}

/// A span of a run without a text that names other words than the gold has there. A stand-in has `_` for a letter
/// that is not known.
fn misplaced(gold: &Document, run: &Document) -> Option<String> {
    let (text, own) = (IndexedText::new(&gold.text), IndexedText::new(&run.text));
    run.layers.values().flat_map(|layer| &layer.annotation.spans).find_map(|span| {
        let (expected, found) = (text.slice(span.range())?, own.slice(span.range())?);
        let differs = expected.chars().zip(found.chars()).any(|(a, b)| a != b && a != '_' && b != '_');
        differs
            .then(|| format!("at offset {} the gold reads {expected:?}, and the run {found:?}", span.start))
    })
}
