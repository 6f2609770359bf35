//! The report of `vera why`. Its keys are in alphabetical order.

use std::borrow::Cow;

use serde::Serialize;
use vera_ide::{Location, Place, ProofNode, Status, Why};

use crate::names::FileNames;

/// How far a function's own obligations are proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionTier {
    Proved,
    /// Nothing is violated, but the function has an `assume`.
    Assumes,
    /// A check is left to run time.
    RunTime,
    Violated,
}

impl FunctionTier {
    pub const ALL: [Self; 4] = [Self::Proved, Self::Assumes, Self::RunTime, Self::Violated];

    pub fn of(node: &ProofNode) -> Self {
        if node.open.iter().any(|obligation| obligation.status == Status::Violated) {
            Self::Violated
        } else if !node.assumptions.is_empty() {
            Self::Assumes
        } else if !node.open.is_empty() {
            Self::RunTime
        } else {
            Self::Proved
        }
    }

    /// The name in reports.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Assumes => "assumes",
            Self::RunTime => "runtime",
            Self::Violated => "violated",
        }
    }
}

/// What a function's proof depends on, and what an edit to it verifies again.
#[derive(Serialize)]
pub struct WhyJson<'a> {
    body_edit: Vec<PlaceJson<'a>>,
    contract_edit: Vec<PlaceJson<'a>>,
    dependencies: Vec<DependencyJson<'a>>,
    file: &'a str,
    functions: Vec<ProofNodeJson<'a>>,
    ok: bool,
}

impl<'a> WhyJson<'a> {
    pub fn new(names: &'a FileNames, why: &'a Why) -> Self {
        let place = |place| PlaceJson::new(names, place);
        let dependencies = why.dependencies.iter().map(|dependency| DependencyJson {
            kind: dependency.kind.as_str(),
            on: place(&dependency.on),
        });
        Self {
            body_edit: why.body_edit.iter().map(place).collect(),
            contract_edit: why.contract_edit.iter().map(place).collect(),
            dependencies: dependencies.collect(),
            file: &names.argument,
            functions: why.functions.iter().map(|node| ProofNodeJson::new(names, node)).collect(),
            ok: true,
        }
    }
}

#[derive(Serialize)]
struct DependencyJson<'a> {
    kind: &'a str,
    #[serde(flatten)]
    on: PlaceJson<'a>,
}

#[derive(Serialize)]
struct ProofNodeJson<'a> {
    assumptions: Vec<StartJson<'a>>,
    #[serde(flatten)]
    function: PlaceJson<'a>,
    tier: &'a str,
    unproved: Vec<UnprovedJson<'a>>,
    uses: Vec<UseJson>,
}

impl<'a> ProofNodeJson<'a> {
    fn new(names: &'a FileNames, node: &'a ProofNode) -> Self {
        let unproved = node.open.iter().map(|obligation| UnprovedJson {
            description: &obligation.description,
            kind: obligation.kind.as_str(),
            location: StartJson::new(names, &obligation.location),
            status: obligation.status.as_str(),
        });
        let uses = node.uses.iter().map(|&(index, definition)| UseJson { definition, index });
        Self {
            assumptions: node.assumptions.iter().map(|at| StartJson::new(names, at)).collect(),
            function: PlaceJson::new(names, &node.function),
            tier: FunctionTier::of(node).as_str(),
            unproved: unproved.collect(),
            uses: uses.collect(),
        }
    }
}

#[derive(Serialize)]
struct UnprovedJson<'a> {
    description: &'a str,
    kind: &'a str,
    location: StartJson<'a>,
    status: &'a str,
}

#[derive(Serialize)]
struct UseJson {
    /// Whether the proof reads the function's body as well as its contract.
    definition: bool,
    /// A position in `functions`.
    index: usize,
}

#[derive(Serialize)]
struct PlaceJson<'a> {
    location: StartJson<'a>,
    name: &'a str,
}

impl<'a> PlaceJson<'a> {
    fn new(names: &'a FileNames, place: &'a Place) -> Self {
        Self { location: StartJson::new(names, &place.location), name: &place.name }
    }
}

/// Where something starts. A diagnostic's location has the same keys in another order.
#[derive(Serialize)]
struct StartJson<'a> {
    column: u32,
    file: Cow<'a, str>,
    line: u32,
}

impl<'a> StartJson<'a> {
    fn new(names: &'a FileNames, at: &'a Location) -> Self {
        Self { column: at.start.column, file: names.file(at), line: at.start.line }
    }
}
