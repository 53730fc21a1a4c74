//! One of a skill's texts in the code editor, with its token count and, for Markdown, a preview.

use egui::Ui;
use plenum_widgets::{
    controls::{Button, Type, line, sides},
    editor::{Editor, Note, Options, Shape},
    icons,
    markdown::{Look, Markdown},
    theme::height,
};

use super::derived::Derived;
use crate::panels::page;

const PREVIEW_WIDTH: f32 = 720.0;

/// What is shown this frame.
pub struct Source<'a> {
    /// For screen readers.
    pub name: &'a str,
    pub path: &'a str,
    /// What the token count is of.
    pub caption: &'a str,
    pub text: &'a str,
    pub notes: &'a [Note],
    pub hint: &'a str,
}

#[derive(Default)]
pub struct TextView {
    editor: Editor,
    tokens: Derived<u64, u64>,
    is_previewed: bool,
    preview: Derived<u64, Markdown>,
}

impl TextView {
    pub fn go_to_line(&mut self, line: usize) {
        self.is_previewed = false;
        self.editor.go_to_line(line);
    }

    /// Fills what is left of `ui`. Returns the text if it was edited.
    pub fn show(&mut self, ui: &mut Ui, source: Source, can_preview: bool) -> Option<&str> {
        self.editor.follow(source.text);
        let language = source.path.rsplit(['.', '/']).next().unwrap_or_default();
        let is_markdown = language.eq_ignore_ascii_case("md");
        let room = (ui.available_height() - height::ROW - ui.spacing().item_spacing.y).max(height::ROW);
        let mut is_edited = false;
        self.is_previewed &= is_markdown;
        ui.push_id(source.name, |ui| {
            if self.is_previewed {
                ui.allocate_ui(egui::vec2(ui.available_width(), room), |ui| self.preview_ui(ui, room));
                return;
            }
            let options = crate::editor::options(source.name, Shape::Code).height(room);
            let options = Options { language, wraps: is_markdown, notes: source.notes, hint: source.hint, ..options };
            is_edited = self.editor.show_own(ui, options).changed();
        });
        self.footer_ui(ui, source.caption, can_preview && is_markdown);
        is_edited.then_some(self.editor.text())
    }

    fn preview_ui(&mut self, ui: &mut Ui, room: f32) {
        ui.set_height(room);
        self.preview.follow(ui.ctx(), self.editor.revision(), || {
            let text = self.editor.text().to_owned();
            move || Markdown::new(&text)
        });
        let Some(markdown) = self.preview.get_mut() else { return };
        let look = Look { copy_code: &t!("copy-code"), copied: &t!("copied"), streaming: false, muted: false };
        page(ui, PREVIEW_WIDTH, 0.0, |ui| _ = markdown.show(ui, &look));
    }

    fn footer_ui(&mut self, ui: &mut Ui, caption: &str, can_preview: bool) {
        self.tokens.follow(ui.ctx(), self.editor.revision(), || {
            let text = self.editor.text().to_owned();
            move || plenum_skills::tokens(&text)
        });
        let rest = &mut sides(ui, height::ROW, |ui| {
            let label = t!("skill-editor-preview");
            self.is_previewed ^=
                can_preview && Button::plain(&label).icon(icons::EYE).selected(self.is_previewed).clicked(ui);
        });
        line(
            rest,
            Type::Caption,
            self.tokens.get().map_or_else(|| caption.to_owned(), |count| with_tokens(caption, *count)),
        );
    }
}

pub fn with_tokens(path: &str, count: u64) -> String {
    t!("skill-editor-tokens", path = path, count = count)
}
