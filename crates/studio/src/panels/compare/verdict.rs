//! The card under the columns: ways to decide between the answers, and the latest verdict.

mod details;

use egui::{Frame, Margin, ScrollArea, Ui};
use plenum_protocol::{
    CompareCommand, Conversation, DecideCommand, Finding, FollowUp, Message, MessageId, Method, Run, RunCommand,
    Status, Verdict,
};
use plenum_widgets::{
    controls::{Button, Mark, Type, card, divider, icon_text, line, mark, sides},
    icons,
    theme::{Palette, radius, space, tint},
};

use self::details::Details;
use super::{
    ComparePanel,
    diff::DiffView,
    method::{Aim, MethodForm},
};
use crate::{action::Action, format, panels::talk::answer_view::elapsed, shared::Shared};

const HEADER_HEIGHT: f32 = 42.0;
/// With less room than this, the details would leave the answers none.
const MIN_UNFOLDED_HEIGHT: f32 = 140.0;
/// Narrower than this, the buttons have no room for their labels.
const ROOMY_WIDTH: f32 = 720.0;

/// What the card asks of its panel.
enum Wish {
    GoOn(MessageId),
    Fold(bool),
}

impl ComparePanel {
    /// The details take at most `room` in height. Returns the card's.
    pub(super) fn verdict_ui(&mut self, ui: &mut Ui, shared: &mut Shared, room: f32) -> f32 {
        let Some((conversation, prompt)) = self.talk.conversation().zip(self.shown_prompt()) else { return 0.0 };
        let (latest, is_masked) = (conversation.verdict_on(prompt), self.is_masked());
        let shown =
            latest.filter(|_| !is_masked).and_then(|message| Some((message, message.answer()?, message.verdict()?)));
        let mut wish = None;
        let is_folded = self.verdict_folded.unwrap_or(room < MIN_UNFOLDED_HEIGHT);
        let drawn = card(ui).inner_margin(0).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let roomy = ui.available_width() > ROOMY_WIDTH;
            let header = &mut sides(ui, HEADER_HEIGHT, |ui| {
                ui.add_space(space::S);
                ui.spacing_mut().item_spacing.x = if roomy { space::S } else { 0.0 };
                wish = self.buttons_ui(ui, shared, conversation, prompt, roomy, is_folded);
            });
            header.add_space(space::L);
            header.spacing_mut().item_spacing.x = space::S;
            mark(header, Mark::Icon(icons::SCALES, Palette::of(header).text_faint));
            let Some((message, answer, verdict)) = shown else {
                let hint = if is_masked { t!("blind-until-pick") } else { t!("verdict-none") };
                return drop(line(header, Type::Faint, hint));
            };
            let details = Details::new(conversation, prompt, answer, verdict);
            headline_ui(header, shared, &details, message, verdict);
            if !is_folded && details.has_any() {
                divider(ui);
                let area = ScrollArea::vertical().id_salt(answer.run).max_height(room).min_scrolled_height(room);
                area.auto_shrink([false, true]).show(ui, |ui| {
                    let margin = Margin::symmetric(space::L as i8, space::M as i8);
                    Frame::NONE.inner_margin(margin).show(ui, |ui| details.show(ui, shared));
                });
            }
        });
        wish.into_iter().for_each(|wish| self.grant_on_round(shared, prompt, wish));
        drawn.response.rect.height()
    }

    /// Laid out from the right.
    fn buttons_ui(
        &self,
        ui: &mut Ui,
        shared: &mut Shared,
        conversation: &Conversation,
        prompt: MessageId,
        roomy: bool,
        is_folded: bool,
    ) -> Option<Wish> {
        let latest = conversation.verdict_on(prompt);
        let button = |ui: &mut Ui, icon, label: String, enabled| {
            let button = if roomy { Button::outlined(&label).icon(icon) } else { Button::icon_only(icon, &label) };
            button.enabled(enabled).clicked(ui)
        };
        if let Some(answer) = latest.filter(|message| message.is_running()).and_then(Message::answer) {
            if button(ui, icons::STOP_CIRCLE, t!("verdict-stop"), true) {
                shared.link.tell(RunCommand::Stop { id: answer.run, answer: None });
            }
            return None;
        }
        let mut wish = None;
        if latest.is_some() && !self.is_masked() {
            let (icon, label) = match is_folded {
                true => (icons::CARET_UP, t!("verdict-unfold")),
                false => (icons::CARET_DOWN, t!("verdict-fold")),
            };
            Button::icon_only(icon, &label).clicked(ui).then(|| wish = Some(Wish::Fold(!is_folded)));
        }
        let ready = self.has_answers_to_weigh();
        for (action, label) in [
            (Action::Merge, t!("merge-ellipsis")),
            (Action::Vote, t!("vote")),
            (Action::Judge, t!("judge-ellipsis")),
            (Action::Diff, t!("diff-ellipsis")),
        ] {
            button(ui, action.icon(), label, ready).then(|| self.talk.act(shared, action));
        }
        let is_last = conversation.prompts().next_back().is_some_and(|last| last.id == prompt);
        if let Some(merge) = latest.filter(|message| is_last && message.chosen() == Some(message.id)) {
            button(ui, icons::ARROW_BEND_DOWN_RIGHT, t!("merge-go-on"), true)
                .then(|| wish = Some(Wish::GoOn(merge.id)));
        }
        wish
    }

    pub fn has_answers_to_weigh(&self) -> bool {
        let is_done = |message: &&Message| message.answer().is_some_and(|answer| answer.status == Status::Done);
        let asked = self.talk.conversation().zip(self.shown_prompt());
        asked.is_some_and(|(conversation, prompt)| {
            conversation.contestants(prompt).into_iter().filter(is_done).count() >= 2
        })
    }

    pub fn is_deciding(&self) -> bool {
        let asked = self.talk.conversation().zip(self.shown_prompt());
        asked.and_then(|(conversation, prompt)| conversation.verdict_on(prompt)).is_some_and(Message::is_running)
    }

    /// Judges, merges, diffs or else counts the answers that are shown.
    pub fn weigh(&mut self, shared: &mut Shared, action: Action) -> Option<()> {
        let (id, prompt) = (self.talk.id, self.shown_prompt()?);
        let form = |aim| MethodForm::new(shared, aim, self.talk.columns());
        match action {
            Action::Judge => shared.open_dialog(form(Aim::Judge(id, prompt))),
            Action::Merge => shared.open_dialog(form(Aim::Merge(id, prompt))),
            Action::Diff => shared.open_dialog(DiffView::new(id, self.labelled_answers())),
            _ => {
                let method = Method { vote: true, ..Default::default() };
                shared.link.load(DecideCommand::Decide { id, prompt, method }, |_, _: Run| {});
            }
        }
        self.verdict_folded.take_if(|_| action != Action::Diff);
        Some(())
    }

    fn grant_on_round(&mut self, shared: &mut Shared, prompt: MessageId, wish: Wish) {
        let id = self.talk.id;
        match wish {
            Wish::GoOn(merge) => {
                // A pick goes before a verdict, so it has to move.
                if self.talk.outline().is_some_and(|outline| outline.best.contains_key(&prompt)) {
                    shared.link.tell(CompareCommand::MarkBest { id, prompt, answer: Some(merge) });
                }
                self.talk.draft.sees = FollowUp::Winner;
                self.talk.keep_draft(shared);
                self.talk.focus_composer();
            }
            Wish::Fold(folded) => self.verdict_folded = Some(folded),
        }
    }
}

