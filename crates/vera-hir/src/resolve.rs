//! What a name means in a module. The prelude and the built-ins are not known here.
//!
//! Each name has a query of its own, so a new declaration disturbs only the users of its name.

use crate::ids::ScopedName;
use crate::imports::imports_exporting;
use crate::outline::Namespace;
use crate::{
    AliasId, DataId, Db, EffectId, EntryKind, FunctionId, Import, Module, Name, Outline,
    imported_modules, outline, transitive_imports,
};

/// Where a name leads. A module's own declarations hide what it imports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup<T> {
    Local(T),
    Imported(T),
    /// Two imports supply it, which is reported at the import.
    Ambiguous,
    Missing,
}

/// Data types and aliases share their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NamedType {
    Data(DataId),
    Alias(AliasId),
}

/// Why `path::name` reaches no function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QualifiedError {
    /// No import has the path.
    NoModule,
    /// The import's list leaves the name out.
    NotListed,
    /// The function is not public.
    Private,
    /// The module has no such function.
    NoFunction,
}

/// What a bare call means inside `caller`, or outside any function.
pub fn function(
    db: &dyn Db,
    module: Module,
    caller: Option<FunctionId>,
    name: &Name,
) -> Lookup<FunctionId> {
    // The helpers of the innermost function come first.
    for parent in std::iter::successors(caller, |function| function.parent(db)) {
        if helper_names(db, parent).binary_search(name).is_ok() {
            return Lookup::Local(FunctionId::new(db, module, Some(parent), name.clone()));
        }
    }
    *top_level_function(db, ScopedName::new(db, module, name.clone()))
}

/// What `path::name` means.
pub fn qualified_function(
    db: &dyn Db,
    module: Module,
    path: &Name,
    name: &Name,
) -> Result<FunctionId, QualifiedError> {
    *function_at_path(db, ScopedName::new(db, module, Name::from(format!("{path}::{name}"))))
}

/// The name of a function, here or in an import, that has a `where` helper called `name`.
pub fn helper_parent(db: &dyn Db, module: Module, name: &Name) -> Option<Name> {
    parent_of_helper(db, ScopedName::new(db, module, name.clone())).clone()
}

/// What the name of a type means.
pub fn named_type(db: &dyn Db, module: Module, name: &Name) -> Lookup<NamedType> {
    *type_in_scope(db, ScopedName::new(db, module, name.clone()))
}

/// The type that has this constructor.
pub fn constructor(db: &dyn Db, module: Module, name: &Name) -> Lookup<DataId> {
    *constructor_in_scope(db, ScopedName::new(db, module, name.clone()))
}

/// A public type with this constructor, in any module that `module` reaches.
pub fn unimported_constructor(db: &dyn Db, module: Module, name: &Name) -> Option<DataId> {
    *constructor_in_reach(db, ScopedName::new(db, module, name.clone()))
}

/// The effect and the ability that have a name, or an operation of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interfaces {
    pub effect: Option<EffectId>,
    pub ability: Option<EffectId>,
}

/// The module's effect and ability of this name.
pub fn interfaces(db: &dyn Db, module: Module, name: &Name) -> Interfaces {
    *interfaces_named(db, ScopedName::new(db, module, name.clone()))
}

/// The module's effect and ability that have an operation of this name.
pub fn operation_owners(db: &dyn Db, module: Module, name: &Name) -> Interfaces {
    *interfaces_with(db, ScopedName::new(db, module, name.clone()))
}

/// The names of the function's own `where` helpers, sorted.
#[salsa::tracked]
fn helper_names(db: &dyn Db, function: FunctionId) -> Vec<Name> {
    let outline = outline(db, function.module(db));
    let Some(index) = outline.position_of_function(db, function) else { return Vec::new() };
    let nested =
        outline.entries.iter().skip(index + 1).take_while(|entry| entry.parent >= Some(index));
    let mut names: Vec<Name> =
        nested.filter(|entry| entry.parent == Some(index)).map(|e| e.name.clone()).collect();
    names.sort();
    names
}

#[salsa::tracked]
fn top_level_function(db: &dyn Db, key: ScopedName) -> Lookup<FunctionId> {
    let _span = tracing::trace_span!("top_level_function", name = %key.name(db)).entered();
    let (module, name) = (key.module(db), key.name(db));
    if outline(db, module).function(name).is_some() {
        return Lookup::Local(FunctionId::new(db, module, None, name.clone()));
    }
    from_imports(db, module, name, |import, source, outline| {
        let supplies = outline.function(name)?.is_public() && import.admits(name);
        supplies.then(|| FunctionId::new(db, source, None, name.clone()))
    })
}

