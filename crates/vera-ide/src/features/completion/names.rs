//! The names and keywords that suit a place.

use itertools::Itertools;
use vera_hir::{Entry, EntryKind, Module, Name};
use vera_syntax::ast::{self, AstNode};
use vera_syntax::{SyntaxKind as K, SyntaxNode, SyntaxToken, TextRange};
use vera_types::{Ability, Builtin, BuiltinEffect};

use super::item::{Completion, CompletionKind};
use super::slots::{self, SlotFilter};

use crate::features::declarations::callable;
use crate::features::names::{
    NameTarget, OperationOwner, SymbolKind, dotted, path_before, type_params_around,
};
use crate::features::parsed::{ParsedFile, code_before, parent_kind};

const ITEM_KEYWORDS: &[&str] =
    &["public", "private", "type", "effect", "ability", "import", "module", "where"];
const CLAUSE_KEYWORDS: &[&str] = &["requires", "ensures", "decreases", "effects"];
const EXPRESSION_KEYWORDS: &[&str] = &[
    "let", "if", "match", "handle", "fn", "true", "false", "assert", "assume", "forall", "exists",
];

/// What could replace `word`, which may be empty.
pub(super) fn for_word(source: &ParsedFile<'_>, word: TextRange) -> Vec<Completion> {
    suggest(source, word).unwrap_or_default()
}

fn suggest(source: &ParsedFile<'_>, word: TextRange) -> Option<Vec<Completion>> {
    let name = placeholder(source, word)?;
    let at = name.parent()?;
    let mut before = code_before(&name);
    let previous = before.next();
    let previous_kind = previous.as_ref().map(SyntaxToken::kind);
    Some(match (at.kind(), previous_kind) {
        (_, Some(K::ColonColon)) => {
            let path = path_before(before);
            let entries = entries(source, source.module_at(&path)?, EntryKind::Function);
            named(source, entries.map(|it| it.name.clone()), |it| {
                source.qualified_function(&path, it)
            })
        }
        (_, Some(K::Dot)) => operations(source, source.owner(&before.next()?.text().into(), None)?),
        (K::ImportList, _) => exports(source, &at)?,
        (K::NamedType, _) | (K::Error, Some(K::At)) => types(source, &at),
        (K::Constraint, _) if ast::Constraint::cast(at.clone())?.ability()? == name => {
            let builtin = Ability::ALL.map(|ability| ability.name().into());
            let names = own_names(source, EntryKind::Ability).chain(builtin);
            named(source, names, |name| Some(source.ability(name)?.into()))
        }
        (K::Constraint, _) => type_params(&at).collect(),
        (K::EffectRef, _) => effects(source).into_iter().chain(type_params(&at)).collect(),
        (K::ConstructorPattern | K::DestructureStmt, _) => constructors(source),
        (K::ConstructorExpr | K::QualifiedCall, _) => expressions(source, word, &at),
        (K::Error, _) => where_no_name_fits(source, word, &at, previous)?,
        _ => return None,
    })
}

/// The token that a capitalised name becomes when it replaces `word`, in a tree of its own.
fn placeholder(source: &ParsedFile<'_>, word: TextRange) -> Option<SyntaxToken> {
    let (before, after) =
        (source.text.get(..word.start().into())?, source.text.get(word.end().into()..)?);
    let root = vera_syntax::parse(&[before, "X", after].concat()).syntax();
    if !root.text_range().contains(word.start()) {
        return None;
    }
    root.token_at_offset(word.start()).right_biased()
}

