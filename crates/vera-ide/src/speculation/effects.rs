//! Adds an effect to a function, and to every caller that it would escape through.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use vera_db::Database;
use vera_diagnostics::qualified_name;
use vera_hir::{Db, FunctionId, Module, Part, Site};
use vera_syntax::ast::{self, AstNode};
use vera_syntax::{SyntaxKind, TextRange};
use vera_types::core::{Code, ExprKind};
use vera_types::{Effect, Ty, same_effect, unhandled_operations};

use super::clauses::{EditError, in_function, parse_alone, splice};
use super::scratch::{FileEdit, ScratchFiles};
use crate::source;

/// Both lists are empty if every row has the effect already.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct EffectEdit {
    /// One for each file that changes.
    pub edits: Vec<FileEdit>,
    /// Each function that has a row changed, its own or a closure's, with its file: first the
    /// given file's, in source order. A `where` helper is `parent.helper`.
    pub rewritten: Vec<(PathBuf, String)>,
}

/// For each file, the rows that need the effect, and how to spell it there.
type RowsToExtend = BTreeMap<PathBuf, FxHashMap<RowId, String>>;

/// Names a row without a position, since it is found in an edited copy of its file.
#[derive(PartialEq, Eq, Hash)]
struct RowId {
    function: String,
    /// Which of the [`closures`] of the function, unless the row is its own.
    closure: Option<usize>,
}

pub(crate) fn add_effect(
    scratch: &mut ScratchFiles,
    path: &Path,
    function: &str,
    effect: &str,
) -> Result<EffectEdit, EditError> {
    let snapshot = scratch.with_edits(&[])?;
    let (path, effect) = (snapshot.normalize(path)?, effect.trim());
    let (source, (row, base_name)) = in_function(&snapshot, &path, function, |declaration| {
        let parsed = parse_alone::<ast::EffectRef>("effects(<", effect, ">)");
        let name = parsed.and_then(|parsed| parsed.name()).ok_or(EditError::NotOneEffect)?;
        let row = declaration.effects().ok_or(EditError::Unparsed)?;
        Ok((row.syntax().text_range(), name.text().to_owned()))
    })?;
    let mut programs = vec![path.clone()];
    programs.extend(scratch.dependents(&snapshot, &path, &programs)?);

    // The checker resolves the effect, as the only one in the function's row.
    let probe = splice(&path, &source, vec![(row, format!("effects(<{effect}>)"))]);
    let needs =
        scratch.with_edits(&[probe])?.run(|db| needs(db, &programs, &path, function, effect))?;
    let mut needs = Vec::from_iter(needs.map_err(|panic| EditError::Internal(panic.message))?);
    needs.sort_by_key(|(file, _)| *file != path);

    let snapshot = scratch.with_edits(&[])?;
    let mut edit = EffectEdit::default();
    for (file, needed) in needs {
        let source = source::source(&snapshot, &file)?.ok_or(EditError::Unparsed)?;
        let rows = snapshot.run(|db| rows(db, &file, &needed, &base_name))?;
        let (names, parts): (Vec<_>, Vec<_>) =
            rows.map_err(|panic| EditError::Internal(panic.message))?.into_iter().unzip();
        if !parts.is_empty() {
            edit.edits.push(splice(&file, &source, parts));
        }
        edit.rewritten.extend(names.into_iter().map(|name| (file.clone(), name)));
    }
    edit.rewritten.dedup();
    Ok(edit)
}

/// A call, from the callee's side.
struct IncomingCall<'db> {
    caller: FunctionId,
    type_args: &'db [Ty],
    range: TextRange,
    /// The handlers in whose body it stands: that body, and the effect.
    handlers: Vec<(TextRange, &'db Effect)>,
}

fn needs(
    db: &Database,
    programs: &[PathBuf],
    path: &Path,
    name: &str,
    written: &str,
) -> RowsToExtend {
    let file = db.file(path);
    let mut modules = Vec::new();
    for program in programs {
        let entry = db.entry_module(db.file(program));
        modules.push(entry);
        modules.extend(vera_hir::transitive_imports(db, entry));
    }
    let modules: Vec<Module> = modules.into_iter().unique().collect();
    let mut calls = calls(db, &modules);

    // Programs in different folders see the file as different modules.
    let homes = modules.iter().filter(|module| module.file(db) == file);
    let mut queue: VecDeque<_> = homes
        .map(|&module| {
            let function = FunctionId::new(db, module, None, vera_hir::Name::from(name));
            let row = vera_types::signature(db, function).as_ref().map(|found| &found.effects);
            (function, row.and_then(|row| row.effects.first().cloned()), written.to_owned())
        })
        .collect();
    let mut needs = RowsToExtend::new();
    while let Some((function, effect, spelling)) = queue.pop_front() {
        let file = function.module(db).file(db);
        for IncomingCall { caller, type_args, range, handlers } in
            calls.remove(&function).unwrap_or_default()
        {
            let passed = effect.as_ref().map(|effect| effect.substitute(type_args));
            let spelling = match &passed {
                // An alias or a type parameter means nothing elsewhere.
                Some(it) if passed != effect || caller.module(db).file(db) != file => {
                    it.display(db)
                }
                _ => spelling.clone(),
            };
            let handles = |effect| passed.as_ref().is_some_and(|it| same_effect(db, effect, it));
            let handled = handlers.iter().filter(|(_, effect)| handles(effect));
            let handled = handled.map(|&(body, _)| body).min_by_key(|body| body.len());
            let home = caller.module(db).file(db).path(db);
            for closure in closures_around(db, caller, range, handled) {
                let row = RowId { function: qualified_name(db, caller), closure: Some(closure) };
                needs.entry(home.clone()).or_default().entry(row).or_insert(spelling.clone());
            }
            if handled.is_none() {
                queue.push_back((caller, passed, spelling));
            }
        }
        let in_file = needs.entry(file.path(db).clone()).or_default();
        in_file
            .entry(RowId { function: qualified_name(db, function), closure: None })
            .or_insert(spelling);
    }
    needs
}

