//! Tells a `!command` in a chat from story text that starts with `!`. `serve` answers commands, and `import`
//! leaves them out.

// Without the `llm` feature, commands are recognised but never answered.
#![cfg_attr(not(feature = "llm"), allow(dead_code))]

/// Each command's name, what may follow it, and what it does.
pub const COMMANDS: [(&str, &str, &str); 10] = [
    ("status", "", "the day, the scene, the party and the clocks"),
    ("recap", "[SESSION]", "what happened in the last session, or in the one of that number"),
    ("dossier", "NAME", "what the story has said of a person, place or thing"),
    ("review", "", "the changes that wait for your decision"),
    ("approve", "ID", "carry one out; `all` stands for every one"),
    ("reject", "ID", "turn one down"),
    ("undo", "", "take the last turn out of the campaign, words and state"),
    ("update", "", "read the last reply's state now, and retry any turn that failed"),
    ("end", "[SUMMARY]", "end the session; without your summary, a model writes one"),
    ("help", "", "this list"),
];
/// A shorter command name is one typo away from an ordinary word, as `end` is from "and".
const MIN_DISTINCT_NAME: usize = 5;
const MAX_WORD_CHARS: usize = 40;

/// What the player asks of the server.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command<'a> {
    Status,
    Recap(&'a str),
    Dossier(&'a str),
    Review,
    Approve(&'a str),
    Reject(&'a str),
    Undo,
    Update,
    End(&'a str),
    Help,
    /// A command that takes nothing, with words after it
    Overlong(&'static str),
    /// A word that looks like a command but is not one, with the most similar command name
    Unknown(&'a str, Option<&'static str>),
}

impl<'a> Command<'a> {
    /// Returns `None` for story text, such as "!!! I scream", "!Help! I cry" or "!and then I run".
    pub fn parse(message: &'a str) -> Option<Self> {
        // An East Asian keyboard types the full-width `！`.
        let line = message.trim().strip_prefix(['!', '！'])?;
        let (word, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let argument = argument.trim();
        // A phone may end the message with a full stop.
        let word = if argument.is_empty() { word.trim_end_matches(['.', '?']) } else { word };
        if word.is_empty() || word.len() > MAX_WORD_CHARS || !word.bytes().all(|b| b.is_ascii_alphabetic()) {
            return None;
        }
        let typed = word.to_ascii_lowercase();
        let Some(&(name, takes, _)) = COMMANDS.iter().find(|(name, ..)| *name == typed) else {
            let nearest = nearest_name(&typed);
            let is_typo = nearest.is_some_and(|name| name.len() >= MIN_DISTINCT_NAME);
            return (argument.is_empty() || is_typo).then_some(Self::Unknown(word, nearest));
        };
        Some(match name {
            _ if takes.is_empty() && !argument.is_empty() => Self::Overlong(name),
            "status" => Self::Status,
            "recap" => Self::Recap(argument),
            "dossier" => Self::Dossier(argument),
            "review" => Self::Review,
            "approve" => Self::Approve(argument),
            "reject" => Self::Reject(argument),
            "undo" => Self::Undo,
            "update" => Self::Update,
            "end" => Self::End(argument),
            _ => Self::Help,
        })
    }

    /// True if carrying it out twice would do more than carrying it out once.
    pub fn changes_state(self) -> bool {
        matches!(self, Self::Approve(_) | Self::Reject(_) | Self::Undo | Self::Update | Self::End(_))
    }
}

/// True if the server answers this message itself.
pub fn is_command(message: &str) -> bool {
    Command::parse(message).is_some()
}

/// True if the message is one of the commands, spelt right. Story text is unlikely to match one by chance.
pub fn is_known_command(message: &str) -> bool {
    !matches!(Command::parse(message), None | Some(Command::Unknown(..) | Command::Overlong(_)))
}

fn nearest_name(typed: &str) -> Option<&'static str> {
    let distances = COMMANDS.iter().map(|(name, ..)| (strsim::osa_distance(name, typed), *name));
    let (distance, name) = distances.min()?;
    (distance <= if name.len() > MIN_DISTINCT_NAME + 1 { 2 } else { 1 }).then_some(name)
}
