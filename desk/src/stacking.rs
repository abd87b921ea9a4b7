//! Gives each underline a lane below its line of text, so that no underline or label covers another.

/// One line's share of a mention. Pixels count from the side where the text starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub line: i32,
    pub start: i32,
    pub end: i32,
    pub label_width: i32,
    /// The whole mention's length: shorter ones lie nearer the text.
    pub length: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub lane: i32,
    /// Where the label starts: with the stroke, unless it would leave the page.
    pub label_start: i32,
    /// The pixels that the label and the link may take.
    pub room: i32,
}

const GAP: i32 = 4;

pub fn stack(strokes: &[Stroke], page_width: i32) -> Vec<Place> {
    let extent = |stroke: &Stroke| {
        let start = stroke.start.min(page_width - stroke.label_width).max(0);
        (start, stroke.end.max(start + stroke.label_width))
    };
    let mut order: Vec<usize> = Vec::new();
    for (index, stroke) in strokes.iter().enumerate() {
        order.insert(order.partition_point(|&other| strokes[other].length <= stroke.length), index);
    }
    let mut places = vec![Place::default(); strokes.len()];
    for (done, &index) in order.iter().enumerate() {
        let (stroke, (start, end)) = (&strokes[index], extent(&strokes[index]));
        let in_the_way = order[..done].iter().filter(|&&other| {
            let (other_start, other_end) = extent(&strokes[other]);
            strokes[other].line == stroke.line && other_start < end && start < other_end
        });
        // A mention lies below those that it overlaps, and takes any lane that mere labels leave free.
        let (mut lane, mut taken) = (0, Vec::new());
        for &other in in_the_way {
            taken.push(places[other].lane);
            if strokes[other].start < stroke.end && stroke.start < strokes[other].end {
                lane = lane.max(places[other].lane);
            }
        }
        while taken.contains(&lane) {
            lane += 1;
        }
        places[index] = Place { lane, label_start: start, room: 0 };
    }
    for index in 0..strokes.len() {
        let Place { lane, label_start, .. } = places[index];
        let beside = strokes.iter().zip(&places).filter(|(stroke, place)| {
            stroke.line == strokes[index].line && place.lane == lane && place.label_start > label_start
        });
        let limit = beside.map(|(_, place)| place.label_start - GAP).min().unwrap_or(page_width);
        places[index].room = (limit - label_start).max(strokes[index].label_width);
    }
    places
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;

    use super::*;
    use crate::samples::runner;

    fn stroke((line, start, width): (i32, i32, i32)) -> Stroke {
        Stroke { line, start, end: start + width, label_width: 30, length: width as usize }
    }

    fn lanes(strokes: &[(i32, i32, i32)]) -> Vec<i32> {
        let strokes: Vec<Stroke> = strokes.iter().copied().map(stroke).collect();
        stack(&strokes, 500).iter().map(|place| place.lane).collect()
    }

    #[test]
    fn inner_mentions_lie_nearer_the_text() {
        assert_eq!(lanes(&[(0, 0, 200), (0, 100, 100), (0, 210, 50), (1, 0, 200)]), [1, 0, 0, 0]);
    }

    #[test]
    fn labels_wider_than_their_words_take_turns() {
        assert_eq!(lanes(&[(0, 0, 10), (0, 20, 10), (0, 40, 10)]), [0, 1, 0]);
    }

    #[test]
    fn nothing_covers_anything_or_leaves_the_page() {
        let check = |strokes: Vec<(i32, i32, i32)>| {
            let strokes: Vec<Stroke> = strokes.into_iter().map(stroke).collect();
            let places = stack(&strokes, 500);
            let end = |index: usize| strokes[index].end.max(places[index].label_start + places[index].room);
            for a in 0..strokes.len() {
                assert!(end(a) <= 500);
                for b in
                    (0..a).filter(|&b| (strokes[a].line, places[a].lane) == (strokes[b].line, places[b].lane))
                {
                    assert!(end(a) <= places[b].label_start || end(b) <= places[a].label_start);
                }
            }
            Ok(())
        };
        runner().run(&vec((0..2, 0..480, 1..20), 0..30), check).unwrap();
    }
}
