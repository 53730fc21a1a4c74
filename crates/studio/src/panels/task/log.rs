//! What the agents say and do, as it happens.

use std::collections::HashMap;

use egui::{Frame, Key, Margin, Ui};
use plenum_protocol::{TaskCommand, TaskId, TaskLine, TaskLineKind};
use plenum_widgets::{
    controls::{Button, Mark, Type, focus_ring, line, mark, text},
    icons,
    list::Feed,
    markdown::Markdown,
    theme::{Palette, height, space},
};

use super::{query::Query, spec::Prose};
use crate::{
    controls::{keyboard_stop, presses},
    format,
    panels::notice_page,
    shared::Shared,
};

const MAX_LINES: usize = 10_000;
/// A longer entry unfolds on a click.
const MAX_FOLDED_CHARACTERS: usize = 600;

#[derive(Default)]
pub struct Log {
    query: Query<Vec<TaskLine>>,
    /// `None` until the first reply.
    lines: Option<Vec<TaskLine>>,
    feed: Feed,
    unfolded: HashMap<u64, Prose>,
}

impl Log {
    pub fn outdate(&mut self) {
        self.query.outdate();
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, id: TaskId) {
        let after = self.lines.as_ref().and_then(|lines| lines.last()).map_or(0, |last| last.number);
        if let Some(more) = self.query.take(shared, TaskCommand::Log { id, after }.into()) {
            let lines = self.lines.get_or_insert_default();
            lines.extend(more.into_iter().filter(|line| line.number > after));
            lines.drain(..lines.len().saturating_sub(MAX_LINES));
        }
        let Some(lines) = &self.lines else { return self.query.absence_ui(ui, &t!("task-unreadable")) };
        if lines.is_empty() {
            return notice_page(ui, icons::LIST_DASHES, &t!("task-no-log"), &t!("task-no-log-detail"), |_| {});
        }
        let whole = keyboard_stop(ui, &t!("task-log-page"), false);
        if whole.has_focus() {
            let keys = [(Key::PageUp, -1.0), (Key::PageDown, 1.0), (Key::ArrowUp, -0.2), (Key::ArrowDown, 0.2)];
            self.feed.page(keys.into_iter().map(|(key, pages)| presses(ui, key) as f32 * pages).sum());
            (presses(ui, Key::Home) > 0).then(|| self.feed.scroll_to(0));
            (presses(ui, Key::End) > 0).then(|| self.feed.scroll_to_end());
        }
        let describe = |index: usize| (lines[index].number, height::ROW);
        self.feed.show(ui, "log", lines.len(), describe, |ui, index| {
            let margin = Margin::symmetric(space::M as i8, space::XS as i8);
            Frame::NONE.inner_margin(margin).show(ui, |ui| entry_ui(ui, shared, &lines[index], &mut self.unfolded));
        });
        focus_ring(ui, &whole);
    }
}

fn entry_ui(ui: &mut Ui, shared: &mut Shared, entry: &TaskLine, unfolded: &mut HashMap<u64, Prose>) {
    let palette = Palette::of(ui);
    let (icon, color, role) = match entry.kind {
        TaskLineKind::Step => (icons::CARET_CIRCLE_RIGHT, palette.accent, Type::Strong),
        TaskLineKind::Said => (icons::CHAT_TEXT, palette.text_faint, Type::Body),
        TaskLineKind::Tool => (icons::WRENCH, palette.text_faint, Type::Muted),
        TaskLineKind::Check => (icons::CHECK_CIRCLE, palette.success, Type::Muted),
        TaskLineKind::Commit => (icons::GIT_COMMIT, palette.text_faint, Type::Muted),
        TaskLineKind::Failure | TaskLineKind::Problem => (icons::WARNING_CIRCLE, palette.danger, Type::Body),
    };
    ui.spacing_mut().interact_size.y = 0.0;
    ui.horizontal_top(|ui| {
        let time = format::local(entry.at).strftime("%H:%M:%S").to_string();
        ui.add_sized([54.0, 16.0], |ui: &mut Ui| line(ui, Type::Code, time));
        mark(ui, Mark::Icon(icon, color));
        if entry.kind == TaskLineKind::Step {
            line(
                ui,
                role,
                entry.text.parse().map_or_else(|_| entry.text.clone(), crate::panels::workflow::words::stage),
            );
            if let Some(agent) = &entry.agent {
                let color = shared.avatar(agent).color(palette);
                plenum_widgets::controls::colored(ui, Type::Body, color, agent.as_str());
            }
            return;
        }
        ui.vertical(|ui| match unfolded.get_mut(&entry.number) {
            Some(whole) => whole.show(ui, t!("task-log-entry"), &entry.text, Markdown::plain),
            None => {
                let worded = entry.problem().map(|problem| crate::i18n::cause(&problem));
                let head = worded.as_deref().unwrap_or(format::head(entry.text.trim(), MAX_FOLDED_CHARACTERS));
                ui.style_mut().interaction.selectable_labels = true;
                text(ui, role, head);
                if worded.is_none()
                    && head.len() < entry.text.trim().len()
                    && Button::plain(&t!("task-show-all")).small().clicked(ui)
                {
                    unfolded.insert(entry.number, Prose::default());
                }
            }
        });
    });
}
