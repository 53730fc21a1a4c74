//! The search provider, the browser and the language servers that assistants use.

use egui::Ui;
use plenum_protocol::{SettingsCommand, ToolSetting, ToolSettings};
use plenum_widgets::{
    controls::{Button, Field, Type, chip, line, sides, text},
    icons,
    theme::{height, space},
};

use crate::{
    controls::list_card,
    dialogs::{arrived, error_ui},
    link::Pending,
    shared::Shared,
};

const BUTTON_ROOM: f32 = 130.0;
const EXTENSION_WIDTH: f32 = 110.0;

/// A text that is being changed.
#[derive(Default)]
struct Draft {
    /// While it differs from the saved one.
    typed: Option<String>,
    saving: Pending<()>,
    error: Option<String>,
}

impl Draft {
    /// Whether the change has just been saved.
    fn settle(&mut self) -> bool {
        arrived(&mut self.saving, &mut self.error).map(|()| *self = Self::default()).is_some()
    }

    /// The text, when it is to be saved.
    fn row_ui(&mut self, ui: &mut Ui, [name, hint]: [&str; 2], saved: &str) -> Option<String> {
        let mut value = self.typed.take().unwrap_or_else(|| saved.to_owned());
        let width = (ui.available_size_before_wrap().x - BUTTON_ROOM).max(EXTENSION_WIDTH);
        let submitted = Field::new(&mut value, name).hint(hint).width(width).show(ui).submitted;
        self.typed = (value != saved).then_some(value);
        let is_ready = self.typed.is_some() && !self.saving.is_waiting();
        let is_wanted = Button::primary(&t!("save")).enabled(is_ready).clicked(ui) || submitted && is_ready;
        self.typed.clone().filter(|_| is_wanted)
    }

    fn save(&mut self, shared: &mut Shared, setting: Option<ToolSetting>) {
        if let Some(setting) = setting {
            self.saving = shared.link.change(SettingsCommand::SetTool(setting), |_, _: ToolSettings| {});
        }
    }
}

#[derive(Default)]
pub struct Tools {
    /// `None` until the engine has told.
    pub saved: Option<ToolSettings>,
    pub(super) has_asked: bool,
    search: Draft,
    browser: Draft,
    extension: String,
    server: Draft,
}

impl Tools {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        if !std::mem::replace(&mut self.has_asked, true) {
            shared.link.load(SettingsCommand::Tools, |studio, all| studio.panels.settings.tools.saved = Some(all));
        }
        let Some(saved) = self.saved.clone() else { return };
        let search = [t!("tools-search"), t!("tools-search-detail"), "http://localhost:8888".into()];
        let browser = [t!("tools-browser"), t!("tools-browser-detail"), t!("tools-browser-hint")];
        let parts = [
            (&mut self.search, search, &saved.search_url, ToolSetting::SearchUrl as fn(String) -> ToolSetting),
            (&mut self.browser, browser, &saved.browser, ToolSetting::Browser),
        ];
        for (draft, [title, detail, hint], value, setting) in parts {
            draft.settle();
            text(ui, Type::Title, &title);
            text(ui, Type::Muted, detail);
            let value = value.as_deref().unwrap_or_default();
            let wanted = ui.horizontal_wrapped(|ui| draft.row_ui(ui, [&title, &hint], value)).inner;
            draft.save(shared, wanted.map(setting));
            error_ui(ui, draft.error.as_ref());
            ui.add_space(space::M);
        }
        self.servers_ui(ui, shared, &saved);
    }

    fn servers_ui(&mut self, ui: &mut Ui, shared: &mut Shared, saved: &ToolSettings) {
        if self.server.settle() {
            self.extension.clear();
        }
        text(ui, Type::Title, t!("tools-servers"));
        text(ui, Type::Muted, t!("tools-servers-detail"));
        ui.horizontal_wrapped(|ui| {
            Field::new(&mut self.extension, &t!("tools-extension")).width(EXTENSION_WIDTH).show(ui);
            let wanted = self.server.row_ui(ui, [&t!("tools-command"), "pyright-langserver --stdio"], "");
            let extension = self.extension.clone();
            self.server.save(shared, wanted.map(|command| ToolSetting::LanguageServer { extension, command }));
        });
        error_ui(ui, self.server.error.as_ref());
        if saved.language_servers.is_empty() {
            return;
        }
        list_card(ui, &saved.language_servers, |ui, (extension, command)| {
            let rest = &mut sides(ui, height::TAB + space::S, |ui| {
                if Button::icon_only(icons::TRASH, &t!("remove-named", name = extension)).clicked(ui) {
                    let setting = ToolSetting::LanguageServer { extension: extension.clone(), command: String::new() };
                    self.server.save(shared, Some(setting));
                }
            });
            chip(rest, &format!(".{extension}"));
            line(rest, Type::Body, command);
        });
    }
}
