//! Searching for a node to add, to go to or to connect.

use egui::{Color32, Context, Frame, Id, Key, Modal, Modifiers, Pos2, Rect, ScrollArea, Ui, emath::TSTransform};
use plenum_protocol::workflow::{Action, ActionKind, AgentTask, Edge, Port, Workflow};
use plenum_widgets::{
    controls::{Field, Row, Type, divider, floating, line, sides},
    icons,
    theme::{height, space},
};
use strum::VariantArray;

use super::edits::{self, Site};
use crate::{panels::workflow::words, shared::Shared, shell::palette::best_matches};

const WIDTH: f32 = 300.0;
const MOST_ROWS: f32 = 12.0;

#[derive(Clone)]
pub enum Choice {
    Nothing,
    Add(Box<Action>),
    Reveal(String),
    /// Makes the edge, or removes it if it is there.
    Toggle(Edge),
}

struct Entry {
    icon: &'static str,
    label: String,
    detail: String,
    is_ticked: bool,
    choice: Choice,
}

pub struct Picker {
    pub site: Site,
    /// On the canvas.
    pub at: Pos2,
    /// The node whose edges are chosen, if that is what it is for.
    source: Option<String>,
    query: String,
    listed_for: Option<String>,
    entries: Vec<(u32, Entry, Vec<u32>)>,
    selected: usize,
}

impl Picker {
    pub fn adding(site: Site, at: Pos2) -> Self {
        Self { site, at, source: None, query: String::new(), listed_for: None, entries: Vec::new(), selected: 0 }
    }

    pub fn connecting(node: String, at: Pos2) -> Self {
        Self { source: Some(node), ..Self::adding(Site::Alone, at) }
    }