/// Which closures of `function` hold `call`, and lie in `within` if that is given.
fn closures_around(
    db: &Database,
    function: FunctionId,
    call: TextRange,
    within: Option<TextRange>,
) -> Vec<usize> {
    let root = vera_hir::parse(db, function.module(db).file(db)).syntax();
    let declaration = root.covering_element(call).ancestors().find_map(ast::FnDecl::cast);
    let ranges = declaration.iter().flat_map(closures).map(|it| it.syntax().text_range());
    let is_around = |range: TextRange| {
        range.contains_range(call) && within.is_none_or(|within| within.contains_range(range))
    };
    ranges.enumerate().filter(|&(_, range)| is_around(range)).map(|(index, _)| index).collect()
}

/// Those in the body, in source order.
fn closures(function: &ast::FnDecl) -> impl Iterator<Item = ast::ClosureExpr> + use<> {
    let nodes = function.body().into_iter().flat_map(|body| body.syntax().descendants());
    nodes.filter_map(ast::ClosureExpr::cast)
}

fn calls<'db>(
    db: &'db dyn Db,
    modules: &[Module],
) -> FxHashMap<FunctionId, Vec<IncomingCall<'db>>> {
    let range = |site: Site| vera_hir::locate(db, site).map(|(_, range)| range);
    let handlers = |code: &'db Code| {
        let found = code.exprs.values().filter_map(|expr| match &expr.kind {
            // A call may perform any operation, so a handler that lacks a clause does not stop it.
            ExprKind::Handle(it)
                if unhandled_operations(db, &it.effect, &it.clauses).is_empty() =>
            {
                Some((range(code.exprs[it.body].site)?, &it.effect))
            }
            _ => None,
        });
        found.collect::<Vec<_>>()
    };
    let mut calls = FxHashMap::<_, Vec<_>>::default();
    for &caller in modules.iter().flat_map(|&it| &vera_types::declarations(db, it).functions) {
        // The rest is the code of refinements, which can have no effect.
        let Some(code) = vera_types::code_in(db, Part::Body(caller)).next() else { continue };
        let handlers = handlers(code);
        for call in code.calls() {
            let Some(range) = range(call.site) else { continue };
            let around = handlers.iter().filter(|(body, _)| body.contains_range(range));
            let incoming = IncomingCall {
                caller,
                type_args: call.type_args,
                range,
                handlers: around.copied().collect(),
            };
            calls.entry(call.callee).or_default().push(incoming);
        }
    }
    calls
}

/// The replacement for each of `needed` that lacks the effect, with its function, in source order.
fn rows(
    db: &Database,
    path: &Path,
    needed: &FxHashMap<RowId, String>,
    base_name: &str,
) -> Vec<(String, (TextRange, String))> {
    let mut found = Vec::new();
    let root = vera_hir::parse(db, db.file(path)).syntax();
    for declaration in root.descendants().filter_map(ast::FnDecl::cast) {
        let lineage = declaration.syntax().ancestors().filter_map(ast::FnDecl::cast);
        let mut names: Vec<_> =
            lineage.filter_map(|it| Some(it.name()?.text().to_owned())).collect();
        names.reverse();
        let inner =
            closures(&declaration).enumerate().map(|(index, it)| (Some(index), it.effects()));
        let replacement = |(closure, clause): (_, Option<ast::EffectClause>)| {
            let (row, clause) = (RowId { function: names.join("."), closure }, clause?);
            let mut written = clause.effects().filter_map(|effect| effect.name());
            let effect =
                needed.get(&row).filter(|_| written.all(|name| name.text() != base_name))?;
            Some((row.function, row_extension(&clause, effect)?))
        };
        found.extend(
            [(None, declaration.effects())].into_iter().chain(inner).filter_map(replacement),
        );
    }
    found
}

/// The replacement that adds `effect` to a row.
pub(crate) fn row_extension(row: &ast::EffectClause, effect: &str) -> Option<(TextRange, String)> {
    if let Some(last) = row.effects().last() {
        return Some((TextRange::empty(last.syntax().text_range().end()), format!(", {effect}")));
    }
    let pure = row.syntax().children_with_tokens().find(|it| it.kind() == SyntaxKind::PureKw)?;
    Some((pure.text_range(), format!("<{effect}>")))
}
