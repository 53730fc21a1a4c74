use serde::{Deserialize, Serialize};

use crate::{AgentName, ColumnId, Notice, Problem, RunId, Wait};

/// How an agent's message came about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub agent: AgentName,
    pub column: ColumnId,
    pub run: RunId,
    pub status: Status,
    /// Why nothing has arrived yet. Only set while running.
    pub wait: Option<Wait>,
    pub problem: Option<Problem>,
    pub notices: Vec<Notice>,
    pub figures: Figures,
    /// Names the thread on an agent that keeps its own history.
    pub session: Option<String>,
    /// Set where the message decides between the other answers to its prompt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Box<crate::Verdict>>,
    /// Set where a skill was on trial. Such a round says nothing of the agents, and so casts no votes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skill: Option<crate::SkillSide>,
    /// Set where an assistant answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub progress: Option<Box<crate::AssistantProgress>>,
}

/// The state of an answer or of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Running,
    Done,
    Failed,
    /// The stream ended early, or its process died.
    Interrupted,
    Stopped,
    /// It has ended with a question in the inbox.
    Waiting,
}

impl Status {
    /// That of a run whose answers ended so.
    pub fn of_run(answers: &[Self]) -> Self {
        let strongest_first = [Self::Waiting, Self::Done, Self::Stopped, Self::Interrupted];
        strongest_first.into_iter().find(|status| answers.contains(status)).unwrap_or(Self::Failed)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Figures {
    /// As the server counted. Both are `None` where it did not.
    pub usage: Usage,
    /// Plenum's own estimate of the output so far, for as long as the server gives no count.
    pub estimated_output_tokens: u64,
    /// Likewise of the prompt, once a server has it.
    pub estimated_input_tokens: u64,
    /// Spent in a queue, between retries or loading the model. No other duration but `total_ms` includes it.
    pub waited_ms: u64,
    /// `None` also while it cannot be told from the loading that came before it.
    pub first_token_ms: Option<u64>,
    /// From the first token to the latest.
    pub writing_ms: u64,
    pub reasoning_ms: u64,
    pub total_ms: u64,
    pub cost: Cost,
    /// From the estimated tokens, where the model has a price but `cost` is unknown for want of a count.
    pub estimated_dollars: Option<f64>,
}

impl Figures {
    pub fn has_begun(&self) -> bool {
        self.first_token_ms.is_some() || self.estimated_output_tokens > 0
    }

    /// Counted, or else estimated. `None` without a price.
    pub fn dollars(&self) -> Option<f64> {
        match self.cost {
            Cost::Unknown => self.estimated_dollars,
            Cost::Free => Some(0.0),
            Cost::Dollars(dollars) => Some(dollars),
        }
    }

    pub fn input_tokens(&self) -> u64 {
        self.usage.input_tokens.unwrap_or(self.estimated_input_tokens)
    }

    pub fn output_tokens(&self) -> u64 {
        self.usage.output_tokens.unwrap_or(self.estimated_output_tokens)
    }

    /// `None` for an answer that came all at once, whose speed nobody saw.
    pub fn tokens_per_second(&self) -> Option<f64> {
        // The first token starts the clock, so it is not among those timed.
        let timed_tokens = self.output_tokens().saturating_sub(1);
        (self.writing_ms >= 50 && timed_tokens > 0).then(|| timed_tokens as f64 * 1000.0 / self.writing_ms as f64)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub input_tokens: Option<u64>,
    /// Includes reasoning.
    pub output_tokens: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cost {
    #[default]
    Unknown,
    Free,
    Dollars(f64),
}
