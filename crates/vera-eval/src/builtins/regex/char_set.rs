//! Sets of characters, with Python's meanings for `\d`, `\s`, `\w` and ignoring case.

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};
use unicode_general_category::{GeneralCategory, get_general_category};

/// Python takes these for one letter, although Unicode's simple case folding does not.
const FORMS_OF_I: [char; 4] = ['i', 'I', '\u{130}', '\u{131}'];

/// Which characters have a category and a case.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Alphabet {
    Ascii,
    #[default]
    Unicode,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Category {
    Digit,
    Space,
    Word,
}

impl Category {
    pub(super) fn contains(self, character: char, alphabet: Alphabet) -> bool {
        use GeneralCategory::*;
        let is_unicode = alphabet == Alphabet::Unicode;
        if character.is_ascii() {
            return match self {
                Category::Digit => character.is_ascii_digit(),
                Category::Space => {
                    character.is_whitespace() || is_unicode && matches!(character, '\x1c'..='\x1f')
                }
                Category::Word => character.is_ascii_alphanumeric() || character == '_',
            };
        }
        is_unicode
            && match self {
                Category::Digit => get_general_category(character) == DecimalNumber,
                Category::Space => character.is_whitespace(),
                Category::Word => matches!(
                    get_general_category(character),
                    UppercaseLetter
                        | LowercaseLetter
                        | TitlecaseLetter
                        | ModifierLetter
                        | OtherLetter
                        | DecimalNumber
                        | LetterNumber
                        | OtherNumber
                ),
            }
    }
}

/// One thing that a class lists.
#[derive(Clone, Copy)]
pub(super) enum Member {
    /// The first and the last code point. Either may be a surrogate, which no text holds.
    Range(u32, u32),
    Category {
        category: Category,
        is_negated: bool,
    },
}

impl Member {
    pub(super) fn single(code_point: impl Into<u32>) -> Member {
        let code_point = code_point.into();
        Member::Range(code_point, code_point)
    }
}

pub(super) struct CharSet {
    /// A bit for each ASCII character in the set, so that most tests need no search.
    ascii: u128,
    ranges: ClassUnicode,
    /// Each with whether it is negated.
    categories: Vec<(Category, bool)>,
    alphabet: Alphabet,
    is_negated: bool,
}

impl CharSet {
    pub(super) fn new(
        members: &[Member],
        is_negated: bool,
        ignore_case: bool,
        alphabet: Alphabet,
    ) -> CharSet {
        let (mut ranges, mut categories) = (Vec::new(), Vec::new());
        for &member in members {
            match member {
                Member::Range(first, last) => ranges.extend(without_surrogates(first, last)),
                Member::Category { category, is_negated } => {
                    if !categories.contains(&(category, is_negated)) {
                        categories.push((category, is_negated));
                    }
                }
            }
        }
        let mut ranges = ClassUnicode::new(ranges);
        if ignore_case {
            add_other_cases(&mut ranges, alphabet);
        }
        let mut set = CharSet { ascii: 0, ranges, categories, alphabet, is_negated };
        for byte in 0..128u8 {
            set.ascii |= u128::from(set.search(byte.into())) << byte;
        }
        set
    }

    #[inline]
    pub(super) fn contains(&self, character: char) -> bool {
        if character.is_ascii() {
            (self.ascii >> u32::from(character)) & 1 == 1
        } else {
            self.search(character)
        }
    }

    fn search(&self, character: char) -> bool {
        let in_category = |&(category, is_negated): &(Category, bool)| {
            category.contains(character, self.alphabet) != is_negated
        };
        let is_listed = holds(&self.ranges, character) || self.categories.iter().any(in_category);
        is_listed != self.is_negated
    }
}

/// How a back-reference compares characters when it ignores case.
pub(super) fn lowercase(character: char, alphabet: Alphabet) -> char {
    match alphabet {
        Alphabet::Ascii => character.to_ascii_lowercase(),
        Alphabet::Unicode => character.to_lowercase().next().unwrap_or(character),
    }
}

fn without_surrogates(first: u32, last: u32) -> Option<ClassUnicodeRange> {
    let first = char::from_u32(first).unwrap_or('\u{E000}');
    let last = char::from_u32(last).unwrap_or('\u{D7FF}');
    (first <= last).then(|| ClassUnicodeRange::new(first, last))
}

fn holds(class: &ClassUnicode, character: char) -> bool {
    let ranges = class.ranges();
    let index = ranges.partition_point(|range| range.end() < character);
    ranges.get(index).is_some_and(|range| range.start() <= character)
}

fn add_other_cases(class: &mut ClassUnicode, alphabet: Alphabet) {
    let mut folded = class.clone();
    match alphabet {
        Alphabet::Ascii => {
            let ascii = ClassUnicode::new([ClassUnicodeRange::new('\0', '\x7f')]);
            folded.intersect(&ascii);
            folded.case_fold_simple();
            folded.intersect(&ascii);
        }
        Alphabet::Unicode => {
            folded.case_fold_simple();
            if FORMS_OF_I.iter().any(|&form| holds(class, form)) {
                let forms = FORMS_OF_I.map(|form| ClassUnicodeRange::new(form, form));
                folded.union(&ClassUnicode::new(forms));
            }
        }
    }
    class.union(&folded);
}
