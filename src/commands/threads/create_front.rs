use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::properties::{NoteAge, PropertyUpdates};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::Fields;
use crate::model::{Kind, Property, Status};

/// Add a front: a threat that drives several threads
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct CreateFront {
    /// Its name
    pub name: String,
    /// The want that drives it, such as hunger or ambition
    pub scarcity: Option<String>,
    /// What happens if no one stops it
    pub dark_future: Option<String>,
    /// What it does by nature
    pub impulse: Option<String>,
    /// The pace of its threads' clocks, in days
    pub days_per_segment: Option<i64>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for CreateFront {
    const SPEC: CommandSpec = CommandSpec::new(
        "create_front",
        &["name"],
        r#""The Grey Tide" --scarcity hunger --dark-future "The fishing fleet stays in port""#,
    )
    .with_secret_help("Keep the front under _gm/");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let properties = Fields::from_iter([(Property::Status.into(), Status::Active.into())]);
        let front = transaction.create_note(Kind::Front, &self.name, properties, "")?;
        let mut updates = PropertyUpdates::default();
        updates.set(Property::Scarcity, self.scarcity.as_deref());
        updates.set(Property::DarkFuture, self.dark_future.as_deref());
        updates.set(Property::Impulse, self.impulse.as_deref());
        updates.set(Property::DaysPerSegment, self.days_per_segment);
        updates.apply(transaction, &front, NoteAge::New)?;
        Ok(format!("Added the front {}", front.name))
    }
}
