use goldlens_metrics::scoring::TableCell::{Fraction, Text};
use goldlens_metrics::scoring::{ScoreTable, TableFormat};

#[test]
fn a_users_text_stays_text() {
    let rows = [("=A1,\"x\"", Some(-0.25)), ("[a_b|<i>]\n\\50%", None)];
    let rows = rows.into_iter().map(|(name, value)| vec![Text(name.into()), Fraction(value)]);
    let table = ScoreTable::new("R&D", &[&["System", "F1"]], rows);
    assert_eq!(
        table.write(TableFormat::Csv),
        "System,F1\r\n\"'=A1,\"\"x\"\"\",-0.2500\r\n\"[a_b|<i>]\n\\50%\",\r\n"
    );
    let markdown = [
        r"R\&D",
        "",
        "| System | F1 |",
        "| --- | ---: |",
        r#"| =A1,"x" | -0.2500 |"#,
        r"| \[a\_b\|\<i\>\] \\50% | – |",
        "",
    ];
    assert_eq!(table.write(TableFormat::Markdown), markdown.join("\n"));
    let latex = table.write(TableFormat::Latex);
    assert!(
        latex.contains(r"{[}a\_b\textbar{}\textless{}i\textgreater{}] \textbackslash{}50\% & -- \\"),
        "{latex}"
    );
    assert!(latex.contains(r"\begin{tabular}{lr}") && latex.contains(r"\caption{R\&D}"), "{latex}");
}
