//! A space of few dimensions, in which texts on one subject lie close together even where they share no word.

#[derive(Clone, Debug, Default)]
pub struct Topics {}

impl Topics {
    /// A knowledge base learns from at most this many of its entities.
    pub const SAMPLE: usize = 20_000;

    /// From entities' terms. The same sample gives the same space.
    pub fn learn(_sample: &[Vec<(u32, f32)>]) -> Topics {
        Topics {}
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        Vec::new()
    }

    pub fn from_bytes(_bytes: &[u8]) -> Option<Topics> {
        Some(Topics {})
    }
}
