//! Offsets are code points in a text that never changes.

use goldlens_formats::Format;
use goldlens_model::{Annotation, IndexedText, Offset, Range, Span, Submission, UnitKind};
use goldlens_workbench::*;

use crate::notation::{document, gold_document};
use crate::world::*;

#[tokio::test]
async fn a_mention_has_the_same_code_point_offsets_in_every_export() {
    let cases = [
        ("🎉 Oslo won", "Oslo", Range::new(2, 6)),
        ("𠮷田 came", "𠮷田", Range::new(0, 2)),
        ("Hi.\r\nOslo won", "Oslo", Range::new(5, 9)),
        ("زار Oslo أمس", "Oslo", Range::new(4, 8)),
    ];
    let world = World::new().await;
    let people = world.crowd(3).await;
    for (number, (text, name, _)) in cases.iter().enumerate() {
        world.add(&[document(&format!("d{number}"), text)]).await;
        for person in &people {
            while let Some(task) = world.next(person).await {
                let marks = if task.text.contains(name) { format!("{name}|LOC") } else { String::new() };
                world.send(person, &task, &marks).await;
            }
        }
    }

    // These hold tokens, and not the text between them.
    let of_tokens = [Format::Conll2012, Format::Wsd, Format::Semeval2015];
    for format in Format::WRITABLE.into_iter().filter(|format| !of_tokens.contains(format)) {
        // neleval's one file holds no texts.
        let options = ExportOptions { zipped: format == Format::Neleval, ..ExportOptions::new(format, None) };
        let (mut export, mut bytes) =
            (world.export(&world.admin, PROJECT, options).await.unwrap(), Vec::new());
        while let Some(chunk) = export.next_chunk().await.unwrap() {
            bytes.extend(chunk);
        }
        let copy = World::new().await;
        copy.try_import(ImportFile::InMemory { name: export.file_name, bytes }, as_gold()).await.unwrap();
        let documents = copy.exported(None).await;
        let found =
            documents.iter().map(|one| (&*one.text, one.layers["entities"].annotation.spans[0].range()));
        assert_eq!(Vec::from_iter(found), cases.map(|(text, _, range)| (text, range)), "{format}");
    }
}

#[tokio::test]
async fn utf16_offsets_are_refused_by_their_surface() {
    let world = World::new().await;
    world.add(&[document("d", "🎉 Oslo won")]).await;
    let [person] = world.annotators().await;
    let span = Span { text: Some("Oslo".into()), ..Span::new(Range::new(3, 7), "LOC") };
    let submission = Submission::new(Annotation::of_spans(vec![span]), None);
    assert_refused(world.submit(&person, world.claim(&person).await.id, submission).await, "Invalid", "Oslo");
}

#[tokio::test]
async fn imported_gold_is_shown_at_its_words() {
    let world = World::new().await;
    world.add_gold(&[gold_document("d", "Hi there.\r\n🎉 Oslo won", OSLO)]).await;
    let unit = world.list(UnitList::Gold).await.pop().unwrap().id;
    assert_eq!(world.outcome(unit).await, (OSLO.into(), DecisionKind::Imported));
}

#[tokio::test]
async fn a_long_document_is_whole_across_the_seams_of_its_storage() {
    // Seams fall every 4096 code points: here in a name, in a CRLF, and after an emoji.
    let mut text = String::new();
    for (seam, before, after) in
        [(1, "🎉 Os", "lo won."), (2, "Oslo won.\r", "\nIt did."), (3, "🎉", " Oslo won.")]
    {
        let room = seam * 4096 - text.chars().count() - before.chars().count() - 4;
        text.extend("é 𠮷 word ".chars().cycle().take(room));
        text += &format!("\r\n\r\n{before}{after}\r\n\r\n");
    }
    let whole = IndexedText::new(&text);
    let world =
        World::with_project(NewProject { unit: Some(UnitKind::Paragraph), ..NewProject::default() }).await;
    world.add(&[document("long", &text)]).await;

    for person in world.crowd(3).await {
        while let Some(task) = world.next(&person).await {
            let around = format!("{}{}{}", task.context.before, task.text, task.context.after);
            let start = task.start - Offset::end_of(&task.context.before);
            assert_eq!(whole.slice(Range::of(&around).shifted(start)), Some(&*around));
            let own = IndexedText::new(&task.text);
            let tokens: String = task.tokens.iter().map(|token| own.slice(*token).unwrap()).collect();
            assert_eq!(tokens, task.text.split_whitespace().collect::<String>());
            world.send(&person, &task, if task.text.contains("Oslo") { OSLO } else { "" }).await;
        }
    }
    let exported = world.exported(None).await.remove(0);
    assert_eq!(entity_marks(&exported), [OSLO; 3].join("; "));
    assert_eq!(exported.layers["entities"].annotation.spans[0].range(), Range::new(4094, 4098));
    assert_eq!((exported.text, &exported.layers["entities"].covered), (text, &None));
}
