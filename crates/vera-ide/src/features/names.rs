//! What a written name means.
//!
//! Reads the tree and name resolution, never a type, so it works in code with any error.

use vera_hir::resolve::{self, Lookup, NamedType};
use vera_hir::{DataId, EffectId, File, Item, Module, Name};
use vera_syntax::ast::{self, AstNode};
use vera_syntax::{SyntaxKind as K, SyntaxNode, SyntaxToken, TextRange, TextSize};
use vera_types::{Ability, Builtin, BuiltinEffect};

use super::parsed::{ParsedFile, code_before};

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SymbolKind {
    /// An imported file, or the one that a `module` line names.
    Module,
    /// A function, whether top-level, a `where` helper or built in.
    Function,
    /// A `data` type, declared or from the prelude.
    Data,
    /// One of the cases of a `data` type.
    Constructor,
    /// A name that `type` gives to another type.
    Alias,
    /// A built-in type that is not a data type, such as `Int`.
    BuiltinType,
    /// A variable that `forall` or a generic declaration introduces.
    TypeParameter,
    /// An effect, such as `IO` or one that `effect` declares.
    Effect,
    /// A constraint on types, such as `Eq`.
    Ability,
    /// An `op` of an effect or an ability.
    Operation,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum NameTarget {
    Item(Item),
    Constructor(DataId, Name),
    Operation(OperationOwner, Name),
    /// With the name's place in the list that declares it.
    TypeParam(File, TextRange),
    Module(Module),
    Builtin(Builtin),
    /// `apply_fn` or `resume`, which have no signature of their own.
    Intrinsic,
    /// A built-in type without constructors, or `Tuple`.
    BuiltinType,
    BuiltinInterface(OperationOwner),
}

/// An effect or an ability.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum OperationOwner {
    Effect(EffectId),
    Ability(EffectId),
    BuiltinEffect(&'static str),
    BuiltinAbility(Ability),
}

/// One use or declaration of a name.
pub(super) struct Mention {
    pub range: TextRange,
    pub definition: NameTarget,
}

impl ParsedFile<'_> {
    pub(super) fn mention_at(&self, offset: TextSize) -> Option<Mention> {
        self.mention(&self.token_at(offset)?).filter(|it| it.range.contains_inclusive(offset))
    }

    /// The name in an identifier, or in a proof hint.
    pub(super) fn mention(&self, token: &SyntaxToken) -> Option<Mention> {
        match token.kind() {
            K::LowerIdent | K::UpperIdent => {
                Some(Mention { range: token.text_range(), definition: self.classify(token)? })
            }
            K::LineComment => self.hinted_function(token),
            _ => None,
        }
    }

    pub(super) fn classify(&self, token: &SyntaxToken) -> Option<NameTarget> {
        let (parent, name) = (token.parent()?, &Name::from(token.text()));
        let is_lower = token.kind() == K::LowerIdent;
        match parent.kind() {
            K::FnDecl => Some(NameTarget::Item(Item::Function(self.function_around(&parent)?))),
            K::DataDecl | K::TypeAlias => self.declared_type(self.module, name),
            K::EffectDecl | K::AbilityDecl => Some(self.declared_interface(&parent)?.into()),
            K::OpDecl => {
                let owner = self.declared_interface(&parent.parent()?)?;
                Some(NameTarget::Operation(owner, name.clone()))
            }
            K::Constructor => {
                let data = Name::from(ast::DataDecl::cast(parent.parent()?)?.name()?.text());
                let data = DataId::new(self.db, Some(self.module), data);
                Some(NameTarget::Constructor(data, name.clone()))
            }
            K::ForallClause | K::TypeParams => {
                Some(NameTarget::TypeParam(self.file(), token.text_range()))
            }
            K::Constraint if ast::Constraint::cast(parent.clone())?.ability()? == *token => {
                Some(self.ability(name)?.into())
            }
            K::Constraint => self.type_param(&parent, name),
            K::NamedType => self.type_param(&parent, name).or_else(|| self.named_type(name)),
            K::EffectRef => {
                self.effect(name).map(NameTarget::from).or_else(|| self.type_param(&parent, name))
            }
            K::ConstructorExpr | K::ConstructorPattern => self.constructor(name),
            // Its name may be the type's or the constructor's.
            K::DestructureStmt => self.constructor(name).or_else(|| self.named_type(name)),
            K::CallExpr => self.bare_call(&parent, name),
            K::ModuleCall => {
                self.qualified_function(&dotted(&ast::ModuleCall::cast(parent)?.path()?), name)
            }
            K::QualifiedCall => {
                let call = ast::QualifiedCall::cast(parent)?;
                let operation = call.name().map(|name| Name::from(name.text()));
                let owner = self.owner(&call.qualifier()?.text().into(), operation.as_ref())?;
                if is_lower { self.operation(owner, name) } else { Some(owner.into()) }
            }
            K::HandlerClause => {
                self.operation(self.handled(&ast::HandleExpr::cast(parent.parent()?)?)?, name)
            }
            K::ModulePath => {
                self.module_at(&dotted(&ast::ModulePath::cast(parent)?)).map(NameTarget::Module)
            }
            K::ImportList => {
                let path = dotted(&ast::ImportDecl::cast(parent.parent()?)?.path()?);
                let module = self.module_at(&path)?;
                let function = || found(resolve::function(self.db, module, None, name));
                let local = function().filter(|function| function.module(self.db) == module);
                let function = local.map(|function| NameTarget::Item(Item::Function(function)));
                function.or_else(|| self.declared_type(module, name))
            }
            _ => self.skipped(token, &parent, name),
        }
    }

    /// A name that the parser skipped, judged by the tokens before it.
    fn skipped(&self, token: &SyntaxToken, at: &SyntaxNode, name: &Name) -> Option<NameTarget> {
        let mut before = code_before(token);
        match (token.kind(), before.next().map(|previous| previous.kind())) {
            (K::UpperIdent, Some(K::At | K::Lt)) => self.named_type(name),
            (K::UpperIdent, _) => self.constructor(name),
            (_, Some(K::Dot)) => {
                self.operation(self.owner(&before.next()?.text().into(), Some(name))?, name)
            }
            (_, Some(K::ColonColon)) => self.qualified_function(&path_before(before), name),
            _ => self.bare_call(at, name),
        }
    }

    /// The function in `--@ hide f` or `--@ reveal lib::f fuel 4`.
    fn hinted_function(&self, comment: &SyntaxToken) -> Option<Mention> {
        let rest = after_hint_keyword(comment.text())?;
        let word = rest.split_whitespace().next()?;
        let end = comment.text_range().end() - TextSize::of(rest) + TextSize::of(word);
        let (name, definition) = match word.split_once("::") {
            Some((path, name)) => (name, self.qualified_function(&path.into(), &name.into())?),
            None => (word, self.function(&comment.parent()?, &word.into())?),
        };
        Some(Mention { range: TextRange::new(end - TextSize::of(name), end), definition })
    }

    /// In the order in which the checker tries them.
    pub(super) fn bare_call(&self, at: &SyntaxNode, name: &Name) -> Option<NameTarget> {
        if let Some(builtin) = Builtin::from_name(name) {
            return Some(NameTarget::Builtin(builtin));
        }
        if matches!(name.as_str(), "apply_fn" | "resume") {
            return Some(NameTarget::Intrinsic);
        }
        self.function(at, name).or_else(|| {
            let declared = resolve::operation_owners(self.db, self.module, name);
            let builtins = BuiltinEffect::ALL.iter().rev();
            (self.effects_in_scope(at).into_iter())
                .chain(builtins.map(|effect| OperationOwner::BuiltinEffect(effect.name)))
                .chain(declared.effect.map(OperationOwner::Effect))
                .chain(Ability::ALL.map(OperationOwner::BuiltinAbility))
                .chain(declared.ability.map(OperationOwner::Ability))
                .find_map(|owner| self.operation(owner, name))
        })
    }

    pub(super) fn function(&self, at: &SyntaxNode, name: &Name) -> Option<NameTarget> {
        let function = resolve::function(self.db, self.module, self.function_around(at), name);
        Some(NameTarget::Item(Item::Function(found(function)?)))
    }

    pub(super) fn qualified_function(&self, path: &Name, name: &Name) -> Option<NameTarget> {
        let function = resolve::qualified_function(self.db, self.module, path, name).ok()?;
        Some(NameTarget::Item(Item::Function(function)))
    }

    /// The effects that are handled or declared around `at`, innermost first.
    pub(super) fn effects_in_scope(&self, at: &SyntaxNode) -> Vec<OperationOwner> {
        let mut written = Vec::new();
        for (inner, outer) in at.ancestors().zip(at.ancestors().skip(1)) {
            if let Some(handle) = ast::HandleExpr::cast(outer.clone()) {
                written.extend(handle.effect().filter(|_| inner.kind() == K::Block));
            }
            let rows = outer.children().filter_map(ast::EffectClause::cast);
            if matches!(outer.kind(), K::FnDecl | K::ClosureExpr) {
                written.extend(rows.flat_map(|row| row.effects()));
            }
            if outer.kind() == K::FnDecl {
                break;
            }
        }
        written.iter().filter_map(|effect| self.effect(&effect.name()?.text().into())).collect()
    }

    pub(super) fn handled(&self, handle: &ast::HandleExpr) -> Option<OperationOwner> {
        self.effect(&handle.effect()?.name()?.text().into())
    }

    /// The `Owner` of `Owner.operation(...)`. An effect and an ability may share a name.
    pub(super) fn owner(&self, name: &Name, operation: Option<&Name>) -> Option<OperationOwner> {
        let owners = || self.effect(name).into_iter().chain(self.ability(name));
        let has_it =
            |owner: &OperationOwner| operation.and_then(|it| self.operation(*owner, it)).is_some();
        owners().find(has_it).or_else(|| owners().next())
    }

    pub(super) fn effect(&self, name: &Name) -> Option<OperationOwner> {
        let declared = || resolve::interfaces(self.db, self.module, name).effect;
        let builtin =
            BuiltinEffect::from_name(name).map(|it| OperationOwner::BuiltinEffect(it.name));
        builtin.or_else(|| declared().map(OperationOwner::Effect))
    }

    pub(super) fn ability(&self, name: &Name) -> Option<OperationOwner> {
        let declared = || resolve::interfaces(self.db, self.module, name).ability;
        let builtin = Ability::from_name(name).map(OperationOwner::BuiltinAbility);
        builtin.or_else(|| declared().map(OperationOwner::Ability))
    }

    fn declared_interface(&self, declaration: &SyntaxNode) -> Option<OperationOwner> {
        let id = |name: SyntaxToken| EffectId::new(self.db, self.module, Name::from(name.text()));
        match ast::Item::cast(declaration.clone())? {
            ast::Item::Effect(effect) => Some(OperationOwner::Effect(id(effect.name()?))),
            ast::Item::Ability(ability) => Some(OperationOwner::Ability(id(ability.name()?))),
            _ => None,
        }
    }

    fn operation(&self, owner: OperationOwner, name: &Name) -> Option<NameTarget> {
        if !self.operations(owner).contains(name) {
            return None;
        }
        Some(NameTarget::Operation(owner, name.clone()))
    }

    pub(super) fn operations(&self, owner: OperationOwner) -> Vec<Name> {
        let declared = match owner {
            OperationOwner::Effect(id) => vera_hir::effect(self.db, id),
            OperationOwner::Ability(id) => vera_hir::ability(self.db, id),
            OperationOwner::BuiltinAbility(ability) => return vec![ability.operation().into()],
            OperationOwner::BuiltinEffect(name) => {
                let effect = BuiltinEffect::from_name(name).into_iter();
                return effect.flat_map(|it| it.operations).map(|it| it.name().into()).collect();
            }
        };
        declared.iter().flat_map(|it| &it.operations).map(|it| it.name.clone()).collect()
    }

    pub(super) fn named_type(&self, name: &Name) -> Option<NameTarget> {
        if vera_types::builtin_type_names().contains(&name.as_str()) {
            return Some(NameTarget::BuiltinType);
        }
        match vera_types::prelude_types(self.db).find(|data| data.name(self.db) == name) {
            Some(data) => Some(NameTarget::Item(Item::Data(data))),
            None => Some(found(resolve::named_type(self.db, self.module, name))?.into()),
        }
    }

    fn declared_type(&self, module: Module, name: &Name) -> Option<NameTarget> {
        match resolve::named_type(self.db, module, name) {
            Lookup::Local(declared) => Some(declared.into()),
            Lookup::Imported(_) | Lookup::Ambiguous | Lookup::Missing => None,
        }
    }

    fn type_param(&self, at: &SyntaxNode, name: &Name) -> Option<NameTarget> {
        let declared = type_params_around(at).find(|param| param.text() == name)?;
        Some(NameTarget::TypeParam(self.file(), declared.text_range()))
    }

    pub(super) fn constructor(&self, name: &Name) -> Option<NameTarget> {
        if name == "Tuple" {
            return Some(NameTarget::BuiltinType);
        }
        let db = self.db;
        let has_it = |data: &DataId| {
            vera_types::data_def(db, *data).constructors.iter().any(|each| each.name == *name)
        };
        let data = match resolve::constructor(db, self.module, name) {
            Lookup::Local(data) => data,
            other => (vera_types::prelude_types(db).find(has_it).or(found(other)))
                .or_else(|| resolve::unimported_constructor(db, self.module, name))?,
        };
        Some(NameTarget::Constructor(data, name.clone()))
    }

    /// The module that this one imports as `path`, or this one if that is its own.
    pub(super) fn module_at(&self, path: &Name) -> Option<Module> {
        let outline = vera_hir::outline(self.db, self.module);
        let mut imports =
            outline.imports.iter().zip(vera_hir::imported_modules(self.db, self.module));
        let imported = imports.find(|(import, _)| import.path == *path).and_then(|(_, it)| *it);
        match imported {
            None if outline.path.as_ref() == Some(path) => Some(self.module),
            imported => imported,
        }
    }
}

