//! A view of Markdown that grows while it is read.
//!
//! A frame costs what is in view and what has just arrived, however long the text is. The text is untrusted: HTML stays
//! text, nothing is fetched, and only web and mail addresses open.

mod block;
mod document;
mod find;
mod formulas;
mod gaps;
mod layout;
mod links;
mod paint;
mod parse;
mod selection;
mod table;
mod viewport;

use std::sync::atomic::{AtomicU64, Ordering};

use egui::accesskit::Role;
use egui::{CursorIcon, Id, Rangef, Response, Sense, Ui, Vec2, vec2};

use self::document::Document;
use self::find::Finder;
use self::layout::Page;
pub use self::links::{first_address, openable};
use self::paint::{Canvas, Copied};
use self::selection::Selection;
use self::viewport::Viewport;
use crate::theme::space;
use crate::{controls, list};

const MIN_WIDTH: f32 = 64.0;
/// A growing block is laid out whole, so it sits out a frame for each so many bytes that it has.
const BYTES_FOR_A_FRAME: usize = 768;
const MOST_SECONDS_BEHIND: f64 = 0.1;

pub struct Look<'a> {
    /// The name of a listing's copy button.
    pub copy_code: &'a str,
    /// Its name just after it was used.
    pub copied: &'a str,
    /// Draws a caret after the text.
    pub streaming: bool,
    /// Draws smaller and fainter, for reasoning.
    pub muted: bool,
}

/// A text with its layout and selection, to be shown in one place at a time.
pub struct Markdown {
    id: Id,
    /// Views that were made one after another take their turns in different frames.
    number: u64,
    caught_up_at: f64,
    document: Document,
    viewport: Viewport,
    selection: Selection,
    finder: Finder,
    copied: Option<Copied>,
}

impl Default for Markdown {
    fn default() -> Self {
        static VIEWS: AtomicU64 = AtomicU64::new(0);
        let number = VIEWS.fetch_add(1, Ordering::Relaxed);
        Self {
            id: Id::new(("markdown", number)),
            number,
            caught_up_at: f64::NEG_INFINITY,
            document: Document::default(),
            viewport: Viewport::default(),
            selection: Selection::default(),
            finder: Finder::default(),
            copied: None,
        }
    }
}

impl Markdown {
    pub fn new(text: &str) -> Self {
        Self::read(Document::default(), text)
    }

    /// Shows a person's own text, or a file's, exactly as it is.
    pub fn plain(text: &str) -> Self {
        Self::read(Document::plain(), text)
    }

    fn read(document: Document, text: &str) -> Self {
        let mut markdown = Self { document, ..Self::default() };
        markdown.push(text);
        markdown.refresh();
        markdown
    }

    pub fn push(&mut self, more: &str) {
        self.document.push(more);
    }

    pub fn source(&self) -> &str {
        self.document.source()
    }

    /// Highlights `needle`, in any case, and counts its matches up to 100,000. An empty one clears them.
    ///
    /// A formula is searched by its LaTeX. Asking for the same again costs nothing.
    pub fn find(&mut self, needle: &str) -> usize {
        self.refresh();
        self.finder.look_for(needle, self.document.blocks())
    }

    /// Marks one match as the current one. The surrounding `ScrollArea` goes to it when the index or the needle has
    /// changed, so this may be called every frame. To go to the same match again, pass `None` first.
    pub fn reveal(&mut self, index: Option<usize>) {
        self.finder.set_current(index);
    }

    /// Fills the available width, allocates the whole height, and draws what is inside the clip rectangle.
    ///
    /// Give the surrounding `ScrollArea` `.animated(false)`. Otherwise the wheel cancels the small corrections that keep
    /// the text still when a guessed height above it turns out wrong.
    pub fn show(&mut self, ui: &mut Ui, look: &Look) -> Response {
        self.show_offering(ui, look, None).0
    }

