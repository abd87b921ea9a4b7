//! Cells that hold several names or ids.

use crate::kb::ids;

/// How a table separates its aliases.
#[derive(Default)]
pub struct AliasCells {
    /// In such a table, commas and semicolons belong to the names.
    has_bars: bool,
    /// The cells that were kept whole for all their commas: how many, and the first.
    doubts: u64,
    example: String,
}

impl AliasCells {
    pub fn see(&mut self, cell: &str) {
        self.has_bars |= cell.contains('|');
    }

    /// Wikidata's query service joins names with commas. Elsewhere, "Paris, Texas" may be one name or two.
    pub fn split<'a>(&mut self, cell: &'a str, is_from_query: bool) -> Vec<&'a str> {
        self.see(cell);
        if self.has_bars || cell.contains(['\n', '\r']) {
            return several(cell).collect();
        }
        let separator = match () {
            () if is_from_query => ", ",
            // As in "AT&amp;T".
            () if cell.contains('&') => "; ",
            () => ";",
        };
        if cell.contains(',') && !cell.contains(separator) && !is_from_query {
            self.doubts += 1;
            if self.example.is_empty() {
                self.example = cell.chars().take(60).collect();
            }
        }
        cell.split(separator).map(str::trim).filter(|part| !part.is_empty()).collect()
    }

    pub fn note(&self) -> Option<String> {
        let others = match self.doubts {
            0 => return None,
            1 => String::new(),
            count => format!(", as was every cell like it ({count} in all)"),
        };
        Some(format!(
            "\"{}\" was taken as one alias{others}; if it is a list, separate its names with | or ;",
            self.example
        ))
    }
}

fn several(cell: &str) -> impl Iterator<Item = &str> {
    cell.split(['|', '\n', '\r']).map(str::trim).filter(|part| !part.is_empty())
}

/// Commas and semicolons separate too, where there is a link on each side.
pub fn ids_in(cell: &str) -> impl Iterator<Item = &str> {
    several(cell).flat_map(|part| {
        let pieces: Vec<&str> = part.split([',', ';']).map(str::trim).collect();
        let is_link = |piece: &&str| !piece.contains(": ") && ids::resolve(piece).is_ok();
        if pieces.len() > 1 && pieces.iter().all(is_link) { pieces } else { vec![part] }
    })
}
