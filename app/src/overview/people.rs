//! What each person has done, and how long their tasks take.

use goldlens_workbench::{Activity, Member, PersonActivity, StageTimes, TaskTime};

use crate::blocks::{Column, badge, note, section, table, words};
use crate::view::*;
use crate::wording::{number, role_names, time};

pub fn progress(people: &[PersonActivity]) -> Html {
    let rows = people.iter().map(|PersonActivity { member, working, seen_at, .. }| {
        let [reviewed, skipped, holding] =
            [member.reviewed, member.skipped, member.holding].map(|count| number(count).rendered());
        let name = view! {
            <strong>{words(&member.name)}</strong>" "
            <small class="muted">{role_names(member.roles)}</small>
        };
        let seen = if *working {
            badge("success", "working now")
        } else {
            seen_at.map_or("not yet".rendered(), time)
        };
        [name.rendered(), annotated(member), reviewed, skipped, holding, seen]
    });
    let [annotated, reviewed, skipped, holding] =
        ["Annotated", "Reviewed", "Skipped", "Holding"].map(Column::Number);
    let columns =
        [Column::Wide("Person"), annotated, reviewed, skipped, holding, Column::Text("Last active")];
    section("People", table("Progress by person", columns, rows))
}

fn annotated(member: &Member) -> Html {
    let Some(cap) = member.cap.map(u64::from) else { return number(member.annotated).rendered() };
    let used = match member.annotated >= cap {
        true => badge("warning", "cap reached"),
        false => view! { <progress aria-label="Cap used" value=member.annotated.to_string() max=cap.to_string()></progress> }.rendered(),
    };
    (used, format!(" {} of {}", number(member.annotated), number(cap))).rendered()
}

pub fn times(activity: &Activity) -> Option<Html> {
    let stages = |times: &StageTimes| [times.annotate, times.cross_check, times.adjudicate];
    let is_timed = |times: &StageTimes| stages(times).iter().any(|stage| stage.tasks > 0);
    let row = |name: Html, times: &StageTimes| {
        let [annotate, cross_check, adjudicate] = stages(times).map(median);
        let total = duration(stages(times).iter().map(|stage| stage.total_seconds).sum());
        [name, annotate, cross_check, adjudicate, total.rendered()]
    };
    let everyone = row(view! { <strong>"Everyone"</strong> }.rendered(), &activity.times);
    let people = activity.people.iter().filter(|person| is_timed(&person.times));
    let rows =
        [everyone].into_iter().chain(people.map(|person| row(words(&person.member.name), &person.times)));
    let [annotate, cross_check, adjudicate, total] =
        ["Annotation", "Cross-check", "Adjudication", "Time in all"].map(Column::Number);
    let columns = [Column::Wide("Person"), annotate, cross_check, adjudicate, total];
    let basis = "The median, with the number of tasks timed. A task with a break in it is left out.";
    is_timed(&activity.times)
        .then(|| section("Time per unit", (note(basis), table("Time per unit", columns, rows))))
}

fn median(time: TaskTime) -> Html {
    match time.median_seconds {
        None => view! { <span class="muted">"none"</span> }.rendered(),
        Some(seconds) => {
            view! { {duration(seconds)}" "<small class="muted">{format!("({})", number(time.tasks))}</small> }
                .rendered()
        }
    }
}

fn duration(seconds: f64) -> String {
    match seconds {
        ..9.95 => format!("{seconds:.1} s"),
        ..99.5 => format!("{seconds:.0} s"),
        ..597.0 => format!("{:.1} min", seconds / 60.0),
        ..5970.0 => format!("{:.0} min", seconds / 60.0),
        ..359_820.0 => format!("{:.1} h", seconds / 3600.0),
        _ => format!("{} h", number((seconds / 3600.0).round() as u64)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_has_two_or_three_digits() {
        let shown = [0.04, 9.96, 99.6, 1800.0, 7200.0, 4_000_000.0].map(duration);
        assert_eq!(shown, ["0.0 s", "10 s", "1.7 min", "30 min", "2.0 h", "1,111 h"]);
    }
}
