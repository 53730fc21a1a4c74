//! Every decision on a tool call, newest first, and the means to export and verify the log.

use egui::{Align, Color32, Id, Layout, Ui, Vec2};
use plenum_protocol::{AuditCommand, AuditEntry, AuditSummary, Ground, Page, Problem, SandboxStatus};
use plenum_widgets::{
    controls::{Button, Mark, Type, banner, icon_text, line, region, sides, text},
    icons,
    theme::{Palette, height, space},
};

use crate::{
    assistants::words,
    controls::{Cursor, List, cell, scrolling_page},
    dialogs::{Transfer, arrived, error_ui},
    format::{self, moment},
    i18n,
    link::Pending,
    panels::notice_page,
    shared::Shared,
};

const PAGE_SIZE: u32 = 200;
const DECISION_WIDTH: f32 = 190.0;
const AGENT_WIDTH: f32 = 130.0;
const DETAIL_HEIGHT: f32 = 170.0;
const ROOMY_WIDTH: f32 = 640.0;
const ROW_CHARACTERS: usize = 200;

#[derive(Default)]
pub struct AuditLog {
    /// `None` until the first page has come.
    entries: Option<Vec<AuditEntry>>,
    next: Option<String>,
    is_current: bool,
    newest: Pending<Page<AuditEntry>>,
    older: Pending<Page<AuditEntry>>,
    cursor: Cursor,
    verifying: Pending<AuditSummary>,
    verdict: Option<Result<AuditSummary, Problem>>,
    asked_for_sandbox: Option<Pending<SandboxStatus>>,
    sandbox: Option<SandboxStatus>,
    error: Option<String>,
}

impl AuditLog {
    pub fn outdate(&mut self) {
        self.is_current = false;
    }

    fn load(&mut self, shared: &mut Shared) {
        let asked = self.asked_for_sandbox.get_or_insert_with(|| shared.link.fetch(AuditCommand::Sandbox));
        self.sandbox = arrived(asked, &mut self.error).or(self.sandbox.take());
        self.verdict = self.verifying.take().or(self.verdict.take());
        if let Some(page) = arrived(&mut self.newest, &mut self.error) {
            let entries = self.entries.get_or_insert_default();
            match page.items.iter().position(|entry| Some(entry) == entries.first()) {
                // The chosen entry stays the chosen one.
                Some(added) => {
                    entries.splice(..0, page.items.into_iter().take(added));
                    self.cursor.index += added;
                }
                None => {
                    (*entries, self.next, self.older, self.cursor.index) =
                        (page.items, page.next, Pending::default(), 0)
                }
            }
        }
        if let Some(page) = arrived(&mut self.older, &mut self.error) {
            self.entries.get_or_insert_default().extend(page.items);
            self.next = page.next;
        }
        if !self.newest.is_waiting() && !std::mem::replace(&mut self.is_current, true) {
            self.newest = shared.link.fetch(AuditCommand::List { after: None, limit: PAGE_SIZE });
        }
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        self.load(shared);
        self.bar_ui(ui, shared);
        let palette = Palette::of(ui);
        if self.sandbox.as_ref().is_some_and(|sandbox| sandbox.name.is_none()) {
            banner(ui, icons::SHIELD_WARNING, palette.warning, t!("sandbox-missing"));
        }
        match &self.verdict {
            Some(Ok(summary)) => {
                let words = t!("audit-sound", count = summary.entries, head = &summary.head);
                banner(ui, icons::SEAL_CHECK, palette.success, words);
            }
            Some(Err(problem)) => error_ui(ui, Some(i18n::cause(problem))),
            None => {}
        }
        error_ui(ui, self.error.as_ref());
        let Some(entries) = &self.entries else { return };
        let Some(chosen) = entries.get(self.cursor.index) else {
            return notice_page(ui, icons::SCROLL, &t!("audit-empty"), &t!("audit-empty-detail"), |_| {});
        };
        let room = ui.available_rect_before_wrap();
        let (above, below) = room.split_top_bottom_at_y(room.bottom() - DETAIL_HEIGHT.min(room.height() / 2.0));
        let list =
            List { name: &t!("audit-entries"), count: entries.len(), row_height: height::ROW, is_selection: true };
        let (before, mut reaches_end) = (self.cursor.index, false);
        self.cursor.show(&mut region(ui, above, Layout::top_down(Align::Min)), &list, |ui, index| {
            reaches_end |= index + 1 == entries.len();
            row_ui(ui, &entries[index])
        });
        (before != self.cursor.index).then(|| ui.request_repaint());
        ui.painter().hline(below.x_range(), below.top() + 0.5, palette.divider());
        let below = &mut region(ui, below.with_min_y(below.top() + space::S), Layout::top_down(Align::Min));
        scrolling_page(below, &t!("audit-entry"), Id::new(("audit", chosen.number)), false, |ui| detail_ui(ui, chosen));
        if let Some(after) = self.next.take_if(|_| reaches_end) {
            self.older = shared.link.fetch(AuditCommand::List { after: Some(after), limit: PAGE_SIZE });
        }
    }

