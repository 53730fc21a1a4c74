//! One frame: the shell, what floats above it, and the errands that they leave.

use egui::{CentralPanel, Context, Frame, Margin, Panel, Ui};
use plenum_protocol::RunKind;
use plenum_widgets::{
    controls::{Button, keep_ime_enter},
    icons,
    theme::{self, height, space},
};

use super::{Phase, Studio};
use crate::{
    action::Action,
    dialogs::{Flow, Transfer},
    i18n,
    panels::{self, Tab},
    preferences, remote,
    shell::{layout::Layout, rail, status_bar},
};

impl Studio {
    pub fn show(&mut self, ui: &mut Ui) {
        match &self.phase {
            Phase::Starting(_) | Phase::Switching => remote::trouble_ui(ui, &mut self.shared),
            Phase::Joining(_) => remote::joining_ui(ui, &mut self.shared),
            Phase::Ready => {
                if !self.show_lock(ui) {
                    self.show_shell(ui);
                }
            }
            Phase::Unusable(problem) => {
                panels::notice_page(ui, icons::WARNING, &t!("store-unusable"), &i18n::cause(problem), |ui| {
                    if Button::outlined(&Action::Restore.label()).clicked(ui) {
                        self.dialog = Some(Box::new(Transfer::restore()));
                    }
                });
                self.dialog.take_if(|dialog| dialog.show(ui.ctx(), &mut self.shared) == Flow::Close);
            }
        }
        if self.shared.engines.has_work() {
            ui.request_repaint();
        }
    }

    fn show_shell(&mut self, ui: &mut Ui) {
        let ctx = &ui.ctx().clone();
        self.type_ahead.begin_frame(ctx);
        keep_ime_enter(ctx);
        if self.palette.is_some() {
            self.type_ahead.hold_after_query(ctx);
        }
        if self.dialog.is_none()
            && !self.panels.terminals.quitting.is_asking()
            && let Some((action, place)) = Action::pressed(ctx)
        {
            self.type_ahead.hold_from(ctx, place);
            self.shared.act(action);
        }
        if !self.has_modal() {
            self.dock.catch_first_tab_key(ctx);
        }
        self.panels.welcome.follow(&self.sidebar.history.listed.items);
        self.sidebar.fit(ctx.content_rect().width());
        let canvas = ui.painter().add(egui::Shape::Noop);
        let (window, painter) = (ctx.viewport_rect(), ui.painter().clone());
        let bare = |panel: Panel| panel.frame(Frame::NONE).resizable(false).show_separator_line(false);
        remote::trouble_ui(ui, &mut self.shared);
        let status_rect = bare(Panel::bottom("status")).exact_size(height::ROW).show(ui, |ui| ui.max_rect()).inner;
        bare(Panel::left("rail")).exact_size(rail::WIDTH).show(ui, |ui| rail::show(ui, self));
        self.switch_area(ctx);
        self.sidebar.show(ui, &mut self.shared, &mut self.panels, self.dock.current());
        let margin = Margin { left: 0, right: space::S as i8, top: space::S as i8, bottom: 0 };
        CentralPanel::no_frame().frame(Frame::NONE.inner_margin(margin)).show(ui, |ui| {
            painter.set(canvas, crate::shell::dock_view::surround(window, ui.max_rect(), theme::Palette::of(ui)));
            self.dock.show(ui, &mut self.panels, &mut self.shared);
        });
        // Last, so that Tab reaches it last.
        status_bar::show(ui, status_rect, &mut self.shared);

        self.take_dropped_files(ctx);
        let had_modal = self.has_modal();
        self.opener.follow(ctx, had_modal, self.dock.current());
        if !self.ask_about_quitting(ctx) {
            if let Some(mut palette) = self.palette.take() {
                self.palette = (palette.show(ctx, self) == Flow::Stay).then_some(palette);
            }
            self.dialog.take_if(|dialog| dialog.show(ctx, &mut self.shared) == Flow::Close);
        }
        self.shared.toasts.show(ctx);
        self.run_errands(ctx);
        self.shared.toasts.take_undone().into_iter().for_each(|deletion| self.undelete(deletion));
        if had_modal && !self.has_modal() {
            self.return_focus(ctx);
        }
        self.apply_appearance(ctx);
        self.panels.close_all_but(&mut self.shared, &self.dock);
        self.panels.workflows.keep_up(ctx, &mut self.shared, &self.dock);
        self.panels.terminals.keep_up(ctx, &mut self.shared, &self.dock);
        self.panels.skills.keep_up(ctx, &mut self.shared, &self.dock);
        self.keep_layout(ctx);
        self.shared.keep_hues();
    }

