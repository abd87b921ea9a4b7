//! Tells columns that nest mentions from columns that give two opinions of the same ones, as a gold and a
//! prediction do.

use super::line::Tag;

/// The first row, the row after the last, and the label.
type Mention<'a> = (usize, usize, &'a str);

/// Two opinions agree on some mention. Layers never do, and most that overlap lie one inside the other.
pub fn is_layered(rows: &[Vec<&str>], columns: &[usize]) -> bool {
    let mut mentions: Vec<Mention> = columns.iter().flat_map(|column| mentions_in(rows, *column)).collect();
    mentions.sort_by_key(|(start, end, _)| (*start, std::cmp::Reverse(*end)));
    let (mut inside, mut otherwise) = (0, 0);
    for (at, outer) in mentions.iter().enumerate() {
        for other in mentions[at + 1..].iter().take_while(|other| other.0 < outer.1) {
            if other == outer {
                return false;
            }
            let is_inside = other.1 <= outer.1 && (other.0, other.1) != (outer.0, outer.1);
            *if is_inside { &mut inside } else { &mut otherwise } += 1;
        }
    }
    inside > otherwise
}

fn mentions_in<'a>(rows: &[Vec<&'a str>], column: usize) -> Vec<Mention<'a>> {
    let (mut mentions, mut is_open) = (Vec::<Mention>::new(), false);
    for (at, row) in rows.iter().enumerate() {
        let Some(Tag::Within { label, opens, closes }) = row.get(column).and_then(|cell| Tag::parse(cell))
        else {
            is_open = false;
            continue;
        };
        match mentions.last_mut().filter(|last| is_open && !opens && last.2 == label) {
            Some(last) => last.1 = at + 1,
            None => mentions.push((at, at + 1, label)),
        }
        is_open = !closes;
    }
    mentions
}
