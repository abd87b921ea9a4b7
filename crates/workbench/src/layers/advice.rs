//! What a manager should know about a layer that has just been added.

use goldlens_formats::{Format, KeptColumns, columns_of};
use goldlens_model::LayerKind;

use crate::access::Seat;
use crate::db::query;
use crate::documents::KeptContent;
use crate::{Actor, Layer, LayerName, Result, Workbench};

/// The first and the last document of an import stand for it.
const IMPORTS_LOOKED_AT: usize = 100;

impl Workbench {
    /// How to fill the layer from files that were imported before it, and which layers could build on it.
    pub async fn advice_on_layer(&self, actor: &Actor, name: &LayerName) -> Result<Vec<String>> {
        let layers = self.project(actor, &name.project).await?.layers;
        let new = layers.iter().find(|layer| layer.name == name.layer).ok_or_else(|| name.missing())?;
        let mut reader = self.db.read().await?;
        let seat = Seat::find(&mut reader, actor, name).await?.managing()?;
        let ends = query!(
            "SELECT MIN(k.document), MAX(k.document) FROM document d JOIN document_kept k ON k.document = d.id
             WHERE d.project = $1 GROUP BY k.batch ORDER BY k.batch DESC LIMIT $2",
            seat.project,
            IMPORTS_LOOKED_AT
        );
        let mut advice = Vec::new();
        for (first, last) in ends.all::<(i64, i64)>(&mut reader).await? {
            let mut is_kept = false;
            for (_, kept) in KeptContent::stored(&mut reader, vec![first, last]).await? {
                is_kept |= KeptColumns::of(&kept.unpacked()?, Format::Jsonl).kinds.contains(&new.schema.kind);
            }
            if is_kept {
                advice.push(format!(
                    "The imported files have {}, but {} starts empty, and exports now hold only its gold. \
                     To fill it, import the files again as gold or as suggestions.",
                    columns_of(new.schema.kind),
                    new.name
                ));
                break;
            }
        }
        let could_build = layers.iter().filter(|layer| would_build_on(layer, new, &layers));
        advice.extend(could_build.map(|layer| {
            let now = layer.requires.as_deref().unwrap_or("no other layer");
            format!(
                "{0} still builds on {now}. For its tasks to wait for {1} and show its gold, choose that under Builds on \
                 in the Settings of {0}, or run goldlens layer change with --requires {1}.",
                layer.name, new.name
            )
        }));
        Ok(advice)
    }
}

/// Whether `new` is nearer to the layer's usual base than what it has.
fn would_build_on(layer: &Layer, new: &Layer, all: &[Layer]) -> bool {
    let distance = |kind: LayerKind| {
        std::iter::successors(layer.schema.kind.base(), |kind| kind.base()).position(|base| base == kind)
    };
    let Some(offered) = distance(new.schema.kind) else { return false };
    layer.requires.as_ref().is_none_or(|base| {
        let base = all.iter().find(|other| other.name == *base);
        base.and_then(|base| distance(base.schema.kind)).is_some_and(|present| offered < present)
    })
}
