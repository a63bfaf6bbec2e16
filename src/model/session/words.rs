//! What people call sessions and the parts of their notes, in the languages that `adopt` knows.

use super::phrases::Phrases;

/// Words for a session. Next to a number, one of them makes a note a session in any folder.
pub static SESSION: Phrases = Phrases::new(
    "session, sess, sitzung, spielabend, spielsitzung, séance, sesión, sessão, sessione, sessie, sesja, sezení, \
    spelmöte, sesjon, sesiunea, játékalkalom, oturum, συνεδρία, sessio, сессия, сесія, セッション, 세션, 跑团记录, 团录, 跑团",
);
/// These stand for a session only in a note that is known to be one.
pub static EPISODE: Phrases =
    Phrases::new("episode, ep, e, s, folge, episodio, odcinek, эпизод, епізод, game, игра, partida");
/// What follows the number in `第4回` and `4회차`.
pub static COUNTERS: Phrases = Phrases::new("回, 話, 话, 次, 场, 場, 회차, 회");
/// What may stand between a number and its word, as in `Session No. 4` and `4th session`.
pub static NUMBER_MARKS: Phrases = Phrases::new(
    "no, nr, n, num, number, numero, номер, st, nd, rd, th, a, o, e, eme, re, я, notes, log, recap",
);
pub const NUMBER_WORDS: [&str; 21] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
];
/// The names of a folder of sessions.
pub static SESSION_FOLDERS: Phrases = Phrases::new(
    "session, sessions, session notes, session logs, recap, recaps, sitzung, sitzungen, spielabende, séance, séances, \
    sesión, sesiones, sessão, sessões, sessione, sessioni, sessies, sesje, сессия, сессии, сесії, 跑团记录, 团录, セッション, 세션",
);
/// Words for a stretch of the story whose sessions may be numbered from 1 again.
pub static CHAPTER: Phrases = Phrases::new(
    "chapter, ch, c, arc, act, season, book, volume, campaign, adventure, kapitel, akt, staffel, chapitre, acte, saison, \
    capítulo, acto, ato, arco, temporada, capitolo, hoofdstuk, rozdział, глава, арка, сезон, акт, розділ",
);
pub static PART: Phrases = Phrases::new("part, pt, teil, partie, parte, deel, część, часть, частина");

/// Words that say nothing about what a name or a heading is for.
pub static FILLERS: Phrases = Phrases::new(
    "the, a, an, of, for, to, and, in, this, our, my, gm, dm, notes, note, short, brief, quick, raw, key, main, \
    der, die, das, und, für, de, du, des, la, le, el, del, da, do, di, della, y, et, e, van, к, для, и, の",
);
pub static PREP: Phrases = Phrases::new(
    "prep, prepped, preps, preparation, preparations, prepared, plan, plans, planned, planning, upcoming, scheduled, \
    unplayed, not played, not started, future, outline, agenda, beats, ideas, vorbereitung, vorbereitet, planung, geplant, \
    préparation, prépa, prévu, prévue, planifiée, preparación, planificación, planeada, planificada, preparada, preparação, \
    planejamento, planejada, preparazione, pianificata, voorbereiding, gepland, przygotowania, przygotowanie, planowana, \
    подготовка, план, планы, запланирована, запланировано, підготовка, 准备, 準備, 备团, 计划, 予定, 준비, 계획, 예정",
);
/// This word marks prep even in the middle of a title, which "plan" does not.
pub static SURELY_PREP: Phrases = Phrases::new("prep");
pub static DRAFT: Phrases = Phrases::new(
    "draft, drafts, wip, todo, entwurf, entwürfe, brouillon, borrador, rascunho, bozza, szkic, черновик, черновики, \
    чернетка, 草稿, 下書き, 초안",
);
pub static NEXT: Phrases = Phrases::new(
    "next, nächste, prochaine, próxima, siguiente, prossima, volgende, następna, следующая, наступна, 次回, 下次, 다음",
);
/// In a title inside a session's note, these say that the text under it plans what is to come.
pub static PLANS_AHEAD: Phrases = Phrases::new(
    "prep, next time, next week, next game, next steps, next phase, next arc, up next, coming up, upcoming, looking ahead, looking forward, follow up, to prepare, \
    future hooks, future plans, future developments, plot hooks, story hooks, foreshadowing, todo, to do list, \
    nächstes mal, prochaine fois, próxima vez, prossima volta, volgende keer, следующий раз",
);
/// A status that says that a session took place.
pub static PLAYED: Phrases = Phrases::new(
    "played, complete, completed, done, finished, reviewed, gespielt, jouée, jugada, jogada, giocata, сыграна",
);
/// Words for a note about a session, or about all of them, that does not tell what happened.
pub static NOT_A_RECORD: Phrases = Phrases::new(
    "template, templates, vorlage, vorlagen, modèle, plantilla, modelo, шаблон, テンプレート, 템플릿, 模板, index, tracker, \
    list, moc, dashboard, schedule, readme, handout, handouts, map, maps, loot, checklist, questionnaire, cancelled, \
    canceled, skipped, clues, lore, encounters, npcs",
);
/// Words for a note that was written up after the session.
pub static WRITE_UP: Phrases = Phrases::new(
    "wrap up, wrapup, write up, writeup, recap, recaps, summary, summaries, debrief, report, zusammenfassung, résumé, \
    resumen, resumo, riassunto, samenvatting, podsumowanie, итоги, підсумки, まとめ, 总结, 요약",
);
/// Words for any other extra note on a session.
pub static SIDE_NOTE: Phrases = Phrases::new(
    "play, player, live, scratch, transcript, copy, addendum, notizen, mitschrift, notas, appunti, notatki, заметки, メモ, 笔记",
);

