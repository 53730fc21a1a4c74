//! The graph, with its search, filters and menu.

use std::collections::{BTreeMap, HashMap};

use egui::{Align, Id, Layout, Popup, Pos2, SetOpenCommand, Ui, pos2, vec2};
use plenum_protocol::{Mesh, MeshCommand, Node, NodeId, NodeKind, Relation};
use plenum_widgets::{
    controls::{Button, Field, Row, Type, dropdown, line, menu, menu_item, region, segmented, sides},
    graph::{self, Form, Graph, Line, Shown},
    icons,
    theme::{Palette, height, space},
};

use super::{legend, list::Listing, offers, part, words};
use crate::shared::Shared;

const PLACES: &str = "mesh-places";
/// Past this, the places of nodes that have gone are forgotten.
const MOST_KEPT_PLACES: usize = 2000;
const BAR_HEIGHT: f32 = 44.0;
/// Narrower than this, the bar's buttons lose their labels and its filter folds into a menu.
const LABELLED_WIDTH: f32 = 760.0;

type Places = BTreeMap<String, [i32; 2]>;

#[derive(Clone, Default, PartialEq)]
pub struct Filter {
    search: String,
    form: Option<Form>,
    pub needs_attention: bool,
}

#[derive(Default)]
pub struct Explorer {
    pub mesh: Mesh,
    pub filter: Filter,
    /// The nodes that pass the filter, in the mesh's order.
    passing: Vec<usize>,
    pub listing: Listing,
    pub wants_search_focus: bool,
    /// It is selected once the mesh has come.
    awaited: Option<NodeId>,
    indices: HashMap<NodeId, usize>,
    graph: Graph,
    applied_filter: Option<Filter>,
    /// One of the graph's words as it was last given, to notice a change of language.
    worded: String,
    is_refreshing: bool,
    menu_at: Pos2,
    wants_menu_focus: bool,
    had_menu: bool,
}

impl Explorer {
    pub fn take(&mut self, shared: &mut Shared, mesh: Mesh) {
        if self.mesh.nodes.is_empty() {
            let kept: Places = shared.stored.get(PLACES).unwrap_or_default();
            self.graph.remember(kept.into_iter().map(|(key, [x, y])| (key, pos2(x as f32, y as f32))));
        }
        self.indices = mesh.nodes.iter().enumerate().map(|(index, node)| (node.id.clone(), index)).collect();
        self.mesh = mesh;
        self.fill_graph(shared);
        self.awaited.take().iter().for_each(|id| self.select(Some(id)));
    }

    /// Selects it, whatever was being searched for.
    pub fn reveal(&mut self, id: NodeId) {
        self.filter = Filter::default();
        self.select(Some(&id));
        self.awaited = self.mesh.nodes.is_empty().then_some(id);
    }

    pub fn node(&self, id: &NodeId) -> Option<&Node> {
        self.mesh.nodes.get(*self.indices.get(id)?)
    }

    pub fn selected(&self) -> Option<&Node> {
        self.mesh.nodes.get(self.graph.selected()?)
    }

    pub fn select(&mut self, id: Option<&NodeId>) {
        self.graph.select(id.and_then(|id| self.indices.get(id)).copied());
    }

    fn fill_graph(&mut self, shared: &mut Shared) {
        let nodes = self.mesh.nodes.iter().map(|node| {
            let note = words::trouble(node);
            let state = note.clone().unwrap_or_else(|| words::health(node.health).1);
            graph::Node {
                key: node.id.to_string(),
                label: node.name.clone(),
                note: note.unwrap_or_default(),
                description: format!("{} · {} · {state}", node.name, words::nature(node)),
                form: words::form(node.kind),
                face: words::face(shared, node),
                condition: words::condition(node),
                weight: node.capabilities.len(),
            }
        });
        let edges = self.mesh.edges.iter().filter_map(|edge| {
            let line = match edge.relation {
                Relation::Hosts => Line::Solid,
                Relation::Lists { .. } => Line::Dashed,
                Relation::Calls { .. } => Line::Arrow,
            };
            Some(graph::Edge { from: *self.indices.get(&edge.from)?, to: *self.indices.get(&edge.to)?, line })
        });
        self.graph.set(nodes.collect(), edges.collect());
        (self.worded, self.applied_filter) = (words::kind(NodeKind::Model), None);
        self.apply_filter();
    }

