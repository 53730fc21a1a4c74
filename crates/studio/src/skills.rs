//! The skill library: what the studio knows of it, and all that is done with a skill as a whole.

mod compare;
pub mod fields;
mod improve;
mod install;
mod new;
mod preview;
pub mod project;
mod rows;
pub mod sidebar;
pub mod start_page;
pub mod trial;
mod updates;

use std::{collections::HashSet, path::Path, rc::Rc};

use egui::Ui;
use plenum_protocol::{
    ConnectionId, OpenedSkill, SkillCommand, SkillEvent, SkillKey, SkillLibrary, SkillProblem, SkillRevision,
    SkillShelf, SkillTemplate,
};
use plenum_widgets::{
    controls::{Row, menu_item},
    icons,
};

use self::{install::InstallForm, new::NewSkill, project::ProjectForm, updates::Updates};
use crate::{
    Studio,
    action::Action,
    arrange::Deletion,
    dialogs::Confirm,
    panels::{Tab, skill::SkillTab},
    shared::Shared,
};

#[derive(Default)]
pub struct Skills {
    pub library: Rc<SkillLibrary>,
    pub is_loaded: bool,
    /// Those whose source had something newer when it was last read.
    updatable: HashSet<SkillKey>,
    /// Each skill's name, title and description in lower case, for searching.
    haystacks: Vec<String>,
    /// Where a new skill can go.
    folder_shelves: Vec<SkillShelf>,
    is_wanted: bool,
    has_asked_agents: bool,
    is_loading: bool,
    is_outdated: bool,
}

impl Skills {
    /// No folder is searched or watched until the library is first shown.
    pub fn want(shared: &mut Shared) {
        Self::want_known(shared);
        if !std::mem::replace(&mut shared.mirror.skills.has_asked_agents, true) {
            Self::refresh(shared);
        }
    }

    /// As [`Self::want`], but no agent is asked for its skills.
    pub fn want_known(shared: &mut Shared) {
        if !std::mem::replace(&mut shared.mirror.skills.is_wanted, true) {
            Self::load(shared);
        }
    }

    /// Asks the agents too. A slow one holds nothing up, since the list is read again once they have answered.
    fn refresh(shared: &mut Shared) {
        shared.link.load(SkillCommand::List { ask_agents: true }, |studio, _: SkillLibrary| {
            Self::load(&mut studio.shared);
        });
    }

    /// Changes that come while the list is on its way share one more request.
    fn load(shared: &mut Shared) {
        let skills = &mut shared.mirror.skills;
        skills.is_outdated = std::mem::replace(&mut skills.is_loading, true);
        if skills.is_outdated {
            return;
        }
        shared.link.ask(SkillCommand::List { ask_agents: false }, |Studio { shared, .. }, listed| {
            (shared.mirror.skills.is_loading, shared.mirror.skills.is_loaded) = (false, true);
            match listed {
                Ok(library) => shared.mirror.skills.set(library),
                Err(problem) => shared.report(&problem),
            }
            shared.mirror.skills.is_outdated.then(|| Self::load(shared));
        });
    }

    fn set(&mut self, library: SkillLibrary) {
        let texts = library
            .skills
            .iter()
            .map(|skill| [&skill.name, skill.title.as_deref().unwrap_or_default(), &skill.description].join("\n"));
        self.haystacks = texts.map(|text| text.to_lowercase()).collect();
        let projects = library.projects.iter().map(|project| SkillShelf::Project(project.path.clone()));
        let users =
            library.skills.iter().map(|skill| &skill.shelf).filter(|shelf| matches!(shelf, SkillShelf::User(_)));
        self.folder_shelves = [SkillShelf::Own].into_iter().chain(projects).chain(users.cloned()).collect();
        self.folder_shelves.dedup();
        self.library = Rc::new(library);
    }

    pub fn follow(shared: &mut Shared, event: &SkillEvent) {
        if *event == SkillEvent::LibraryChanged && shared.mirror.skills.is_wanted {
            Self::load(shared);
        }
    }

    fn trusts(&self, shelf: &SkillShelf) -> bool {
        let SkillShelf::Project(path) = shelf else { return true };
        self.trusts_project(path)
    }

    pub fn trusts_project(&self, path: &str) -> bool {
        self.library.projects.iter().any(|project| project.path == path && project.is_trusted == Some(true))
    }

    /// Why `action` cannot be done with that skill.
    pub fn obstacle(key: &SkillKey, action: Action) -> Option<String> {
        let is_on_agent = matches!(key, SkillKey::Agent { .. });
        (matches!(action, Action::RemoveSkill | Action::SaveSkill) && is_on_agent).then(|| t!("skills-lives-on-agent"))
    }
}

pub fn agent_name(shared: &Shared, id: ConnectionId) -> String {
    let found = shared.mirror.connections.iter().find(|connection| connection.id == id);
    found.map(|connection| connection.name.clone()).unwrap_or_default()
}

/// A menu's lines for the skills that an agent holds.
pub fn on_agent_ui(ui: &mut Ui, shared: &mut Shared, id: ConnectionId) {
    Skills::want(shared);
    let library = Rc::clone(&shared.mirror.skills.library);
    for skill in library.skills.iter().filter(|skill| skill.shelf == SkillShelf::Agent(id)) {
        if menu_item(ui, Row::new(&skill.name).icon(ui, icons::PUZZLE_PIECE).id(ui.id().with(&skill.key))) {
            let key = skill.key.clone();
            shared.later(move |studio, _| studio.open_skill(&key));
        }
    }
    Action::NewSkill.menu_item(ui, true).then(|| shared.act(Action::NewSkill));
}

