use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::assign::{self, Assigner};
use crate::commands::shared::is_default;
use crate::commands::shared::nothing_asked;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::Fields;
use serde_json::{Number, Value};

/// Set a PC's hit points, gold, level, place or conditions
///
/// Hit points clamp. Moving the focal PC starts a new scene.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct UpdatePc {
    /// The focal or only PC if left out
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
        let listed = |all: &Vec<String>| {
            all.iter().flat_map(|some| some.split(',')).map(str::trim).filter(|one| !one.is_empty()).collect()
        };
        let given: [(&str, Option<Value>); 6] = [
            ("hp_max", self.hp_max.map(Value::from)),
            ("hp_current", self.hp_current.map(Value::from)),
            ("gold", self.gold.clone().map(Value::from)),
            ("level", self.level.map(Value::from)),
            ("location", self.location.clone().map(Value::from)),
            ("conditions", self.conditions.as_ref().map(listed)),
        ];
        let mut values: Fields =
            given.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect();
        values.extend(self.set.clone());
        if values.is_empty() && self.add_condition.is_empty() && self.remove_condition.is_empty() {
            return Err(nothing_asked("pass `hp_current`, `gold`, `location`, a condition or `set`"));
        }
        let mut assigner = Assigner::new(transaction, &pc, false);
        values.iter().try_for_each(|(path, value)| assigner.set(path, value))?;
        self.remove_condition
            .iter()
            .try_for_each(|condition| assigner.remove("conditions", &condition.trim().into()))?;
        for condition in &self.add_condition {
            assigner.add(
                "conditions",
                &crate::commands::shared::required_line(condition, "add_condition")?.into(),
            )?;
        }
        Ok(assign::summary(&pc, &assigner.finish()?))
    }
}
