//! A workflow and a run, each as a row of a list.

use egui::{Align, Id, Layout, Sense, Ui, WidgetInfo, WidgetType, vec2};
use plenum_protocol::{WorkflowId, WorkflowRunSummary, WorkflowSummary};
use plenum_widgets::{
    controls::{Mark, Row, Type, context_popup, focus_ring, line, menu, region},
    icons,
    theme::{Palette, radius, space},
};

use crate::{
    format::moment,
    panels::workflow::{Mode, running},
    shared::Shared,
};

pub const HEIGHT: f32 = 44.0;
/// The designer's own menu has the older ones.
pub const MAX_RUNS: usize = 10;

/// Its name, over how its last run went.
pub fn workflow_ui(ui: &mut Ui, shared: &mut Shared, summary: &WorkflowSummary, selected: bool) {
    let (id, palette) = (summary.id, Palette::of(ui));
    let idle = Mark::Icon(icons::CIRCLE_DASHED, palette.text_faint);
    let (sign, detail) = match super::runs_of(shared, id) {
        _ if !summary.is_trusted => (Mark::Icon(icons::SHIELD_WARNING, palette.warning), t!("library-not-reviewed")),
        None => (idle, String::new()),
        Some([]) => (idle, t!("library-never-run")),
        Some([last, ..]) => {
            let (sign, state) = running::standing(palette, last.state);
            (sign, format!("{state} · {}", moment(last.started_at)))
        }
    };
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), HEIGHT));
    let response = ui.interact(rect, Id::new(("library row", id)), Sense::click());
    response.widget_info(|| WidgetInfo::selected(WidgetType::Button, true, selected, &summary.name));
    if selected || response.hovered() {
        ui.painter().rect_filled(rect, radius::CONTROL, if selected { palette.selected } else { palette.hover });
    }
    sign.paint(ui, rect.left_top() + vec2(space::L, 14.0));
    let inner = rect.shrink2(vec2(space::S, 6.0)).with_min_x(rect.left() + space::XXL);
    let lines = &mut region(ui, inner, Layout::top_down(Align::Min));
    lines.spacing_mut().item_spacing.y = 2.0;
    line(lines, if selected { Type::Body } else { Type::Muted }, &summary.name);
    line(lines, Type::Caption, detail);
    focus_ring(ui, &response);
    if response.clicked() {
        shared.later(move |studio, _| studio.open_workflow(id));
    }
    menu(context_popup(&response), |ui| super::menu_ui(ui, shared, id));
}

pub fn run_ui(ui: &mut Ui, shared: &mut Shared, id: WorkflowId, run: &WorkflowRunSummary, selected: bool) {
    let (sign, state) = running::standing(Palette::of(ui), run.state);
    let (label, time) = (running::run_title(run), moment(run.started_at));
    let row = Row::new(&label).id(Id::new(("library run", run.run))).leading(sign).detail(&time).selected(selected);
    let response = row.show(ui);
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_description(state.as_str()));
    if response.on_hover_text(state).clicked() {
        running::open_run(shared, id, run.run, Some(Mode::Run));
    }
}
