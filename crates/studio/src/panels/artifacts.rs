//! The files that runs produced: a list, and the chosen one in any of its versions.

mod viewer;

use egui::{Align, Layout, Ui, vec2};
use plenum_protocol::{Artifact, ArtifactCommand, Page};
use plenum_widgets::{
    controls::{Type, line, region, sides},
    icons,
    theme::{height, space},
};

use self::viewer::Viewer;
use super::{
    memory::{icon_row, split},
    notice_page,
};
use crate::{
    controls::{Cursor, List},
    dialogs::{arrived, error_ui},
    link::Pending,
    shared::Shared,
};

const PAGE_SIZE: u32 = 200;

#[derive(Default)]
pub struct ArtifactsPanel {
    is_current: bool,
    listed: Option<Page<Artifact>>,
    loading: Pending<Page<Artifact>>,
    loading_more: Pending<Page<Artifact>>,
    error: Option<String>,
    cursor: Cursor,
    viewer: Option<Viewer>,
}

impl ArtifactsPanel {
    pub fn outdate(&mut self) {
        self.is_current = false;
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        self.take_replies(shared);
        let ui = &mut region(ui, ui.max_rect().shrink2(vec2(space::L, space::M)), Layout::top_down(Align::Min));
        line(&mut sides(ui, height::TAB + space::XS, |_| {}), Type::Page, t!("artifacts-title"));
        error_ui(ui, self.error.as_ref());
        let Some(Page { items, next }) = &mut self.listed else { return };
        if items.is_empty() {
            return notice_page(ui, icons::FILES, &t!("artifacts-empty"), &t!("artifacts-empty-detail"), |_| {});
        }
        let (left, right) = split(ui.available_rect_before_wrap(), 0.34);
        let list =
            List { name: &t!("artifacts-rows"), count: items.len(), row_height: height::ROW, is_selection: true };
        self.cursor.show(&mut region(ui, left, Layout::top_down(Align::Min)), &list, |ui, at| {
            if let Some(after) = next.take_if(|_| at + 1 == items.len()) {
                self.loading_more =
                    shared.link.fetch(ArtifactCommand::List { run: None, after: Some(after), limit: PAGE_SIZE });
            }
            let Artifact { agent, latest, .. } = &items[at];
            let icon = if latest.file.is_image() { icons::IMAGE } else { icons::FILE_TEXT };
            let maker = crate::format::head(crate::format::agent_title(agent), 20);
            icon_row(ui, icon, &latest.file.name, &t!("artifact-brief", agent = maker, number = latest.number))
        });
        let chosen = &items[self.cursor.index];
        self.viewer.take_if(|viewer| viewer.artifact.id != chosen.id);
        let viewer = self.viewer.get_or_insert_with(|| Viewer::new(shared, chosen));
        viewer.show(&mut region(ui, right, Layout::top_down(Align::Min)), shared, chosen);
    }

    fn take_replies(&mut self, shared: &mut Shared) {
        if !self.loading.is_waiting() && !std::mem::replace(&mut self.is_current, true) {
            let limit = self.listed.as_ref().map_or(0, |page| page.items.len() as u32).max(PAGE_SIZE);
            self.loading = shared.link.fetch(ArtifactCommand::List { run: None, after: None, limit });
        }
        if let Some(page) = arrived(&mut self.loading, &mut self.error) {
            let is_shown =
                |artifact: &Artifact| self.viewer.as_ref().is_some_and(|viewer| viewer.artifact.id == artifact.id);
            let nearest = self.cursor.index.min(page.items.len().saturating_sub(1));
            self.cursor.index = page.items.iter().position(is_shown).unwrap_or(nearest);
            (self.listed, self.loading_more, self.error) = (Some(page), Pending::default(), None);
            if !self.is_current {
                self.take_replies(shared);
            }
        }
        if let (Some(more), Some(page)) = (arrived(&mut self.loading_more, &mut self.error), &mut self.listed) {
            page.items.extend(more.items);
            page.next = more.next;
        }
    }
}
