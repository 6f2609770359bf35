//! Which built-ins the encoder states in its own code.

use vera_types::Builtin;

/// A part of the encoder that gives some built-ins their meaning.
#[derive(Clone, Copy)]
pub(crate) enum Theory {
    Integers,
    Floats,
    Strings,
    Arrays,
    Collections,
    Length,
    Combinators,
    Futures,
    Joining,
}

/// Whether the solver is told the built-in's meaning, or its laws, beyond any file of facts.
pub fn is_modelled(builtin: Builtin) -> bool {
    theory(builtin).is_some()
}

/// The match is exhaustive, so that whoever adds a built-in decides what the solver is told of it.
#[rustfmt::skip]
pub(crate) fn theory(builtin: Builtin) -> Option<Theory> {
    use Builtin::*;
    Some(match builtin {
        Abs | ByteToInt | Clamp | IntToByte | IntToNat | Max | Min | NatToInt | Sign => Theory::Integers,
        Ceil | E | FloatClamp | FloatIsInfinite | FloatIsNan | FloatToInt | Floor | Infinity
        | IntToFloat | Nan | Pi | Pow | Round | Sqrt => Theory::Floats,
        BoolToString | ByteToString | CharToLower | CharToUpper | FloatToString
        | IntToString | NatToString | StringCharCode | StringChars | StringConcat
        | StringContains | StringEndsWith | StringLength | StringLower | StringReverse
        | StringSlice | StringStartsWith | StringToBytes | StringUpper | ToString => Theory::Strings,
        ArrayAll | ArrayAny | ArrayAppend | ArrayConcat | ArrayFilter | ArrayFind
        | ArrayFlatten | ArrayFold | ArrayMap | ArrayMapi | ArrayRange | ArrayReverse
        | ArraySlice | ArraySortBy => Theory::Arrays,
        MapContains | MapGet | MapInsert | MapKeys | MapNew | MapRemove | MapSize | MapValues
        | SetAdd | SetContains | SetNew | SetRemove | SetSize | SetToArray => Theory::Collections,
        ArrayLength => Theory::Length,
        OptionUnwrapOr | ResultUnwrapOr | OptionMap | OptionAndThen | ResultMap => Theory::Combinators,
        Async | Await => Theory::Futures,
        StringJoin => Theory::Joining,
        Acos | Asin | Atan | Atan2 | Base64Decode
        | Base64DecodeBytes | Base64Encode | Base64EncodeBytes | BytesToString | Cos
        | DecimalAbs | DecimalAdd | DecimalCompare | DecimalDiv | DecimalEq
        | DecimalFromFloat | DecimalFromInt | DecimalFromString | DecimalMul | DecimalNeg
        | DecimalRound | DecimalSub | DecimalToFloat | DecimalToString | HtmlAttr
        | HtmlParse | HtmlQuery | HtmlText | HtmlToString | IsAlpha | IsAlphanumeric
        | IsDigit | IsLower | IsUpper | IsWhitespace | JsonArrayGet | JsonArrayLength
        | JsonAsArray | JsonAsBool | JsonAsInt | JsonAsNumber | JsonAsObject | JsonAsString
        | JsonGet | JsonGetArray | JsonGetBool | JsonGetInt | JsonGetNumber | JsonGetString
        | JsonHasField | JsonKeys | JsonParse | JsonStringify | JsonType | Log | Log10
        | Log2 | MdExtractCodeBlocks | MdHasCodeBlock | MdHasHeading | MdParse | MdRender
        | ParseBool | ParseFloat64 | ParseInt | ParseNat | RegexFind | RegexFindAll
        | RegexMatch | RegexReplace | Sin | StringFromCharCode | StringIndexOf
        | StringLines | StringPadEnd | StringPadStart | StringRepeat | StringReplace
        | StringSplit | StringStrip | StringTrimEnd | StringTrimStart | StringWords | Tan
        | UrlDecode | UrlEncode | UrlJoin | UrlParse => return None,
    })
}
