use vera_syntax::{Encoding, LineCol, LineIndex, Position, TextSize};

const TEXT: &str = "\u{feff}a\té😀b\r\nc\rd\n";

fn offset_of(c: char) -> TextSize {
    TextSize::try_from(TEXT.find(c).unwrap()).unwrap()
}

#[test]
fn columns_count_code_points_and_every_line_break_counts() {
    let index = LineIndex::new(TEXT);
    for (c, line, column) in [('a', 1, 1), ('😀', 1, 4), ('b', 1, 5), ('c', 2, 1), ('d', 3, 1)] {
        assert_eq!(index.line_col(offset_of(c)), LineCol { line, column });
        assert_eq!(index.offset(LineCol { line, column }), Some(offset_of(c)));
    }
    let lines: Vec<_> = (0..=5).map(|line| index.line_text(TEXT, line)).collect();
    assert_eq!(lines, [None, Some("a\té😀b"), Some("c"), Some("d"), Some(""), None]);
    assert_eq!(index.line_count(), 4);
}

#[test]
fn positions_count_the_units_of_their_encoding() {
    let index = LineIndex::new(TEXT);
    for (encoding, character) in [(Encoding::Utf8, 8), (Encoding::Utf16, 5), (Encoding::Utf32, 4)] {
        let position = Position { line: 0, character };
        assert_eq!(index.position(offset_of('b'), encoding), position);
        assert_eq!(index.offset_of_position(position, encoding), Some(offset_of('b')));
    }
}

#[test]
fn places_that_do_not_exist_are_clamped() {
    let index = LineIndex::new(TEXT);
    let at =
        |line, character| index.offset_of_position(Position { line, character }, Encoding::Utf16);
    assert_eq!(at(0, 4), Some(offset_of('😀')));
    assert_eq!(at(0, u32::MAX), Some(offset_of('\r')));
    assert_eq!(at(4, 0), None);
    assert_eq!(index.line_col(0.into()), LineCol { line: 1, column: 1 });
    assert_eq!(index.line_col(offset_of('\n')), LineCol { line: 1, column: 6 });
    assert_eq!(index.line_col(999.into()), LineCol { line: 4, column: 1 });
    assert_eq!(LineIndex::new("").line_col(0.into()), LineCol { line: 1, column: 1 });
}
