//! What these tests ask of the checker.

use vera_fixture::Fixture;
use vera_types::core::Body;
use vera_types::error::ErrorKind;

pub(crate) trait Checked {
    /// The core of a function, which must have no errors.
    fn body(&self, name: &str) -> &Body;

    /// The errors of the main module and of all that it imports.
    fn problems(&self) -> Vec<ErrorKind>;

    /// Checks everything, and names the typing queries that had to run since the last call.
    fn retyped(&self) -> Vec<String>;
}

impl Checked for Fixture {
    fn body(&self, name: &str) -> &Body {
        let body = vera_types::body(self, self.function(name)).as_ref();
        body.unwrap_or_else(|| panic!("{:?}", self.problems()))
    }

    fn problems(&self) -> Vec<ErrorKind> {
        let modules = vera_hir::transitive_imports(self, self.main()).iter().copied();
        let errors = modules.chain([self.main()]).flat_map(|it| vera_types::errors(self, it));
        errors.map(|error| error.kind.clone()).collect()
    }

    fn retyped(&self) -> Vec<String> {
        self.problems();
        self.take_executed().with_prefix("checked_")
    }
}
