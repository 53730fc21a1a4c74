//! The skills that are open: loading them, passing events on, and letting them go once their drafts are stored.

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
};

use egui::{Context, Ui};
use plenum_protocol::{OpenedSkill, Problem, SkillCommand, SkillEvent, SkillKey};
use serde::{Deserialize, Deserializer, Serialize};

use super::SkillPanel;
use crate::{
    Studio,
    panels::{Tab, loading_page, retry_page},
    shared::Shared,
    shell::dock::Dock,
};

/// A skill's key in a form that a [`Tab`] can copy. Each key that was ever opened is kept once, for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(transparent)]
pub struct SkillTab(&'static SkillKey);

impl SkillTab {
    pub fn of(key: &SkillKey) -> Self {
        thread_local!(static KEYS: RefCell<HashSet<&'static SkillKey>> = RefCell::default());
        KEYS.with_borrow_mut(|keys| {
            let kept = keys.get(key).copied().unwrap_or_else(|| Box::leak(Box::new(key.clone())));
            keys.insert(kept);
            Self(kept)
        })
    }

    pub fn key(self) -> &'static SkillKey {
        self.0
    }

    /// Its folder's name, or its id on its agent.
    pub fn name(self) -> &'static str {
        match self.0 {
            SkillKey::Folder(path) => path.rsplit(std::path::is_separator).next().unwrap_or(path),
            SkillKey::Agent { id, .. } => id,
        }
    }
}

impl<'de> Deserialize<'de> for SkillTab {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        SkillKey::deserialize(deserializer).map(|key| Self::of(&key))
    }
}

#[derive(Default)]
pub struct SkillEditors {
    open: HashMap<&'static SkillKey, SkillPanel>,
    /// With the reason, where it failed.
    loading: HashMap<SkillTab, Option<Problem>>,
}

impl SkillEditors {
    pub fn get(&self, key: &SkillKey) -> Option<&SkillPanel> {
        self.open.get(key)
    }

    pub fn get_mut(&mut self, key: &SkillKey) -> Option<&mut SkillPanel> {
        self.open.get_mut(key)
    }

    /// For a skill that was removed, whose draft must not be stored again.
    pub fn forget(&mut self, key: &SkillKey) {
        self.open.remove(key);
    }

    fn take(&mut self, tab: SkillTab, opened: OpenedSkill) {
        self.loading.remove(&tab);
        let opened = OpenedSkill { key: tab.key().clone(), ..opened };
        match self.open.get_mut(tab.key()) {
            Some(panel) => panel.document.replace(opened),
            None => drop(self.open.insert(tab.key(), SkillPanel::new(opened))),
        }
    }

    fn load(&mut self, shared: &mut Shared, tab: SkillTab) {
        if self.open.contains_key(tab.key()) || self.loading.contains_key(&tab) {
            return;
        }
        self.loading.insert(tab, None);
        shared.link.ask(SkillCommand::Open { key: tab.key().clone() }, move |studio, result| {
            let editors = &mut studio.panels.skills;
            match result {
                _ if !editors.loading.contains_key(&tab) => {}
                Ok(opened) => editors.take(tab, opened),
                Err(problem) => _ = editors.loading.insert(tab, Some(problem)),
            }
        });
    }

    pub fn title(&mut self, shared: &mut Shared, tab: SkillTab) -> String {
        self.load(shared, tab);
        self.get(tab.key()).map_or_else(|| tab.name().to_owned(), SkillPanel::title)
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, tab: SkillTab) {
        self.load(shared, tab);
        if let Some(panel) = self.open.get_mut(tab.key()) {
            panel.show(ui, shared);
        } else if let Some(Some(problem)) = self.loading.get(&tab) {
            if retry_page(ui, &t!("skill-editor-unreadable"), problem) {
                self.loading.remove(&tab);
            }
        } else {
            loading_page(ui, t!("skill-editor-loading"));
        }
    }

    pub fn follow(&mut self, shared: &mut Shared, event: &SkillEvent) {
        if let SkillEvent::Changed(key) = event {
            self.loading.retain(|tab, _| tab.key() != key);
            self.get_mut(key).into_iter().for_each(|panel| panel.document.reload(shared));
        }
    }

    pub fn flush(&mut self, shared: &mut Shared) {
        self.open.values_mut().for_each(|panel| panel.document.flush(shared));
    }

    /// After events were missed.
    pub fn catch_up(&mut self, shared: &mut Shared) {
        self.loading.clear();
        self.open.values_mut().for_each(|panel| panel.document.reload(shared));
    }

    /// After each frame. A panel whose tab was closed stays until its last edit is stored, and comes back if that fails.
    pub fn keep_up(&mut self, ctx: &Context, shared: &mut Shared, dock: &Dock) {
        let is_quitting = ctx.input(|input| input.viewport().close_requested());
        self.loading.retain(|tab, _| dock.holds(Tab::Skill(*tab)));
        self.open.retain(|_, SkillPanel { document, .. }| {
            let tab = Tab::Skill(document.tab);
            let is_held = dock.holds(tab);
            if document.keep_up(ctx, shared, is_quitting || !is_held) || is_held {
                return true;
            }
            let would_be_lost = document.is_edited() && !document.is_stored();
            if would_be_lost {
                shared.later(move |studio, _| studio.open(tab));
                ctx.request_repaint();
            }
            would_be_lost
        });
    }
}

impl Studio {
    pub(crate) fn open_skill(&mut self, key: &SkillKey) {
        self.open(Tab::Skill(SkillTab::of(key)));
    }

    /// Opens what the engine has just made, pulled or restored. Its draft replaces the one in the editor.
    pub(crate) fn show_skill(&mut self, opened: OpenedSkill) {
        let tab = SkillTab::of(&opened.key);
        self.panels.skills.take(tab, opened);
        self.open_skill(tab.key());
    }
}
