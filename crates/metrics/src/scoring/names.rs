//! Numbers for labels and links, so that each is spelt out once.

use std::collections::HashMap;

/// Up to so many, looking through them is quicker than hashing.
const FEW: usize = 12;

#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    in_order: Vec<Box<str>>,
    numbers: HashMap<Box<str>, u32>,
}

impl Names {
    pub fn find(&self, name: &str) -> Option<u32> {
        match self.in_order.len() <= FEW {
            true => self.in_order.iter().position(|known| **known == *name).map(|at| at as u32),
            false => self.numbers.get(name).copied(),
        }
    }

    pub fn number(&mut self, name: &str) -> u32 {
        self.find(name).unwrap_or_else(|| {
            let number = self.in_order.len() as u32;
            self.in_order.push(name.into());
            self.numbers.insert(name.into(), number);
            number
        })
    }

    /// In order of number.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.in_order.iter().map(|name| &**name)
    }

    pub fn len(&self) -> usize {
        self.in_order.len()
    }
}
