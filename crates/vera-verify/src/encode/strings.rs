//! Strings, as sequences of bytes.

use vera_hir::Site;
use vera_smt::{Op, Sort, Term};
use vera_types::{Builtin, Ty};

use super::facts::RuntimeCheck;
use super::symbols::Uninterpreted;
use super::{Encoder, FactOrigin, SymbolicValue, lowest_fidelity};
use crate::limit::MAX_STRING_BYTES;
use crate::obligation::{CheckKind, Fidelity};
use crate::type_structure;

impl Encoder<'_> {
    pub(super) fn string_builtin(
        &mut self,
        builtin: Builtin,
        args: &[SymbolicValue],
        ty: &Ty,
    ) -> Option<SymbolicValue> {
        let core = |term: Term| SymbolicValue::new(term, ty.clone(), lowest_fidelity(args));
        let modelled = |term: Term| core(term).limited_to(Fidelity::Modelled);
        let terms: Vec<Term> = args.iter().map(|arg| arg.term).collect();
        Some(match (builtin, &terms[..]) {
            (Builtin::StringLength, &[text]) if self.terms.is_literal(text) => {
                core(self.byte_length(text))
            }
            (Builtin::StringLength, &[text]) => modelled(self.byte_length(text)),
            (Builtin::StringConcat, &[first, second]) => modelled(self.concatenate(first, second)),
            (Builtin::StringContains, &[text, part]) => {
                core(self.relate(Op::StringContains, text, part, |text, part| {
                    part.is_empty() || text.windows(part.len()).any(|window| window == part)
                }))
            }
            (Builtin::StringStartsWith, &[text, part]) => {
                core(self.relate(Op::StringStartsWith, text, part, <[u8]>::starts_with))
            }
            (Builtin::StringEndsWith, &[text, part]) => {
                core(self.relate(Op::StringEndsWith, text, part, <[u8]>::ends_with))
            }
            // The substring from start, of length max(min(end, n) - start, 0)
            (Builtin::StringSlice, &[text, start, end]) => {
                let whole = self.byte_length(text);
                let end = self.least(end, whole);
                let length = self.distance(start, end);
                let slice = self.terms.apply(Op::StringSubstring, &[text, start, length]);
                self.assume_byte_length(slice, length);
                modelled(slice)
            }
            // The byte at the index;  assume 0 <= it <= 255
            (Builtin::StringCharCode, [_, _]) => {
                let code = self.terms.apply(Op::StringCodeAt, &terms);
                self.assume_type(&SymbolicValue::new(code, Ty::Byte, Fidelity::Modelled));
                modelled(code)
            }
            // Only the length is known, which is that of the argument.
            (
                Builtin::StringUpper
                | Builtin::StringLower
                | Builtin::StringReverse
                | Builtin::CharToUpper
                | Builtin::CharToLower,
                &[text],
            ) => {
                let (result, length) =
                    (self.modelled_result(builtin, args, ty), self.byte_length(text));
                self.assume_byte_length(result.term, length);
                result
            }
            // One element for each byte
            (Builtin::StringChars | Builtin::StringToBytes, &[text]) => {
                let length = self.byte_length(text);
                self.with_length(builtin, args, ty, length)
            }
            (
                Builtin::ToString
                | Builtin::IntToString
                | Builtin::NatToString
                | Builtin::BoolToString
                | Builtin::ByteToString
                | Builtin::FloatToString,
                [_],
            ) => self.shown(&args[0]),
            _ => return None,
        })
    }

    fn relate(&mut self, op: Op, text: Term, part: Term, fold: fn(&[u8], &[u8]) -> bool) -> Term {
        match self.terms.as_string(text).zip(self.terms.as_string(part)) {
            Some((text, part)) => self.terms.bool(fold(text, part)),
            None => self.terms.apply(op, &[text, part]),
        }
    }

    pub(super) fn byte_length(&mut self, text: Term) -> Term {
        if let Some(bytes) = self.terms.as_string(text) {
            return self.terms.int(bytes.len() as i64);
        }
        let length = self.terms.apply(Op::StringLength, &[text]);
        self.assume_type(&SymbolicValue::new(length, Ty::Nat, Fidelity::Modelled));
        length
    }

    /// Said outright, since the warm lane knows nothing of strings.
    fn assume_byte_length(&mut self, text: Term, length: Term) {
        let actual = self.byte_length(text);
        let equal = self.terms.same(actual, length);
        self.assume(equal, FactOrigin::Derived);
    }

    pub(super) fn concatenate(&mut self, first: Term, second: Term) -> Term {
        match (self.terms.as_string(first), self.terms.as_string(second)) {
            (Some([]), _) => second,
            (_, Some([])) => first,
            (Some(a), Some(b)) if a.len() + b.len() <= MAX_STRING_BYTES => {
                self.terms.string(&[a, b].concat())
            }
            _ => {
                let joined = self.terms.apply(Op::StringConcat, &[first, second]);
                let lengths = [first, second].map(|part| self.byte_length(part));
                let total = self.terms.add(lengths[0], lengths[1]);
                self.assume_byte_length(joined, total);
                joined
            }
        }
    }

    // show(v):  assert every float in v is printable
    pub(super) fn show(&mut self, value: &SymbolicValue, site: Site) -> SymbolicValue {
        let ty = type_structure::erase(&value.ty);
        if ty == Ty::Float {
            self.assert_printable(value, site);
        } else if type_structure::may_hold(self.db, &ty, |ty| {
            matches!(ty, Ty::Float | Ty::Param(..))
        }) {
            let claim = self.fresh_condition();
            self.assert_then_assume(RuntimeCheck::at(
                site,
                CheckKind::FloatToIntDomain,
                claim,
                Fidelity::Unmodelled,
            ));
        }
        self.shown(value)
    }

    /// The text of a value that can be shown.
    fn shown(&mut self, value: &SymbolicValue) -> SymbolicValue {
        let ty = type_structure::erase(&value.ty);
        let modelled = |term: Term| {
            SymbolicValue::new(term, Ty::String, value.fidelity.limited_to(Fidelity::Modelled))
        };
        match (&ty, self.terms.as_int(value.term)) {
            (Ty::String, _) => return modelled(value.term),
            (Ty::Int, Some(number)) => {
                return modelled(self.terms.string(number.to_string().as_bytes()));
            }
            (Ty::Bool, _) => {
                let (yes, no) = (self.terms.string(b"true"), self.terms.string(b"false"));
                return modelled(self.choose(Sort::String, value.term, yes, no));
            }
            _ => {}
        }
        let shown =
            self.opaque(Uninterpreted::Show(ty.clone()), std::slice::from_ref(value), &Ty::String);
        if ty == Ty::Int {
            let length = self.byte_length(shown.term);
            let digits = self.terms.between(1, length, i64::MIN.to_string().len() as i64);
            self.assume(digits, FactOrigin::Derived);
            self.note_builtin_call(Builtin::ToString, std::slice::from_ref(value));
        }
        shown
    }
}