    /// `None` while it stays open.
    pub fn show(
        &mut self,
        ctx: &Context,
        to_screen: TSTransform,
        shared: &Shared,
        workflow: &Workflow,
    ) -> Option<Choice> {
        let id = Id::new("node picker");
        let room = ctx.content_rect().shrink(space::S);
        let rows = (room.height() / height::ROW - 3.0).clamp(1.0, MOST_ROWS).floor();
        let corner = (to_screen * self.at).min(room.max - egui::vec2(WIDTH, (rows + 2.0) * height::ROW)).max(room.min);
        let area = egui::Area::new(id).order(egui::Order::Foreground).fixed_pos(corner).sense(egui::Sense::hover());
        let pressed = |key| ctx.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)) as isize;
        let step = pressed(Key::ArrowDown) - pressed(Key::ArrowUp);
        let shown =
            Modal::new(id).area(area).frame(floating(ctx)).backdrop_color(Color32::TRANSPARENT).show(ctx, |ui| {
                ui.set_width(WIDTH);
                ui.spacing_mut().item_spacing.y = 0.0;
                let name = if self.source.is_some() { t!("canvas-search-targets") } else { t!("canvas-search") };
                let field = Field::new(&mut self.query, &name).icon(icons::MAGNIFYING_GLASS).bare();
                let edit = field.show(&mut sides(ui, 40.0, |_| {}));
                if !ui.memory(|memory| memory.has_focus(edit.response.id)) {
                    edit.response.request_focus();
                }
                let is_new = self.listed_for.as_ref() != Some(&self.query);
                if is_new {
                    self.entries =
                        best_matches(self.query.trim(), self.candidates(shared, workflow), |entry| &entry.label);
                    (self.listed_for, self.selected) = (Some(self.query.clone()), 0);
                }
                self.selected = (self.selected as isize + step).rem_euclid(self.entries.len().max(1) as isize) as usize;
                divider(ui);
                let list =
                    Frame::NONE.inner_margin(space::XS).show(ui, |ui| self.list_ui(ui, rows, is_new || step != 0));
                list.inner.or(edit.submitted.then_some(self.selected))
            });
        let chosen = shown.inner.and_then(|index| self.entries.get(index)).map(|(_, entry, _)| entry.choice.clone());
        chosen.or_else(|| shown.should_close().then_some(Choice::Nothing))
    }

    fn list_ui(&self, ui: &mut Ui, rows: f32, shows_selected: bool) -> Option<usize> {
        if self.entries.is_empty() {
            let ui = &mut sides(ui, height::ROW, |_| {});
            ui.add_space(space::S);
            line(ui, Type::Faint, t!("nothing-matches"));
            return None;
        }
        let area = ScrollArea::vertical().max_height(rows * height::ROW).min_scrolled_height(rows * height::ROW);
        let list = area.show_rows(ui, height::ROW, self.entries.len(), |ui, visible| {
            if shows_selected {
                let top = ui.cursor().top() + (self.selected as f32 - visible.start as f32) * height::ROW;
                ui.scroll_to_rect(Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + height::ROW), None);
            }
            let clicked = visible.filter(|index| {
                let (_, entry, matched) = &self.entries[*index];
                let row = Row::new(&entry.label).icon(ui, entry.icon).detail(&entry.detail).matched(matched);
                row.ticked(ui, entry.is_ticked).selected(*index == self.selected).show(ui).clicked()
            });
            clicked.last()
        });
        list.inner
    }

    fn candidates(&self, shared: &Shared, workflow: &Workflow) -> Vec<Entry> {
        if let Some(source) = &self.source {
            return targets(workflow, source);
        }
        let entry = |icon, label, detail, choice| Entry { icon, label, detail, is_ticked: false, choice };
        let adding =
            |kind, label, detail, action| entry(words::kind_icon(kind), label, detail, Choice::Add(Box::new(action)));
        let has_start = workflow.nodes.iter().any(|node| !edits::has_inlet(&node.action));
        let kinds = ActionKind::VARIANTS.iter().copied().filter(|kind| !has_start || *kind != ActionKind::Start);
        let mut entries: Vec<_> =
            kinds.map(|kind| adding(kind, words::kind(kind), String::new(), Action::blank(kind))).collect();
        if self.query.trim().is_empty() {
            return entries;
        }
        entries.extend(shared.mirror.agents().map(|agent| {
            let task = Action::Agent(AgentTask { agent: agent.to_string(), ..Default::default() });
            adding(ActionKind::Agent, agent.to_string(), words::kind(ActionKind::Agent), task)
        }));
        entries.extend(workflow.nodes.iter().map(|node| {
            let choice = match &self.site {
                Site::After(from, port) if *from != node.id && edits::has_inlet(&node.action) => {
                    Choice::Toggle(Edge::new(from, *port, &node.id))
                }
                _ => Choice::Reveal(node.id.clone()),
            };
            match choice {
                Choice::Toggle(ref edge) if edits::find(workflow, edge).is_none() => {
                    entry(icons::PLUGS_CONNECTED, words::title(node), t!("canvas-connect-to"), choice)
                }
                _ => entry(icons::CROSSHAIR, words::title(node), t!("canvas-go-to"), Choice::Reveal(node.id.clone())),
            }
        }));
        entries
    }
}

/// Each edge that `source` could have. Those that it has come first.
fn targets(workflow: &Workflow, source: &str) -> Vec<Entry> {
    let ports = workflow.node(source).map_or(&[][..], |node| node.action.ports());
    let targets = workflow.nodes.iter().filter(|node| node.id != source && edits::has_inlet(&node.action));
    let entries = ports.iter().flat_map(|port| {
        targets.clone().map(|node| {
            let (edge, title) = (Edge::new(source, *port, &node.id), words::title(node));
            Entry {
                icon: words::node_icon(node),
                label: if *port == Port::Next { title } else { format!("{} → {title}", words::port(*port)) },
                detail: String::new(),
                is_ticked: edits::find(workflow, &edge).is_some(),
                choice: Choice::Toggle(edge),
            }
        })
    });
    let mut entries: Vec<_> = entries.collect();
    entries.sort_by_key(|entry| !entry.is_ticked);
    entries
}
