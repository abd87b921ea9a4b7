//! A row of words with labelled arcs above it, as SVG. It knows nothing of trees: any arcs may be given.
//!
//! Arcs that share any stretch lie on different levels. A label lies in the gap beside the word that its arc points
//! to, and that gap is widened to hold it, so it meets no other label and no other arc's legs.

use crate::{Element, element};

const LEVEL: i32 = 22;
/// How far beside a word's middle its arcs leave. They arrive at the middle.
const STEM: i32 = 7;
const BEND: i32 = 7;
/// Wide enough for most labels, so that words seldom move as arcs are added.
const LEAST_PITCH: i32 = 60;
const MARGIN: i32 = 4;
const FORM_SIZE: i32 = 17;
const SMALL_SIZE: i32 = 12;

#[derive(Clone, Debug, Default)]
pub struct Column {
    pub form: String,
    /// Small lines below the form. Empty ones keep their room.
    pub notes: Vec<String>,
    pub class: String,
    /// For the desk.
    pub attributes: Vec<(&'static str, String)>,
}

#[derive(Clone, Debug, Default)]
pub struct Bow {
    /// A column; `None` comes down from above.
    pub from: Option<usize>,
    pub to: usize,
    pub label: String,
    pub class: String,
    /// Its label's `data-name`, if any.
    pub name: String,
    /// One that is still being drawn moves nothing else.
    pub floats: bool,
}

/// A caption under the columns from `first` to `last`.
#[derive(Clone, Debug)]
pub struct Bracket {
    pub first: usize,
    pub last: usize,
    pub caption: String,
}

#[derive(Clone, Debug, Default)]
pub struct Diagram {
    pub columns: Vec<Column>,
    /// Later ones are drawn over earlier ones.
    pub bows: Vec<Bow>,
    pub brackets: Vec<Bracket>,
    pub right_to_left: bool,
    /// Levels to leave room for even while they are empty.
    pub least_levels: i32,
}

struct Layout {
    /// Of each column.
    middles: Vec<i32>,
    /// Of each bow, from 1.
    levels: Vec<i32>,
    width: i32,
    /// Where the arcs end and the words begin.
    ground: i32,
}

/// A generous guess in pixels, since a server cannot measure text.
pub fn text_width(text: &str, size: i32) -> i32 {
    let hundredths = |letter| match letter {
        '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{64b}'..='\u{65f}' => 0,
        'i' | 'j' | 'l' | 't' | 'f' | 'r' | '.' | ',' | ':' | ' ' => 40,
        'm' | 'w' | 'M' | 'W' | '\u{900}'..='\u{1dff}' | '\u{2e80}'.. => 100,
        'A'..='Z' | '+' => 72,
        _ => 63,
    };
    text.chars().map(hundredths).sum::<i32>() * size / 100
}

impl Column {
    fn width(&self) -> i32 {
        let notes = self.notes.iter().map(|note| text_width(note, SMALL_SIZE - 1));
        notes.fold(text_width(&self.form, FORM_SIZE), i32::max).max(20) + 12
    }
}

impl Bow {
    /// The gaps that it passes over. Gap `n` follows column `n`.
    fn gaps(&self) -> std::ops::Range<usize> {
        let from = self.from.unwrap_or(self.to);
        from.min(self.to)..from.max(self.to)
    }

    /// The column on the other side of its label's gap.
    fn neighbour(&self) -> usize {
        let gaps = self.gaps();
        (if self.to == gaps.start { self.to + 1 } else { self.to - 1 }).min(gaps.end)
    }

