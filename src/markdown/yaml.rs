//! Parses YAML into JSON values, within limits on size. This is the only module that uses serde_yaml.

use std::cell::Cell;
use std::fmt;

use gray_matter::engine::Engine;
use gray_matter::{Matter, Pod};
use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_json::{Map, Value};

const MAX_DEPTH: usize = 64;
const MAX_NODES: usize = 100_000;
const MAX_EXPANDED_BYTES: usize = 4 << 20;

/// Why YAML could not be parsed. It displays the parser's message, which can quote the source.
#[derive(Debug)]
pub struct YamlError {
    pub kind: YamlErrorKind,
    message: String,
}

/// Displays a message that never quotes the source, and so cannot show a secret.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum YamlErrorKind {
    Invalid,
    DuplicateKey,
    TooDeep,
    TooLarge,
    /// Past serde_yaml's limit on expanding aliases.
    TooManyAliases,
    /// Past serde_yaml's limit on recursion.
    TooRecursive,
}

impl fmt::Display for YamlError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Display for YamlErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid => f.write_str("it is not valid YAML"),
            Self::DuplicateKey => f.write_str("a key is there twice"),
            Self::TooDeep => write!(f, "it is past the limit of {MAX_DEPTH} levels of nesting"),
            Self::TooLarge => {
                f.write_str("it is past the limit of 100,000 nodes or 4 MiB with aliases expanded")
            }
            Self::TooManyAliases | Self::TooRecursive => {
                f.write_str("it is past the limit on nesting or on aliases")
            }
        }
    }
}

/// Parses one document. A key that occurs twice is an error.
pub fn parse(source: &str) -> Result<Value, YamlError> {
    if has_too_many_open_brackets(source) {
        let kind = YamlErrorKind::TooDeep;
        return Err(YamlError { kind, message: kind.to_string() });
    }
    let progress = Progress::default();
    let reader = ValueReader { progress: &progress, depth: 0 };
    reader.deserialize(serde_yaml::Deserializer::from_str(source)).map_err(|error| {
        let message = error.to_string();
        let kind = progress.refusal.get().unwrap_or_else(|| kind_of_parser_error(&message));
        YamlError { kind, message }
    })
}

/// serde_yaml's scanner takes quadratic time in the number of open brackets.
fn has_too_many_open_brackets(source: &str) -> bool {
    let mut open_brackets = 0_usize;
    for byte in source.bytes() {
        match byte {
            b'[' | b'{' => open_brackets += 1,
            b']' | b'}' => open_brackets = open_brackets.saturating_sub(1),
            _ => {}
        }
        if open_brackets > 4 * MAX_DEPTH {
            return true;
        }
    }
    false
}

/// serde_yaml tells its errors apart only by their text.
fn kind_of_parser_error(message: &str) -> YamlErrorKind {
    if message.contains("repetition limit") {
        YamlErrorKind::TooManyAliases
    } else if message.contains("recursion limit") {
        YamlErrorKind::TooRecursive
    } else {
        YamlErrorKind::Invalid
    }
}

/// A note's properties as gray_matter reads them. It finds the fences independently, so edits are
/// checked against it.
pub fn read_with_gray_matter(note: &str) -> Option<Value> {
    struct LimitedYaml;
    impl Engine for LimitedYaml {
        fn parse(content: &str) -> gray_matter::Result<Pod> {
            parse(content).map(into_pod).map_err(|error| gray_matter::Error::DeserializeError(error.message))
        }
    }
    Matter::<LimitedYaml>::new().parse::<Value>(note.trim_start_matches('\u{feff}')).ok()?.data
}

fn into_pod(value: Value) -> Pod {
    match value {
        Value::Null => Pod::Null,
        Value::Bool(flag) => Pod::Boolean(flag),
        Value::Number(number) => match number.as_i64() {
            Some(integer) => Pod::Integer(integer),
            None => Pod::Float(number.as_f64().unwrap_or(0.0)),
        },
        Value::String(text) => Pod::String(text),
        Value::Array(items) => Pod::Array(items.into_iter().map(into_pod).collect()),
        Value::Object(map) => Pod::Hash(map.into_iter().map(|(key, value)| (key, into_pod(value))).collect()),
    }
}

