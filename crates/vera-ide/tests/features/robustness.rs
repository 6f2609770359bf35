use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Fixture, TOUR};

/// The snapshot hides a panic behind an empty answer, so they are counted here.
#[test]
fn every_question_is_answered_in_damaged_text() {
    static PANICS: AtomicUsize = AtomicUsize::new(0);
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let is_analysis = std::thread::current().name() == Some("vera-analysis");
        PANICS.fetch_add(usize::from(is_analysis), Ordering::Relaxed);
        report(panic);
    }));
    let pieces = [
        "@",
        "?",
        ".",
        "::",
        "(",
        "}",
        "\"",
        "\r",
        "😀",
        "--@ hide ",
        "{-",
        "<",
        ">.",
        "\u{feff}",
        "",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..150 {
        let mut text = Fixture::new(TOUR).text().to_owned();
        let start = text.floor_char_boundary(random.usize(..text.len()));
        let cut = if round % 5 == 0 { text.len() } else { random.usize(..12) };
        let piece = pieces[round % pieces.len()];
        text.replace_range(start..text.floor_char_boundary(start + cut), piece);
        text.truncate(if round == 0 { 0 } else { text.len() });
        let fixture = Fixture::new(&text);
        let (snapshot, path) = (fixture.snapshot(), &fixture.path);
        for offset in [start + piece.len(), start + 1, random.usize(..=text.len()), 0, usize::MAX] {
            let hover = snapshot.hover(path, offset, &[]).unwrap();
            assert!(hover.is_none_or(|it| !it.to_markdown().is_empty()));
            if let Some(found) = snapshot.completions(path, offset).unwrap() {
                assert!(found.range.start <= offset && offset <= found.range.end, "{text}");
                assert!(!text[found.range].contains(['\n', '\r']), "{text}");
            }
            snapshot.definition(path, offset).unwrap();
            snapshot.references(path, offset, &[]).unwrap();
            snapshot.signature_help(path, offset).unwrap();
            _ = snapshot.rename(path, offset, "Other", &[]).unwrap();
        }
        let tokens = snapshot.semantic_tokens(path).unwrap();
        assert!(tokens.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
        snapshot.inlay_hints(path, 0..text.len()).unwrap();
        snapshot.document_symbols(path).unwrap();
        assert_eq!(PANICS.load(Ordering::Relaxed), 0, "{text}");
    }
}

#[test]
fn a_missing_file_has_no_answers() {
    let snapshot = Fixture::new("").snapshot();
    assert_eq!(snapshot.hover("missing.vera", 0, &[]), Ok(None));
    assert_eq!(snapshot.document_symbols("missing.vera"), Ok(Vec::new()));
}
