//! The built-ins whose last argument is a function. Their loops are compiled, so that the function
//! runs on the machine's stack.

use vera_types::core::ExprId;
use vera_types::{Builtin, FnTy};

use super::{Compiler, Jumps};
use crate::Value;
use crate::native::Kind;
use crate::program::{Op, Register, add};
use crate::value::prelude;

impl Compiler<'_> {
    /// The arguments are at the top of the window, from `args`.
    pub(super) fn iterate(
        &mut self,
        id: ExprId,
        builtin: Builtin,
        ty: &FnTy,
        args: Register,
        to: Register,
    ) {
        use Builtin::*;
        let function = self.scope.top - 1;
        if matches!(
            builtin,
            ArrayAll | ArrayAny | ArrayFilter | ArrayFind | ArrayFold | ArrayMap | ArrayMapi
        ) {
            return self.traverse(id, builtin, ty, args, to);
        }
        self.emit(Op::Iterate { builtin, args, count: function - args });
        let passed = self.allocate(ty.params.len() as u32 + 1);
        let start = self.emit(Op::Advance { args: passed, target: 0 });
        self.apply_checked(id, function, ty, passed, passed);
        self.emit(Op::Repeat { target: start });
        self.patch_jumps([start]);
        self.emit(Op::Copy { to, from: passed });
    }

    /// A pass over `array`, from its first element.
    fn traverse(&mut self, id: ExprId, builtin: Builtin, ty: &FnTy, array: Register, to: Register) {
        use Builtin::*;
        let function = self.scope.top - 1;
        let (length, result) = (self.allocate(1), self.allocate(1));
        self.emit(Op::Builtin { builtin: ArrayLength, to: length, args: array, count: 1 });
        match builtin {
            ArrayFold => _ = self.emit(Op::Copy { to: result, from: array + 1 }),
            ArrayAll | ArrayAny => self.constant(result, Value::Bool(builtin == ArrayAll)),
            ArrayFind => self.constant(result, prelude::option(None)),
            _ => _ = self.emit(Op::Array { to: result, args: result, count: 0 }),
        }

        let element_position = u32::from(builtin == ArrayFold);
        let kind = ty.params.get(element_position as usize).map_or(Kind::Any, Kind::of);
        let mut decided = Jumps::new();
        self.count_up_to(length, |compiler, index| {
            let load_element = |compiler: &mut Self, to| {
                let load = compiler.emit(Op::Index { to, array, index });
                compiler.program.results.insert(load, kind);
            };
            let passed = compiler.allocate(ty.params.len() as u32 + 1);
            load_element(compiler, passed + element_position);
            match builtin {
                ArrayFold => _ = compiler.emit(Op::Copy { to: passed, from: result }),
                ArrayMapi => _ = compiler.emit(Op::Copy { to: passed + 1, from: index }),
                _ => {}
            }
            compiler.apply_checked(id, function, ty, passed, passed);

            let passed_over = match builtin {
                ArrayFold | ArrayMap | ArrayMapi => None,
                _ => Some(compiler.jump_if(passed, builtin == ArrayAll)),
            };
            if matches!(builtin, ArrayFilter | ArrayFind) {
                load_element(compiler, passed);
            }
            let op = match builtin {
                ArrayFold | ArrayAll | ArrayAny => Op::Copy { to: result, from: passed },
                ArrayFind => {
                    let tag = add(&mut compiler.program.tags, prelude::SOME);
                    Op::Construct { to: result, tag, args: passed, count: 1 }
                }
                _ => Op::Push { array: result, from: passed },
            };
            compiler.emit(op);
            if matches!(builtin, ArrayAll | ArrayAny | ArrayFind) {
                decided.push(compiler.jump());
            }
            compiler.patch_jumps(passed_over);
        });
        self.patch_jumps(decided);
        self.emit(Op::Copy { to, from: result });
    }
}