pub fn shelf_title(shared: &Shared, shelf: &SkillShelf) -> String {
    let tail = |path: &str, parts: usize| {
        let start = Path::new(path).ancestors().nth(parts);
        start
            .and_then(|start| Path::new(path).strip_prefix(start).ok())
            .unwrap_or(Path::new(path))
            .display()
            .to_string()
    };
    match shelf {
        SkillShelf::Project(path) => t!("skills-in-project", name = tail(path, 1)),
        SkillShelf::Own => t!("skills-in-plenum"),
        SkillShelf::User(path) => t!("skills-in-folder", name = tail(path, 2)),
        SkillShelf::Agent(id) => t!("skills-on-agent", name = agent_name(shared, *id)),
    }
}

impl Tab {
    pub fn is_about_skills(self) -> bool {
        matches!(self, Self::Skills | Self::Skill(_))
    }

    pub fn skill_key(self) -> Option<&'static SkillKey> {
        if let Self::Skill(tab) = self { Some(tab.key()) } else { None }
    }
}

impl Studio {
    /// An open skill, or else the page to start from.
    pub(crate) fn go_to_skills(&mut self) {
        let open = self.dock.tabs().chain(self.dock.current()).filter(|tab| tab.skill_key().is_some()).last();
        self.open(open.unwrap_or(Tab::Skills));
    }

    /// Opens the skill in place of the page to start from.
    pub(crate) fn enter_skill(&mut self, key: &SkillKey) {
        self.open_skill(key);
        self.dock.close(Tab::Skills);
    }

    fn enter_new_skill(&mut self, opened: OpenedSkill) {
        self.show_skill(opened);
        self.dock.close(Tab::Skills);
    }

    pub(crate) fn bring_back_skill(&mut self, key: SkillKey) {
        let is_taken = self.shared.mirror.skills.library.skills.iter().any(|skill| skill.key == key);
        match key {
            SkillKey::Folder(path) if is_taken => self.shared.report(&SkillProblem::SkillExists { path }.into()),
            key => self.shared.link.load(
                SkillCommand::Restore { key, revision: SkillRevision::Saved },
                |studio, opened: OpenedSkill| {
                    studio.enter_new_skill(opened);
                },
            ),
        }
    }

    pub(crate) fn install_skill_from(&mut self, path: String) {
        self.dialog = Some(Box::new(InstallForm::of_path(&mut self.shared, path)));
    }

    /// For the actions on the library, and those on the current skill.
    pub(crate) fn perform_on_skills(&mut self, action: Action) {
        let shared = &mut self.shared;
        Skills::want(shared);
        match action {
            Action::GoToSkills => self.go_to_skills(),
            Action::SkillTemplates => self.open(Tab::Skills),
            Action::NewSkill => shared.open_dialog(NewSkill::from_template(SkillTemplate::Blank)),
            Action::CopySpecialist => self.dialog = Some(Box::new(NewSkill::from_specialist())),
            Action::DraftSkill => self.dialog = Some(Box::new(NewSkill::by_agent(shared))),
            Action::InstallSkill => self.dialog = Some(Box::new(InstallForm::new(shared))),
            Action::UpdateSkills => self.dialog = Some(Box::new(Updates::new(shared))),
            Action::OpenProject => {
                shared.open_dialog(ProjectForm::new(t!("skills-project-detail"), |studio, _| studio.go_to_skills()))
            }
            Action::RefreshSkills => Skills::refresh(shared),
            _ => self
                .dock
                .current()
                .and_then(Tab::skill_key)
                .into_iter()
                .for_each(|key| self.perform_on_skill(key, action)),
        }
    }

    pub(crate) fn perform_on_skill(&mut self, key: &SkillKey, action: Action) {
        let tab = SkillTab::of(key);
        if action == Action::RemoveSkill {
            let removal =
                Confirm::removal(tab.name(), t!("skills-remove-detail"), SkillCommand::Delete { key: key.clone() });
            return self.shared.open_dialog(removal.then(move |studio| {
                studio.panels.skills.forget(tab.key());
                studio.shared.toasts.offer_undo(t!("deleted", name = tab.name()), Deletion::Skill(tab.key().clone()));
                let was_current = studio.dock.current() == Some(Tab::Skill(tab));
                studio.dock.close(Tab::Skill(tab));
                was_current.then(|| studio.go_to_skills());
            }));
        }
        let (shared, panel) = (&mut self.shared, self.panels.skills.get_mut(key));
        let Some(document) = panel.map(|panel| &mut panel.document) else {
            return shared.link.load(SkillCommand::Open { key: key.clone() }, move |studio, opened: OpenedSkill| {
                studio.enter_new_skill(OpenedSkill { key: tab.key().clone(), ..opened });
                studio.perform_on_skill(tab.key(), action);
            });
        };
        document.flush(shared);
        match action {
            Action::SaveSkill if document.is_edited() => document.save(shared),
            Action::ExportSkill => crate::panels::skill::export(shared, document),
            Action::TestSkillInChat => trial::open_chat(shared, key),
            Action::CompareSkill => self.dialog = Some(Box::new(compare::CompareForm::new(shared, document))),
            Action::ImproveSkill => self.dialog = Some(Box::new(improve::Improve::new(shared, document))),
            Action::PushSkill => crate::panels::skill::open_push(shared, document),
            Action::RunInSandbox => crate::panels::skill::open_sandbox(shared, document),
            Action::DuplicateSkill => shared.open_dialog(NewSkill::copy_of(document)),
            _ => {}
        }
    }
}
