//! All that is under the header: the views of the document, its diagnostics, and its changes and versions.

mod changes;
mod chips;
mod derived;
mod diagnostics;
mod files;
mod form;
mod text;
mod versions;

use std::sync::Arc;

use egui::{Align, Frame, Layout, Margin, Panel, Response, Stroke, Ui};
use plenum_protocol::{Skill, SkillKey, SkillStamp};
use plenum_widgets::{
    controls::{Button, banner, divider, region, sides},
    icons,
    theme::{Palette, height, space},
};
use strum::VariantArray;

use self::{
    changes::{Against, Changes},
    diagnostics::{Diagnostics, Place},
    files::Files,
    form::Form,
    text::{Source, TextView},
    versions::Versions,
};
use super::Document;
use crate::{
    dialogs::error_ui,
    i18n,
    panels::{agent, filling},
    shared::Shared,
};

const DIAGNOSTICS_WIDTH: f32 = 320.0;
/// Narrower than this, the diagnostics join the panes below.
const ROOMY_WIDTH: f32 = 820.0;
/// The lower pane leaves this much to the views, where there is room.
const VIEW_HEIGHT: f32 = 240.0;
const TALL_HEIGHT: f32 = 540.0;
const BAR_HEIGHT: f32 = height::TAB + 1.0;

#[derive(Clone, Copy, Default, PartialEq, VariantArray)]
enum View {
    #[default]
    Form,
    Prompt,
    Description,
    Files,
    Raw,
}

