//! Turns the syntax tree into the abstract tree, with the reference's names, fields and spans.

use vera_syntax::ast::{self, AstNode, Expr, LiteralValue, Pattern, Stmt, StringPart, Type};
use vera_syntax::{LineIndex, Parse, SyntaxKind as K, SyntaxNode, SyntaxToken, TextRange};

use super::tree::AstValue;

type AstFields = Vec<(&'static str, AstValue)>;

pub(super) fn program(parse: &Parse) -> AstValue {
    let builder = AstBuilder { lines: LineIndex::new(&parse.syntax().to_string()) };
    let (mut module, mut imports, mut declarations) = (AstValue::Null, Vec::new(), Vec::new());
    for item in parse.tree().items() {
        let value = builder.item(&item);
        let visibility = match item {
            ast::Item::Module(_) => {
                module = value;
                continue;
            }
            ast::Item::Import(_) => {
                imports.push(value);
                continue;
            }
            _ => item.syntax().first_token(),
        };
        let visibility = visibility.filter(|it| matches!(it.kind(), K::PublicKw | K::PrivateKw));
        let span = builder.span(item.syntax().text_range());
        let fields = vec![("span", span), ("visibility", name(visibility)), ("decl", value)];
        declarations.push(AstValue::Node("TopLevelDecl", fields));
    }
    let range = parse.syntax().children().map(|item| item.text_range()).reduce(TextRange::cover);
    let fields = vec![
        ("span", range.map_or(AstValue::Null, |range| builder.span(range))),
        ("module", module),
        ("imports", AstValue::List(imports)),
        ("declarations", AstValue::List(declarations)),
    ];
    AstValue::Node("Program", fields)
}

struct AstBuilder {
    lines: LineIndex,
}

/// Declarations.
impl AstBuilder {
    fn item(&self, item: &ast::Item) -> AstValue {
        let declared = |token, params| vec![("name", name(token)), ("type_params", params)];
        let operations = |mut fields: AstFields, ops: Vec<ast::OpDecl>| {
            fields.push(("operations", list(ops.into_iter(), |op| self.operation(&op))));
            fields
        };
        let (kind, fields) = match item {
            ast::Item::Fn(it) => return self.function(it),
            ast::Item::Module(it) => ("ModuleDecl", vec![("path", path(it.path()))]),
            ast::Item::Import(it) => {
                let imported = optional(it.list(), |list| names(list.names()));
                ("ImportDecl", vec![("path", path(it.path())), ("names", imported)])
            }
            ast::Item::Data(it) => {
                let mut fields = declared(it.name(), non_empty(names(it.type_params())));
                let constructors = list(it.constructors(), |it| {
                    let types = non_empty(self.types(it.fields()));
                    self.node(
                        "Constructor",
                        it.syntax(),
                        vec![("name", name(it.name())), ("fields", types)],
                    )
                });
                fields.push(("invariant", self.expr(it.invariant().and_then(|it| it.expr()))));
                fields.push(("constructors", constructors));
                ("DataDecl", fields)
            }
            ast::Item::TypeAlias(it) => {
                let mut fields = declared(it.name(), non_empty(names(it.type_params())));
                fields.push(("type_expr", self.ty(it.ty())));
                ("TypeAliasDecl", fields)
            }
            ast::Item::Effect(it) => {
                let fields = declared(it.name(), non_empty(names(it.type_params())));
                ("EffectDecl", operations(fields, it.ops().collect()))
            }
            ast::Item::Ability(it) => {
                let fields = declared(it.name(), non_empty(names(it.type_params())));
                ("AbilityDecl", operations(fields, it.ops().collect()))
            }
        };
        self.node(kind, item.syntax(), fields)
    }

    fn operation(&self, op: &ast::OpDecl) -> AstValue {
        let [(_, params), result] = self.signature(op.signature());
        self.node(
            "OpDecl",
            op.syntax(),
            vec![("name", name(op.name())), ("param_types", params), result],
        )
    }

    fn function(&self, it: &ast::FnDecl) -> AstValue {
        let constraints = list(it.constraints(), |it| {
            let fields =
                vec![("ability_name", name(it.ability())), ("type_var", name(it.type_var()))];
            self.node("AbilityConstraint", it.syntax(), fields)
        });
        let [params, result] = self.signature(it.signature());
        let labels = it.signature().as_ref().map(crate::labels);
        let (param_labels, result_label) =
            labels.map(|it| (it.params, it.result)).unwrap_or_default();
        let fields = vec![
            ("name", name(it.name())),
            ("forall_vars", non_empty(names(it.type_params()))),
            ("forall_constraints", non_empty(constraints)),
            params,
            result,
            ("contracts", list(it.contracts(), |contract| self.contract(&contract))),
            ("effect", self.row(it.effects())),
            ("body", self.expr(it.body())),
            ("where_fns", non_empty(list(it.helpers(), |helper| self.function(&helper)))),
            (
                "param_annotations",
                list(param_labels.into_iter(), |it| optional(it, AstValue::Text)),
            ),
            ("return_annotation", optional(result_label, AstValue::Text)),
            ("where_span", optional(it.where_block(), |it| self.span(it.syntax().text_range()))),
        ];
        self.node("FnDecl", it.syntax(), fields)
    }

    fn contract(&self, contract: &ast::Contract) -> AstValue {
        let (kind, field) = match contract {
            ast::Contract::Requires(it) => ("Requires", ("expr", self.expr(it.expr()))),
            ast::Contract::Ensures(it) => ("Ensures", ("expr", self.expr(it.expr()))),
            ast::Contract::Decreases(it) => ("Decreases", ("exprs", self.exprs(it.exprs()))),
        };
        self.node(kind, contract.syntax(), vec![field])
    }
}

/// Types and effects.
impl AstBuilder {
    fn ty(&self, ty: Option<Type>) -> AstValue {
        let Some(ty) = ty else { return AstValue::Null };
        let (kind, fields) = match &ty {
            Type::Named(it) => {
                ("NamedType", vec![("name", name(it.name())), self.type_args(it.args())])
            }
            Type::Fn(it) => {
                let [params, result] = self.signature(it.signature());
                ("FnType", vec![params, result, ("effect", self.row(it.effects()))])
            }
            Type::Refinement(it) => (
                "RefinementType",
                vec![("base_type", self.ty(it.base())), ("predicate", self.expr(it.predicate()))],
            ),
        };
        self.node(kind, ty.syntax(), fields)
    }

    fn types(&self, types: impl Iterator<Item = Type>) -> AstValue {
        list(types, |ty| self.ty(Some(ty)))
    }

    fn type_args(&self, types: impl Iterator<Item = Type>) -> (&'static str, AstValue) {
        ("type_args", non_empty(self.types(types)))
    }

    fn signature(&self, signature: Option<ast::Signature>) -> [(&'static str, AstValue); 2] {
        let params = self.types(signature.iter().flat_map(ast::Signature::params));
        [("params", params), ("return_type", self.ty(signature.and_then(|it| it.return_type())))]
    }

    /// A row spans `pure` or `<...>`, without the word `effects`.
    fn row(&self, clause: Option<ast::EffectClause>) -> AstValue {
        let Some(clause) = clause else { return AstValue::Null };
        let parts = clause.syntax().children_with_tokens();
        let row = parts.filter(|part| matches!(part.kind(), K::PureKw | K::Lt | K::Gt));
        let range = row.map(|part| part.text_range()).reduce(TextRange::cover);
        let span = ("span", optional(range, |range| self.span(range)));
        if clause.is_pure() {
            return AstValue::Node("PureEffect", vec![span]);
        }
        let effects = list(clause.effects(), |effect| self.effect(Some(effect)));
        AstValue::Node("EffectSet", vec![span, ("effects", effects)])
    }

    fn effect(&self, effect: Option<ast::EffectRef>) -> AstValue {
        let Some(it) = effect else { return AstValue::Null };
        let mut fields = vec![("name", name(it.name())), self.type_args(it.args())];
        let Some(module) = it.qualifier() else {
            return self.node("EffectRef", it.syntax(), fields);
        };
        fields.insert(0, ("module", name(Some(module))));
        self.node("QualifiedEffectRef", it.syntax(), fields)
    }
}

/// Expressions, statements and patterns.
impl AstBuilder {
    fn expr(&self, expr: Option<impl Into<Expr>>) -> AstValue {
        let expr = expr.map(Into::into).and_then(Expr::without_parens);
        let Some((expr, (kind, fields))) = expr.and_then(|it| Some((it.clone(), self.parts(it)?)))
        else {
            return AstValue::Null;
        };
        self.node(kind, expr.syntax(), fields)
    }

    fn exprs(&self, exprs: impl Iterator<Item = Expr>) -> AstValue {
        list(exprs, |expr| self.expr(Some(expr)))
    }

    fn parts(&self, expr: Expr) -> Option<(&'static str, AstFields)> {
        Some(match expr {
            Expr::Paren(it) => self.parts(it.expr()?)?,
            Expr::Literal(it) => literal(&it, ["IntLit", "FloatLit", "BoolLit", "StringLit"])?,
            Expr::Unit(_) => ("UnitLit", Vec::new()),
            Expr::Hole(_) => ("HoleExpr", Vec::new()),
            Expr::Interpolated(it) => {
                ("InterpolatedString", vec![("parts", self.string_parts(&it))])
            }
            Expr::Slot(it) => {
                let mut fields = self.slot_type(it.ty()?)?;
                fields.push(("index", AstValue::Int(it.index_token()?.text().to_owned())));
                ("SlotRef", fields)
            }
            Expr::Result(it) => ("ResultRef", self.slot_type(it.ty()?)?),
            Expr::Call(it) => {
                ("FnCall", vec![("name", name(it.name())), ("args", self.exprs(it.args()))])
            }
            Expr::Constructor(it) if it.arg_list().is_none() => {
                ("NullaryConstructor", vec![("name", name(it.name())), ("owner", AstValue::Null)])
            }
            Expr::Constructor(it) => (
                "ConstructorCall",
                vec![("name", name(it.name())), ("args", self.exprs(it.args()))],
            ),
            Expr::QualifiedCall(it) => {
                let (qualifier, args) = (name(it.qualifier()), self.exprs(it.args()));
                (
                    "QualifiedCall",
                    vec![("qualifier", qualifier), ("name", name(it.name())), ("args", args)],
                )
            }
            Expr::ModuleCall(it) => {
                let args = self.exprs(it.args());
                (
                    "ModuleCall",
                    vec![("path", path(it.path())), ("name", name(it.name())), ("args", args)],
                )
            }
            Expr::Pipe(it) => self.pipe(&it)?,
            Expr::Closure(it) => {
                let [params, result] = self.signature(it.signature());
                let (effect, body) = (self.row(it.effects()), self.expr(it.body()));
                ("AnonFn", vec![params, result, ("effect", effect), ("body", body)])
            }
            Expr::If(it) => {
                let fields = vec![
                    ("condition", self.expr(it.condition())),
                    ("then_branch", self.expr(it.then_branch())),
                    ("else_branch", self.expr(it.else_branch())),
                ];
                ("IfExpr", fields)
            }
            Expr::Match(it) => {
                let arms = list(it.arms(), |arm| {
                    let pattern = optional(arm.pattern(), |pattern| self.pattern(&pattern));
                    self.node(
                        "MatchArm",
                        arm.syntax(),
                        vec![("pattern", pattern), ("body", self.expr(arm.body()))],
                    )
                });
                ("MatchExpr", vec![("scrutinee", self.expr(it.scrutinee())), ("arms", arms)])
            }
            Expr::Block(it) => {
                let statements = list(it.statements(), |statement| self.statement(&statement));
                ("Block", vec![("statements", statements), ("expr", self.expr(it.tail()))])
            }
            Expr::Handle(it) => ("HandleExpr", self.handler(&it)),
            Expr::Array(it) => ("ArrayLit", vec![("elements", self.exprs(it.elements()))]),
            Expr::Index(it) => (
                "IndexExpr",
                vec![("collection", self.expr(it.base())), ("index", self.expr(it.index()))],
            ),
            Expr::Unary(it) => {
                ("UnaryExpr", vec![operator(it.syntax())?, ("operand", self.expr(it.operand()))])
            }
            Expr::Binary(it) => {
                let (left, right) = (self.expr(it.lhs()), self.expr(it.rhs()));
                ("BinaryExpr", vec![operator(it.syntax())?, ("left", left), ("right", right)])
            }
            Expr::Old(it) => ("OldExpr", vec![("effect_ref", self.effect(it.effect()))]),
            Expr::New(it) => ("NewExpr", vec![("effect_ref", self.effect(it.effect()))]),
            Expr::Assert(it) => ("AssertExpr", vec![("expr", self.expr(it.expr()))]),
            Expr::Assume(it) => ("AssumeExpr", vec![("expr", self.expr(it.expr()))]),
            Expr::Quantifier(it) => {
                let fields = vec![
                    ("binding_type", self.ty(it.ty())),
                    ("domain", self.expr(it.bound())),
                    ("predicate", self.expr(it.predicate())),
                ];
                match it.quantifier() {
                    ast::Quantifier::Forall => ("ForallExpr", fields),
                    ast::Quantifier::Exists => ("ExistsExpr", fields),
                }
            }
        })
    }

    /// The call of the stage, with the piped value as its first argument.
    fn pipe(&self, pipe: &ast::PipeExpr) -> Option<(&'static str, AstFields)> {
        let stage = pipe.rhs()?;
        let span = self.span(ast::location(stage.syntax()));
        let (kind, mut fields) = self.parts(stage)?;
        if let Some((_, AstValue::List(args))) = fields.iter_mut().find(|(name, _)| *name == "args")
        {
            args.insert(0, self.expr(pipe.lhs()));
        }
        fields.extend([("piped", AstValue::Bool(true)), ("stage_span", span)]);
        Some((kind, fields))
    }

    fn slot_type(&self, ty: Type) -> Option<AstFields> {
        let Type::Named(ty) = ty else { return None };
        Some(vec![("type_name", name(ty.name())), self.type_args(ty.args())])
    }

    /// Text and expressions in turn, with text, perhaps empty, at both ends.
    fn string_parts(&self, string: &ast::InterpolatedString) -> AstValue {
        let (mut parts, mut text) = (Vec::new(), String::new());
        for part in string.parts() {
            match part {
                StringPart::Text(more) => text += &more,
                StringPart::Interpolation(it) => {
                    parts.extend([AstValue::Text(std::mem::take(&mut text)), self.expr(it.expr())]);
                }
            }
        }
        parts.push(AstValue::Text(text));
        AstValue::List(parts)
    }

    fn handler(&self, it: &ast::HandleExpr) -> AstFields {
        let state = optional(it.state(), |it| {
            let fields =
                vec![("type_expr", self.ty(it.ty())), ("init_expr", self.expr(it.value()))];
            self.node("HandlerState", it.syntax(), fields)
        });
        let clauses = list(it.clauses(), |it| {
            let update = |it: ast::StateUpdate| {
                AstValue::List(vec![self.ty(it.ty()), self.expr(it.value())])
            };
            let fields = vec![
                ("op_name", name(it.name())),
                ("params", self.types(it.params())),
                ("body", self.expr(it.body())),
                ("state_update", optional(it.state_update(), update)),
            ];
            self.node("HandlerClause", it.syntax(), fields)
        });
        let (effect, body) = (self.effect(it.effect()), self.expr(it.body()));
        vec![("effect", effect), ("state", state), ("clauses", clauses), ("body", body)]
    }

    fn statement(&self, statement: &Stmt) -> AstValue {
        let (kind, fields) = match statement {
            Stmt::Let(it) => {
                ("LetStmt", vec![("type_expr", self.ty(it.ty())), ("value", self.expr(it.value()))])
            }
            Stmt::Destructure(it) => {
                let fields = vec![
                    ("constructor", name(it.name())),
                    ("type_bindings", self.types(it.types())),
                    ("value", self.expr(it.value())),
                ];
                ("LetDestruct", fields)
            }
            Stmt::Expr(it) => ("ExprStmt", vec![("expr", self.expr(it.expr()))]),
        };
        self.node(kind, statement.syntax(), fields)
    }

    fn pattern(&self, pattern: &Pattern) -> AstValue {
        let parts = match pattern {
            Pattern::Constructor(it) if it.fields().next().is_none() => {
                Some(("NullaryPattern", vec![("name", name(it.name()))]))
            }
            Pattern::Constructor(it) => {
                let fields = list(it.fields(), |field| self.pattern(&field));
                Some((
                    "ConstructorPattern",
                    vec![("name", name(it.name())), ("sub_patterns", fields)],
                ))
            }
            Pattern::Wildcard(_) => Some(("WildcardPattern", Vec::new())),
            Pattern::Binding(it) => Some(("BindingPattern", vec![("type_expr", self.ty(it.ty()))])),
            Pattern::Literal(it) => it.literal().and_then(|it| {
                literal(&it, ["IntPattern", "FloatPattern", "BoolPattern", "StringPattern"])
            }),
        };
        optional(parts, |(kind, fields)| self.node(kind, pattern.syntax(), fields))
    }

    fn node(&self, kind: &'static str, syntax: &SyntaxNode, mut fields: AstFields) -> AstValue {
        fields.insert(0, ("span", self.span(ast::location(syntax))));
        AstValue::Node(kind, fields)
    }

    fn span(&self, range: TextRange) -> AstValue {
        AstValue::Span(self.lines.line_col(range.start()), self.lines.line_col(range.end()))
    }
}

fn literal(
    literal: &ast::Literal,
    [int, float, boolean, string]: [&'static str; 4],
) -> Option<(&'static str, AstFields)> {
    let (kind, value) = match literal.value()? {
        LiteralValue::Int(_) => (int, AstValue::Int(literal.syntax().to_string())),
        LiteralValue::Float(value) => (float, AstValue::Float(value)),
        LiteralValue::Bool(value) => (boolean, AstValue::Bool(value)),
        LiteralValue::String(value) => (string, AstValue::Text(value)),
    };
    Some((kind, vec![("value", value)]))
}

fn operator(node: &SyntaxNode) -> Option<(&'static str, AstValue)> {
    let symbol = node.children_with_tokens().find_map(|child| child.kind().text())?;
    Some(("op", AstValue::Operator(symbol.to_owned())))
}

fn name(token: Option<SyntaxToken>) -> AstValue {
    optional(token, |token| AstValue::Text(token.text().to_owned()))
}

fn names(tokens: impl Iterator<Item = SyntaxToken>) -> AstValue {
    list(tokens, |token| name(Some(token)))
}

fn path(path: Option<ast::ModulePath>) -> AstValue {
    optional(path, |path| names(path.segments()))
}

fn optional<T>(part: Option<T>, value: impl FnOnce(T) -> AstValue) -> AstValue {
    part.map_or(AstValue::Null, value)
}

fn list<T>(parts: impl Iterator<Item = T>, value: impl FnMut(T) -> AstValue) -> AstValue {
    AstValue::List(parts.map(value).collect())
}

fn non_empty(value: AstValue) -> AstValue {
    match value {
        AstValue::List(items) if items.is_empty() => AstValue::Null,
        value => value,
    }
}
