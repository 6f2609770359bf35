//! One query for each part of each item, with its source map kept apart.
//!
//! An edit re-lowers the item that it touches. The queries of that item's other parts then give
//! equal values, and nothing behind them runs again.

use std::sync::Arc;

use vera_syntax::ast::{self, AstNode};
use vera_syntax::{SyntaxNode, TextRange, TextSize};

use crate::function_nodes::function_syntax;
use crate::hint_comments::{self, HintComment, UnresolvedHint};
use crate::input::note_whole_text;
use crate::item_tree::{ItemSyntax, LocatedItem, item_tree};
use crate::lower::{self, SourceMap};
use crate::outline::Namespace;
use crate::{
    AliasId, DataId, Db, EffectId, File, FunctionId, Module, Name, Node, Part, Read, RefinementId,
    Site, hir, outline,
};

#[derive(Debug, PartialEq, Eq)]
struct WithSourceMap<T> {
    value: Arc<T>,
    /// Counted from the start of the item.
    ranges: SourceMap,
}

#[derive(Debug, PartialEq, Eq)]
struct LoweredFunction {
    signature: WithSourceMap<hir::Signature>,
    contract: WithSourceMap<hir::Contract>,
    body: WithSourceMap<hir::Body>,
    hints: Vec<HintComment>,
}

/// Declares the query that drops a part's source map, and its accessor. The result holds no
/// position, so it is equal after an edit that only moves or reformats the part.
macro_rules! part {
    ($name:ident, $query:ident, $part:ident($id:ty), $value:ty, $lowered:ident $(.$field:ident)?) => {
        /// `None` if the item no longer exists.
        pub fn $name(db: &dyn Db, id: $id) -> Option<&$value> {
            $query(db, id).as_deref()
        }

        #[salsa::tracked]
        fn $query(db: &dyn Db, id: $id) -> Option<Arc<$value>> {
            Read::Part(Part::$part(id)).note(db);
            Some($lowered(db, id).as_ref()?$(.$field)?.value.clone())
        }
    };
}

part!(
    signature,
    written_signature,
    Signature(FunctionId),
    hir::Signature,
    lowered_function.signature
);
part!(contract, written_contract, Contract(FunctionId), hir::Contract, lowered_function.contract);
part!(body, written_body, Body(FunctionId), hir::Body, lowered_function.body);
part!(data, written_data, Data(DataId), hir::Data, lowered_data);
part!(alias, written_alias, Alias(AliasId), hir::Alias, lowered_alias);
part!(effect, written_effect, Effect(EffectId), hir::Interface, lowered_effect);
part!(ability, written_ability, Ability(EffectId), hir::Interface, lowered_ability);

/// The function's well-formed hints, with their names as written.
#[salsa::tracked]
pub(crate) fn unresolved_hints(db: &dyn Db, id: FunctionId) -> Vec<UnresolvedHint> {
    Read::Hints(id).note(db);
    let comments = lowered_function(db, id).iter().flat_map(|function| &function.hints);
    comments.filter_map(|comment| comment.parsed.clone().ok()).collect()
}

/// The function's hints, well formed or not, with their ranges in its file.
pub(crate) fn located_hints(db: &dyn Db, id: FunctionId) -> Vec<HintComment> {
    note_whole_text(db, id.module(db).file(db));
    let Some(function) = lowered_function(db, id).as_ref().filter(|it| !it.hints.is_empty()) else {
        return Vec::new();
    };
    let Some(item) = located(db, Part::Signature(id)) else { return Vec::new() };
    function.hints.iter().map(|comment| comment.shifted(item.offset)).collect()
}

/// The syntax of a part. `None` if it no longer exists, or holds no expression or type.
pub fn store(db: &dyn Db, part: Part) -> Option<&hir::Store> {
    Some(match part {
        Part::Signature(id) => &signature(db, id)?.store,
        Part::Contract(id) => &contract(db, id)?.store,
        Part::Body(id) => &body(db, id)?.store,
        Part::Data(id) => &data(db, id)?.store,
        Part::Alias(id) => &alias(db, id)?.store,
        Part::Effect(id) => &effect(db, id)?.store,
        Part::Ability(id) => &ability(db, id)?.store,
        Part::Imports(_) | Part::Entries(_) => return None,
    })
}

