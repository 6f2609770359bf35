//! The code and the description of each error that the type checker can find.

use vera_hir::resolve::QualifiedError;
use vera_hir::{Db, EntryKind, Name};
use vera_types::error::{
    BrokenRule, CalleeKind, ConstructorUse, Declared, ErrorKind, Reservation, Supplied,
};
use vera_types::{Ability, MAX_TYPE_DEPTH, MAX_TYPE_SIZE, Ty};

use super::description::{CodedDescription, coded};
use super::mismatch::mismatch;
use super::slots;
use crate::codes::DiagnosticCode::*;
use crate::diagnostic::Diagnostic;

pub(super) fn describe(db: &dyn Db, kind: &ErrorKind) -> CodedDescription {
    let show = |ty: &Ty| ty.display(db);
    match kind {
        ErrorKind::ImportPrivate { name, path } => coded(
            E150,
            format!("'{name}' is private to module '{path}', so it cannot be imported."),
        ),
        ErrorKind::ImportHelper { name, parent } => coded(
            E150,
            format!("'{name}' is a `where` helper of '{parent}', so it cannot be imported."),
        ),
        ErrorKind::ImportClash { what, name, first, second } => {
            let (code, what) = match what {
                Supplied::Function => (E155, "function"),
                Supplied::Type => (E156, "data type"),
                Supplied::Constructor => (E157, "constructor"),
            };
            coded(code, format!("Both '{first}' and '{second}' bring in a {what} named '{name}'."))
        }

        ErrorKind::MissingVisibility(name) => {
            (None, format!("'{name}' must be declared `public` or `private`."))
        }
        ErrorKind::Reserved(reservation, name) => reserved(*reservation, name),
        ErrorKind::Duplicate(what, name) => {
            coded(E184, format!("There is already {} named '{name}' here.", declared(*what)))
        }
        ErrorKind::SharedConstructor { name, owner } => {
            coded(E159, format!("'{name}' is already a constructor of '{owner}'."))
        }
        ErrorKind::CyclicAlias(cycle) => {
            let path: Vec<&str> =
                cycle.iter().chain(cycle.first()).map(|alias| alias.name(db).as_str()).collect();
            coded(E132, format!("This alias expands to itself: {}.", path.join(" -> ")))
        }
        ErrorKind::IrregularRecursion { data, occurrence } => coded(
            E129,
            format!(
                "'{}' recurs through {}, which wraps or reorders its type parameters.",
                data.name(db),
                show(occurrence)
            ),
        ),
        ErrorKind::UnknownAbility(name) => coded(E180, format!("No ability is named '{name}'.")),
        ErrorKind::UnknownConstrainedParam(name) => coded(
            E181,
            format!("The constraint is on '{name}', which this `forall` does not introduce."),
        ),

        ErrorKind::UnknownType(name) => coded(E136, format!("No type named '{name}' is in scope.")),
        ErrorKind::FloatTypeName => {
            (None, "There is no type 'Float'; the floating-point type is 'Float64'.".into())
        }
        ErrorKind::AliasArity { name, expected, found } => coded(
            E133,
            format!(
                "Alias '{name}' takes {}, but is given {found}.",
                count(*expected, "type argument")
            ),
        ),
        ErrorKind::BuiltinTakesNoArguments(name) => {
            coded(E134, format!("'{name}' takes no type arguments."))
        }
        ErrorKind::DataTakesNoArguments(name) => coded(
            E135,
            format!("Data type '{name}' has no type parameters, but is given type arguments."),
        ),
        ErrorKind::ZeroSizeElement { container, element } => {
            coded(E135, format!("{container} cannot hold {}, which has no size.", show(element)))
        }
        ErrorKind::TypeTooLarge => coded(
            E176,
            format!(
                "This type is too large: with its aliases expanded it has more than \
                 {MAX_TYPE_SIZE} parts or {MAX_TYPE_DEPTH} levels."
            ),
        ),
        ErrorKind::StoredRowVariable(name) => coded(
            E338,
            format!(
                "The row variable '{name}' means something only within one call, so a \
                 field or an effect cannot carry it."
            ),
        ),
        ErrorKind::UnknownEffect(name) => {
            coded(E338, format!("No effect named '{name}' is in scope."))
        }

        ErrorKind::UnboundSlot { slot, index, in_scope, nearest } => {
            slots::unbound(db, slot, *index, *in_scope, nearest)
        }
        ErrorKind::UnreadBinding { slot, reference, index } => {
            slots::unread(db, slot, *reference, *index)
        }
        ErrorKind::ZeroSizeSlot(slot) => {
            coded(E182, format!("A {slot} slot cannot be read, because its type has no size."))
        }
        ErrorKind::ZeroSizeLet(ty) => {
            coded(E183, format!("`let` cannot bind {}, which has no size.", show(ty)))
        }
        ErrorKind::ResultOutsideEnsures(slot) => {
            coded(E131, format!("@{slot}.result has a meaning only inside `ensures`."))
        }
        ErrorKind::WrongResultSlot { written, actual } => coded(
            E163,
            format!("This function's result is @{actual}.result, not @{written}.result."),
        ),
        ErrorKind::StateOutsideEnsures { old: true } => {
            coded(E174, "`old` has a meaning only inside `ensures`.")
        }
        ErrorKind::StateOutsideEnsures { old: false } => {
            coded(E175, "`new` has a meaning only inside `ensures`.")
        }
        ErrorKind::StateNotInRow { old, effect } => coded(
            E177,
            format!(
                "`{}` refers to {effect}, which is not among this function's effects.",
                if *old { "old" } else { "new" }
            ),
        ),
        ErrorKind::Hole { expected, fitting } => slots::hole(db, expected, fitting),

        ErrorKind::Mismatch { place, expected, found } => {
            mismatch(place, &show(expected), &show(found))
        }
        ErrorKind::NotNumeric(op, left, right) => coded(
            E140,
            format!(
                "`{}` works on Int, Nat and Float64, not on {} and {}.",
                op.symbol(),
                show(left),
                show(right)
            ),
        ),
        ErrorKind::MixedNumbers(op, left, right) => coded(
            E141,
            format!("`{}` cannot mix {} with {}.", op.symbol(), show(left), show(right)),
        ),
        ErrorKind::Incomparable(left, right) => coded(
            E142,
            format!(
                "The two sides, {} and {}, are not known to have one type.",
                show(left),
                show(right)
            ),
        ),
        ErrorKind::NotOrderable(op, left, right) => coded(
            E143,
            format!(
                "`{}` orders numbers, bytes and strings, not {} and {}.",
                op.symbol(),
                show(left),
                show(right)
            ),
        ),
        ErrorKind::NotNegatable(ty) => {
            coded(E147, format!("`-` negates Int, Nat and Float64, not {}.", show(ty)))
        }
        ErrorKind::NotInterpolable(ty) => coded(
            E148,
            format!(
                "A string can interpolate String, Int, Nat, Bool, Byte and Float64, but \
                 not {}.",
                show(ty)
            ),
        ),
        ErrorKind::NotIndexable(ty) => {
            coded(E161, format!("Only an array can be indexed, and this is {}.", show(ty)))
        }
        ErrorKind::LiteralOutOfRange(Ty::Byte) => {
            coded(E149, "This literal does not fit a Byte, which runs from 0 to 255.")
        }
        ErrorKind::LiteralOutOfRange(_) => coded(
            E149,
            format!(
                "This literal does not fit an Int, which runs from {} to {}.",
                i64::MIN,
                i64::MAX
            ),
        ),
        ErrorKind::BadMeasure(ty) => coded(
            E127,
            format!("A measure must be Int, Nat or a data type, and this one is {}.", show(ty)),
        ),
        ErrorKind::BadQuantifierIndex(ty) => {
            coded(E186, format!("A quantifier ranges over Int or Nat, not over {}.", show(ty)))
        }
        ErrorKind::BadQuantifierArity(found) => coded(
            E179,
            format!(
                "A quantifier's function takes the index alone, but this one has {}.",
                count(*found, "parameter")
            ),
        ),
        ErrorKind::BadQuantifierParam(ty) => coded(
            E179,
            format!("A quantifier's function takes a plain Int or Nat, not {}.", show(ty)),
        ),
        ErrorKind::BadQuantifierResult(ty) => {
            coded(E179, format!("A quantifier's function returns Bool, not {}.", show(ty)))
        }

        ErrorKind::UnknownFunction(name) if name == "resume" => {
            coded(E200, "`resume` can be called only directly in a handler's clause.")
        }
        ErrorKind::UnknownFunction(name) => {
            coded(E200, format!("No function named '{name}' is in scope."))
        }
        ErrorKind::HelperOutOfScope { name, parent } => coded(
            E178,
            format!(
                "'{name}' is a `where` helper of '{parent}', and can be called only from \
                 there."
            ),
        ),
        ErrorKind::UnknownOperation { owner, name } => coded(
            E220,
            format!("No effect or ability '{owner}' with an operation '{name}' is in scope."),
        ),
        ErrorKind::BadQualifiedCall { path, name, error } => match error {
            QualifiedError::NoModule => coded(
                E230,
                format!("This file imports no module '{path}' in which to find '{name}'."),
            ),
            QualifiedError::NotListed => {
                coded(E231, format!("The import of '{path}' does not list '{name}'."))
            }
            QualifiedError::Private => {
                coded(E232, format!("'{name}' is private to module '{path}'."))
            }
            QualifiedError::NoFunction => {
                coded(E233, format!("Module '{path}' has no function '{name}'."))
            }
        },
        ErrorKind::BareOperation { effect, name } => coded(
            E217,
            format!(
                "Outside a handler for {effect}, '{name}' must be written \
                 {effect}.{name}(...)."
            ),
        ),
        ErrorKind::Arity { callee_kind, name, expected, found } => {
            let (code, noun) = match callee_kind {
                CalleeKind::Function => (E201, "argument"),
                CalleeKind::EffectOperation => (E203, "argument"),
                CalleeKind::AbilityOperation => (E240, "argument"),
                CalleeKind::Constructor => (E212, "field"),
            };
            coded(code, format!("'{name}' takes {}, but is given {found}.", count(*expected, noun)))
        }
        ErrorKind::NotAFunction(ty) => coded(
            E202,
            format!("The first argument of 'apply_fn' must be a function, but it is {}.", show(ty)),
        ),
        ErrorKind::ConflictingTypeArgument { callee, param } => coded(
            E205,
            format!(
                "The arguments of '{callee}' do not settle on one type for {param}. If \
                 one is an empty map or set, give it a type with `let` first."
            ),
        ),
        ErrorKind::ZeroSizeTypeArgument { callee, param, argument } => coded(
            E206,
            format!(
                "'{callee}' reads a @{param} slot, so {param} cannot be {}, which has no \
                 size.",
                show(argument)
            ),
        ),
        ErrorKind::OperandLacks(Ability::Ord, ty) => {
            coded(E242, format!("'compare' orders numbers, bytes and strings, not {}.", show(ty)))
        }
        ErrorKind::OperandLacks(ability, ty) => coded(
            E243,
            format!(
                "Values of {} cannot be compared, because the type lacks {}.",
                show(ty),
                ability.name()
            ),
        ),
        ErrorKind::UninferredEffect { callee, effect } => coded(
            E622,
            format!(
                "'{callee}' performs {}, and nothing here decides the type at `?`.",
                effect.display(db)
            ),
        ),
        ErrorKind::InconsistentTypeArguments(rule) => coded(
            E622,
            format!("The type arguments here cannot be inferred: {}.", broken_rule(db, rule)),
        ),
        ErrorKind::InvalidCore(rule) => coded(
            E699,
            format!(
                "Internal error: the checker accepted this code, but {}.",
                broken_rule(db, rule)
            ),
        ),
        ErrorKind::UnmetConstraint { callee, ability, argument } => coded(
            E613,
            format!(
                "'{callee}' needs a type with {}, and {} lacks it.",
                ability.name(),
                show(argument)
            ),
        ),
        ErrorKind::SqlNotLiteral => {
            coded(E207, "This SQL text is not made of string literals alone.")
        }
        ErrorKind::SqlPlaceholderCount { placeholders, values } => coded(
            E208,
            format!(
                "The SQL has {}, but is given {}.",
                count(*placeholders, "placeholder"),
                count(*values, "value")
            ),
        ),
        ErrorKind::SqlNamedPlaceholder => coded(
            E209,
            "The SQL has a named or numbered placeholder; only a plain `?` can be \
                 bound.",
        ),

        ErrorKind::UnknownConstructor { name, usage, owner } => {
            let code = match usage {
                ConstructorUse::Call => E210,
                ConstructorUse::Nullary => E214,
                ConstructorUse::Pattern => E320,
                ConstructorUse::NullaryPattern => E322,
            };
            match owner {
                Some(owner) => coded(
                    code,
                    format!(
                        "'{name}' is a constructor of '{owner}', a type that this file does not \
                 import."
                    ),
                ),
                None => coded(code, format!("No constructor named '{name}' is in scope.")),
            }
        }
        ErrorKind::ConstructorTakesNothing(name) => {
            coded(E211, format!("'{name}' has no fields, so it takes no arguments."))
        }
        ErrorKind::ConstructorNeedsFields { name, fields } => {
            coded(E215, format!("'{name}' needs {} in parentheses.", count(*fields, "field")))
        }
        ErrorKind::EmptyTuple => coded(E216, "A tuple needs at least one component."),
        ErrorKind::PatternArity { name, expected, found } => coded(
            E321,
            format!("'{name}' has {}, but the pattern gives {found}.", count(*expected, "field")),
        ),
        ErrorKind::PatternMismatch { pattern, value } => coded(
            E314,
            format!("This pattern is for {}, but the value is {}.", show(pattern), show(value)),
        ),
        ErrorKind::RefutableLet(ty) => coded(
            E311,
            format!("`let` cannot take {} apart, because it has several constructors.", show(ty)),
        ),
        ErrorKind::NotExhaustive { scrutinee, missing } => match scrutinee.unrefined() {
            Ty::Bool => coded(E312, format!("No arm of this match covers {missing}.")),
            Ty::Data(..) | Ty::Tuple(_) => coded(
                E311,
                format!("No arm of this match on {} covers {missing}.", show(scrutinee)),
            ),
            _ => coded(
                E313,
                format!(
                    "Literals cannot cover {}, so this match needs a `_` or a binding arm.",
                    show(scrutinee)
                ),
            ),
        },
        ErrorKind::MatchTooComplex => coded(
            E311,
            "This match has too many combinations to test that it covers them all; \
                 end it with a `_` arm.",
        ),
        ErrorKind::UnreachableArm => {
            coded(E310, "An earlier arm matches everything, so this one never runs.")
        }

        ErrorKind::ImpureFunction(Some(name), row) => {
            coded(E122, format!("'{name}' is declared pure, but performs {}.", row.display(db)))
        }
        ErrorKind::ImpureFunction(None, row) => {
            coded(E122, format!("This closure is declared pure, but performs {}.", row.display(db)))
        }
        ErrorKind::EffectNotAllowed { callee, missing, allowed } => coded(
            E125,
            format!(
                "'{callee}' performs {}, but the code here has effects({}).",
                missing.display(db),
                allowed.display(db)
            ),
        ),
        ErrorKind::UnhandledOperation { callee, effect, operation } => coded(
            E125,
            format!(
                "'{callee}' performs {}, which is not in the row here, and the handler \
                 around it has no clause for '{operation}'.",
                effect.display(db)
            ),
        ),
        ErrorKind::EffectInPredicate { callee: Some(name), effects } => coded(
            E187,
            format!("A predicate must be pure, but '{name}' performs {}.", effects.display(db)),
        ),
        ErrorKind::EffectInPredicate { callee: None, effects } => coded(
            E187,
            format!("A predicate must be pure, but this closure performs {}.", effects.display(db)),
        ),
        ErrorKind::EagerAsync(row) => coded(
            W002,
            format!(
                "The argument of 'async' performs {}, whose order matters, so it runs at \
                 once.",
                row.display(db)
            ),
        ),
        ErrorKind::UnknownHandledEffect(name) => {
            coded(E330, format!("There is no effect named '{name}' to handle."))
        }
        ErrorKind::HandlerArity { effect, found } => coded(
            E337,
            format!("A handler for {effect} takes one type argument, but is given {found}."),
        ),
        ErrorKind::NoSuchOperation { effect, name } => {
            coded(E332, format!("'{name}' is not an operation of {}.", effect.display(db)))
        }
        ErrorKind::StateDiffersFromCell { declared, cell } => coded(
            E336,
            format!(
                "The handler's state is declared {}, but the effect's cell holds {}.",
                show(declared),
                show(cell)
            ),
        ),
        ErrorKind::UpdateWithoutState => {
            coded(E333, "`with` updates the handler's state, but this handler declares none.")
        }
        ErrorKind::UpdateOfOtherSlot { written, state } => {
            coded(E334, format!("`with` names @{written}, but the handler's state is @{state}."))
        }

        ErrorKind::MissingDecreases { function, callee } => {
            let how = if function == callee {
                "calls itself".into()
            } else {
                format!("recurses through '{}'", callee.name(db))
            };
            coded(
                E137,
                format!(
                    "'{}' {how}, so it needs a `decreases` clause or the Diverge effect.",
                    function.name(db)
                ),
            )
        }
        ErrorKind::GhostCall(callee) => coded(
            E192,
            format!(
                "'{}' is ghost, so only a specification or a lemma may call it.",
                callee.name(db)
            ),
        ),
        ErrorKind::ImpureGhost(function) => {
            coded(E193, format!("'{}' is ghost, so it must be pure.", function.name(db)))
        }
        ErrorKind::CircularContract(callee) => coded(
            E138,
            format!("Calling '{}' here leads back to this very predicate.", callee.name(db)),
        ),
    }
}

