//! A project's facts and pitfalls, as a list or a graph, and a search of them and of its code.

mod details;
mod form;
mod meaning;
mod web;

use egui::{Align, Layout, Popup, Rect, Ui, vec2};
use plenum_protocol::{
    Memory, MemoryCommand, MemoryDraft, MemoryEvent, MemoryKind, MemoryQuery, MemorySetup, ProjectMemory, SearchAmong,
    SearchResult, SearchResults,
};
use plenum_widgets::{
    controls::{Button, Field, Mark, Row, Type, divider, line, mark, menu, menu_item, region, segmented, sides},
    icons,
    theme::{height, space},
};

pub use self::details::{as_code, run_button};
use self::{details::Details, form::MemoryForm, meaning::MeaningBar, web::Web};
use super::notice_page;
use crate::{
    background::{Choice, FileChooser},
    controls::{Cursor, List},
    dialogs::{arrived, error_ui},
    format,
    link::Pending,
    remote::paths,
    shared::Shared,
};

const MAX_RESULTS: u32 = 40;
const ROW_CHARACTERS: usize = 160;
/// Narrower than this, a list stands above what it opens.
const ROOMY_WIDTH: f32 = 720.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum View {
    #[default]
    List,
    Graph,
}

#[derive(Default)]
pub struct MemoryPanel {
    is_current: bool,
    setup: Option<MemorySetup>,
    loading_setup: Pending<MemorySetup>,
    typed_project: String,
    chooser: FileChooser,
    open: Option<ProjectMemory>,
    loading: Pending<ProjectMemory>,
    query: String,
    among: SearchAmong,
    found: Option<SearchResults>,
    searching: Pending<SearchResults>,
    /// What the list shows: the results, or else every memory.
    rows: Vec<SearchResult>,
    error: Option<String>,
    view: View,
    cursor: Cursor,
    web: Web,
    details: Details,
    meaning: MeaningBar,
}

impl MemoryPanel {
    pub fn outdate(&mut self) {
        self.is_current = false;
    }

    pub fn close(&mut self, shared: &mut Shared) {
        std::mem::take(self).meaning.stop(shared);
    }