    fn bar_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = Vec2::splat(space::S);
            let is_free = !self.verifying.is_waiting();
            if Button::outlined(&t!("audit-verify")).icon(icons::SEAL_CHECK).enabled(is_free).clicked(ui) {
                (self.verdict, self.verifying) = (None, shared.link.fetch(AuditCommand::Verify { path: None }));
            }
            if Button::outlined(&t!("audit-export")).icon(icons::EXPORT).clicked(ui) {
                shared.open_dialog(Transfer::export_audit_log());
            }
            if Button::plain(&t!("audit-verify-file")).clicked(ui) {
                shared.open_dialog(Transfer::verify_audit_log());
            }
            if let Some(name) = self.sandbox.as_ref().and_then(|sandbox| sandbox.name.as_ref()) {
                text(ui, Type::Caption, t!("sandbox-in-use", name = name));
            }
        });
    }
}

fn sign(palette: &Palette, ground: Ground) -> (&'static str, Color32) {
    match ground {
        _ if !ground.allows() => (icons::PROHIBIT, palette.danger),
        Ground::AllowedInAdvance => (icons::LOCK_OPEN, palette.warning),
        Ground::NothingNeeded => (icons::CHECK, palette.text_faint),
        _ => (icons::CHECK_CIRCLE, palette.success),
    }
}

/// Returns its name for screen readers.
fn row_ui(ui: &mut Ui, AuditEntry { record, .. }: &AuditEntry) -> String {
    let (palette, decision) = (Palette::of(ui), words::ground(record.ruling.ground));
    let ((icon, color), is_roomy) = (sign(palette, record.ruling.ground), ui.available_width() > ROOMY_WIDTH);
    let title = format::head(&record.ruling.title, ROW_CHARACTERS).lines().next().unwrap_or_default();
    let row = &mut sides(ui, height::ROW, |ui| drop(is_roomy.then(|| line(ui, Type::Faint, moment(record.at)))));
    let layout = Layout::left_to_right(Align::Center);
    cell(row, DECISION_WIDTH, layout, |ui| {
        icon_text(ui, Mark::Icon(icon, color), Type::Body, palette.text_muted, &decision);
    });
    is_roomy.then(|| cell(row, AGENT_WIDTH, layout, |ui| drop(line(ui, Type::Muted, &record.agent))));
    line(row, Type::Strong, &record.ruling.tool);
    line(row, Type::Body, title);
    format!("{decision} · {} · {} · {title}", record.agent, record.ruling.tool)
}

fn detail_ui(ui: &mut Ui, AuditEntry { number, record, hash }: &AuditEntry) {
    ui.spacing_mut().item_spacing.y = space::XS;
    ui.style_mut().interaction.selectable_labels = true;
    let facts = [&format!("#{number}"), &moment(record.at), &record.agent, &record.ruling.tool, &record.project];
    let facts = Vec::from_iter(facts.into_iter().map(String::as_str).filter(|fact| !fact.is_empty()));
    text(ui, Type::Muted, facts.join(" · "));
    text(ui, Type::Code, &record.ruling.title);
    for need in &record.ruling.needs {
        text(ui, Type::Body, words::need(need));
    }
    text(ui, Type::Caption, hash);
}
