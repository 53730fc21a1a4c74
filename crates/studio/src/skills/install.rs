//! Installing a skill from a folder, a package or a git registry, once its files have been shown.

use egui::{Context, ScrollArea, Ui};
use plenum_protocol::{
    Command, OpenedSkill, Problem, SkillCommand, SkillInstallCommand, SkillKey, SkillPreview, SkillProblem,
    SkillRegistry, SkillShelf, SkillSource,
};
use plenum_widgets::{
    controls::{Button, Field, Row, Type, divider, segmented, sides, text},
    icons,
    theme::{height, space},
};

use super::{
    fields::{PathField, shelf_ui},
    preview::{FilesView, warnings_ui},
    rows::one_line,
};
use crate::{
    controls::working_ui,
    dialogs::{Dialog, FirstFocus, Flow, arrived, error_ui, form, labelled},
    format, i18n,
    link::{Here, Pending},
    shared::Shared,
};

const WIDTH: f32 = 680.0;
const LISTED_ROWS: f32 = 5.0;

pub struct InstallForm {
    from_git: bool,
    path: PathField,
    url: String,
    url_focus: FirstFocus,
    registries: Vec<SkillRegistry>,
    listing: Pending<Vec<SkillRegistry>>,
    previewing: Pending<Vec<SkillPreview>>,
    previews: Vec<SkillPreview>,
    search: String,
    chosen: usize,
    files: FilesView,
    shelf: SkillShelf,
    installing: Pending<()>,
    /// The folder that was found to have its name, which the button now replaces.
    replaces: Option<String>,
    error: Option<String>,
}

impl InstallForm {
    pub fn new(shared: &mut Shared) -> Self {
        Self {
            from_git: false,
            path: PathField::default(),
            url: String::new(),
            url_focus: FirstFocus::default(),
            registries: Vec::new(),
            listing: shared.link.fetch(SkillInstallCommand::Registries),
            previewing: Pending::default(),
            previews: Vec::new(),
            search: String::new(),
            chosen: 0,
            files: FilesView::default(),
            shelf: SkillShelf::Own,
            installing: Pending::default(),
            replaces: None,
            error: None,
        }
    }

    pub fn of_path(shared: &mut Shared, path: String) -> Self {
        let mut form = Self::new(shared);
        form.path.text = path;
        form.look(shared);
        form
    }

    fn choose(&mut self, index: usize) {
        (self.chosen, self.files, self.replaces, self.error) = (index, FilesView::default(), None, None);
    }

    fn forget_previews(&mut self) {
        (self.previews, self.previewing, self.search) = Default::default();
        self.choose(0);
    }

    fn look(&mut self, shared: &mut Shared) {
        self.forget_previews();
        let source = match self.from_git {
            true if self.url.trim().is_empty() => return self.error = Some(t!("skills-needs-url")),
            true => Some(SkillSource::Git { url: self.url.trim().to_owned(), folder: None }),
            false => self.path.read(&mut self.error).map(SkillSource::Path),
        };
        self.previewing = match source.map(|source| SkillInstallCommand::Preview { source }) {
            None => return,
            Some(preview) if self.from_git => shared.link.fetch(preview),
            Some(preview) => shared.link.fetch(Here(preview)),
        };
    }

    /// A repository that has skills is remembered.
    fn take_previews(&mut self, shared: &mut Shared, previews: Vec<SkillPreview>) {
        match previews.first().map(|preview| &preview.source) {
            None => self.error = Some(t!("skills-none-there")),
            Some(SkillSource::Git { url, .. }) if self.registries.iter().all(|known| known.url != *url) => {
                shared.link.tell(SkillInstallCommand::AddRegistry { url: url.clone() });
                self.registries.push(SkillRegistry { url: url.clone(), fetched: None });
            }
            Some(_) => {}
        }
        self.previews = previews;
    }

    /// Returns whether a repository was entered or chosen.
    fn registries_ui(&mut self, ui: &mut Ui, shared: &mut Shared) -> bool {
        let label = t!("skills-repository");
        let edit =
            labelled(ui, &label, |ui| Field::new(&mut self.url, &label).hint(&t!("skills-repository-hint")).show(ui));
        self.url_focus.give(ui, &edit);
        let mut entered = edit.submitted;
        if self.previews.is_empty() {
            self.registries.retain(|SkillRegistry { url, .. }| {
                let mut removed = false;
                let row = &mut sides(ui, height::ROW, |ui| {
                    removed = Button::icon_only(icons::TRASH, &t!("remove-named", name = url)).clicked(ui);
                });
                if Row::new(url).icon(row, icons::GIT_BRANCH).show(row).clicked() {
                    (self.url, entered) = (url.clone(), true);
                }
                removed.then(|| shared.link.tell(SkillInstallCommand::RemoveRegistry { url: url.clone() })).is_none()
            });
        }
        entered
    }

