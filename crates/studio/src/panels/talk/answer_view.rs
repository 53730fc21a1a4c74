//! A message's text as it is drawn, with an answer's reasoning, waits and problems.

use egui::{Frame, Margin, Response, Ui};
use jiff::Timestamp;
use plenum_protocol::{Answer, AssistantState, Channel, Message, Status, Wait};
use plenum_widgets::{
    controls::{Mark, Row, Type, banner, icon_text, tag, text},
    icons,
    markdown::{Look, Markdown},
    theme::{Palette, space},
};

use super::{
    passages::Passages,
    work_view::{self, WorkView},
};
use crate::{assistants::words, format, i18n};

/// What comes with an answer's end takes a few frames to find its height.
const SETTLING_FRAMES: u8 = 5;

pub struct AnswerView {
    pub text: Passages,
    /// Made when it is unfolded.
    reasoning: Option<Markdown>,
    work: WorkView,
    frames_to_follow: u8,
    /// What the answer goes by while it is blind. Its reasoning and the causes of its troubles are then hidden.
    pub alias: Option<String>,
}

impl AnswerView {
    pub fn new(message: &Message) -> Self {
        let mut text = Passages::default();
        text.catch_up(message);
        Self { text, reasoning: None, work: Default::default(), frames_to_follow: 0, alias: None }
    }

    /// Whether a column keeps to its end. Once that is written, the text stays where it is when the column shrinks.
    pub fn follows(&self) -> bool {
        self.frames_to_follow > 0
    }

    pub fn push(&mut self, channel: Channel, more: &str) {
        match channel {
            Channel::Text => self.text.push(more),
            Channel::Reasoning => self.reasoning.iter_mut().for_each(|reasoning| reasoning.push(more)),
        }
    }

    /// Keeps the layout and the selection where `message` only adds to what is shown.
    pub fn catch_up(&mut self, message: &Message) {
        self.text.catch_up(message);
        self.work.forget_unfinished();
        if let Some(reasoning) = &mut self.reasoning {
            let whole = message.reasoning();
            match whole.strip_prefix(reasoning.source()) {
                Some(more) => reasoning.push(more),
                None => *reasoning = Markdown::new(&whole),
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui, message: &Message) {
        let (palette, answer) = (Palette::of(ui), message.answer());
        let running = answer.is_some_and(|answer| answer.status == Status::Running);
        self.frames_to_follow = if running { SETTLING_FRAMES } else { self.frames_to_follow.saturating_sub(1) };
        ui.spacing_mut().item_spacing.y = space::M;
        let (copy_code, copied) = (t!("copy-code"), t!("copied"));
        let look = |streaming, muted| Look { copy_code: &copy_code, copied: &copied, streaming, muted };
        let has_text = self.text.written().next().is_some();
        if let Some(answer) = answer.filter(|_| message.len(Channel::Reasoning) > 0 && self.alias.is_none()) {
            self.reasoning_ui(ui, message, answer, &look(running && !has_text, true));
        }
        if self.alias.is_none() {
            if let Some(progress) = answer.and_then(|answer| answer.progress.as_ref()) {
                super::progress::facts_ui(ui, progress);
            }
            work_view::plans_ui(ui, message);
        }
        self.body_ui(ui, message, &look(running && !waits_for_person(message), false));
        let Some(answer) = answer else { return };
        if self.alias.is_some() {
            if answer.problem.is_some() || answer.notices.contains(&plenum_protocol::Notice::LengthLimit) {
                banner(ui, icons::WARNING_CIRCLE, palette.warning, t!("blind-not-whole"));
            }
            return;
        }
        // That a person is waited for stands in its status, and the question beneath it.
        if let Some(wait) = answer.wait.as_ref().filter(|wait| **wait != Wait::Person) {
            text(ui, Type::Faint, i18n::cause(wait));
        }
        let (remarks, warnings): (Vec<_>, Vec<_>) = answer.notices.iter().partition(|notice| notice.is_remark());
        if !remarks.is_empty() {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing = egui::Vec2::splat(space::XS);
                for words in remarks.into_iter().map(i18n::cause) {
                    tag(ui, &words).on_hover_text(words);
                }
            });
        }
        for notice in warnings {
            banner(ui, icons::INFO, palette.warning, i18n::cause(notice));
        }
        if let Some(problem) = &answer.problem {
            banner(ui, icons::WARNING_CIRCLE, palette.danger, i18n::cause(problem));
        }
    }

