//! The catalogue of diagnostic codes.

/// What is known about one diagnostic code. An empty text means that there is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CodeInfo {
    pub code: &'static str,
    pub phase: &'static str,
    pub title: &'static str,
    pub since: &'static str,
    pub rationale: &'static str,
    pub fix: &'static str,
    pub spec_ref: &'static str,
}

pub(crate) fn all() -> &'static [CodeInfo] {
    &[]
}

pub(crate) fn lookup(code: &str) -> Option<&'static CodeInfo> {
    all().iter().find(|info| info.code == code)
}
