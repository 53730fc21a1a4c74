//! What the next question of a comparison needs, and how it is sent.

use std::collections::HashMap;

use egui::Ui;
use plenum_protocol::{
    AgentName, ColumnId, CompareCommand, Conversation, DecideCommand, FollowUp, Forecast, MIN_COLUMNS, Message,
};
use plenum_widgets::controls::{Type, line, segmented};

use super::{ComparePanel, method::forecast_cost};
use crate::{controls::labelled_switch, link::Pending, panels::talk::Composing, shared::Shared};

/// About what each column is shown before the next question, turn by turn.
#[derive(Default)]
pub struct ThreadTokens {
    by_column: HashMap<ColumnId, Vec<u64>>,
    made_from: Option<(u64, FollowUp)>,
}

/// About what the draft would cost.
#[derive(Default)]
pub struct Estimate {
    made_from: Vec<(AgentName, u64)>,
    loading: Pending<Forecast>,
    words: Option<String>,
}

/// Token counts are rounded up to this, so that few keys ask the engine anew.
const ESTIMATE_STEP_TOKENS: u64 = 50;

fn thread_tokens(conversation: &Conversation, sees: FollowUp) -> HashMap<ColumnId, Vec<u64>> {
    let mut latest: HashMap<_, HashMap<ColumnId, &Message>> = HashMap::new();
    for (message, answer) in conversation.messages.iter().filter_map(|message| Some((message, message.answer()?))) {
        latest.entry(message.parent).or_default().insert(answer.column, message);
    }
    let round = |prompt: &Message, column: ColumnId| {
        let answers = latest.get(&Some(prompt.id)).into_iter().flatten();
        let best = (sees == FollowUp::Winner).then(|| conversation.winner_of(prompt.id)).flatten();
        let shown = answers
            .filter(|(of, answer)| sees == FollowUp::All || best.map_or(**of == column, |best| best == answer.id));
        [prompt.estimated_tokens(), shown.map(|(_, answer)| answer.estimated_tokens()).sum()]
    };
    let columns = conversation.outline.columns.iter();
    columns
        .map(|column| (column.id, conversation.prompts().flat_map(|prompt| round(prompt, column.id)).collect()))
        .collect()
}

impl ComparePanel {
    fn hindrance(&self) -> Option<String> {
        if self.talk.columns().len() < MIN_COLUMNS {
            return Some(t!("needs-two-agents"));
        }
        let conversation = self.talk.conversation().filter(|_| self.talk.draft.sees == FollowUp::Winner)?;
        let has_best = conversation.winner_of(conversation.prompts().next_back()?.id).is_some();
        (!has_best).then(|| t!("needs-best"))
    }

    fn warnings(&mut self, shared: &Shared) -> Vec<String> {
        let (talk, kept) = (&self.talk, &mut self.thread_tokens);
        if talk.draft.prompt.is_empty() {
            return Vec::new();
        }
        let source = Some((talk.revision, talk.draft.sees));
        if std::mem::replace(&mut kept.made_from, source) != source {
            kept.by_column = talk
                .conversation()
                .map(|conversation| thread_tokens(conversation, talk.draft.sees))
                .unwrap_or_default();
        }
        let earlier = |column| kept.by_column.get(column).map_or(&[][..], Vec::as_slice);
        let cuts: Vec<_> =
            talk.columns().iter().filter_map(|column| talk.fit(shared, column, earlier(&column.id)).warning).collect();
        let warnings = talk.blind_agents(shared).into_iter().chain((!cuts.is_empty()).then(|| cuts.join(" ")));
        if self.is_masked() { warnings.take(1).map(|_| t!("blind-warning")).collect() } else { warnings.collect() }
    }

    /// Only where something has a price.
    fn estimate(&mut self, shared: &mut Shared) -> Option<String> {
        if self.talk.draft.prompt.is_empty() {
            return None;
        }
        let prompts = self.talk.columns().iter().map(|column| {
            let earlier = self.thread_tokens.by_column.get(&column.id).map_or(&[][..], Vec::as_slice);
            (column.agent.clone(), self.talk.fit(shared, column, earlier).tokens.next_multiple_of(ESTIMATE_STEP_TOKENS))
        });
        let (prompts, estimate) = (Vec::from_iter(prompts), &mut self.estimate);
        if prompts != estimate.made_from {
            estimate.made_from.clone_from(&prompts);
            estimate.loading = shared.link.fetch(DecideCommand::ForecastAnswers { prompts });
        }
        if let Some(forecast) = estimate.loading.take() {
            // What keeps a line-up from being priced is said when it is asked.
            estimate.words = forecast.ok().filter(|forecast| forecast.dollars > 0.0).map(forecast_cost);
        }
        estimate.words.clone()
    }

    pub(super) fn composer_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let (count, asked) = (self.talk.columns().len(), self.talk.conversation().is_some());
        let words = Composing {
            name: t!("question"),
            hint: if asked { t!("follow-up-hint") } else { t!("question-hint") },
            send: if count == 0 { t!("send") } else { t!("send-to", count = count) },
            stop: t!("stop-all"),
            hindrance: self.hindrance(),
            warnings: self.warnings(shared),
            estimate: self.estimate(shared),
        };
        let send = self.talk.composer_ui(ui, shared, words, |ui, draft| {
            (asked && ui.available_width() > 440.0).then(|| line(ui, Type::Faint, t!("follow-up-sees")));
            let choices = [
                (FollowUp::Own, t!("sees-own")),
                (FollowUp::Winner, t!("sees-winner")),
                (FollowUp::All, t!("sees-all")),
            ];
            (asked && segmented(ui, &mut draft.sees, &choices)) | labelled_switch(ui, t!("blind"), &mut draft.blind)
        });
        send.then(|| self.send(shared));
    }

    pub fn send(&mut self, shared: &mut Shared) {
        let (id, prompt) = (self.talk.id, self.talk.draft.prompt.clone());
        let command = match self.talk.conversation() {
            Some(_) => CompareCommand::FollowUp { id, prompt, sees: self.talk.draft.sees },
            None => CompareCommand::Start { id, columns: self.talk.columns().to_vec(), prompt },
        };
        self.talk.keep_draft(shared);
        self.talk.send(shared, command);
    }
}
