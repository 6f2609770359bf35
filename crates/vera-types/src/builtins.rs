//! The one table of built-in functions: the name, first version, signature, domain and facts of
//! each.
//!
//! The table generates [`Builtin`]. The evaluator and the encoder each match on that enum
//! exhaustively, so after adding a row the compiler points at the two places left to fill.

use vera_hir::Db;

use crate::facts::FactFile;
use crate::template::Template::{self, *};
use crate::{Effect, Signature, template};

/// The arguments on which a built-in returns. On any others it fails a run-time check, for which
/// the verifier raises an obligation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinDomain {
    /// Every value of the parameter types.
    Total,
    /// Every `Int` but the least, whose magnitude overflows.
    NotLeastInt,
    /// The floats within the range of an `Int`.
    FitsInt,
    /// Those above the least `Int`, the infinities and NaN.
    Printable,
    /// A string, and the index of one of its bytes.
    IndexInString,
}

impl BuiltinDomain {
    /// The domain as the Vera text of a `requires`, if the language treats it as a precondition.
    pub fn precondition(self) -> Option<&'static str> {
        match self {
            Self::IndexInString => Some("@Int.0 >= 0 && @Int.0 < string_length(@String.0)"),
            Self::Total | Self::NotLeastInt | Self::FitsInt | Self::Printable => None,
        }
    }
}

struct Row {
    name: &'static str,
    since: &'static str,
    params: &'static [Template],
    result: Template,
    domain: BuiltinDomain,
    facts: Option<FactFile>,
}

/// Each row is `Variant "name" "first version" [parameters] -> result`, and then the domain after a
/// comma unless it is total. After `=>` comes the file of `facts` that speaks of it. The verifier has
/// the meaning of most other built-ins in its code.
macro_rules! table {
    (@domain) => { BuiltinDomain::Total };
    (@domain $domain:ident) => { BuiltinDomain::$domain };
    (@facts) => { None };
    (@facts $file:ident) => { Some(FactFile::$file) };
    ($($builtin:ident $name:literal $since:literal $params:tt -> $result:expr $(, $domain:ident)? $(=> $file:ident)?;)*) => {
        /// A built-in function.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Builtin {
            $(#[doc = concat!("`", $name, "`")] $builtin,)*
        }

        impl Builtin {
            /// In order of name.
            pub const ALL: &[Builtin] = &[$(Builtin::$builtin),*];

            /// The built-in that a program calls by this name.
            pub fn from_name(name: &str) -> Option<Builtin> {
                match name {
                    $($name => Some(Builtin::$builtin),)*
                    _ => None,
                }
            }

            fn row(self) -> &'static Row {
                match self {
                    $(Builtin::$builtin => const {
                        &Row {
                            name: $name,
                            since: $since,
                            params: &$params,
                            result: $result,
                            domain: table!(@domain $($domain)?),
                            facts: table!(@facts $($file)?),
                        }
                    },)*
                }
            }
        }
    };
}

impl Builtin {
    /// As a program writes it.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// The version of the language that introduced it.
    pub fn since(self) -> &'static str {
        self.row().since
    }

    /// The arguments on which it returns.
    pub fn domain(self) -> BuiltinDomain {
        self.row().domain
    }

    /// How many arguments it takes.
    pub fn arity(self) -> usize {
        self.row().params.len()
    }

    pub(crate) fn fact_file(self) -> Option<FactFile> {
        self.row().facts
    }

    /// Whether its last parameter is a function, which it calls.
    pub fn is_higher_order(self) -> bool {
        matches!(self.row().params.last(), Some(Fn(..)))
    }

    /// Its type parameters are named `A`, `B` and `C`.
    pub fn signature(self, db: &dyn Db) -> Signature {
        let Row { params, result, .. } = self.row();
        let mut signature = template::signature(db, params, result);
        if matches!(self, Builtin::Async | Builtin::Await) {
            signature.effects.effects.push(Effect::Async);
        }
        signature
    }
}