    /// They go to the current tab, since a drop comes with no reliable position.
    fn take_dropped_files(&mut self, ctx: &Context) {
        if let Some(id) = self.dock.current().and_then(Tab::terminal) {
            let paths =
                ctx.input(|input| Vec::from_iter(input.raw.dropped_files.iter().map(|file| file.path().to_owned())));
            return self.panels.terminals.type_paths(id, &paths);
        }
        if self.dock.current().is_some_and(Tab::is_about_workflows) {
            let paths = ctx.input(|input| {
                Vec::from_iter(input.raw.dropped_files.iter().map(|file| file.path().display().to_string()))
            });
            return paths.into_iter().for_each(|path| self.import_workflow(path));
        }
        let dropped = ctx.input(|input| Some(input.raw.dropped_files.first()?.path().display().to_string()));
        if self.dock.current().is_some_and(Tab::is_about_skills) {
            return dropped.into_iter().for_each(|path| self.install_skill_from(path));
        }
        if self.dock.current() == Some(Tab::Evaluations) {
            let form = dropped.map(|path| panels::evaluation::EvaluationForm::new(self, path));
            return form.into_iter().for_each(|form| self.shared.open_dialog(form));
        }
        for source in ctx.input(|input| {
            Vec::from_iter(input.raw.dropped_files.iter().map(|file| panels::talk::files::at(file.path())))
        }) {
            if self.current_talk().is_none() {
                self.show_one(RunKind::Chat);
            }
            if let Some(talk) = self.dock.current().and_then(|tab| self.panels.talk(&mut self.shared, tab)) {
                talk.attach(&mut self.shared, source);
            }
        }
    }

    /// Takes the keyboard to the sidebar's first control, or from there to the panel's, also out of a terminal.
    /// Call it just before the sidebar is shown.
    fn switch_area(&mut self, ctx: &Context) {
        if !self.wants_other_area || ctx.memory(|memory| memory.top_modal_layer().is_some()) {
            return;
        }
        self.wants_other_area = false;
        let focused = ctx.memory(|memory| memory.focused()).and_then(|id| ctx.read_response(id));
        let is_in_sidebar = focused.is_some_and(|control| control.rect.center().x < rail::WIDTH + self.sidebar.width);
        ctx.memory_mut(|memory| memory.stop_text_input());
        self.dock.is_entered = is_in_sidebar || !self.sidebar.is_shown();
        if !self.dock.is_entered {
            ctx.memory_mut(|memory| memory.move_focus(egui::FocusDirection::Next));
        }
    }

    fn has_modal(&self) -> bool {
        self.palette.is_some() || self.dialog.is_some() || self.panels.terminals.quitting.is_asking()
    }

    /// What is typed after a dialog or the palette has closed goes to the question, and is not lost.
    pub(crate) fn return_focus(&mut self, ctx: &Context) {
        if let Some(tab) = self.dock.current().filter(|_| !self.sidebar.wants_search_focus && !self.wants_other_area) {
            self.open(tab);
        }
        self.type_ahead.wait();
        ctx.request_repaint();
    }

    fn run_errands(&mut self, ctx: &Context) {
        while !self.shared.errands.is_empty() {
            for errand in std::mem::take(&mut self.shared.errands) {
                errand(self, ctx);
            }
            self.type_ahead.wait();
            ctx.request_repaint();
        }
    }

    fn keep_layout(&mut self, ctx: &Context) {
        if ctx.input(|input| input.pointer.any_down()) {
            return;
        }
        let layout = Layout::capture(&self.dock, &self.sidebar);
        if self.kept_layout.as_ref() != Some(&layout) {
            self.shared.keep(preferences::LAYOUT, &layout);
            self.kept_layout = Some(layout);
        }
    }
}
