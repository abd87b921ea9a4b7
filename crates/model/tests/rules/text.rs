use goldlens_model::{IndexedText, Offset, Range};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn offsets_count_code_points() {
    for (text, range) in [("🎉 Oslo won", (2, 6)), ("Hi.\r\nOslo won", (5, 9)), ("زار Oslo أمس", (4, 8))]
    {
        assert_eq!(IndexedText::new(text).slice(Range::new(range.0, range.1)), Some("Oslo"));
    }
    let text = IndexedText::new("𠮷田 came");
    assert_eq!((text.utf16(Offset(2)), text.byte(Offset(2))), (Some(3), Some(7)));
    assert_eq!(text.offset_of_utf16(1), Offset(1), "inside a pair it rounds up");
}

#[test]
fn a_range_that_is_not_in_the_text_has_no_slice() {
    for text in ["Oslo", "Åsen"] {
        for (start, end) in [(-1, 2), (3, 2), (0, 5), (i32::MIN, i32::MAX)] {
            assert_eq!(IndexedText::new(text).slice(Range::new(start, end)), None);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_unit_converts_both_ways(text in "[a-z]{0,80}|[aé田🎉\r\n]{0,80}", first in -50..50) {
        let indexed = IndexedText::starting_at(&text, Offset(first));
        let bytes = text.char_indices().map(|(byte, _)| byte).chain([text.len()]);
        for (offset, byte) in (first..).map(Offset).zip(bytes) {
            let units = text[..byte].encode_utf16().count();
            prop_assert_eq!((indexed.byte(offset), indexed.utf16(offset)), (Some(byte), Some(units)));
            prop_assert_eq!((indexed.offset_of_byte(byte), indexed.offset_of_utf16(units)), (offset, offset));
        }
    }
}
