//! `score`.

mod files;
mod in_step;
mod json;
mod printing;
mod runs;
mod study;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use goldlens_formats::{Format, ReadOptions};
use goldlens_lenses::Lens;
use goldlens_linker::{KnowledgeBase, Source};
use goldlens_metrics::scoring::{SameAs, ScoringRules, SplitField, Subset, TableFormat, Unanswered};
use goldlens_workbench::LinkResolver;

use super::output::Output;
use study::Study;

const MOST_RUNS: usize = 50;
const SAME_AS_BYTES: u64 = 1 << 30;

#[derive(clap::Args)]
pub struct Score {
    /// A file, a folder or an archive
    gold: PathBuf,
    /// Each system's output. Answers without texts take the gold's
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// Score against the gold's mentions in this style: min, max, omax, or all three [default: as they are]
    #[arg(long, value_name = "LENS|all", value_parser = lenses)]
    lens: Option<std::vec::Vec<Lens>>,
    /// Under a lens, split only the mentions whose parts are verified
    #[arg(long, requires = "lens")]
    verified_only: bool,
    /// The layer to score [default: every layer that the gold and a run share]
    #[arg(long)]
    layer: Option<String>,
    /// The measure of splits, errors and comparisons, such as mention or las [default: the layer's headline]
    #[arg(long)]
    measure: Option<String>,
    /// Split by type, partition, language, set, document or a key of the metadata; may be repeated
    #[arg(long, value_name = "FIELD")]
    by: Vec<String>,
    /// Score only a part of the gold, as in set=core or type=PER; may be repeated
    #[arg(long = "where", value_name = "FIELD=VALUE", value_parser = condition)]
    conditions: Vec<(SplitField, String)>,
    /// For parallel texts, give each language's score as a share of this one's
    #[arg(long, value_name = "LANGUAGE")]
    reference: Option<String>,
    /// List the errors, by kind
    #[arg(long)]
    errors: bool,
    /// Print everything as JSON
    #[arg(long)]
    json: bool,
    /// Print the table alone
    #[arg(long, value_name = "csv|markdown|latex", conflicts_with = "json")]
    table: Option<TableFormat>,
    /// Pairs of links that name one entity, such as Wikipedia titles and their Wikidata ids
    #[arg(long, value_name = "FILE")]
    same_as: Option<PathBuf>,
    /// A file made by `kb build`, whose redirects and same-as links count as right; may be repeated
    #[arg(long, value_name = "FILE")]
    kb: Vec<PathBuf>,
    /// Count an answer only where the gold has a span on the same words [default for a SemEval-2015 gold]
    #[arg(long)]
    gold_fragments_only: bool,
    /// What becomes of the gold that a run lacks or does not cover
    #[arg(long, value_name = "missed|left-out", default_value = "missed", value_parser = unanswered)]
    unanswered: Unanswered,
    /// Of the intervals and the paired test
    #[arg(long, default_value_t = 0)]
    seed: u32,
    /// The texts, queries or XML that the gold's annotations go with; may be repeated
    #[arg(long, value_name = "FILE")]
    texts: Vec<PathBuf>,
    /// Such as jsonl, iob2 or conllu [default: by each file's name and content]
    #[arg(long, value_name = "FORMAT")]
    from: Option<Format>,
    /// For files that are not UTF-8, such as windows-1252
    #[arg(long)]
    encoding: Option<String>,
    /// What a column of the runs holds, as in 3=label; may be repeated
    #[arg(long, value_name = "NAME=ROLE", value_parser = super::sources::column_role)]
    column: Vec<(String, String)>,
    /// The same for the gold
    #[arg(long, value_name = "NAME=ROLE", value_parser = super::sources::column_role)]
    gold_column: Vec<(String, String)>,
    /// Leave out faulty mentions and documents whose texts differ, and say so, rather than stop
    #[arg(long)]
    skip_bad: bool,
}

fn lenses(name: &str) -> Result<Vec<Lens>, String> {
    match name {
        "all" => Ok(Lens::ALL.into()),
        _ => name.parse().map(|lens| vec![lens]).map_err(|message| format!("{message}, or all")),
    }
}

fn condition(entry: &str) -> Result<(SplitField, String), String> {
    let (field, value) = entry.split_once('=').ok_or("give a field and a value, as in set=core")?;
    Ok((SplitField::named(field), value.into()))
}

fn unanswered(name: &str) -> Result<Unanswered, String> {
    super::by_name(&name.replace('-', "_")).map_err(|_| "choose missed or left-out".into())
}

impl Score {
    pub fn run(self) -> Result<()> {
        ensure!(self.runs.len() <= MOST_RUNS, "up to {MOST_RUNS} runs can be scored at once");
        let asked = [self.errors, !self.by.is_empty(), self.reference.is_some()];
        ensure!(
            self.table != Some(TableFormat::Csv) || asked.into_iter().filter(|asked| *asked).count() < 2,
            "CSV holds one table; give only one of --errors, --by and --reference"
        );
        let same_as = self.same_as.as_deref().map(same_as).transpose()?.unwrap_or_default();
        let bases = self.kb.iter().map(|path| knowledge_base(path)).collect::<Result<_>>()?;
        let same_as = LinkResolver::new(bases).joined_with(same_as);
        let (gold_fragments_only, unanswered, seed) = (self.gold_fragments_only, self.unanswered, self.seed);
        let rules =
            ScoringRules { same_as, gold_fragments_only, unanswered, seed, ..ScoringRules::default() };
        let study = match in_step::score(&self, rules.clone()) {
            Some(scores) => Study::of_one_run(&self, scores)?,
            None => files::read(&self).and_then(|(gold, runs)| Study::new(&self, gold, runs, &rules))?,
        };
        let mut output = Output::create(Path::new("-"))?;
        if self.json || self.table.is_some() {
            study.notes().iter().for_each(|note| eprintln!("note: {note}"));
        }
        match self.table {
            _ if self.json => writeln!(output, "{}", serde_json::to_string_pretty(&json::of(&study))?)?,
            Some(format) => write!(output, "{}", printing::tables(&study, format))?,
            None => write!(output, "{}", printing::text(&study))?,
        }
        output.finish()
    }

    /// Where a format that names no layer puts its mentions.
    fn mentions_layer(&self) -> &str {
        self.layer.as_deref().unwrap_or("entities")
    }

    fn options(&self, columns: &[(String, String)]) -> ReadOptions {
        ReadOptions {
            format: self.from,
            encoding: self.encoding.clone(),
            layer: self.mentions_layer().into(),
            annotations: true,
            columns: columns.iter().cloned().collect(),
            ..ReadOptions::default()
        }
    }

    fn subset(&self) -> Subset {
        Subset(self.conditions.clone())
    }
}

fn knowledge_base(path: &Path) -> Result<Arc<dyn Source>> {
    let name = path.display().to_string();
    Ok(Arc::new(KnowledgeBase::open(path, &name).context(name)?))
}

fn same_as(path: &Path) -> Result<SameAs> {
    let read = || {
        ensure!(
            path.metadata()?.len() <= SAME_AS_BYTES,
            "it is larger than 1 GiB; keep the pairs that you need"
        );
        SameAs::parse(&std::fs::read_to_string(path)?).map_err(anyhow::Error::msg)
    };
    read().with_context(|| path.display().to_string())
}