fn where_no_name_fits(
    source: &ParsedFile<'_>,
    word: TextRange,
    at: &SyntaxNode,
    previous: Option<SyntaxToken>,
) -> Option<Vec<Completion>> {
    let Some(previous) = previous else { return Some(keywords(ITEM_KEYWORDS)) };
    let parent = previous.parent()?;
    let owner = parent.parent().map(|it| it.kind());
    let ends_operand = matches!(
        previous.kind(),
        K::RParen | K::RBracket | K::RBrace | K::Int | K::UpperIdent | K::TrueKw | K::FalseKw
    );
    Some(keywords(match (previous.kind(), parent.kind()) {
        (K::PublicKw | K::PrivateKw, _) => &["fn", "forall", "data"],
        (K::LParen, K::EffectClause) => &["pure"],
        (K::RParen, K::RequiresClause | K::EnsuresClause | K::DecreasesClause) => CLAUSE_KEYWORDS,
        (K::RParen, K::Signature) if owner == Some(K::FnDecl) => CLAUSE_KEYWORDS,
        (K::RParen, K::Signature) if owner != Some(K::OpDecl) => &["effects"],
        (K::LBrace | K::Semicolon, K::EffectDecl | K::AbilityDecl | K::OpDecl) => &["op"],
        (K::LBrace, K::WhereBlock) => &["fn", "forall"],
        (K::LBrace | K::Comma, K::HandleExpr) => {
            return Some(operations(source, source.handled(&ast::HandleExpr::cast(parent)?)?));
        }
        (K::RBrace, K::HandleExpr) => &["in"],
        (K::RBrace, K::Block) if owner == Some(K::IfExpr) => &["else"],
        (K::RBrace, K::Block) if owner == Some(K::FnDecl) => {
            if parent.ancestors().any(|it| it.kind() == K::WhereBlock) {
                &["fn", "forall", "where"]
            } else {
                ITEM_KEYWORDS
            }
        }
        (K::RBrace | K::Semicolon, _) if owner == Some(K::SourceFile) => ITEM_KEYWORDS,
        (K::RBrace, K::WhereBlock) => ITEM_KEYWORDS,
        _ if !at.ancestors().any(|it| it.kind() == K::Block) => return None,
        _ if ends_operand && parent_kind(&previous) != K::Error => &["then", "with"],
        _ => return Some(expressions(source, word, at)),
    }))
}

fn expressions(source: &ParsedFile<'_>, word: TextRange, at: &SyntaxNode) -> Vec<Completion> {
    let is_in = |kind| at.ancestors().any(|node| node.kind() == kind);
    let mut items = slots::in_scope(source, word, SlotFilter::All);
    items.extend(functions(source, at));
    items.extend(constructors(source));
    // The other effects' operations need their effect's name, unless a handler is in scope.
    let routed = source.effects_in_scope(at).into_iter().filter(|effect| {
        matches!(effect, OperationOwner::BuiltinEffect("State" | "Exn")) || is_in(K::HandleExpr)
    });
    let abilities = own_names(source, EntryKind::Ability).filter_map(|name| source.ability(&name));
    let owners = routed.chain(abilities).chain(Ability::ALL.map(OperationOwner::BuiltinAbility));
    let operations = owners.flat_map(|owner| source.operations(owner));
    let builtins = Builtin::ALL.iter().map(|builtin| builtin.name().into());
    let intrinsics: &[&str] =
        if is_in(K::HandlerClause) { &["resume", "apply_fn"] } else { &["apply_fn"] };
    let names = operations.chain(builtins).chain(intrinsics.iter().copied().map(Name::from));
    items.extend(named(source, names, |name| source.bare_call(at, name)));
    items.extend(effects(source));
    let paths =
        vera_hir::outline(source.db, source.module).imports.iter().map(|it| it.path.clone());
    items.extend(named(source, paths, |path| source.module_at(path).map(NameTarget::Module)));
    items.extend(keywords(EXPRESSION_KEYWORDS));
    items.extend(keywords(if is_in(K::EnsuresClause) { &["old", "new"] } else { &[] }));
    items
}

/// The helpers in scope, then the module's own functions, then the imported ones.
pub(super) fn functions(source: &ParsedFile<'_>, at: &SyntaxNode) -> Vec<Completion> {
    let caller = source.function_around(at);
    let items = vera_hir::outline(source.db, source.module).items(source.db, source.module);
    let lineage: Vec<_> = std::iter::successors(caller, |it| it.parent(source.db)).collect();
    let helpers = items.iter().filter(|(_, _, item)| {
        let vera_hir::Item::Function(function) = item else { return false };
        function.parent(source.db).is_some_and(|parent| lineage.contains(&parent))
    });
    let names = helpers.map(|(entry, ..)| entry.name.clone());
    let names = names.chain(reachable(source, EntryKind::Function).map(|it| it.name.clone()));
    named(source, names, |name| source.function(at, name))
}

fn constructors(source: &ParsedFile<'_>) -> Vec<Completion> {
    let declared = reachable(source, EntryKind::Data).flat_map(|data| data.members.iter().cloned());
    let prelude = vera_types::prelude_types(source.db)
        .flat_map(|data| &vera_types::data_def(source.db, data).constructors);
    let names = declared.chain(prelude.map(|it| it.name.clone())).chain(["Tuple".into()]);
    named(source, names, |name| source.constructor(name))
}

