//! The catalogue of diagnostic codes.
//!
//! Code, phase, title and version are those that Vera 0.2.5 lists. A code that this
//! toolchain can report also says why the rule exists and how to mend the program, and
//! has an example.
//!
//! To add a code, write its constant in the file of its phase, and name it in the list below. A
//! name without a constant does not compile, and a constant without a name is reported as unused.

mod calls;
mod codegen;
mod control;
mod declarations;
mod entry;
mod examples;
mod expressions;
mod parse;
mod testing;
mod verify;
mod warnings;

pub use self::entry::CodeInfo;
pub use self::examples::{Example, ExampleFile};

/// Each row names a module, and then the codes whose entries it holds.
macro_rules! catalogue {
    ($($module:ident: $($code:ident)*;)*) => {
        /// The code of a diagnostic.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum DiagnosticCode {
            $($($code,)*)*
        }

        impl DiagnosticCode {
            /// Every code, in ascending order.
            pub const ALL: &[Self] = &[$($(Self::$code,)*)*];

            /// What the catalogue says of this code.
            pub fn info(self) -> &'static CodeInfo {
                match self {
                    $($(Self::$code => {
                        &const { $module::$code.info(stringify!($code), $module::PHASE) }
                    })*)*
                }
            }
        }
    };
}

catalogue! {
    parse:
        E001 E002 E003 E004 E005 E006 E007 E008 E009 E010 E011 E012 E013 E020 E021 E023 E030 E031
        E032 E040;
    declarations:
        E120 E121 E122 E123 E124 E125 E126 E127 E128 E129 E130 E131 E132 E133 E134 E135 E136 E137
        E138 E140 E141 E142 E143 E144 E145 E146 E147 E148 E149 E150 E151 E152 E153 E154 E155 E156
        E157 E158 E159;
    expressions:
        E160 E161 E162 E163 E170 E171 E172 E173 E174 E175 E176 E177 E178 E179 E180 E181 E182 E183
        E184 E185 E186 E187 E190 E191 E192 E193;
    calls:
        E200 E201 E202 E203 E204 E205 E206 E207 E208 E209 E210 E211 E212 E213 E214 E215 E216 E217
        E220 E230 E231 E232 E233 E240 E241 E242 E243;
    control:
        E300 E301 E302 E310 E311 E312 E313 E314 E320 E321 E322 E323 E330 E331 E332 E333 E334 E335
        E336 E337 E338 E339 E340;
    verify:
        E500 E501 E502 E503 E504 E505 E506 E507 E520 E521 E522 E523 E524 E525 E526 E527 E528 E529
        E532 E533 E534 E535 E538 E539 E540 E541 E550 E551 E560 E561 E570 E571 E572 E580 E581
        E590;
    codegen:
        E600 E601 E602 E604 E605 E607 E612 E613 E614 E615 E616 E617 E618 E619 E620 E622 E699;
    testing:
        E700 E701 E702 E703;
    warnings:
        W001 W002 W003 W004 W005 W006;
}

impl DiagnosticCode {
    /// Such as `E501`.
    pub fn as_str(self) -> &'static str {
        self.info().code
    }

    /// For the parser, which sits below this crate and names its codes as text.
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.as_str() == name)
    }
}

#[cfg(test)]
mod tests {
    use super::{CodeInfo, DiagnosticCode};

    fn all() -> impl Iterator<Item = &'static CodeInfo> {
        DiagnosticCode::ALL.iter().map(|code| code.info())
    }

    fn lookup(name: &str) -> Option<&'static CodeInfo> {
        DiagnosticCode::from_name(name).map(DiagnosticCode::info)
    }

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
