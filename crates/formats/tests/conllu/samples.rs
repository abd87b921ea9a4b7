//! Small files, with two spaces for each tab of a row.

use goldlens_model::Document;
use serde_json::json;

pub fn tabbed(sample: &str) -> String {
    let line = |line: &str| if line.starts_with('#') { line.into() } else { line.replace("  ", "\t") } + "\n";
    sample.lines().map(line).collect::<String>() + "\n"
}

pub const ENGLISH: &str = "# newdoc id = tea
# global.Entity = eid-etype-head-other
# meta::genre = talk
# sent_id = 1
# text = Zoë's aunt  likes tea and Kim coffee.
1-2  Zoë's  _  _  _  _  _  _  _  _
1  Zoë  Zoë  PROPN  NNP  Number=Sing  3  nmod:poss  3:nmod:poss  Entity=(e1-person-3(e2-person-1-identity:Zoë_%28name%29)
2  's  's  PART  POS  _  1  case  1:case  _
3  aunt  aunt  NOUN  NN  Number=Sing  4  nsubj  4:nsubj  Entity=e1)|Gloss=tante
4  likes  like  VERB  VBZ  _  0  root  0:root  _
5  tea  tea  NOUN  NN  _  4  obj  4:obj  Entity=(e3[1/2]--1)
6  and  and  CCONJ  CC  _  7  cc  7.1:cc  _
7  Kim  Kim  PROPN  NNP  _  4  conj  7.1:nsubj  _
7.1  likes  like  VERB  _  _  _  _  4:conj:and  CopyOf=4
8  coffee  coffee  NOUN  NN  _  7  orphan  7.1:obj  Entity=(e3[2/2]--1)|SpaceAfter=No
9  .  .  PUNCT  .  _  4  punct  4:punct  _

# newpar
# sent_id = 2
# text = Sips and smiles
0.1  _  _  PRON  _  _  _  _  1:nsubj|3:nsubj  Entity=(e1-person-1)
1  Sips  sip  VERB  VBZ  _  0  root  0:root  _
2  and  and  CCONJ  CC  _  3  cc  3:cc  _
3  smiles  smile  VERB  VBZ  _  1  conj  0:root|1:conj:and  _";

pub const KOREAN: &str = "# sent_id = k1
# text = 철수가 C++를 배웠다.
1  철수가  철수+가  PROPN  NNP+JKS  _  3  nsubj  _  _
2  C++를  C+++++를  NOUN  SL+SW+SW+JKO  _  3  obj  _  _
3  배웠다  배우+었+다  VERB  VV+EP+EF  _  0  root  _  SpaceAfter=No
4  .  .  PUNCT  ??  _  3  punct  _  _

# sent_id = k2
# text = 웃었다
1  웃었다  웃+었+다  _  VV+EP+EF  _  _  _  _  _

# sent_id = k3
# text = 끝
1  끝  _  _  _  _  0  root  _  _";

pub const TYPES: &str = "1  Oslo  _  _  _  _  _  _  _  Entity=(ORG(GPE)
2  Cup  _  _  _  _  _  _  _  Entity=ORG)";

pub const ROLES_AFTER_TEN: &str = "# text = Kim gave up
1  Kim  Kim  PROPN  _  _  2  nsubj  _  _  _  ARG0
2  gave  give  VERB  _  _  0  root  _  _  give_up.08  V
3  up  up  ADP  _  _  2  compound:prt  _  _  _  V

1  Oh  oh  INTJ  _  _  0  root  _  _  _\t

1  So  so  ADV  _  _  0  root  _  _\t\t";

pub const ROLES_AFTER_EIGHT: &str = "# sentence-text: 他 今天 吃 飯
1  他  他  PRON  PRP  _  3  nsubj  _  _  A0
2  今天  今天  NOUN  NN  _  3  nmod:tmod  _  _  AM-TMP
3  吃  吃  VERB  VV  _  0  root  Y  eat.01  _
4  飯  饭  NOUN  NN  _  3  dobj  _  _  A1

1  和  和  CONJ  CC  _  0  root  _  _";

/// All seven layers, on a text that never was CoNLL-U.
pub fn with_seven_layers() -> Document {
    let places = [(0, 3), (4, 7), (8, 10), (10, 11), (13, 16), (16, 17)];
    let analyses =
        ["철수/NNP 가/JKS", "서울/NNP 에/JKB", "가/VV 았/EP 다/EF", "./SF", "웃/VV 었/EP 다/EF", "./SF"];
    let word = |at: usize| json!({"id": at.to_string(), "start": places[at].0, "end": places[at].1, "label": "word"});
    let analysed = |at: usize| {
        let segments = analyses[at].split(' ').filter_map(|it| it.split_once('/'));
        let mut word = word(at);
        word["features"] =
            json!({"morphemes": Vec::from_iter(segments.map(|it| json!({"form": it.0, "tag": it.1})))});
        word
    };
    let arcs = |arcs: &[[&str; 3]]| {
        Vec::from_iter(arcs.iter().map(|it| json!({"from": it[0], "label": it[1], "to": it[2]})))
    };
    let tree = [
        ["2", "nsubj", "0"],
        ["2", "obl", "1"],
        ["root", "root", "2"],
        ["2", "punct", "3"],
        ["root", "root", "4"],
        ["4", "punct", "5"],
    ];
    let span = |id: &str, start: i32, end: i32, label: &str| json!({"id": id, "start": start, "end": end, "label": label});
    serde_json::from_value(json!({
        "id": "나들이 1", "text": "철수가 서울에 갔다.\n\n웃었다.", "language": "ko", "meta": {"genre": "story", "year": 2020},
        "sentences": [[0, 11], [13, 17]], "tokens": places,
        "layers": {
            "morphology": {"spans": Vec::from_iter((0..6).map(analysed))},
            "dependencies": {"spans": Vec::from_iter((0..6).map(word)), "arcs": arcs(&tree)},
            "entities": {"spans": [span("a", 0, 2, "PER"), {"start": 4, "end": 6, "label": "LOC", "link": "Q8684"}], "covered": [[0, 11]]},
            "senses": {"spans": [{"start": 8, "end": 10, "label": "sense", "morpheme": 0, "features": {"sense": "가다_01", "lemma": "가다"}}]},
            "roles": {"spans": [{"id": "p", "start": 8, "end": 10, "label": "predicate", "features": {"sense": "가.01"}}, span("a", 0, 7, "argument")],
                      "arcs": arcs(&[["p", "ARG0", "a"]])},
            "zero-anaphora": {"spans": [span("a", 0, 2, "antecedent"), span("z", 13, 13, "subject")], "arcs": arcs(&[["z", "refers-to", "a"]])},
            "coreference": {"spans": [span("a", 0, 2, "person"), span("z", 13, 13, "mention")], "chains": [{"spans": ["a", "z"]}]},
        },
    }))
    .unwrap()
}
