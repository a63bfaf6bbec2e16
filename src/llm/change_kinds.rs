//! The kinds of change that the state reader may report, and the tool calls that each stands for.

use serde_json::{Value, json};

use super::tool_call::ToolCall;
use crate::markdown::Fields;
use crate::markdown::fields::Lookup;
use crate::markdown::plain::one_line;
use crate::model::vocabulary::vocabulary;
use crate::model::{Property, Status};

pub const NEW_PC: &str = "new_pc";
pub const NAMED: &str = "named";
pub const NEW_PLACE: &str = "new_place";
pub const SET_SCENE: &str = "set_scene";
pub const ARRIVAL: &str = "arrival";
pub const DESCRIBE: &str = "describe";
pub const ADVANCE_TIME: &str = "advance_time";
pub const MOVE_ITEM: &str = "move_item";
pub const ADJUST_RESOURCE: &str = "adjust_resource";
pub const UPDATE_PC: &str = "update_pc";
pub const INJURY: &str = "injury";
const ADD_MARK: &str = "add_mark";
pub const ADVANCE_CLOCK: &str = "advance_clock";
pub const WORK_ON_PROJECT: &str = "work_on_project";
pub const RESOLVE_THREAD: &str = "resolve_thread";
const DEATH: &str = "death";
const PLACE_DESTROYED: &str = "place_destroyed";
pub const EVENT: &str = "event";

vocabulary! {
    /// A part of the campaign's state.
    Topic {
        Scene "scene", Time "time", Belongings "belongings", Relationships "relationships",
        Knowledge "knowledge", Threads "threads", Arrivals "arrivals", Story "story",
    }
}

impl Topic {
    /// What triage chooses from, and the analysis is asked about. Triage writes the story's line itself.
    pub const STATE: &[Self] = &[
        Self::Scene,
        Self::Time,
        Self::Belongings,
        Self::Relationships,
        Self::Knowledge,
        Self::Threads,
        Self::Arrivals,
    ];

    /// How the triage prompt explains it.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Scene => "the story moved to another place, someone came or left, or a place was destroyed",
            Self::Time => "an hour or more passed",
            Self::Belongings => {
                "a thing or money was gained, lost or used up, a spell was cast, or someone was hurt, \
                healed, scarred, cursed or blessed; or the player told what their character owns"
            }
            Self::Relationships => {
                "a deed changed how someone regards another, or a tie between two was declared"
            }
            Self::Knowledge => "someone learnt, or was told, something that will matter later",
            Self::Threads => {
                "a promise, debt, threat, plot or project began, moved on or ended, or a deadline changed"
            }
            Self::Arrivals => {
                "someone new took a part in the story, the player introduced their character, a stranger \
                was named, someone's lasting looks or voice were described, or someone died"
            }
            Self::Story => "something happened that a recap would tell",
        }
    }
}

/// One thing that a model may say has happened, such as `move_item` or `death`.
#[derive(Debug)]
pub struct ChangeKind {
    /// A tool's name, if one tool makes just this change.
    pub name: &'static str,
    pub topic: Topic,
    /// The only arguments that a model may give, with `?` after each optional one. None of them can set an
    /// arbitrary property or a secret.
    pub(super) signature: &'static str,
    /// How the analysis prompt explains it.
    pub(super) meaning: &'static str,
}

const fn kind(
    name: &'static str,
    topic: Topic,
    signature: &'static str,
    meaning: &'static str,
) -> ChangeKind {
    ChangeKind { name, topic, signature, meaning }
}

