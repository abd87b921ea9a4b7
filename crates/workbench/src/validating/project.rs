//! A delivery against a project's gold and definitions.

use std::collections::BTreeMap;

use goldlens_formats::Format;
use goldlens_metrics::validation::{Delivered, Marks, Report, Rules, Verdict};
use goldlens_model::{Document, Schema};
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;
use utoipa::ToSchema;

use super::feed::{Feed, Layers};
use super::{Documents, Inputs, ValidationOptions, title_of};
use crate::access::Seat;
use crate::db::Source;
use crate::{Actor, Error, ExportOptions, ImportFile, LayerName, Result, RunReader, UploadSpool, Workbench};

/// What an uploaded file is to a validation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeliveryPart {
    Delivery,
    Silver,
    Texts,
}

/// What is kept of a report for as long as its job is. It quotes no text.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ValidatedDelivery {
    pub verdict: Verdict,
    pub format: Verdict,
    pub contents: Verdict,
    pub consistency: Verdict,
    pub integration: Verdict,
    /// The layers whose gold the report may show.
    pub layers: Vec<String>,
}

impl DeliveryPart {
    fn folder(self) -> &'static str {
        match self {
            DeliveryPart::Delivery => "delivery",
            DeliveryPart::Silver => "silver",
            DeliveryPart::Texts => "texts",
        }
    }

    /// The name under which a file of this part goes into an [`UploadSpool`].
    pub fn spooled(self, name: &str) -> String {
        format!("{}/{}", self.folder(), name.trim_start_matches('/'))
    }

    fn files(self, spool: &UploadSpool) -> Vec<ImportFile> {
        let mut files = spool.import_files();
        files.retain(|file| file.name().split('/').next() == Some(self.folder()));
        files
    }
}

impl ValidationOptions {
    /// The layers that it is for. Never empty.
    pub(crate) async fn seats(
        &self,
        source: &mut impl Source,
        actor: &Actor,
        project: &str,
    ) -> Result<Vec<Seat>> {
        let mut seats = Seat::in_project(source, actor, project, self.layer.as_deref()).await?;
        seats.retain(|seat| seat.roles.manager);
        if seats.is_empty() {
            Err(Error::forbidden("Only a manager can validate a delivery."))
        } else {
            Ok(seats)
        }
    }

    fn gold(&self) -> ExportOptions {
        ExportOptions {
            layer: self.layer.clone(),
            set: self.set.clone(),
            ..ExportOptions::new(Format::Jsonl, None)
        }
    }
}

impl ValidatedDelivery {
    fn new(report: &Report, layers: Vec<String>) -> ValidatedDelivery {
        let [format, contents, consistency, integration] = report.stages().map(|(_, verdict, _)| verdict);
        ValidatedDelivery { verdict: report.verdict, format, contents, consistency, integration, layers }
    }
}

impl Workbench {
    pub async fn check_can_validate(&self, actor: &Actor, project: &str) -> Result<()> {
        ValidationOptions::default().seats(&mut self.db.read().await?, actor, project).await.map(drop)
    }

    /// Refuses what is sure to fail, and otherwise gives the title. `names` are those in the spool.
    pub(crate) async fn vet_delivery(
        &self,
        actor: &Actor,
        project: &str,
        names: &[&str],
        options: &ValidationOptions,
    ) -> Result<String> {
        let seats = options.seats(&mut self.db.read().await?, actor, project).await?;
        options.rules()?;
        let of =
            |part: DeliveryPart| names.iter().filter_map(move |name| name.strip_prefix(&part.spooled("")));
        if of(DeliveryPart::Delivery).next().is_none() {
            return Err(Error::invalid("Choose at least one delivered file."));
        } else if options.silver_run.is_some() && of(DeliveryPart::Silver).next().is_some() {
            return Err(Error::invalid("The silver set is either files or a run, not both."));
        } else if options.no_silver
            && (options.silver_run.is_some() || of(DeliveryPart::Silver).next().is_some())
        {
            return Err(Error::invalid(
                "A silver set is for the consistency stage, so give one or skip the stage.",
            ));
        }
        self.silver_runs(actor, project, &seats, options).await?;
        Ok(title_of(of(DeliveryPart::Delivery)))
    }