/// The type parameters in scope in a part, outermost first.
pub fn type_params(db: &dyn Db, part: Part) -> Vec<Name> {
    let own = match part {
        Part::Signature(id) | Part::Contract(id) | Part::Body(id) => {
            let inherited = id.parent(db).map(|parent| inherited_type_params(db, parent));
            let own = signature(db, id).map(|signature| &signature.type_params);
            return inherited.into_iter().chain(own).flatten().cloned().collect();
        }
        Part::Data(id) => data(db, id).map(|data| &data.type_params),
        Part::Alias(id) => alias(db, id).map(|alias| &alias.type_params),
        Part::Effect(id) => effect(db, id).map(|effect| &effect.type_params),
        Part::Ability(id) => ability(db, id).map(|ability| &ability.type_params),
        Part::Imports(_) | Part::Entries(_) => None,
    };
    own.cloned().unwrap_or_default()
}

/// A query of its own, so that helpers do not depend on the rest of their parent's signature.
#[salsa::tracked]
fn inherited_type_params(db: &dyn Db, parent: FunctionId) -> Vec<Name> {
    type_params(db, Part::Signature(parent))
}

/// The refinements written in a part, inner ones first.
pub fn refinements(db: &dyn Db, part: Part) -> impl Iterator<Item = RefinementId> {
    store(db, part).into_iter().flat_map(move |store| {
        store
            .refinements
            .iter()
            .map(move |&ty| RefinementId::new(db, part.at(store.types[ty].node)))
    })
}

/// A written refinement, and the store that its ids refer to.
pub fn refinement(db: &dyn Db, id: RefinementId) -> Option<(&hir::Store, &hir::TypeKind)> {
    let site = id.site(db);
    let store = store(db, site.part)?;
    let written = store.types.values().find(|ty| ty.node == site.node)?;
    Some((store, &written.kind))
}

/// Where a site is now. `None` if it no longer exists, or belongs to the prelude.
pub fn locate(db: &dyn Db, site: Site) -> Option<(File, TextRange)> {
    let file = site.part.module(db)?.file(db);
    note_whole_text(db, file);
    let index = site.node.0 as usize;
    let range = match site.part {
        Part::Imports(_) => *item_tree(db, file).imports.get(index)?,
        Part::Entries(_) => item_tree(db, file).entries.get(index)?.location,
        part => *source_map(db, part)?.get(index)? + located(db, part)?.offset,
    };
    Some((file, range))
}

/// The sites whose text holds `offset`, narrowest first.
pub fn sites_at(db: &dyn Db, module: Module, offset: TextSize) -> Vec<Site> {
    note_whole_text(db, module.file(db));
    let mut found = Vec::new();
    let items = outline(db, module).items(db, module);
    for ((entry, _, item), located) in items.iter().zip(&item_tree(db, module.file(db)).entries) {
        if entry.duplicate || !located.location.contains_inclusive(offset) {
            continue;
        }
        for part in item.parts() {
            for (node, &range) in (0..).zip(source_map(db, part).into_iter().flatten()) {
                if (range + located.offset).contains_inclusive(offset) {
                    found.push((range.len(), part.at(Node(node))));
                }
            }
        }
    }
    found.sort_by_key(|&(length, _)| length);
    found.into_iter().map(|(_, site)| site).collect()
}

fn source_map(db: &dyn Db, part: Part) -> Option<&SourceMap> {
    Some(match part {
        Part::Signature(id) => &lowered_function(db, id).as_ref()?.signature.ranges,
        Part::Contract(id) => &lowered_function(db, id).as_ref()?.contract.ranges,
        Part::Body(id) => &lowered_function(db, id).as_ref()?.body.ranges,
        Part::Data(id) => &lowered_data(db, id).as_ref()?.ranges,
        Part::Alias(id) => &lowered_alias(db, id).as_ref()?.ranges,
        Part::Effect(id) => &lowered_effect(db, id).as_ref()?.ranges,
        Part::Ability(id) => &lowered_ability(db, id).as_ref()?.ranges,
        Part::Imports(_) | Part::Entries(_) => return None,
    })
}

