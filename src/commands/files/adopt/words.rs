//! What people call things in their vaults, in the languages in which campaigns are commonly kept.

use crate::markdown::words::{is_unspaced, name_key, words};
use crate::model::Kind;

/// Each type with its words, separated by commas. The first list that fits wins, so narrower meanings come
/// first: "player characters" before "characters".
const KINDS: &[(Kind, &str)] = &[
    (
        Kind::Npc,
        "npc, npcs, non player character, non player characters, nonplayer characters, nsc, nscs, pnj, pnjs, pdm, pdms, \
        nichtspielercharaktere, personnages non joueurs, personajes no jugadores, personaggi non giocanti, bn, slp, нпс, нип, нпц, \
        неигровые персонажи, 非玩家角色",
    ),
    (
        Kind::Pc,
        "pc, pcs, player, players, player character, player characters, party, heroes, adventurers, investigators, \
        spieler, spielercharaktere, helden, gruppe, pj, pjs, joueurs, personnages joueurs, jugadores, jogadores, giocatori, pg, \
        spelers, gracze, druzyna, игроки, игрок, партия, герои, персонажи игроков, гравці, 玩家, 玩家角色, 队伍, プレイヤー, 探索者, 调查员, 플레이어",
    ),
    (
        Kind::Npc,
        "character, characters, people, person, persons, cast, dramatis personae, villains, allies, contacts, charaktere, \
        personen, figuren, personnage, personnages, personaje, personajes, personagem, personagens, pessoas, personaggio, personaggi, \
        personages, postacie, postavy, karaktärer, персонаж, персонажи, персонажі, люди, 人物, 角色, キャラクター, 인물, 캐릭터",
    ),
    (
        Kind::Location,
        "location, locations, place, places, settlement, settlements, city, cities, town, towns, village, villages, region, \
        regions, atlas, geography, dungeons, districts, landmarks, poi, points of interest, shops, taverns, ort, orte, schauplätze, städte, \
        lieu, lieux, villes, lugar, lugares, ubicaciones, localizaciones, ciudades, local, locais, cidades, localizações, luogo, luoghi, \
        locaties, plaatsen, miejsca, lokacje, místa, platser, локация, локации, место, места, города, локації, місця, 地点, 地點, 场所, \
        地理, 場所, 장소, 지역",
    ),
    (
        Kind::Faction,
        "faction, factions, organization, organizations, organisation, organisations, group, groups, guild, guilds, fraktion, \
        fraktionen, organisationen, gruppierungen, facción, facciones, organizaciones, facção, facções, organizações, fazione, fazioni, \
        organizzazioni, facties, frakcje, organizacje, фракция, фракции, организация, организации, фракції, 势力, 勢力, 组织, 組織, 阵营, 세력, 조직",
    ),
    (
        Kind::Item,
        "item, items, artifact, artifacts, artefacts, loot, treasure, relics, objects, gegenstand, gegenstände, objet, objets, \
        objeto, objetos, itens, oggetto, oggetti, voorwerpen, przedmioty, föremål, предмет, предметы, артефакты, предмети, 物品, 道具, アイテム, 아이템",
    ),
    (
        Kind::Quest,
        "quest, quests, mission, missions, questen, aufträge, quête, quêtes, misión, misiones, missão, missões, missioni, zadania, \
        квест, квесты, задания, квести, 任务, 任務, クエスト, 퀘스트",
    ),
    (
        Kind::Thread,
        "thread, threads, plots, plot hooks, hooks, plotlines, storylines, handlungsstränge, intrigues, tramas, trame, wątki, \
        сюжеты, зацепки, 线索, 伏線",
    ),
    (Kind::Arc, "arc, arcs, story arcs, арки"),
    (Kind::Front, "front, fronts, fronten, frentes, фронты"),
    (
        Kind::Session,
        "session, sessions, session notes, session logs, recap, recaps, sitzung, sitzungen, spielabende, séance, séances, sesión, \
        sesiones, sessão, sessões, sessione, sessioni, sessies, sesje, сессия, сессии, сесії, 跑团记录, 团录, セッション, 세션",
    ),
];