    fn list_ui(&mut self, ui: &mut Ui) {
        Field::new(&mut self.search, &t!("skills-search-found", count = self.previews.len()))
            .icon(icons::MAGNIFYING_GLASS)
            .show(ui);
        let wanted = self.search.trim().to_lowercase();
        let is_found = |index: &usize| {
            let fields = &self.previews[*index].fields;
            wanted.is_empty()
                || [&fields.name, &fields.description].iter().any(|text| text.to_lowercase().contains(&wanted))
        };
        let found: Vec<_> = (0..self.previews.len()).filter(is_found).collect();
        found.is_empty().then(|| text(ui, Type::Muted, t!("skills-no-match")));
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let area = ScrollArea::vertical().id_salt("skills found").max_height(LISTED_ROWS * height::ROW);
            area.min_scrolled_height(LISTED_ROWS * height::ROW).show_rows(
                ui,
                height::ROW,
                found.len(),
                |ui, visible| {
                    for &index in &found[visible] {
                        let fields = &self.previews[index].fields;
                        let (name, detail) = (one_line(&fields.name), one_line(&fields.description));
                        let row = Row::new(&name)
                            .icon(ui, icons::PUZZLE_PIECE)
                            .detail(&detail)
                            .selected(index == self.chosen);
                        row.show(ui).clicked().then(|| self.choose(index));
                    }
                },
            );
        });
    }

    fn body_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let sources = [(false, t!("skills-from-path")), (true, t!("skills-from-git"))];
        segmented(ui, &mut self.from_git, &sources).then(|| self.forget_previews());
        let typed = (self.url.clone(), self.path.text.clone());
        let entered =
            if self.from_git { self.registries_ui(ui, shared) } else { self.path.show(ui, &t!("skills-path"), true) };
        if entered {
            self.look(shared);
        } else if typed.0 != self.url || typed.1 != self.path.text {
            self.forget_previews();
        }
        self.previewing.is_waiting().then(|| working_ui(ui));
        (self.previews.len() > 1).then(|| self.list_ui(ui));
        if let Some(preview) = self.previews.get(self.chosen) {
            ui.add_space(space::XS);
            divider(ui);
            text(ui, Type::Strong, one_line(&preview.fields.name));
            text(ui, Type::Muted, format::head(&preview.fields.description, 1024));
            warnings_ui(ui, preview);
            self.files.show(ui, &preview.skill);
            let before = self.shelf.clone();
            shelf_ui(ui, shared, &mut self.shelf);
            (before != self.shelf).then(|| self.choose(self.chosen));
        }
        text(ui, Type::Caption, t!("skills-runs-nothing"));
        error_ui(ui, self.error.as_ref());
    }

    fn buttons_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let Some(preview) = self.previews.get(self.chosen) else {
            let can_look = !self.previewing.is_waiting();
            Button::primary(&t!("skills-preview")).enabled(can_look).clicked(ui).then(|| self.look(shared));
            return;
        };
        let label = if self.replaces.is_some() { t!("skills-replace") } else { t!("skills-install") };
        let button = if self.replaces.is_some() { Button::danger(&label) } else { Button::primary(&label) };
        if button.enabled(!self.installing.is_waiting()).clicked(ui) {
            let (source, shelf, previewed) = (preview.source.clone(), self.shelf.clone(), Some(preview.stamp.clone()));
            // A gateway cannot read this computer's folder, so it is sent what was previewed.
            let sent = (!self.from_git && shared.link.gateway().is_some()).then(|| preview.skill.clone());
            let command: Command = match (sent, self.replaces.clone()) {
                (Some(skill), Some(path)) => {
                    SkillCommand::Save { key: SkillKey::Folder(path), skill, base: None }.into()
                }
                (Some(skill), None) => SkillCommand::Create { shelf, skill }.into(),
                (None, taken) => {
                    SkillInstallCommand::Install { source, shelf, previewed, replace: taken.is_some() }.into()
                }
            };
            self.installing = shared.link.change(command, |studio, opened: OpenedSkill| studio.enter_new_skill(opened));
        }
    }
}

impl Dialog for InstallForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        match self.installing.take() {
            Some(Ok(())) => return Flow::Close,
            Some(Err(problem)) => {
                (self.replaces, self.error) = match problem {
                    Problem::Skill(SkillProblem::SkillExists { path }) => {
                        (Some(path), Some(t!("skills-install-clash")))
                    }
                    problem => (None, Some(i18n::cause(&problem))),
                };
            }
            None => {}
        }
        self.registries.extend(arrived(&mut self.listing, &mut self.error).unwrap_or_default());
        if let Some(previews) = arrived(&mut self.previewing, &mut self.error) {
            self.take_previews(shared, previews);
        }
        form(ctx, &t!("skills-install-title"), WIDTH, self, shared, Self::body_ui, Self::buttons_ui)
    }
}
