//! One memory or one excerpt, whole.

use egui::{Id, Ui};
use plenum_protocol::{Excerpt, Memory, MemoryCommand, RunLink, SearchResult, fenced};
use plenum_widgets::{
    controls::{Button, Row, Type, line, sides, text},
    icons,
    markdown::{Look, Markdown},
    theme::{height, space},
};

use super::{form::MemoryForm, kind, start_of};
use crate::{controls::scrolling_page, dialogs::Confirm, format, panels::Tab, shared::Shared};

#[derive(Default)]
pub struct Details {
    code: Option<(Excerpt, Markdown)>,
}

impl Details {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, row: &SearchResult) {
        let excerpt = match row {
            SearchResult::Memory(memory) => return memory_ui(ui, shared, memory),
            SearchResult::Code(excerpt) => excerpt,
        };
        self.code.take_if(|(shown, _)| shown != excerpt);
        let (_, code) = self.code.get_or_insert_with(|| (excerpt.clone(), as_code(&excerpt.path, &excerpt.text)));
        let place = format!("{}:{}", excerpt.path, excerpt.first_line);
        let title = &mut sides(ui, height::ROW, |ui| {
            if Button::icon_only(icons::COPY, &t!("memory-copy-place")).clicked(ui) {
                ui.ctx().copy_text(place.clone());
            }
        });
        line(title, Type::Strong, &place);
        scrolling_page(ui, &t!("memory-details"), Id::new(&place), false, |ui| {
            code.show(ui, &Look { copy_code: &t!("copy-code"), copied: &t!("copied"), streaming: false, muted: false });
        });
    }
}

/// Coloured as the ending of `path` says.
pub fn as_code(path: &str, text: &str) -> Markdown {
    let ending =
        path.rsplit_once('.').map(|(_, ending)| ending).filter(|ending| ending.chars().all(char::is_alphanumeric));
    Markdown::new(&fenced(ending.unwrap_or_default(), text.trim_end()))
}

pub fn run_button(ui: &mut Ui, shared: &mut Shared, run: &RunLink) {
    let tab = Tab::of(run.kind, run.conversation);
    if Row::new(&run.title).id(Id::new(("origin", run.id))).icon(ui, tab.icon()).show(ui).clicked() {
        shared.later(move |studio, _| studio.open(tab));
    }
}

pub fn memory_ui(ui: &mut Ui, shared: &mut Shared, memory: &Memory) {
    let title = &mut sides(ui, height::ROW, |ui| {
        if Button::icon_only(icons::TRASH, &t!("remove-ellipsis")).clicked(ui) {
            let command = MemoryCommand::Remove { id: memory.id };
            shared.open_dialog(Confirm::removal(&start_of(memory, 40), t!("memory-remove-detail"), command));
        }
        if Button::icon_only(icons::PENCIL_SIMPLE, &t!("edit")).clicked(ui) {
            shared.open_dialog(MemoryForm::new(memory.clone().into()));
        }
    });
    line(title, Type::Strong, kind(memory.kind).1);
    let [day, today] = [memory.updated_at, jiff::Timestamp::now()].map(|time| format::local(time).date());
    line(title, Type::Faint, format::day(day, today));
    scrolling_page(ui, &t!("memory-details"), Id::new(memory.id), false, |ui| {
        ui.spacing_mut().item_spacing.y = space::XS;
        text(ui, Type::Lead, &memory.text);
        if !memory.files.is_empty() {
            ui.add_space(space::M);
            text(ui, Type::Section, t!("memory-files"));
            memory.files.iter().for_each(|path| drop(text(ui, Type::Code, path)));
        }
        if !memory.runs.is_empty() {
            ui.add_space(space::M);
            text(ui, Type::Section, t!("memory-runs"));
            memory.runs.iter().for_each(|run| run_button(ui, shared, run));
        }
    });
}
