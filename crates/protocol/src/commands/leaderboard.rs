use std::{collections::BTreeSet, fmt, str::FromStr};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::{AgentName, Bout, ConversationId, MessageId, Opinion};

pub const MAX_TAGS: usize = 20;
const MAX_TAG_CHARACTERS: usize = 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LeaderboardCommand {
    /// Replies with the [`Leaderboard`].
    Rate { voters: Voters, filter: VoteFilter },
    /// Removes some of a conversation's tags, then adds some.
    Tag { id: ConversationId, add: BTreeSet<Tag>, remove: BTreeSet<Tag> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LeaderboardEvent {
    /// Votes, or the tags or names that go with them, have changed in any process.
    Outdated,
}

/// The rules of [`crate::AgentProblem`] hold here too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error, strum::VariantNames)]
#[serde(tag = "cause", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum LeaderboardProblem {
    #[error("a tag needs 1 to {limit} characters, with no comma and no control character")]
    BadTag { limit: usize },
    #[error("a conversation takes at most {limit} tags. Remove some")]
    TooManyTags { limit: usize },
    #[error("the period ends before it begins. Swap its dates")]
    PeriodReversed,
    #[error("more than {limit_votes} votes or {limit_agents} agents match. Choose a tag or a shorter period")]
    TooMuchToRate { limit_votes: usize, limit_agents: usize },
}

/// A conversation's topic, in lower case and with single spaces, so that one topic has one spelling.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Tag(String);

impl Tag {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Reads tags with commas between them.
    pub fn list(text: &str) -> Result<BTreeSet<Self>, LeaderboardProblem> {
        text.split(',').filter(|tag| !tag.trim().is_empty()).map(str::parse).collect()
    }

    pub fn join<'a>(tags: impl IntoIterator<Item = &'a Self>) -> String {
        tags.into_iter().map(Self::as_str).collect::<Vec<_>>().join(", ")
    }
}

impl FromStr for Tag {
    type Err = LeaderboardProblem;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let tag = crate::single_spaced(text).to_lowercase();
        let fits = (1..=MAX_TAG_CHARACTERS).contains(&tag.chars().count());
        let is_plain = !tag.contains(|letter: char| letter == ',' || letter.is_control());
        (fits && is_plain).then_some(Self(tag)).ok_or(LeaderboardProblem::BadTag { limit: MAX_TAG_CHARACTERS })
    }
}

impl TryFrom<String> for Tag {
    type Error = LeaderboardProblem;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Whose votes make a rating. The two are never pooled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Voters {
    #[default]
    People,
    Judges,
}

/// Both days count, by the engine's time zone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct VoteFilter {
    pub tag: Option<Tag>,
    pub since: Option<Date>,
    pub until: Option<Date>,
}