fn headline_ui(ui: &mut Ui, shared: &mut Shared, details: &Details, message: &Message, verdict: &Verdict) {
    let Some(answer) = message.answer() else { return };
    let palette = Palette::of(ui);
    if ui.available_width() > 420.0 {
        line(ui, Type::Faint, t!("verdict"));
    }
    match (answer.status, details.finding(verdict.finding)) {
        (Status::Running, _) => {
            let words = format!("{} · {}", t!("verdict-deciding"), elapsed(message));
            icon_text(ui, Mark::Ticker, Type::Body, palette.accent, words);
        }
        (_, Some(words)) => {
            let color = verdict.finding.winner().map_or(palette.text, |id| details.avatar(shared, id).color(palette));
            ui.add(egui::Label::new(egui::RichText::new(words).font(Type::Title.font()).color(color)).truncate());
        }
        (Status::Done, None) if answer.is_merge() => drop(line(ui, Type::Title, t!("merged"))),
        (Status::Done, None) => {}
        (_, None) => drop(line(ui, Type::Title, t!("verdict-unfinished"))),
    }
    let badge = match verdict.orders_agreed() {
        Some(true) => Some((icons::CHECK, palette.success, t!("orders-agreed"))),
        Some(false) => Some((icons::ARROWS_LEFT_RIGHT, palette.warning, t!("orders-disagreed"))),
        None => None,
    };
    if let Some((icon, color, words)) = badge.filter(|_| ui.available_width() > 170.0) {
        let backdrop = ui.painter().add(egui::Shape::Noop);
        ui.add_space(space::S);
        let left = ui.cursor().left();
        let label = icon_text(ui, Mark::Icon(icon, color), Type::Caption, color, words).rect;
        let rect = egui::Rect::from_x_y_ranges(left..=label.right(), label.center().y..=label.center().y);
        ui.painter()
            .set(backdrop, egui::Shape::rect_filled(rect.expand2([6.0, 10.0].into()), radius::CONTROL, tint(color)));
        ui.add_space(space::S);
    }
    let (count, all) = (verdict.considered.len(), verdict.considered.len() + verdict.left_out.len());
    let share =
        (count < all && verdict.finding != Finding::Open).then(|| t!("verdict-share", count = count, all = all));
    let cost = answer.figures.dollars().filter(|dollars| *dollars > 0.0).map(format::dollars);
    let facts = Vec::from_iter(share.into_iter().chain(cost));
    if !facts.is_empty() && ui.available_width() > 80.0 {
        line(ui, Type::Faint, facts.join(" · "));
    }
}
