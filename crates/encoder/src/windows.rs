//! Cuts a sequence that is too long for a model into overlapping windows.

use std::ops::Range;

#[derive(Debug, PartialEq)]
pub struct Window {
    /// What the model reads.
    pub read: Range<usize>,
    /// What its answer is taken for. These tile the sequence, and keep away from a window's cut edges.
    pub taken: Range<usize>,
}

pub fn windows(length: usize, size: usize) -> Vec<Window> {
    let (margin, mut windows, mut done) = (size / 8, Vec::new(), 0_usize);
    while done < length {
        let end = (done.saturating_sub(margin) + size).min(length);
        let taken = done..if end == length { end } else { end - margin };
        done = taken.end;
        windows.push(Window { read: end.saturating_sub(size)..end, taken });
    }
    windows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_piece_is_taken_once_with_context_on_both_sides() {
        for (length, size) in (0..200).flat_map(|length| [(length, 14), (length, 64)]) {
            let windows = windows(length, size);
            assert!(windows.iter().flat_map(|window| window.taken.clone()).eq(0..length));
            assert!(length > size || windows.len() <= 1);
            for Window { read, taken } in windows {
                assert!(read.len() <= size);
                assert!(read.start == 0 || taken.start - read.start >= size / 8);
                assert!(read.end == length || read.end - taken.end >= size / 8);
            }
        }
    }
}
