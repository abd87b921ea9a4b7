//! Every page that shows a project's data, and the API call that gives the same.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use goldlens_bench::{LAYER, timed};

use crate::corpus::{LABELS, link, word};
use crate::lead::{Lead, PROJECT, Visit};
use crate::project::Project;
use crate::table::{Table, against, quantile, seconds};

const BAR: Duration = Duration::from_millis(200);
const LONGEST_WAIT: Duration = Duration::from_secs(90);
const REPEATS: usize = 5;

struct View {
    name: &'static str,
    page: String,
    call: Option<String>,
}

/// Those that start work in the background come last, so that it slows no other.
fn views(lead: &Lead, units: usize) -> Result<Vec<View>> {
    let unit = &lead.ask("/units")?[0]["id"];
    let proposal = &lead.ask("/proposals")?["proposals"][0]["id"];
    let proposal = proposal.as_str().map_or(proposal.to_string(), str::to_owned);
    let view = |name, page: &str, call: &str| View {
        name,
        page: format!("{LAYER}{page}"),
        call: (!call.is_empty()).then(|| format!("{LAYER}{call}")),
    };
    let alike = |name, path: &str| view(name, path, path);
    let of_project =
        |name, page, call: &str| View { call: Some(format!("{PROJECT}{call}")), ..view(name, page, "") };
    Ok(vec![
        View { name: "Projects", page: "/".into(), call: Some("/projects".into()) },
        view("Overview", "", "/activity"),
        view("Inbox", "/review", "/inbox"),
        view("Desk", "/work", "/schema"),
        alike("History", "/history"),
        alike("Guideline", "/guideline"),
        view("People", "/people", "/members"),
        view("Settings", "/settings", "/definition"),
        alike("Units, gold", "/units"),
        alike("Units, all", "/units?show=all"),
        alike("Units, in review", "/units?show=review"),
        alike("Units of a document", &format!("/units?show=all&document={}", units - 1)),
        alike("A unit", &format!("/units/{unit}")),
        alike("A document", "/reading?document=1"),
        of_project("Documents", "/documents", "/documents/removed"),
        alike("Agreement", "/agreement"),
        alike("Disagreements", &format!("/agreement/units?kind=same&label={}", LABELS[1])),
        alike("Search, a rare word", &format!("/search?words={}", word(2000))),
        alike("Search, the commonest word", &format!("/search?words={}", word(1))),
        alike("Search, a label", &format!("/search?label={}", LABELS[1])),
        alike("Search, a link", &format!("/search?link={}", link(1, 0))),
        view("Audit", "/search/audit", "/audit"),
        view("Contradicted gold", "/search/audit/contradicted", "/contradictions"),
        view("Lens queue", "/lenses", "/proposals"),
        view("A lens proposal", &format!("/lenses/{proposal}"), &format!("/proposals/{proposal}")),
        alike("Custom lenses", "/custom-lenses"),
        of_project("Knowledge bases", "/links", "/knowledge-bases"),
        view("Linker", "/links/linker", "/linker/runs"),
        view("Link audit", "/links/audit", "/link-audit"),
        view("NIL clusters", "/links/nil", "/nil-clusters"),
        alike("Model", "/model"),
        of_project("Import", "/import", "/jobs"),
        view("Export", "/export", ""),
        view("Validate", "/validate", ""),
        of_project("Releases", "/releases", "/releases"),
        alike("Runs", "/runs"),
        alike("A run", "/runs/system"),
        of_project("A set", "/corpus/set?name=sample", "/sets/sample"),
        of_project("Drawing a set", "/corpus/draw", "/sets"),
        alike("Scores", "/scores"),
        alike("A run's scores", "/scores/run?run=system"),
        alike("A run's errors", "/scores/errors?run=system"),
        view("Corpus", "/corpus", "/corpus?allow_stale=true"),
        view("Changes since a release", "/releases/changes?from=v1", ""),
    ])
}

pub fn time_pages(project: &mut Project, units: usize, pages: &mut Table, long: &mut Table) -> Result<()> {
    let views = views(&project.lead, units)?;
    let visits = Vec::from_iter(views.iter().map(|view| visit(&project.lead, view, long)));
    for (view, visits) in views.iter().zip(visits) {
        let cell = visits.and_then(|(before, call)| {
            project.change_gold()?;
            let after = shown(project.lead.open(&view.page)?);
            Ok(Vec::from_iter([before, after].into_iter().chain(call)).join(" / "))
        });
        pages.record(view.name, cell);
    }
    Ok(())
}

/// The figures of the first and the later visits, and of the call.
fn visit(lead: &Lead, view: &View, long: &mut Table) -> Result<(String, Option<String>)> {
    let began = Instant::now();
    let first = lead.open(&view.page)?;
    if first.is_under_way {
        while lead.open(&view.page)?.is_under_way {
            ensure!(began.elapsed() < LONGEST_WAIT, "its work has not ended");
            std::thread::sleep(Duration::from_millis(250));
        }
        long.record(&format!("Behind the page \"{}\"", view.name), Ok(seconds(began.elapsed())));
    }
    let later = median(|| Ok(lead.open(&view.page)?.time))?;
    let call = view.call.as_ref().map(|call| median(|| Ok(timed(|| lead.get(call))?.0))).transpose()?;
    Ok((format!("{} / {}", shown(first), against(BAR, later)), call.map(|call| against(BAR, call))))
}

fn shown(Visit { time, is_under_way, is_stale }: Visit) -> String {
    against(BAR, time)
        + if is_under_way {
            "†"
        } else if is_stale {
            "‡"
        } else {
            ""
        }
}

/// Of fewer where they take seconds.
fn median(time: impl Fn() -> Result<Duration>) -> Result<Duration> {
    let mut times = Vec::new();
    while times.len() < REPEATS && times.iter().sum::<Duration>() < Duration::from_secs(1) {
        times.push(time()?);
    }
    Ok(quantile(times, 50))
}
