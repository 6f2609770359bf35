//! The catalogue of diagnostic codes.
//!
//! Code, phase, title and version are those that Vera 0.2.5 lists. A code that this
//! toolchain can report also says why the rule exists and how to mend the program, and
//! has an example.

mod calls;
mod codegen;
mod control;
mod declarations;
mod examples;
mod expressions;
mod parse;
mod testing;
mod verify;
mod warnings;

pub use self::examples::{Example, ExampleFile};

/// What is known about one diagnostic code. An empty text means that there is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CodeInfo {
    /// Such as `E501`.
    pub code: &'static str,
    /// `parse`, `typecheck`, `verify`, `codegen`, `test` or `warning`.
    pub phase: &'static str,
    /// The fault in a few words.
    pub title: &'static str,
    /// The version of Vera that introduced the code.
    pub since: &'static str,
    /// Why the rule exists.
    pub rationale: &'static str,
    /// How to mend a program that breaks it.
    pub fix: &'static str,
    /// A section of the Vera specification, numbered as in its 0.1.9 edition.
    pub spec_ref: &'static str,
}

static TABLES: [&[CodeInfo]; 9] = [
    parse::CODES,
    declarations::CODES,
    expressions::CODES,
    calls::CODES,
    control::CODES,
    verify::CODES,
    codegen::CODES,
    testing::CODES,
    warnings::CODES,
];

/// Every code, in ascending order.
pub(crate) fn all() -> impl Iterator<Item = &'static CodeInfo> {
    TABLES.iter().copied().flatten()
}

pub(crate) fn lookup(code: &str) -> Option<&'static CodeInfo> {
    all().find(|info| info.code == code)
}

impl CodeInfo {
    const fn listed(
        code: &'static str,
        phase: &'static str,
        title: &'static str,
        since: &'static str,
    ) -> Self {
        Self { code, phase, title, since, rationale: "", fix: "", spec_ref: "" }
    }

    const fn explained(
        self,
        rationale: &'static str,
        fix: &'static str,
        spec_ref: &'static str,
    ) -> Self {
        Self { rationale, fix, spec_ref, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::{all, lookup};

    #[test]
    fn codes_ascend_without_repeats() {
        assert!(all().is_sorted_by(|a, b| a.code < b.code));
    }

    #[test]
    fn lookup_finds_listed_codes_only() {
        assert!(all().all(|info| lookup(info.code) == Some(info)));
        assert_eq!(lookup("E526").map(|info| info.phase), Some("verify"));
        assert_eq!(lookup("E530"), None);
    }

    #[test]
    fn only_the_internal_and_back_end_codes_of_the_reference_are_unexplained() {
        let unreported = ["E007", "E010", "E339", "E340", "E504", "E534", "E541", "W004", "W005"];
        for info in all() {
            let is_back_end =
                info.phase == "codegen" && !["E613", "E614", "E622", "E699"].contains(&info.code);
            let is_unreported = is_back_end || unreported.contains(&info.code);
            for text in [info.rationale, info.fix, info.spec_ref] {
                assert_eq!(text.is_empty(), is_unreported, "{}", info.code);
            }
        }
    }
}
