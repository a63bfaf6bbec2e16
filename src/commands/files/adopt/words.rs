//! What people call things in their vaults, in the languages in which campaigns are commonly kept.

use crate::markdown::words::{is_unspaced, name_key, words};
use crate::model::{Kind, Status};

/// Narrower meanings come first: "player characters" before "characters".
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

const STATUSES: &[(Status, &str)] = &[
    (
        Status::Deceased,
        "died, murdered, kia, tot, verstorben, mort, morte, décédé, décédée, muerto, muerta, fallecido, morto, morta, falecido, \
        deceduto, dood, martwy, martwa, död, мёртв, мертва, мертвый, погиб, погибла, убит, умер, мертвий, 死亡, 已故, 故人, 사망",
    ),
    (
        Status::Active,
        "started, accepted, current, lebendig, lebt, aktiv, offen, vivant, vivante, en cours, vivo, viva, activo, activa, ativo, \
        ativa, attivo, em andamento, en curso, levend, żywy, жив, жива, живой, активен, в процессе, 存活, 生存, 进行中, 進行中, 생존",
    ),
    (
        Status::Unknown,
        "lost, mia, vermisst, unbekannt, disparu, inconnu, desaparecido, desconocido, desconhecido, scomparso, zaginiony, пропал, \
        неизвестно, 失踪, 不明, 실종",
    ),
    (
        Status::Resolved,
        "solved, succeeded, success, abgeschlossen, erledigt, terminé, terminée, completado, completada, concluído, concluída, \
        completa, completato, ukończone, завершён, завершено, выполнен, выполнено, 完成, 完了, 완료",
    ),
    (
        Status::Failed,
        "cancelled, canceled, gescheitert, échoué, fallido, fallida, falhou, fallito, провален, провалено, 失败, 失敗, 실패",
    ),
    (Status::Dormant, "not started, planned, backlog, pausiert, en pause, pausado, отложен, 搁置, 保留"),
    (
        Status::Destroyed,
        "ruined, razed, zerstört, détruit, destruido, distrutto, уничтожен, разрушен, 毁灭, 파괴",
    ),
];

/// Words for whoever runs the game, and for what is kept from the players.
const KEEPERS: &str = "gm, gms, dm, dms, for keepers, for the keeper, game master, dungeon master, spoiler, spoilers, prep, kp, sl, spielleiter, spielleitung, \
    meisterinformationen, mj, do mestre, del narrador, del máster, mg, для мастера, заметки мастера, мастеру, гм, гма, дм, дма, спойлер, спойлеры, 主持人, 守秘人, 剧透, \
    真相, ネタバレ, マスター用, 마스터용, 스포일러";
const TRUTHS: &str = "the truth, true nature, true identity, behind the screen, behind the scenes, hidden agenda, hidden motive, \
    hidden motives, hidden information, hidden info, hidden truth, secret agenda, secret goal, secret goals, what really happened, plot twist";
const HIDING: &str = "next session, planning, hidden, private, confidential, privat, privé, privado, oculto, скрыто, скрытое, 隐藏, 非公開";
const COMPENDIA: &str =
    "compendium, compendia, srd, 5etools, ttrpg cli, kompendium, compendio, компендиум, 规则书";
const RULES: &str = "rules, mechanics, spells, monsters, bestiary, feats, classes, backgrounds, statblocks, regeln, zauber, règles, \
    sorts, reglas, hechizos, regras, magias, правила, заклинания, бестиарий, 规则, 法术, ルール, 규칙";
const TEMPLATES: &str =
    "template, templates, modelos, modelli, sjablonen, szablony, шаблони, テンプレート, 템플릿";

const LANGUAGES: &[(&str, &str)] = &[
    ("english", "the and with that his her"),
    ("german", "und der das nicht mit ist"),
    ("french", "les est dans une avec pour"),
    ("spanish", "los el y las con pero"),
    ("portuguese", "não uma com os ao seu"),
    ("italian", "il che della gli per sono"),
    ("dutch", "het een van niet zijn voor"),
    ("swedish", "och att är på inte som"),
    ("russian", "и не на что он его"),
];

/// Folded, with a space between words in any script.
fn spaced(text: &str) -> String {
    words(&name_key(text)).join(" ")
}

fn phrases(list: &str) -> impl Iterator<Item = String> {
    list.split(',').map(spaced).filter(|phrase| !phrase.is_empty())
}

/// A folder's or heading's name without what only sorts it: `02 - NPCs`, `z_Templates`.
fn bare(name: &str) -> String {
    let key = spaced(name);
    let sorts = |word: &&str| word.chars().all(|c| c.is_ascii_digit()) || ["z", "zz", "x"].contains(word);
    key.split(' ').skip_while(sorts).collect::<Vec<_>>().join(" ")
}

fn is(list: &str, name: &str) -> bool {
    let name = bare(name);
    phrases(list).any(|phrase| phrase == name)
}

fn holds(list: &str, name: &str) -> bool {
    let name = format!(" {} ", bare(name));
    phrases(list).any(|phrase| name.contains(&format!(" {phrase} ")))
}

/// The type that a tag or a category means.
pub fn kind_of_word(word: &str) -> Option<Kind> {
    KINDS.iter().find(|(_, list)| is(list, word)).map(|(kind, _)| *kind)
}

/// A folder's name may also end in a plural, as "Major NPCs" does; "The Lower City" is a place, not a type.
pub fn kind_of_folder(name: &str) -> Option<Kind> {
    let key = bare(name);
    let ends_in = |list: &str| {
        let is_plural = |phrase: &String| phrase.ends_with(['s', 'и', 'ы']) || phrase.ends_with(is_unspaced);
        phrases(list)
            .filter(is_plural)
            .any(|phrase| key.ends_with(&format!(" {phrase}")) || key.starts_with(&format!("{phrase} and ")))
    };
    kind_of_word(name).or_else(|| KINDS.iter().find(|(_, list)| ends_in(list)).map(|(kind, _)| *kind))
}

pub fn status_of(word: &str) -> Option<Status> {
    STATUSES.iter().find(|(_, list)| is(list, word)).map(|(status, _)| *status)
}

/// Surer than a near miss: "Notes du MJ" and "True Nature", but not "Hidden Paths".
pub fn is_likely_secret(title: &str) -> bool {
    holds(KEEPERS, title)
        || is(HIDING, title)
        || bare(title).ends_with(" secrets")
        || phrases(TRUTHS).any(|start| bare(title).starts_with(&start))
}

/// Many a vault keeps the whole campaign under `DM/`.
pub fn is_likely_secret_folder(name: &str) -> bool {
    is_likely_secret(name) && !["dm", "dungeon master", "game master"].contains(&bare(name).as_str())
}

pub fn is_compendium(folder: &str, notes: usize) -> bool {
    holds(COMPENDIA, folder) || (notes >= 20 && is(RULES, folder))
}

pub fn is_templates(folder: &str) -> bool {
    holds(TEMPLATES, folder)
}

/// The language whose commonest words a text uses most, if it uses enough of them.
pub fn language_of(text: &str) -> Option<&'static str> {
    let text = text.to_lowercase();
    let count = |common: &str| {
        text.split(|c: char| !c.is_alphabetic())
            .filter(|word| common.split(' ').any(|own| own == *word))
            .count()
    };
    LANGUAGES
        .iter()
        .rev()
        .map(|(name, common)| (count(common), *name))
        .max_by_key(|(count, _)| *count)
        .filter(|(count, _)| *count >= 10)
        .map(|(_, name)| name)
}
