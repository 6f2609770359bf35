//! What to test, and how hard.

/// What `Snapshot::test` runs. Start from the default, and set the fields that matter.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TestOptions {
    /// Test only the function of this name.
    pub function: Option<String>,
    /// How many different inputs to run each function on, if it has so many.
    pub trials: usize,
    /// Run proved functions too.
    pub distrust: bool,
    /// Include private functions, helpers, and functions whose contracts say nothing.
    pub all: bool,
    /// Chooses the inputs: the same seed gives the same report.
    pub seed: u64,
}

impl Default for TestOptions {
    fn default() -> Self {
        Self { function: None, trials: 100, distrust: false, all: false, seed: 0 }
    }
}
