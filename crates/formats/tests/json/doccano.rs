use goldlens_formats::Format::Doccano;

use crate::check;

#[test]
fn every_shape_is_read() {
    for spans in [
        r#""label":[[0,4,"LOC"]]"#,
        r#""labels":[[0,4,"LOC"]]"#,
        r#""entities":[[0,4,"LOC"]]"#,
        r#""entities":[{"id":1,"start_offset":0,"end_offset":4,"label":"LOC"}],"relations":[]"#,
        r#""annotations":[{"start_offset":0,"end_offset":4,"label":"LOC","user":1}]"#,
    ] {
        check(Doccano, &format!(r#"{{"id":1,"text":"Oslo won",{spans}}}"#), &["Oslo won [Oslo/LOC]"]);
    }
    let extra = r#"{"text":"a","entities":[{"start":0,"end":1,"label":"X","prob":1,"note":"n"}]}"#;
    check(Doccano, extra, &["a [a/X]", "Kept 1: no place for \"note\""]);
    let file = "{\"data\":\"a\",\"label\":[[0,1,\"X\"],[0,1]]}\n{\"text\":\"b\",\"label\":[],\"Comments\":[]}\n{\"text\":\"c\"}";
    check(Doccano, file, &["a [a/X]", "SetAside 1: no label", "b []", "Kept 2: approved", "c"]);
}

#[test]
fn relations_and_users_are_read() {
    let entity = |id, start, user| {
        format!(
            r#"{{"id":{id},"start_offset":{start},"end_offset":{},"label":"X","user":{user}}}"#,
            start + 1
        )
    };
    let relations = r#"[{"from_id":1,"to_id":2,"type":"r"},{"from_id":1,"to_id":9,"type":"r"}]"#;
    let file = format!(
        "{{\"text\":\"a b\",\"entities\":[{},{}],\"relations\":{relations}}}\n{{\"text\":\"c\",\"entities\":[{}]}}",
        entity(1, 0, 7),
        entity(2, 2, 7),
        entity(3, 0, 8)
    );
    check(Doccano, &file, &["a b 7:[a/X, b/X, a -r-> b]", "SetAside 1: ends at \"9\"", "c 8:[c/X]"]);
}

#[test]
fn the_unit_of_offsets_is_found_or_asked_for() {
    let line = |text, start, end| format!("{{\"text\":\"{text}\",\"label\":[[{start},{end},\"X\"]]}}\n");
    let (points, units) = (line("🎉 Oslo won", 2, 6), line("🎉 Oslo won", 3, 7));
    let (read, unclear) = ("🎉 Oslo won [Oslo/X]", line("𠮷田は東京にいる", 4, 6));
    let asked = "\"京に\" in code points and \"東京\" in UTF-16 units";
    check(Doccano, &line("𠮷田は東京", 4, 6), &["𠮷田は東京 [東京/X]"]);
    check(Doccano, &line("𠮷田は東京", 1, 2), &["𠮷田は東京 [田/X]"]);
    check(Doccano, &unclear, &["𠮷田は東京にいる []", &format!("SetAside 1: {asked}")]);
    check(Doccano, &format!("{unclear}{units}"), &["𠮷田は東京にいる [東京/X]", read]);
    check(Doccano, &format!("{unclear}{points}"), &["𠮷田は東京にいる [京に/X]", read]);
    check(
        Doccano,
        &format!("{unclear}{points}{units}"),
        &["𠮷田は東京にいる []", &format!("SetAside 1: {asked}"), read, read],
    );
    check(Doccano, &unclear.replace('}', ",\"offsets\":\"utf-16\"}"), &["𠮷田は東京にいる [東京/X]"]);
    check(Doccano, &line("Oslo 🎉", 0, 4), &["Oslo 🎉 [Oslo/X]"]);
}
