//! Words what is wrong with proof hints.

use vera_hir::{Db, HintError, MAX_FUEL, Module, written_hints};

use crate::codes::DiagnosticCode::{E190, E191};
use crate::diagnostic::Diagnostic;
use crate::location::Location;

pub(super) fn errors(db: &dyn Db, module: Module) -> impl Iterator<Item = Diagnostic> {
    written_hints(db, module).into_iter().filter_map(move |hint| {
        let (code, description) = match hint.meaning.as_ref().err()? {
            HintError::Malformed => {
                (E190, "A hint is `ghost`, `hide f`, `reveal f` or `reveal f fuel N`.".to_owned())
            }
            HintError::BadFuel => (E190, format!("Fuel is a whole number from 1 to {MAX_FUEL}.")),
            HintError::OutsideFunction => {
                (E190, "A hint belongs inside the function that it is for.".to_owned())
            }
            HintError::UnknownFunction(name) => {
                (E191, format!("The hint names '{name}', which is no function in scope."))
            }
        };
        Some(Diagnostic::error(code, description, Location::new(db, module.file(db), hint.range)))
    })
}
