//! HTML. The tokens are a browser's; the tree holds only the elements that the text writes.

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, State, Tokenizer};
use memchr::memmem;
use rustc_hash::FxHashMap;

use super::strings::{append, is_whitespace};
use crate::meter::Meter;
use crate::value::prelude::{HTML_COMMENT, HTML_ELEMENT, HTML_TEXT};
use crate::{Array, Map, OpError, Value};

const VOID_ELEMENTS: &[&[u8]] = &[
    b"area", b"base", b"br", b"col", b"embed", b"hr", b"img", b"input", b"link", b"meta", b"param",
    b"source", b"track", b"wbr",
];

const CDATA_END: &[u8] = b"]]>";

/// One element stands for itself; anything else is wrapped in `html`.
pub(super) fn parse(text: &[u8]) -> Value {
    let mut rest = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mut tree = Tree::default();
    while let Some(cdata) = read_until_cdata(rest, &mut tree) {
        let end = memmem::find(cdata, CDATA_END).map_or(cdata.len(), |at| at + CDATA_END.len());
        rest = &cdata[end..];
    }
    while !tree.open.is_empty() {
        tree.close();
    }
    match &tree.top[..] {
        [only] if element(only).is_some() => only.clone(),
        _ => OpenElement { name: b"html".to_vec(), children: tree.top, ..OpenElement::default() }
            .into_value(),
    }
}

/// Why reading tokens is interrupted.
enum Interruption {
    SwitchTo(State),
    Cdata { start: usize },
}

/// Adds to `tree` what comes before the first CDATA section, and gives the text from there on.
///
/// A browser makes a comment of such a section, of `<?xml ...?>` and of `<![endif]>`, and ends it
/// at the first `>`. The reference drops all three.
fn read_until_cdata<'a>(text: &'a [u8], tree: &mut Tree) -> Option<&'a [u8]> {
    let emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, span: Span<usize>| {
        let source = text.get(span.start..span.end).unwrap_or_default();
        match event {
            CallbackEvent::Comment { .. } if source.starts_with(b"<![CDATA[") => {
                Some(Interruption::Cdata { start: span.start })
            }
            CallbackEvent::Comment { .. } if source.starts_with(b"<?") => None,
            CallbackEvent::Comment { .. } if source.starts_with(b"<![") => None,
            _ => tree.add(event).map(Interruption::SwitchTo),
        }
    });
    let mut tokenizer = Tokenizer::new_with_emitter(text, emitter);
    loop {
        match tokenizer.next()? {
            Ok(Interruption::SwitchTo(state)) => tokenizer.set_state(state),
            Ok(Interruption::Cdata { start }) => return text.get(start..),
        }
    }
}

#[derive(Default)]
struct Tree {
    top: Vec<Value>,
    open: Vec<OpenElement>,
    /// How many open elements have each name, so that a stray end tag costs no search.
    open_names: FxHashMap<Vec<u8>, usize>,
    /// The start tag that is being read.
    tag: OpenElement,
}

#[derive(Default)]
struct OpenElement {
    name: Vec<u8>,
    attributes: Vec<(Value, Value)>,
    children: Vec<Value>,
}

impl OpenElement {
    fn into_value(self) -> Value {
        let OpenElement { name, attributes, children } = self;
        HTML_ELEMENT.with([Value::string(name), Value::map(attributes), Value::array(children)])
    }
}

impl Tree {
    /// Gives the state in which to read on, if the event opens an element that holds only text.
    fn add(&mut self, event: CallbackEvent<'_>) -> Option<State> {
        match event {
            CallbackEvent::OpenStartTag { name } => {
                self.tag = OpenElement { name: name.into(), ..OpenElement::default() }
            }
            CallbackEvent::AttributeName { name } => {
                self.tag.attributes.push((Value::string(name), Value::string("")));
            }
            CallbackEvent::AttributeValue { value } => {
                if let Some((_, last)) = self.tag.attributes.last_mut() {
                    *last = Value::string(value);
                }
            }
            CallbackEvent::CloseStartTag { self_closing } => {
                let tag = std::mem::take(&mut self.tag);
                if self_closing || VOID_ELEMENTS.contains(&&tag.name[..]) {
                    self.push(tag.into_value());
                } else {
                    *self.open_names.entry(tag.name.clone()).or_default() += 1;
                    let state = text_state(&tag.name);
                    self.open.push(tag);
                    return state;
                }
            }
            CallbackEvent::EndTag { name }
                if self.open_names.get(name).is_some_and(|&open| open > 0) =>
            {
                self.close_through(name);
            }
            CallbackEvent::String { value } => self.push(HTML_TEXT.with([Value::string(value)])),
            CallbackEvent::Comment { value } => {
                self.push(HTML_COMMENT.with([Value::string(value)]))
            }
            _ => {}
        }
        None
    }

    fn push(&mut self, node: Value) {
        self.open.last_mut().map_or(&mut self.top, |open| &mut open.children).push(node);
    }

    /// Closes the innermost element of this name, and all that are open inside it.
    fn close_through(&mut self, name: &[u8]) {
        while let Some(closed) = self.close() {
            if closed == name {
                break;
            }
        }
    }

    /// Closes the innermost element, and gives its name.
    fn close(&mut self) -> Option<Vec<u8>> {
        let open = self.open.pop()?;
        let name = open.name.clone();
        *self.open_names.get_mut(&name).expect("every open element is counted") -= 1;
        self.push(open.into_value());
        Some(name)
    }
}

