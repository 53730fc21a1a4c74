//! One chat: the current branch of its tree, and the next message.

mod bar;
mod find;
mod message;
mod thread;

use egui::{Align, Frame, Id, Key, Layout, Margin, Modifiers, Panel, Rect, Ui, vec2};
use plenum_protocol::{AgentName, ChatCommand, Column, MessageId};
use plenum_widgets::{
    controls::{Button, Type, divider, line, region},
    icons,
    list::Feed,
    theme::{height, space},
};

use self::{find::Find, message::Wish, thread::Thread};
use super::{
    notice_page,
    talk::{Composing, Talk, answer_view::AnswerView},
};
use crate::{action::Action, format, shared::Shared};

/// Wider lines are hard to read.
const TEXT_WIDTH: f32 = 780.0;
/// Past this, those far from the screen are dropped.
const MAX_VIEWS: usize = 64;

pub struct ChatPanel {
    pub talk: Talk,
    thread: Thread,
    feed: Feed,
    find: Option<Find>,
    /// The engine was asked for the branch that holds the target.
    asked_for_branch: bool,
}

/// The room on each side of the text.
fn side_margin(ui: &Ui) -> f32 {
    ((ui.available_width() - TEXT_WIDTH) / 2.0).max(space::L).floor()
}

impl ChatPanel {
    pub fn new(talk: Talk) -> Self {
        Self { talk, thread: Thread::default(), feed: Feed::default(), find: None, asked_for_branch: false }
    }

    /// The system prompt and the settings stay with the conversation.
    pub fn set_agent(&mut self, shared: &mut Shared, agent: AgentName) {
        let assignment = self.talk.assignment_for(shared, &agent);
        self.talk.edit_columns(shared, |columns| match columns.first_mut() {
            Some(column) => (column.agent, column.settings.assignment) = (agent, assignment),
            None => columns.push(Column::new(agent, Default::default())),
        });
        self.talk.focus_composer();
    }

    pub fn open_find(&mut self) {
        self.find.get_or_insert_default().wants_focus = true;
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        if !self.talk.ready_ui(ui) {
            return;
        }
        if self.thread.update(&self.talk) {
            self.feed.invalidate();
        }
        if std::mem::take(&mut self.talk.just_sent) {
            self.feed.scroll_to_end();
        }
        self.reach_target(shared);
        let fit = self.talk.columns().first().map(|column| self.talk.fit(shared, column, self.earlier_tokens()));
        ui.spacing_mut().item_spacing.y = 0.0;
        let bar = Frame::NONE.inner_margin(Margin::symmetric(space::L as i8, space::S as i8));
        bar.show(ui, |ui| self.bar_ui(ui, shared, fit.as_ref()));
        divider(ui);
        if self.find.is_some() {
            bar.show(ui, |ui| self.find_ui(ui));
            divider(ui);
        }
        let composer = Panel::bottom(ui.id().with("composer")).resizable(false).show_separator_line(false);
        composer.frame(Frame::NONE.inner_margin(Margin { top: 8, bottom: 16, ..Margin::ZERO })).show(ui, |ui| {
            let rect = ui.available_rect_before_wrap().shrink2(vec2(side_margin(ui), 0.0));
            let inner = &mut region(ui, rect, Layout::top_down(Align::Min));
            self.composer_ui(inner, shared, fit.and_then(|fit| fit.warning));
            ui.advance_cursor_after_rect(inner.min_rect());
        });
        if self.thread.is_empty() { self.empty_ui(ui, shared) } else { self.feed_ui(ui, shared) }
    }

    /// How many messages the draft follows: all, or those before the one that it edits.
    fn draft_position(&self) -> usize {
        let edited = self.talk.draft.editing.as_ref().and_then(|(message, _)| self.thread.position_of(*message));
        edited.unwrap_or(self.thread.len())
    }

    fn earlier_tokens(&self) -> &[u64] {
        &self.thread.tokens[..self.draft_position()]
    }

    fn reach_target(&mut self, shared: &mut Shared) {
        let Some((target, conversation)) = self.talk.target.as_ref().zip(self.talk.conversation()) else { return };
        match self.thread.position_of(target.message) {
            None if conversation.message(target.message).is_some() => {
                if !std::mem::replace(&mut self.asked_for_branch, true) {
                    shared.link.tell(ChatCommand::SwitchBranch { id: self.talk.id, message: target.message });
                }
                return;
            }
            None => {}
            Some(position) => {
                self.feed.scroll_to(position);
                self.find = (!target.needle.is_empty()).then(|| Find::starting_at(target.needle.clone(), position));
            }
        }
        (self.talk.target, self.asked_for_branch) = (None, false);
    }