    fn label_width(&self) -> i32 {
        text_width(&self.label, SMALL_SIZE) + 8
    }
}

impl Diagram {
    /// In a frame that scrolls sideways. `description` is read aloud in its place.
    pub fn draw(&self, title: &str, description: &str) -> Element {
        let layout = self.lay_out();
        let notes = self.columns.iter().map(|column| column.notes.len()).max().unwrap_or(0) as i32;
        let word_height = 30 + 15 * notes;
        let foot = layout.ground + word_height + MARGIN;
        let (mut lines, mut labels, mut words) = (Vec::new(), Vec::new(), Vec::new());
        for (bow, &level) in self.bows.iter().zip(&layout.levels) {
            lines.push(layout.line(bow, level));
            let (x, y) = layout.label_place(bow, level);
            let label = element("g", &format!("arc-label {}", bow.class))
                .child(rectangle(x, y - 9, bow.label_width(), 18))
                .child(text("", x, y + 4, &bow.label));
            labels.push(if bow.name.is_empty() { label } else { label.set("data-name", &bow.name) });
        }
        for (column, &x) in self.columns.iter().zip(&layout.middles) {
            let mut word = element("g", &format!("arc-word {}", column.class))
                .child(rectangle(x, layout.ground + 2, column.width(), word_height))
                .child(text("arc-form", x, layout.ground + 23, &column.form));
            for (row, note) in (0..).zip(&column.notes) {
                word = word.child(text("arc-note", x, layout.ground + 40 + 15 * row, note));
            }
            word.attributes.extend_from_slice(&column.attributes);
            words.push(word);
        }
        for Bracket { first, last, caption } in &self.brackets {
            let (from, to) = (layout.middles[*first], layout.middles[*last]);
            words.push(element("path", "arc-bracket").set("d", &format!("M{from} {foot}v4H{to}v-4")));
            words.push(text("arc-caption", (from + to) / 2, foot + 19, caption));
        }
        let picture = element("svg", "")
            .set("width", &layout.width)
            .set("height", &(foot + if self.brackets.is_empty() { 0 } else { 24 }))
            .set("role", &"img")
            .set("aria-label", &description)
            .children([lines, labels, words].map(|parts| element("g", "").children(parts)).into());
        element("div", "arc-diagram")
            .set("dir", &if self.right_to_left { "rtl" } else { "ltr" })
            .set("role", &"group")
            .set("aria-label", &title)
            .set("tabindex", &0)
            .child(picture)
    }

    /// The highest level of the bows that lie inside this one.
    fn highest_within(&self, outer: &Bow, levels: &[i32]) -> i32 {
        let outer = outer.gaps();
        let is_inside = |gaps: std::ops::Range<usize>| {
            outer.start <= gaps.start && gaps.end <= outer.end && gaps != outer && !gaps.is_empty()
        };
        self.bows
            .iter()
            .zip(levels)
            .filter(|pair| is_inside(pair.0.gaps()))
            .map(|pair| *pair.1)
            .max()
            .unwrap_or(0)
    }

    fn lay_out(&self) -> Layout {
        let count = self.columns.len();
        // The distance to each column's middle from the one before, or from the edge; and then to the other edge.
        let mut pitches = vec![MARGIN; count + 1];
        for (index, column) in self.columns.iter().enumerate() {
            let half = column.width().max(LEAST_PITCH - MARGIN) / 2;
            pitches[index] += half;
            pitches[index + 1] += half;
        }
        let mut by_length = vec![Vec::new(); count + 1];
        for (index, bow) in self.bows.iter().enumerate() {
            let (length, width) = (bow.gaps().len(), bow.label_width());
            let mut widen = |at: usize, to: i32| pitches[at] = pitches[at].max(to);
            match (bow.floats, length) {
                (true, _) => {}
                (_, 0) => [bow.to, bow.to + 1].into_iter().for_each(|at| widen(at, width + MARGIN)),
                _ => widen(bow.to.max(bow.neighbour()), width + 2 * (STEM + MARGIN)),
            }
            by_length[if bow.floats || length == 0 { count } else { length }].push(index);
        }
        let (mut levels, mut over_gap, mut over_column) =
            (vec![0; self.bows.len()], vec![0; count], vec![0; count]);
        let (mut highest, mut top) = (0, self.least_levels);
        for &index in by_length.iter().flatten() {
            let bow = &self.bows[index];
            let below = &mut over_gap[bow.gaps()];
            levels[index] = match below.iter().max() {
                Some(_) if bow.floats => self.highest_within(bow, &levels) + 1,
                Some(level) => level + 1,
                None => highest + over_column[bow.to] + 1,
            };
            match (bow.floats, below.is_empty()) {
                (true, _) => continue,
                (_, true) => over_column[bow.to] += 1,
                _ => {
                    below.fill(levels[index]);
                    highest = highest.max(levels[index]);
                }
            }
            top = top.max(levels[index]);
        }
        // An editor keeps a level free for a floating bow, so that the words hold still under the pointer.
        top = top.max(highest + self.least_levels.signum());
        levels.iter_mut().for_each(|level| *level = top.min(*level));
        let (width, mut x) = (pitches.iter().sum::<i32>(), 0);
        let middle = |pitch: &i32| {
            x += pitch;
            if self.right_to_left { width - x } else { x }
        };
        Layout {
            middles: pitches[..count].iter().map(middle).collect(),
            levels,
            width,
            ground: top * LEVEL + 14,
        }
    }
}

impl Layout {
    fn height_of(&self, level: i32) -> i32 {
        self.ground - 2 - level * LEVEL
    }