/// Words for whoever runs the game, and for spoilers. They make a title secret wherever they stand in it.
const GM_WORDS: &str = "gm, gms, dm, dms, for keepers, for the keeper, game master, dungeon master, spoiler, spoilers, prep, kp, sl, spielleiter, spielleitung, \
    meisterinformationen, mj, do mestre, del narrador, del máster, mg, для мастера, заметки мастера, мастеру, гм, гма, дм, дма, спойлер, спойлеры, 主持人, 守秘人, 剧透, \
    真相, ネタバレ, マスター用, 마스터용, 스포일러";
/// A title that has one of these beside one of `GM_WORDS` names a rule or an event at the table, such as "GM
/// Spends Fear", and is not secret.
const RULE_WORDS: &str = "move, moves, spends, spend, spent, gains, gained, takes, uses, rolls, roll, rolled, rules, ruling, rulings, \
    mechanics, principles, best practices, turn, action, actions, intrusion, intrusions, fear, dice, tokens, points, inspiration, \
    profile, style, role, spell, spells, magical, meal, combat, battle, travel, time";
/// The words that a secret bold label may have beside one of `GM_WORDS`. With any other word, the label
/// probably begins an ordinary bullet.
const LABEL_WORDS: &str = "notes, note, plan, plans, hint, hints, reminder, reminders, context, background, info, guidance, \
    idea, ideas, hook, hooks, twist, aside, comment, tip, tips, lore, truth, for, the, to, s";
const SECRET_LABELS: &str = "dark secrets, personal secrets, his secrets, her secrets, their secrets, family secrets, deepest secrets";
/// A title is secret if it is one of these, alone or followed by "about", "of" or "behind".
const SECRET_OPENINGS: &str = "the truth, true nature, true identity, behind the screen, behind the scenes, hidden agenda, hidden motive, \
    hidden motives, hidden information, hidden info, hidden truth, secret agenda, secret goal, secret goals, what really happened, plot twist";
/// A title is secret if it is exactly one of these.
const SECRET_TITLES: &str = "next session, planning, hidden, private, confidential, privat, privé, privado, oculto, скрыто, скрытое, 隐藏, 非公開";
const COMPENDIA: &str =
    "compendium, compendia, srd, 5etools, ttrpg cli, kompendium, compendio, компендиум, 规则书";
/// A folder with one of these names holds a rulebook if it is large, and house rules otherwise.
const RULES: &str = "rules, mechanics, spells, monsters, bestiary, feats, classes, backgrounds, statblocks, regeln, zauber, règles, \
    sorts, reglas, hechizos, regras, magias, правила, заклинания, бестиарий, 规则, 法术, ルール, 규칙";
const TEMPLATES: &str =
    "template, templates, modelos, modelli, sjablonen, szablony, шаблони, テンプレート, 템플릿";

const FEWEST_NOTES_IN_A_RULEBOOK: usize = 20;

/// The text in lower case and without accents, with one space between its words in any script.
fn normalised(text: &str) -> String {
    words(&name_key(text)).join(" ")
}

/// The normalised phrases of one of the lists above.
fn phrases(list: &str) -> impl Iterator<Item = String> {
    list.split(',').map(normalised).filter(|phrase| !phrase.is_empty())
}

/// A normalised name without a prefix that only sorts it, as in `02 - NPCs` and `z_Templates`.
fn without_sort_prefix(name: &str) -> String {
    let is_prefix = |word: &&str| word.chars().all(|c| c.is_ascii_digit()) || ["z", "zz", "x"].contains(word);
    normalised(name).split(' ').skip_while(is_prefix).collect::<Vec<_>>().join(" ")
}

