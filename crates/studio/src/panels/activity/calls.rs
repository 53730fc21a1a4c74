//! The calls that came in through the gateway, newest first, and the chosen one beside them.

use egui::{Id, Ui};
use plenum_protocol::{CallsCommand, JournaledCall, Page};
use plenum_widgets::{
    controls::{Type, icon_text, line, sides, text},
    icons,
    theme::{Palette, height, space},
};

use super::{journal::list_and_detail, words};
use crate::{
    controls::{Cursor, List, scrolling_page, working_ui},
    dialogs::{arrived, error_ui},
    format, i18n,
    link::Pending,
    panels::notice_page,
    shared::Shared,
};

const PAGE_CALLS: u32 = 200;

/// No event tells of calls, of which there may be thousands a second. So it is read anew only when asked.
#[derive(Default)]
pub struct Calls {
    pub cursor: Cursor,
    calls: Vec<JournaledCall>,
    next: Option<String>,
    /// The latest page that was asked for.
    page: Option<Pending<Page<JournaledCall>>>,
    error: Option<String>,
}

impl Calls {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let mut fetch = |after| shared.link.fetch(CallsCommand::List { after, limit: PAGE_CALLS });
        let pending = self.page.get_or_insert_with(|| fetch(None));
        if let Some(page) = arrived(pending, &mut self.error) {
            self.calls.extend(page.items);
            self.next = page.next;
        }
        error_ui(ui, self.error.as_ref());
        let count = self.calls.len();
        if count == 0 {
            if pending.is_waiting() {
                working_ui(ui);
            } else if self.error.is_none() {
                notice_page(ui, icons::KEY, &t!("calls-none"), &t!("calls-none-detail"), |_| {});
            }
            return;
        }
        let (mut list, mut detail) = list_and_detail(ui);
        let rows = List { name: &t!("calls-list"), count, row_height: height::TAB, is_selection: true };
        self.cursor.show(&mut list, &rows, |ui, index| {
            if let Some(after) = self.next.take_if(|_| index + 1 == count) {
                *pending = fetch(Some(after));
            }
            row_ui(ui, &self.calls[index])
        });
        let call = &self.calls[self.cursor.index];
        scrolling_page(&mut detail, &t!("calls-call"), Id::new(call.id), self.cursor.has_focus, |ui| {
            detail_ui(ui, call)
        });
    }
}

fn row_ui(ui: &mut Ui, call: &JournaledCall) -> String {
    let (palette, title) = (Palette::of(ui), format!("{} · {}", call.key_name, call.agent));
    let (sign, _, state) = words::status(palette, call.status);
    let rest = &mut sides(ui, height::TAB, |ui| drop(line(ui, Type::Caption, format::moment(call.at))));
    icon_text(rest, sign, Type::Body, palette.text, &title);
    format!("{title} · {state}")
}

fn detail_ui(ui: &mut Ui, call: &JournaledCall) {
    ui.spacing_mut().item_spacing.y = space::S;
    ui.style_mut().interaction.selectable_labels = true;
    let (figures, (.., state)) = (&call.figures, words::status(Palette::of(ui), call.status));
    text(ui, Type::Strong, call.agent.as_str());
    let tokens = t!("journal-tokens", input = figures.input_tokens(), output = figures.output_tokens());
    let facts = [
        state,
        format!("{} {}", t!("key"), call.key_name),
        call.protocol.clone(),
        format::seconds(figures.total_ms),
        tokens,
        format::cost(figures.cost),
    ];
    text(ui, Type::Faint, facts.join(" · "));
    error_ui(ui, call.problem.as_ref().map(i18n::cause));
    for (title, start) in [(t!("question"), &call.question), (t!("answer"), &call.answer)] {
        if !start.is_empty() {
            text(ui, Type::Section, title);
            text(ui, Type::Body, start);
        }
    }
    text(ui, Type::Caption, t!("calls-only-starts"));
}
