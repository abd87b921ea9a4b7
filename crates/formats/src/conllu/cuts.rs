//! Cuts short strings at an ASCII mark. `str::split` and `memchr` take longer to start than a cell takes to read.

/// The high bit of each byte that is the mark.
#[inline]
fn high_bits_of(eight: u64, mark: u8) -> u64 {
    const LOW_BITS: u64 = u64::from_ne_bytes([0x7f; 8]);
    let differences = eight ^ u64::from_ne_bytes([mark; 8]);
    !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS)
}

/// As `places`, for a line with many marks: a bit for each of 64 bytes leaves the processor little to guess.
#[inline]
pub fn dense_places(text: &str, mark: u8) -> impl Iterator<Item = usize> {
    let (bytes, mut searched, mut hits) = (text.as_bytes(), 0, 0u64);
    std::iter::from_fn(move || {
        while hits == 0 {
            let rest = bytes.get(searched..).filter(|rest| !rest.is_empty())?;
            let (mut block, length) = ([!mark; 64], rest.len().min(64));
            block[..length].copy_from_slice(&rest[..length]);
            for eight in block.as_chunks().0.iter().rev() {
                let bits = high_bits_of(u64::from_le_bytes(*eight), mark);
                // The product gathers the eight bits in its top byte.
                hits = hits << 8 | bits.wrapping_mul(0x0002_0408_1020_4081) >> 56;
            }
            searched += 64;
        }
        let at = searched - 64 + hits.trailing_zeros() as usize;
        hits &= hits - 1;
        Some(at)
    })
}

/// Where the mark stands, found eight bytes at a time.
#[inline]
pub fn places(text: &str, mark: u8) -> impl Iterator<Item = usize> {
    let (bytes, mut searched, mut hits) = (text.as_bytes(), 0, 0u64);
    std::iter::from_fn(move || {
        while hits == 0 {
            let rest = bytes.get(searched..).filter(|rest| !rest.is_empty())?;
            let eight = match rest.first_chunk() {
                Some(eight) => u64::from_le_bytes(*eight),
                None => rest.iter().rev().fold(u64::MAX, |eight, &byte| eight << 8 | u64::from(byte)),
            };
            (hits, searched) = (high_bits_of(eight, mark), searched + 8);
        }
        let at = searched - 8 + hits.trailing_zeros() as usize / 8;
        hits &= hits - 1;
        Some(at)
    })
}

/// As `str::split`.
#[inline]
pub fn split(text: &str, mark: u8) -> impl Iterator<Item = &str> {
    let (mut ends, mut start) = (places(text, mark), 0);
    std::iter::from_fn(move || {
        let end = ends.next().unwrap_or(text.len());
        text.get(std::mem::replace(&mut start, end + 1)..end)
    })
}

/// What comes before the first mark, and the rest, which starts with it.
#[inline]
pub fn before(text: &str, mark: u8) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| byte == mark).unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..Default::default()
        })]

        #[test]
        fn splits_as_the_standard_library_does(text in "[\t\u{8}\n\u{89}|}ü가𠮷a]{0,99}") {
            for mark in ['\t', '|'] {
                assert!(super::split(&text, mark as u8).eq(text.split(mark)));
                assert!(super::dense_places(&text, mark as u8).eq(super::places(&text, mark as u8)));
            }
        }
    }
}
