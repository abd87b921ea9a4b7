//! Counts as bytes. Every number is in LEB128, and each key is given as its distance from the one before.

use super::counts::{Counts, Key};

impl Counts {
    /// Each key with its count. No count is 0, so two zeros can mark where the named counts begin; each of those
    /// goes on with the length and the bytes of its name.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (mut bytes, mut previous) = (Vec::with_capacity(self.plain.len() * 3), 0);
        for &(Key(key), count) in &self.plain {
            write(&mut bytes, &[key - std::mem::replace(&mut previous, key), count.cast_unsigned()]);
        }
        if !self.named.is_empty() {
            write(&mut bytes, &[0, 0]);
        }
        previous = 0;
        for ((Key(key), name), count) in &self.named {
            let distance = key - std::mem::replace(&mut previous, *key);
            write(&mut bytes, &[distance, count.cast_unsigned(), name.len() as u64]);
            bytes.extend(name.as_bytes());
        }
        bytes
    }

    pub fn from_bytes(mut bytes: &[u8]) -> Counts {
        let (mut plain, mut named, mut key) = (Vec::with_capacity(bytes.len() / 2), Vec::new(), 0u64);
        while let (Some(distance), Some(count @ 1..)) = (read(&mut bytes), read(&mut bytes)) {
            key = key.saturating_add(distance);
            plain.push((Key(key), count.cast_signed()));
        }
        key = 0;
        while let [Some(distance), Some(count), Some(length)] = [(); 3].map(|()| read(&mut bytes))
            && let Some(name) = bytes.split_off(..length as usize)
        {
            key = key.saturating_add(distance);
            named.push(((Key(key), String::from_utf8_lossy(name).into_owned()), count.cast_signed()));
        }
        Counts { plain, named }
    }
}

fn write(bytes: &mut Vec<u8>, numbers: &[u64]) {
    for mut number in numbers.iter().copied() {
        while number >= 0x80 {
            bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        bytes.push(number as u8);
    }
}

fn read(bytes: &mut &[u8]) -> Option<u64> {
    let digits = bytes.split_off(..=bytes.iter().position(|byte| *byte < 0x80)?)?;
    Some(digits.iter().rfold(0, |sum, digit| sum << 7 | u64::from(digit & 0x7f)))
}
