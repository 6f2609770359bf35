//! What a function's proof depends on, what it takes on trust, and what an edit to it re-verifies.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use vera_db::{Cancelled, Database, DbSnapshot, check, parallel_map};
use vera_diagnostics::text::one_line;
use vera_diagnostics::verify::locate_report;
use vera_diagnostics::{Diagnostic, Location, Obligation, Report, Status, locate, qualified_name};
use vera_hir::{Db as _, FunctionId, Module};
use vera_verify::{Dependency as Read, Subject, dependencies};

/// The surroundings of one function's proof.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Why {
    /// The function asked about, and then every function whose contract its proof rests on,
    /// directly or through others.
    pub functions: Vec<ProofNode>,
    /// What the function's own obligations are made from.
    pub dependencies: Vec<Dependency>,
    /// What is verified again after an edit to its body, itself included.
    pub body_edit: Vec<Place>,
    /// The same for an edit to its signature or contract.
    pub contract_edit: Vec<Place>,
}

/// A declaration. A refinement is named by its text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// `parent.helper` for a `where` helper.
    pub name: String,
    /// May be in an imported file.
    pub location: Location,
}

/// A function in the graph of a proof, with what it leaves unproved.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProofNode {
    /// Its name and declaration.
    pub function: Place,
    /// Its obligations that are not proved.
    pub open: Vec<Obligation>,
    /// Its `assume` statements.
    pub assumptions: Vec<Location>,
    /// Positions in [`Why::functions`], and whether the definition is read beside the contract.
    pub uses: Vec<(usize, bool)>,
}

/// Something that a proof reads, so that an edit to it repeats the proof.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dependency {
    /// Which part of the declaration is read.
    pub kind: DependencyKind,
    /// The declaration.
    pub on: Place,
}

/// Which part of a declaration a proof reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum DependencyKind {
    /// A function's signature and clauses.
    Contract,
    /// The body of a specification function.
    Definition,
    /// A data type's constructors.
    Type,
    /// A data type's invariant.
    Invariant,
    /// The predicate of a refined type.
    Refinement,
}

impl DependencyKind {
    /// The name in reports, such as `contract`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Contract => "contract",
            Self::Definition => "definition",
            Self::Type => "type",
            Self::Invariant => "invariant",
            Self::Refinement => "refinement",
        }
    }
}

pub(crate) fn why(
    snapshot: &DbSnapshot,
    path: &Path,
    function: &str,
    others: &[PathBuf],
) -> Result<Result<Why, Report>, Cancelled> {
    let checked = check::check_file(snapshot, path)?;
    if !checked.is_ok() {
        return Ok(Err(checked));
    }
    let found = snapshot.run(|db| {
        let module = db.entry_module(db.file(path));
        let mut declared = vera_types::declarations(db, module).functions.iter();
        let function = *declared.find(|&&found| qualified_name(db, found) == function)?;
        Some((explain(db, function, others), solver_failures(db, function)))
    })?;
    let missing = || Diagnostic::plain(format!("no function is named `{function}`"));
    Ok(match found {
        Ok(Some((_, failures))) if !failures.is_empty() => Err(Report::checked(failures)),
        Ok(Some((Some(why), _))) => Ok(why),
        Ok(Some((None, _))) => {
            let cause = format!("a part of the proof of '{function}' cannot be located.");
            Err(Report::checked(vec![Diagnostic::internal_error(&cause)]))
        }
        Ok(None) => Err(Report::checked(vec![missing()])),
        Err(panic) => Err(Report::checked(vec![panic.diagnostic()])),
    })
}

/// `None` after an internal error.
fn explain(db: &Database, function: FunctionId, others: &[PathBuf]) -> Option<Why> {
    let own = dependencies(db, Subject::of_function(db, function));
    let mut dependencies: Vec<_> =
        own.into_iter().filter_map(|read| dependency(db, read)).collect();
    dependencies.sort_by_key(|dependency| dependency.kind);
    let [body_edit, contract_edit] = dependents(db, function, others);
    Some(Why { functions: proof_graph(db, function)?, dependencies, body_edit, contract_edit })
}

fn dependency(db: &Database, read: Read) -> Option<Dependency> {
    let data = |data: vera_hir::DataId| {
        Some(Place { name: data.name(db).to_string(), location: locate(db, data.site())? })
    };
    let (kind, on) = match read {
        Read::Contract(function) => (DependencyKind::Contract, place(db, function)?),
        Read::Definition(function) => (DependencyKind::Definition, place(db, function)?),
        Read::Data(found) => (DependencyKind::Type, data(found)?),
        Read::Invariant(found) => (DependencyKind::Invariant, data(found)?),
        Read::Refinement(refinement) => {
            let location = locate(db, refinement.site(db))?;
            (DependencyKind::Refinement, Place { name: one_line(location.text()), location })
        }
    };
    Some(Dependency { kind, on })
}

