//! The properties that Palimpsest understands, and the keys under which notes store them.

use super::Vocabulary;
use super::vocabulary::vocabulary;
use crate::markdown::fields::Key;

vocabulary! {
    /// A property of a note, or of an entry in one of its lists (as `tier` is in `relationships`).
    ///
    /// Code names a property by its variant. This list is the only place that knows the stored key.
    Property {
        About "about",
        Alias "alias",
        Aliases "aliases",
        Allies "allies",
        Anonymous "anonymous",
        By "by",
        Class "class",
        ClockFilled "clock_filled",
        ClockSegments "clock_segments",
        Common "common",
        Companion "companion",
        Complete "complete",
        Completed "completed",
        Condition "condition",
        Conditions "conditions",
        Confidential "confidential",
        Cssclass "cssclass",
        Cssclasses "cssclasses",
        Current "current",
        DarkFuture "dark_future",
        Date "date",
        Day "day",
        DayOne "day_one",
        Days "days",
        DaysPerSegment "days_per_segment",
        Dead "dead",
        Deceased "deceased",
        Description "description",
        Disposition "disposition",
        DueDay "due_day",
        DueTime "due_time",
        Effect "effect",
        EndDay "end_day",
        Era "era",
        Event "event",
        Extras "extras",
        Faction "faction",
        Factions "factions",
        Focus "focus",
        Front "front",
        GmBy "gm_by",
        GmLinks "gm_links",
        GmMarks "gm_marks",
        GmNextTickDay "gm_next_tick_day",
        GmRelationships "gm_relationships",
        Gold "gold",
        Gp "gp",
        Holders "holders",
        Hp "hp",
        HpCurrent "hp_current",
        HpMax "hp_max",
        IfFilled "if_filled",
        IfIgnored "if_ignored",
        Imported "imported",
        Impulse "impulse",
        Inventory "inventory",
        Involves "involves",
        Item "item",
        Kind "kind",
        KnownBy "known_by",
        LastUpdated "last_updated",
        LastVisitDay "last_visit_day",
        Lead "lead",
        Level "level",
        Links "links",
        Location "location",
        LocationType "location_type",
        Marks "marks",
        Max "max",
        Members "members",
        Month "month",
        Months "months",
        Name "name",
        Nearby "nearby",
        NextStep "next_step",
        NextTickDay "next_tick_day",
        Note "note",
        Notes "notes",
        Objects "objects",
        Outcome "outcome",
        OwedBy "owed_by",
        OwedTo "owed_to",
        Owner "owner",
        Parent "parent",
        Pinned "pinned",
        Player "player",
        Present "present",
        Priority "priority",
        Quantity "quantity",
        Rarity "rarity",
        Relation "relation",
        Relationships "relationships",
        Resolution "resolution",
        Resources "resources",
        Role "role",
        Scarcity "scarcity",
        Secret "secret",
        Session "session",
        SillyTavern "sillytavern",
        Situation "situation",
        Source "source",
        SpellSlots "spell_slots",
        Spoiler "spoiler",
        Stakes "stakes",
        Stance "stance",
        StartDay "start_day",
        Status "status",
        Subclass "subclass",
        Summary "summary",
        Synopsis "synopsis",
        Tag "tag",
        Tags "tags",
        Temperament "temperament",
        Tier "tier",
        Title "title",
        To "to",
        Toward "toward",
        Triggers "triggers",
        Truth "truth",
        Turn "turn",
        Type "type",
        Unlocks "unlocks",
        Visibility "visibility",
        Weekday "weekday",
        Weekdays "weekdays",
        Who "who",
        Why "why",
        Year "year",
    }
}

impl Key for Property {
    fn key(&self) -> &str {
        self.word()
    }
}

impl AsRef<str> for Property {
    fn as_ref(&self) -> &str {
        self.word()
    }
}

impl From<Property> for String {
    fn from(property: Property) -> Self {
        property.word().to_owned()
    }
}
