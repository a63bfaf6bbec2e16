//! Makes the note of a new session: named, numbered, filed and laid out like the one before.

use chrono::NaiveDate;

use crate::engine::transaction::Transaction;
use crate::engine::transaction::forms::ChosenForm;
use crate::error::Result;
use crate::markdown::Fields;
use crate::markdown::fields::{Lookup, same_key};
use crate::markdown::outline::Outline;
use crate::markdown::words::numbered_names;
use crate::model::session::words::{DATE_KEYS, NUMBER_KEYS};
use crate::model::session::{SessionName, next_name};
use crate::model::settings::{ancestors, last_part};
use crate::model::template::Form;
use crate::model::wording::LineDate;
use crate::model::{Kind, NotePath, Property, identity};

/// The last session that has a public note.
struct Latest {
    path: NotePath,
    earlier_path: Option<NotePath>,
    /// The new session's number minus this one's.
    step: i64,
    today: NaiveDate,
}

/// Returns the new note's path.
pub fn create(transaction: &mut Transaction, number: i64) -> Result<NotePath> {
    let latest = Latest::find(transaction, number);
    let path = new_path(transaction, number, latest.as_ref());
    let title = transaction.campaign().wording().date(LineDate::Session(number));
    let fields = Fields::from_iter([
        (Property::Type.into(), Kind::Session.into()),
        (Property::Session.into(), number.into()),
        (Property::Date.into(), transaction.metadata.today.clone().into()),
    ]);
    let plain = Form { fields, title: Some(title.clone()), ..Form::default() }.text("");
    let folder = ancestors(&path).next().unwrap_or_default();
    let text = match transaction.usable_form(Kind::Session, identity::id(&path), folder, false) {
        Some(mut chosen) => {
            if chosen.form.title.is_some() && !chosen.is_from_template {
                chosen.form.title = latest.and_then(|latest| latest.next_heading(&chosen)).or(Some(title));
            }
            let form = numbered_and_dated(transaction, chosen, &path, number);
            transaction.unless_misread(&path, form.text(""), plain, "")
        }
        None => plain,
    };
    transaction.create_file(&path, text)?;
    Ok(path)
}

impl Latest {
    fn find(transaction: &Transaction, number: i64) -> Option<Self> {
        let mut played = transaction.narrator_view().sessions().played();
        let last = played.pop()?;
        Some(Self {
            path: last.notes[0].clone(),
            earlier_path: played.pop().map(|session| session.notes[0].clone()),
            step: number - last.number,
            today: transaction.real_time().date(),
        })
    }

    /// The next name in the series for one part of the path. `part` picks that part.
    fn next(&self, part: impl Fn(&str) -> &str) -> Option<String> {
        next_name(part(&self.path), self.earlier_path.as_deref().map(&part), self.step, self.today)
    }

    /// The new note's title, which continues the series of the last two notes' titles.
    fn next_heading(&self, chosen: &ChosenForm) -> Option<String> {
        let heading = |index: usize| {
            let outline = Outline::read(&chosen.neighbours.get(index)?.body);
            outline.headings.into_iter().next().filter(|first| first.level == 1).map(|first| first.title)
        };
        next_name(&heading(0)?, heading(1).as_deref(), self.step, self.today)
    }
}

fn folder_of(path: &str) -> &str {
    ancestors(path).next().unwrap_or_default()
}

/// A path beside the latest session's, unless the settings name a folder that has no session yet.
fn new_path(transaction: &Transaction, number: i64, latest: Option<&Latest>) -> NotePath {
    let (campaign, configured) = (transaction.campaign(), transaction.settings().folder_for(Kind::Session));
    let usual_name = campaign.wording().padded_session(number);
    let Some(latest) = latest else { return campaign.free_path(&configured, &usual_name) };
    let is_in_use = || {
        let played = transaction.narrator_view().sessions().played();
        played.iter().any(|session| ancestors(&session.notes[0]).any(|folder| folder == configured))
    };
    let mut stem = latest.next(identity::stem);
    let mut folder = folder_of(&latest.path).to_owned();
    if configured != Kind::Session.default_folder() && !is_in_use() {
        folder = configured;
    } else if SessionName::parse(last_part(&folder)).stated_number.is_some()
        && let Some(own_folder) = latest.next(|path| last_part(folder_of(path)))
    {
        // Each session has a folder, in which its note may have a fixed name such as `index`.
        folder = format!("{}/{own_folder}", folder_of(&folder));
        stem = stem.or_else(|| Some(identity::stem(&latest.path).to_owned()));
    }
    let folder = folder.trim_start_matches('/');
    let Some(stem) = stem else { return campaign.free_path(folder, &usual_name) };
    let mut paths = numbered_names(&stem)
        .map(|stem| NotePath::from(format!("{folder}/{stem}.md").trim_start_matches('/')));
    paths.find(|path| campaign.is_vacant(path)).unwrap_or_default()
}

/// The form, with the session's number and date under the keys that the vault uses for them.
fn numbered_and_dated(transaction: &Transaction, chosen: ChosenForm, path: &str, number: i64) -> Form {
    let ChosenForm { mut form, neighbours, .. } = chosen;
    let key_among = |form: &Form, keys: &[&str]| {
        let mut used =
            form.fields.keys().chain(neighbours.iter().take(2).flat_map(|note| note.fields.keys()));
        used.find(|used| keys.iter().any(|key| same_key(*used, *key))).cloned()
    };
    let name = SessionName::parse(identity::id(path));
    let is_in_name =
        name.chapter.is_none() && name.stated_number.or(name.likely_number).map(i64::from) == Some(number);
    if let Some(key) =
        key_among(&form, &NUMBER_KEYS).or_else(|| (!is_in_name).then(|| Property::Session.into()))
    {
        form.set(&key, number.into());
    }
    if let Some(key) = key_among(&form, &DATE_KEYS).filter(|key| form.fields.value(key).is_none()) {
        form.set(&key, transaction.metadata.today.clone().into());
    }
    form
}
