//! Tells templates, and what they are for, by their names.

use crate::markdown::words::{name_key, words};
use crate::model::session::phrases::Phrases;
use crate::model::session::words::SESSION;
use crate::model::settings::last_part;
use crate::model::{Kind, Settings};

static TEMPLATE: Phrases = Phrases::new(
    "template, templates, templater, tpl, tmpl, vorlage, vorlagen, plantilla, plantillas, modèle, modèles, modelo, \
    modelos, modello, modelli, sjabloon, sjablonen, szablon, szablony, шаблон, шаблоны, шаблони, 模板, テンプレート, 템플릿",
);
static FILLERS: Phrases = Phrases::new(
    "new, add, default, basic, blank, note, notes, log, sheet, page, t, z, for, neu, neue, neuer, nouveau, nouvelle, \
    nuevo, nueva, novo, nova, nuovo, nuova, de, di, новый, новая",
);

pub fn says_template(text: &str) -> bool {
    TEMPLATE.occurs_in(&words(text))
}

/// True if a template's name, such as `New Person` or `npc-template`, says this type and nothing else.
/// `folder` is where such notes go: the template `Ort` is for the folder `Orte`.
pub fn is_for(stem: &str, kind: Kind, folder: &str, settings: &Settings) -> bool {
    let mut significant = FILLERS.removed_from(&TEMPLATE.removed_from(&words(stem)));
    significant.retain(|word| !word.starts_with(char::is_numeric));
    let name = significant.join(" ");
    if let Some(named) = settings.kind_of_word(&name) {
        return named == kind;
    }
    let folder = name_key(last_part(folder));
    let ending = folder.trim_start_matches(|c: char| c.is_numeric() || c == ' ').strip_prefix(&name);
    (!name.is_empty() && ending.is_some_and(|ending| ending.chars().count() <= 2))
        || (kind == Kind::Session && SESSION.has(&significant))
        || (kind == Kind::Npc && name == "character")
}

/// True for a name such as `_template`.
pub fn says_only_template(stem: &str) -> bool {
    TEMPLATE.has(&words(stem))
}
