//! Declarations and their clauses.

use super::{AstNode, Block, EffectClause, Expr, Signature, Type, all_tokens};
use crate::{SyntaxKind as K, SyntaxNode, SyntaxToken};

choices! {
    /// A child of the root. It holds its visibility, but not the trivia around it.
    Item {
        Module(ModuleDecl), Import(ImportDecl), Fn(FnDecl), Data(DataDecl),
        TypeAlias(TypeAlias), Effect(EffectDecl), Ability(AbilityDecl),
    }
    /// A clause between a signature and its effects.
    Contract { Requires(RequiresClause), Ensures(EnsuresClause), Decreases(DecreasesClause) }
}

nodes! {
    /// The root.
    SourceFile { items: children<Item> }
    /// `module a.b;`
    ModuleDecl { path: child<ModulePath> }
    /// `import a.b(f, T);`
    ImportDecl { path: child<ModulePath>, list: child<ImportList> }
    /// `a.b`
    ModulePath { segments: tokens(LowerIdent) }
    /// The `(f, T)` of an import.
    ImportList {}
    /// A top-level function or a `where` helper.
    FnDecl {
        name: token(LowerIdent),
        forall: child<ForallClause>,
        type_params: names_within(ForallClause),
        constraints: within<Constraint>(ForallClause),
        signature: child<Signature>,
        contracts: children<Contract>,
        effects: child<EffectClause>,
        body: child<Block>,
        where_block: child<WhereBlock>,
        helpers: within<FnDecl>(WhereBlock),
    }
    /// `forall<T where Eq<T>>`
    ForallClause { type_params: tokens(UpperIdent), constraints: children<Constraint> }
    /// `Eq<T>`
    Constraint { ability: token(UpperIdent), type_var: token(UpperIdent, 1) }
    /// `requires(condition)`
    RequiresClause { expr: child<Expr> }
    /// `ensures(condition)`
    EnsuresClause { expr: child<Expr> }
    /// `decreases(a, b)`
    DecreasesClause { exprs: children<Expr> }
    /// `where { helpers }`
    WhereBlock { functions: children<FnDecl> }
    /// `data List<T> { Nil, Cons(T, List<T>) }`
    DataDecl {
        name: token(UpperIdent),
        type_params: names_within(TypeParams),
        invariant: child<InvariantClause>,
        constructors: children<Constructor>,
    }
    /// The `invariant(condition)` of a data type.
    InvariantClause { expr: child<Expr> }
    /// `Cons(T, List<T>)`, where it is declared.
    Constructor { name: token(UpperIdent), fields: children<Type> }
    /// `type Name<T> = Type;`
    TypeAlias { name: token(UpperIdent), type_params: names_within(TypeParams), ty: child<Type> }
    /// `effect Name<T> { operations }`
    EffectDecl { name: token(UpperIdent), type_params: names_within(TypeParams), ops: children<OpDecl> }
    /// `ability Name<T> { operations }`
    AbilityDecl { name: token(UpperIdent), type_params: names_within(TypeParams), ops: children<OpDecl> }
    /// `op name(A -> B);`
    OpDecl { name: token(LowerIdent), signature: child<Signature> }
}

/// Whether other modules may import a declaration.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Visibility {
    Public,
    Private,
}

impl SourceFile {
    pub(crate) fn new(root: SyntaxNode) -> Self {
        Self(root)
    }
}

impl Item {
    /// Whether the item holds a syntax error. Takes constant time, and reads the item's
    /// green node alone.
    pub fn has_error(&self) -> bool {
        let green = self.syntax().green();
        green.children().next_back().is_some_and(|last| last.kind() == K::Error.into())
    }
}

impl ImportList {
    /// Function and type names alike.
    pub fn names(&self) -> impl Iterator<Item = SyntaxToken> + use<> {
        all_tokens(&self.0).filter(|token| matches!(token.kind(), K::LowerIdent | K::UpperIdent))
    }
}

impl FnDecl {
    /// `None` if neither keyword is written.
    pub fn visibility(&self) -> Option<Visibility> {
        visibility(&self.0)
    }
}

impl DataDecl {
    /// `None` if neither keyword is written.
    pub fn visibility(&self) -> Option<Visibility> {
        visibility(&self.0)
    }
}

fn visibility(declaration: &SyntaxNode) -> Option<Visibility> {
    match declaration.first_child_or_token()?.kind() {
        K::PublicKw => Some(Visibility::Public),
        K::PrivateKw => Some(Visibility::Private),
        _ => None,
    }
}
