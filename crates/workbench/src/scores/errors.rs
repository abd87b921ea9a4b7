//! The errors behind a figure. An index says how many of each kind each document has, so a page reads only the
//! documents that it shows.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use goldlens_metrics::scoring::{Mistake, MistakeKind, Said};
use goldlens_model::DocumentLayer;
use serde::Serialize;
use utoipa::ToSchema;

use super::excerpt::ErrorExcerpt;
use super::gold::{NO_LENS, as_answer, scored_lens_title};
use super::view::{View, position_of};
use super::{ScoreProgress, ScoreQuery, ScoreSetting, Scored};
use crate::db::{Source, json, query};
use crate::export::GoldDocument;
use crate::kept_results::{Meter, Weighed};
use crate::runs::{RunAnswer, read_run_documents};
use crate::threads::try_off_thread;
use crate::{Actor, Error, LayerName, Result, Workbench};

const ERRORS_PER_PAGE: usize = 20;
const MOST_DOWNLOADED: usize = 200_000;
/// Of each side, in a report.
const SAID_CHARS: usize = 1000;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RunErrors {
    pub setting: ScoreSetting,
    /// Of all the errors behind the figure, whichever `kind` is chosen.
    pub counts: Vec<ErrorCount>,
    /// Up to 20, by kind and then in reading order.
    pub errors: Vec<RunError>,
    /// The `from` of the page before.
    pub previous: Option<u32>,
    /// The `from` of the page after.
    pub next: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct ErrorCount {
    pub kind: MistakeKind,
    pub errors: u64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RunError {
    #[serde(flatten)]
    pub mistake: Mistake,
    pub excerpt: ErrorExcerpt,
    /// Null where a release's unit is not gold now.
    pub unit: Option<i64>,
    /// The text with which to report the unit, should the gold be wrong.
    pub report: String,
    /// Whether that report waits for a judge.
    pub reported: bool,
}

/// By kind, the rows of the documents that have such errors, each with how many.
#[derive(Default)]
struct ErrorIndex(BTreeMap<MistakeKind, Vec<(i64, usize)>>);

impl Weighed for ErrorIndex {
    fn bytes(&self) -> usize {
        self.0.values().map(|documents| size_of_val(&documents[..])).sum()
    }
}

impl Workbench {
    pub async fn run_errors(
        &self,
        actor: &Actor,
        layer: &LayerName,
        query: &ScoreQuery,
    ) -> Result<Scored<RunErrors>> {
        let view = match self.score_view(actor, layer, query).await? {
            Ok(view) => Arc::new(view),
            Err(progress) => return Ok(Err(progress)),
        };
        let (run, kind) = (view.run(&query.run)?.run.id, view.kind()?);
        let figure = (run, view.lens, &view.setting.measure.name, format!("{:?}", view.subset()));
        let place = (json(&(&view.place.0, figure)), view.place.1.clone());
        let make = |_, meter| self.clone().index_errors(view.clone(), meter);
        let found = match self.results.get(place, query.patience(view.setting.gold.units), make).await? {
            Ok(found) => found,
            Err(progress) => return Ok(Err(progress)),
        };
        let count = |(kind, documents): (&MistakeKind, &Vec<(i64, usize)>)| ErrorCount {
            kind: *kind,
            errors: documents.iter().map(|(_, errors)| *errors as u64).sum(),
        };
        let (mut page, from) = (found.value.page(kind, query.from as usize), query.from);
        let next = page.len() > ERRORS_PER_PAGE;
        page.truncate(ERRORS_PER_PAGE);
        Ok(Ok(RunErrors {
            setting: ScoreSetting { stale: view.setting.stale || found.is_stale, ..view.setting.clone() },
            counts: found.value.0.iter().map(count).collect(),
            errors: self.errors_at(view, run, page).await?,
            previous: (from > 0).then(|| from.saturating_sub(ERRORS_PER_PAGE as u32)),
            next: next.then(|| from + ERRORS_PER_PAGE as u32),
        }))
    }

    /// By kind, and then in reading order.
    pub(super) async fn all_errors(&self, view: View) -> Result<Vec<Mistake>> {
        let (kind, seat) = (view.kind()?, view.seat.clone());
        let keep = move |all: &mut Vec<Mistake>, _, mistakes: Vec<Mistake>| {
            all.extend(mistakes.into_iter().filter(|it| kind.is_none_or(|kind| it.kind == kind)));
            let advice = "Choose one kind of error, a set or a partition.";
            let refusal =
                || Error::TooLarge(format!("A table holds at most {MOST_DOWNLOADED} errors. {advice}"));
            (all.len() <= MOST_DOWNLOADED).then_some(()).ok_or_else(refusal)
        };
        let mut all = self.gather_errors(Arc::new(view), Meter::default(), keep).await?;
        all.sort_by_key(|mistake| mistake.kind);
        self.note_gold_seen(&seat).await.map(|()| all)
    }

    async fn index_errors(self, view: Arc<View>, meter: Meter) -> Result<ErrorIndex> {
        let count = |index: &mut ErrorIndex, document, mistakes: Vec<Mistake>| {
            for alike in mistakes.chunk_by(|a, b| a.kind == b.kind) {
                index.0.entry(alike[0].kind).or_default().push((document, alike.len()));
            }
            Ok(())
        };
        self.gather_errors(view, meter, count).await
    }

    /// `add` is given each document's row and its errors.
    async fn gather_errors<T: Default + Send + 'static>(
        &self,
        view: Arc<View>,
        meter: Meter,
        add: impl Fn(&mut T, i64, Vec<Mistake>) -> Result<()> + Copy + Send + 'static,
    ) -> Result<T> {
        let _turn = self.exporters.acquire().await.map_err(Error::storage)?;
        let (run, gold) = (view.run(&view.query.run)?.run.id, &view.board.gold);
        let asking = view.clone();
        let faulty: HashSet<String> = try_off_thread(move || {
            let scores = &asking.run(&asking.query.run)?.scores[asking.lens];
            asking.field(&scores.fields())?;
            Ok(scores
                .documents_with_mistakes(asking.metric, &asking.subset())
                .into_iter()
                .map(String::from)
                .collect())
        })
        .await?;
        let (mut origin, mut gathered, mut left) =
            (gold.open(self.db.snapshot().await?), T::default(), faulty.len());
        meter.send_replace(ScoreProgress { units_done: 0, units: gold.summary.units });
        while left > 0
            && let Some(mut documents) = origin.next().await?
        {
            meter.send_modify(|progress| progress.units_done += gold.units_in(&documents));
            documents.retain(|stored| faulty.contains(&stored.document.id));
            left = left.saturating_sub(documents.len());
            let numbers: Vec<i64> = documents.iter().map(|stored| stored.number).collect();
            let (answers, view) = (read_run_documents(origin.snapshot(), run, &numbers).await?, view.clone());
            gathered = try_off_thread(move || {
                for stored in &documents {
                    add(&mut gathered, stored.number, view.judge(stored, &answers)?.mistakes)?;
                }
                Ok(gathered)
            })
            .await?;
        }
        Ok(gathered)
    }

    /// The texts are read now, so nothing is shown of what has left the gold since the index was made.
    async fn errors_at(&self, view: Arc<View>, run: i64, page: Vec<Place>) -> Result<Vec<RunError>> {
        let numbers = Vec::from_iter(page.iter().map(|place| place.document).collect::<BTreeSet<_>>());
        let (seat, mut origin) = (view.seat.clone(), view.board.gold.open(self.db.snapshot().await?));
        let documents = origin.only(&numbers).await?;
        let answers = read_run_documents(origin.snapshot(), run, &numbers).await?;
        let mut errors: Vec<(i64, RunError)> = try_off_thread(move || {
            let mut errors = BTreeMap::new();
            for stored in &documents {
                let Judgement { mistakes, gold, system } = view.judge(stored, &answers)?;
                for (order, place) in page.iter().enumerate().filter(|(_, it)| it.document == stored.number) {
                    let of_kind = mistakes.iter().filter(|mistake| mistake.kind == place.kind);
                    errors.extend(of_kind.skip(place.position).take(1).map(|mistake| {
                        let sides = [&gold.annotation, &system.annotation];
                        let excerpt = ErrorExcerpt::of(view.schema().kind, &stored.document, sides, mistake);
                        let (report, mistake) = (view.report_of(mistake), mistake.clone());
                        (
                            order,
                            (
                                stored.number,
                                RunError { mistake, excerpt, unit: None, report, reported: false },
                            ),
                        )
                    }));
                }
            }
            Ok(errors.into_values().collect())
        })
        .await?;
        for (document, error) in &mut errors {
            find_unit(origin.snapshot(), (seat.layer, *document), error).await?;
        }
        drop(origin);
        // Some of it may have turned gold since the scores were asked for.
        self.note_gold_seen(&seat).await?;
        Ok(errors.into_iter().map(|(_, error)| error).collect())
    }
}

async fn find_unit(
    source: &mut impl Source,
    (layer, document): (i64, i64),
    error: &mut RunError,
) -> Result<()> {
    // A system's span may start in the white space before a unit, and a gap may lie at a unit's very end.
    let range = error.mistake.gold.as_ref().map_or(error.mistake.range, |gold| gold.range);
    let unit = query!(
        "SELECT u.id, u.end_at, EXISTS (SELECT 1 FROM question q WHERE q.unit = u.id AND q.text = $4 AND q.answer IS NULL)
         FROM unit u WHERE u.layer = $1 AND u.document = $2 AND u.start_at <= $3 AND u.decision IS NOT NULL
         ORDER BY u.start_at DESC LIMIT 1",
        layer, document, i64::from(range.start.0.max(range.end.0 - 1)), &error.report
    );
    let unit: Option<(i64, i64, bool)> = unit.optional(source).await?;
    let holds = |end: i64| end > i64::from(range.start.0) || end == i64::from(range.end.0);
    if let Some((id, _, reported)) = unit.filter(|(_, end, _)| holds(*end)) {
        (error.unit, error.reported) = (Some(id), reported);
    }
    Ok(())
}

struct Place {
    kind: MistakeKind,
    document: i64,
    /// Among the document's errors of that kind.
    position: usize,
}

impl ErrorIndex {
    /// With one more than a page holds, if there are more.
    fn page(&self, only: Option<MistakeKind>, from: usize) -> Vec<Place> {
        let kinds = self.0.iter().filter(|(kind, _)| only.is_none_or(|only| only == **kind));
        let places = kinds.flat_map(|(&kind, documents)| {
            documents.iter().flat_map(move |&(document, errors)| {
                (0..errors).map(move |position| Place { kind, document, position })
            })
        });
        places.skip(from).take(ERRORS_PER_PAGE + 1).collect()
    }
}

#[derive(Default)]
struct Judgement {
    /// By kind, and then in reading order.
    mistakes: Vec<Mistake>,
    gold: DocumentLayer,
    system: DocumentLayer,
}

impl View {
    fn kind(&self) -> Result<Option<MistakeKind>> {
        let names = MistakeKind::ALL.map(|kind| kind.name());
        Ok(position_of("kind of error", &self.query.kind, &names)?.map(|position| MistakeKind::ALL[position]))
    }

    fn judge(&self, stored: &GoldDocument, answers: &BTreeMap<i64, RunAnswer>) -> Result<Judgement> {
        let (lens, scores) =
            (&self.board.gold.lenses[self.lens], &self.run(&self.query.run)?.scores[self.lens]);
        let Some(gold) = lens.gold(stored) else { return Ok(Judgement::default()) };
        let answer = lens.answer(answers.get(&stored.number));
        let mut mistakes = scores.mistakes(
            self.metric,
            &self.subset(),
            &stored.document,
            &gold,
            as_answer(answer.as_deref()),
        );
        mistakes.sort_by_key(|mistake| (mistake.kind, mistake.range.reading_order()));
        let system = answer.and_then(|answer| answer.into_owned().ok()).unwrap_or_default();
        Ok(Judgement { mistakes, gold, system })
    }

    fn report_of(&self, mistake: &Mistake) -> String {
        let said = |side: &Option<Said>| {
            side.as_ref().map_or("nothing".into(), |said| {
                said.to_string().chars().take(SAID_CHARS).collect::<String>()
            })
        };
        let ScoreQuery { run, release, .. } = &self.query;
        let of = if release.is_empty() { String::new() } else { format!(" of the release {release}") };
        let under = match self.setting.lens.as_str() {
            NO_LENS => String::new(),
            lens => format!(" under {}", scored_lens_title(lens)),
        };
        let (system, gold, at) = (said(&mistake.system), said(&mistake.gold), mistake.range.start);
        format!(
            "The gold may be wrong at offset {at}. The run {run} has {system}, where the gold{of}{under} has {gold}."
        )
    }
}
