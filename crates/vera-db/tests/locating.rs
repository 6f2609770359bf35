//! Locating, which `vera-diagnostics` cannot test without a database.

use vera_db::{Change, DbHost, Options};
use vera_diagnostics::verify::locate_verdicts;
use vera_diagnostics::{Location, Position};
use vera_hir::{Db as _, File, FileText, Node, Site};
use vera_syntax::TextRange;
use vera_verify::Contradiction;

fn locate(text: &str, span: &str) -> Location {
    let host = DbHost::new(Options::default());
    let db = host.snapshot().database().unwrap();
    let file =
        File::create(&db, "/a.vera".into(), FileText::Present(text.into()), Default::default());
    let start = text.find(span).unwrap() as u32;
    Location::new(&db, file, TextRange::at(start.into(), (span.len() as u32).into()))
}

#[test]
fn every_line_ending_gives_the_same_lines_and_columns() {
    for ending in ["\n", "\r\n", "\r"] {
        let text = "\u{feff}é\t😀 ab\n\ncd e\nlast".replace('\n', ending);
        let span = "ab\n\ncd".replace('\n', ending);
        let location = locate(&text, &span);
        assert_eq!(location.start, Position { line: 1, column: 5 });
        assert_eq!(location.end, Position { line: 3, column: 3 });
        assert_eq!(location.text(), span);
        assert_eq!(location.source_line(), "é\t😀 ab");
        assert_eq!(Vec::from_iter(location.source_lines()), ["é\t😀 ab", "", "cd e"]);
    }
}

#[test]
fn what_cannot_be_located_is_an_internal_error() {
    let (mut host, mut change) = (DbHost::new(Options::default()), Change::new());
    let text = "public fn f(@Int -> @Int) requires(true) ensures(true) effects(pure) { 1 }";
    change.set_text("main.vera", text);
    host.apply(change);
    let codes = host.snapshot().run(|db| {
        let module = db.entry_module(db.file("main.vera".as_ref()));
        let subject = vera_verify::subjects(db, module)[0];
        let mut report = vera_verify::report(db, module, subject).clone();
        assert_eq!(locate_verdicts(db, &report, &None).1, []);

        let nowhere = Site { node: Node(1_000), ..report.verdicts[0].site };
        report.verdicts[0].site = nowhere;
        report.assumptions.push(nowhere);
        report.contradiction = Some((Contradiction::Written, nowhere));
        let (_, diagnostics) = locate_verdicts(db, &report, &None);
        Vec::from_iter(diagnostics.iter().map(|found| (found.code, found.is_error())))
    });
    assert_eq!(codes.unwrap().unwrap(), [(Some("E699"), true); 3]);
}
