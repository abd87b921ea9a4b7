//! `kb`. The commands here work on files. Those on a project's database are `stored::StoredCommand`, which is
//! flattened into `KbCommand` and run with an open workbench; they share `Building` and `tell`.

mod stored;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use goldlens_linker::kb::{self, BuildOptions, BuildReport, Input, Summary};
use goldlens_linker::{Hit, KnowledgeBase, Lookup, Matching, NameQuery, Source, Unavailable, typed_link};
use goldlens_workbench::counted;
use serde_json::json;

use super::output::{progress, spare_inputs};

#[derive(clap::Subcommand)]
pub enum KbCommand {
    /// Build a knowledge base file, without a database
    Build {
        #[command(flatten)]
        building: Building,
        /// The file to write
        #[arg(short, long, value_name = "KB")]
        output: PathBuf,
    },
    /// Check a knowledge base file, and say what it holds
    Show {
        #[arg(value_name = "KB")]
        file: PathBuf,
        #[arg(long)]
        json: bool,
    },
    /// Search a knowledge base file as the link picker does: id, name, type and description
    Search {
        #[arg(value_name = "KB")]
        file: PathBuf,
        /// A name or a part of one, or an id or an address
        #[arg(required = true)]
        words: Vec<String>,
        /// Name and describe entities in this language, where the base can
        #[arg(long, value_parser = goldlens_formats::language_tag)]
        language: Option<String>,
        #[arg(long, default_value_t = 10)]
        limit: usize,
        #[arg(long)]
        json: bool,
    },
    #[command(flatten)]
    Stored(stored::StoredCommand),
}

/// What a knowledge base is built from.
#[derive(clap::Args)]
pub struct Building {
    /// Wikidata JSON dumps, DBpedia N-Triples, tables, linked corpora, or folders of them; plain, gzip or bzip2
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Keep only names and descriptions in these languages, as in en,el [default: all]
    #[arg(long, value_delimiter = ',', value_parser = goldlens_formats::language_tag)]
    languages: Vec<String>,
    /// The language of names that state none
    #[arg(long, value_parser = goldlens_formats::language_tag)]
    language: Option<String>,
    /// Put this before a table's ids that are not links, as in https://example.org/entity/
    #[arg(long, value_name = "PREFIX")]
    id_prefix: Option<String>,
    /// For tables and corpora that are not UTF-8, such as windows-1252
    #[arg(long)]
    encoding: Option<String>,
    /// Leave out records that cannot be read, rather than stop
    #[arg(long)]
    skip_bad: bool,
}

impl Building {
    fn into_parts(self) -> (Vec<Input>, BuildOptions) {
        let Building { files, languages, language, id_prefix, encoding, skip_bad } = self;
        let inputs = files.into_iter().map(|path| Input { name: path.display().to_string(), path });
        (inputs.collect(), BuildOptions { languages, language, id_prefix, encoding, skip_bad })
    }
}

impl KbCommand {
    pub async fn run(self, database: &str) -> Result<()> {
        match self {
            KbCommand::Build { building, output } => build(building, &output),
            KbCommand::Show { file, json } => show(&file, json),
            KbCommand::Search { file, words, language, limit, json } => {
                let (name, language) = (&words.join(" "), language.as_deref());
                search(&file, &NameQuery { name, matching: Matching::Search, language, limit }, json)
            }
            KbCommand::Stored(command) => {
                super::on_database(database, false, async |workbench| command.run(workbench).await).await
            }
        }
    }
}

fn build(building: Building, output: &Path) -> Result<()> {
    // `-o` before a list of inputs must not cost the first of them.
    let is_free = output.metadata().map_or(true, |found| found.is_file() && found.len() == 0);
    ensure!(
        is_free || kb::is_knowledge_base(output),
        "{} exists and is not a knowledge base; write to another file",
        output.display()
    );
    spare_inputs(output, &building.files)?;
    let (inputs, options) = building.into_parts();
    let bar = progress("per cent", Some(100));
    let report = kb::build(&inputs, &options, output, &mut |share| {
        bar.set_position((share * 100.0) as u64);
        true
    })?;
    drop(bar);
    tell(&report);
    Ok(())
}

/// On standard error.
fn tell(report: &BuildReport) {
    report.notes.iter().for_each(|note| eprintln!("{note}"));
    let Summary { entities, names, .. } = report.summary;
    let noun = if entities == 1 { "entity" } else { "entities" };
    eprintln!("The knowledge base has {entities} {noun}, with {}.", counted(names, "name"));
}

fn open(file: &Path) -> Result<KnowledgeBase> {
    let name = file.display().to_string();
    KnowledgeBase::open(file, &name).with_context(|| format!("cannot open {name}"))
}

fn show(file: &Path, as_json: bool) -> Result<()> {
    let base = open(file)?;
    base.verify().with_context(|| format!("cannot use {}", file.display()))?;
    let (summary, mut out) = (base.summary(), std::io::stdout().lock());
    if as_json {
        return Ok(writeln!(out, "{}", serde_json::to_string_pretty(summary)?)?);
    }
    let Summary { entities, names, redirects, same_as, languages } = summary;
    writeln!(out, "entities\t{entities}\nnames\t{names}\nredirects\t{redirects}\nsame-as links\t{same_as}")?;
    Ok(writeln!(out, "languages\t{}", languages.join(", "))?)
}

fn hits(base: &KnowledgeBase, query: &NameQuery) -> Result<Vec<Hit>, Unavailable> {
    let Some(typed) = typed_link(query.name).filter(|typed| !typed.link.is_nil()) else {
        return base.find(query);
    };
    match base.look_up(&typed.link.resolved(), query.language)? {
        Lookup::Found(entity) | Lookup::Redirected(entity) => {
            Ok(vec![Hit { entity, uses: 0, is_title: false, likeness: 1.0 }])
        }
        // "Q7" is a name too.
        _ if typed.may_be_name || !query.name.contains([':', '/']) => base.find(query),
        _ => Ok(Vec::new()),
    }
}

fn search(file: &Path, query: &NameQuery, as_json: bool) -> Result<()> {
    let hits =
        hits(&open(file)?, query).map_err(|_| anyhow!("{} is damaged; build it again", file.display()))?;
    let mut out = std::io::stdout().lock();
    if as_json {
        let hits = hits.iter().map(|hit| {
            let entity = &hit.entity;
            json!({
                "id": entity.id,
                "name": entity.name,
                "type": entity.kind,
                "description": entity.description,
                "is_disambiguation": entity.is_disambiguation,
                "popularity": entity.popularity,
                "same_as": entity.same_as,
                "uses": hit.uses,
                "likeness": (f64::from(hit.likeness) * 1000.0).round() / 1000.0,
            })
        });
        return Ok(writeln!(out, "{}", serde_json::to_string_pretty(&hits.collect::<Vec<_>>())?)?);
    }
    if hits.is_empty() {
        eprintln!("No name or id is like that.");
    }
    for entity in hits.iter().map(|hit| &hit.entity) {
        writeln!(out, "{}\t{}\t{}\t{}", entity.id, entity.name, entity.kind, entity.description)?;
    }
    Ok(())
}