    pub fn apply_filter(&mut self) {
        if self.applied_filter.as_ref() == Some(&self.filter) {
            return;
        }
        let Filter { search, form, needs_attention } = self.applied_filter.insert(self.filter.clone());
        let search = search.to_lowercase();
        let passes = |node: &Node| {
            let texts = || [&node.name].into_iter().chain(&node.connection).chain(&node.capabilities);
            form.is_none_or(|form| form == words::form(node.kind))
                && (!*needs_attention || node.needs_attention())
                && search.split_whitespace().all(|word| texts().any(|text| text.to_lowercase().contains(word)))
        };
        self.passing = (0..self.mesh.nodes.len()).filter(|index| passes(&self.mesh.nodes[*index])).collect();
        self.listing = Listing::new(&self.mesh.nodes, &self.passing);
        self.graph.highlight(|index| self.passing.binary_search(&index).is_ok());
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        if self.worded != words::kind(NodeKind::Model) {
            self.fill_graph(shared);
        }
        let (whole, divider) = (ui.max_rect(), Palette::of(ui).divider());
        let (bar, rest) = whole.split_top_bottom_at_y(whole.top() + BAR_HEIGHT);
        self.bar_ui(&mut region(ui, bar.shrink2(vec2(space::M, 0.0)), Layout::top_down(Align::Min)), shared);
        self.apply_filter();
        let canvas = rest.with_max_y(legend::show(ui, rest));
        self.canvas_ui(&mut part(ui, canvas), shared);
        for y in [canvas.top(), canvas.bottom()] {
            ui.painter().hline(whole.x_range(), y - 0.5, divider);
        }
        let remark = match (self.passing.is_empty(), self.mesh.peers_left_out) {
            (true, _) => t!("nothing-matches"),
            (false, 0) => return,
            (false, count) => t!("explorer-left-out", count = count),
        };
        line(&mut region(ui, canvas.shrink(space::M), Layout::top_down(Align::Min)), Type::Muted, remark);
    }

