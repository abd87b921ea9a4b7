//! `service`.

use std::io::Write;
use std::time::Duration;

use anyhow::{Result, bail};
use goldlens_lenses::Lens;
use goldlens_workbench::{
    Actor, Job, JobKind, JobResult, LayerName, RunGranularity, Service, ServiceCall, ServiceCredentials,
    ServiceProtocol, ServiceSettings, TrialText, Workbench, can_be_called_on, counted,
};

use super::by_name;
use super::output::progress;

#[derive(clap::Subcommand)]
pub enum ServiceCommand {
    /// Register a service, without calling it
    Add(Registration),
    /// List the services: name, protocol, address and languages
    List,
    /// Remove a service. Its calls stop, and its runs stay
    Remove { name: String },
    /// Send one sentence, and print each mention: start, end, words, label and link
    Try {
        name: String,
        /// [default: a sample sentence]
        text: Option<String>,
        #[arg(long)]
        language: Option<String>,
    },
    /// Call a service on a layer's documents, into a run. Exits with 1 where a document fails
    Call(Calls),
    /// Call again for a run's failed documents, and for those that a stopped call did not reach
    Resume {
        #[command(flatten)]
        place: Place,
        run: String,
    },
}

#[derive(clap::Args)]
pub struct Registration {
    name: String,
    /// {language} in it stands for each of --languages. For a transformer, its Hugging Face name or its folder
    url: String,
    /// nif, spotlight, label-studio or transformer
    #[arg(long, value_parser = by_name::<ServiceProtocol>)]
    protocol: ServiceProtocol,
    /// The languages that the address serves [default: any]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    languages: Vec<String>,
    /// A language's own address; may be repeated
    #[arg(long, value_name = "LANGUAGE=URL", value_parser = pair)]
    language_url: Vec<(String, String)>,
    /// Such as confidence=0.5; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    parameter: Vec<(String, String)>,
    /// For one call
    #[arg(long, value_name = "SECONDS", default_value_t = ServiceSettings::USUAL_SECONDS)]
    timeout: u32,
    #[arg(long, value_name = "N", default_value_t = ServiceSettings::USUAL_AT_ONCE)]
    calls_at_once: u32,
    #[command(flatten)]
    secret: Secret,
    /// Replace the settings of the service of this name. Its credentials stay, unless others are given
    #[arg(long)]
    replace: bool,
}

#[derive(clap::Args)]
pub struct Secret {
    /// Read a secret from the first line of standard input. By default it is sent as a bearer token
    #[arg(long)]
    secret_stdin: bool,
    /// Send the secret as this user's password, by HTTP Basic
    #[arg(long, requires = "secret_stdin", conflicts_with = "header")]
    user: Option<String>,
    /// Send the secret in this header
    #[arg(long, value_name = "NAME", requires = "secret_stdin")]
    header: Option<String>,
}

#[derive(clap::Args)]
pub struct Place {
    project: String,
    /// [default: the project's layer of entities]
    #[arg(long)]
    layer: Option<String>,
}

#[derive(clap::Args)]
pub struct Calls {
    #[command(flatten)]
    place: Place,
    service: String,
    /// [default: SERVICE-by-sentence or SERVICE-by-document]
    #[arg(long, value_name = "NAME")]
    run: Option<String>,
    /// sentence or document
    #[arg(long, default_value = "sentence", value_parser = by_name::<RunGranularity>)]
    by: RunGranularity,
    /// The documents of this set [default: those with gold]
    #[arg(long)]
    set: Option<String>,
    /// Every document
    #[arg(long, conflicts_with = "set")]
    all: bool,
    /// Send a NIF service the gold's spans under min, max or omax, to score linking alone
    #[arg(long, value_name = "LENS", num_args = 0..=1, default_missing_value = "min", value_parser = by_name::<Lens>)]
    gold_spans: Option<Lens>,
    /// For documents that name none
    #[arg(long)]
    language: Option<String>,
}

fn pair(given: &str) -> Result<(String, String), &'static str> {
    given.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("it has no = sign")
}

