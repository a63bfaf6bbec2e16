//! Reads YAML into JSON values, within limits. The only module that knows serde_yaml.

use std::cell::Cell;
use std::fmt;

use gray_matter::{Matter, Pod};
use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_json::{Map, Value};

const MAX_DEPTH: usize = 64;
const MAX_NODES: usize = 100_000;
const MAX_EXPANDED_BYTES: usize = 4 << 20;

/// Parses one document. A key that occurs twice is an error.
pub fn parse(source: &str) -> Result<Value, String> {
    // The scanner is quadratic in open brackets, so it must not see a long run of them.
    let mut open = 0_usize;
    for byte in source.bytes() {
        match byte {
            b'[' | b'{' => open += 1,
            b']' | b'}' => open = open.saturating_sub(1),
            _ => {}
        }
        if open > 4 * MAX_DEPTH {
            return Err(too_deep());
        }
    }
    let spent = Cell::new((0, 0));
    Budget { spent: &spent, depth: 0 }
        .deserialize(serde_yaml::Deserializer::from_str(source))
        .map_err(|error| error.to_string())
}

/// A whole note's properties as gray_matter finds them: a second opinion on where the fences are.
pub fn read_with_gray_matter(note: &str) -> Option<Value> {
    struct Limited;
    impl gray_matter::engine::Engine for Limited {
        fn parse(content: &str) -> gray_matter::Result<Pod> {
            parse(content).map(into_pod).map_err(gray_matter::Error::DeserializeError)
        }
    }
    Matter::<Limited>::new().parse::<Value>(note.trim_start_matches('\u{feff}')).ok()?.data
}

fn into_pod(value: Value) -> Pod {
    match value {
        Value::Null => Pod::Null,
        Value::Bool(flag) => Pod::Boolean(flag),
        Value::Number(n) => n.as_i64().map_or(Pod::Float(n.as_f64().unwrap_or(0.0)), Pod::Integer),
        Value::String(text) => Pod::String(text),
        Value::Array(items) => Pod::Array(items.into_iter().map(into_pod).collect()),
        Value::Object(map) => Pod::Hash(map.into_iter().map(|(k, v)| (k, into_pod(v))).collect()),
    }
}

fn too_deep() -> String {
    format!("it is past the limit of {MAX_DEPTH} levels of nesting")
}

/// Counts nodes and bytes as aliases expand, so that a bomb stops early.
#[derive(Clone, Copy)]
struct Budget<'a> {
    spent: &'a Cell<(usize, usize)>,
    depth: usize,
}

impl Budget<'_> {
    fn spend<E: de::Error>(self, nodes: usize, bytes: usize) -> Result<(), E> {
        let (all_nodes, all_bytes) = self.spent.get();
        self.spent.set((all_nodes + nodes, all_bytes + bytes));
        if self.depth > MAX_DEPTH {
            Err(E::custom(too_deep()))
        } else if all_nodes > MAX_NODES || all_bytes > MAX_EXPANDED_BYTES {
            Err(E::custom("it is past the limit of 100,000 nodes or 4 MiB with aliases expanded"))
        } else {
            Ok(())
        }
    }

    fn deeper(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }
}

impl<'de> DeserializeSeed<'de> for Budget<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, source: D) -> Result<Value, D::Error> {
        self.spend(1, 0)?;
        source.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident($type:ty) $convert:expr;)*) => {
        $(fn $visit<E: de::Error>(self, value: $type) -> Result<Value, E> {
            Ok($convert(value))
        })*
    };
}

impl<'de> Visitor<'de> for Budget<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    scalars! {
        visit_bool(bool) Value::from;
        visit_i64(i64) Value::from;
        visit_u64(u64) Value::from;
        visit_f64(f64) Value::from;
        visit_i128(i128) |n: i128| Value::from(n.to_string());
        visit_u128(u128) |n: u128| Value::from(n.to_string());
    }

    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.spend(0, text.len())?;
        Ok(text.into())
    }

    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        let (_tag, value) = tagged.variant::<de::IgnoredAny>()?;
        value.newtype_variant_seed(self.deeper())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = source.next_element_seed(self.deeper())? {
            items.push(item);
        }
        Ok(unquoted_link(&items).unwrap_or(Value::Array(items)))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        while let Some((key, value)) = source.next_entry_seed(self.deeper(), self.deeper())? {
            let key = match key {
                Value::String(key) => key,
                // `{{date}}`, a template's placeholder, is a map whose key is a map.
                Value::Object(inner) if value.is_null() && map.is_empty() => {
                    let words: Vec<&str> = inner.keys().map(String::as_str).collect();
                    while source.next_entry_seed(self.deeper(), self.deeper())?.is_some() {}
                    return Ok(format!("{{{{{}}}}}", words.join(", ")).into());
                }
                other => other.to_string(),
            };
            if map.insert(key, value).is_some() {
                return Err(de::Error::custom("a key is there twice"));
            }
        }
        Ok(Value::Object(map))
    }
}

/// YAML reads an unquoted `[[Mill]]` as a list in a list; people mean a link.
fn unquoted_link(items: &[Value]) -> Option<Value> {
    let [Value::Array(inner)] = items else { return None };
    let words: Vec<String> = match inner.as_slice() {
        [Value::Number(number)] => vec![number.to_string()],
        _ => inner.iter().map(|word| word.as_str().map(str::to_owned)).collect::<Option<_>>()?,
    };
    let links = words.iter().filter(|word| word.starts_with("[[")).count();
    (!words.is_empty() && links == 0).then(|| format!("[[{}]]", words.join(", ")).into())
}

/// A whole document, for a file that is all ours. A person's note is never written this way.
pub fn document(value: &Value) -> String {
    serde_yaml::to_string(value).unwrap_or_default()
}
