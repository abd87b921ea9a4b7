use goldlens_bench::Client;

use crate::world::{installation, sign_in, with_session};

#[test]
fn the_demo_has_work_at_every_stage_and_for_every_role() {
    let site = installation();
    let mut server = site.start(&["demo"]).unwrap();
    let password = server.next_line().unwrap().rsplit(' ').next().unwrap().to_owned();
    let browser = Client::new(&server.url);
    let signed_in = |name| with_session(&browser, &sign_in(&browser, name, &password));
    let ask = |name, call| {
        let address = format!("/api/v1/projects/Sample%20(model-labelled)/layers/entities/{call}");
        signed_in(name).get(&address).unwrap().json()
    };

    let (annotator, judge) = (signed_in("annotator-1"), signed_in("judge"));
    for layer in goldlens_model::LayerKind::ALL.map(|kind| kind.name()) {
        let address = format!("/api/v1/projects/Seven%20layers%20(model-labelled)/layers/{layer}/workload");
        for (person, figure) in [(&annotator, "annotate"), (&judge, "adjudicate"), (&judge, "gold")] {
            assert!(
                person.get(&address).unwrap().json()[figure].as_u64() > Some(0),
                "{layer} has no {figure}"
            );
        }
    }

    let progress = ask("manager", "progress");
    assert!(
        progress["stages"]
            .as_object()
            .unwrap()
            .iter()
            .all(|(stage, units)| stage == "waiting" || units.as_u64() > Some(0)),
        "{progress}"
    );
    for (name, call, figure) in [
        ("annotator-1", "workload", "annotate"),
        ("checker", "workload", "cross_check"),
        ("judge", "workload", "adjudicate"),
        ("judge", "proposals", "pending"),
        ("admin", "progress", "questions"),
    ] {
        assert!(ask(name, call)[figure].as_u64() > Some(0), "{name} has no {figure}");
    }
}
