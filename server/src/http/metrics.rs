//! The metrics in the OpenMetrics text format. All but those of requests are read when they are asked for.

use std::sync::LazyLock;
use std::time::{SystemTime, UNIX_EPOCH};

use goldlens_workbench::{LayerVitals, StageCounts, Vitals, Webhook};
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;

use super::observing::{DURATIONS, REQUESTS};

/// Linux gives processor time in these, whatever its own clock does.
const TICKS_PER_SECOND: f64 = 100.0;

/// In seconds since 1970. The server forces it as it starts.
pub(super) static STARTED_AT: LazyLock<u64> =
    LazyLock::new(|| SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs()));

type Labels = Vec<(&'static str, String)>;

/// `vitals` are missing when the database does not answer.
pub fn describe(vitals: Option<&Vitals>) -> String {
    let mut registry = Registry::default();
    add_process(&mut registry);
    let own = registry.sub_registry_with_prefix("goldlens");
    own.register("build", "The server's version", Info::new([("version", env!("CARGO_PKG_VERSION"))]));
    own.register("http_requests", "Requests that were answered", REQUESTS.clone());
    own.register("http_request_duration_seconds", "Time until the answer began", DURATIONS.clone());
    own.register(
        "database_up",
        "Whether the database answered",
        ConstGauge::new(i64::from(vitals.is_some())),
    );
    if let Some(vitals) = vitals {
        add_work(own, vitals);
        add_background(own, vitals);
    }
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry).expect("a string takes any text");
    text
}

/// Where the system has no `/proc`, only the start.
fn add_process(registry: &mut Registry) {
    registry.register("process_start_time_seconds", "When the server started", ConstGauge::new(*STARTED_AT));
    let read = |name: &str| std::fs::read_to_string(format!("/proc/self/{name}")).unwrap_or_default();
    let (status, stat) = (read("status"), read("stat"));
    for (key, name, help, unit) in [
        ("VmRSS:", "process_resident_memory_bytes", "Memory in use", 1024),
        ("Threads:", "process_threads", "Threads", 1),
    ] {
        let figure = status.lines().find_map(|line| line.strip_prefix(key)?.split_whitespace().next());
        if let Some(figure) = figure.and_then(|figure| figure.parse::<u64>().ok()) {
            registry.register(name, help, ConstGauge::new(figure * unit));
        }
    }
    // The program's name, in brackets, may hold spaces. User and system time are the 12th and 13th after it.
    if let Some((_, figures)) = stat.rsplit_once(')') {
        let ticks = figures.split_whitespace().skip(11).take(2).filter_map(|ticks| ticks.parse::<f64>().ok());
        let seconds = ticks.sum::<f64>() / TICKS_PER_SECOND;
        registry.register("process_cpu_seconds", "Processor time", ConstCounter::new(seconds));
    }
    if let Ok(files) = std::fs::read_dir("/proc/self/fd") {
        registry.register(
            "process_open_fds",
            "Open files and connections",
            ConstGauge::new(files.count() as u64),
        );
    }
}

fn add_work(registry: &mut Registry, vitals: &Vitals) {
    let (mut units, mut questions) = (Vec::new(), Vec::new());
    let submissions = Family::<Labels, Counter>::default();
    for LayerVitals { name, stages, annotations, reviews, open_questions } in &vitals.layers {
        let layer = vec![("project", name.project.clone()), ("layer", name.layer.clone())];
        let and = |key, value: &str| [layer.clone(), vec![(key, value.to_owned())]].concat();
        let StageCounts { waiting, fresh, annotating, cross_check, adjudication, set_aside, gold, .. } =
            *stages;
        let stages = [
            ("waiting", waiting),
            ("fresh", fresh),
            ("annotating", annotating),
            ("cross_check", cross_check),
            ("adjudication", adjudication),
            ("set_aside", set_aside),
            ("gold", gold),
        ];
        units.extend(stages.map(|(stage, count)| (and("stage", stage), count)));
        submissions.get_or_create(&and("kind", "annotation")).inc_by(*annotations);
        submissions.get_or_create(&and("kind", "review")).inc_by(*reviews);
        questions.push((layer, *open_questions));
    }
    registry.register("units", "Units by stage", gauges(units));
    registry.register("submissions", "Submissions that counted", submissions);
    registry.register("open_questions", "Questions and reports that wait for an answer", gauges(questions));
    let people = ConstGauge::new(vitals.active_people);
    registry.register("active_people", "People who have worked in the last five minutes", people);
}

fn add_background(registry: &mut Registry, vitals: &Vitals) {
    let jobs =
        [("queued", vitals.queued_jobs), ("running", vitals.running_jobs), ("failed", vitals.failed_jobs)];
    let jobs = jobs.map(|(state, count)| (vec![("state", state.to_owned())], count));
    registry.register("jobs", "Jobs by state", gauges(jobs));
    registry.register("trainings", "Trainings under way", ConstGauge::new(vitals.trainings));
    let of_webhooks = |figure: fn(&Webhook) -> u64| {
        let labels = |one: &Webhook| vec![("project", one.project.clone()), ("webhook", one.id.to_string())];
        gauges(vitals.webhooks.iter().map(|one| (labels(one), figure(one))))
    };
    registry.register("webhook_waiting", "Messages yet to be delivered", of_webhooks(|one| one.waiting));
    registry.register("webhook_failures", "Failed attempts in a row", of_webhooks(|one| one.failures.into()));
    registry.register("webhook_paused", "Whether it is paused", of_webhooks(|one| one.paused.into()));
}

fn gauges(figures: impl IntoIterator<Item = (Labels, u64)>) -> Family<Labels, Gauge> {
    let family = Family::<Labels, Gauge>::default();
    for (labels, figure) in figures {
        family.get_or_create(&labels).set(figure.cast_signed());
    }
    family
}
