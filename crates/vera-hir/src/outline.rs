//! What a file declares and imports, by name. No edit inside a signature, contract or body
//! changes it.

use std::collections::hash_map;
use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{AliasId, DataId, Db, EffectId, FunctionId, Module, Name, Node, Part, Site};

/// The names in one file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// The dotted path of the `module` line.
    pub path: Option<Name>,
    /// In source order.
    pub imports: Vec<Import>,
    /// In source order, so each `where` helper follows its parent.
    pub entries: Vec<Entry>,
    /// The position of each entry, by its namespace, its parent and its name.
    declared: FxHashMap<(Namespace, Option<usize>, Name), usize>,
    /// For each constructor or operation, the position of its entry and its own position there.
    members: FxHashMap<(EntryKind, Name), (usize, u32)>,
    /// For each name of a `where` helper, the position of the first function that has one.
    helpers: FxHashMap<Name, usize>,
}

impl Hash for Outline {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // The tables follow from the entries.
        let Self { path, imports, entries, declared: _, members: _, helpers: _ } = self;
        (path, imports, entries).hash(state);
    }
}

/// One `import` line.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Import {
    /// With its dots.
    pub path: Name,
    /// `None` imports everything public.
    pub names: Option<NameList>,
}

/// The names that an import lists, in the order written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NameList {
    written: Vec<Name>,
    distinct: FxHashSet<Name>,
}

impl NameList {
    /// Takes constant time.
    pub fn contains(&self, name: &Name) -> bool {
        self.distinct.contains(name)
    }
}

impl Hash for NameList {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.written.hash(state);
    }
}

impl FromIterator<Name> for NameList {
    fn from_iter<I: IntoIterator<Item = Name>>(names: I) -> Self {
        let written = Vec::from_iter(names);
        NameList { distinct: written.iter().cloned().collect(), written }
    }
}

impl<'a> IntoIterator for &'a NameList {
    type Item = &'a Name;
    type IntoIter = std::slice::Iter<'a, Name>;

    fn into_iter(self) -> Self::IntoIter {
        self.written.iter()
    }
}

/// One declaration.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub kind: EntryKind,
    pub name: Name,
    pub visibility: Option<Visibility>,
    /// The entry of the function whose `where` block holds this one.
    pub parent: Option<usize>,
    /// Constructors or operations.
    pub members: Vec<Name>,
    /// An earlier declaration has the name. This one cannot be reached and is not checked.
    pub duplicate: bool,
}

/// The keyword of a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EntryKind {
    Function,
    Data,
    Alias,
    Effect,
    Ability,
}

/// Whether other modules may import a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Visibility {
    Public,
    Private,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Namespace {
    Function,
    Type,
    Effect,
    Ability,
}

/// The identity of a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Function(FunctionId),
    Data(DataId),
    Alias(AliasId),
    Effect(EffectId),
    Ability(EffectId),
}

impl Outline {
    /// Returns the entry's position, unless it is a duplicate.
    pub(crate) fn declare(&mut self, mut entry: Entry) -> Option<usize> {
        let index = self.entries.len();
        match self.declared.entry((entry.kind.namespace(), entry.parent, entry.name.clone())) {
            hash_map::Entry::Occupied(_) => entry.duplicate = true,
            hash_map::Entry::Vacant(vacant) => {
                vacant.insert(index);
                for (position, member) in (0..).zip(&entry.members) {
                    self.members.entry((entry.kind, member.clone())).or_insert((index, position));
                }
                if let Some(parent) = entry.parent {
                    self.helpers.entry(entry.name.clone()).or_insert(parent);
                }
            }
        }
        let declared = if entry.duplicate { None } else { Some(index) };
        self.entries.push(entry);
        declared
    }

    pub(crate) fn position(
        &self,
        namespace: Namespace,
        parent: Option<usize>,
        name: &Name,
    ) -> Option<usize> {
        self.declared.get(&(namespace, parent, name.clone())).copied()
    }

    pub(crate) fn position_of_function(&self, db: &dyn Db, function: FunctionId) -> Option<usize> {
        let parent = match function.parent(db) {
            Some(parent) => Some(self.position_of_function(db, parent)?),
            None => None,
        };
        self.position(Namespace::Function, parent, function.name(db))
    }

    pub(crate) fn top_level(&self, namespace: Namespace, name: &Name) -> Option<&Entry> {
        Some(&self.entries[self.position(namespace, None, name)?])
    }

    /// The top-level function of this name.
    pub fn function(&self, name: &Name) -> Option<&Entry> {
        self.top_level(Namespace::Function, name)
    }

    /// The data type or alias of this name.
    pub fn named_type(&self, name: &Name) -> Option<&Entry> {
        self.top_level(Namespace::Type, name)
    }

    /// The first declaration of this kind with such a constructor or operation, and its position.
    pub fn member(&self, kind: EntryKind, name: &Name) -> Option<(&Entry, u32)> {
        let &(entry, position) = self.members.get(&(kind, name.clone()))?;
        Some((&self.entries[entry], position))
    }

    /// The first function that has a `where` helper of this name.
    pub fn helper_parent(&self, name: &Name) -> Option<&Entry> {
        Some(&self.entries[*self.helpers.get(name)?])
    }

    /// Each entry with its site and its identity, which for a duplicate is that of the original.
    pub fn items(&self, db: &dyn Db, module: Module) -> Vec<(&Entry, Site, Item)> {
        let mut items: Vec<(&Entry, Site, Item)> = Vec::with_capacity(self.entries.len());
        for (index, entry) in (0..).zip(&self.entries) {
            let name = entry.name.clone();
            let item = match entry.kind {
                EntryKind::Function => {
                    let parent = entry.parent.map(|parent| match items[parent] {
                        (_, _, Item::Function(parent)) => parent,
                        _ => unreachable!("only a function has helpers"),
                    });
                    Item::Function(FunctionId::new(db, module, parent, name))
                }
                EntryKind::Data => Item::Data(DataId::new(db, Some(module), name)),
                EntryKind::Alias => Item::Alias(AliasId::new(db, module, name)),
                EntryKind::Effect => Item::Effect(EffectId::new(db, module, name)),
                EntryKind::Ability => Item::Ability(EffectId::new(db, module, name)),
            };
            items.push((entry, Part::Entries(module).at(Node(index)), item));
        }
        items
    }
}

impl Import {
    /// Whether the import's list, if it has one, holds `name`.
    pub fn admits(&self, name: &Name) -> bool {
        self.names.as_ref().is_none_or(|names| names.contains(name))
    }
}

impl Entry {
    /// Whether another module can import it.
    pub fn is_public(&self) -> bool {
        self.visibility == Some(Visibility::Public) && self.parent.is_none() && !self.duplicate
    }
}

impl EntryKind {
    fn namespace(self) -> Namespace {
        match self {
            EntryKind::Function => Namespace::Function,
            EntryKind::Data | EntryKind::Alias => Namespace::Type,
            EntryKind::Effect => Namespace::Effect,
            EntryKind::Ability => Namespace::Ability,
        }
    }
}

impl Item {
    /// In source order.
    pub fn parts(self) -> Vec<Part> {
        match self {
            Item::Function(id) => vec![Part::Signature(id), Part::Contract(id), Part::Body(id)],
            Item::Data(id) => vec![Part::Data(id)],
            Item::Alias(id) => vec![Part::Alias(id)],
            Item::Effect(id) => vec![Part::Effect(id)],
            Item::Ability(id) => vec![Part::Ability(id)],
        }
    }
}