/// How much of a document has been read, with its aliases expanded.
#[derive(Default)]
struct Progress {
    nodes: Cell<usize>,
    bytes: Cell<usize>,
    /// Why the reader stopped, if it did. serde can carry an error only as text.
    refusal: Cell<Option<YamlErrorKind>>,
}

/// Builds a JSON value, and stops at the limits. A few hundred bytes of nested aliases could
/// otherwise expand to gigabytes.
#[derive(Clone, Copy)]
struct ValueReader<'a> {
    progress: &'a Progress,
    depth: usize,
}

impl ValueReader<'_> {
    fn count<E: de::Error>(self, nodes: usize, bytes: usize) -> Result<(), E> {
        let (nodes_so_far, bytes_so_far) = (self.progress.nodes.get(), self.progress.bytes.get());
        self.progress.nodes.set(nodes_so_far + nodes);
        self.progress.bytes.set(bytes_so_far + bytes);
        if self.depth > MAX_DEPTH {
            return Err(self.refuse(YamlErrorKind::TooDeep));
        }
        if nodes_so_far > MAX_NODES || bytes_so_far > MAX_EXPANDED_BYTES {
            return Err(self.refuse(YamlErrorKind::TooLarge));
        }
        Ok(())
    }

    fn refuse<E: de::Error>(self, kind: YamlErrorKind) -> E {
        self.progress.refusal.set(Some(kind));
        E::custom(kind)
    }

    fn nested(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }
}

impl<'de> DeserializeSeed<'de> for ValueReader<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.count(1, 0)?;
        deserializer.deserialize_any(self)
    }
}

/// Implements a `Visitor` method for each scalar type, given how to convert it.
macro_rules! scalars {
    ($($visit:ident($type:ty) $convert:expr;)*) => {
        $(fn $visit<E: de::Error>(self, value: $type) -> Result<Value, E> {
            Ok($convert(value))
        })*
    };
}

impl<'de> Visitor<'de> for ValueReader<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    scalars! {
        visit_bool(bool) Value::from;
        visit_i64(i64) Value::from;
        visit_u64(u64) Value::from;
        visit_f64(f64) Value::from;
        visit_i128(i128) |number: i128| Value::from(number.to_string());
        visit_u128(u128) |number: u128| Value::from(number.to_string());
    }

    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.count(0, text.len())?;
        Ok(text.into())
    }

    /// A value with a YAML tag, such as `!money 5`. The tag is dropped.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        let (_tag, value) = tagged.variant::<de::IgnoredAny>()?;
        value.newtype_variant_seed(self.nested())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = sequence.next_element_seed(self.nested())? {
            items.push(item);
        }
        Ok(unquoted_link(&items).unwrap_or(Value::Array(items)))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        while let Some((key, value)) = entries.next_entry_seed(self.nested(), self.nested())? {
            let key = match key {
                Value::String(key) => key,
                // YAML reads a template's `{{date}}` as a map whose key is a map. Its author meant text.
                Value::Object(placeholder) if value.is_null() && map.is_empty() => {
                    while entries.next_entry_seed(self.nested(), self.nested())?.is_some() {}
                    let names: Vec<&str> = placeholder.keys().map(String::as_str).collect();
                    return Ok(format!("{{{{{}}}}}", names.join(", ")).into());
                }
                other => other.to_string(),
            };
            if map.insert(key, value).is_some() {
                return Err(self.refuse(YamlErrorKind::DuplicateKey));
            }
        }
        Ok(Value::Object(map))
    }
}

/// YAML reads an unquoted `[[Mill]]` as a list inside a list. This turns it back into the link's text.
fn unquoted_link(items: &[Value]) -> Option<Value> {
    let [Value::Array(inner)] = items else { return None };
    let parts: Vec<String> = match inner.as_slice() {
        [Value::Number(number)] => vec![number.to_string()],
        _ => inner.iter().map(|part| part.as_str().map(str::to_owned)).collect::<Option<_>>()?,
    };
    if parts.is_empty() || parts.iter().any(|part| part.starts_with("[[")) {
        return None;
    }
    Some(format!("[[{}]]", parts.join(", ")).into())
}

/// Formats a whole document, for a file that Palimpsest generates. It would lose a note's comments
/// and style, so never use it on one.
pub fn document(value: &Value) -> String {
    serde_yaml::to_string(value).unwrap_or_default()
}
