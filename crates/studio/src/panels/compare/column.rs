//! One agent's card: who it is, its answer, and what can be done with it.

use std::collections::HashMap;

use egui::{Align, Layout, ScrollArea, Ui, vec2};
use plenum_protocol::{Answer, Channel, CompareCommand, ConversationId, Message, MessageId, RunCommand, Status};
use plenum_widgets::{
    controls::{Button, Mark, Type, card, colored, divider, line, mark, region, sides, text},
    icons,
    theme::{Palette, space},
};

use super::round::Seat;
use crate::{
    format,
    panels::talk::{
        answer_view::{AnswerView, status_ui},
        figures, files, offline,
        progress::Sequels,
    },
    shared::Shared,
};

/// Lower than this, a card tightens its bars to leave its answer some room.
const ROOMY_HEIGHT: f32 = 300.0;
/// Wider lines are hard to read.
const MAX_TEXT_WIDTH: f32 = 820.0;

/// What a card asks of its panel.
pub enum Wish {
    ToggleMaximised,
    ShowTry(MessageId),
    Settings,
    Answer,
}

pub struct Card<'a> {
    pub conversation: ConversationId,
    pub seat: &'a Seat<'a>,
    pub prompt: Option<MessageId>,
    pub shown_try: usize,
    pub best: Option<MessageId>,
    /// `None` when it is the only one.
    pub maximised: Option<bool>,
}