    fn label_place(&self, bow: &Bow, level: i32) -> (i32, i32) {
        ((self.middles[bow.to] + self.middles[bow.neighbour()]) / 2, self.height_of(level))
    }

    fn line(&self, bow: &Bow, level: i32) -> Element {
        let (end, y, ground) = (self.middles[bow.to], self.height_of(level), self.ground);
        let start = self.middles[bow.from.unwrap_or(bow.to)];
        let sign = (end - start).signum();
        let (start, bend, low) = (start + sign * STEM, sign * BEND, y + BEND);
        let way = match sign {
            0 => format!("M{end} {y}"),
            _ => format!(
                "M{start} {ground}V{low}q0 -{BEND} {bend} -{BEND}H{}q{bend} 0 {bend} {BEND}",
                end - bend
            ),
        };
        element("g", &format!("arc-line {}", bow.class))
            .child(element("path", "arc-way").set("d", &format!("{way}V{}", ground - 6)))
            .child(element("path", "arc-tip").set("d", &format!("M{end} {ground}l-4 -8h8z")))
    }
}

fn rectangle(middle: i32, y: i32, width: i32, height: i32) -> Element {
    let placed = element("rect", "").set("x", &(middle - width / 2)).set("y", &y);
    placed.set("width", &width).set("height", &height).set("rx", &5)
}

fn text(class: &str, middle: i32, y: i32, content: &str) -> Element {
    element("text", class).set("x", &middle).set("y", &y).text(content)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn diagram(words: usize, bows: Vec<Bow>) -> Diagram {
        let columns = vec![Column { form: "a".into(), ..Column::default() }; words];
        Diagram { columns, bows, ..Diagram::default() }
    }

    /// Every way of giving three arcs to four words: crossing, doubled, opposed, looped and from above.
    #[test]
    fn a_label_meets_no_other_label_and_no_leg() {
        for case in 0..2 * 20_usize.pow(3) {
            let bow = |(place, label): (usize, &str)| {
                let (from, to) = (case / place % 20 / 4, case / place % 4);
                Bow { from: from.checked_sub(1), to, label: label.into(), ..Bow::default() }
            };
            let bows = [(1, "cc"), (20, "compound:lvc:long"), (400, "nsubj:pass")].map(bow).into();
            let diagram = Diagram { right_to_left: case >= 8000, ..diagram(4, bows) };
            let layout = diagram.lay_out();
            let place = |at: usize| layout.label_place(&diagram.bows[at], layout.levels[at]);
            for (at, bow) in diagram.bows.iter().enumerate() {
                let ((x, y), half) = (place(at), bow.label_width() / 2);
                assert!(x - half >= 0 && x + half <= layout.width && y >= 9, "{diagram:?}");
                for (other, rival) in diagram.bows.iter().enumerate().take(at) {
                    let apart = (place(other).0 - x).abs() >= half + rival.label_width() / 2;
                    assert!(apart || place(other).1 != y, "{diagram:?}");
                }
                let is_clear = layout.middles.iter().all(|middle| (middle - x).abs() > half + STEM);
                assert!(is_clear || bow.gaps().is_empty(), "{diagram:?}");
            }
        }
    }

    #[test]
    fn a_floating_bow_moves_no_word() {
        let bow = |to, floats| Bow { from: Some(0), to, label: "x".repeat(to * 9), floats, ..Bow::default() };
        let lay_out = |bows| Diagram { least_levels: 1, ..diagram(3, bows) }.lay_out();
        let (before, after) = (lay_out(vec![bow(1, false)]), lay_out(vec![bow(1, false), bow(2, true)]));
        assert_eq!((before.middles, before.ground), (after.middles, after.ground));
        assert_eq!(after.levels, [1, 2]);
    }
}
