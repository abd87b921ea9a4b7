//! A model with what is needed to use it elsewhere. This is a stored format: a change to anything that a learner
//! keeps, or to its features, needs a new `VERSION`.

use goldlens_model::LayerKind;
use serde::{Deserialize, Serialize};

use crate::{Failure, Model};

const MAGIC: &[u8; 16] = b"Goldlens model\n\0";
const VERSION: u32 = 1;

/// In a file: the magic, the version and the body's CRC-32, each in little-endian order, and then this in postcard.
#[derive(Serialize, Deserialize)]
pub struct ModelFile {
    /// The name that its annotations are given.
    pub layer: String,
    pub provenance: Provenance,
    pub model: Model,
    /// For documents that lack a layer which it reads.
    pub bases: Vec<Model>,
}

/// What a model learnt from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    pub documents: u64,
    pub sentences: u64,
    pub words: u64,
    pub spans: u64,
    /// The other layers that it reads, each after those that it builds on.
    pub reads: Vec<LayerKind>,
    pub seed: u64,
    /// A Hugging Face name or a folder.
    pub encoder: Option<String>,
    pub used_names: bool,
    pub used_senses: bool,
}

impl ModelFile {
    /// It says nothing of its training, and reads no other layer until `provenance` is filled in.
    pub fn of(model: Model, layer: &str) -> ModelFile {
        ModelFile { layer: layer.into(), provenance: Provenance::default(), model, bases: Vec::new() }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let body = postcard::to_allocvec(self).expect("a model is plain data");
        [&MAGIC[..], &VERSION.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat()
    }

    /// By a file's first 16 bytes.
    pub fn is_start(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<ModelFile, Failure> {
        let damaged = || Failure::Because("it is damaged or cut short; copy it again, or train anew".into());
        let rest = bytes.strip_prefix(MAGIC);
        let rest = rest.ok_or_else(|| Failure::Because("it is not a model made by Goldlens".into()))?;
        let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let (checksum, body) = rest.split_first_chunk().ok_or_else(damaged)?;
        match u32::from_le_bytes(*version) {
            VERSION if crc32fast::hash(body) == u32::from_le_bytes(*checksum) => {
                postcard::from_bytes(body).map_err(|_| damaged())
            }
            0..=VERSION => Err(damaged()),
            newer => Err(Failure::Because(format!(
                "a newer Goldlens made it, in format {newer}, and this one reads format {VERSION}; upgrade, or train anew"
            ))),
        }
    }
}