/// In the order in which changes are applied: a place is created before the move to it, and a person
/// before their deeds.
#[rustfmt::skip]
pub static CHANGE_KINDS: &[ChangeKind] = &[
    kind(NAMED, Topic::Arrivals, "who name",
        "a stranger's name is learnt. `who` is what the record calls them"),
    kind(NEW_PC, Topic::Arrivals, "name description?",
        "the player introduces a character of their own whom the record lacks"),
    kind(NEW_PLACE, Topic::Scene, "name description?",
        "the story goes to a place that the record lacks. Not a place that is only spoken of or passed \
        through, nor a room of a known place"),
    kind(SET_SCENE, Topic::Scene, "location? enter? leave? situation?",
        "where the turn ends, if that changed; one for the turn. `location` is a known place or a new_place. \
        A move takes the party and leaves all others behind, so `enter` lists every other known person who \
        is there at the end. `leave` lists who has gone. `situation` is one line on how things stand"),
    kind(ARRIVAL, Topic::Arrivals, "name role? anonymous?",
        "a person whom the record lacks appears and takes a part that will matter again; not a passer-by, \
        nor someone only spoken of. It puts them in the scene, unless set_scene has them leave. If no name \
        is given, `anonymous` is true and `name` describes them, as in \"Hooded man\""),
    kind(DESCRIBE, Topic::Arrivals, "name looks? voice?",
        "lasting, distinctive features of a person's looks or way of speaking, in a phrase, that the record \
        lacks; an arrival's too. Not an expression, a tone of the moment or a wound"),
    kind(ADVANCE_TIME, Topic::Time, "days? hours? to?",
        "an hour or more passes; one for the turn. `to` is the time at the end: dawn, morning, midday, \
        afternoon, evening, night or 14:30. `days` is how far the day's number goes up, so a night's sleep \
        is days 1, to morning. Give `hours` only without `to`"),
    kind(MOVE_ITEM, Topic::Belongings, "item from? to? quantity? price?",
        "a thing, not money, is given, bought, sold, found (`to` alone), or lost or used up (`from` alone). \
        `to` may be the place where it is left. A PC can give up only what they are listed as holding. \
        `price` is the gold paid in all, and moves it: add no adjust_resource. Not what is only shown, \
        or is served and eaten on the spot"),
    kind(ADJUST_RESOURCE, Topic::Belongings, "who resource delta reason?",
        "a listed amount goes up or down by a number that the turn makes clear. `resource` is spelt as \
        listed, such as gold, hp or spell_slots.1st. `delta` is negative for a loss, and no one can spend \
        more than they have. For a payment, give only the sides whose gold is listed"),
    kind(UPDATE_PC, Topic::Belongings, "pc? add_condition? remove_condition?",
        "a PC gains a condition that outlasts the scene, such as poisoned, or a listed one ends"),
    kind(INJURY, Topic::Belongings, "who injury healed?",
        "a PC or NPC takes a wound that will trouble them for days, in a few words: \"broken left arm\". \
        `healed` is true if a listed one ends"),
    kind(ADD_MARK, Topic::Belongings, "who mark kind? effect? lift?",
        "someone gets a permanent scar, a blessing or a curse. `mark` names it in a few words. `lift` is \
        true if a listed one is taken away"),
    kind("update_relationship", Topic::Relationships, "npc toward? delta reason?",
        "the turn shows that `npc` has come to think lastingly better (`delta` 1) or worse (-1) of `toward`, \
        who is the PC if blank. A turning point, not thanks, warmth or annoyance"),
    kind("link_entities", Topic::Relationships, "a b kind",
        "a standing tie between two people or factions is declared: `a` is `kind` of `b`, such as kin, \
        rival or member. It needs no record_fact"),
    kind("record_fact", Topic::Knowledge, "statement about? truth? confidential? known_by? told_by? told_to?",
        "a clue, secret or piece of news comes out that the record lacks and the plot will turn on, in one \
        sentence that stands alone. Not colour, not an account of the turn's own action, and not what \
        another change records. `known_by` saw it for themselves; `told_by` said it to `told_to`. `truth` \
        is unknown for a rumour, false for a shown lie. `confidential` is for a secret that someone keeps"),
    kind("learn", Topic::Knowledge, "who fact stance? by?",
        "someone comes to hold a listed fact, or changes their stance on it. `fact` is its id; `by` told them"),
    kind("add_thread", Topic::Threads, "name description involves? owed_by? owed_to? due_day?",
        "a promise is made, a debt or job is taken on, or a threat begins, and no listed thread covers it. \
        `name` is a short title. `description` says who, where, what and why. `due_day` is a day's number: \
        in three days is today's number + 3"),
    kind("update_thread", Topic::Threads, "thread next_step? due_day?",
        "a listed thread gets a new deadline (a day's number), or the party settles on a new next step in it"),
    kind(ADVANCE_CLOCK, Topic::Threads, "thread segments? reason?",
        "the danger in a listed thread that has a clock plainly comes closer, by 1 segment if blank; \
        negative if it is set back. Not for time passing, which ticks clocks by itself"),
    kind(WORK_ON_PROJECT, Topic::Threads, "project effort? reason?",
        "real progress on a listed project. `effort` is the segments filled, 1 if blank; negative for a setback"),
    kind(RESOLVE_THREAD, Topic::Threads, "thread outcome? reason?",
        "a listed thread ends for good. A promise or debt is kept, broken or forgiven"),
    kind(DEATH, Topic::Arrivals, "name",
        "a person in the record, or an arrival, dies or is reliably reported dead"),
    kind(PLACE_DESTROYED, Topic::Scene, "name", "a known place is destroyed, and not just damaged"),
    kind(EVENT, Topic::Story, "summary", "what happened, in one short sentence in the past tense, with names"),
];

