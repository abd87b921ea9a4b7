//! What a model's JSON files say about it.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::invalid;

#[derive(Deserialize)]
pub struct Config {
    pub model_type: String,
    #[serde(default, alias = "n_heads")]
    pub num_attention_heads: usize,
    #[serde(default, alias = "n_layers")]
    pub num_hidden_layers: usize,
    #[serde(alias = "activation")]
    hidden_act: Option<String>,
    position_embedding_type: Option<String>,
    pub layer_norm_eps: Option<f32>,
    #[serde(default)]
    pub id2label: BTreeMap<usize, String>,
    #[serde(default)]
    pub architectures: Vec<String>,
}

impl Config {
    pub fn read(folder: &Path) -> io::Result<Config> {
        let config: Config =
            read_json(folder, "config.json")?.ok_or_else(|| invalid("it has no config.json"))?;
        let is_plain = config.hidden_act.as_deref().is_none_or(|name| name == "gelu")
            && config.position_embedding_type.as_deref().is_none_or(|name| name == "absolute");
        if !(is_plain && (config.is_roberta() || matches!(config.model_type.as_str(), "bert" | "distilbert")))
        {
            let kind = &config.model_type;
            return Err(invalid(format!(
                "Goldlens runs BERT, DistilBERT, RoBERTa and XLM-R with GELU and absolute positions, and this {kind} model is none of those"
            )));
        }
        Ok(config)
    }

    pub fn is_roberta(&self) -> bool {
        matches!(self.model_type.as_str(), "roberta" | "xlm-roberta" | "camembert")
    }
}

/// `None` where there is no such file.
pub fn read_json<T: DeserializeOwned>(folder: &Path, file: &str) -> io::Result<Option<T>> {
    let path = folder.join(file);
    let read =
        || serde_json::from_slice(&fs::read(&path)?).map_err(|error| invalid(format!("{file}: {error}")));
    path.exists().then(read).transpose()
}
