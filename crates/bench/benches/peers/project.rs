//! What is measured on a project of one size: its import, a restart, the work loop and the export.

use std::time::Duration;

use anyhow::{Context, Result};
use goldlens_bench::{in_parallel, timed};
use serde_json::json;

use crate::corpus::Corpus;
use crate::records::{Run, Sheet};
use crate::site::Site;
use crate::tools::annotators;
use crate::{audit, work};

const BEFORE_IDLE: Duration = Duration::from_secs(3);

pub fn measure(site: &mut Site, corpus: &Corpus, run: &Run, sheet: &mut Sheet) -> Result<()> {
    let (tool, names) = (site.tool, annotators());
    tool.set_up(site)?;
    let import = tool.import(site, corpus)?;
    let mut first = site.sign_in(&names[0])?;
    let (wait, _) = timed(|| tool.next(&mut first, None)?.context("there is no work after the import"))?;
    sheet.save(
        "import",
        json!({ "seconds": (import + wait).as_secs_f64(), "first_unit_seconds": wait.as_secs_f64() }),
    )?;

    site.settle(Duration::ZERO);
    sheet.save("restart", json!({ "seconds": site.start()?.as_secs_f64() }))?;
    site.settle(BEFORE_IDLE);
    sheet.save("idle", site.memory())?;

    let mut sessions = Vec::new();
    // Hashing passwords is slow, and more at once would only lock a peer's database.
    for pair in names[..run.annotators.into()].chunks(2) {
        sessions.extend(in_parallel(pair, |name| site.sign_in(name))?);
    }
    let (figures, submitted) = work::run(site, corpus, sessions, Duration::from_secs(run.seconds))?;
    sheet.save("loop", figures)?;
    sheet.save("after_loop", site.memory())?;

    let exported = tool.export(site, &submitted).context("exporting")?;
    sheet.save("audit", audit::of_work(corpus, &submitted, &exported))
}