impl ChangeKind {
    /// The calls that make this change. `person_exists` is for an arrival: true if they have a note already.
    pub fn calls(&self, args: &Fields, person_exists: bool) -> Vec<ToolCall> {
        let (name, who) = (args.raw("name"), args.raw("who"));
        let create = |note: Value| ToolCall::new("create_entity", note);
        let update = |change: Value| ToolCall::new("update_entity", change);
        let enter = ToolCall::new(SET_SCENE, json!({"enter": [name]}));
        let set_status =
            |status: Status| vec![update(json!({"name": name, "set": {Property::Status.as_str(): status}}))];
        match self.name {
            NEW_PC => {
                vec![create(json!({"type": "pc", "name": name, "body": args.raw("description")})), enter]
            }
            NAMED => vec![ToolCall::new("rename_entity", json!({"name": who, "new": name}))],
            NEW_PLACE => {
                vec![create(json!({"type": "location", "name": name, "body": args.raw("description")}))]
            }
            ARRIVAL if person_exists => vec![enter],
            ARRIVAL => {
                let set = args.raw("role").map(|role| json!({Property::Role.as_str(): role}));
                let person =
                    json!({"type": "npc", "name": name, "set": set, "anonymous": args.flag("anonymous")});
                vec![create(person), enter]
            }
            DESCRIBE => {
                let append = |(argument, section): (&str, &str)| {
                    let text = one_line(&args.text(argument)?);
                    Some(update(json!({"name": name, "section": section, "append": text})))
                };
                [("looks", "Appearance"), ("voice", "Voice")].into_iter().filter_map(append).collect()
            }
            INJURY => {
                let edit = if args.flag("healed") { "remove" } else { "add" };
                vec![update(
                    json!({"name": who, edit: {Property::Conditions.as_str(): [args.raw("injury")]}}),
                )]
            }
            ADD_MARK => {
                let kind = args.text("kind").unwrap_or_else(|| "scar".to_owned());
                let mark = json!({
                    "who": who, "kind": kind, "name": args.raw("mark"), "effect": args.raw("effect"),
                    "lift": args.flag("lift"),
                });
                vec![ToolCall::new(ADD_MARK, mark)]
            }
            DEATH => set_status(Status::Deceased),
            PLACE_DESTROYED => set_status(Status::Destroyed),
            EVENT => vec![ToolCall::new("record_event", json!({"text": args.raw("summary")}))],
            tool => vec![ToolCall::new(tool, args.clone().into())],
        }
    }
}

/// The schema of an object that has all of `properties` and nothing else.
pub fn strict_object(properties: &Value) -> Value {
    let required: Vec<&String> = properties.as_object().into_iter().flat_map(Fields::keys).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}