fn place(db: &Database, function: FunctionId) -> Option<Place> {
    Some(Place { name: qualified_name(db, function), location: locate(db, function.site())? })
}

/// The errors for what the solver left undone in the proof of `root`.
fn solver_failures(db: &Database, root: FunctionId) -> Vec<Diagnostic> {
    let (functions, _) = reached_from(db, root);
    let subjects = functions.into_iter().map(|function| Subject::of_function(db, function));
    let diagnostics = subjects.flat_map(|subject| locate_report(db, root.module(db), subject).1);
    diagnostics.filter(Diagnostic::is_solver_failure).collect()
}

/// `root` and the functions that its proof rests on, and for each the [`ProofNode::uses`].
fn reached_from(db: &Database, root: FunctionId) -> (Vec<FunctionId>, Vec<Vec<(usize, bool)>>) {
    let mut order = vec![root];
    let mut positions = FxHashMap::from_iter([(root, 0)]);
    let mut edges: Vec<Vec<(usize, bool)>> = Vec::new();
    while let Some(&function) = order.get(edges.len()) {
        let read = dependencies(db, Subject::of_function(db, function));
        let uses = read.iter().filter_map(|found| {
            let Read::Contract(used) = *found else { return None };
            let position = *positions.entry(used).or_insert_with(|| {
                order.push(used);
                order.len() - 1
            });
            Some((position, read.contains(&Read::Definition(used))))
        });
        edges.push(uses.collect());
    }
    (order, edges)
}

fn proof_graph(db: &Database, root: FunctionId) -> Option<Vec<ProofNode>> {
    let (order, edges) = reached_from(db, root);
    let reports = parallel_map(db, &order, |db, &function| {
        let (module, subject) = (root.module(db), Subject::of_function(db, function));
        let report = vera_verify::report(db, module, subject);
        let assumptions = report.assumptions.iter().map(|&site| locate(db, site));
        let (mut open, _) = locate_report(db, module, subject);
        if open.len() < report.verdicts.len() {
            return None;
        }
        open.retain(|obligation| obligation.status != Status::Verified);
        Some((place(db, function)?, open, assumptions.collect::<Option<_>>()?))
    });
    let node = |(report, uses): (Result<Option<_>, _>, _)| {
        let (function, open, assumptions) = report.ok()??;
        Some(ProofNode { function, open, assumptions, uses })
    };
    reports.into_iter().zip(edges).map(node).collect()
}

/// Those that read the function's body, and those that read its contract.
fn dependents(db: &Database, function: FunctionId, others: &[PathBuf]) -> [Vec<Place>; 2] {
    let home = function.module(db);
    let (file, name) = (home.file(db), qualified_name(db, function));
    // Under another root, the same file is another module.
    let is_target =
        |found: FunctionId| found.module(db).file(db) == file && qualified_name(db, found) == name;
    let imports_target = |&module: &Module| {
        vera_hir::transitive_imports(db, module).iter().any(|imported| imported.file(db) == file)
            && !check::diagnostics(db, module).iter().any(Diagnostic::is_error)
    };
    let importers = others.iter().map(|path| db.entry_module(db.file(path))).filter(imports_target);
    let mut found = [Vec::new(), Vec::new()];
    for module in [home].into_iter().chain(importers) {
        for &subject in vera_verify::subjects(db, module) {
            let read = dependencies(db, subject);
            let itself = subject.function(db).is_some_and(is_target);
            // Whether an edit to the body, and whether one to the contract, reaches this subject.
            let edits = [
                itself
                    || read
                        .iter()
                        .any(|read| matches!(*read, Read::Definition(it) if is_target(it))),
                itself
                    || read.iter().any(|read| matches!(*read, Read::Contract(it) if is_target(it))),
            ];
            let named = match *subject.kind(db) {
                vera_verify::SubjectKind::Function(function, _) => Read::Contract(function),
                vera_verify::SubjectKind::Refinement(refinement) => Read::Refinement(refinement),
                vera_verify::SubjectKind::Invariant(data) => Read::Invariant(data),
            };
            for (list, _) in found.iter_mut().zip(edits).filter(|(_, reached)| *reached) {
                let place = dependency(db, named).map(|dependency| dependency.on);
                list.extend(place.filter(|place| !list.contains(place)));
            }
        }
    }
    found
}