    fn bar_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let (_, bar) = ui.allocate_space(vec2(ui.available_width(), BAR_HEIGHT));
        let is_roomy = bar.width() >= LABELLED_WIDTH;
        let forms = [
            (None, t!("explorer-all")),
            (Some(Form::Circle), t!("agents")),
            (Some(Form::Square), t!("explorer-servers")),
            (Some(Form::Hexagon), t!("models")),
        ];
        // The left comes first, so that Tab goes the way the eye does.
        let left = &mut region(ui, bar, Layout::left_to_right(Align::Center));
        self.search_ui(left, if is_roomy { 0.32 * bar.width() } else { (bar.width() - 200.0).clamp(60.0, 264.0) });
        if is_roomy {
            segmented(left, &mut self.filter.form, &forms);
        } else {
            dropdown(left, &t!("kind"), &mut self.filter.form, &forms);
        }
        let rest = left.available_rect_before_wrap();
        let is_labelled = rest.width() > 250.0 || is_roomy && rest.width() > 200.0;
        let right = &mut region(ui, rest.shrink2(vec2(0.0, (BAR_HEIGHT - height::ROW) / 2.0)), Layout::default());
        sides(right, height::ROW, |ui| {
            let (refresh, arrange) = (t!("explorer-refresh"), t!("explorer-arrange"));
            let buttons = match is_labelled {
                true => [
                    Button::outlined(&refresh).icon(icons::ARROW_CLOCKWISE),
                    Button::plain(&arrange).icon(icons::ARROWS_OUT_CARDINAL),
                ],
                false => [
                    Button::icon_only(icons::ARROW_CLOCKWISE, &refresh),
                    Button::icon_only(icons::ARROWS_OUT_CARDINAL, &arrange),
                ],
            };
            let [refresh, arrange] = buttons;
            if refresh.selected(self.is_refreshing).clicked(ui) {
                self.refresh(shared);
            }
            if arrange.clicked(ui) {
                self.arrange(shared);
            }
        });
    }

    /// Enter selects each match in turn.
    fn search_ui(&mut self, ui: &mut Ui, width: f32) {
        let name = t!("explorer-search");
        let edit = Field::new(&mut self.filter.search, &name).icon(icons::MAGNIFYING_GLASS).width(width).show(ui);
        if std::mem::take(&mut self.wants_search_focus) || edit.submitted {
            edit.response.request_focus();
        }
        if edit.submitted {
            self.apply_filter();
            let next = self.passing.iter().find(|index| Some(**index) > self.graph.selected());
            self.graph.select(next.or(self.passing.first()).copied());
        }
    }

    fn refresh(&mut self, shared: &mut Shared) {
        if !std::mem::replace(&mut self.is_refreshing, true) {
            // What has changed comes as events.
            shared.link.ask(MeshCommand::Refresh, |studio, result: Result<Mesh, _>| {
                studio.panels.mesh.explorer.is_refreshing = false;
                result.err().iter().for_each(|problem| studio.shared.report(problem));
            });
        }
    }

    fn arrange(&mut self, shared: &mut Shared) {
        self.graph.arrange();
        shared.keep(PLACES, &None::<Places>);
    }

    /// All are kept, since a dragged node's place means something only among the others.
    fn keep_places(&self, shared: &mut Shared) {
        let kept = shared.stored.get::<Places>(PLACES).filter(|kept| kept.len() < MOST_KEPT_PLACES);
        let mut places = kept.unwrap_or_default();
        places.extend(self.graph.places().map(|(key, at)| (key.to_owned(), [at.x, at.y].map(|at| at.round() as i32))));
        shared.keep(PLACES, &places);
    }

    fn canvas_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let shown = self.graph.show(ui, &t!("explorer-graph"), &crate::panels::zoom_words());
        if shown.moved {
            self.keep_places(shared);
        }
        if let Some(node) = self.selected().filter(|_| shown.opened) {
            offers::open(shared, node);
        }
        self.menu_ui(ui, shared, &shown);
    }

    fn menu_ui(&mut self, ui: &Ui, shared: &mut Shared, shown: &Shown) {
        let response = &shown.response;
        let asked_at = response.interact_pointer_pos().filter(|_| response.secondary_clicked()).or(shown.menu_at);
        self.menu_at = asked_at.unwrap_or(self.menu_at);
        self.wants_menu_focus |= shown.menu_at.is_some();
        let opens = (asked_at.is_some() || response.clicked() || response.drag_started()).then_some(asked_at.is_some());
        let popup = Popup::menu(response).open_memory(opens.map(SetOpenCommand::Bool)).at_position(self.menu_at);
        let had_menu = std::mem::take(&mut self.had_menu);
        menu(popup, |ui| {
            self.had_menu = true;
            let first = Id::new("first of the graph's menu");
            if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_menu_focus) {
                ui.memory_mut(|memory| memory.request_focus(first));
            }
            match self.selected() {
                Some(node) => offers::menu_ui(ui, shared, &self.mesh, node, Some(first)),
                None => self.ground_menu_ui(ui, shared),
            }
        });
        if had_menu && !self.had_menu && ui.memory(|memory| memory.focused().is_none()) {
            response.request_focus();
        }
    }

    fn ground_menu_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        if menu_item(ui, Row::new(&t!("explorer-fit")).icon(ui, icons::CORNERS_OUT)) {
            self.graph.set_camera(None);
        }
        if menu_item(ui, Row::new(&t!("explorer-arrange")).icon(ui, icons::ARROWS_OUT_CARDINAL)) {
            self.arrange(shared);
        }
        if menu_item(ui, Row::new(&t!("explorer-refresh")).icon(ui, icons::ARROW_CLOCKWISE)) {
            self.refresh(shared);
        }
    }
}
