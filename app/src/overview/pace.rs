//! When the work may end, who is at it, and how it has gone over time.

use goldlens_workbench::{
    Activity, ActivityPeriod, ActivityStep, FinishEstimate, Layer, Timestamp, WORKING_WITHIN,
};

use crate::address;
use crate::blocks::{empty, note, section, switch, words};
use crate::charts::{Scale, Series, TimeChart};
use crate::view::*;
use crate::wording::{amount, number};

/// The table of people has the others.
const MOST_NAMES: usize = 12;

pub fn outlook(activity: &Activity) -> Html {
    view! { <div class="outlook">{finish(&activity.finish)}{working(activity)}</div> }.rendered()
}

fn fact(title: &'static str, answer: String, detail: Html) -> Html {
    view! { <div class="card"><h3>{title}</h3><p><strong>{answer}</strong></p>{detail}</div> }.rendered()
}

fn finish(estimate: &FinishEstimate) -> Html {
    let Some((at, days)) = estimate.at.zip(estimate.days) else {
        let answer = if estimate.remaining == 0 { "Done" } else { "No estimate" };
        return fact("Finish", answer.into(), note(estimate.reason.as_deref().unwrap_or_default()));
    };
    let recent = match estimate.recent_days {
        1 => "the first day so far".into(),
        days => format!("the last {days} days"),
    };
    let basis = format!(
        "{} to go, at the pace of {recent}, when reviews made {} gold.",
        amount(estimate.remaining, "unit"),
        number(estimate.recently_decided)
    );
    let answer = match days {
        1 => "Within a day".into(),
        _ => format!("{}, in about {}", utc(at, "%-d %b %Y"), amount(days, "day")),
    };
    fact("Finish", answer, note(&basis))
}

fn working(activity: &Activity) -> Html {
    let answer = match activity.working {
        0 => "Nobody".into(),
        1 => "1 person".into(),
        count => format!("{} people", number(count)),
    };
    let people: Vec<_> = activity.people.iter().filter(|person| person.working).collect();
    let names = people.iter().take(MOST_NAMES).enumerate();
    let names = names.map(|(position, person)| ((position > 0).then_some(", "), words(&person.member.name)));
    let detail = match people.len() {
        0 => note(&format!("Going by tasks taken, saved or submitted in the last {} minutes.", WORKING_WITHIN.as_secs() / 60)),
        count => view! { <p class="muted note">{names.collect_view()}{(count > MOST_NAMES).then_some(" and others")}</p> }.rendered(),
    };
    fact("Working now", answer, detail)
}

pub fn over_time(layer: &Layer, activity: &Activity) -> Html {
    let Activity { periods, step, .. } = activity;
    if periods.is_empty() {
        return section(
            "Over time",
            empty("Nothing is submitted yet", "The charts begin with the first annotation.", None),
        );
    }
    let steps = [
        (ActivityStep::Hour, "hour", "Hours"),
        (ActivityStep::Day, "day", "Days"),
        (ActivityStep::Week, "week", "Weeks"),
    ];
    let views = steps
        .map(|(one, key, name)| (format!("{}?step={key}", address::home(layer)), name.into(), one == *step));
    let (title, step_name, pattern) = match step {
        ActivityStep::Hour => ("Submissions each hour", "Hour (UTC)", "%a %H:00"),
        ActivityStep::Day => ("Submissions each day", "Day", "%-d %b"),
        ActivityStep::Week => ("Submissions each week", "Week of", "%-d %b %y"),
    };
    let series = |name, tone, count: fn(&ActivityPeriod) -> u64| {
        Series::of_counts(name, tone, periods.iter().map(count))
    };
    let chart = |title, series| TimeChart {
        title,
        step_name,
        steps: periods.iter().map(|period| utc(period.start, pattern)).collect(),
        series,
        scale: Scale::Count,
    };
    let gold =
        chart("Units made gold, running total", vec![series("Made gold", "gold", |p| p.decided_so_far)]);
    let submitted =
        vec![series("Annotations", "hue-0", |p| p.annotated), series("Reviews", "hue-3", |p| p.reviewed)];
    let catching_up = activity.is_catching_up.then(|| {
        view! { <p class="notice">"Recent submissions are still being counted, so the charts, times and estimate are behind."</p> }
    });
    let body = view! {
        {catching_up}
        <div class="list-controls">
            {switch("Step of the charts", views.into())}
            {note("Times are in UTC. Imported gold is left out.")}
        </div>
        <div class="charts">{gold.lines()}{chart(title, submitted).columns()}</div>
    };
    section("Over time", body)
}

fn utc(at: Timestamp, pattern: &str) -> String {
    jiff::Timestamp::from_millisecond(at.0).unwrap_or_default().strftime(pattern).to_string()
}
