//! The log: one line for each event on standard error, as text or JSON.

use std::fmt::{self, Debug};

use serde_json::Value;
use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::{Event, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::time::{FormatTime, SystemTime};
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::util::SubscriberInitExt;

tokio::task_local! {
    /// Joins every line that is written for a request. Unlike a span, it costs nothing until there is a line.
    pub static REQUEST_ID: RequestId;
}

#[derive(Clone, Copy)]
pub struct RequestId(pub u64);

#[derive(clap::Args)]
#[command(next_help_heading = "Log")]
pub struct LogOptions {
    /// How the log on standard error is written
    #[arg(long, global = true, value_name = "FORMAT", env = "GOLDLENS_LOG_FORMAT", default_value = "text")]
    log_format: LogFormat,
    /// With debug, every request is logged [default: info for serve, otherwise warn]
    #[arg(long, global = true, value_name = "LEVEL", env = "GOLDLENS_LOG_LEVEL", ignore_case = true)]
    log_level: Option<LogLevel>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogLevel {
    Error,
    Warn,
    Info,
    Debug,
}

impl LogOptions {
    pub fn start(&self, is_server: bool) {
        let level = match self.log_level.unwrap_or(if is_server { LogLevel::Info } else { LogLevel::Warn }) {
            LogLevel::Error => LevelFilter::ERROR,
            LogLevel::Warn => LevelFilter::WARN,
            LogLevel::Info => LevelFilter::INFO,
            LogLevel::Debug => LevelFilter::DEBUG,
        };
        // At lower levels, libraries write out statements and session ids. One warns of every stale cookie.
        let targets = Targets::new()
            .with_target("goldlens", level)
            .with_target("tower_sessions", LevelFilter::ERROR)
            .with_default(level.min(LevelFilter::WARN));
        let lines =
            tracing_subscriber::fmt::layer().event_format(self.log_format).with_writer(std::io::stderr);
        // Its complaint about a closed or full standard error would itself panic.
        tracing_subscriber::registry().with(targets).with(lines.log_internal_errors(false)).init();
        if is_server {
            std::panic::set_hook(Box::new(log_panic));
        }
    }
}

/// A message that was put together at run time may quote a text, so only a fixed one is logged.
fn log_panic(panic: &std::panic::PanicHookInfo) {
    let (at, cause) = (panic.location().map(ToString::to_string), panic.payload().downcast_ref::<&str>());
    tracing::error!(at, cause = cause.copied(), "panic");
}

impl fmt::Display for RequestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

#[derive(Default)]
struct Line {
    message: String,
    fields: Vec<(&'static str, Value)>,
}

impl Visit for Line {
    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.record_str(field, &format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        match field.name() {
            "message" => self.message = value.into(),
            name => self.fields.push((name, value.into())),
        }
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.fields.push((field.name(), value.into()));
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.fields.push((field.name(), value.into()));
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.fields.push((field.name(), value.into()));
    }
}

impl<S, N> FormatEvent<S, N> for LogFormat
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(&self, _: &FmtContext<'_, S, N>, mut out: Writer<'_>, event: &Event<'_>) -> fmt::Result {
        let (mut line, mut time, level) = (Line::default(), String::new(), event.metadata().level());
        event.record(&mut line);
        line.fields.extend(REQUEST_ID.try_with(|id| ("request_id", id.to_string().into())));
        SystemTime.format_time(&mut Writer::new(&mut time))?;
        match self {
            LogFormat::Text => {
                write!(out, "{time} {level:>5} ")?;
                for character in line.message.chars() {
                    match character {
                        '"' | '\'' => out.write_char(character)?,
                        _ => write!(out, "{}", character.escape_debug())?,
                    }
                }
                line.fields.iter().try_for_each(|(name, value)| match value {
                    Value::String(text) => write!(out, " {name}={text:?}"),
                    number => write!(out, " {name}={number}"),
                })?;
            }
            LogFormat::Json => {
                let (level, message) = (level.as_str().to_lowercase(), Value::from(line.message));
                write!(out, r#"{{"time":"{time}","level":"{level}","message":{message}"#)?;
                line.fields.iter().try_for_each(|(name, value)| write!(out, r#","{name}":{value}"#))?;
                out.write_char('}')?;
            }
        }
        writeln!(out)
    }
}