/// Explains the errors that the catalogue of codes does not.
pub(super) fn explain(diagnostic: Diagnostic, kind: &ErrorKind) -> Diagnostic {
    let (rationale, fix, spec_ref) = match kind {
        ErrorKind::MissingVisibility(_) => (
            "There is no default: each top-level function and data type says who may use it.",
            "Write `public` before the declaration to export it, or `private` to keep it here.",
            "Chapter 8, Section 8.4 \"Visibility\"",
        ),
        ErrorKind::FloatTypeName => (
            "Each type has one name, and that of the IEEE 754 double says its width.",
            "Write `Float64`.",
            "Chapter 2, Section 2.2 \"Primitive Types\"",
        ),
        ErrorKind::TypeTooLarge => (
            "Aliases and generic calls can double a type at each step, so its size has a limit.",
            "Declare a part of it as a `data` type, which is never expanded.",
            "Chapter 2, Section 2.4 \"Algebraic Data Types (ADTs)\"",
        ),
        _ => return diagnostic,
    };
    diagnostic.with_rationale(rationale).with_fix(fix).with_spec_ref(spec_ref)
}

fn reserved(reservation: Reservation, name: &Name) -> CodedDescription {
    let (code, reason) = match reservation {
        Reservation::BuiltinFunction => (E151, "is a built-in function"),
        Reservation::BuiltinEffect => (E152, "is a built-in effect"),
        Reservation::Keyword => (E153, "is a keyword"),
        Reservation::Prefix => (E154, "starts as the prelude's internal names do"),
        Reservation::BuiltinType => (E158, "is a built-in type"),
        Reservation::BuiltinAbility => (E185, "is a built-in ability"),
        Reservation::BuiltinAbilityOperation => (E185, "is an operation of a built-in ability"),
    };
    coded(code, format!("'{name}' {reason}, so a program cannot take that name."))
}

fn declared(what: Declared) -> &'static str {
    match what {
        Declared::Item(EntryKind::Function) => "a function",
        Declared::Item(EntryKind::Data | EntryKind::Alias) => "a type",
        Declared::Item(EntryKind::Effect) => "an effect",
        Declared::Item(EntryKind::Ability) => "an ability",
        Declared::Constructor => "a constructor",
        Declared::TypeParam => "a type parameter",
        Declared::Operation => "an operation",
        Declared::HandlerClause => "a clause",
    }
}

/// A clause that says how the core breaks a rule.
fn broken_rule(db: &dyn Db, rule: &BrokenRule) -> String {
    match rule {
        BrokenRule::IncompleteType(ty) => format!("the type {} is incomplete", ty.display(db)),
        BrokenRule::Mismatch { expected, found } => {
            let (expected, found) = (expected.display(db), found.display(db));
            format!("a value of type {found} stands where {expected} is needed")
        }
        BrokenRule::EscapingEffect(effect) => {
            format!("{} is neither handled nor in the row", effect.display(db))
        }
        BrokenRule::Malformed(fault) => (*fault).to_owned(),
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
