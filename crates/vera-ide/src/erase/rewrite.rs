//! Turns a plan into the new text of one module.

use vera_db::Database;
use vera_diagnostics::bindings::node_at;
use vera_diagnostics::text_of;
use vera_eval::CheckId;
use vera_hir::{DataId, FunctionId, Module, Name, Site, imported_modules, outline};
use vera_syntax::{SyntaxElement, SyntaxKind as K, SyntaxNode, TextRange};
use vera_types::{contract, data_def, declarations, invariant, predicate};

use super::literals;
use super::plan::{Piece, Plan, Rewrite};
use super::splice::{Fragment, Splices};

struct Rewriter<'a> {
    db: &'a Database,
    plan: &'a Plan<'a>,
    module: Module,
    splices: Splices,
    /// The declarations that are added at the end.
    added: Vec<Fragment>,
}

pub(super) fn module(db: &Database, plan: &Plan<'_>, module: Module, is_entry: bool) -> String {
    let root = vera_hir::parse(db, module.file(db)).syntax();
    let mut rewriter =
        Rewriter { db, plan, module, splices: Splices::default(), added: Vec::new() };
    let declared = declarations(db, module);
    for (number, &function) in declared.functions.iter().enumerate() {
        rewriter.function(function, number);
    }
    declared.data.iter().for_each(|&data| _ = rewriter.data(data, is_entry));
    for &id in
        declared.refinements.iter().filter(|&&id| !plan.kept.contains(&Piece::Refinement(id)))
    {
        predicate(db, id)
            .iter()
            .for_each(|it| rewriter.make_true(it.code.exprs[it.condition].site));
    }
    for (&site, &rewrite) in
        plan.rewrites.iter().filter(|(it, _)| it.part.module(db) == Some(module))
    {
        rewriter.expression(site, rewrite);
    }
    rewriter.guarded_matches();
    let imports = root.children().filter(|node| node.kind() == K::ImportDecl);
    for (import, imported) in imports.zip(imported_modules(db, module)) {
        imported.inspect(|&imported| _ = rewriter.import(&import, imported));
    }
    let tokens = root.descendants_with_tokens().filter_map(SyntaxElement::into_token);
    for hint in tokens.filter(|it| it.kind() == K::LineComment && it.text().starts_with("--@")) {
        rewriter.splices.delete(hint.text_range());
    }

    let (Rewriter { splices: inner, added, .. }, whole) = (rewriter, root.text_range());
    inner.apply(text_of(db, module.file(db)), [Fragment::Source(whole)].into_iter().chain(added))
}