/// The fallback content of `noscript`, `iframe` and the like is markup, as in the reference.
fn text_state(name: &[u8]) -> Option<State> {
    match name {
        b"script" => Some(State::ScriptData),
        b"style" => Some(State::RawText),
        b"title" | b"textarea" => Some(State::RcData),
        _ => None,
    }
}

fn element(node: &Value) -> Option<(&[u8], &Map, &Array)> {
    match node.as_record()?.fields() {
        [Value::String(name), Value::Map(attributes), Value::Array(children)] => {
            Some((name.as_bytes(), attributes, children))
        }
        _ => None,
    }
}

/// What a text or a comment says, and whether it is a text.
fn leaf(node: &Value) -> Result<(&[u8], bool), OpError> {
    let record = node.as_record().ok_or(OpError::IllTyped)?;
    let text = record.fields().first().and_then(Value::as_bytes).ok_or(OpError::IllTyped)?;
    Ok((text, record.constructor() == HTML_TEXT.index()))
}

pub(super) fn attribute(
    node: &Value,
    name: &Value,
    meter: &Meter<'_>,
) -> Result<Option<Value>, OpError> {
    element(node).map_or(Ok(None), |(_, attributes, _)| attributes.get(name, meter))
}

pub(super) fn text(node: &Value, meter: &Meter<'_>) -> Result<Value, OpError> {
    let (mut out, mut pending) = (Vec::new(), vec![node.clone()]);
    while let Some(node) = pending.pop() {
        meter.spend(1)?;
        if let Some((_, _, children)) = element(&node) {
            pending.extend(children.iter().rev());
        } else if let (text, true) = leaf(&node)? {
            append(&mut out, text, meter)?;
        }
    }
    Ok(Value::string(out))
}

pub(super) fn serialize(node: &Value, meter: &Meter<'_>) -> Result<Value, OpError> {
    // A node, and whether only its end tag is left.
    let (mut out, mut pending) = (Vec::new(), vec![(node.clone(), false)]);
    while let Some((node, is_end)) = pending.pop() {
        let piece = match element(&node) {
            Some((name, ..)) if is_end => [b"</", name, b">"].concat(),
            Some((name, attributes, children)) => {
                append(&mut out, &[b"<", name].concat(), meter)?;
                for (key, value) in attributes.entries() {
                    let (key, value) =
                        key.as_bytes().zip(value.as_bytes()).ok_or(OpError::IllTyped)?;
                    append(
                        &mut out,
                        &[b" ", key, b"=\"", &escape(value, true), b"\""].concat(),
                        meter,
                    )?;
                }
                if !VOID_ELEMENTS.contains(&name) {
                    pending.push((node.clone(), true));
                    pending.extend(children.iter().rev().map(|child| (child, false)));
                }
                b">".to_vec()
            }
            None => match leaf(&node)? {
                (text, true) => escape(text, false),
                // Nothing in a comment may end it early.
                (text, false) => {
                    format!("<!--{}-->", String::from_utf8_lossy(text).replace("-->", "-- >"))
                        .into()
                }
            },
        };
        append(&mut out, &piece, meter)?;
    }
    Ok(Value::string(out))
}

fn escape(text: &[u8], in_quotes: bool) -> Vec<u8> {
    let escaped = text.iter().flat_map(|byte| match byte {
        b'&' => &b"&amp;"[..],
        b'<' => b"&lt;",
        b'>' => b"&gt;",
        b'"' if in_quotes => b"&quot;",
        other => std::slice::from_ref(other),
    });
    escaped.copied().collect()
}

/// The elements that match `tag`, `.class`, `#id` or `[attribute]`, or several of those with
/// spaces between them, each within the one before.
pub(super) fn query(node: &Value, selector: &str, meter: &Meter<'_>) -> Result<Value, OpError> {
    let parts: Vec<&str> = selector.split_whitespace().collect();
    // A node, and how many parts its ancestors have matched.
    let (mut found, mut pending) = (Vec::new(), vec![(node.clone(), 0)]);
    while let Some((node, mut matched)) = pending.pop() {
        meter.grow(found.len() * size_of::<Value>())?;
        let (Some((_, _, children)), Some(part)) = (element(&node), parts.get(matched)) else {
            continue;
        };
        if matches(&node, part, meter)? {
            if matched + 1 == parts.len() {
                found.push(node.clone());
            } else {
                matched += 1;
            }
        }
        pending.extend(children.iter().rev().map(|child| (child, matched)));
    }
    Ok(Value::array(found))
}

fn matches(node: &Value, part: &str, meter: &Meter<'_>) -> Result<bool, OpError> {
    let value = |name: &[u8]| attribute(node, &Value::string(name), meter);
    Ok(match part.as_bytes() {
        [b'.', class @ ..] => value(b"class")?.is_some_and(|classes| {
            let mut classes = classes.as_bytes().unwrap_or_default().split(is_whitespace);
            !class.is_empty() && classes.any(|each| each == class)
        }),
        [b'#', id @ ..] => value(b"id")?.is_some_and(|own| own.as_bytes() == Some(id)),
        [b'[', name @ .., b']'] => value(name)?.is_some(),
        tag => element(node).is_some_and(|(name, ..)| name == tag),
    })
}
