//! One comparison: a line-up, a question at a time with its answers in columns, and the next question.

mod column;
mod composer;
mod diff;
mod line_up;
pub mod method;
mod question;
mod round;
mod verdict;

use std::collections::HashMap;

use egui::{Frame, Margin, Panel, Ui};
use plenum_protocol::{AgentName, Column, ColumnId, Message, MessageId};
use plenum_widgets::{controls::divider, theme::space};

use super::talk::{Talk, answer_view::AnswerView};
use crate::{format, shared::Shared, skills::trial::side_name};

const LOW_HEIGHT: f32 = 420.0;
/// Of the height that the composer leaves.
const VERDICT_SHARE: f32 = 0.3;

pub struct ComparePanel {
    pub talk: Talk,
    /// `None` follows the latest question.
    shown_round: Option<usize>,
    question_unfolded: bool,
    maximised: Option<ColumnId>,
    /// It is to be scrolled into view.
    newcomer: Option<ColumnId>,
    /// Earlier tries that the user turned back to.
    chosen_tries: HashMap<(MessageId, ColumnId), MessageId>,
    thread_tokens: composer::ThreadTokens,
    estimate: composer::Estimate,
    /// `None` folds the verdict only in a low pane.
    verdict_folded: Option<bool>,
    verdict_height: f32,
}

/// Its agent's or that of its part in a skill's trial, with its place among the `contestants` if another of them goes by the same.
fn answer_name(contestants: &[&Message], message: &Message) -> String {
    let titles = format::Titles::among(contestants.iter().filter_map(|other| Some(&other.answer()?.agent)));
    let title = |message: &Message| {
        let Some(answer) = message.answer() else { return String::new() };
        answer.skill.map_or_else(|| titles.of(&answer.agent).to_owned(), side_name)
    };
    let is_shared = contestants.iter().filter(|other| title(other) == title(message)).count() > 1;
    match contestants.iter().position(|other| other.id == message.id) {
        _ if message.verdict().is_some() => t!("merged"),
        Some(place) if is_shared => format!("{} ({})", title(message), place + 1),
        _ => title(message),
    }
}

impl ComparePanel {
    pub fn new(talk: Talk) -> Self {
        Self {
            talk,
            shown_round: None,
            question_unfolded: false,
            maximised: None,
            newcomer: None,
            chosen_tries: HashMap::new(),
            thread_tokens: Default::default(),
            estimate: Default::default(),
            verdict_folded: None,
            verdict_height: 0.0,
        }
    }

    pub fn add_agent(&mut self, shared: &mut Shared, agent: AgentName) {
        let assignment = self.talk.assignment_for(shared, &agent);
        let column = Column::new(agent, plenum_protocol::AgentSettings { assignment, ..Default::default() });
        (self.maximised, self.newcomer) = (None, self.talk.outline().map(|_| column.id));
        self.talk.edit_columns(shared, |columns| columns.push(column));
    }

    /// The round that is shown, and how many there are.
    fn position(&self) -> (usize, usize) {
        let rounds = self.talk.conversation().map_or(0, |conversation| conversation.prompts().count());
        (self.shown_round.unwrap_or(usize::MAX).min(rounds.saturating_sub(1)), rounds)
    }

    fn shown_prompt(&self) -> Option<MessageId> {
        Some(self.talk.conversation()?.prompts().nth(self.position().0)?.id)
    }

    /// Whether the round that is shown hides who answered: it is blind, and has no pick yet.
    fn is_masked(&self) -> bool {
        let asked = self.talk.outline().zip(self.shown_prompt());
        self.talk.draft.blind && asked.is_some_and(|(outline, prompt)| !outline.best.contains_key(&prompt))
    }

    pub fn can_turn(&self, step: isize) -> bool {
        let (shown, rounds) = self.position();
        shown.checked_add_signed(step).is_some_and(|round| round < rounds)
    }

    pub fn turn(&mut self, step: isize) {
        self.show_round(Some(self.position().0.saturating_add_signed(step)));
    }

    /// It holds for a comparison that is still loading.
    pub fn show_first_round(&mut self) {
        self.shown_round = Some(0);
    }

    fn show_round(&mut self, round: Option<usize>) {
        self.shown_round = round.filter(|round| round + 1 < self.position().1);
        self.question_unfolded = false;
        self.talk.views.clear();
        // A column that stayed maximised would be known in a blind round.
        self.maximised.take_if(|_| self.talk.draft.blind);
    }

    /// Turns to the round, column and try that a search found.
    fn reach_target(&mut self) -> Option<()> {
        self.talk.conversation()?;
        let target = self.talk.target.take()?;
        let conversation = self.talk.conversation()?;
        let message: Message = conversation.message(target.message)?.clone();
        let prompt = message.answer().and(message.parent).unwrap_or(message.id);
        let round = conversation.prompts().position(|known| known.id == prompt);
        self.show_round(round);
        self.question_unfolded = prompt == message.id;
        let column = message.answer()?.column;
        self.chosen_tries.insert((prompt, column), message.id);
        (self.maximised, self.newcomer) = (None, Some(column));
        let view = self.talk.views.entry(message.id).or_insert(AnswerView::new(&message));
        let first = (view.text.find(&target.needle) > 0).then_some(0);
        view.text.reveal(first);
        Some(())
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        if !self.talk.ready_ui(ui) {
            return;
        }
        if std::mem::take(&mut self.talk.just_sent) {
            self.show_round(None);
        }
        self.reach_target();
        ui.spacing_mut().item_spacing.y = 0.0;
        let bar = Frame::NONE.inner_margin(Margin::symmetric(space::L as i8, space::S as i8));
        bar.show(ui, |ui| self.line_up_ui(ui, shared));
        divider(ui);
        let margin =
            Margin { left: space::L as i8, right: space::L as i8, top: space::M as i8, bottom: space::L as i8 };
        // A low pane gives its margins to the answers.
        let margin = if ui.available_height() < LOW_HEIGHT { Margin::same(space::S as i8) } else { margin };
        let composer = Panel::bottom(ui.id().with("composer")).resizable(false).show_separator_line(false);
        composer.frame(Frame::NONE.inner_margin(margin)).show(ui, |ui| self.composer_ui(ui, shared));
        if self.shown_prompt().is_some() {
            let room = (ui.available_height() * VERDICT_SHARE).floor();
            let verdict = Panel::bottom(ui.id().with("verdict")).resizable(false).show_separator_line(false);
            let frame = Frame::NONE.inner_margin(Margin { bottom: 0, ..margin });
            let height = verdict.frame(frame).show(ui, |ui| self.verdict_ui(ui, shared, room)).inner;
            // A panel is placed by the height that it had a frame ago.
            if std::mem::replace(&mut self.verdict_height, height) != height {
                ui.ctx().request_discard("the verdict's height changed");
            }
        }
        Frame::NONE.inner_margin(Margin { bottom: 0, ..margin }).show(ui, |ui| {
            self.question_ui(ui, shared);
            self.round_ui(ui, shared);
        });
    }
}