impl VoteFilter {
    pub fn check(&self) -> Result<(), LeaderboardProblem> {
        let is_reversed = self.since.zip(self.until).is_some_and(|(since, until)| since > until);
        if is_reversed { Err(LeaderboardProblem::PeriodReversed) } else { Ok(()) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DuelOutcome {
    First,
    Second,
    Tie,
}

/// One voter's word on two agents' answers to one prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Duel {
    pub first: AgentName,
    pub second: AgentName,
    pub outcome: DuelOutcome,
    /// A judge changed its mind when the answers changed places.
    pub flipped: bool,
}

impl Opinion {
    /// Its bouts as votes between agents, without those between two tries of one agent.
    pub fn duels(&self, agent_of: impl Fn(MessageId) -> Option<AgentName>) -> Vec<Duel> {
        let duel = |&Bout { answers: [first, second], winner, flipped }: &Bout| {
            let side = |winner| if winner == first { DuelOutcome::First } else { DuelOutcome::Second };
            let outcome = winner.map_or(DuelOutcome::Tie, side);
            Some(Duel { first: agent_of(first)?, second: agent_of(second)?, outcome, flipped })
        };
        self.bouts.iter().filter_map(duel).filter(|duel| duel.first != duel.second).collect()
    }
}

/// A duel as it is kept.
#[derive(Clone, Debug, PartialEq)]
pub struct Vote {
    pub prompt: MessageId,
    /// `None` for a person.
    pub judge: Option<AgentName>,
    pub duel: Duel,
    /// Of the first agent's answer, then the second's.
    pub efforts: [Effort; 2],
}

/// What an answer took, as far as that is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Effort {
    pub tokens_per_second: Option<f64>,
    pub dollars: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Leaderboard {
    pub voters: Voters,
    /// Those that the ratings rest on.
    pub duels: u64,
    /// Left out, since they say nothing about an agent's strength.
    pub duels_against_itself: u64,
    /// Those that pass the filter, but are the other voters'.
    pub duels_of_other_voters: u64,
    /// The best first.
    pub standings: Vec<Standing>,
    /// Each pair that has met, once, in the order of the standings.
    pub meetings: Vec<Meeting>,
    /// By name, whoever the voters are.
    pub judges: Vec<JudgeRecord>,
    /// Every tag of a conversation with votes, whatever the filter.
    pub tags: Vec<Tag>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub agent: AgentName,
    /// 1000 is average, and 400 more means odds of ten to one.
    pub rating: f64,
    /// The ends of the 95 % interval.
    pub low: f64,
    pub high: f64,
    /// From 0, in the order of each group's best. No chain of duels links two groups, so their ratings do not compare.
    pub group: usize,
    #[serde(flatten)]
    pub score: Score,
    /// Means over the answers that were voted on.
    #[serde(flatten)]
    pub effort: Effort,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    pub wins: u64,
    pub losses: u64,
    pub ties: u64,
}

impl Score {
    pub fn duels(self) -> u64 {
        self.wins + self.losses + self.ties
    }

    /// With ties as halves.
    pub fn share_won(self) -> f64 {
        (self.wins as f64 + self.ties as f64 / 2.0) / self.duels() as f64
    }

    /// As the opponent has it.
    pub fn reversed(self) -> Self {
        Self { wins: self.losses, losses: self.wins, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Meeting {
    /// Places in the standings, from 0. `first` is the lower number, and the score is that agent's.
    pub first: usize,
    pub second: usize,
    #[serde(flatten)]
    pub score: Score,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JudgeRecord {
    pub judge: AgentName,
    pub duels: u64,
    pub flips: u64,
    /// Its duels that a person decided too, and those among them that it decided the same way.
    pub shared_duels: u64,
    pub agreements: u64,
}

impl JudgeRecord {
    pub fn flip_rate(&self) -> f64 {
        self.flips as f64 / self.duels as f64
    }

    pub fn agreement(&self) -> Option<f64> {
        (self.shared_duels > 0).then(|| self.agreements as f64 / self.shared_duels as f64)
    }
}

impl Leaderboard {
    /// The score of the agent at place `row` against the one at `column`, if they have met.
    pub fn score(&self, row: usize, column: usize) -> Option<Score> {
        let pair = (row.min(column), row.max(column));
        let found = self.meetings.binary_search_by_key(&pair, |meeting| (meeting.first, meeting.second)).ok()?;
        let score = self.meetings[found].score;
        Some(if row < column { score } else { score.reversed() })
    }

    pub fn group_count(&self) -> usize {
        self.standings.iter().map(|standing| standing.group + 1).max().unwrap_or_default()
    }

    /// The places of those that no other agent beats in both rating and `merit`, the best rated first.
    pub fn best_trade_offs(&self, merit: impl Fn(&Effort) -> Option<f64>) -> Vec<usize> {
        let (mut places, mut best) = (Vec::new(), f64::NEG_INFINITY);
        for (place, standing) in self.standings.iter().enumerate() {
            if let Some(merit) = merit(&standing.effort).filter(|merit| *merit > best) {
                best = merit;
                places.push(place);
            }
        }
        places
    }
}