    fn composer_ui(&mut self, ui: &mut Ui, shared: &mut Shared, cut: Option<String>) {
        let column = self.talk.columns().first().cloned();
        let blind = self.talk.blind_agents(shared);
        let words = Composing {
            estimate: None,
            name: t!("message"),
            hint: column
                .as_ref()
                .map_or_else(|| t!("message"), |column| t!("message-hint", name = format::agent_title(&column.agent))),
            send: t!("send"),
            stop: t!("stop"),
            hindrance: if column.is_none() {
                Some(t!("needs-an-agent"))
            } else {
                blind.as_ref().map(|_| t!("needs-no-images"))
            },
            warnings: blind.into_iter().chain(cut).collect(),
        };
        let send = self.talk.composer_ui(ui, shared, words, |ui, draft| {
            let cancelled = draft.editing.is_some() && Button::outlined(&t!("cancel-edit")).clicked(ui);
            draft.editing.is_some().then(|| line(ui, Type::Caption, t!("editing-note")));
            draft.editing.take_if(|_| cancelled).map(|(_, set_aside)| draft.prompt = set_aside).is_some()
        });
        if let Some(column) = column.filter(|_| send) {
            let edited =
                self.talk.draft.editing.as_ref().and_then(|(message, _)| self.talk.conversation()?.message(*message));
            let parent = edited.map_or(self.thread.last(), |edited| edited.parent);
            let command =
                ChatCommand::Send { id: self.talk.id, column, parent, prompt: self.talk.draft.prompt.clone() };
            self.talk.send(shared, command);
        }
        if ui.memory(|memory| memory.has_focus(Id::new(("composer", self.talk.id)))) {
            let pressed = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)) as f32;
            let pages = pressed(Key::PageDown) - pressed(Key::PageUp);
            (pages != 0.0).then(|| self.feed.page(pages));
        }
    }

    fn empty_ui(&self, ui: &mut Ui, shared: &mut Shared) {
        ui.spacing_mut().item_spacing.y = space::S;
        let (title, detail, next) = match self.talk.columns().first() {
            Some(column) => (t!("chat-with", name = format::agent_title(&column.agent)), t!("chat-detail"), None),
            None if shared.mirror.connections.is_empty() => {
                (t!("who-should-answer"), t!("connect-first"), Some((t!("find-agents-here"), Action::GoToWelcome)))
            }
            None => (t!("who-should-answer"), t!("pick-agent-detail"), Some((t!("pick-agent"), Action::AddToLineUp))),
        };
        notice_page(ui, icons::CHAT_CIRCLE, &title, &detail, |ui| {
            if let Some((_, action)) = next.filter(|(label, _)| Button::primary(label).clicked(ui)) {
                self.talk.act(shared, action);
            }
        });
    }

    fn feed_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let (busy, area) = (self.talk.is_running(), ui.available_rect_before_wrap());
        let Some(conversation) = self.talk.content.conversation() else { return };
        let (thread, views, find) = (&self.thread, &mut self.talk.views, &mut self.find);
        let edited = self.talk.draft.editing.as_ref().map(|(message, _)| *message);
        let mut wish = None;
        self.feed.show(
            ui,
            "messages",
            thread.len(),
            |position| thread.describe(position),
            |ui, position| {
                let message = thread.message(conversation, position);
                let view = views.entry(message.id).or_insert_with(|| AnswerView::new(message));
                Find::mark(find, position, &mut view.text);
                let rect =
                    ui.available_rect_before_wrap().shrink2(vec2(side_margin(ui), 0.0)).translate(vec2(0.0, space::M));
                let inner = &mut region(ui, rect, Layout::top_down(Align::Min));
                let shown = message::Shown {
                    message,
                    branches: thread.branches(message),
                    busy,
                    is_last: position + 1 == thread.len(),
                    edited: edited == Some(message.id),
                };
                wish = shown.show(inner, shared, view).or(wish.take());
                ui.advance_cursor_after_rect(inner.min_rect());
            },
        );
        if views.len() > MAX_VIEWS {
            let near = self.feed.visible();
            let near: Vec<MessageId> = thread.ids().take(near.end + 8).skip(near.start.saturating_sub(8)).collect();
            views.retain(|id, _| near.contains(id));
        }
        if !self.feed.is_at_end() {
            let place = Rect::from_center_size(area.center_bottom() - vec2(0.0, height::ROW), vec2(200.0, height::ROW));
            let over = &mut region(ui, place, Layout::top_down(Align::Center));
            // It makes way for a button that Tab has scrolled under it.
            let focused = ui.memory(|memory| memory.focused()).filter(|id| *id != over.next_auto_id());
            let under = focused.and_then(|id| ui.ctx().read_response(id)).map(|control| control.rect);
            if under.is_none_or(|under| under.height() > height::ROW + 1.0 || !under.intersects(place))
                && Button::outlined(&t!("jump-to-latest")).icon(icons::ARROW_DOWN).clicked(over)
            {
                self.feed.scroll_to_end();
                ui.ctx().request_repaint();
            }
        }
        wish.into_iter().for_each(|wish| self.grant(ui, shared, wish));
    }

    fn grant(&mut self, ui: &Ui, shared: &mut Shared, wish: Wish) {
        let id = self.talk.id;
        match wish {
            Wish::Edit(message) => self.talk.begin_edit(ui, shared, message),
            Wish::Regenerate(prompt) => {
                shared.link.tell(ChatCommand::Regenerate { id, prompt });
                self.feed.scroll_to_end();
            }
            Wish::Branch(message) => shared.link.tell(ChatCommand::SwitchBranch { id, message }),
            Wish::Fork(answer) => {
                let fork = plenum_protocol::ConversationId::generate();
                let command = plenum_protocol::AssistantCommand::Fork { conversation: id, answer, fork };
                shared.link.load(command, move |studio, _: plenum_protocol::Conversation| {
                    studio.open(super::Tab::Chat(fork));
                });
            }
            Wish::CompareFrom(answer) => {
                let comparison = plenum_protocol::ConversationId::generate();
                let command = ChatCommand::CompareFrom { id, answer, comparison, others: Vec::new() };
                shared.link.load(command, move |studio, _: plenum_protocol::Conversation| {
                    studio.open(super::Tab::Compare(comparison));
                    studio.pick_agents("");
                });
            }
        }
        ui.ctx().request_repaint();
    }
}