impl Card<'_> {
    fn shown(&self) -> Option<(&Message, &Answer)> {
        let message = *self.seat.tries.get(self.shown_try)?;
        Some((message, message.answer()?))
    }

    /// What it goes by in place of its agent's name.
    fn stand_in(&self) -> Option<String> {
        let side = self
            .shown()
            .map_or_else(|| Some(self.seat.column?.settings.skill.as_ref()?.side), |(_, answer)| answer.skill);
        let role = || self.seat.is_merge().then(|| t!("merged")).or(side.map(crate::skills::trial::side_name));
        self.seat.alias.clone().or_else(role)
    }

    /// Its settings would give a blind column away.
    fn open_column(&self) -> Option<&plenum_protocol::Column> {
        self.seat.column.filter(|_| self.seat.alias.is_none())
    }

    /// A button's name for screen readers, which says whose button it is.
    fn name(&self, label: String) -> String {
        t!("control-of", control = label, name = self.stand_in().unwrap_or_else(|| self.seat.agent.to_string()))
    }

    pub fn show(&self, ui: &mut Ui, shared: &mut Shared, views: &mut HashMap<MessageId, AnswerView>) -> Option<Wish> {
        let rect = ui.max_rect();
        if !ui.is_rect_visible(rect.expand2(vec2(rect.width(), 0.0))) {
            // The neighbour beyond the edge is still made, so that Tab can scroll to it.
            return None;
        }
        ui.shrink_clip_rect(rect);
        ui.painter().add(card(ui).paint(rect.shrink(1.0)));
        let mut wish = None;
        let (header_height, bar_height) = if rect.height() < ROOMY_HEIGHT { (32.0, 24.0) } else { (44.0, 32.0) };
        self.header_ui(ui, shared, header_height);
        divider(ui);
        let shown = self.shown();
        let with_figures = shown.filter(|_| self.seat.alias.is_none());
        let footer_height = if with_figures.is_some() { bar_height } else { 0.0 };
        let body = ui.available_rect_before_wrap().with_max_y(rect.bottom() - footer_height - bar_height);
        let body_ui = &mut region(ui, body, Layout::top_down(Align::Min));
        match shown {
            Some((message, answer)) => {
                self.body_ui(
                    body_ui,
                    shared,
                    message,
                    answer,
                    views.entry(message.id).or_insert_with(|| AnswerView::new(message)),
                );
            }
            None => self.unasked_ui(body_ui, shared, &mut wish),
        }
        ui.advance_cursor_after_rect(body);
        self.tools_ui(ui, shared, bar_height, &mut wish);
        if let Some((_, answer)) = with_figures {
            divider(ui);
            figures::show(ui, bar_height - 2.0, answer);
        }
        wish
    }

    fn header_ui(&self, ui: &mut Ui, shared: &mut Shared, height: f32) {
        let (palette, agent) = (Palette::of(ui), self.shown().map_or(self.seat.agent, |(_, answer)| &answer.agent));
        let ui = &mut sides(ui, height - 1.0, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.add_space(space::S);
            let Some(((message, answer), prompt)) = self.shown().zip(self.prompt) else { return };
            if answer.status == Status::Running {
                if Button::plain(&t!("stop")).icon(icons::STOP_CIRCLE).named(&self.name(t!("stop"))).clicked(ui) {
                    shared.link.tell(RunCommand::Stop { id: answer.run, answer: Some(message.id) });
                }
            } else if message.len(Channel::Text) > 0 {
                let is_best = self.best == Some(message.id);
                if Button::plain(&t!("best"))
                    .icon(icons::CROWN)
                    .named(&self.name(t!("best")))
                    .selected(is_best)
                    .clicked(ui)
                {
                    let answer = (!is_best).then_some(message.id);
                    shared.link.tell(CompareCommand::MarkBest { id: self.conversation, prompt, answer });
                }
            }
        });
        ui.add_space(space::L);
        if let Some(name) = self.stand_in() {
            let icon = match self.seat.alias {
                _ if self.seat.is_merge() => icons::GIT_MERGE,
                Some(_) => icons::EYE_SLASH,
                None => icons::PUZZLE_PIECE,
            };
            mark(ui, Mark::Icon(icon, palette.text_muted));
            line(ui, Type::Strong, name);
            self.seat.alias.is_none().then(|| line(ui, Type::Faint, format::agent_title(agent)));
            return;
        }
        let avatar = shared.avatar(agent);
        mark(ui, Mark::Avatar(avatar));
        let title =
            egui::RichText::new(format::agent_title(agent)).font(Type::Strong.font()).color(avatar.color(palette));
        ui.add(egui::Label::new(title).truncate());
        if agent.model().is_some() && ui.available_width() > space::XXL {
            line(ui, Type::Faint, agent.connection());
        }
    }

    fn body_ui(&self, ui: &mut Ui, shared: &mut Shared, message: &Message, answer: &Answer, view: &mut AnswerView) {
        view.alias.clone_from(&self.seat.alias);
        let follows = view.follows() || matches!(answer.status, Status::Running | Status::Waiting);
        let area = ScrollArea::vertical().id_salt(message.id).auto_shrink(false).stick_to_bottom(follows);
        area.animated(false).min_scrolled_height(0.0).show(ui, |ui| {
            let side = ((ui.available_width() - MAX_TEXT_WIDTH) / 2.0).max(space::L).floor();
            let rect = ui.available_rect_before_wrap().shrink2(vec2(side, 0.0)).translate(vec2(0.0, space::M));
            let inner = &mut region(ui, rect, Layout::top_down(Align::Min));
            view.show(inner, message);
            self.seat.alias.is_none().then(|| offline::remedy_ui(inner, shared, message));
            files::of_message_ui(inner, shared, message);
            crate::panels::inbox::inline_ui(inner, shared, message.id, self.seat.alias.as_deref());
            let folder = answer.progress.as_ref().and_then(|progress| progress.folder.as_deref());
            let project = self.seat.column.and_then(|column| shared.mirror.project_of(column));
            Sequels {
                message,
                name: self.seat.alias.as_deref().unwrap_or(answer.agent.as_str()),
                is_latest: self.seat.column.is_some() && self.shown_try + 1 == self.seat.tries.len(),
                is_in_copy: folder.is_some() && folder != project,
            }
            .show(inner, shared);
            ui.advance_cursor_after_rect(inner.min_rect().expand2(vec2(0.0, space::XS)));
        });
    }

    fn unasked_ui(&self, ui: &mut Ui, shared: &mut Shared, wish: &mut Option<Wish>) {
        let ui = &mut region(ui, ui.max_rect().shrink(space::L), Layout::top_down(Align::Min));
        ui.spacing_mut().item_spacing.y = space::S;
        if self.prompt.is_some() {
            text(ui, Type::Faint, t!("not-asked"));
            if Button::outlined(&t!("ask-too"))
                .icon(icons::PAPER_PLANE_RIGHT)
                .named(&self.name(t!("ask-too")))
                .clicked(ui)
            {
                *wish = Some(Wish::Answer);
            }
        } else {
            text(ui, Type::Faint, t!("answer-appears-here"));
        }
        self.open_column().into_iter().for_each(|column| offline::warning_ui(ui, shared, &column.agent));
        let system_prompt = self.open_column().map_or("", |column| column.settings.system_prompt.trim());
        if !system_prompt.is_empty() {
            ui.add_space(space::S);
            text(ui, Type::Section, t!("system-prompt"));
            colored(ui, Type::Body, Palette::of(ui).text_muted, format::head(system_prompt, 300));
        }
    }

    fn tools_ui(&self, ui: &mut Ui, shared: &mut Shared, height: f32, wish: &mut Option<Wish>) {
        let ui = &mut sides(ui, height, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.add_space(space::S);
            let tool = |ui: &mut Ui, icon, label, lit: bool| {
                let name = self.name(label);
                let button = Button::icon_only(icon, &name).side(24.0);
                if lit { button.selected(true) } else { button }.clicked(ui)
            };
            if let Some(maximised) = self.maximised {
                let (icon, label) =
                    if maximised { (icons::CORNERS_IN, t!("restore")) } else { (icons::CORNERS_OUT, t!("maximise")) };
                tool(ui, icon, label, maximised).then(|| *wish = Some(Wish::ToggleMaximised));
            }
            if let Some(column) = self.open_column() {
                let customised = crate::dialogs::has_own_settings(column);
                tool(ui, icons::SLIDERS_HORIZONTAL, t!("settings"), customised).then(|| *wish = Some(Wish::Settings));
            }
            let Some((message, _)) = self.shown() else { return };
            let busy = self
                .seat
                .tries
                .iter()
                .filter_map(|message| message.answer())
                .any(|answer| answer.status == Status::Running);
            if self.seat.column.is_some() && !busy && tool(ui, icons::ARROW_CLOCKWISE, t!("retry"), false) {
                *wish = Some(Wish::Answer);
            }
            if message.len(Channel::Text) > 0 && tool(ui, icons::COPY, t!("copy"), false) {
                ui.ctx().copy_text(message.text());
                shared.toasts.success(t!("answer-copied"));
            }
            let count = self.seat.tries.len();
            if count > 1 {
                let name = self.name(t!("try-of", number = self.shown_try + 1, count = count));
                if Button::plain(&format!("{}/{count}", self.shown_try + 1))
                    .named(&name)
                    .small()
                    .show(ui)
                    .on_hover_text(&name)
                    .clicked()
                {
                    *wish = Some(Wish::ShowTry(self.seat.tries[(self.shown_try + count - 1) % count].id));
                }
            }
        });
        ui.add_space(space::L);
        if let Some((message, answer)) = self.shown() {
            status_ui(ui, message, answer);
        }
    }
}