impl ServiceCommand {
    pub async fn run(self, workbench: &Workbench) -> Result<()> {
        let (actor, mut out) = (Actor::command_line(), std::io::stdout());
        match self {
            ServiceCommand::Add(registration) => registration.save(workbench, &actor).await?,
            ServiceCommand::List => {
                for Service { settings: one, .. } in workbench.services(&actor).await? {
                    let languages = one.all_languages().join(",");
                    writeln!(out, "{}\t{}\t{}\t{languages}", one.name, one.protocol.name(), one.url)?;
                }
            }
            ServiceCommand::Remove { name } => workbench.remove_service(&actor, &name).await?,
            ServiceCommand::Try { name, text, language } => {
                let trial = workbench.try_service(&actor, &name, TrialText { text, language }).await?;
                if let Some(fault) = trial.fault {
                    return Err(failed_trial(&fault, trial.reply));
                }
                for span in &trial.spans {
                    let link = span.link.as_ref().map_or("", |link| link.as_str());
                    let fields = [span.text.as_deref().unwrap_or_default(), &span.label, link].map(plain);
                    writeln!(out, "{}\t{}\t{}", span.start, span.end, fields.join("\t"))?;
                }
                eprintln!(
                    "It answered in {} ms, with {}.",
                    trial.milliseconds,
                    counted(trial.spans.len() as u64, "mention")
                );
            }
            ServiceCommand::Call(Calls { place, service, run, by, set, all, gold_spans, language }) => {
                let call = ServiceCall { service, run, by, set, all, gold_spans, language };
                let job = workbench.call_service(&actor, &place.find(workbench, &actor).await?, call).await?;
                follow(workbench, &actor, job).await?;
            }
            ServiceCommand::Resume { place, run } => {
                let job = workbench.resume_call(&actor, &place.find(workbench, &actor).await?, &run).await?;
                follow(workbench, &actor, job).await?;
            }
        }
        Ok(())
    }
}

/// A service's words must not steer the terminal.
fn plain(words: &str) -> String {
    words.replace(char::is_control, " ")
}

pub(super) fn failed_trial(fault: &str, reply: Option<String>) -> anyhow::Error {
    let lines: String =
        reply.unwrap_or_default().lines().map(|line| format!("\n  {}", plain(line))).collect();
    anyhow::anyhow!("{fault}{lines}")
}

impl Secret {
    pub(super) fn read(self) -> Result<Option<ServiceCredentials>> {
        if !self.secret_stdin {
            return Ok(None);
        }
        let secret = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
        Ok(Some(ServiceCredentials { user: self.user, header: self.header, secret }))
    }
}

impl Registration {
    async fn save(self, workbench: &Workbench, actor: &Actor) -> Result<()> {
        let settings = ServiceSettings {
            languages: self.languages,
            language_urls: self.language_url.into_iter().collect(),
            parameters: self.parameter.into_iter().collect(),
            timeout_seconds: self.timeout,
            calls_at_once: self.calls_at_once,
            credentials: self.secret.read()?,
            ..ServiceSettings::new(&self.name, self.protocol, &self.url)
        };
        match self.replace {
            true => workbench.change_service(actor, &self.name, settings).await?,
            false => workbench.add_service(actor, settings).await?,
        };
        Ok(())
    }
}

impl Place {
    pub(super) async fn find(self, workbench: &Workbench, actor: &Actor) -> Result<LayerName> {
        let mut fitting = workbench.project(actor, &self.project).await?.layers;
        fitting.retain(|layer| can_be_called_on(&layer.schema));
        let layer = match (self.layer, fitting.pop()) {
            (Some(named), _) => named,
            (None, Some(only)) if fitting.is_empty() => only.name,
            (None, Some(_)) => bail!("the project has several layers of entities; name one with --layer"),
            (None, None) => bail!("the project has no layer of entities"),
        };
        Ok(LayerName::new(self.project, layer))
    }
}

/// Ctrl-C cancels the job, which a server would otherwise take up.
pub(super) async fn attend(workbench: &Workbench, actor: &Actor, mut job: Job) -> Result<Job> {
    let (bar, interrupted) = (progress("documents", Some(0)), tokio::spawn(tokio::signal::ctrl_c()));
    while job.is_under_way() {
        if interrupted.is_finished() && !job.is_stopping {
            workbench.cancel_job(actor, job.id).await?;
        }
        job = workbench.attend_job(actor, job.id, Duration::from_millis(300)).await?;
        bar.set_length(job.total);
        bar.set_position(job.done);
    }
    drop(bar);
    job.details.problems.iter().for_each(|problem| eprintln!("{}", plain(problem)));
    Ok(job)
}

pub(super) async fn follow(workbench: &Workbench, actor: &Actor, job: Job) -> Result<()> {
    let job = attend(workbench, actor, job).await?;
    let layer = job.call_order().map_or("", |order| &order.layer);
    let command = if job.kind == JobKind::Linker { "run" } else { "service" };
    let resume = format!("goldlens {command} resume {} {} --layer {layer}", job.project, job.title);
    let (answered, failed) = match &job.result {
        Some(JobResult::Call(report)) => (report.answered, report.failed),
        Some(JobResult::Linker(report)) => (report.answered, report.failed),
        _ => bail!(
            "{}\nWhat was answered is kept. To go on: {resume}",
            job.message.as_deref().unwrap_or("Cancelled.")
        ),
    };
    eprintln!("The run {} has answers for {}.", job.title, counted(answered, "document"));
    if failed > 0 {
        bail!("{} failed. To try again: {resume}", counted(failed, "document"));
    }
    Ok(())
}
