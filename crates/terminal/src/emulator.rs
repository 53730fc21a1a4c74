//! The thread that owns the grid: it parses output, answers queries, and publishes what is visible.

mod guard;
mod text;

use std::{
    cell::RefCell,
    path::PathBuf,
    rc::Rc,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use alacritty_terminal::{
    Term,
    event::{Event, EventListener, WindowSize},
    grid::Scroll,
    term::{ClipboardType, Config, Osc52, TermMode, test::TermSize},
    vte::ansi::{Processor, Rgb},
};
use egui::Context;

pub use self::text::{Excerpt, Found};
use self::{guard::Guard, text::Search};
use crate::{
    colors::Colors,
    pty::FIRST_SIZE,
    screen::Screen,
    terminal::{Shared, Status, repaint},
};

const SCROLLBACK_LINES: usize = 10_000;
const SLICE_BYTES: usize = 16 << 10;
/// Answers are dropped while this much input is unread, since a program can ask without end and never listen.
const MAX_UNREAD_BYTES: usize = 64 << 10;

const FRAME: Duration = Duration::from_millis(12);
/// This much between two pictures is more than anybody reads, and drawing it would only slow the program.
const FLOOD_BYTES: usize = 128 << 10;
const FLOOD_FRAME: Duration = Duration::from_millis(250);
/// A flood has ended after this much silence.
const QUIET: Duration = Duration::from_millis(40);
/// Waking for each read of a flood costs more than parsing it.
const GATHERING: Duration = Duration::from_millis(2);

#[derive(Clone, Default)]
pub struct Effects(Rc<RefCell<Vec<Event>>>);

impl EventListener for Effects {
    fn send_event(&self, event: Event) {
        self.0.borrow_mut().push(event);
    }
}

/// The job that has the keyboard, and the first program's folder.
pub struct Front {
    pub id: u32,
    pub program: Option<String>,
    pub at_prompt: bool,
    pub folder: Option<PathBuf>,
}

pub struct Emulator {
    pub ctx: Context,
    pub status: Status,
    shared: Arc<Shared>,
    guard: Guard,
    parser: Processor,
    effects: Effects,
    size: WindowSize,
    search: Option<Search>,
    front_id: Option<u32>,
    /// The title was set since the last Enter and the last look, so a job that came to the front may have set it.
    title_is_fresh: bool,
}

/// Decides when the next picture is made.
struct Pace {
    shown_at: Instant,
    output_at: Instant,
    unshown_bytes: usize,
    is_flood: bool,
    is_changed: bool,
}

impl Pace {
    fn take_in(&mut self, bytes: usize) {
        (self.output_at, self.is_changed) = (Instant::now(), true);
        self.unshown_bytes += bytes;
        self.is_flood |= self.unshown_bytes > FLOOD_BYTES;
    }

    fn due(&self) -> Option<Instant> {
        match self.is_flood {
            true => Some((self.shown_at + FLOOD_FRAME).min(self.output_at + QUIET)),
            false => self.is_changed.then(|| self.shown_at + FRAME),
        }
    }

    fn mark_shown(&mut self) {
        self.is_flood &= self.unshown_bytes > FLOOD_BYTES && self.output_at.elapsed() < QUIET;
        // A key press brings a picture too, which must not hold back the one of its echo.
        if self.unshown_bytes > 0 {
            self.shown_at = Instant::now();
        }
        (self.unshown_bytes, self.is_changed) = (0, false);
    }
}

impl Emulator {
    pub fn new(ctx: Context, shared: Arc<Shared>, folder: PathBuf) -> Self {
        let config = Config { scrolling_history: SCROLLBACK_LINES, osc52: Osc52::OnlyCopy, ..Config::default() };
        let effects = Effects::default();
        Self {
            ctx,
            status: Status { folder, ..Status::default() },
            shared,
            guard: Guard::new(Term::new(config, &grid_size(FIRST_SIZE), effects.clone())),
            parser: Processor::new(),
            effects,
            size: FIRST_SIZE,
            search: None,
            front_id: None,
            title_is_fresh: false,
        }
    }

    pub fn term(&mut self) -> &mut Term<Effects> {
        &mut self.guard.term
    }

    pub fn run(mut self) {
        let (shared, now, mut output) = (self.shared.clone(), Instant::now(), Vec::new());
        let mut pace = Pace { shown_at: now, output_at: now, unshown_bytes: 0, is_flood: false, is_changed: false };
        loop {
            let held_until = self.parser.sync_timeout().sync_timeout();
            let mut queue = shared.to_emulator.lock();
            if queue.output.is_empty() && queue.requests.is_empty() && !queue.closed {
                match pace.due().into_iter().chain(held_until).min() {
                    Some(due) => _ = shared.has_work.wait_until(&mut queue, due),
                    None => shared.has_work.wait(&mut queue),
                }
            }
            if queue.closed {
                drop(queue);
                return plenum_platform::graphics::give_back((self, output));
            }
            std::mem::swap(&mut queue.output, &mut output);
            let requests = std::mem::take(&mut queue.requests);
            drop(queue);
            shared.has_room.notify_one();

            pace.is_changed |= !requests.is_empty();
            requests.into_iter().for_each(|request| request(&mut self));
            // A program that asked for its update to be held back may never say that it is complete.
            if held_until.is_some_and(|due| due <= Instant::now()) {
                self.parser.stop_sync(&mut self.guard);
                self.guard.flush();
                self.carry_out_effects();
                pace.is_changed = true;
            }
            if !output.is_empty() {
                self.parse(&output);
                pace.take_in(output.len());
            }
            if pace.due().is_some_and(|due| due <= Instant::now()) {
                self.publish();
                pace.mark_shown();
            }
            if pace.is_flood && output.len() < FLOOD_BYTES {
                thread::sleep(GATHERING);
            }
            output.clear();
        }
    }

    pub fn parse(&mut self, output: &[u8]) {
        for slice in output.chunks(SLICE_BYTES) {
            self.parser.advance(&mut self.guard, slice);
            self.guard.flush();
            if let Some(cancel) = self.guard.cancel_endless_sequence(slice.len()) {
                self.parser.advance(&mut self.guard, cancel);
                self.guard.flush();
            }
            self.carry_out_effects();
        }
    }

    fn carry_out_effects(&mut self) {
        let mut answers = String::new();
        for effect in self.effects.0.take() {
            match effect {
                Event::PtyWrite(text) => answers += &text,
                Event::TextAreaSizeRequest(word) => answers += &word(self.size),
                Event::ColorRequest(index, word) => {
                    let [r, g, b, _] = Colors::new(self.ctx.theme(), self.guard.term.colors()).at(index).to_array();
                    answers += &word(Rgb { r, g, b });
                }
                Event::Title(title) => {
                    self.status.title = Some(title).filter(|title| !title.is_empty());
                    self.title_is_fresh = true;
                }
                Event::ResetTitle => self.status.title = None,
                // Only a program that has the keyboard may replace what was copied.
                Event::ClipboardStore(ClipboardType::Clipboard, text) if self.guard.term.is_focused => self.copy(text),
                _ => {}
            }
        }
        if !answers.is_empty() {
            self.shared.tell_program(|queue| {
                if queue.input.len() < MAX_UNREAD_BYTES {
                    queue.input.extend(answers.as_bytes());
                }
            });
        }
    }

    pub fn screen(&mut self) -> Screen {
        let marked = self.visible_matches();
        let found = self.search.as_ref().map(|search| search.found);
        let mut screen = Screen::of(&self.guard.term, self.ctx.theme(), &marked, found);
        if self.status.ending.is_some() {
            (screen.cursor, screen.mode) = (None, TermMode::NONE);
        }
        screen
    }

    fn publish(&mut self) {
        // Scrolling leaves effects too.
        self.carry_out_effects();
        let screen = Arc::new(self.screen());
        let last = self.shared.published.lock().screen.clone();
        let looks_different = screen != last;
        let mut published = self.shared.published.lock();
        let is_needed = published.status != self.status || (looks_different && published.is_watched);
        published.is_watched &= !looks_different;
        published.screen = screen;
        published.status.clone_from(&self.status);
        drop(published);
        if is_needed {
            repaint(&self.ctx);
        }
    }

    pub fn resize(&mut self, size: WindowSize) {
        self.size = size;
        self.term().resize(grid_size(size));
    }

    pub fn follow_typing(&mut self, enters: bool) {
        self.term().selection = None;
        self.term().scroll_display(Scroll::Bottom);
        self.guard.awaits_command |= enters;
        self.title_is_fresh &= !enters;
    }

    pub fn follow_front(&mut self, front: Front) {
        let is_other = self.front_id.replace(front.id).is_some_and(|id| id != front.id);
        if !std::mem::take(&mut self.title_is_fresh) && is_other {
            self.status.title = None;
        }
        (self.status.program, self.status.at_prompt) = (front.program, front.at_prompt);
        if let Some(folder) = front.folder {
            self.status.folder = folder;
        }
    }

    pub fn copy_selection(&mut self) {
        self.copy(self.excerpt(Excerpt::Selection));
    }

    fn copy(&self, text: String) {
        if !text.is_empty() {
            self.ctx.copy_text(text);
            repaint(&self.ctx);
        }
    }
}

fn grid_size(size: WindowSize) -> TermSize {
    TermSize::new(size.num_cols.into(), size.num_lines.into())
}

#[cfg(test)]
mod tests;
