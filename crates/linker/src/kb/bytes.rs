//! Numbers and strings as bytes. Reading never passes the end, and allocates nothing.

pub trait Put {
    /// Seven bits to a byte, the lowest first.
    fn number(&mut self, number: impl Into<u64>) -> &mut Self;
    /// After its length.
    fn piece(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self;
    fn raw(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self;
}

impl Put for Vec<u8> {
    fn number(&mut self, number: impl Into<u64>) -> &mut Self {
        let mut number = number.into();
        while number >= 0x80 {
            self.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.push(number as u8);
        self
    }

    fn piece(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.number(bytes.as_ref().len() as u64).raw(bytes)
    }

    fn raw(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.extend_from_slice(bytes.as_ref());
        self
    }
}

/// What is left to read.
#[derive(Clone, Copy)]
pub struct Take<'a>(pub &'a [u8]);

impl<'a> Take<'a> {
    pub fn at(bytes: &'a [u8], offset: u64) -> Option<Take<'a>> {
        bytes.get(usize::try_from(offset).ok()?..).map(Take)
    }

    pub fn number(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let [byte] = self.array()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    pub fn small(&mut self) -> Option<u32> {
        self.number()?.try_into().ok()
    }

    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (array, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*array)
    }

    pub fn piece(&mut self) -> Option<&'a [u8]> {
        let length = self.number()?.try_into().ok()?;
        let (piece, rest) = self.0.split_at_checked(length)?;
        self.0 = rest;
        Some(piece)
    }

    pub fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.piece()?).ok()
    }

    /// A string that ends in a zero byte, which sorts as the string does.
    pub fn ended(&mut self) -> Option<&'a str> {
        let (text, rest) = self.0.split_at(self.0.iter().position(|byte| *byte == 0)?);
        self.0 = &rest[1..];
        str::from_utf8(text).ok()
    }
}
