//! HTML and Word.

use std::io::{Cursor, Write};

use goldlens_formats::{Fault, ReadOptions, Reading, Record, Source};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn read(name: &str, file: impl Into<Vec<u8>>) -> Result<Record, Fault> {
    Reading::open(vec![Source::in_memory(name, file)], &ReadOptions::default())?.next().unwrap()
}

#[track_caller]
fn page(html: &str, expected: &str) {
    assert_eq!(read("a.html", html).unwrap().document.text, expected, "{html}");
}

fn word_file(body: &str) -> Vec<u8> {
    let relation = r#"<Relationships><Relationship Type="x/officeDocument" Target="/word/document2.xml"/></Relationships>"#;
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [
        ("[Content_Types].xml", "<Types/>"),
        ("_rels/.rels", relation),
        ("docProps/core.xml", "<cp:c><dc:title>Q &amp; A</dc:title><dc:creator>editor</dc:creator></cp:c>"),
        ("word/header1.xml", "<w:hdr><w:p><w:r><w:t>Page 1</w:t></w:r></w:p></w:hdr>"),
        ("word/document2.xml", &format!("<w:document><w:body>{body}</w:body></w:document>")),
    ] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// In `body`, `{` and `}` go around a paragraph, and `[` and `]` around a run of text.
#[track_caller]
fn word(body: &str, expected: &str) -> Record {
    let body = body.replace('{', "<w:p>").replace('}', "</w:p>");
    let record =
        read("a.docx", word_file(&body.replace('[', "<w:r><w:t>").replace(']', "</w:t></w:r>"))).unwrap();
    assert_eq!(record.document.text, expected);
    record
}

#[test]
fn a_page_keeps_its_name_title_and_language() {
    let html =
        "<!doctype html><html lang=pt-br><title> Q &amp;\n<A> </title><p>Olá<svg><title>icon</title></svg>";
    let document = read("in/news.htm", html).unwrap().document;
    assert_eq!(
        (&*document.id, &*document.text, document.language.as_deref()),
        ("news", "Olá", Some("pt-BR"))
    );
    assert_eq!((document.meta["title"].as_str(), document.layers.len()), (Some("Q & <A>"), 0));
    let odd = read("a.html", "<html lang='{{lang}}'>Hi").unwrap();
    assert_eq!((odd.document.language, &*odd.findings[0].value), (None, "{{lang}}"));
}

#[test]
fn white_space_is_as_a_browser_shows_it() {
    page(
        "<h1> A\r\n  b </h1>c<b> d</b> <i>e</i>f<p>g <br> h&nbsp;i<p>&nbsp;<hr>j",
        "A b\n\nc d ef\n\ng\nh\u{a0}i\n\nj",
    );
    page("<pre>\n  a  <b>b</b>\r\n\tc</pre>d  e", "  a  b\n\tc\n\nd e");
    page("<table><tr><th>a <th> b<tr><td>c<td>d</table><ul><li>e<li>f</ul>", "a\tb\n\nc\td\n\ne\n\nf");
    page("<ruby>漢<rp>(</rp><rt>kan</rt></ruby>字 &#x20BB7; a < b<!-- c -->", "漢字 𠮷 a < b");
}

#[test]
fn furniture_and_what_is_hidden_are_dropped() {
    for dropped in [
        "<script>if (a<b) write('</p>x')</script><style>p{}</style><noscript><p>x</noscript>",
        "<nav>x</nav><header><h1>x</h1></header><footer>x</footer><aside>x</aside>",
        "<form><label>x<input></label><textarea><p>x</textarea></form><button>x</button>",
        "<div id=CookieConsent>x</div><div class='a cookie-banner'><p>x</div><div role=navigation>x</div>",
        "<div hidden><div>x</div>x</div><i style='color:red; DISPLAY : none !important'>x</i>",
        "<template><p>x</template><b aria-hidden=true>x</b><ul class=menu><li>x</ul>",
        "<p hidden>x<b>x",
    ] {
        page(&format!("<p>One.</p>{dropped}<p>Two."), "One.\n\nTwo.");
    }
    page("<ul><li class=share>x<li>One.</ul><div class=cookie-recipe>Two.</div>", "One.\n\nTwo.");
}

#[test]
fn the_main_content_is_preferred() {
    page("x<main><header><h1>One</h1></header>Two<footer>x</footer></main>x", "One\n\nTwo");
    page("x<article>One</article><aside><article>x</article></aside><article>Two</article>", "One\n\nTwo");
    page("<p>A long story, told at length.<article>Ad</article>", "A long story, told at length.\n\nAd");
    page("x<form><div class=sidebar><main>One</main></div></form>", "One");
    page("<body hidden class=nav><form><h1>One</h1>Two<nav>x</nav></form>", "One\n\nTwo");
    page("<main></main><form>One</form>", "One");
    assert!(read("a.html", "<script>load()</script>").unwrap_err().message.contains("holds no text"));
}

#[test]
fn deep_nesting_is_read_up_to_its_limit() {
    page(&["<div><b>".repeat(20_000), "</i>".repeat(20_000), "deep".into()].concat(), "deep");
    assert!(read("a.html", "<b>".repeat(50_001)).unwrap_err().message.contains("more than 50000 deep"));
}

#[test]
fn a_tag_may_be_long_but_not_have_endless_attributes() {
    let words: String = (0..20_000).map(|number| format!(" a{number}")).collect();
    page(&format!("<script>a<b{words}</script><!-- <b{words} --><p title='<b{words}'>One"), "One");
    assert!(read("a.html", format!("<p{words}>One")).unwrap_err().message.contains("5000 attributes"));
}

#[test]
fn word_gives_paragraphs_tables_tabs_and_breaks() {
    let stops = "<w:pPr><w:tabs><w:tab w:pos='9'/></w:tabs></w:pPr>";
    let record = word(
        &format!("{{{stops}[A &amp; ][𠮷]<w:r><w:tab/><w:t>b</w:t><w:br/></w:r>[c]}}<w:p/>{{[d]}}"),
        "A & 𠮷\tb\nc\n\nd",
    );
    assert_eq!((&*record.document.id, record.document.meta["title"].as_str()), ("a", Some("Q & A")));
    word(
        "<w:tbl><w:tr><w:tc>{[a]}{[b]}</w:tc><w:tc>{[c]}</w:tc></w:tr><w:tr><w:tc>{[d]}</w:tc></w:tr></w:tbl>{[e]}",
        "a\nb\tc\n\nd\n\ne",
    );
}

#[test]
fn word_is_read_with_its_changes_accepted() {
    word(
        "{[a]<w:del><w:r><w:tab/><w:delText>x</w:delText></w:r></w:del><w:ins>[b]</w:ins><w:moveFrom>[x]</w:moveFrom>}",
        "ab",
    );
    word(
        "{<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>[a]}{[b]<w:r><w:rPr><w:vanish/></w:rPr><w:t>x</w:t></w:r>[c]}",
        "abc",
    );
    let [begin, separate, end] =
        ["begin", "separate", "end"].map(|kind| format!("<w:fldChar w:fldCharType='{kind}'/>"));
    word(
        &format!("{{{begin}<w:instrText>IF</w:instrText>{begin}{separate}[x]{end}{separate}[a]{end}[b]}}"),
        "ab",
    );
}

#[test]
fn a_text_box_comes_once_after_its_paragraph_and_notes_are_reported() {
    let choice = |first: &str, second: &str| {
        format!(
            "<mc:AlternateContent><mc:Choice>{first}</mc:Choice><mc:Fallback>{second}</mc:Fallback></mc:AlternateContent>"
        )
    };
    let text_box = "<w:txbxContent>{[box]}</w:txbxContent>";
    word(
        &format!("{{[a]{}[b]{}}}{{[c]}}", choice(text_box, text_box), choice("<w16se:symEx/>", "[🎉]")),
        "ab🎉\n\nbox\n\nc",
    );
    let noted = word("{[a]<w:footnoteReference/><w:footnoteReference/>}", "a");
    assert_eq!(noted.findings.iter().map(|finding| &*finding.value).collect::<Vec<_>>(), ["footnotes"]);
}

#[test]
fn what_is_no_word_file_is_refused() {
    assert!(read("a.docx", "plain").unwrap_err().message.contains("not a Word file"));
    assert!(
        read("a.docx", word_file("<w:p>")).unwrap_err().message.contains("word/document2.xml is damaged")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn tag_soup_gives_trimmed_text_without_markup(
        soup in "(</?(p|b|li|td|tr|h1|h2|pre|nav|main|article|form|br|svg|title|div hidden)/?>|[a \n]|&amp;){0,30}",
    ) {
        match read("a.html", soup) {
            Ok(Record { document, .. }) => prop_assert!(!document.text.contains('<') && document.text.trim_end() == document.text),
            Err(fault) => prop_assert!(fault.message.contains("holds no text")),
        }
    }

    #[test]
    fn word_elements_in_any_nesting_give_each_text_at_most_once(
        steps in prop::collection::vec(prop::option::of("p|r|t|tc|tr|tbl|pPr|del|fldChar|txbxContent|AlternateContent|Choice"), 0..30),
    ) {
        let (mut body, mut open) = (String::new(), Vec::new());
        for step in steps.iter().chain(&vec![None; 30]) {
            open.extend(step.clone());
            body += &match step {
                Some(name) => format!("<{name}>a"),
                None => open.pop().map(|name| format!("</{name}>")).unwrap_or_default(),
            };
        }
        let text = read("a.docx", word_file(&body)).map(|record| record.document.text).unwrap_or_default();
        prop_assert!(text.matches('a').count() <= steps.iter().flatten().count());
    }
}
