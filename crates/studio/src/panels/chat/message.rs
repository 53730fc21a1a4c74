//! One message of a chat, and what can be done with it.

use egui::{Margin, RichText, Ui};
use plenum_protocol::{Answer, Channel, Message, MessageId};
use plenum_widgets::{
    controls::{Button, Mark, Type, card, line, mark, sides},
    icons,
    theme::{Palette, height, space},
};

use crate::{
    format,
    panels::talk::{
        answer_view::{AnswerView, status_ui},
        figures, files, offline,
        progress::Sequels,
    },
    shared::Shared,
};

const TOOL_SIDE: f32 = 24.0;

/// What a message asks of its panel.
pub enum Wish {
    Edit(MessageId),
    Regenerate(MessageId),
    Branch(MessageId),
    CompareFrom(MessageId),
    Fork(MessageId),
}

pub struct Shown<'a> {
    pub message: &'a Message,
    pub branches: &'a [MessageId],
    /// An answer is running, so the tree must not change.
    pub busy: bool,
    pub is_last: bool,
    pub edited: bool,
}

fn tool(ui: &mut Ui, icon: &'static str, name: String, enabled: bool) -> bool {
    Button::icon_only(icon, &name).side(TOOL_SIDE).enabled(enabled).clicked(ui)
}

impl Shown<'_> {
    pub fn show(&self, ui: &mut Ui, shared: &mut Shared, view: &mut AnswerView) -> Option<Wish> {
        let mut wish = None;
        match self.message.answer() {
            Some(answer) => self.answer_ui(ui, shared, view, answer, &mut wish),
            None => self.prompt_ui(ui, shared, view, &mut wish),
        }
        wish
    }

    fn prompt_ui(&self, ui: &mut Ui, shared: &mut Shared, view: &mut AnswerView, wish: &mut Option<Wish>) {
        let (message, palette) = (self.message, Palette::of(ui));
        let margin =
            Margin { left: space::L as i8, right: space::S as i8, top: space::XS as i8, bottom: space::M as i8 };
        let frame = card(ui).inner_margin(margin);
        if self.edited { frame.stroke((1.0, palette.accent)) } else { frame }.show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let byline = &mut sides(ui, height::ROW, |ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                tool(ui, icons::PENCIL_SIMPLE, t!("edit-message"), !self.busy)
                    .then(|| *wish = Some(Wish::Edit(message.id)));
                self.copy_ui(ui, shared, t!("copy-message"));
                self.branches_ui(ui, wish);
            });
            line(byline, Type::Caption, t!("asked-at", time = format::clock(message.created_at)));
            ui.spacing_mut().item_spacing.y = space::S;
            files::of_message_ui(ui, shared, message);
            view.show(ui, message);
        });
    }

    fn answer_ui(
        &self,
        ui: &mut Ui,
        shared: &mut Shared,
        view: &mut AnswerView,
        answer: &Answer,
        wish: &mut Option<Wish>,
    ) {
        let message = self.message;
        // Its text lines up with that of the prompts, which sit in cards.
        let margin = Margin { left: space::L as i8 + 1, right: space::S as i8 + 1, top: space::XS as i8, bottom: 0 };
        egui::Frame::NONE.inner_margin(margin).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = space::XS;
            let byline = &mut sides(ui, height::ROW, |_| {});
            let avatar = shared.avatar(&answer.agent);
            mark(byline, Mark::Avatar(avatar));
            let name = RichText::new(format::agent_title(&answer.agent)).font(Type::Strong.font());
            byline.add(egui::Label::new(name.color(avatar.color(Palette::of(ui)))).truncate());
            answer.agent.model().map(|_| line(byline, Type::Faint, answer.agent.connection()));
            status_ui(byline, message, answer);
            ui.scope(|ui| view.show(ui, message));
            self.is_last.then(|| offline::remedy_ui(ui, shared, message));
            files::of_message_ui(ui, shared, message);
            crate::panels::inbox::inline_ui(ui, shared, message.id, None);
            let (name, is_latest) = (answer.agent.as_str(), self.is_last && !self.busy);
            Sequels { message, name, is_latest, is_in_copy: false }.show(ui, shared);

            let rest = &mut sides(ui, height::ROW, |ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                let has_text = message.len(Channel::Text) > 0;
                tool(ui, icons::COLUMNS, t!("compare-from-here"), !self.busy && has_text)
                    .then(|| *wish = Some(Wish::CompareFrom(message.id)));
                tool(ui, icons::GIT_FORK, t!("fork-from-here"), !self.busy)
                    .then(|| *wish = Some(Wish::Fork(message.id)));
                tool(ui, icons::ARROW_CLOCKWISE, t!("regenerate"), !self.busy)
                    .then(|| *wish = message.parent.map(Wish::Regenerate));
                self.copy_ui(ui, shared, t!("copy-answer"));
                self.branches_ui(ui, wish);
            });
            figures::inline(rest, answer);
        });
    }

    fn copy_ui(&self, ui: &mut Ui, shared: &mut Shared, name: String) {
        if tool(ui, icons::COPY, name, self.message.len(Channel::Text) > 0) {
            shared.copy(ui, self.message.text());
        }
    }

    /// Laid out from the right.
    fn branches_ui(&self, ui: &mut Ui, wish: &mut Option<Wish>) {
        let Some(place) =
            self.branches.iter().position(|id| *id == self.message.id).filter(|_| self.branches.len() > 1)
        else {
            return;
        };
        let mut arrow = |ui: &mut Ui, icon, name, step| {
            let to = place.checked_add_signed(step).and_then(|place| self.branches.get(place));
            tool(ui, icon, name, to.is_some() && !self.busy).then(|| *wish = to.copied().map(Wish::Branch));
        };
        arrow(ui, icons::CARET_RIGHT, t!("next-branch"), 1);
        line(ui, Type::Caption, format!("{}/{}", place + 1, self.branches.len()));
        arrow(ui, icons::CARET_LEFT, t!("previous-branch"), -1);
    }
}