/// The properties that may hold the day on which a session was played, best first.
pub const DATE_KEYS: [&str; 14] = [
    "play_date",
    "session_date",
    "sessiondate",
    "date_played",
    "played",
    "real_date",
    "date",
    "datum",
    "fecha",
    "data",
    "дата",
    "日期",
    "日付",
    "날짜",
];
/// The properties that may hold a session's number.
pub const NUMBER_KEYS: [&str; 15] = [
    "session_number",
    "sessionnumber",
    "session_num",
    "session",
    "session_no",
    "sessionnum",
    "sitzung",
    "séance",
    "sesión",
    "sesion",
    "sessão",
    "sessione",
    "sesja",
    "сессия",
    "episode",
];
pub const SUMMARY_KEYS: [&str; 14] = [
    "summary",
    "synopsis",
    "tldr",
    "zusammenfassung",
    "résumé",
    "resumen",
    "sinopsis",
    "resumo",
    "riassunto",
    "samenvatting",
    "streszczenie",
    "итоги",
    "概要",
    "요약",
];
/// How the names of each month begin, folded.
pub const MONTHS: [&str; 12] = [
    "jan ene gen stycz янв січ",
    "feb fev lut фев лют",
    "mar maa mrz мар бер",
    "apr avr abr kwie апр квіт",
    "may mai mag mei maj мая маи трав",
    "jun juin giu czerw июн черв",
    "jul juil lug lip июл лип",
    "aug aou ago sierp авг серп",
    "sep set wrze сен вер",
    "oct okt out ott pazdz окт жовт",
    "nov listop ноя лист",
    "dec dez dic grud дек груд",
];

pub static SUMMARY: Phrases = Phrases::new(
    "summary, arc summary, plot summary, story summary, synopsis, tldr, tl dr, abstract, zusammenfassung, kurzfassung, \
    résumé, resumen, sinopsis, resumo, sinopse, riassunto, sommario, samenvatting, podsumowanie, streszczenie, shrnutí, \
    sammanfattning, yhteenveto, итоги, итоги сессии, краткое содержание, кратко, резюме, сводка, підсумки, 概要, 摘要, 总结, \
    あらすじ, まとめ, 要約, 요약, 줄거리",
);
/// Headings for a summary of this session or of the last one, depending on where the heading stands.
pub static RECAP: Phrases = Phrases::new(
    "recap, rückblick, récap, récapitulatif, recapitulación, recapitulação, riepilogo, пересказ, рекап, 回顾, 振り返り",
);
/// A heading or a sentence that starts like this is about the session before.
pub static PREVIOUSLY: Phrases = Phrases::new(
    "previously, previous session, previous recap, last session, last time, last week, when we last, when last, story so far, \
    the story so far, where we left off, was bisher geschah, letzte sitzung, letztes mal, beim letzten mal, précédemment, \
    séance précédente, anteriormente, sesión anterior, sessão anterior, sessione precedente, vorige sessie, poprzednio, \
    ранее, в прошлый раз, прошлая сессия, минулого разу, 前回, 前情提要, 上回, 지난",
);
pub static ENDING: Phrases = Phrases::new(
    "end state, ending, end, cliffhanger, conclusion, closing scene, final scene, where we stopped, where we ended, ended, \
    where we left off, stopping point, ende, schluss, endstand, fin, final, finale, desenlace, einde, zakończenie, \
    концовка, финал, конец, на чём остановились, кінець, 结尾, 結末, 결말",
);
pub static LOOSE_ENDS: Phrases = Phrases::new(
    "open questions, loose ends, loose threads, open threads, dangling threads, unresolved, unanswered, questions, leads, \
    hooks, open mysteries, offene fragen, lose enden, offene fäden, offene punkte, questions ouvertes, en suspens, pistes, \
    preguntas abiertas, cabos sueltos, pendientes, perguntas em aberto, pontas soltas, domande aperte, questioni in sospeso, \
    open vragen, losse eindjes, otwarte pytania, otwarte wątki, открытые вопросы, зацепки, відкриті питання, 未解決, 未解决, \
    伏線, 悬念, 미해결",
);
pub static SETTLED: Phrases =
    Phrases::new("resolved, answered, closed, solved, erledigt, résolu, resuelto, решено");
