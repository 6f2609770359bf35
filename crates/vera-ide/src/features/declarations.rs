//! Where a [`NameTarget`] is declared, and how it reads.

use std::ops::Range;

use vera_db::Database;
use vera_diagnostics::bindings::label_after;
use vera_diagnostics::text::lines;
use vera_hir::{File, Item, Name};
use vera_syntax::ast::{self, AstNode};
use vera_syntax::{SyntaxKind as K, SyntaxNode, SyntaxToken, TextRange};
use vera_types::{BuiltinEffect, Signature, Ty};

use super::names::{NameTarget, OperationOwner, SymbolKind};
use super::parsed::{ParsedFile, indentation, name_of, one_line, tokens_before};

/// A declaration is cut after this many lines.
const MAX_LINES: usize = 40;

/// A declaration in a user's file.
pub(super) struct SourceDeclaration<'db> {
    pub source: ParsedFile<'db>,
    pub node: SyntaxNode,
    pub name: SyntaxToken,
}

/// How to call something, on one line.
pub(super) struct CallSignature {
    pub label: String,
    /// Byte ranges in the label.
    pub parameters: Vec<Range<usize>>,
}

impl NameTarget {
    /// `None` for what is built in, and for modules and type parameters.
    pub(super) fn declared<'db>(&self, db: &'db Database) -> Option<SourceDeclaration<'db>> {
        let (item, member) = match *self {
            Self::Item(item) => (item, None),
            Self::Constructor(data, ref name) => (Item::Data(data), Some(name)),
            Self::Operation(OperationOwner::Effect(id), ref name) => (Item::Effect(id), Some(name)),
            Self::Operation(OperationOwner::Ability(id), ref name) => {
                (Item::Ability(id), Some(name))
            }
            _ => return None,
        };
        let part = *item.parts().first()?;
        let source = ParsedFile::of(db, part.module(db)?);
        let mut node = source.node_of(part.declaration())?;
        if let Some(member) = member {
            let mut members =
                node.children().filter(|it| matches!(it.kind(), K::Constructor | K::OpDecl));
            node = members.find(|it| name_of(it).is_some_and(|name| name.text() == member))?;
        }
        Some(SourceDeclaration { source, name: name_of(&node)?, node })
    }

    /// The place of the declared name. It is the same from whichever entry file it is reached,
    /// which an id is not.
    pub(super) fn place(&self, db: &Database) -> Option<(File, TextRange)> {
        match *self {
            Self::TypeParam(file, range) => Some((file, range)),
            Self::Module(module) => Some((module.file(db), TextRange::default())),
            _ => self.declared(db).map(|it| (it.source.file(), it.name.text_range())),
        }
    }

    pub(super) fn kind(&self) -> SymbolKind {
        match self {
            Self::Item(Item::Function(_)) | Self::Builtin(_) | Self::Intrinsic => {
                SymbolKind::Function
            }
            Self::Item(Item::Data(_)) => SymbolKind::Data,
            Self::Item(Item::Alias(_)) => SymbolKind::Alias,
            Self::Item(Item::Ability(_))
            | Self::BuiltinInterface(OperationOwner::BuiltinAbility(_)) => SymbolKind::Ability,
            Self::Item(Item::Effect(_)) | Self::BuiltinInterface(_) => SymbolKind::Effect,
            Self::Constructor(..) => SymbolKind::Constructor,
            Self::Operation(..) => SymbolKind::Operation,
            Self::TypeParam(..) => SymbolKind::TypeParameter,
            Self::Module(_) => SymbolKind::Module,
            Self::BuiltinType => SymbolKind::BuiltinType,
        }
    }

    pub(super) fn is_builtin(&self, db: &Database) -> bool {
        match self {
            Self::Item(Item::Data(data)) | Self::Constructor(data, _) => data.module(db).is_none(),
            Self::Operation(OperationOwner::Effect(_) | OperationOwner::Ability(_), _) => false,
            Self::Item(_) | Self::TypeParam(..) | Self::Module(_) => false,
            Self::Operation(..) | Self::Builtin(_) | Self::Intrinsic => true,
            Self::BuiltinType | Self::BuiltinInterface(_) => true,
        }
    }

    pub(super) fn callable(&self, db: &Database) -> Option<CallSignature> {
        if let Some(declared) = self.declared(db) {
            return callable(&declared.node);
        }
        let (head, signature) = match self {
            Self::Builtin(builtin) => (format!("fn {}", builtin.name()), builtin.signature(db)),
            Self::Operation(owner, name) => (format!("op {name}"), operation(db, *owner, name)?),
            Self::Constructor(data, name) => {
                let constructors = &vera_types::data_def(db, *data).constructors;
                let constructor = constructors.iter().find(|each| each.name == *name)?;
                let fields = constructor.fields.iter().map(|field| field.display(db));
                return Some(CallSignature::new(name, fields, None));
            }
            _ => return None,
        };
        let at = if matches!(self, Self::Builtin(_)) { "@" } else { "" };
        let shown = |ty: &Ty| format!("{at}{}", ty.display(db));
        let params = signature.params.iter().map(shown);
        let mut callable = CallSignature::new(&head, params, Some(shown(&signature.result)));
        if !signature.effects.is_pure() {
            callable.label += &format!(" effects({})", signature.effects.display(db));
        }
        Some(callable)
    }

    /// The declaration as Vera text; of a function, everything before its body.
    pub(super) fn text(&self, source: &ParsedFile<'_>) -> Option<String> {
        let db = source.db;
        if let Some(declared) = self.declared(db) {
            return Some(declared.text());
        }
        let label = |member: Self| Some(member.callable(db)?.label);
        let (head, members): (_, Vec<_>) = match *self {
            Self::Item(Item::Data(data)) => {
                let definition = vera_types::data_def(db, data);
                let constructors = definition.constructors.iter();
                let labels =
                    constructors.filter_map(|it| label(Self::Constructor(data, it.name.clone())));
                let head = generic(data.name(db), &definition.type_params);
                (format!("data {head}"), vec![labels.collect::<Vec<_>>().join(",\n  ")])
            }
            Self::BuiltinInterface(owner) => {
                let head = match owner {
                    OperationOwner::BuiltinEffect(name) => {
                        format!(
                            "effect {}",
                            generic(name, BuiltinEffect::from_name(name)?.type_params)
                        )
                    }
                    OperationOwner::BuiltinAbility(ability) => {
                        format!("ability {}<{}>", ability.name(), vera_types::Ability::TYPE_PARAM)
                    }
                    OperationOwner::Effect(_) | OperationOwner::Ability(_) => return None,
                };
                let operations = source.operations(owner).into_iter();
                let labels = operations.filter_map(|name| label(Self::Operation(owner, name)));
                (head, labels.map(|label| label + ";").collect())
            }
            _ => return label(self.clone()),
        };
        let members: String = members.iter().map(|member| format!("  {member}\n")).collect();
        Some(format!("{head} {{\n{members}}}"))
    }
}