fn is_one_of(name: &str, list: &str) -> bool {
    let name = without_sort_prefix(name);
    phrases(list).any(|phrase| phrase == name)
}

/// True if a phrase of the list occurs in `name` as whole words.
fn contains_one_of(name: &str, list: &str) -> bool {
    let name = format!(" {} ", without_sort_prefix(name));
    phrases(list).any(|phrase| name.contains(&format!(" {phrase} ")))
}

/// The type that a tag or a category means.
pub fn kind_of_word(word: &str) -> Option<Kind> {
    KINDS.iter().find(|(_, list)| is_one_of(word, list)).map(|(kind, _)| *kind)
}

/// The type that a folder's name means. If the type's word is a plural, the name may have other words too, as
/// in "Major NPCs" and "Towns and Roads". "The Lower City" is one place, and means no type.
pub fn kind_of_folder(name: &str) -> Option<Kind> {
    if let Some(kind) = kind_of_word(name) {
        return Some(kind);
    }
    let name = without_sort_prefix(name);
    let fits = |phrase: String| {
        let may_be_plural = phrase.ends_with(['s', 'и', 'ы']) || phrase.ends_with(is_unspaced);
        may_be_plural
            && (name.ends_with(&format!(" {phrase}")) || name.starts_with(&format!("{phrase} and ")))
    };
    KINDS.iter().find(|(_, list)| phrases(list).any(fits)).map(|(kind, _)| *kind)
}

/// True for "Notes du MJ" and "True Nature", but not for "Hidden Paths". This is stricter than the test for
/// a near miss, because its result goes into the settings.
pub fn is_likely_secret(title: &str) -> bool {
    let bare_title = without_sort_prefix(title);
    let is_marked = contains_one_of(title, GM_WORDS) || bare_title.ends_with(" secrets");
    (is_marked && !contains_one_of(title, RULE_WORDS))
        || is_one_of(title, SECRET_TITLES)
        || has_secret_opening(&bare_title)
}

fn has_secret_opening(bare_title: &str) -> bool {
    phrases(SECRET_OPENINGS).any(|opening| {
        bare_title.strip_prefix(&opening).is_some_and(|rest| {
            rest.is_empty() || [" about ", " of ", " behind "].iter().any(|word| rest.starts_with(word))
        })
    })
}

/// Like [`is_likely_secret`], but stricter still, because people begin any bullet with a few bold words.
pub fn is_likely_secret_label(label: &str) -> bool {
    let bare_label = without_sort_prefix(label);
    let is_label_word = |word: &str| is_one_of(word, GM_WORDS) || is_one_of(word, LABEL_WORDS);
    is_likely_secret(label)
        && (has_secret_opening(&bare_label)
            || [GM_WORDS, SECRET_TITLES, SECRET_LABELS].iter().any(|list| is_one_of(label, list))
            || bare_label.ends_with(" and secrets")
            || !bare_label.is_ascii()
            || bare_label.split(' ').all(is_label_word))
}

/// True for a note such as `House Rules`.
pub fn is_about_rules(name: &str) -> bool {
    contains_one_of(
        name,
        "rules, rulebook, mechanics, srd, regeln, hausregeln, règles, reglas, regras, правила",
    )
}

/// Like [`is_likely_secret`], but false for `DM/`, under which many vaults keep the whole campaign.
pub fn is_likely_secret_folder(name: &str) -> bool {
    is_likely_secret(name) && !is_one_of(name, "dm, dungeon master, game master")
}

/// True if a folder with this name and this many notes holds a game's rules.
pub fn is_compendium(name: &str, note_count: usize) -> bool {
    contains_one_of(name, COMPENDIA) || (note_count >= FEWEST_NOTES_IN_A_RULEBOOK && is_one_of(name, RULES))
}

pub fn is_template_folder(name: &str) -> bool {
    contains_one_of(name, TEMPLATES)
}
