//! A message's text as it is drawn, with an answer's reasoning, waits and problems.

use egui::{Frame, Margin, Response, Ui};
use jiff::Timestamp;
use plenum_protocol::{Answer, AssistantState, Channel, Message, Status};
use plenum_widgets::{
    controls::{Mark, Row, Type, banner, icon_text, tag, text},
    icons,
    markdown::{Look, Markdown},
    theme::{Palette, radius, space},
};

use crate::{assistants::words, format, i18n};

pub struct AnswerView {
    pub text: Markdown,
    /// Made when it is unfolded.
    reasoning: Option<Markdown>,
    work: super::work_view::WorkView,
    /// It was seen running, so a column keeps to its end. One from history opens at its start.
    pub follows: bool,
    /// What the answer goes by while it is blind. Its reasoning and the causes of its troubles are then hidden.
    pub alias: Option<String>,
}

impl AnswerView {
    pub fn new(message: &Message) -> Self {
        let text = if message.answer().is_some() { Markdown::new } else { Markdown::plain }(&message.text());
        Self { text, reasoning: None, work: Default::default(), follows: false, alias: None }
    }

    pub fn push(&mut self, channel: Channel, more: &str) {
        match channel {
            Channel::Text => self.text.push(more),
            Channel::Reasoning => self.reasoning.iter_mut().for_each(|reasoning| reasoning.push(more)),
        }
    }

    /// Keeps the layout and the selection where `message` only adds to what is shown.
    pub fn catch_up(&mut self, message: &Message) {
        let update = |markdown: &mut Markdown, whole: String| match whole.strip_prefix(markdown.source()) {
            Some(more) => markdown.push(more),
            None => *markdown = Markdown::new(&whole),
        };
        update(&mut self.text, message.text());
        self.work.forget_unfinished();
        self.reasoning.iter_mut().for_each(|reasoning| update(reasoning, message.reasoning()));
    }

    pub fn show(&mut self, ui: &mut Ui, message: &Message) {
        let (palette, answer) = (Palette::of(ui), message.answer());
        let running = answer.is_some_and(|answer| answer.status == Status::Running);
        self.follows |= running;
        ui.spacing_mut().item_spacing.y = space::M;
        let (copy_code, copied) = (t!("copy-code"), t!("copied"));
        let look = |streaming, muted| Look { copy_code: &copy_code, copied: &copied, streaming, muted };
        let has_text = !self.text.source().is_empty();
        if let Some(answer) = answer.filter(|_| message.len(Channel::Reasoning) > 0 && self.alias.is_none()) {
            self.reasoning_ui(ui, message, answer, &look(running && !has_text, true));
        }
        if self.alias.is_none() {
            if let Some(progress) = answer.and_then(|answer| answer.progress.as_ref()) {
                super::progress::facts_ui(ui, progress);
            }
            self.work.show(ui, message);
        }
        if has_text {
            let insert = t!("terminal-insert-code");
            let (shown, code) =
                self.text.show_offering(ui, &look(running, false), Some((icons::TERMINAL_WINDOW, &insert)));
            code.into_iter().for_each(|code| crate::panels::terminal::offer_code(ui.ctx(), code));
            match &self.alias {
                Some(alias) => drop(ui.ctx().accesskit_node_builder(shown.id, |node| node.set_label(alias.as_str()))),
                None => name(&shown, answer, || t!("answer")),
            }
        }
        let Some(answer) = answer else { return };
        if self.alias.is_some() {
            if answer.problem.is_some() || answer.notices.contains(&plenum_protocol::Notice::LengthLimit) {
                banner(ui, icons::WARNING_CIRCLE, palette.warning, t!("blind-not-whole"));
            }
            return;
        }
        if let Some(wait) = &answer.wait {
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

    fn reasoning_ui(&mut self, ui: &mut Ui, message: &Message, answer: &Answer, look: &Look) {
        let label = match look.streaming {
            true => t!("reasoning"),
            false if answer.figures.reasoning_ms == 0 => t!("reasoning-done"),
            false => t!("reasoned-for", time = format::seconds(answer.figures.reasoning_ms)),
        };
        Frame::new().fill(Palette::of(ui).canvas.gamma_multiply(0.6)).corner_radius(radius::CONTROL).show(ui, |ui| {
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

/// Shows nothing for an answer that is done, but for an assistant's state.
pub fn status_ui(ui: &mut Ui, message: &Message, answer: &Answer) {
    let palette = Palette::of(ui);
    let state = message.assistant_state().map(words::state);
    let (icon, color, words) = match answer.status {
        Status::Done => match state {
            Some(state) => (icons::CHECK, palette.text_faint, state),
            None => return,
        },
        Status::Running if message.assistant_state() == Some(AssistantState::WaitingForPerson) => {
            (icons::QUESTION, palette.warning, t!("status-waiting"))
        }
        Status::Running => {
            let elapsed = t!("seconds", value = Timestamp::now().duration_since(message.created_at).as_secs().max(0));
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