impl SourceDeclaration<'_> {
    fn text(&self) -> String {
        let mut range = self.node.text_range();
        if let Some(function) = ast::FnDecl::cast(self.node.clone()) {
            let header = self.node.children().take_while(|child| {
                function.body().is_none_or(|body| body.syntax() != child)
                    && child.kind() != K::Error
            });
            let end = header.last().map_or(range.end(), |last| last.text_range().end());
            range = TextRange::new(range.start(), end);
        }
        let margin = indentation(self.source.text, range.start());
        let mut lines = lines(self.source.slice(range).trim_end());
        let mut kept: Vec<&str> = lines.by_ref().take(MAX_LINES).collect();
        kept.extend(lines.next().map(|_| "..."));
        let kept = kept.iter().map(|line| line.strip_prefix(margin).unwrap_or(line));
        kept.collect::<Vec<_>>().join("\n")
    }

    /// The line comments that stand alone directly above.
    pub(super) fn documentation(&self) -> Option<String> {
        let mut before = tokens_before(&self.node.first_token()?).peekable();
        let breaks = |gap: &SyntaxToken| match gap.kind() {
            K::Whitespace => lines(gap.text()).count() - 1,
            _ => 0,
        };
        let mut found = Vec::new();
        while before.next().is_some_and(|gap| breaks(&gap) == 1) {
            let Some(comment) = before.next().filter(|it| it.kind() == K::LineComment) else {
                break;
            };
            let opens_line = before.peek().is_none_or(|gap| {
                breaks(gap) > 0
                    || gap.kind() == K::Whitespace && gap.text_range().start() == 0.into()
            });
            if opens_line && !comment.text().starts_with(vera_hir::HINT_PREFIX) {
                found.push(comment.text().trim_start_matches('-').trim().to_owned());
            }
        }
        found.reverse();
        Some(found.join("\n").trim().to_owned()).filter(|text| !text.is_empty())
    }
}

