//! One row of the catalogue.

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

/// The texts of one code. The name of the constant and its file supply the code and the phase.
pub(super) struct CatalogueEntry {
    title: &'static str,
    since: &'static str,
    rationale: &'static str,
    fix: &'static str,
    spec_ref: &'static str,
}

impl CatalogueEntry {
    /// A code that the reference lists. Without more, this toolchain never reports it.
    pub(super) const fn listed(title: &'static str, since: &'static str) -> Self {
        Self { title, since, rationale: "", fix: "", spec_ref: "" }
    }

    pub(super) const fn explained(
        self,
        rationale: &'static str,
        fix: &'static str,
        spec_ref: &'static str,
    ) -> Self {
        Self { rationale, fix, spec_ref, ..self }
    }

    pub(super) const fn info(self, code: &'static str, phase: &'static str) -> CodeInfo {
        let Self { title, since, rationale, fix, spec_ref } = self;
        CodeInfo { code, phase, title, since, rationale, fix, spec_ref }
    }
}
