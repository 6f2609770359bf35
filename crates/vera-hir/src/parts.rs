//! One query for each part of each item, with its source map kept apart.
//!
//! An edit re-lowers the item that it touches. The queries of that item's other parts then give
//! equal values, and nothing behind them runs again.

use std::sync::Arc;

use vera_syntax::ast::{self, AstNode};
use vera_syntax::{SyntaxNode, TextRange, TextSize};

use crate::item_tree::{ItemSyntax, PlacedItem, item_tree};
use crate::lower::{self, SourceMap};
use crate::outline::Namespace;
use crate::{
    AliasId, DataId, Db, EffectId, File, FunctionId, Module, Name, Node, Part, RefinementId, Site,
    hir, outline,
};

#[derive(Debug, PartialEq, Eq)]
struct Mapped<T> {
    value: Arc<T>,
    /// Counted from the start of the item.
    ranges: SourceMap,
}

#[derive(Debug, PartialEq, Eq)]
struct LoweredFunction {
    signature: Mapped<hir::Signature>,
    contract: Mapped<hir::Contract>,
    body: Mapped<hir::Body>,
}

/// Declares the query that drops a part's source map, and its accessor.
macro_rules! part {
    ($name:ident, $firewall:ident, $id:ty, $value:ty, $lowered:ident $(.$field:ident)?) => {
        /// `None` if the item no longer exists.
        pub fn $name(db: &dyn Db, id: $id) -> Option<&$value> {
            $firewall(db, id).as_deref()
        }

        #[salsa::tracked]
        fn $firewall(db: &dyn Db, id: $id) -> Option<Arc<$value>> {
            Some($lowered(db, id).as_ref()?$(.$field)?.value.clone())
        }
    };
}

part!(signature, written_signature, FunctionId, hir::Signature, lowered_function.signature);
part!(contract, written_contract, FunctionId, hir::Contract, lowered_function.contract);
part!(body, written_body, FunctionId, hir::Body, lowered_function.body);
part!(data, written_data, DataId, hir::Data, lowered_data);
part!(alias, written_alias, AliasId, hir::Alias, lowered_alias);
part!(effect, written_effect, EffectId, hir::Interface, lowered_effect);
part!(ability, written_ability, EffectId, hir::Interface, lowered_ability);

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

/// Shields helpers from the rest of their parent's signature.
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
    let index = site.node.0 as usize;
    let range = match site.part {
        Part::Imports(_) => *item_tree(db, file).imports.get(index)?,
        Part::Entries(_) => item_tree(db, file).entries.get(index)?.location,
        part => *source_map(db, part)?.get(index)? + placed(db, part)?.offset,
    };
    Some((file, range))
}

/// The sites whose text holds `offset`, narrowest first.
pub fn sites_at(db: &dyn Db, module: Module, offset: TextSize) -> Vec<Site> {
    let mut found = Vec::new();
    let items = outline(db, module).items(db, module);
    for ((entry, _, item), placed) in items.iter().zip(&item_tree(db, module.file(db)).entries) {
        if entry.duplicate || !placed.location.contains_inclusive(offset) {
            continue;
        }
        for part in item.parts() {
            for (node, &range) in (0..).zip(source_map(db, part).into_iter().flatten()) {
                if (range + placed.offset).contains_inclusive(offset) {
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

fn placed(db: &dyn Db, part: Part) -> Option<&PlacedItem> {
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
    tree.entries.get(position?)
}

#[salsa::tracked]
fn function_syntax(db: &dyn Db, id: FunctionId) -> Option<ItemSyntax> {
    Some(placed(db, Part::Signature(id))?.syntax.clone())
}

#[salsa::tracked]
fn lowered_function(db: &dyn Db, id: FunctionId) -> Option<LoweredFunction> {
    let syntax = function_syntax(db, id).as_ref()?;
    let function: ast::FnDecl = view(syntax)?;
    Some(LoweredFunction {
        signature: mapped(lower::signature(&function, syntax.header_broken)),
        contract: mapped(lower::contract(&function, syntax.header_broken)),
        body: mapped(lower::body(&function, syntax.broken)),
    })
}

// The other items are small, so they are lowered again after any edit to their file.

#[salsa::tracked]
fn lowered_data(db: &dyn Db, id: DataId) -> Option<Mapped<hir::Data>> {
    let syntax = &placed(db, Part::Data(id))?.syntax;
    Some(mapped(lower::data(&view(syntax)?, syntax.broken)))
}

#[salsa::tracked]
fn lowered_alias(db: &dyn Db, id: AliasId) -> Option<Mapped<hir::Alias>> {
    let syntax = &placed(db, Part::Alias(id))?.syntax;
    Some(mapped(lower::alias(&view(syntax)?, syntax.broken)))
}

#[salsa::tracked]
fn lowered_effect(db: &dyn Db, id: EffectId) -> Option<Mapped<hir::Interface>> {
    let syntax = &placed(db, Part::Effect(id))?.syntax;
    let effect: ast::EffectDecl = view(syntax)?;
    Some(mapped(lower::interface(
        effect.syntax(),
        effect.type_params(),
        effect.ops(),
        syntax.broken,
    )))
}

#[salsa::tracked]
fn lowered_ability(db: &dyn Db, id: EffectId) -> Option<Mapped<hir::Interface>> {
    let syntax = &placed(db, Part::Ability(id))?.syntax;
    let ability: ast::AbilityDecl = view(syntax)?;
    let (type_params, operations) = (ability.type_params(), ability.ops());
    Some(mapped(lower::interface(ability.syntax(), type_params, operations, syntax.broken)))
}

/// The item as a tree of its own, so that its ranges count from its start.
fn view<N: AstNode<Language = vera_syntax::Vera>>(syntax: &ItemSyntax) -> Option<N> {
    N::cast(SyntaxNode::new_root(syntax.green.clone()))
}

fn mapped<T>((value, ranges): (T, SourceMap)) -> Mapped<T> {
    Mapped { value: Arc::new(value), ranges }
}
