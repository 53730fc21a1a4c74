//! The workflow designer: a bar, the canvas, the inspector at its right and the run's timeline below.

mod autosave;
mod canvas;
mod designers;
mod document;
mod inspector;
mod outcome;
pub mod running;
mod starting;
pub mod steps;
mod timeline;
mod unread;
pub mod value_view;
pub mod words;

use egui::{Align, Frame, Layout, Margin, Panel, Ui};
use plenum_protocol::{SavedWorkflow, WorkflowEvent};
use plenum_widgets::{
    controls::{region, sides},
    theme::{Palette, space},
};

use self::{
    autosave::Autosave,
    canvas::{Canvas, Request},
};
pub use self::{
    canvas::shortcuts,
    designers::Designers,
    document::{Document, Mode},
};
use super::filling;
use crate::shared::Shared;

const BAR_HEIGHT: f32 = 44.0;
const INSPECTOR_WIDTH: f32 = 320.0;
const TIMELINE_HEIGHT: f32 = 220.0;
const LEAST_CANVAS_WIDTH: f32 = 480.0;
/// Narrower than this, the inspector goes under the canvas.
const ROOMY_WIDTH: f32 = 700.0;
const WIDE_WIDTH: f32 = 960.0;

pub struct WorkflowPanel {
    pub document: Document,
    pub autosave: Autosave,
    pub canvas: Canvas,
    runs: running::Runs,
    inspector: inspector::Inspector,
}

impl WorkflowPanel {
    fn new(shared: &mut Shared, saved: SavedWorkflow) -> Self {
        let mut document = Document::new(saved);
        let autosave = Autosave::new(shared, &mut document);
        let runs = running::Runs::new(shared, document.id);
        Self { document, autosave, runs, canvas: Canvas::default(), inspector: Default::default() }
    }

    fn follow(&mut self, shared: &mut Shared, event: &WorkflowEvent) {
        self.autosave.follow(shared, &mut self.document, event);
        self.runs.follow(shared, &self.document, event);
        if let WorkflowEvent::RunChanged { run, view } = event {
            self.document.follow_run(*run, view);
        }
    }

    fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let (whole, id) = (ui.max_rect(), egui::Id::new(self.document.id));
        let plate = Frame::NONE.fill(Palette::of(ui).panel);
        let below = |name: &str, size: f32| {
            Panel::bottom(id.with(name)).resizable(true).default_size(size).size_range(80.0..=whole.height() * 0.45)
        };
        // Beside a narrow canvas there would be no room for the bar's controls.
        let is_bar_across = whole.width() < WIDE_WIDTH;
        is_bar_across.then(|| self.bar_ui(ui, shared, plate));
        if self.document.mode() == Mode::Run {
            below("timeline", TIMELINE_HEIGHT.min(whole.height() * 0.28))
                .frame(plate)
                .show(ui, |ui| self.timeline_ui(&mut filling(ui)));
        }
        let inspector = if whole.width() >= ROOMY_WIDTH || super::is_low(whole) {
            let panel = Panel::right(id.with("inspector")).resizable(true).default_size(INSPECTOR_WIDTH);
            // In a small window the canvas comes first.
            panel.size_range(260.0..=(whole.width() - LEAST_CANVAS_WIDTH).clamp(260.0, whole.width() / 2.0))
        } else {
            below("inspector below", whole.height() * 0.4)
        };
        inspector.frame(plate).show(ui, |ui| self.inspector_ui(&mut filling(ui), shared));
        (!is_bar_across).then(|| self.bar_ui(ui, shared, plate));
        if self.autosave.is_refused() {
            let panel = Panel::top(id.with("refusal")).resizable(false).frame(plate.inner_margin(space::S));
            panel.show(ui, |ui| self.autosave.refusal_ui(ui, shared, self.document.id));
        }
        let canvas = &mut filling(ui);
        self.canvas.show(canvas, shared, &mut self.document);
        self.autosave.state_ui(canvas, &self.document);
        if let Some(Request::Run(part)) = self.canvas.request.take_if(|request| *request != Request::Inspect) {
            self.start(shared, part);
        }
    }

    /// One row. The tools for editing float on the canvas.
    fn bar_ui(&mut self, ui: &mut Ui, shared: &mut Shared, plate: Frame) {
        let id = self.document.id;
        let bar = Panel::top(egui::Id::new((id, "bar"))).resizable(false).exact_size(BAR_HEIGHT);
        bar.frame(plate.inner_margin(Margin::symmetric(space::M as i8, 0))).show(ui, |ui| {
            let ui = &mut region(ui, ui.max_rect(), Layout::left_to_right(Align::Center));
            let rest = &mut sides(ui, BAR_HEIGHT, |ui| crate::library::bar_menu_ui(ui, shared, id));
            self.run_bar_ui(rest, shared);
        });
    }

    fn inspector_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        self.node_actions_ui(ui, shared);
        if self.canvas.request.take_if(|request| *request == Request::Inspect).is_some() {
            // With nothing focused, the next control to be drawn takes the keyboard.
            ui.memory_mut(|memory| {
                memory.stop_text_input();
                memory.move_focus(egui::FocusDirection::Next);
            });
        }
        let ui = &mut filling(ui);
        match self.document.mode() {
            Mode::Edit => self.inspector.show(ui, shared, &mut self.document),
            Mode::Run => self.outcome_ui(ui, shared),
        }
    }
}