impl Rewriter<'_> {
    fn node(&self, site: Site) -> Option<SyntaxNode> {
        node_at(self.db, site).map(|(_, node)| node)
    }

    fn function(&mut self, function: FunctionId, number: usize) -> Option<()> {
        let (db, plan) = (self.db, self.plan);
        let contract = contract(db, function).as_ref()?;
        let declaration =
            self.node(function.site())?.ancestors().find(|it| it.kind() == K::FnDecl)?;
        if !plan.kept.contains(&Piece::Function(function)) {
            self.splices.delete(with_comments_above(&declaration));
            return None;
        }
        let is_kept_helper =
            |it: &Piece| matches!(it, Piece::Function(it) if it.parent(db) == Some(function));
        if let Some(helpers) =
            child(&declaration, K::WhereBlock).filter(|_| !plan.kept.iter().any(is_kept_helper))
        {
            self.splices.delete(helpers.text_range());
        }

        let asserted = plan.asserted.get(&function).map_or(&[][..], Vec::as_slice);
        let requires = contract
            .requires
            .iter()
            .filter(|_| !plan.kept.contains(&Piece::Precondition(function)));
        self.drop_clauses("requires(true)", requires.map(|it| it.site), contract.requires.len());
        let ensures = contract.ensures.iter().map(|it| it.site);
        let is_dropped = |it: &Site| {
            plan.removed.contains(&CheckId::Postcondition(*it)) || asserted.contains(it)
        };
        self.drop_clauses("ensures(true)", ensures.filter(is_dropped), contract.ensures.len());
        if asserted.is_empty() { None } else { self.assert_at_end(&declaration, asserted, number) }
    }

    /// If all of a function's `count` clauses go, `trivial` takes the place of the first.
    fn drop_clauses(&mut self, trivial: &str, clauses: impl Iterator<Item = Site>, count: usize) {
        let clauses = Vec::from_iter(clauses.filter_map(|site| self.node(site)));
        for (position, clause) in clauses.iter().enumerate() {
            let stays = position == 0 && clauses.len() == count;
            self.splices.replace(clause.text_range(), stays.then(|| trivial.into()));
        }
    }

    /// The result is bound under an alias of its own, so that no slot of a clause moves.
    fn assert_at_end(
        &mut self,
        declaration: &SyntaxNode,
        clauses: &[Site],
        number: usize,
    ) -> Option<()> {
        let result = child(&child(declaration, K::Signature)?, K::ReturnType)?.first_child()?;
        let alias = self.alias("Result", number);
        self.added.extend([
            Fragment::Text(format!("\ntype {alias} = ")),
            Fragment::Source(result.text_range()),
            ";\n".into(),
        ]);

        let body = child(declaration, K::Block)?.text_range();
        let mut fragments =
            vec![Fragment::Text(format!("{{ let @{alias} = ")), Fragment::Source(body), ";".into()];
        for &clause in clauses {
            let condition = self.node(clause)?.first_child()?;
            for result in condition.descendants().filter(|it| it.kind() == K::ResultRef) {
                self.splices.replace(result.text_range(), [Fragment::Text(format!("@{alias}.0"))]);
            }
            fragments.extend([
                "assert(".into(),
                Fragment::Source(condition.text_range()),
                ");".into(),
            ]);
        }
        fragments.push(Fragment::Text(format!("@{alias}.0 }}")));
        self.splices.replace(body, fragments);
        Some(())
    }

    /// An invariant that stays becomes the precondition of a function that gives back its argument.
    fn data(&mut self, data: DataId, is_entry: bool) -> Option<()> {
        let found = invariant(self.db, data).as_ref()?;
        let condition = self.node(found.code.exprs[found.condition].site)?;
        let clause = condition.ancestors().find(|it| it.kind() == K::InvariantClause)?;
        self.splices.delete(clause.text_range());
        if !self.plan.kept.contains(&Piece::Invariant(data)) {
            return None;
        }
        let name = data.name(self.db);
        let params = data_def(self.db, data).type_params.join(", ");
        let (generic, ty) = if params.is_empty() {
            (String::new(), name.to_string())
        } else {
            (format!("forall<{params}>"), format!("{name}<{params}>"))
        };
        let is_public = !is_entry && outline(self.db, self.module).named_type(name)?.is_public();
        let visibility = if is_public { "public" } else { "private" };
        self.added.extend([
            Fragment::Text(format!(
                "\n{visibility} {generic} fn {}(@{ty} -> @{ty}) requires(",
                checker(name)
            )),
            Fragment::Source(clause.first_child()?.text_range()),
            Fragment::Text(format!(") ensures(true) effects(pure) {{ @{ty}.0 }}\n")),
        ]);
        Some(())
    }

    /// A name for a type that no other module of the program gives.
    fn alias(&self, purpose: &str, number: usize) -> String {
        let stem = self.module.file(self.db).path(self.db).file_stem().unwrap_or_default();
        let module: String =
            stem.to_string_lossy().matches(|it: char| it.is_ascii_alphanumeric()).collect();
        format!("Erased{purpose}{number}_{module}")
    }

    fn guarded_matches(&mut self) {
        let (db, module) = (self.db, Some(self.module));
        let own = self.plan.guarded_matches.iter().filter(|(it, _)| it.part.module(db) == module);
        for (number, (&site, ty)) in own.enumerate() {
            self.added.extend((number == 0).then(|| literals::ALIASES.into()));
            let (alias, node) = (self.alias("Matched", number), self.node(site));
            if node.and_then(|it| literals::rewrite_match(&mut self.splices, &it, &alias))
                == Some(true)
            {
                let ty = ty.unrefined().display(db);
                self.added.push(Fragment::Text(format!("\ntype {alias} = {ty};\n")));
            }
        }
    }

    fn make_true(&mut self, site: Site) {
        let is_whole =
            |it: &SyntaxNode| it.parent().is_some_and(|it| it.kind() == K::RefinementType);
        if let Some(condition) = self.node(site).and_then(|node| node.ancestors().find(is_whole)) {
            self.splices.replace(condition.text_range(), ["true".into()]);
        }
    }

    fn expression(&mut self, site: Site, rewrite: Rewrite) -> Option<()> {
        let node = self.node(site)?;
        let range = node.text_range();
        match rewrite {
            Rewrite::Dropped => match node.parent().filter(|it| it.kind() == K::ExprStmt) {
                Some(statement) => self.splices.delete(with_comments_above(&statement)),
                None => self.splices.replace(range, ["()".into()]),
            },
            Rewrite::Checked(data) => {
                self.splices.wrap(&format!("{}(", checker(data.name(self.db))), range, ")")
            }
            Rewrite::Bound(slot) => {
                self.splices.wrap(&format!("{{ let @{slot} = "), range, &format!("; @{slot}.0 }}"))
            }
            Rewrite::Subtracted => {
                let operand = Fragment::Source(node.first_child()?.text_range());
                self.splices.replace(range, ["(0 - (".into(), operand, "))".into()]);
            }
        }
        Some(())
    }

    /// A list loses the functions that are gone, and gains those that check the types in it.
    fn import(&mut self, import: &SyntaxNode, imported: Module) -> Option<()> {
        let (db, list) = (self.db, child(import, K::ImportList)?);
        let mut names = Vec::new();
        for token in list.children_with_tokens().filter_map(SyntaxElement::into_token) {
            let name = Name::new(token.text());
            match token.kind() {
                K::LowerIdent
                    if self.plan.kept.contains(&Piece::Function(FunctionId::new(
                        db,
                        imported,
                        None,
                        name.clone(),
                    ))) => {}
                K::UpperIdent
                    if self.plan.kept.contains(&Piece::Invariant(DataId::new(
                        db,
                        Some(imported),
                        name.clone(),
                    ))) =>
                {
                    names.push(checker(&name));
                }
                K::UpperIdent => {}
                _ => continue,
            }
            names.push(name.to_string());
        }
        if names.is_empty() {
            self.splices.delete(import.text_range());
        } else {
            self.splices
                .replace(list.text_range(), [Fragment::Text(format!("({})", names.join(", ")))]);
        }
        Some(())
    }
}

fn checker(data: &Name) -> String {
    format!("checked_invariant_of_{data}")
}

fn child(node: &SyntaxNode, kind: K) -> Option<SyntaxNode> {
    node.children().find(|child| child.kind() == kind)
}

/// With the comments on the lines just above it, which are about it.
fn with_comments_above(node: &SyntaxNode) -> TextRange {
    let mut range = node.text_range();
    let before = Vec::from_iter(
        std::iter::successors(node.prev_sibling_or_token(), SyntaxElement::prev_sibling_or_token)
            .map_while(SyntaxElement::into_token)
            .take_while(|token| token.kind().is_trivia()),
    );
    let line_breaks =
        |index: usize| before.get(index).map_or(1, |it| it.text().matches('\n').count());
    for index in (1..before.len()).step_by(2) {
        if before[index].kind() != K::LineComment
            || line_breaks(index - 1) != 1
            || line_breaks(index + 1) == 0
        {
            break;
        }
        range = range.cover(before[index].text_range());
    }
    range
}
