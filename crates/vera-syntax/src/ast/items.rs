//! Declarations and their clauses.

use super::{AstNode, Block, EffectClause, Expr, Signature, Type, all_tokens};
use crate::{SyntaxKind as K, SyntaxNode, SyntaxToken};

choices! {
    /// A child of the root. It holds its visibility, but not the trivia around it.
    Item {
        Module(ModuleDecl), Import(ImportDecl), Fn(FnDecl), Data(DataDecl),
        TypeAlias(TypeAlias), Effect(EffectDecl), Ability(AbilityDecl),
    }
    Contract { Requires(RequiresClause), Ensures(EnsuresClause), Decreases(DecreasesClause) }
}

nodes! {
    SourceFile { items: children<Item> }
    /// `module a.b;`
    ModuleDecl { path: child<ModulePath> }
    /// `import a.b(f, T);`
    ImportDecl { path: child<ModulePath>, list: child<ImportList> }
    ModulePath { segments: tokens(LowerIdent) }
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
    RequiresClause { expr: child<Expr> }
    EnsuresClause { expr: child<Expr> }
    DecreasesClause { exprs: children<Expr> }
    WhereBlock { functions: children<FnDecl> }
    DataDecl {
        name: token(UpperIdent),
        type_params: names_within(TypeParams),
        invariant: child<InvariantClause>,
        constructors: children<Constructor>,
    }
    InvariantClause { expr: child<Expr> }
    Constructor { name: token(UpperIdent), fields: children<Type> }
    TypeAlias { name: token(UpperIdent), type_params: names_within(TypeParams), ty: child<Type> }
    EffectDecl { name: token(UpperIdent), type_params: names_within(TypeParams), ops: children<OpDecl> }
    AbilityDecl { name: token(UpperIdent), type_params: names_within(TypeParams), ops: children<OpDecl> }
    OpDecl { name: token(LowerIdent), signature: child<Signature> }
}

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
    pub fn visibility(&self) -> Option<Visibility> {
        visibility(&self.0)
    }
}

impl DataDecl {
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
