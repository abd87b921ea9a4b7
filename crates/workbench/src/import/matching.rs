//! Which of the project's layers takes each layer of a file.

use goldlens_model::LayerKind;

use super::{ImportAs, ImportOptions};

pub(super) struct Matching {
    /// The project's layers, in order.
    layers: Vec<(String, LayerKind)>,
    /// The only one to import into.
    only: Option<usize>,
    reads_annotations: bool,
    /// Whether anyone vouches for what the files hold beyond the layers.
    is_trusted: bool,
}

impl Matching {
    /// `None` where the options name a layer that the project lacks.
    pub fn new(layers: Vec<(String, LayerKind)>, options: &ImportOptions) -> Option<Matching> {
        let only = match &options.layer {
            Some(wanted) => Some(layers.iter().position(|(name, _)| name == wanted)?),
            None => None,
        };
        let is_trusted = !matches!(options.kind, ImportAs::Text | ImportAs::Suggestions | ImportAs::Versions);
        Some(Matching { layers, only, reads_annotations: options.kind != ImportAs::Text, is_trusted })
    }

    /// The layer of a format that names none.
    pub fn default_layer(&self) -> &str {
        let first = || self.layers.iter().position(|(_, kind)| *kind == LayerKind::Entities);
        self.only.or_else(first).map_or(LayerKind::Entities.name(), |at| &self.layers[at].0)
    }

    pub fn has(&self, kind: LayerKind) -> bool {
        self.layers.iter().any(|(_, own)| *own == kind)
    }

    /// The kinds that no layer takes. Unchecked ones would pass for gold in an export, so of those only the tags
    /// stay, without which a tree is not valid.
    pub fn kept_kinds(&self) -> Vec<LayerKind> {
        if !self.is_trusted {
            let has_trees = self.has(LayerKind::Dependencies) || self.has(LayerKind::Roles);
            return Vec::from_iter(Some(LayerKind::Morphology).filter(|kind| has_trees && !self.has(*kind)));
        }
        let is_taken = |kind: &LayerKind| self.takers().any(|at| self.layers[at].1 == *kind);
        LayerKind::ALL.into_iter().filter(|kind| !is_taken(kind)).collect()
    }

    fn takers(&self) -> impl Iterator<Item = usize> {
        (0..self.layers.len()).filter(|at| self.only.is_none_or(|only| only == *at))
    }

    /// Whether the project has no layer for this name, whatever the options say.
    pub fn lacks(&self, name: &str) -> bool {
        self.only.is_none() && self.reads_annotations && self.layers.iter().all(|(own, _)| own != name)
    }

    pub fn kind_of(&self, name: &str) -> Option<LayerKind> {
        self.layers.iter().find(|(own, _)| own == name).map(|(_, kind)| *kind).or(LayerKind::named(name))
    }

    /// For each of the project's layers, the one of `found` that it takes: by name, or else by kind.
    pub fn pair<'a>(&self, found: &[&'a str]) -> Result<Vec<Option<&'a str>>, String> {
        let mut taken = vec![None; self.layers.len()];
        if !self.reads_annotations {
            return Ok(taken);
        }
        for at in self.takers() {
            taken[at] = found.iter().copied().find(|name| *name == self.layers[at].0);
        }
        for at in self.takers() {
            let kind = self.layers[at].1;
            let is_free = |name: &&str| !taken.contains(&Some(*name)) && self.kind_of(name) == Some(kind);
            let by_kind = found.iter().copied().filter(is_free).find(|name| *name == kind.name());
            // Whoever names a layer means the file's only one, unless that is of another kind.
            let lone = found.first().copied().filter(|name| {
                self.only.is_some()
                    && found.len() == 1
                    && self.kind_of(name).is_none_or(|other| other == kind)
            });
            taken[at] = taken[at].or(by_kind).or(lone);
        }
        // In a merged corpus a document may have only layers that are not wanted. An unknown name is more likely a slip.
        let unknown = found.iter().find(|name| self.kind_of(name).is_none());
        match (unknown.filter(|_| taken.iter().all(Option::is_none)), self.only) {
            (None, _) => Ok(taken),
            (Some(_), Some(at)) => {
                Err(format!("it has several layers, and none is named \"{}\"", self.layers[at].0))
            }
            (Some(name), None) => Err(self.unmatched(name)),
        }
    }

    /// Why a file with this layer gives the project nothing.
    pub fn unmatched(&self, name: &str) -> String {
        match self.only {
            Some(at) => format!(
                "it holds \"{name}\", and nothing for the layer \"{}\"; name another with --layer",
                self.layers[at].0
            ),
            None => {
                format!("the project has no layer \"{name}\"; name the layer to import into with --layer")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use LayerKind::*;

    use super::*;

    fn matching(only: Option<&str>) -> Matching {
        let layers = [
            ("syntax", Dependencies),
            ("names", Entities),
            ("dependencies", Dependencies),
            ("m", Morphology),
        ];
        let options =
            ImportOptions { kind: ImportAs::Gold, layer: only.map(String::from), ..Default::default() };
        Matching::new(layers.map(|(name, kind)| (name.to_owned(), kind)).into(), &options).unwrap()
    }

    #[test]
    fn a_name_goes_before_a_kind() {
        let all = matching(None);
        assert_eq!(
            all.pair(&["dependencies", "morphology", "roles"]),
            Ok(vec![None, None, Some("dependencies"), Some("morphology")])
        );
        assert_eq!(all.pair(&["roles"]), Ok(vec![None; 4]));
        assert!(all.pair(&["ner"]).is_err());
        assert_eq!(
            (all.default_layer(), all.kept_kinds()),
            ("names", vec![Senses, ZeroAnaphora, Coreference, Roles])
        );
    }

    #[test]
    fn a_named_layer_takes_its_own_kind_only() {
        let one = matching(Some("syntax"));
        assert_eq!(
            one.pair(&["dependencies", "morphology"]),
            Ok(vec![Some("dependencies"), None, None, None])
        );
        assert_eq!(one.pair(&["morphology"]), Ok(vec![None; 4]));
        assert_eq!(one.pair(&["parse"]), Ok(vec![Some("parse"), None, None, None]));
        assert!(one.kept_kinds().contains(&Morphology));
    }
}