    /// Each layer's run of that name.
    async fn silver_runs(
        &self,
        actor: &Actor,
        project: &str,
        seats: &[Seat],
        options: &ValidationOptions,
    ) -> Result<Vec<LayerName>> {
        let Some(name) = &options.silver_run else { return Ok(Vec::new()) };
        let mut layers = Vec::new();
        for layer in seats.iter().map(|seat| LayerName::new(project, &seat.layer_name)) {
            match self.run(actor, &layer, name).await {
                Ok(_) => layers.push(layer),
                Err(Error::NotFound(_)) => {}
                Err(error) => return Err(error),
            }
        }
        if layers.is_empty() {
            Err(Error::invalid(format!("No run is named \"{name}\".")))
        } else {
            Ok(layers)
        }
    }

    /// Blocks its thread, which must be one of the runtime's for blocking.
    pub(crate) fn validate_delivery(
        &self,
        (actor, project): (&Actor, &str),
        (title, spool): (String, &UploadSpool),
        options: &ValidationOptions,
        watcher: super::Watcher,
    ) -> Result<(Report, ValidatedDelivery)> {
        let runtime = Handle::current();
        let (seats, definitions) = runtime.block_on(async {
            let mut reader = self.db.read().await?;
            let (seats, mut definitions) =
                (options.seats(&mut reader, actor, project).await?, BTreeMap::new());
            for seat in &seats {
                definitions.insert(
                    seat.layer_name.clone(),
                    Schema::clone(&*self.schema_of(&mut reader, seat).await?),
                );
            }
            Ok::<_, Error>((seats, definitions))
        })?;
        // Most formats name a layer after its kind, and that goes to the first of the kind.
        let by_kind = seats
            .iter()
            .rev()
            .map(|seat| (definitions[&seat.layer_name].kind.name().to_owned(), seat.layer_name.clone()));
        let renamed = by_kind.filter(|(kind, _)| !definitions.contains_key(kind)).collect();
        let layers = Layers { renamed, only: options.layer.clone() };

        let runs = runtime.block_on(self.silver_runs(actor, project, &seats, options))?;
        let files = DeliveryPart::Silver.files(spool);
        let silver: Option<Documents> = match &options.silver_run {
            Some(name) => Some(Box::new(runs.into_iter().flat_map(|layer| {
                let (runtime, own) = (runtime.clone(), layer.layer.clone());
                let opened = runtime.block_on(self.read_run(actor, &layer, name));
                batches(opened, "the run", move |reader| runtime.block_on(run_batch(reader, &own)))
            }))),
            None => {
                (!files.is_empty()).then(|| Feed::sound(files, options.reading(), &layers, "The silver set"))
            }
        };
        // It is opened only when its turn comes, since an export holds a snapshot.
        let gold = std::iter::once(()).flat_map(|()| {
            let export = runtime
                .block_on(self.export(actor, project, options.gold()))
                .map(|export| export.without_kept());
            batches(export, "the gold", |export| runtime.block_on(export.next_batch()))
        });
        let inputs = Inputs {
            titles: [
                title,
                options.set.as_ref().map_or(project.into(), |set| format!("{project}, set {set}")),
            ],
            rules: Rules { definitions, only_defined: true, ..options.rules()? },
            layers,
            gold: Box::new(gold),
            silver,
            texts: DeliveryPart::Texts.files(spool),
            delivery: DeliveryPart::Delivery.files(spool),
        };
        let report = inputs.validate(options, watcher, None)?;
        let summary =
            ValidatedDelivery::new(&report, seats.into_iter().map(|seat| seat.layer_name).collect());
        Ok((report, summary))
    }
}

async fn run_batch(reader: &mut RunReader, layer: &str) -> Result<Option<Vec<Document>>> {
    let renamed = |mut document: Document| {
        document.layers = document.layers.into_values().map(|answer| (layer.to_owned(), answer)).collect();
        document
    };
    Ok(reader.next().await?.map(|batch| batch.into_iter().map(|it| renamed(it.document)).collect()))
}

/// Stored documents, from a source that gives a few at a time.
fn batches<'a, T: 'a>(
    source: Result<T>,
    name: &'static str,
    mut next: impl FnMut(&mut T) -> Result<Option<Vec<Document>>> + 'a,
) -> Documents<'a> {
    let mut source = match source {
        Ok(source) => source,
        Err(error) => return Box::new(std::iter::once(Err(error))),
    };
    // A project may have cut the sentences and tokens itself, so a supplier is not held to them.
    let marks = Marks { documents: true, ids: true, ..Marks::default() };
    let stored = move |document| Ok(Delivered { document, file: name.into(), marks, ..Delivered::default() });
    Box::new(std::iter::from_fn(move || next(&mut source).transpose()).flat_map(move |batch| match batch {
        Ok(documents) => documents.into_iter().map(stored).collect(),
        Err(error) => vec![Err(error)],
    }))
}