impl CallSignature {
    /// Without a result it is a constructor, which has no parentheses if it has no fields.
    fn new(head: &str, params: impl Iterator<Item = String>, result: Option<String>) -> Self {
        let (mut label, mut parameters) = (head.to_owned(), Vec::new());
        for param in params {
            label += if parameters.is_empty() { "(" } else { ", " };
            parameters.push(label.len()..label.len() + param.len());
            label += &param;
        }
        match (result, parameters.is_empty()) {
            (Some(result), true) => label += &format!("(-> {result})"),
            (Some(result), false) => label += &format!(" -> {result})"),
            (None, true) => {}
            (None, false) => label += ")",
        }
        Self { label, parameters }
    }
}

/// The written signature of a function, an operation or a constructor.
pub(super) fn callable(declaration: &SyntaxNode) -> Option<CallSignature> {
    let name = name_of(declaration)?;
    let (keyword, at) = match declaration.kind() {
        K::FnDecl => ("fn", "@"),
        K::OpDecl => ("op", ""),
        _ => {
            let fields = ast::Constructor::cast(declaration.clone())?.fields();
            return Some(CallSignature::new(
                name.text(),
                fields.map(|it| one_line(it.syntax())),
                None,
            ));
        }
    };
    let shown = |ty: ast::Type| {
        let label = label_after(ty.syntax()).map(|label| format!(" /* {label} */"));
        format!("{at}{}{}", one_line(ty.syntax()), label.unwrap_or_default())
    };
    let signature = declaration.children().find_map(ast::Signature::cast)?;
    let result = signature.return_type().map_or_else(|| "?".to_owned(), shown);
    let head = format!("{keyword} {}", name.text());
    let mut callable = CallSignature::new(&head, signature.params().map(shown), Some(result));
    let row = declaration.children().find_map(ast::EffectClause::cast);
    if let Some(row) = row.filter(|row| !row.is_pure()) {
        callable.label += &format!(" {}", one_line(row.syntax()));
    }
    Some(callable)
}

/// A built-in operation, with its effect's own name for the type parameter.
fn operation(db: &Database, owner: OperationOwner, name: &Name) -> Option<Signature> {
    match owner {
        OperationOwner::BuiltinAbility(ability) => Some(ability.signature(db)),
        OperationOwner::BuiltinEffect(effect) => {
            let effect = BuiltinEffect::from_name(effect)?;
            let mut signature = effect.operation(name)?.signature(db);
            let params = (0..).zip(effect.type_params);
            let args: Vec<Ty> =
                params.map(|(index, &name)| Ty::Param(index, name.into())).collect();
            for ty in signature.params.iter_mut().chain([&mut signature.result]) {
                *ty = ty.substitute(&args);
            }
            Some(signature)
        }
        OperationOwner::Effect(_) | OperationOwner::Ability(_) => None,
    }
}

fn generic(name: &str, params: &[impl std::borrow::Borrow<str>]) -> String {
    if params.is_empty() { name.to_owned() } else { format!("{name}<{}>", params.join(", ")) }
}
