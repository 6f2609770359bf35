//! The kinds of token and node in the tree, and rowan's types bound to them.

macro_rules! syntax_kinds {
    (
        keywords { $($keyword:ident $keyword_text:literal)* }
        symbols { $($symbol:ident $symbol_text:literal)* }
        others { $($(#[$doc:meta])* $other:ident)* }
    ) => {
        /// What a token or a node is.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u16)]
        pub enum SyntaxKind {
            $($keyword,)* $($symbol,)* $($(#[$doc])* $other,)*
        }

        impl SyntaxKind {
            pub(crate) const ALL: &[Self] = &[$(Self::$keyword,)* $(Self::$symbol,)* $(Self::$other,)*];

            /// The spelling of a keyword or a symbol.
            pub fn text(self) -> Option<&'static str> {
                match self {
                    $(Self::$keyword => Some($keyword_text),)*
                    $(Self::$symbol => Some($symbol_text),)*
                    _ => None,
                }
            }

            /// The keyword spelt `word`. Keywords are contextual: where the grammar wants
            /// a name and not that keyword, the tree holds a [`Self::LowerIdent`].
            pub fn from_keyword(word: &str) -> Option<Self> {
                match word {
                    $($keyword_text => Some(Self::$keyword),)*
                    _ => None,
                }
            }

            /// Whether it is a word with a meaning of its own in some place.
            pub fn is_keyword(self) -> bool {
                matches!(self, $(Self::$keyword)|*)
            }
        }
    };
}

syntax_kinds! {
    keywords {
        AbilityKw "ability" AssertKw "assert" AssumeKw "assume" DataKw "data"
        DecreasesKw "decreases" EffectKw "effect" EffectsKw "effects" ElseKw "else"
        EnsuresKw "ensures" ExistsKw "exists" FalseKw "false" FnKw "fn" ForallKw "forall"
        HandleKw "handle" IfKw "if" ImportKw "import" InKw "in" InvariantKw "invariant"
        LetKw "let" MatchKw "match" ModuleKw "module" NewKw "new" OldKw "old" OpKw "op"
        PrivateKw "private" PublicKw "public" PureKw "pure" RequiresKw "requires"
        ResultKw "result" ThenKw "then" TrueKw "true" TypeKw "type" WhereKw "where" WithKw "with"
    }
    symbols {
        Plus "+" Minus "-" Star "*" Slash "/" Percent "%"
        EqEq "==" NotEq "!=" Lt "<" Gt ">" LtEq "<=" GtEq ">="
        AndAnd "&&" OrOr "||" Bang "!" Implies "==>" Arrow "->" Pipe "|>"
        Eq "=" At "@" Dot "." Comma "," Semicolon ";" ColonColon "::" Bar "|"
        Underscore "_" Question "?"
        LParen "(" RParen ")" LBrace "{" RBrace "}" LBracket "[" RBracket "]"
        Quote "\"" InterpolationStart "\\("
    }
    others {
        /// White space, or the byte-order mark that opens a file.
        Whitespace
        LineComment
        BlockComment
        AnnotationComment
        LowerIdent
        UpperIdent
        Int
        Float
        /// A whole string literal with its quotes, when it has no interpolation.
        String
        /// Literal text between the quotes and interpolations of a string.
        StringFragment
        /// Text that is no token of the language.
        Unknown
        /// The end of the input. Never in a tree.
        Eof

        SourceFile
        /// Skipped tokens; or, empty, the mark that ends an item with a syntax error.
        Error
        ModuleDecl ImportDecl ModulePath ImportList
        FnDecl ForallClause Constraint Signature ReturnType
        RequiresClause EnsuresClause DecreasesClause EffectClause EffectRef WhereBlock
        DataDecl TypeParams InvariantClause Constructor TypeAlias EffectDecl AbilityDecl OpDecl
        NamedType TypeArgs FnType RefinementType
        Literal UnitExpr InterpolatedString Interpolation HoleExpr SlotRef ResultRef
        CallExpr ConstructorExpr QualifiedCall ModuleCall ArgList
        ClosureExpr IfExpr MatchExpr MatchArm Block
        HandleExpr HandlerState HandlerClause StateUpdate
        ArrayExpr IndexExpr UnaryExpr BinaryExpr PipeExpr ParenExpr
        OldExpr NewExpr AssertExpr AssumeExpr QuantifierExpr
        LetStmt DestructureStmt ExprStmt
        ConstructorPattern WildcardPattern LiteralPattern BindingPattern
    }
}

impl SyntaxKind {
    pub(crate) fn is_contract_keyword(self) -> bool {
        matches!(self, Self::RequiresKw | Self::EnsuresKw | Self::DecreasesKw)
    }

    /// Whether it is white space or a comment.
    pub fn is_trivia(self) -> bool {
        self == Self::Whitespace || self.is_comment()
    }

    /// Whether it is any of the three kinds of comment.
    pub fn is_comment(self) -> bool {
        matches!(self, Self::LineComment | Self::BlockComment | Self::AnnotationComment)
    }
}

impl From<SyntaxKind> for rowan::SyntaxKind {
    fn from(kind: SyntaxKind) -> Self {
        Self(kind as u16)
    }
}

/// Binds rowan's untyped tree to [`SyntaxKind`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Vera {}

impl rowan::Language for Vera {
    type Kind = SyntaxKind;

    fn kind_from_raw(raw: rowan::SyntaxKind) -> SyntaxKind {
        SyntaxKind::ALL.get(usize::from(raw.0)).copied().unwrap_or(SyntaxKind::Error)
    }

    fn kind_to_raw(kind: SyntaxKind) -> rowan::SyntaxKind {
        kind.into()
    }
}

/// A node that knows its parent and its offset.
pub type SyntaxNode = rowan::SyntaxNode<Vera>;
/// A leaf that knows its parent and its offset.
pub type SyntaxToken = rowan::SyntaxToken<Vera>;
/// A node or a token.
pub type SyntaxElement = rowan::SyntaxElement<Vera>;
/// The kind and range of a node, by which it is found again without holding the tree.
pub type SyntaxNodePtr = rowan::ast::SyntaxNodePtr<Vera>;
