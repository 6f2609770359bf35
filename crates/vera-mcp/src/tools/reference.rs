//! The tools that describe the language.

use schemars::JsonSchema;
use serde::Deserialize;
use vera_report::{ExplanationJson, ListingJson};

use super::{Answer, Job, Tool};
use crate::error::ToolError;
use crate::project::Project;

/// The facts of more built-ins than this would crowd an agent's context.
const MAX_WITH_FACTS: usize = 12;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Explain {
    /// Such as E501.
    code: String,
}

impl Tool for Explain {
    const NAME: &str = "explain";
    const DESCRIPTION: &str =
        "Explains a diagnostic code, with a program that draws it and the same program mended.";

    fn start(self, _: &mut Project) -> Result<Job, ToolError> {
        let mut codes = vera_ide::error_codes().into_iter();
        let info = codes.find(|info| info.code.eq_ignore_ascii_case(self.code.trim()));
        let info = info.ok_or(ToolError::NoCode(self.code))?;
        Ok(Box::new(move |_| Answer::of(&ExplanationJson::new(info))))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Builtins {
    /// Words that the name or the signature must hold, such as `map` or `string -> @Option`.
    query: Option<String>,
}

impl Tool for Builtins {
    const NAME: &str = "builtins";
    const DESCRIPTION: &str = "Searches the built-in functions. It gives each signature, and how \
        much the verifier knows of the result. A narrow search also gives the facts that it knows.";

    fn start(self, _: &mut Project) -> Result<Job, ToolError> {
        Ok(Box::new(move |_| {
            let mut listing = ListingJson::builtins(self.query.as_deref().unwrap_or_default());
            if listing.items.len() > MAX_WITH_FACTS {
                listing.items.iter_mut().for_each(|builtin| builtin.facts.clear());
            }
            Answer::of(&listing)
        }))
    }
}
