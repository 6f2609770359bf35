//! Written types, signatures and effect rows.
//!
//! The `@` before a type belongs to the construct that binds or reads the slot.

use super::{Expr, child_of_kind, children, tokens};
use crate::{SyntaxKind as K, SyntaxToken};

choices! {
    /// A type as it is written.
    Type { Named(NamedType), Fn(FnType), Refinement(RefinementType) }
}

nodes! {
    /// `Int`, `Array<T>`
    NamedType { name: token(UpperIdent), args: within<Type>(TypeArgs) }
    /// `fn(Int -> Int) effects(pure)`
    FnType { signature: child<Signature>, effects: child<EffectClause> }
    /// `{ @Int | @Int.0 > 0 }`
    RefinementType { base: child<Type>, predicate: child<Expr> }
    /// `(@A, @B -> @C)`, or the same without `@` in a function type or an operation.
    Signature { params: children<Type> }
    /// `effects(pure)` or `effects(<IO, State<Int>>)`
    EffectClause { effects: children<EffectRef> }
    /// `State<Int>` or `Module.Effect`
    EffectRef { args: within<Type>(TypeArgs) }
}

impl Signature {
    /// The type after `->`.
    pub fn return_type(&self) -> Option<Type> {
        children(&child_of_kind(&self.0, K::ReturnType)?).next()
    }
}

impl EffectClause {
    /// Whether it is `effects(pure)`.
    pub fn is_pure(&self) -> bool {
        tokens(&self.0, K::PureKw).next().is_some()
    }
}

impl EffectRef {
    /// The `Module` of `Module.Effect`.
    pub fn qualifier(&self) -> Option<SyntaxToken> {
        let is_qualified = tokens(&self.0, K::Dot).next().is_some();
        if is_qualified { tokens(&self.0, K::UpperIdent).next() } else { None }
    }

    /// The last name: the `Effect` of `Module.Effect`.
    pub fn name(&self) -> Option<SyntaxToken> {
        tokens(&self.0, K::UpperIdent).last()
    }
}