    pub fn follow(&mut self, event: MemoryEvent) {
        match event {
            MemoryEvent::Changed => self.outdate(),
            MemoryEvent::Indexing { project, coverage } => self.meaning.follow(&project, coverage),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        self.take_replies(shared);
        let whole = ui.max_rect().shrink2(vec2(space::L, space::M));
        let ui = &mut region(ui, whole, Layout::top_down(Align::Min));
        self.heading_ui(ui, shared);
        let (Some(project), Some(setup)) = (self.open.as_ref().map(|open| open.project.clone()), &self.setup) else {
            error_ui(ui, self.error.as_ref());
            if !self.loading_setup.is_waiting() && !self.loading.is_waiting() {
                notice_page(ui, icons::BRAIN, &t!("memory-no-project"), &t!("memory-no-project-detail"), |ui| {
                    if !paths::is_remote(ui) && Button::primary(&t!("choose-folder")).clicked(ui) {
                        self.chooser = FileChooser::open(ui.ctx(), Choice::Folder);
                    }
                });
            }
            return;
        };
        let embedder = setup.embedder.clone();
        self.search_ui(ui, shared);
        self.meaning.show(ui, shared, &project, &embedder, self.found.as_ref());
        error_ui(ui, self.error.as_ref());
        divider(ui);
        self.body_ui(ui, shared);
    }

    fn take_replies(&mut self, shared: &mut Shared) {
        if !std::mem::replace(&mut self.is_current, true) {
            self.loading_setup = shared.link.fetch(MemoryCommand::Setup);
            if let Some(ProjectMemory { project, .. }) = &self.open {
                self.loading = shared.link.fetch(MemoryCommand::List { project: project.clone() });
            }
        }
        if let Some(setup) = arrived(&mut self.loading_setup, &mut self.error) {
            if let Some(first) =
                setup.projects.first().filter(|_| self.setup.is_none() && self.typed_project.is_empty())
            {
                self.open_project(shared, first.clone());
            }
            self.setup = Some(setup);
        }
        if let Some(chosen) = self.chooser.take().and_then(|mut paths| paths.pop()) {
            self.open_project(shared, chosen.display().to_string());
        }
        if let Some(open) = arrived(&mut self.loading, &mut self.error) {
            self.web.set(&open.memories);
            self.open = Some(open);
            match self.found {
                Some(_) => self.search(shared),
                None => self.list(),
            }
        }
        if let Some(found) = arrived(&mut self.searching, &mut self.error) {
            self.found = Some(found);
            self.list();
        }
    }

    pub fn open_project(&mut self, shared: &mut Shared, project: String) {
        (self.open, self.found, self.error, self.searching, self.web, self.cursor) = Default::default();
        self.typed_project.clone_from(&project);
        self.query.clear();
        self.loading = shared.link.fetch(MemoryCommand::List { project });
    }

    fn search(&mut self, shared: &mut Shared) {
        self.error = None;
        match self.open.as_ref().filter(|_| !self.query.trim().is_empty()) {
            Some(ProjectMemory { project, .. }) => {
                let (project, text) = (project.clone(), self.query.clone());
                let query = MemoryQuery { project, text, among: self.among, limit: MAX_RESULTS, ..Default::default() };
                self.searching = shared.link.fetch(MemoryCommand::Search(query));
            }
            None => {
                (self.found, self.searching) = Default::default();
                self.list();
            }
        }
    }

    fn list(&mut self) {
        let memories = self.open.iter().flat_map(|open| &open.memories);
        self.rows = match &self.found {
            Some(found) => found.results.clone(),
            None => memories.cloned().map(SearchResult::Memory).collect(),
        };
        self.web.highlight(self.found.as_ref().map(|found| &found.results[..]));
        self.cursor.index = self.cursor.index.min(self.rows.len().saturating_sub(1));
    }

    fn heading_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let heading = &mut sides(ui, height::TAB + space::XS, |ui| {
            if let Some(ProjectMemory { project, .. }) = &self.open
                && Button::primary(&t!("memory-add")).icon(icons::PLUS).clicked(ui)
            {
                shared.open_dialog(MemoryForm::new(MemoryDraft { project: project.clone(), ..Default::default() }));
            }
        });
        line(heading, Type::Page, t!("memory-title"));

        let mut chosen = None;
        let rest = &mut sides(ui, height::ROW, |ui| {
            if !paths::is_remote(ui) && Button::icon_only(icons::FOLDER_OPEN, &t!("browse")).clicked(ui) {
                self.chooser = FileChooser::open(ui.ctx(), Choice::Folder);
            }
            let projects = self.setup.as_ref().map_or(&[][..], |setup| &setup.projects);
            let button = Button::icon_only(icons::CLOCK_COUNTER_CLOCKWISE, &t!("memory-recent"))
                .enabled(!projects.is_empty())
                .show(ui);
            menu(Popup::menu(&button), |ui| {
                for project in projects.iter().take(20) {
                    if menu_item(ui, Row::new(project)) {
                        chosen = Some(project.clone());
                    }
                }
            });
        });
        if Field::new(&mut self.typed_project, &t!("memory-project")).icon(icons::FOLDER).show(rest).submitted {
            chosen = Some(paths::on_engine(&self.typed_project, paths::is_remote(ui)));
        }
        paths::whose_ui(ui);
        if let Some(project) = chosen {
            self.open_project(shared, project);
        }
    }

