//! Agents and history, as one list of even rows of which only the visible ones are laid out.

use egui::{Align, Context, Frame, Id, Layout, Margin, Panel, ScrollArea, Ui, vec2};
use plenum_protocol::AgentName;
use plenum_widgets::{
    controls::{Button, Field, Row, Type, line, region, sides},
    icons,
    theme::{height, space},
};

use super::{
    agent_rows::{agent_ui, connection_ui, council_ui, own_agent_ui},
    history::History,
    history_rows,
};
use crate::{
    action::Action,
    library::sidebar::WorkflowList,
    panels::{Panels, Tab},
    shared::Shared,
};

const USUAL_WIDTH: f32 = 240.0;
/// Narrower than this, a window has no room for two columns beside the sidebar.
const NARROW_WINDOW_WIDTH: f32 = 870.0;
/// A connection with more models than this takes one row, which opens the picker.
const MAX_MODEL_ROWS: usize = 6;

enum Line {
    Gap,
    Action(Action),
    AgentsHeading { online: usize },
    Agent { connection: usize, agent: AgentName },
    Connection { connection: usize, models: usize },
    Council(usize),
    Pool(usize),
    Assistant(usize),
    NoAgents,
    AddAgent,
    History(history_rows::Line),
}

pub struct Sidebar {
    /// In a window with room for it.
    pub open: bool,
    /// In a narrow window, where it stays away until it is asked for. `None` in any other.
    open_while_narrow: Option<bool>,
    pub width: f32,
    pub history: History,
    workflows: WorkflowList,
    skills: crate::skills::sidebar::SkillList,
    tasks: crate::tasks::TaskList,
    lines: Vec<Line>,
    /// The revisions of the agents and of the history that `lines` were made from.
    lines_from: Option<(u64, u64)>,
    pub wants_search_focus: bool,
    /// Enter was pressed in the search field, perhaps before the hits came.
    wants_first_hit: bool,
    search_has_focus: bool,
}

impl Default for Sidebar {
    fn default() -> Self {
        let history = History::default();
        Self {
            open: true,
            open_while_narrow: None,
            width: USUAL_WIDTH,
            history,
            workflows: WorkflowList::default(),
            skills: Default::default(),
            tasks: Default::default(),
            lines: Vec::new(),
            lines_from: None,
            wants_search_focus: false,
            wants_first_hit: false,
            search_has_focus: false,
        }
    }
}

fn panel_id() -> Id {
    Id::new("sidebar")
}

impl Sidebar {
    pub fn fit(&mut self, window_width: f32) {
        self.open_while_narrow = (window_width < NARROW_WINDOW_WIDTH).then(|| self.open_while_narrow == Some(true));
    }

    pub fn is_shown(&self) -> bool {
        self.open_while_narrow.unwrap_or(self.open)
    }

    fn set_shown(&mut self, shown: bool) {
        *self.open_while_narrow.as_mut().unwrap_or(&mut self.open) = shown;
    }

    pub fn toggle(&mut self) {
        self.set_shown(!self.is_shown());
    }

    pub fn focus_search(&mut self) {
        self.set_shown(true);
        self.wants_search_focus = true;
    }

    pub fn toggle_archive(&mut self) {
        self.set_shown(true);
        self.history.toggle_archive();
    }