fn types(source: &ParsedFile<'_>, at: &SyntaxNode) -> Vec<Completion> {
    let declared = reachable(source, EntryKind::Data).map(|data| data.name.clone());
    let names = (declared.chain(own_names(source, EntryKind::Alias)))
        .chain(vera_types::builtin_type_names().map(Name::from))
        .chain(vera_types::prelude_types(source.db).map(|data| data.name(source.db).clone()));
    type_params(at).chain(named(source, names, |name| source.named_type(name))).collect()
}

fn type_params(at: &SyntaxNode) -> impl Iterator<Item = Completion> + use<> {
    type_params_around(at)
        .map(|it| bare(it.text(), CompletionKind::Name(SymbolKind::TypeParameter)))
}

fn effects(source: &ParsedFile<'_>) -> Vec<Completion> {
    let builtin = BuiltinEffect::ALL.iter().map(|effect| effect.name.into());
    let names = own_names(source, EntryKind::Effect).chain(builtin);
    named(source, names, |name| Some(source.effect(name)?.into()))
}

fn operations(source: &ParsedFile<'_>, owner: OperationOwner) -> Vec<Completion> {
    let names = source.operations(owner).into_iter();
    named(source, names, |name| Some(NameTarget::Operation(owner, name.clone())))
}

/// The public names of the module that an import list draws on, but for those it already has.
fn exports(source: &ParsedFile<'_>, list: &SyntaxNode) -> Option<Vec<Completion>> {
    let import = ast::ImportDecl::cast(list.parent()?)?;
    let listed: Vec<SyntaxToken> = import.list()?.names().collect();
    let module = source.module_at(&dotted(&import.path()?))?;
    let entries = vera_hir::outline(source.db, module).entries.iter();
    let entries =
        entries.filter(|it| it.is_public() && listed.iter().all(|name| name.text() != it.name));
    let library = ParsedFile::of(source.db, module);
    Some(named(source, entries.map(|it| it.name.clone()), |name| {
        library.function(&library.root, name).or_else(|| library.named_type(name))
    }))
}

fn entries<'db>(
    source: &ParsedFile<'db>,
    module: Module,
    kind: EntryKind,
) -> impl Iterator<Item = &'db Entry> + use<'db> {
    let entries = vera_hir::outline(source.db, module).entries.iter();
    entries.filter(move |entry| entry.kind == kind && entry.parent.is_none())
}

fn own_names<'db>(
    source: &ParsedFile<'db>,
    kind: EntryKind,
) -> impl Iterator<Item = Name> + use<'db> {
    entries(source, source.module, kind).map(|entry| entry.name.clone())
}

/// The module's own declarations of a kind, then those that its imports supply.
fn reachable<'db>(source: &ParsedFile<'db>, kind: EntryKind) -> impl Iterator<Item = &'db Entry> {
    let imports = vera_hir::outline(source.db, source.module).imports.iter();
    let imported = imports.zip(vera_hir::imported_modules(source.db, source.module)).flat_map(
        move |(import, module)| {
            let entries = module.iter().flat_map(move |&module| entries(source, module, kind));
            entries.filter(|entry| entry.is_public() && import.admits(&entry.name))
        },
    );
    entries(source, source.module, kind).chain(imported)
}

/// Those of `names` that resolve, each once.
fn named(
    source: &ParsedFile<'_>,
    names: impl Iterator<Item = Name>,
    resolve: impl Fn(&Name) -> Option<NameTarget>,
) -> Vec<Completion> {
    let completion = |name: Name| {
        let definition = resolve(&name)?;
        let declared = definition.declared(source.db);
        let signature = match &declared {
            Some(declared) => callable(&declared.node),
            None => definition.callable(source.db),
        };
        Some(Completion {
            detail: signature.map(|it| it.label),
            documentation: declared.and_then(|it| it.documentation()),
            ..bare(&name, CompletionKind::Name(definition.kind()))
        })
    };
    names.filter(|name| !name.is_empty()).unique().filter_map(completion).collect()
}

fn keywords(words: &[&str]) -> Vec<Completion> {
    words.iter().map(|word| bare(word, CompletionKind::Keyword)).collect()
}

fn bare(label: &str, kind: CompletionKind) -> Completion {
    Completion { label: label.to_owned(), kind, detail: None, documentation: None }
}
