//! The facts that a Hercules agent shares with its peers.

use egui::{Align, Id, Layout, Ui, vec2};
use plenum_protocol::{Affected, Fact, MeshCommand};
use plenum_widgets::{
    controls::{Button, Field, Type, line, region, sides, text},
    icons,
    theme::{height, space},
};

use super::drawer::Reading;
use crate::{
    controls::{Cursor, List, cell, scrolling_page},
    format,
    link::Pending,
    shared::Shared,
};

const CATEGORY_WIDTH: f32 = 96.0;
const BUTTON_WIDTH: f32 = 130.0;
const ROW_CHARACTERS: usize = 160;

#[derive(Default)]
pub struct MemoryView {
    pub facts: Reading<Vec<Fact>>,
    category: String,
    content: String,
    readers: String,
    adding: Pending<Vec<Fact>>,
    removing: Pending<Vec<Fact>>,
    syncing: Pending<Affected>,
    /// The id of the fact whose removal waits to be confirmed.
    doomed: Option<String>,
    cursor: Cursor,
}

impl MemoryView {
    pub fn sync_ui(&mut self, ui: &mut Ui, shared: &mut Shared, agent: &str) {
        if Button::icon_only(icons::DOWNLOAD_SIMPLE, &t!("mesh-sync")).enabled(!self.syncing.is_waiting()).clicked(ui) {
            self.syncing = shared.link.fetch(MeshCommand::SyncFacts { at: agent.to_owned() });
        }
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, agent: &str) {
        self.take_replies(shared);
        self.form_ui(ui, shared, agent);
        let Some(facts) = self.facts.show(ui, shared, agent, |at| MeshCommand::Facts { at }) else { return };
        if facts.is_empty() {
            return drop(text(ui, Type::Faint, t!("mesh-no-facts", agent = agent)));
        }
        self.cursor.index = self.cursor.index.min(facts.len() - 1);
        let room = ui.available_rect_before_wrap();
        let (left, right) = room.split_left_right_at_fraction(0.5);
        let list = List { name: &t!("mesh-facts"), count: facts.len(), row_height: height::ROW, is_selection: true };
        self.cursor
            .show(&mut region(ui, left, Layout::top_down(Align::Min)), &list, |ui, index| row_ui(ui, &facts[index]));

        let fact = &facts[self.cursor.index];
        let ui = &mut region(ui, right.with_min_x(right.left() + space::L), Layout::top_down(Align::Min));
        let title = &mut sides(ui, height::ROW, |ui| {
            if self.doomed.as_ref() != Some(&fact.id) {
                if Button::icon_only(icons::TRASH, &t!("mesh-remove-fact")).clicked(ui) {
                    self.doomed = Some(fact.id.clone());
                }
                return;
            }
            // Where the first click was, so that a double click removes nothing.
            let keeps = Button::outlined(&t!("cancel")).small().clicked(ui);
            let removes = Button::danger(&t!("remove")).small().clicked(ui);
            if removes {
                self.removing =
                    shared.link.fetch(MeshCommand::DeleteFact { at: agent.to_owned(), id: fact.id.clone() });
            }
            self.doomed.take_if(|_| keeps || removes);
        });
        line(
            title,
            Type::Caption,
            if self.doomed.as_ref() == Some(&fact.id) { t!("mesh-copies-stay") } else { origin(fact) },
        );
        scrolling_page(ui, &t!("mesh-whole-fact"), Id::new(("fact", &fact.id)), false, |ui| {
            drop(text(ui, Type::Body, &fact.content))
        });
    }

    fn take_replies(&mut self, shared: &mut Shared) {
        let added =
            self.adding.take().map(|reply| reply.map(|_| (self.content, self.cursor.index) = (String::new(), 0)));
        let removed = self.removing.take().map(|reply| reply.map(drop));
        let told = |Affected { count }| shared.toasts.success(t!("mesh-synced", count = count));
        let synced = self.syncing.take().map(|reply| reply.map(told));
        for outcome in [added, removed, synced].into_iter().flatten() {
            outcome.err().iter().for_each(|problem| shared.report(problem));
            self.facts.outdate();
        }
    }

    fn form_ui(&mut self, ui: &mut Ui, shared: &mut Shared, agent: &str) {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height::ROW));
        let (ui, width) =
            (&mut region(ui, rect, Layout::left_to_right(Align::Center)), (rect.width() - BUTTON_WIDTH).max(120.0));
        let fields = [
            (&mut self.category, t!("mesh-category"), 0.2),
            (&mut self.content, t!("mesh-fact"), 0.5),
            (&mut self.readers, t!("mesh-readers"), 0.3),
        ];
        let mut adds = false;
        for (value, name, share) in fields {
            adds |= Field::new(value, &name).width(share * width).show(ui).submitted;
        }
        let is_ready = !(self.adding.is_waiting() || self.category.trim().is_empty() || self.content.trim().is_empty());
        let rest = ui.available_rect_before_wrap();
        sides(&mut region(ui, rest, Layout::default()), height::ROW, |ui| {
            adds |= Button::outlined(&t!("mesh-share")).enabled(is_ready).clicked(ui);
        });
        if adds && is_ready {
            let readers =
                self.readers.split([',', '，']).map(str::trim).filter(|id| !id.is_empty()).map(str::to_owned).collect();
            let (at, category, content) = (agent.to_owned(), self.category.clone(), self.content.clone());
            self.adding = shared.link.fetch(MeshCommand::AddFact { at, category, content, readers });
        }
    }
}

/// Returns its name for screen readers.
fn row_ui(ui: &mut Ui, fact: &Fact) -> String {
    let (rect, layout) = (ui.max_rect(), Layout::left_to_right(Align::Center));
    let (ui, start) = (&mut region(ui, rect, layout), format::head(&fact.content, ROW_CHARACTERS).replace('\n', " "));
    cell(ui, CATEGORY_WIDTH.min(rect.width() / 3.0), layout, |ui| drop(line(ui, Type::Faint, &fact.category)));
    line(ui, Type::Body, &start);
    format!("{}: {start}", fact.category)
}

fn origin(fact: &Fact) -> String {
    let readers = if fact.readers.is_empty() { t!("mesh-everyone") } else { fact.readers.join(", ") };
    let today = format::local(jiff::Timestamp::now()).date();
    let day = fact.updated_at.map(|at| format!(" · {}", format::day(format::local(at).date(), today)));
    t!("mesh-fact-origin", source = &fact.source, readers = readers) + &day.unwrap_or_default()
}
