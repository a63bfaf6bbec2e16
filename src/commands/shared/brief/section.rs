//! The parts of a brief: their titles, their order, and their shares of the budget.

/// In the narrator's brief these are printed in this order, so that what rarely changes comes first.
/// Nothing before `CalledUp` is about the message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Pinned,
    Mode,
    LastSession,
    Downtime,
    ThisSession,
    GmNotes,
    LooseEnds,
    Prep,
    Absent,
    Scene,
    Party,
    Present,
    Unlocks,
    Fronts,
    Threads,
    Promises,
    Due,
    Knowledge,
    Events,
    Loyalties,
    Hidden,
    Waiting,
    Turn,
    LastExchange,
    CalledUp,
    Background,
    Offstage,
    History,
    Related,
    EarlierEvents,
    EarlierPlay,
}

/// What the GM's brief opens with. The other sections follow in their usual order.
const GM_OPENING: [Section; 12] = [
    Section::Pinned,
    Section::LastSession,
    Section::Downtime,
    Section::Events,
    Section::GmNotes,
    Section::LooseEnds,
    Section::Prep,
    Section::Absent,
    Section::Due,
    Section::Threads,
    Section::Promises,
    Section::Fronts,
];

impl Section {
    pub const COUNT: usize = Self::EarlierPlay as usize + 1;

    pub fn title(self) -> &'static str {
        match self {
            Self::Pinned => "Always True",
            Self::Mode => "How to Run This",
            Self::LastSession => "Last Time",
            Self::Downtime => "Since Last Session",
            Self::ThisSession => "So Far",
            Self::GmNotes => "Your Notes on It",
            Self::LooseEnds => "Open Questions",
            Self::Prep => "Prepared for Next Time",
            Self::Absent => "Not Seen for a While",
            Self::Scene => "Now",
            Self::Party => "Party",
            Self::Present => "Present",
            Self::Unlocks => "What Tiers Allow",
            Self::Fronts => "Active Fronts",
            Self::Threads => "Active Threads",
            Self::Promises => "Promises Here",
            Self::Due => "Due Now",
            Self::Knowledge => "Who Knows What",
            Self::Events => "Latest Events",
            Self::Loyalties => "True Loyalties",
            Self::Hidden => "Behind the Screen",
            Self::Waiting => "Waiting for Approval, and Not True Yet",
            Self::Turn => "Next Turn",
            Self::LastExchange => "Where Play Stands",
            Self::CalledUp => "Called Up",
            Self::Background => "Background",
            Self::Offstage => "Others in the Story",
            Self::History => "From the Record",
            Self::Related => "Related",
            Self::EarlierEvents => "Earlier Events",
            Self::EarlierPlay => "Earlier in Play",
        }
    }

    /// Where the section is printed in the GM's brief; the lowest comes first.
    pub fn place_for_gm(self) -> usize {
        let opening_place = GM_OPENING.iter().position(|&section| section == self);
        opening_place.unwrap_or(GM_OPENING.len() + self as usize)
    }

    /// When sections compete for room, each gets a share in proportion to its weight.
    pub fn weight(self) -> usize {
        match self {
            Self::CalledUp => 4,
            Self::Present | Self::Prep => 3,
            Self::Party | Self::LastSession | Self::LastExchange => 2,
            _ => 1,
        }
    }

    /// True for a section that grows with the length of the campaign.
    pub fn is_backlog(self) -> bool {
        matches!(
            self,
            Self::Threads
                | Self::Promises
                | Self::Due
                | Self::Knowledge
                | Self::LooseEnds
                | Self::Loyalties
                | Self::Hidden
        )
    }

    /// True for a section that only fills spare room, so that a cut to it is not worth reporting.
    pub fn is_filler(self) -> bool {
        self >= Self::Background
    }
}
