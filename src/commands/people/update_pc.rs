use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use crate::commands::shared::properties::{NoteAge, PropertyEditor, change_summary};
use crate::commands::shared::{is_default, no_change_requested, required_line};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::Fields;
use crate::markdown::fields::Key;
use crate::model::Property;

/// Set a PC's hit points, gold, level, place or conditions
///
/// Hit points clamp. Moving the focal PC starts a new scene.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct UpdatePc {
    /// Which PC; the main one if left out
    pub pc: Option<String>,
    /// Hit points
    pub hp_current: Option<i64>,
    /// Most hit points
    pub hp_max: Option<i64>,
    /// Gold held
    pub gold: Option<Number>,
    /// Their level
    pub level: Option<i64>,
    /// Where they are
    pub location: Option<String>,
    /// "exhaustion 2" replaces "exhaustion 1"
    #[serde(skip_serializing_if = "is_default")]
    pub add_condition: Vec<String>,
    /// Conditions that end
    #[serde(skip_serializing_if = "is_default")]
    pub remove_condition: Vec<String>,
    /// All conditions, replacing the old
    pub conditions: Option<Vec<String>>,
    /// Other properties by path
    #[serde(skip_serializing_if = "is_default")]
    pub set: Fields,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for UpdatePc {
    const SPEC: CommandSpec =
        CommandSpec::new("update_pc", &["pc"], r#"jake --hp-current 11 --add-condition "exhaustion 1""#);

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let pc = transaction.find_pc(self.pc.as_deref(), "pc")?;
        let new_values = self.new_values();
        if new_values.is_empty() && self.add_condition.is_empty() && self.remove_condition.is_empty() {
            return Err(no_change_requested(
                "pass {}, {}, {}, a condition or {}",
                &["hp_current", "gold", "location", "set"],
            ));
        }

        let mut editor = PropertyEditor::new(transaction, &pc, NoteAge::Existing);
        for (path, value) in &new_values {
            editor.set(path, value)?;
        }
        for condition in &self.remove_condition {
            editor.remove(Property::Conditions.key(), &condition.trim().into())?;
        }
        for condition in &self.add_condition {
            editor.add(Property::Conditions.key(), &required_line(condition, "add_condition")?.into())?;
        }
        Ok(change_summary(&pc, &editor.finish()?))
    }
}

impl UpdatePc {
    /// Returns the values to set, by path. Where `set` and a named argument overlap, `set` wins.
    fn new_values(&self) -> Fields {
        let arguments = [
            (Property::HpMax, self.hp_max.map(Value::from)),
            (Property::HpCurrent, self.hp_current.map(Value::from)),
            (Property::Gold, self.gold.clone().map(Value::from)),
            (Property::Level, self.level.map(Value::from)),
            (Property::Location, self.location.clone().map(Value::from)),
            (Property::Conditions, self.conditions.as_deref().map(split_at_commas)),
        ];
        let mut values: Fields =
            arguments.into_iter().filter_map(|(property, value)| Some((property.into(), value?))).collect();
        values.extend(self.set.clone());
        values
    }
}

/// Returns a list in which `"prone, poisoned"` is two entries, and blank entries are dropped.
fn split_at_commas(entries: &[String]) -> Value {
    entries.iter().flat_map(|entry| entry.split(',')).map(str::trim).filter(|part| !part.is_empty()).collect()
}