table! {
    Abs "abs" "0.0.70" [Int] -> Nat, NotLeastInt;
    Acos "acos" "0.0.116" [Float] -> Float => Floats;
    ArrayAll "array_all" "0.0.117" [Array(&A), Fn(&[A], &Bool)] -> Bool;
    ArrayAny "array_any" "0.0.117" [Array(&A), Fn(&[A], &Bool)] -> Bool;
    ArrayAppend "array_append" "0.0.78" [Array(&A), A] -> Array(&A);
    ArrayConcat "array_concat" "0.0.78" [Array(&A), Array(&A)] -> Array(&A);
    ArrayFilter "array_filter" "0.0.91" [Array(&A), Fn(&[A], &Bool)] -> Array(&A);
    ArrayFind "array_find" "0.0.117" [Array(&A), Fn(&[A], &Bool)] -> Opt(&A);
    ArrayFlatten "array_flatten" "0.0.117" [Array(&Array(&A))] -> Array(&A);
    ArrayFold "array_fold" "0.0.91" [Array(&A), B, Fn(&[B, A], &B)] -> B;
    ArrayLength "array_length" "0.0.78" [Array(&A)] -> Int;
    ArrayMap "array_map" "0.0.91" [Array(&A), Fn(&[A], &B)] -> Array(&B);
    ArrayMapi "array_mapi" "0.0.117" [Array(&A), Fn(&[A, Nat], &B)] -> Array(&B);
    ArrayRange "array_range" "0.0.78" [Int, Int] -> Array(&Int);
    ArrayReverse "array_reverse" "0.0.117" [Array(&A)] -> Array(&A);
    ArraySlice "array_slice" "0.0.91" [Array(&A), Int, Int] -> Array(&A);
    ArraySortBy "array_sort_by" "0.0.117" [Array(&A), Fn(&[A, A], &Ordering)] -> Array(&A);
    Asin "asin" "0.0.116" [Float] -> Float => Floats;
    Async "async" "0.0.82" [A] -> Future(&A);
    Atan "atan" "0.0.116" [Float] -> Float => Floats;
    Atan2 "atan2" "0.0.116" [Float, Float] -> Float => Floats;
    Await "await" "0.0.82" [Future(&A)] -> A;
    Base64Decode "base64_decode" "0.0.79" [Str] -> Res(&Str, &Str) => Encodings;
    Base64DecodeBytes "base64_decode_bytes" "0.2.4" [Str] -> Res(&Array(&Byte), &Str) => Encodings;
    Base64Encode "base64_encode" "0.0.79" [Str] -> Str => Encodings;
    Base64EncodeBytes "base64_encode_bytes" "0.2.4" [Array(&Byte)] -> Str => Encodings;
    BoolToString "bool_to_string" "0.0.64" [Bool] -> Str;
    ByteToInt "byte_to_int" "0.0.71" [Byte] -> Int;
    ByteToString "byte_to_string" "0.0.64" [Byte] -> Str => Characters;
    BytesToString "bytes_to_string" "0.2.4" [Array(&Byte)] -> Res(&Str, &Str) => Characters;
    Ceil "ceil" "0.0.70" [Float] -> Int, FitsInt => Floats;
    CharToLower "char_to_lower" "0.0.118" [Str] -> Str => Characters;
    CharToUpper "char_to_upper" "0.0.118" [Str] -> Str => Characters;
    Clamp "clamp" "0.0.116" [Int, Int, Int] -> Int;
    Cos "cos" "0.0.116" [Float] -> Float => Floats;
    DecimalAbs "decimal_abs" "0.0.97" [Decimal] -> Decimal => Decimals;
    DecimalAdd "decimal_add" "0.0.97" [Decimal, Decimal] -> Decimal => Decimals;
    DecimalCompare "decimal_compare" "0.0.97" [Decimal, Decimal] -> Ordering => Decimals;
    DecimalDiv "decimal_div" "0.0.97" [Decimal, Decimal] -> Opt(&Decimal) => Decimals;
    DecimalEq "decimal_eq" "0.0.97" [Decimal, Decimal] -> Bool => Decimals;
    DecimalFromFloat "decimal_from_float" "0.0.97" [Float] -> Decimal => Decimals;
    DecimalFromInt "decimal_from_int" "0.0.97" [Int] -> Decimal => Decimals;
    DecimalFromString "decimal_from_string" "0.0.97" [Str] -> Opt(&Decimal) => Decimals;
    DecimalMul "decimal_mul" "0.0.97" [Decimal, Decimal] -> Decimal => Decimals;
    DecimalNeg "decimal_neg" "0.0.97" [Decimal] -> Decimal => Decimals;
    DecimalRound "decimal_round" "0.0.97" [Decimal, Int] -> Decimal;
    DecimalSub "decimal_sub" "0.0.97" [Decimal, Decimal] -> Decimal;
    DecimalToFloat "decimal_to_float" "0.0.97" [Decimal] -> Float;
    DecimalToString "decimal_to_string" "0.0.97" [Decimal] -> Str => Decimals;
    E "e" "0.0.116" [] -> Float;
    FloatClamp "float_clamp" "0.0.116" [Float, Float, Float] -> Float;
    FloatIsInfinite "float_is_infinite" "0.0.72" [Float] -> Bool;
    FloatIsNan "float_is_nan" "0.0.72" [Float] -> Bool;
    FloatToInt "float_to_int" "0.0.71" [Float] -> Int, FitsInt => Floats;
    FloatToString "float_to_string" "0.0.64" [Float] -> Str, Printable => Numerals;
    Floor "floor" "0.0.70" [Float] -> Int, FitsInt => Floats;
    HtmlAttr "html_attr" "0.0.100" [HtmlNode, Str] -> Opt(&Str) => Documents;
    HtmlParse "html_parse" "0.0.100" [Str] -> Res(&HtmlNode, &Str) => Documents;
    HtmlQuery "html_query" "0.0.100" [HtmlNode, Str] -> Array(&HtmlNode) => Documents;
    HtmlText "html_text" "0.0.100" [HtmlNode] -> Str => Documents;
    HtmlToString "html_to_string" "0.0.100" [HtmlNode] -> Str => Documents;
    Infinity "infinity" "0.0.72" [] -> Float;
    IntToByte "int_to_byte" "0.0.71" [Int] -> Opt(&Byte);
    IntToFloat "int_to_float" "0.0.71" [Int] -> Float => Floats;
    IntToNat "int_to_nat" "0.0.71" [Int] -> Opt(&Nat);
    IntToString "int_to_string" "0.0.64" [Int] -> Str;
    IsAlpha "is_alpha" "0.0.118" [Str] -> Bool => Characters;
    IsAlphanumeric "is_alphanumeric" "0.0.118" [Str] -> Bool => Characters;
    IsDigit "is_digit" "0.0.118" [Str] -> Bool => Characters;
    IsLower "is_lower" "0.0.118" [Str] -> Bool => Characters;
    IsUpper "is_upper" "0.0.118" [Str] -> Bool => Characters;
    IsWhitespace "is_whitespace" "0.0.118" [Str] -> Bool => Characters;
    JsonArrayGet "json_array_get" "0.0.98" [Json, Int] -> Opt(&Json) => Documents;
    JsonArrayLength "json_array_length" "0.0.98" [Json] -> Int => Documents;
    JsonAsArray "json_as_array" "0.0.119" [Json] -> Opt(&Array(&Json)) => Documents;
    JsonAsBool "json_as_bool" "0.0.119" [Json] -> Opt(&Bool) => Documents;
    JsonAsInt "json_as_int" "0.0.119" [Json] -> Opt(&Int) => Documents;
    JsonAsNumber "json_as_number" "0.0.119" [Json] -> Opt(&Float) => Documents;
    JsonAsObject "json_as_object" "0.0.119" [Json] -> Opt(&Map(&Str, &Json)) => Documents;
    JsonAsString "json_as_string" "0.0.119" [Json] -> Opt(&Str) => Documents;
    JsonGet "json_get" "0.0.98" [Json, Str] -> Opt(&Json) => Documents;
    JsonGetArray "json_get_array" "0.0.119" [Json, Str] -> Opt(&Array(&Json)) => Documents;
    JsonGetBool "json_get_bool" "0.0.119" [Json, Str] -> Opt(&Bool) => Documents;
    JsonGetInt "json_get_int" "0.0.119" [Json, Str] -> Opt(&Int) => Documents;
    JsonGetNumber "json_get_number" "0.0.119" [Json, Str] -> Opt(&Float) => Documents;
    JsonGetString "json_get_string" "0.0.119" [Json, Str] -> Opt(&Str) => Documents;
    JsonHasField "json_has_field" "0.0.98" [Json, Str] -> Bool => Documents;
    JsonKeys "json_keys" "0.0.98" [Json] -> Array(&Str) => Documents;
    JsonParse "json_parse" "0.0.98" [Str] -> Res(&Json, &Str) => Documents;
    JsonStringify "json_stringify" "0.0.98" [Json] -> Str => Documents;
    JsonType "json_type" "0.0.98" [Json] -> Str => Documents;
    Log "log" "0.0.116" [Float] -> Float => Floats;
    Log10 "log10" "0.0.116" [Float] -> Float => Floats;
    Log2 "log2" "0.0.116" [Float] -> Float => Floats;
    MapContains "map_contains" "0.0.94" [Map(&A, &B), A] -> Bool;
    MapGet "map_get" "0.0.94" [Map(&A, &B), A] -> Opt(&B);
    MapInsert "map_insert" "0.0.94" [Map(&A, &B), A, B] -> Map(&A, &B);
    MapKeys "map_keys" "0.0.94" [Map(&A, &B)] -> Array(&A);
    MapNew "map_new" "0.0.94" [] -> Map(&A, &B);
    MapRemove "map_remove" "0.0.94" [Map(&A, &B), A] -> Map(&A, &B);
    MapSize "map_size" "0.0.94" [Map(&A, &B)] -> Int;
    MapValues "map_values" "0.0.94" [Map(&A, &B)] -> Array(&B);
    Max "max" "0.0.70" [Int, Int] -> Int;
    MdExtractCodeBlocks "md_extract_code_blocks" "0.0.84" [MdBlock, Str] -> Array(&Str) => Documents;
    MdHasCodeBlock "md_has_code_block" "0.0.84" [MdBlock, Str] -> Bool => Documents;
    MdHasHeading "md_has_heading" "0.0.84" [MdBlock, Nat] -> Bool => Documents;
    MdParse "md_parse" "0.0.84" [Str] -> Res(&MdBlock, &Str) => Documents;
    MdRender "md_render" "0.0.84" [MdBlock] -> Str;
    Min "min" "0.0.70" [Int, Int] -> Int;
    Nan "nan" "0.0.72" [] -> Float;
    NatToInt "nat_to_int" "0.0.71" [Nat] -> Int;
    NatToString "nat_to_string" "0.0.64" [Nat] -> Str;
    OptionAndThen "option_and_then" "0.0.89" [Opt(&A), Fn(&[A], &Opt(&B))] -> Opt(&B);
    OptionMap "option_map" "0.0.89" [Opt(&A), Fn(&[A], &B)] -> Opt(&B);
    OptionUnwrapOr "option_unwrap_or" "0.0.89" [Opt(&A), A] -> A;
    ParseBool "parse_bool" "0.0.77" [Str] -> Res(&Bool, &Str) => Numerals;
    ParseFloat64 "parse_float64" "0.0.50" [Str] -> Res(&Float, &Str) => Numerals;
    ParseInt "parse_int" "0.0.77" [Str] -> Res(&Int, &Str) => Numerals;
    ParseNat "parse_nat" "0.0.50" [Str] -> Res(&Nat, &Str) => Numerals;
    Pi "pi" "0.0.116" [] -> Float;
    Pow "pow" "0.0.70" [Float, Int] -> Float => Floats;
    RegexFind "regex_find" "0.0.86" [Str, Str] -> Res(&Opt(&Str), &Str) => Encodings;
    RegexFindAll "regex_find_all" "0.0.86" [Str, Str] -> Res(&Array(&Str), &Str) => Encodings;
    RegexMatch "regex_match" "0.0.86" [Str, Str] -> Res(&Bool, &Str);
    RegexReplace "regex_replace" "0.0.86" [Str, Str, Str] -> Res(&Str, &Str) => Encodings;
    ResultMap "result_map" "0.0.89" [Res(&A, &C), Fn(&[A], &B)] -> Res(&B, &C);
    ResultUnwrapOr "result_unwrap_or" "0.0.89" [Res(&A, &B), A] -> A;
    Round "round" "0.0.70" [Float] -> Int, FitsInt => Floats;
    SetAdd "set_add" "0.0.95" [Set(&A), A] -> Set(&A);
    SetContains "set_contains" "0.0.95" [Set(&A), A] -> Bool;
    SetNew "set_new" "0.0.95" [] -> Set(&A);
    SetRemove "set_remove" "0.0.95" [Set(&A), A] -> Set(&A);
    SetSize "set_size" "0.0.95" [Set(&A)] -> Int;
    SetToArray "set_to_array" "0.0.95" [Set(&A)] -> Array(&A);
    Sign "sign" "0.0.116" [Int] -> Int;
    Sin "sin" "0.0.116" [Float] -> Float => Floats;
    Sqrt "sqrt" "0.0.70" [Float] -> Float => Floats;
    StringCharCode "string_char_code" "0.0.50" [Str, Int] -> Nat, IndexInString;
    StringChars "string_chars" "0.0.118" [Str] -> Array(&Str) => Characters;
    StringConcat "string_concat" "0.0.50" [Str, Str] -> Str;
    StringContains "string_contains" "0.0.73" [Str, Str] -> Bool;
    StringEndsWith "string_ends_with" "0.0.73" [Str, Str] -> Bool;
    StringFromCharCode "string_from_char_code" "0.0.74" [Nat] -> Str => Characters;
    StringIndexOf "string_index_of" "0.0.73" [Str, Str] -> Opt(&Nat) => Strings;
    StringJoin "string_join" "0.0.73" [Array(&Str), Str] -> Str => Strings;
    StringLength "string_length" "0.0.50" [Str] -> Nat;
    StringLines "string_lines" "0.0.118" [Str] -> Array(&Str) => Strings;
    StringLower "string_lower" "0.0.73" [Str] -> Str => Characters;
    StringPadEnd "string_pad_end" "0.0.118" [Str, Nat, Str] -> Str => Strings;
    StringPadStart "string_pad_start" "0.0.118" [Str, Nat, Str] -> Str => Strings;
    StringRepeat "string_repeat" "0.0.75" [Str, Nat] -> Str => Strings;
    StringReplace "string_replace" "0.0.73" [Str, Str, Str] -> Str => Strings;
    StringReverse "string_reverse" "0.0.118" [Str] -> Str => Characters;
    StringSlice "string_slice" "0.0.50" [Str, Nat, Nat] -> Str;
    StringSplit "string_split" "0.0.73" [Str, Str] -> Array(&Str) => Strings;
    StringStartsWith "string_starts_with" "0.0.73" [Str, Str] -> Bool;
    StringStrip "string_strip" "0.0.50" [Str] -> Str => Strings;
    StringToBytes "string_to_bytes" "0.2.4" [Str] -> Array(&Byte) => Characters;
    StringTrimEnd "string_trim_end" "0.0.118" [Str] -> Str => Strings;
    StringTrimStart "string_trim_start" "0.0.118" [Str] -> Str => Strings;
    StringUpper "string_upper" "0.0.73" [Str] -> Str => Characters;
    StringWords "string_words" "0.0.118" [Str] -> Array(&Str) => Strings;
    Tan "tan" "0.0.116" [Float] -> Float => Floats;
    ToString "to_string" "0.0.50" [Int] -> Str => Numerals;
    UrlDecode "url_decode" "0.0.80" [Str] -> Res(&Str, &Str) => Encodings;
    UrlEncode "url_encode" "0.0.80" [Str] -> Str => Encodings;
    UrlJoin "url_join" "0.0.81" [UrlParts] -> Str => Encodings;
    UrlParse "url_parse" "0.0.81" [Str] -> Res(&UrlParts, &Str) => Encodings;
}
