//! Finds how much of a text must be parsed to learn its `module` line and its imports.

use memchr::memmem;

use crate::SyntaxKind as K;
use crate::lexer::first_token;

/// The length of the shortest start of `text` that holds every `module` and `import` line. An
/// import after a declaration is a syntax error, but it is included too.
pub fn header_len(text: &str) -> usize {
    let last_place = |word: &str| memmem::find_iter(text.as_bytes(), word).last();
    let Some(last_word) = last_place("import").max(last_place("module")) else { return 0 };

    // The words may be in comments or in longer names, so only tokens can tell.
    let mut header_end = 0;
    let mut is_in_header_line = false;
    let mut offset = 0;
    while offset <= last_word || is_in_header_line {
        let (kind, len) = first_token(&text[offset..]);
        offset += len;
        match kind {
            K::ImportKw | K::ModuleKw => is_in_header_line = true,
            K::Semicolon | K::Eof if is_in_header_line => {
                is_in_header_line = false;
                header_end = offset;
            }
            _ => {}
        }
    }
    header_end
}

#[cfg(test)]
mod tests {
    use super::header_len;

    fn header(text: &str) -> &str {
        &text[..header_len(text)]
    }

    #[test]
    fn the_header_ends_with_its_last_line() {
        assert_eq!(header("type A = Int;"), "");
        assert_eq!(header("module a;\nimport b(f);\ntype A = Int;"), "module a;\nimport b(f);");
        assert_eq!(header("import b -- ;\n(f); type A = Int;"), "import b -- ;\n(f);");
        assert_eq!(header("import b"), "import b");
    }

    #[test]
    fn only_a_keyword_lengthens_the_header() {
        assert_eq!(header("import a; -- import b;\nfn important(); \"module c;\""), "import a;");
        assert_eq!(header("type A = Int; import a; type B = A;"), "type A = Int; import a;");
    }
}