    /// The same, with a second button on each listing, given by its icon and name. Returns the listing if it was pressed.
    pub fn show_offering(
        &mut self,
        ui: &mut Ui,
        look: &Look,
        offer: Option<(&str, &str)>,
    ) -> (Response, Option<String>) {
        self.catch_up(ui, look.streaming);
        let blocks = self.document.blocks();
        let width = ui.available_width().floor().max(MIN_WIDTH);
        let page = Page { width, dark: ui.visuals().dark_mode, muted: look.muted };
        let (clip, top) = (ui.clip_rect(), ui.available_rect_before_wrap().top());
        let expected_height = self.viewport.height();
        let shift = self.viewport.arrange(ui, blocks, page, Rangef::new(clip.top() - top, clip.bottom() - top));
        self.viewport.request_highlights(ui.ctx(), blocks, look.streaming);
        if shift.abs() > 0.1 {
            list::make_up_for_growth(ui, shift);
        } else if !look.streaming && (self.viewport.height() - expected_height).abs() > 0.5 {
            // A scroll area that sticks to its end catches up only in the next frame.
            ui.request_repaint();
        }

        // Until the scroll takes effect, this frame is drawn as if it had.
        let least_height = if look.streaming { page.body().line_height() } else { 0.0 };
        let (_, rect) = ui.allocate_space(vec2(width, (self.viewport.height() - shift).max(least_height)));
        let origin = rect.min - shift * Vec2::Y;
        let response = ui.interact(rect, self.id, self.sense(ui)).on_hover_cursor(CursorIcon::Text);
        let has_screen_reader =
            ui.ctx().accesskit_node_builder(self.id, |node| node.set_role(Role::Document)).is_some();

        let placed = self.viewport.placed(blocks);
        self.selection.update(ui, &response, blocks, &placed, origin);
        self.finder.scroll_to_current(ui, &placed, origin.y, |block| self.viewport.top(block));
        let canvas =
            Canvas { ui, id: self.id, look, page, blocks, finder: &self.finder, origin, has_screen_reader, offer };
        let taken = canvas.draw(&placed, self.selection.range().as_ref(), &mut self.copied);
        if response.has_focus() {
            list::page_with_keys(ui);
            if !self.selection.focused_by_pointer {
                let ring = rect.expand(space::XS);
                let ring = if ring.intersects(clip) { ring.intersect(clip) } else { ring };
                controls::focus_ring(ui, &response.clone().with_new_rect(ring));
            }
        }
        (response, taken)
    }

    fn catch_up(&mut self, ui: &Ui, is_streaming: bool) {
        let (now, frame) = (ui.input(|input| input.time), ui.ctx().cumulative_frame_nr());
        let frames = 1 + self.document.growing_bytes().unwrap_or_default() / BYTES_FOR_A_FRAME;
        let patience = self.caught_up_at + MOST_SECONDS_BEHIND - now;
        if is_streaming && patience > 0.0 && !(frame + self.number).is_multiple_of(frames as u64) {
            ui.ctx().request_repaint_after_secs(patience as f32);
        } else {
            self.caught_up_at = now;
            self.refresh();
        }
    }

    fn refresh(&mut self) {
        if let Some(first_changed) = self.document.refresh() {
            self.viewport.replace_from(self.document.blocks(), first_changed);
            self.finder.search_from(self.document.blocks(), first_changed);
        }
    }

    fn sense(&self, ui: &Ui) -> Sense {
        if self.document.blocks().is_empty() {
            Sense::hover()
        } else if ui.input(|input| input.any_touches()) {
            // A finger that drags means to scroll.
            Sense::click()
        } else {
            Sense::click_and_drag()
        }
    }
}

#[cfg(test)]
mod tests {
    use egui::{Context, RawInput};

    use super::*;

    #[test]
    fn a_long_growing_block_sits_out_frames_but_is_never_long_behind() {
        let (ctx, mut markdown) = (Context::default(), Markdown::new(&"a".repeat(2400)));
        crate::theme::install(&ctx);
        let mut is_behind_after = |time, streaming| {
            markdown.push("b");
            let look = Look { copy_code: "", copied: "", streaming, muted: false };
            let input = RawInput { time: Some(time), ..Default::default() };
            ctx.run_ui(input, |ui| drop(markdown.show(ui, &look))).textures_delta.clear();
            markdown.document.growing_bytes().is_some()
        };
        assert!(!is_behind_after(0.0, true));
        assert_eq!((0..8).filter(|_| is_behind_after(0.01, true)).count(), 6);
        assert!((0..4).all(|_| !is_behind_after(0.01, false)));
        assert!((1..5).all(|second| !is_behind_after(second.into(), true)));
    }
}