    pub fn reset(&mut self, ctx: &Context) {
        (self.open, self.width) = (true, USUAL_WIDTH);
        ctx.data_mut(|data| data.remove::<egui::PanelState>(panel_id()));
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, panels: &mut Panels, current: Option<Tab>) {
        if !self.is_shown() {
            return;
        }
        let frame = Frame::NONE.inner_margin(Margin { left: 8, right: 8, top: 8, bottom: 0 });
        let panel = Panel::left(panel_id()).frame(frame).show_separator_line(false).resizable(true);
        let shown = panel.default_size(self.width).size_range(180.0..=420.0).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = space::XS;
            // A scroll bar gets a strip of its own, so that it touches no row.
            ui.spacing_mut().scroll.floating_allocated_width = space::S;
            if current == Some(Tab::Mesh) && !self.is_history_wanted() {
                title_ui(ui, shared, Action::GoToMesh.label(), connect_ui);
                return panels.mesh.list_ui(ui, shared);
            }
            if current.is_some_and(Tab::is_about_workflows) && !self.is_history_wanted() {
                return self.workflows.show(ui, shared, &mut panels.workflows, current.and_then(Tab::workflow));
            }
            if current.is_some_and(Tab::is_about_skills) && !self.is_history_wanted() {
                return self.skills.show(ui, shared, current.and_then(Tab::skill_key));
            }
            if let Some(tab) = current.filter(|tab| tab.is_about_tasks() && !self.is_history_wanted()) {
                return self.tasks.show(ui, shared, &mut panels.boards, tab);
            }
            title_ui(ui, shared, t!("conversations"), connect_ui);
            self.search_ui(ui, shared);
            self.derive_lines(shared);
            let offers_archive = self.history.shows_archive || !self.history.archived.items.is_empty();
            let footer_rows = if offers_archive { 2.0 } else { 1.0 };
            let rest = ui.available_rect_before_wrap();
            let (list, footer) = rest.split_top_bottom_at_y(rest.bottom() - footer_rows * height::ROW - space::XS);
            self.list_ui(&mut region(ui, list, Layout::top_down(Align::Min)), shared, current);
            let footer = &mut region(ui, footer, Layout::top_down(Align::Min));
            footer.spacing_mut().item_spacing.y = 0.0;
            let label = t!("archived");
            let archive = Row::new(&label).icon(footer, icons::ARCHIVE).selected(self.history.shows_archive);
            if offers_archive && archive.show(footer).clicked() {
                shared.act(Action::ToggleArchive);
            }
            action_row(footer, shared, Action::GoToShortcuts, false);
            ui.take_available_space();
        });
        self.width = shown.response.rect.width().round();
    }

    fn is_history_wanted(&self) -> bool {
        self.wants_search_focus || self.search_has_focus || self.history.is_searching() || self.history.shows_archive
    }

    fn search_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let name = Action::SearchHistory.label();
        let search = Field::new(&mut self.history.search, &name).icon(icons::MAGNIFYING_GLASS).show(ui);
        if ui.memory(|memory| memory.top_modal_layer().is_none()) && std::mem::take(&mut self.wants_search_focus) {
            search.response.request_focus();
        }
        self.search_has_focus = search.response.has_focus();
        if search.response.changed() {
            self.history.search_again(shared);
        }
        self.wants_first_hit = !search.response.changed() && self.wants_first_hit || search.submitted;
        if let Some(hit) = self.history.first_hit().filter(|_| self.wants_first_hit) {
            history_rows::open(shared, hit);
        }
        self.wants_first_hit &= self.history.hits.is_loading;
        ui.add_space(space::XS);
    }

    fn derive_lines(&mut self, shared: &Shared) {
        let revisions = Some((shared.mirror.agents_revision, self.history.revision));
        if std::mem::replace(&mut self.lines_from, revisions) == revisions {
            return;
        }
        let (lines, mirror) = (&mut self.lines, &shared.mirror);
        lines.clear();
        if !self.history.is_searching() && !self.history.shows_archive {
            lines.extend([Action::NewComparison, Action::NewChat, Action::GoToLeaderboard].map(Line::Action));
            lines.extend([Line::Gap, Line::AgentsHeading { online: mirror.count_agents().0 }]);
            for (index, connection) in mirror.connections.iter().enumerate() {
                match connection.chat_agents().count() {
                    1..=MAX_MODEL_ROWS => {
                        lines.extend(connection.chat_agents().map(|agent| Line::Agent { connection: index, agent }))
                    }
                    models => lines.push(Line::Connection { connection: index, models }),
                }
            }
            lines.extend((0..mirror.pools.len()).map(Line::Pool));
            lines.extend((0..mirror.assistants().len()).map(Line::Assistant));
            lines.extend((0..mirror.councils.len()).map(Line::Council));
            if mirror.connections.is_empty() {
                lines.extend([Line::NoAgents, Line::AddAgent]);
            }
            lines.push(Line::Gap);
        }
        lines.extend(history_rows::lines(&self.history).into_iter().map(Line::History));
    }

    fn list_ui(&mut self, ui: &mut Ui, shared: &mut Shared, current: Option<Tab>) {
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical()
            .id_salt(("sidebar list", self.history.shows_archive, self.history.is_searching()))
            .auto_shrink(false);
        area.show_rows(ui, height::ROW, self.lines.len(), |ui, visible| {
            if visible.end + 20 >= self.lines.len() {
                self.history.load_more(shared);
            }
            for index in visible {
                ui.push_id(index, |ui| self.line_ui(ui, shared, &self.lines[index], current));
            }
        });
    }

    fn line_ui(&self, ui: &mut Ui, shared: &mut Shared, entry: &Line, current: Option<Tab>) {
        match entry {
            Line::Gap => drop(ui.allocate_space(vec2(1.0, height::ROW))),
            Line::Action(action) => {
                action_row(ui, shared, *action, (*action, current) == (Action::GoToLeaderboard, Some(Tab::Leaderboard)))
            }
            Line::AgentsHeading { online: 0 } => words_ui(ui, Type::Section, t!("agents"), None),
            Line::AgentsHeading { online } => {
                words_ui(ui, Type::Section, t!("agents"), Some(t!("agents-online", count = online)))
            }
            Line::Agent { connection, agent } => agent_ui(ui, shared, *connection, agent),
            Line::Connection { connection, models } => connection_ui(ui, shared, *connection, *models),
            Line::Pool(index) => {
                if own_agent_ui(ui, shared, shared.mirror.pools[*index].agent(), &t!("pool")) {
                    shared.act(Action::GoToPools);
                }
            }
            Line::Assistant(index) => {
                let agent = shared.mirror.assistants()[*index].agent();
                if own_agent_ui(ui, shared, agent.clone(), &t!("assistant")) {
                    shared.later(move |studio, _| studio.edit_assistant(Some(agent.to_string())));
                }
            }
            Line::Council(index) => council_ui(ui, shared, shared.mirror.councils[*index].clone()),
            Line::NoAgents => words_ui(ui, Type::Muted, t!("no-agents"), None),
            Line::AddAgent => {
                let ui = &mut sides(ui, height::ROW, |_| {});
                ui.add_space(space::S);
                if Button::outlined(&t!("connect-an-agent")).icon(icons::PLUS).clicked(ui) {
                    shared.act(Action::AddConnection);
                }
            }
            Line::History(line) => line.show(ui, shared, &self.history, current),
        }
    }
}

fn connect_ui(ui: &mut Ui, shared: &mut Shared) {
    if Button::icon_only(icons::PLUS, &Action::AddConnection.label()).clicked(ui) {
        shared.act(Action::AddConnection);
    }
}

pub fn title_ui(ui: &mut Ui, shared: &mut Shared, words: String, add_ui: fn(&mut Ui, &mut Shared)) {
    let title = &mut sides(ui, height::TAB, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        Action::ToggleSidebar.icon_button(ui, shared);
        add_ui(ui, shared);
    });
    title.add_space(space::S);
    line(title, Type::Strong, words);
}

pub fn words_ui(ui: &mut Ui, role: Type, words: String, detail: Option<String>) {
    let ui = &mut sides(ui, height::ROW, |ui| {
        ui.add_space(space::S);
        detail.map(|detail| line(ui, Type::Caption, detail));
    });
    ui.add_space(space::S);
    line(ui, role, words);
}

fn action_row(ui: &mut Ui, shared: &mut Shared, action: Action, is_current: bool) {
    let (label, keys) = (action.label(), action.keys(ui.ctx()));
    if Row::new(&label).icon(ui, action.icon()).detail(&keys).selected(is_current).show(ui).clicked() {
        shared.act(action);
    }
}
