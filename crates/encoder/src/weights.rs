//! Reads tensors from a safetensors file, a row at a time where only a few rows are needed.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use half::{bf16, f16};
use ndarray::{Array1, Array2};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

use crate::invalid;

pub struct Weights {
    file: Mutex<File>,
    metadata: Metadata,
    data_start: u64,
}

impl Weights {
    pub fn open(folder: &Path) -> io::Result<Weights> {
        let mut file = File::open(folder.join("model.safetensors"))
            .map_err(|error| io::Error::new(error.kind(), format!("model.safetensors: {error}")))?;
        let damaged = || invalid("model.safetensors is damaged or cut short");
        let mut length = [0; 8];
        file.read_exact(&mut length).map_err(|_| damaged())?;
        let length = u64::from_le_bytes(length);
        let header = io::BufReader::new((&file).take(length));
        let metadata: Metadata = serde_json::from_reader(header).map_err(|_| damaged())?;
        let data_start = length.saturating_add(8);
        if file.metadata()?.len().checked_sub(data_start) != Some(metadata.data_len() as u64) {
            return Err(damaged());
        }
        Ok(Weights { file: Mutex::new(file), metadata, data_start })
    }

    /// A model with a head keeps its encoder under a prefix, and older ones have other names in their norms.
    pub fn find(&self, name: &str) -> io::Result<&TensorInfo> {
        let older = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        let spelt = |prefix| {
            [name, &older].into_iter().find_map(|name| self.metadata.info(&format!("{prefix}{name}")))
        };
        let found = ["", "bert.", "roberta.", "distilbert."].into_iter().find_map(spelt);
        found.ok_or_else(|| invalid(format!("its weights lack {name}")))
    }

    pub fn vector(&self, name: &str, length: usize) -> io::Result<Array1<f32>> {
        let tensor = self.find(name)?;
        if tensor.shape != [length] {
            return Err(invalid(format!("{name} has the wrong shape")));
        }
        self.values(tensor, 0, length).map(Array1::from)
    }

    pub fn matrix(&self, name: &str, columns: usize) -> io::Result<Array2<f32>> {
        let tensor = self.find(name)?;
        match tensor.shape[..] {
            [rows, found] if found == columns => {
                Array2::from_shape_vec((rows, columns), self.values(tensor, 0, rows * columns)?)
                    .map_err(invalid)
            }
            _ => Err(invalid(format!("{name} has the wrong shape"))),
        }
    }

    pub fn row(&self, tensor: &TensorInfo, row: usize) -> io::Result<Array1<f32>> {
        match tensor.shape[..] {
            [rows, columns] if row < rows => self.values(tensor, row * columns, columns).map(Array1::from),
            _ => Err(invalid("its tokenizer does not fit its weights")),
        }
    }

    fn values(&self, tensor: &TensorInfo, first: usize, count: usize) -> io::Result<Vec<f32>> {
        let size = tensor.dtype.bitsize() / 8;
        let mut bytes = vec![0; count * size];
        {
            let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
            file.seek(SeekFrom::Start(self.data_start + (tensor.data_offsets.0 + first * size) as u64))?;
            file.read_exact(&mut bytes)?;
        }
        match tensor.dtype {
            Dtype::F32 => Ok(bytes.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)).collect()),
            Dtype::F16 => {
                Ok(bytes.as_chunks().0.iter().map(|&value| f16::from_le_bytes(value).to_f32()).collect())
            }
            Dtype::BF16 => {
                Ok(bytes.as_chunks().0.iter().map(|&value| bf16::from_le_bytes(value).to_f32()).collect())
            }
            other => Err(invalid(format!("its weights are {other:?}, not floating-point numbers"))),
        }
    }
}