/// Headings for matters outside the story, such as rules and scheduling.
pub static TABLE_BUSINESS: Phrases = Phrases::new(
    "rules, rulings, mechanics, mechanical, housekeeping, logistics, admin, scheduling, safety, expectations, chores, \
    feedback, attendance, stars and wishes, updates, regeln, organisatorisches, règles, reglas, regras, regole, zasady, \
    правила, 规则, ルール, 규칙",
);
/// Headings for what a note lists beside the story, such as loot.
pub static NON_STORY_HEADINGS: Phrases = Phrases::new(
    "loot, treasure, xp, exp, experience, rewards, reward, gold, inventory, items, equipment, level, advancement, progression, \
    milestones, achievements, npc, npcs, pcs, character, characters, cast, players, participants, attendees, entities, \
    locations, places, lore, world, statistics, stats, sanity, health, reflection, reflections, thoughts, impressions, \
    retrospective, quotes, links, related, references, see also, tags, tasks, todo, to do, follow up, action items, goals, \
    looking forward, looking ahead, next time, next steps, next phase, next arc, campaign, trivia, beute, schätze, erfahrung, erfahrungspunkte, ep, \
    belohnungen, nscs, aufgaben, butin, trésor, expérience, récompenses, pnj, pnjs, tâches, botín, tesoro, experiencia, px, \
    recompensas, tareas, tesouro, tarefas, bottino, esperienza, buit, łupy, doświadczenie, добыча, лут, опыт, награды, задачи, \
    нпс, здобич, досвід, 战利品, 戦利品, 经验, 経験値, 報酬, 奖励, 전리품, 경험치, 보상",
);
/// The labels of the lines that describe the meeting, as in `Duration: 3 hours`.
pub static METADATA_LABELS: Phrases = Phrases::new(
    "date, duration, time, location, setting, present, absent, status, number, progress, gained, awarded, earned, found, \
    met, previous, prev, complete, focus, datum, dauer, spieler, durée, joueurs, fecha, duración, jugadores, data, дата, игроки",
);
/// Headings that may stand over the story itself, or over remarks on it.
pub static AMBIGUOUS_HEADINGS: Phrases =
    Phrases::new("overview, highlights, outcomes, misc, notizen, notas, заметки");
/// A task with one of these is for the people at the table, and not for their characters.
pub static CHORES: Phrases = Phrases::new(
    "snacks, pizza, schedule next, reschedule, next session date, character sheet, character sheets, character file, \
    character files, character details, level up, print, minis, miniatures, battlemap, battle map, stat block, statblock, \
    rules, rulebook, dice, xp, discord, roll20, vtt, wiki, these notes, session notes, recap, update, prep, materials, \
    charakterbogen, regeln, termin, fiche de personnage, hoja de personaje, лист персонажа",
);
pub static EXPERIENCE: Phrases =
    Phrases::new("xp, exp, experience points, erfahrungspunkte, px, опыта, 経験値, 经验值");
/// The names of a note that only lists loose ends.
pub static LOOSE_END_NOTES: Phrases = Phrases::new(
    "loose ends, open questions, offene fragen, lose enden, questions ouvertes, cabos sueltos, preguntas abiertas, \
    pontas soltas, domande aperte, open vragen, otwarte pytania, открытые вопросы",
);