    fn search_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let views = [(View::List, t!("memory-list")), (View::Graph, t!("memory-graph"))];
        let places = [
            (SearchAmong::All, t!("memory-in-all")),
            (SearchAmong::Memories, t!("memory-in-memories")),
            (SearchAmong::Code, t!("memory-in-code")),
        ];
        let mut row = sides(ui, height::ROW, |ui| drop(self.searching.is_waiting().then(|| mark(ui, Mark::Ticker))));
        segmented(&mut row, &mut self.view, &views);
        let is_asked = segmented(&mut row, &mut self.among, &places);
        if ui.available_width() <= ROOMY_WIDTH {
            row = sides(ui, height::ROW, |_| {});
        }
        let label = t!("memory-search");
        let field = Field::new(&mut self.query, &label).icon(icons::MAGNIFYING_GLASS);
        let submitted = field.show(&mut row).submitted;
        if submitted || is_asked || self.query.is_empty() && self.found.is_some() {
            self.cursor.index = 0;
            self.search(shared);
        }
    }

    fn body_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let memories = self.open.as_ref().map_or(&[][..], |open| &open.memories);
        if memories.is_empty() && (self.view == View::Graph || self.found.is_none()) {
            return notice_page(ui, icons::BRAIN, &t!("memory-empty"), &t!("memory-empty-detail"), |_| {});
        }
        if self.view == View::Graph {
            let (left, right) = split(ui.available_rect_before_wrap(), 0.66);
            self.web.show(&mut region(ui, left, Layout::top_down(Align::Min)));
            return self.web.details_ui(&mut region(ui, right, Layout::top_down(Align::Min)), shared, memories);
        }
        if self.rows.is_empty() {
            return notice_page(
                ui,
                icons::MAGNIFYING_GLASS,
                &t!("memory-nothing-found"),
                &t!("memory-nothing-found-detail"),
                |_| {},
            );
        }
        let (left, right) = split(ui.available_rect_before_wrap(), 0.45);
        let list =
            List { name: &t!("memory-rows"), count: self.rows.len(), row_height: height::ROW, is_selection: true };
        self.cursor
            .show(&mut region(ui, left, Layout::top_down(Align::Min)), &list, |ui, at| row_ui(ui, &self.rows[at]));
        self.details.show(&mut region(ui, right, Layout::top_down(Align::Min)), shared, &self.rows[self.cursor.index]);
    }
}

/// The places of a list and of what it opens. The list gets `share` of the width.
pub fn split(room: Rect, share: f32) -> (Rect, Rect) {
    if room.width() > ROOMY_WIDTH {
        let (list, rest) = room.split_left_right_at_fraction(share);
        (list, rest.with_min_x(rest.left() + space::L))
    } else {
        let (list, rest) = room.split_top_bottom_at_fraction(share * 0.8);
        (list, rest.with_min_y(rest.top() + space::S))
    }
}

fn kind(kind: MemoryKind) -> (&'static str, String) {
    match kind {
        MemoryKind::Fact => (icons::LIGHTBULB, t!("memory-fact")),
        MemoryKind::Pitfall => (icons::WARNING, t!("memory-pitfall")),
    }
}

fn start_of(memory: &Memory, characters: usize) -> String {
    format::head(&memory.text, characters).replace(char::is_control, " ")
}

/// A list's row with an icon. Returns its name for screen readers.
pub fn icon_row(ui: &mut Ui, icon: &'static str, label: &str, detail: &str) -> String {
    let rest = &mut sides(ui, height::ROW, |ui| drop(line(ui, Type::Faint, detail)));
    mark(rest, Mark::Icon(icon, plenum_widgets::theme::Palette::of(ui).text_muted));
    line(rest, Type::Body, label);
    format!("{label}, {detail}")
}

fn row_ui(ui: &mut Ui, row: &SearchResult) -> String {
    match row {
        SearchResult::Memory(memory) => {
            let (icon, kind) = kind(memory.kind);
            icon_row(ui, icon, &start_of(memory, ROW_CHARACTERS), &kind)
        }
        SearchResult::Code(code) => {
            let start = format::head(code.text.trim_start(), ROW_CHARACTERS).lines().next().unwrap_or_default();
            icon_row(
                ui,
                icons::FILE_CODE,
                &format!("{} · {start}", code.path),
                &format!("{}–{}", code.first_line, code.last_line),
            )
        }
    }
}