#[salsa::tracked]
fn function_at_path(db: &dyn Db, key: ScopedName) -> Result<FunctionId, QualifiedError> {
    let _span = tracing::trace_span!("function_at_path", name = %key.name(db)).entered();
    let module = key.module(db);
    let (path, name) = key.name(db).split_once("::").ok_or(QualifiedError::NoModule)?;
    let name = Name::from(name);
    let matching: Vec<_> = imports(db, module).filter(|(import, _)| import.path == path).collect();
    let source = match matching.first() {
        Some(&(_, source)) if matching.iter().any(|(import, _)| import.admits(&name)) => source,
        Some(_) => return Err(QualifiedError::NotListed),
        None if outline(db, module).path.as_deref() == Some(path) => module,
        None => return Err(QualifiedError::NoModule),
    };
    let entry = outline(db, source).function(&name).ok_or(QualifiedError::NoFunction)?;
    if source != module && !entry.is_public() {
        return Err(QualifiedError::Private);
    }
    Ok(FunctionId::new(db, source, None, name))
}

#[salsa::tracked]
fn parent_of_helper(db: &dyn Db, key: ScopedName) -> Option<Name> {
    let _span = tracing::trace_span!("parent_of_helper", name = %key.name(db)).entered();
    let module = key.module(db);
    std::iter::once(module)
        .chain(imports(db, module).map(|(_, source)| source))
        .find_map(|module| outline(db, module).helper_parent(key.name(db)))
        .map(|parent| parent.name.clone())
}

#[salsa::tracked]
fn type_in_scope(db: &dyn Db, key: ScopedName) -> Lookup<NamedType> {
    let _span = tracing::trace_span!("type_in_scope", name = %key.name(db)).entered();
    let (module, name) = (key.module(db), key.name(db));
    match outline(db, module).named_type(name).map(|entry| entry.kind) {
        Some(EntryKind::Alias) => {
            Lookup::Local(NamedType::Alias(AliasId::new(db, module, name.clone())))
        }
        Some(_) => Lookup::Local(NamedType::Data(DataId::new(db, Some(module), name.clone()))),
        None => from_imports(db, module, name, |import, source, outline| {
            let supplies = outline.named_type(name)?.is_public() && import.admits(name);
            supplies.then(|| NamedType::Data(DataId::new(db, Some(source), name.clone())))
        }),
    }
}

#[salsa::tracked]
fn constructor_in_scope(db: &dyn Db, key: ScopedName) -> Lookup<DataId> {
    let _span = tracing::trace_span!("constructor_in_scope", name = %key.name(db)).entered();
    let (module, name) = (key.module(db), key.name(db));
    if let Some((data, _)) = outline(db, module).member(EntryKind::Data, name) {
        return Lookup::Local(DataId::new(db, Some(module), data.name.clone()));
    }
    from_imports(db, module, name, |import, source, outline| {
        let (data, _) = outline.member(EntryKind::Data, name)?;
        let supplies = data.is_public() && import.admits(&data.name);
        supplies.then(|| DataId::new(db, Some(source), data.name.clone()))
    })
}

#[salsa::tracked]
fn constructor_in_reach(db: &dyn Db, key: ScopedName) -> Option<DataId> {
    let _span = tracing::trace_span!("constructor_in_reach", name = %key.name(db)).entered();
    transitive_imports(db, key.module(db)).iter().find_map(|&source| {
        let (data, _) = outline(db, source).member(EntryKind::Data, key.name(db))?;
        data.is_public().then(|| DataId::new(db, Some(source), data.name.clone()))
    })
}

#[salsa::tracked]
fn interfaces_named(db: &dyn Db, key: ScopedName) -> Interfaces {
    let _span = tracing::trace_span!("interfaces_named", name = %key.name(db)).entered();
    let (module, name) = (key.module(db), key.name(db));
    let find = |namespace| {
        outline(db, module).top_level(namespace, name)?;
        Some(EffectId::new(db, module, name.clone()))
    };
    Interfaces { effect: find(Namespace::Effect), ability: find(Namespace::Ability) }
}

#[salsa::tracked]
fn interfaces_with(db: &dyn Db, key: ScopedName) -> Interfaces {
    let _span = tracing::trace_span!("interfaces_with", name = %key.name(db)).entered();
    let module = key.module(db);
    let find = |kind| {
        let (owner, _) = outline(db, module).member(kind, key.name(db))?;
        Some(EffectId::new(db, module, owner.name.clone()))
    };
    Interfaces { effect: find(EntryKind::Effect), ability: find(EntryKind::Ability) }
}

fn imports(db: &dyn Db, module: Module) -> impl Iterator<Item = (&Import, Module)> {
    let imports = outline(db, module).imports.iter().zip(imported_modules(db, module));
    imports.filter_map(|(import, source)| Some((import, (*source)?)))
}

/// What the imports supply under `name`. Two imports of the same item are not ambiguous.
fn from_imports<T: PartialEq>(
    db: &dyn Db,
    module: Module,
    name: &Name,
    supply: impl Fn(&Import, Module, &Outline) -> Option<T>,
) -> Lookup<T> {
    let mut found = imports_exporting(db, module, name)
        .filter_map(|(import, source)| supply(import, source, outline(db, source)));
    let Some(first) = found.next() else { return Lookup::Missing };
    let all_agree = found.all(|other| other == first);
    if all_agree { Lookup::Imported(first) } else { Lookup::Ambiguous }
}
