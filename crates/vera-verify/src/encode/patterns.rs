//! Tests a value against a pattern, and binds its parts.

use vera_hir::Site;
use vera_types::Ty;
use vera_types::core::{CompareOp, Pat, PatId};

use super::{Encoder, Frame, Val, worst};
use crate::obligation::Fidelity;
use crate::terms::TRUE;

impl<'db> Encoder<'db> {
    /// Whether `value` matches.
    pub(super) fn test(&mut self, frame: &Frame<'db>, pattern: PatId, value: &Val) -> Val {
        let (constructor, patterns) = match &frame.code.pats[pattern] {
            Pat::Wildcard | Pat::Bind(_) => return Val::new(TRUE, Ty::Bool, Fidelity::Core),
            Pat::Literal(literal) => {
                let literal = self.literal(literal, &value.ty);
                return self.compare(CompareOp::Equal, value.clone(), literal);
            }
            Pat::Tuple(fields) => (0, fields),
            Pat::Constructor { constructor, fields, .. } => (*constructor, fields),
        };
        let fields = self.fields(value, constructor);
        if fields.len() != patterns.len() || matches!(value.ty, Ty::Unknown | Ty::Never) {
            return self.unknown(&Ty::Bool);
        }
        let mut tests =
            vec![Val::new(self.is_constructor(value, constructor), Ty::Bool, worst(&fields))];
        for (&pattern, field) in patterns.iter().zip(&fields) {
            tests.push(self.test(frame, pattern, field));
        }
        Val::new(self.terms.all(tests.iter().map(|test| test.term)), Ty::Bool, worst(&tests))
    }

    /// Binds the parts of a value that matches. `site` is where the value is written.
    pub(super) fn bind(&mut self, frame: &mut Frame<'db>, pattern: PatId, value: Val, site: Site) {
        let (constructor, patterns) = match &frame.code.pats[pattern] {
            Pat::Wildcard | Pat::Literal(_) => return,
            Pat::Bind(local) => {
                let value = self.narrow(value, &frame.local_ty(*local), site);
                frame.locals.insert(*local, value);
                return;
            }
            Pat::Tuple(fields) => (0, fields),
            Pat::Constructor { constructor, fields, .. } => (*constructor, fields),
        };
        let mut fields = self.fields(&value, constructor);
        fields.resize_with(patterns.len(), || self.unknown(&Ty::Unknown));
        self.learn_size(&value, &fields);
        for (&pattern, field) in patterns.iter().zip(fields) {
            self.assume_type(&field);
            self.bind(frame, pattern, field, site);
        }
    }
}
