//! Reads a value of a known type from Vera text, as a counterexample prints it.
//!
//! The type says what a constructor means, so a private one can be given too.

use std::path::PathBuf;

use salsa::Durability;
use vera_eval::{Value, evaluate_builtin};
use vera_hir::hir::{Call, CallTarget, ExprId, ExprKind, Literal, Store};
use vera_hir::{Db, File, FileText, FunctionId, Module, Name};
use vera_syntax::ast;
use vera_types::{Builtin, Ty, data_def};

use crate::speculation::parse_alone;

const NOT_A_VALUE: &str = "it is no value of that type, written with literals and constructors";

/// Refinements and invariants are left for the call to check. Must not be called from a query.
pub(super) fn read(db: &dyn Db, text: &str, ty: &Ty) -> Result<Value, &'static str> {
    let text = text.trim();
    parse_alone::<ast::Expr>("requires(", text, ") effects(pure)")
        .ok_or("it is not one expression")?;
    let program = format!("private fn f(-> @Unit) requires(true) effects(pure) {{ {text} }}");
    let file =
        File::create(db, "<argument>".into(), FileText::Present(program.into()), Durability::HIGH);
    let function = FunctionId::new(db, Module::new(db, file, PathBuf::new()), None, Name::new("f"));
    let body = vera_hir::body(db, function).ok_or(NOT_A_VALUE)?;
    Reader { db, store: &body.store }.value(body.root, ty).ok_or(NOT_A_VALUE)
}

struct Reader<'db> {
    db: &'db dyn Db,
    store: &'db Store,
}

impl Reader<'_> {
    fn value(&self, id: ExprId, ty: &Ty) -> Option<Value> {
        match (&self.store.exprs[id].kind, ty.unrefined()) {
            (ExprKind::Literal(written), ty) => literal(written, ty),
            (ExprKind::Negate(operand), Ty::Float) => match self.value(*operand, ty)? {
                Value::Float(float) => Some(Value::Float(-float)),
                _ => None,
            },
            (ExprKind::Interpolate(parts), Ty::String) => {
                let parts = self.values(parts, &vec![Ty::String; parts.len()])?;
                Some(Value::string(
                    Vec::from_iter(parts.iter().filter_map(Value::as_bytes)).concat(),
                ))
            }
            (ExprKind::Array(elements), Ty::Array(element)) => Some(Value::array(
                self.values(elements, &vec![Ty::clone(element); elements.len()])?,
            )),
            (ExprKind::Nullary(name), _) => self.construction(name, &[], ty),
            (ExprKind::Call(Call { target: CallTarget::Constructor, name, args, .. }), _) => {
                self.construction(name, args, ty)
            }
            (ExprKind::Call(Call { target: CallTarget::Bare, name, args, .. }), _) => {
                self.builtin(Builtin::from_name(name)?, args, ty)
            }
            _ => None,
        }
    }

    fn values(&self, written: &[ExprId], types: &[Ty]) -> Option<Vec<Value>> {
        if written.len() != types.len() {
            return None;
        }
        written.iter().zip(types).map(|(&id, ty)| self.value(id, ty)).collect()
    }

    fn construction(&self, name: &Name, fields: &[ExprId], ty: &Ty) -> Option<Value> {
        match ty.unrefined() {
            Ty::Tuple(parts) if name == "Tuple" => Some(Value::tuple(self.values(fields, parts)?)),
            Ty::Data(data, _) => {
                let mut constructors = (0..).zip(&data_def(self.db, *data).constructors);
                let (number, _) = constructors.find(|(_, it)| it.name == *name)?;
                let fields = self.values(fields, &ty.field_types(self.db, number))?;
                Value::data(self.db, *data, number, fields)
            }
            _ => None,
        }
    }

    /// Maps, sets, decimals and some floats have no literal. The result's type must decide those of
    /// the arguments.
    fn builtin(&self, builtin: Builtin, args: &[ExprId], ty: &Ty) -> Option<Value> {
        let signature = builtin.signature(self.db);
        let mut type_args = vec![Ty::Unknown; signature.type_params.len()];
        match_type(&signature.result, ty, &mut type_args)?;
        let params = Vec::from_iter(signature.params.iter().map(|it| it.substitute(&type_args)));
        evaluate_builtin(builtin, &self.values(args, &params)?).ok()
    }
}

fn literal(written: &Literal, ty: &Ty) -> Option<Value> {
    Some(match (written, ty) {
        (Literal::Int(value), Ty::Int) => Value::Int(i64::try_from(*value).ok()?),
        (Literal::Int(value @ 0..), Ty::Nat) => Value::Int(i64::try_from(*value).ok()?),
        (Literal::Int(value), Ty::Byte) => Value::Byte(u8::try_from(*value).ok()?),
        (Literal::Float(bits), Ty::Float) => Value::Float(f64::from_bits(*bits)),
        (Literal::Bool(value), Ty::Bool) => Value::Bool(*value),
        (Literal::String(text), Ty::String) => Value::string(text.as_bytes()),
        (Literal::Unit, Ty::Unit) => Value::Unit,
        _ => return None,
    })
}

/// Notes what each type parameter in `pattern` stands for. `None` if `ty` has another form.
fn match_type(pattern: &Ty, ty: &Ty, type_args: &mut [Ty]) -> Option<()> {
    match (pattern, ty.unrefined()) {
        (Ty::Param(position, _), _) => *type_args.get_mut(*position as usize)? = ty.clone(),
        (Ty::Int | Ty::Nat, Ty::Int | Ty::Nat) => {}
        (Ty::Data(one, _), Ty::Data(other, _)) if one != other => return None,
        (_, ty) if std::mem::discriminant(pattern) != std::mem::discriminant(ty) => return None,
        (_, ty) => {
            for (pattern, part) in pattern.components().zip(ty.components()) {
                match_type(pattern, part, type_args)?;
            }
        }
    }
    Some(())
}