/// What follows `--@ hide ` or `--@ reveal `.
pub(super) fn after_hint_keyword(comment: &str) -> Option<&str> {
    let hint = comment.strip_prefix(vera_hir::HINT_PREFIX)?.trim_start();
    let (keyword, rest) = hint.split_once(char::is_whitespace)?;
    match keyword {
        "hide" | "reveal" => Some(rest.trim_start()),
        _ => None,
    }
}

/// The type parameters in scope at a node, innermost first.
pub(super) fn type_params_around(at: &SyntaxNode) -> impl Iterator<Item = SyntaxToken> + use<> {
    let declarations = at.ancestors().filter(|node| {
        matches!(
            node.kind(),
            K::FnDecl | K::DataDecl | K::TypeAlias | K::EffectDecl | K::AbilityDecl
        )
    });
    let lists = declarations.filter_map(|declaration| {
        declaration.first_child().filter(|it| matches!(it.kind(), K::ForallClause | K::TypeParams))
    });
    let tokens = lists.flat_map(|list| list.children_with_tokens());
    tokens.filter_map(|it| it.into_token()).filter(|token| token.kind() == K::UpperIdent)
}

pub(super) fn dotted(path: &ast::ModulePath) -> Name {
    path.segments().map(|segment| segment.text().to_owned()).collect::<Vec<_>>().join(".").into()
}

/// The module path whose tokens come first in `before`, last segment first.
pub(super) fn path_before(before: impl Iterator<Item = SyntaxToken>) -> Name {
    let expected = [K::LowerIdent, K::Dot].into_iter().cycle();
    let path: Vec<_> = before.zip(expected).take_while(|(it, kind)| it.kind() == *kind).collect();
    path.iter().rev().map(|(token, _)| token.text()).collect()
}

fn found<T>(lookup: Lookup<T>) -> Option<T> {
    match lookup {
        Lookup::Local(found) | Lookup::Imported(found) => Some(found),
        Lookup::Ambiguous | Lookup::Missing => None,
    }
}

impl From<NamedType> for NameTarget {
    fn from(named: NamedType) -> Self {
        Self::Item(match named {
            NamedType::Data(data) => Item::Data(data),
            NamedType::Alias(alias) => Item::Alias(alias),
        })
    }
}

impl From<OperationOwner> for NameTarget {
    fn from(interface: OperationOwner) -> Self {
        match interface {
            OperationOwner::Effect(id) => Self::Item(Item::Effect(id)),
            OperationOwner::Ability(id) => Self::Item(Item::Ability(id)),
            builtin => Self::BuiltinInterface(builtin),
        }
    }
}