fn located(db: &dyn Db, part: Part) -> Option<&LocatedItem> {
    let tree = item_tree(db, part.module(db)?.file(db));
    let top_level = |namespace, name| tree.outline.position(namespace, None, name);
    let position = match part {
        Part::Signature(id) | Part::Contract(id) | Part::Body(id) => {
            tree.outline.position_of_function(db, id)
        }
        Part::Data(id) => top_level(Namespace::Type, id.name(db)),
        Part::Alias(id) => top_level(Namespace::Type, id.name(db)),
        Part::Effect(id) => top_level(Namespace::Effect, id.name(db)),
        Part::Ability(id) => top_level(Namespace::Ability, id.name(db)),
        Part::Imports(_) | Part::Entries(_) => None,
    };
    Some(&tree.entries[position?])
}

#[salsa::tracked]
fn lowered_function(db: &dyn Db, id: FunctionId) -> Option<LoweredFunction> {
    let _span = tracing::debug_span!("lowered_function", name = %id.name(db)).entered();
    let syntax = function_syntax(db, id)?;
    let function: ast::FnDecl = cast_item(syntax)?;
    Some(LoweredFunction {
        signature: with_source_map(lower::signature(&function, syntax.header_has_error)),
        contract: with_source_map(lower::contract(&function, syntax.header_has_error)),
        body: with_source_map(lower::body(&function, syntax.has_error)),
        hints: hint_comments::outside_functions(&syntax.green),
    })
}

// The other items are small, so they are lowered again after any edit to their file.

#[salsa::tracked]
fn lowered_data(db: &dyn Db, id: DataId) -> Option<WithSourceMap<hir::Data>> {
    let _span = tracing::debug_span!("lowered_data", name = %id.name(db)).entered();
    let syntax = &located(db, Part::Data(id))?.syntax;
    Some(with_source_map(lower::data(&cast_item(syntax)?, syntax.has_error)))
}

#[salsa::tracked]
fn lowered_alias(db: &dyn Db, id: AliasId) -> Option<WithSourceMap<hir::Alias>> {
    let _span = tracing::debug_span!("lowered_alias", name = %id.name(db)).entered();
    let syntax = &located(db, Part::Alias(id))?.syntax;
    Some(with_source_map(lower::alias(&cast_item(syntax)?, syntax.has_error)))
}

#[salsa::tracked]
fn lowered_effect(db: &dyn Db, id: EffectId) -> Option<WithSourceMap<hir::Interface>> {
    let _span = tracing::debug_span!("lowered_effect", name = %id.name(db)).entered();
    let syntax = &located(db, Part::Effect(id))?.syntax;
    let effect: ast::EffectDecl = cast_item(syntax)?;
    Some(with_source_map(lower::interface(
        effect.syntax(),
        effect.type_params(),
        effect.ops(),
        syntax.has_error,
    )))
}

#[salsa::tracked]
fn lowered_ability(db: &dyn Db, id: EffectId) -> Option<WithSourceMap<hir::Interface>> {
    let _span = tracing::debug_span!("lowered_ability", name = %id.name(db)).entered();
    let syntax = &located(db, Part::Ability(id))?.syntax;
    let ability: ast::AbilityDecl = cast_item(syntax)?;
    let (type_params, operations) = (ability.type_params(), ability.ops());
    Some(with_source_map(lower::interface(
        ability.syntax(),
        type_params,
        operations,
        syntax.has_error,
    )))
}

/// The item as a tree of its own, so that its ranges count from its start. `None` if the name now
/// belongs to another kind of item, as when a data type becomes an alias.
fn cast_item<N: AstNode<Language = vera_syntax::Vera>>(syntax: &ItemSyntax) -> Option<N> {
    N::cast(SyntaxNode::new_root(syntax.green.clone()))
}

fn with_source_map<T>((value, ranges): (T, SourceMap)) -> WithSourceMap<T> {
    WithSourceMap { value: Arc::new(value), ranges }
}
