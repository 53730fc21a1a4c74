//! Something that is worked out from the draft on another thread, so that typing never waits for it.

use egui::Context;

use crate::background::Background;

/// While typing goes on, it is worked out no more often than this.
const SECONDS_BETWEEN: f64 = 0.15;

/// The last value stays until the next one is there.
pub struct Derived<Source, T> {
    made: Option<(Source, T)>,
    making: Option<Background<(Source, T)>>,
    next_at: f64,
}

impl<Source, T> Default for Derived<Source, T> {
    fn default() -> Self {
        Self { made: None, making: None, next_at: 0.0 }
    }
}

impl<Source: PartialEq + Send + 'static, T: Send + 'static> Derived<Source, T> {
    pub fn get(&self) -> Option<&T> {
        self.made.as_ref().map(|(_, value)| value)
    }

    pub fn get_mut(&mut self) -> Option<&mut T> {
        self.made.as_mut().map(|(_, value)| value)
    }

    /// Returns whether the value is that of `source`. `prepare` takes what the work needs, and only when it starts.
    pub fn follow<Work>(&mut self, ctx: &Context, source: Source, prepare: impl FnOnce() -> Work) -> bool
    where
        Work: FnOnce() -> T + Send + 'static,
    {
        if let Some(made) = self.making.as_mut().and_then(Background::take) {
            self.making = None;
            // Freeing a long comparison takes milliseconds.
            let outdated = self.made.replace(made);
            std::thread::spawn(move || drop(outdated));
        }
        let is_current = self.made.as_ref().is_some_and(|(made_from, _)| *made_from == source);
        if !is_current && self.making.is_none() {
            let now = ctx.input(|input| input.time);
            if now < self.next_at {
                ctx.request_repaint_after_secs((self.next_at - now) as f32);
            } else {
                let work = prepare();
                self.making = Some(Background::start(ctx, move || {
                    plenum_platform::graphics::give_way_to_frames();
                    (source, work())
                }));
                self.next_at = now + SECONDS_BETWEEN;
            }
        }
        is_current
    }
}