    /// Its text and its tool calls, in the order that they came.
    fn body_ui(&mut self, ui: &mut Ui, message: &Message, look: &Look) {
        let (count, mut shown_calls) = (self.text.calls(), 0);
        let mut calls_ui = |ui: &mut Ui, end: usize| {
            let places = std::mem::replace(&mut shown_calls, end)..end;
            if self.alias.is_none() {
                self.work.calls_ui(ui, message, places, count);
            }
        };
        let insert = t!("terminal-insert-code");
        for passage in self.text.written() {
            calls_ui(ui, passage.calls_before);
            let look = Look { streaming: look.streaming && passage.calls_before == count, ..*look };
            let (shown, code) = passage.text.show_offering(ui, &look, Some((icons::TERMINAL_WINDOW, &insert)));
            code.into_iter().for_each(|code| crate::panels::terminal::offer_code(ui.ctx(), code));
            match &self.alias {
                Some(alias) => drop(ui.ctx().accesskit_node_builder(shown.id, |node| node.set_label(alias.as_str()))),
                None => name(&shown, message.answer(), || t!("answer")),
            }
        }
        calls_ui(ui, count);
    }

    fn reasoning_ui(&mut self, ui: &mut Ui, message: &Message, answer: &Answer, look: &Look) {
        let label = match look.streaming {
            true => t!("reasoning"),
            false if answer.figures.reasoning_ms == 0 => t!("reasoning-done"),
            false => t!("reasoned-for", time = format::seconds(answer.figures.reasoning_ms)),
        };
        work_view::well(ui).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let caret = if self.reasoning.is_some() { icons::CARET_DOWN } else { icons::CARET_RIGHT };
            if Row::new(&label).icon(ui, caret).show(ui).clicked() {
                self.reasoning = self.reasoning.is_none().then(|| Markdown::new(&message.reasoning()));
            }
            if let Some(reasoning) = &mut self.reasoning {
                let frame = Frame::new().inner_margin(Margin { top: 0, ..Margin::same(space::M as i8) });
                frame.show(ui, |ui| name(&reasoning.show(ui, look), Some(answer), || t!("reasoning-done")));
            }
        });
    }
}

/// Tells screen readers whose text it is.
fn name(response: &Response, answer: Option<&Answer>, label: fn() -> String) {
    response.ctx.accesskit_node_builder(response.id, |node| {
        node.set_label(answer.map_or_else(
            || t!("your-message"),
            |answer| t!("control-of", control = label(), name = answer.agent.as_str()),
        ));
    });
}

fn waits_for_person(message: &Message) -> bool {
    message.assistant_state() == Some(AssistantState::WaitingForPerson)
        || message.answer().is_some_and(|answer| answer.wait == Some(Wait::Person))
}

pub fn elapsed(message: &Message) -> String {
    t!("seconds", value = Timestamp::now().duration_since(message.created_at).as_secs().max(0))
}

/// Shows nothing for an answer that is done, but for an assistant's state.
pub fn status_ui(ui: &mut Ui, message: &Message, answer: &Answer) {
    let palette = Palette::of(ui);
    let state = message.assistant_state().map(words::state);
    let (icon, color, words) = match answer.status {
        Status::Done => match state {
            Some(state) => (icons::CHECK, palette.text_faint, state),
            None => return,
        },
        Status::Running if waits_for_person(message) => (icons::QUESTION, palette.warning, t!("status-waiting")),
        Status::Running => {
            let elapsed = elapsed(message);
            let doing = state.or_else(|| answer.wait.is_none().then(|| t!("writing")));
            let words = doing.map_or_else(|| elapsed.clone(), |doing| format!("{doing} · {elapsed}"));
            icon_text(ui, Mark::Ticker, Type::Caption, palette.accent, words);
            return;
        }
        status => {
            let (mark, color, words) = crate::panels::activity::words::status(palette, status);
            icon_text(ui, mark, Type::Caption, color, words);
            return;
        }
    };
    icon_text(ui, Mark::Icon(icon, color), Type::Caption, color, words);
}
