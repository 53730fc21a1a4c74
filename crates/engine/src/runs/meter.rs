//! An answer's figures, from its events and when they came.

use std::time::{Duration, Instant};

use plenum_protocol::{AgentEvent, Channel, Figures, Happening, Usage, Wait};

pub struct Meter {
    latest: Instant,
    /// What the time from `latest` on is spent on, if not on the agent's own work.
    wait: Option<Wait>,
    total: Duration,
    queued: Duration,
    loading: Duration,
    /// The server's own figure, which replaces `loading`.
    reported_loading: Option<Duration>,
    /// Loading began, and nothing said when it ended. Ollama is silent until its first token.
    is_load_open: bool,
    /// The time to the first token, with loading but without queueing, and how much of it was seen to be loading.
    first_token: Option<(Duration, Option<Duration>)>,
    /// The latest token's channel, and the working time until it.
    last_token: Option<(Channel, Duration)>,
    writing: Duration,
    reasoning: Duration,
    quarter_tokens: u64,
    /// Of the request that is out, or was answered. A rejected one costs nothing.
    estimated_input_tokens: u64,
    usage: Usage,
}

impl Meter {
    /// It starts out waiting, since the agent has not been asked yet.
    pub fn new(now: Instant) -> Self {
        Self {
            latest: now,
            wait: Some(Wait::Queued),
            total: Duration::ZERO,
            queued: Duration::ZERO,
            loading: Duration::ZERO,
            reported_loading: None,
            is_load_open: false,
            first_token: None,
            last_token: None,
            writing: Duration::ZERO,
            reasoning: Duration::ZERO,
            quarter_tokens: 0,
            estimated_input_tokens: 0,
            usage: Usage::default(),
        }
    }

    pub fn has_begun(&self) -> bool {
        self.first_token.is_some()
    }

    /// Accounts for the time up to `now`, which ends any wait.
    pub fn tick(&mut self, now: Instant) {
        let passed = now.saturating_duration_since(self.latest);
        self.latest += passed;
        self.total += passed;
        match self.wait.take() {
            None | Some(Wait::Server) => {}
            Some(Wait::Loading) => self.loading += passed,
            Some(_) => self.queued += passed,
        }
    }

    pub fn observe(&mut self, event: &AgentEvent, now: Instant) {
        if !matches!(event, AgentEvent::Journal(_)) {
            self.tick(now);
        }
        match event {
            AgentEvent::Journal(Happening::Sent(sent)) => self.estimated_input_tokens = sent.estimated_input_tokens,
            AgentEvent::Journal(Happening::Rejected(_)) => self.estimated_input_tokens = 0,
            AgentEvent::Waiting(wait) => (self.wait, self.is_load_open) = (Some(wait.clone()), *wait == Wait::Loading),
            AgentEvent::Delta(channel, text) if !text.is_empty() => self.count(*channel, text),
            AgentEvent::TextWasReasoning => {
                self.reasoning = self.writing;
                self.last_token = self.last_token.map(|(_, at)| (Channel::Reasoning, at));
            }
            // Some servers count input and output in separate events.
            AgentEvent::Usage(usage) => {
                self.usage.input_tokens = usage.input_tokens.or(self.usage.input_tokens);
                self.usage.output_tokens = usage.output_tokens.or(self.usage.output_tokens);
            }
            // An assistant's later requests find the model loaded.
            AgentEvent::Loaded { load_ms } => _ = self.reported_loading.get_or_insert(Duration::from_millis(*load_ms)),
            _ => {}
        }
    }

    fn count(&mut self, channel: Channel, text: &str) {
        let worked = self.total - self.queued - self.loading;
        self.first_token.get_or_insert((worked + self.loading, (!self.is_load_open).then_some(self.loading)));
        if let Some((last_channel, last_at)) = self.last_token.replace((channel, worked)) {
            self.writing += worked - last_at;
            if last_channel == Channel::Reasoning {
                self.reasoning += worked - last_at;
            }
        }
        // A token is about four letters of English, two of Cyrillic or one CJK character.
        self.quarter_tokens += text.chars().map(|letter| 1 << (letter.len_utf8().min(3) - 1)).sum::<u64>();
    }

    /// All but the cost.
    pub fn figures(&self) -> Figures {
        let milliseconds = |duration: Duration| duration.as_millis() as u64;
        // Loading cannot have taken longer than the wait for the first token, whatever the server says.
        let before_first = self.first_token.map_or(self.total - self.queued, |(before, _)| before);
        let reported = self.reported_loading.map(|reported| reported.min(before_first));
        Figures {
            usage: self.usage,
            estimated_output_tokens: self.quarter_tokens.div_ceil(4),
            estimated_input_tokens: self.estimated_input_tokens,
            waited_ms: milliseconds(self.queued + reported.unwrap_or(self.loading)),
            first_token_ms: self.first_token.and_then(|(before, seen)| Some(milliseconds(before - reported.or(seen)?))),
            writing_ms: milliseconds(self.writing),
            reasoning_ms: milliseconds(self.reasoning),
            total_ms: milliseconds(self.total),
            ..Figures::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn figures<const N: usize>(events: [(u64, AgentEvent); N]) -> Figures {
        let start = Instant::now();
        let mut meter = Meter::new(start);
        events.iter().for_each(|(at_ms, event)| meter.observe(event, start + Duration::from_millis(*at_ms)));
        meter.figures()
    }

    fn text(text: &str) -> AgentEvent {
        AgentEvent::Delta(Channel::Text, text.into())
    }

    #[test]
    fn queueing_retries_and_loading_stay_out_of_speed() {
        let found = figures([
            (1000, AgentEvent::Waiting(Wait::Server)),
            (1050, AgentEvent::Waiting(Wait::Retry { seconds: 2 })),
            (3050, AgentEvent::Waiting(Wait::Loading)),
            (7050, AgentEvent::Waiting(Wait::Server)),
            (7100, AgentEvent::Delta(Channel::Reasoning, "hmmm".into())),
            (7400, text("猫猫")),
            (7600, text("да")),
            (7700, AgentEvent::End(Ok(()))),
        ]);
        let expected = Figures {
            estimated_output_tokens: 4,
            waited_ms: 7000,
            first_token_ms: Some(100),
            writing_ms: 500,
            reasoning_ms: 300,
            total_ms: 7700,
            ..Figures::default()
        };
        assert_eq!(found, expected);
    }

    #[test]
    fn the_servers_load_time_replaces_the_one_seen() {
        let with_load = |load_ms| {
            let found = figures([
                (0, AgentEvent::Waiting(Wait::Loading)),
                (900, text("a")),
                (950, AgentEvent::Loaded { load_ms }),
            ]);
            (found.waited_ms, found.first_token_ms, found.tokens_per_second())
        };
        assert_eq!(with_load(700), (700, Some(200), None));
        assert_eq!(with_load(u64::MAX), (900, Some(0), None));
    }

    #[test]
    fn a_first_token_that_ends_a_load_has_no_time_until_the_server_tells_its_share() {
        let found = figures([(0, AgentEvent::Waiting(Wait::Loading)), (900, text("a")), (950, text("b"))]);
        assert_eq!((found.waited_ms, found.first_token_ms, found.has_begun()), (900, None, true));
    }

    #[test]
    fn counts_from_separate_events_are_joined() {
        let usage = |input_tokens, output_tokens| Usage { input_tokens, output_tokens };
        let found =
            figures([(0, AgentEvent::Usage(usage(Some(9), None))), (1, AgentEvent::Usage(usage(None, Some(4))))]);
        assert_eq!(found.usage, usage(Some(9), Some(4)));
    }
}