impl View {
    fn label(self) -> String {
        match self {
            Self::Form => t!("skill-editor-form"),
            Self::Prompt => t!("skill-editor-prompt"),
            Self::Description => t!("skill-editor-description"),
            Self::Files => t!("skill-editor-files"),
            Self::Raw => t!("skill-editor-raw"),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Pane {
    #[default]
    Changes,
    Versions,
    Diagnostics,
}

#[derive(Default)]
pub struct Editing {
    view: View,
    form: Form,
    prompt: TextView,
    description: TextView,
    files: Files,
    raw: TextView,
    diagnostics: Diagnostics,
    pane: Pane,
    is_folded: bool,
    /// Until then the lower pane folds by itself where there is little room.
    is_fold_chosen: bool,
    /// In a form that the comparing thread can share.
    saved: Option<(SkillStamp, Arc<Skill>)>,
    changes: Changes,
    versions: Versions,
}

impl Editing {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, document: &mut Document) {
        let (whole, id) = (ui.available_rect_before_wrap(), egui::Id::new(document.tab));
        let is_roomy = whole.width() >= ROOMY_WIDTH;
        if !self.is_fold_chosen {
            self.is_folded = whole.height() < TALL_HEIGHT;
        }
        if is_roomy && self.pane == Pane::Diagnostics {
            self.pane = Pane::Changes;
        }
        if document.trouble.is_some() || document.is_overtaken() || is_without_agent(document) {
            let frame = Frame::NONE.inner_margin(Margin::symmetric(space::L as i8, space::XS as i8));
            frame.show(ui, |ui| notice_ui(ui, shared, document));
        }
        let bar = Panel::top(id.with("views")).resizable(false).exact_size(BAR_HEIGHT);
        bar.frame(Frame::NONE).show(ui, |ui| self.views_ui(ui, document));
        let below = match self.is_folded {
            true => Panel::bottom(id.with("folded")).resizable(false).exact_size(BAR_HEIGHT),
            false => {
                let panel = Panel::bottom(id.with("below")).resizable(true).default_size(whole.height() * 0.45);
                panel.size_range(3.0 * BAR_HEIGHT..=(whole.height() - VIEW_HEIGHT).max(4.0 * BAR_HEIGHT))
            }
        };
        below.frame(Frame::NONE).show(ui, |ui| self.panes_ui(&mut filling(ui), shared, document, is_roomy));
        if is_roomy {
            let panel = Panel::right(id.with("diagnostics")).resizable(true).default_size(DIAGNOSTICS_WIDTH);
            panel.size_range(220.0..=whole.width() / 2.0).frame(Frame::NONE).show(ui, |ui| {
                let ui = &mut filling(ui);
                ui.spacing_mut().item_spacing.y = 0.0;
                self.diagnostics.heading_ui(ui);
                divider(ui);
                self.diagnostics_ui(ui, shared, document);
            });
        }
        ui.scope_builder(egui::UiBuilder::new().id(id.with("view")), |ui| {
            self.view_ui(&mut filling(ui), shared, document)
        });
        self.diagnostics.follow(ui.ctx(), document);
    }

    fn views_ui(&mut self, ui: &mut Ui, document: &mut Document) {
        let ui = &mut region(ui, ui.max_rect().shrink2(egui::vec2(space::S, 0.0)), Layout::top_down(Align::Min));
        let bar = &mut sides(ui, height::TAB, |ui| {
            if document.can_undo() && Button::plain(&t!("skill-editor-undo")).icon(icons::ARROW_U_UP_LEFT).clicked(ui) {
                document.undo();
            }
        });
        bar.spacing_mut().item_spacing.x = space::XS;
        let files = files::paths(document.draft()).count();
        for &view in View::VARIANTS {
            let name = view.label();
            let label = if view == View::Files && files > 0 { format!("{name}  {files}") } else { name.clone() };
            let tab = tab_ui(bar, Button::plain(&label).named(&name), self.view == view);
            if let Some(severity) = self.diagnostics.severity_in(view) {
                let color = diagnostics::color(Palette::of(bar), severity);
                bar.painter().circle_filled(tab.rect.right_center() - egui::vec2(2.0, 0.0), 3.0, color);
            }
            if tab.clicked() {
                self.view = view;
            }
        }
    }

    fn view_ui(&mut self, ui: &mut Ui, shared: &mut Shared, document: &mut Document) {
        let (view, skill) = (self.view, document.draft());
        let (text_view, path, text, hint) = match view {
            View::Form => return self.form.show(ui, shared, document),
            View::Files => return self.files.show(ui, document, &self.diagnostics),
            View::Prompt => {
                let body = plenum_skills::Document::read(skill.main()).body;
                (&mut self.prompt, Skill::MAIN, body, t!("skill-editor-prompt-hint"))
            }
            View::Description => {
                let text = skill.text(Skill::DESCRIPTION).unwrap_or_default();
                (&mut self.description, Skill::DESCRIPTION, text, t!("skill-editor-description-hint"))
            }
            View::Raw => (&mut self.raw, Skill::MAIN, skill.main(), String::new()),
        };
        let ui = &mut region(ui, ui.max_rect().shrink(space::S), Layout::top_down(Align::Min));
        ui.spacing_mut().item_spacing.y = space::XS;
        // Typing would replace bytes that could not be shown.
        if skill.files.contains_key(path) && skill.text(path).is_none() {
            return error_ui(ui, Some(i18n::cause(&plenum_protocol::SkillProblem::SkillNotText { path: path.into() })));
        }
        let (name, notes) = (t!("skill-editor-text-of", name = view.label()), &self.diagnostics.notes(view, path));
        let caption = if view == View::Prompt { &view.label() } else { path };
        let source = Source { name: &name, path, caption, text, notes, hint: &hint };
        let Some(edited) = text_view.show(ui, source, view != View::Raw) else { return };
        let is_unwanted =
            view == View::Description && edited.is_empty() && document.opened.saved.text(path) != Some("");
        document.edit(|skill| match view {
            _ if is_unwanted => _ = skill.files.remove(path),
            View::Prompt => plenum_skills::edit_text(skill, path, |main| plenum_skills::replace_body(main, edited)),
            _ => plenum_skills::edit_text(skill, path, |text| edited.clone_into(text)),
        });
    }

    fn diagnostics_ui(&mut self, ui: &mut Ui, shared: &mut Shared, document: &mut Document) {
        let Some(Place { view, file, line }) = self.diagnostics.show(ui, shared, document) else { return };
        self.view = view;
        match view {
            View::Prompt => &mut self.prompt,
            View::Description => &mut self.description,
            View::Files => self.files.open(file),
            View::Form | View::Raw => &mut self.raw,
        }
        .go_to_line(line);
    }

    fn panes_ui(&mut self, ui: &mut Ui, shared: &mut Shared, document: &mut Document, is_roomy: bool) {
        ui.spacing_mut().item_spacing.y = 0.0;
        Frame::NONE.inner_margin(Margin::symmetric(space::S as i8, 0)).show(ui, |ui| self.pane_bar_ui(ui, is_roomy));
        if self.is_folded {
            return;
        }
        divider(ui);
        match self.pane {
            Pane::Diagnostics => self.diagnostics_ui(ui, shared, document),
            Pane::Versions => self.versions.show(ui, shared, document),
            Pane::Changes => {
                let opened = &document.opened;
                self.saved.take_if(|(stamp, _)| *stamp != opened.stamp);
                let (_, skill) =
                    self.saved.get_or_insert_with(|| (opened.stamp.clone(), Arc::new(opened.saved.clone())));
                let title = match (&opened.key, &opened.on_agent) {
                    (SkillKey::Agent { connection, .. }, Some(standing)) => {
                        t!(
                            "skill-editor-version-on",
                            number = standing.version,
                            agent = agent::title(shared, *connection)
                        )
                    }
                    (SkillKey::Agent { .. }, None) => t!("skill-editor-last-copy"),
                    _ => t!("skill-editor-saved"),
                };
                if self.changes.show(ui, document, Against { skill, title, action: t!("skill-editor-revert-all") }) {
                    document.revert();
                }
            }
        }
    }

    fn pane_bar_ui(&mut self, ui: &mut Ui, is_roomy: bool) {
        let bar = &mut sides(ui, height::TAB, |ui| {
            let (icon, name) = match self.is_folded {
                true => (icons::CARET_UP, t!("skill-editor-unfold")),
                false => (icons::CARET_DOWN, t!("skill-editor-fold")),
            };
            if Button::icon_only(icon, &name).clicked(ui) {
                (self.is_folded, self.is_fold_chosen) = (!self.is_folded, true);
            }
        });
        let diagnostics = format!("{}  {}", t!("skill-editor-diagnostics"), self.diagnostics.count());
        let panes = [
            (Pane::Changes, icons::GIT_DIFF, t!("skill-editor-changes")),
            (Pane::Versions, icons::CLOCK_COUNTER_CLOCKWISE, t!("versions-title")),
        ];
        for (pane, icon, label) in
            panes.into_iter().chain((!is_roomy).then_some((Pane::Diagnostics, icons::WARNING, diagnostics)))
        {
            if tab_ui(bar, Button::plain(&label).icon(icon), self.pane == pane && !self.is_folded).clicked() {
                (self.pane, self.is_folded, self.is_fold_chosen) = (pane, false, true);
            }
        }
    }
}

fn tab_ui(ui: &mut Ui, button: Button, is_current: bool) -> Response {
    let response = button.show(ui);
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_selected(is_current));
    if is_current {
        let (span, stroke) = (response.rect.x_range().shrink(space::S), Stroke::new(2.0, Palette::of(ui).accent));
        ui.painter().hline(span, ui.max_rect().bottom() - 1.0, stroke);
    }
    response
}

fn is_without_agent(document: &Document) -> bool {
    matches!(document.key(), SkillKey::Agent { .. }) && document.opened.on_agent.is_none()
}

/// What failed, or the choice between the draft and a saved skill that has changed under it.
fn notice_ui(ui: &mut Ui, shared: &mut Shared, document: &mut Document) {
    if document.trouble.is_some() || is_without_agent(document) {
        match &document.trouble {
            Some(problem) => error_ui(ui, Some(i18n::cause(problem))),
            None => banner(ui, icons::WARNING, Palette::of(ui).warning, t!("skill-editor-without-agent")),
        }
        Button::outlined(&t!("retry")).clicked(ui).then(|| document.reload(shared));
        return;
    }
    let is_folder = matches!(document.key(), SkillKey::Folder(_));
    let (message, mine) = match is_folder {
        true => (t!("skill-editor-changed-on-disk"), t!("skill-editor-overwrite")),
        false => (t!("skill-editor-changed-on-agent"), t!("skill-editor-keep-draft")),
    };
    banner(ui, icons::WARNING, Palette::of(ui).warning, message);
    ui.horizontal_wrapped(|ui| {
        if Button::outlined(&mine).clicked(ui) {
            document.keep_mine();
            is_folder.then(|| document.save(shared));
        }
        Button::outlined(&t!("skill-editor-take-theirs")).clicked(ui).then(|| document.revert());
    });
}
