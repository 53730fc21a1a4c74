//! What only a real window has: its place, the tray, notifications, later launches and inspection.

use std::{
    net::Ipv4Addr,
    sync::{LazyLock, mpsc},
};

use egui::{Context, Id, Rect, UserAttentionType, ViewportCommand, pos2, vec2};
use plenum_platform::{
    instance::Instance,
    notification,
    signal::Listener,
    tray::{Look, Tray, TrayEvent},
};
use plenum_widgets::theme::DARK;

use super::{Choices, place::PlaceKeeper};
use crate::{Opening, Studio, action::Action, panels::Tab, shell::rail::window_icon};

static QUITTING: LazyLock<Id> = LazyLock::new(|| Id::new("quitting"));

/// Unlike the window's own close button, this asks nothing and never leaves Plenum in the tray. Any thread may call it.
pub fn quit(ctx: &Context) {
    ctx.data_mut(|data| data.insert_temp(*QUITTING, true));
    ctx.send_viewport_cmd(ViewportCommand::Close);
}

/// Only ever on loopback, since it takes no key.
pub fn serve_inspection(ctx: &Context, port: u16) -> std::io::Result<()> {
    ctx.add_plugin(egui_inspection::InspectionPlugin::new(Some("Plenum".into())));
    egui_inspection::serve(ctx, &format!("{}:{port}", Ipv4Addr::LOCALHOST))
}

enum Call {
    Open(Opening),
    Reveal(Tab),
    Tray(TrayEvent),
}

#[derive(Clone)]
struct Caller(mpsc::Sender<Call>, Context);

impl Caller {
    fn call(&self, call: Call) {
        if self.0.send(call).is_ok() {
            self.1.request_repaint();
        }
    }
}

/// All that the tray's look follows from.
#[derive(PartialEq)]
struct TrayState {
    status: String,
    is_busy: bool,
    needs_attention: bool,
    can_lock: bool,
}

pub struct Host {
    /// First, so that a launch during the end is not taken and then lost.
    _launches: Option<Listener>,
    place: PlaceKeeper,
    caller: Caller,
    calls: mpsc::Receiver<Call>,
    tray: Option<(Tray, TrayState)>,
    is_hidden: bool,
}

impl Host {
    pub fn new(creation: &eframe::CreationContext, place: PlaceKeeper, instance: Option<&Instance>) -> Self {
        let (sender, calls) = mpsc::channel();
        let caller = Caller(sender, creation.egui_ctx.clone());
        let monitors = creation.winit_window().into_iter().flat_map(|window| window.available_monitors());
        let screens = Vec::from_iter(monitors.map(|monitor| {
            let (corner, size) = (monitor.position().cast(), monitor.size().cast());
            Rect::from_min_size(pos2(corner.x, corner.y), vec2(size.width, size.height)) / monitor.scale_factor() as f32
        }));
        place.settle(&creation.egui_ctx, &screens);
        let on_launch = caller.clone();
        // What a newer Plenum asks for may be unknown here, and then only brings the window to the front.
        let deliver = move |message: Vec<u8>| {
            on_launch.call(Call::Open(serde_json::from_slice(&message).unwrap_or(Opening::AsLeft)));
        };
        // Without a listener, it is the later launch that reports the failure.
        let _launches = instance.and_then(|instance| instance.listen(deliver).ok());
        Self { _launches, place, caller, calls, tray: None, is_hidden: false }
    }

    pub fn serve(&mut self, studio: &mut Studio, ctx: &Context, frame: &eframe::Frame) {
        while let Ok(call) = self.calls.try_recv() {
            self.answer(call, studio, ctx);
        }
        let choices = Choices::of(&studio.shared);
        if studio.is_ready() {
            self.keep_tray(studio, choices);
        }
        let (is_closing, has_focus) = ctx.input(|input| (input.viewport().close_requested(), input.viewport().focused));
        let is_in_tray = studio.shared.desktop.is_in_tray;
        let may_stay = is_closing && ctx.data(|data| data.get_temp::<bool>(*QUITTING)).is_none();
        if may_stay && choices.keeps_running && is_in_tray {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            // Wayland cannot hide a window, nor tell whether it is visible.
            let can_hide = frame.winit_window().is_some_and(|window| window.is_visible().is_some());
            ctx.send_viewport_cmd(if can_hide {
                ViewportCommand::Visible(false)
            } else {
                ViewportCommand::Minimized(true)
            });
            self.is_hidden = can_hide;
        } else if may_stay && studio.panels.terminals.is_any_started() {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            studio.begin_quitting(ctx);
        } else if std::mem::take(&mut studio.shared.desktop.wants_front) || self.is_hidden && !is_in_tray {
            // Without a tray, nothing else could bring it back.
            self.raise(ctx);
        } else if !self.is_hidden {
            self.place.follow(ctx);
        }
        if let Some(news) = studio.take_notification(ctx, !self.is_hidden && has_focus != Some(false)) {
            let caller = self.caller.clone();
            notification::show(&news.title, &news.body, t!("tray-show"), move || caller.call(Call::Reveal(news.tab)));
        }
    }

    fn answer(&mut self, call: Call, studio: &mut Studio, ctx: &Context) {
        match call {
            Call::Open(opening) => studio.hand_over(opening),
            Call::Reveal(tab) => studio.shared.later(move |studio, _| studio.open(tab)),
            Call::Tray(TrayEvent::Shown(is_shown)) => {
                return studio.shared.desktop.is_in_tray = is_shown && self.tray.is_some();
            }
            Call::Tray(TrayEvent::Clicked) => {}
            Call::Tray(TrayEvent::Chosen(place)) => {
                match tray_actions(studio.shared.desktop.settings.lock.is_some()).nth(place).flatten() {
                    Some(Action::GoToInbox) => studio.hand_over(Opening::Tab(Tab::Inbox)),
                    Some(action) => return studio.perform(ctx, action),
                    None => {}
                }
            }
        }
        self.raise(ctx);
    }

    fn raise(&mut self, ctx: &Context) {
        if std::mem::take(&mut self.is_hidden) {
            ctx.send_viewport_cmd(ViewportCommand::Visible(true));
            self.place.put_back(ctx);
        }
        ctx.send_viewport_cmd(ViewportCommand::Minimized(false));
        // For desktops that let no window take the focus.
        ctx.send_viewport_cmd(ViewportCommand::RequestUserAttention(UserAttentionType::Informational));
        ctx.send_viewport_cmd(ViewportCommand::Focus);
    }

    fn keep_tray(&mut self, studio: &mut Studio, choices: Choices) {
        let (mirror, desktop) = (&studio.shared.mirror, &mut studio.shared.desktop);
        if !choices.has_tray {
            (self.tray, desktop.is_in_tray) = (None, false);
            return;
        }
        let running = mirror.running.len() + mirror.evaluations.calls_under_way();
        let (running, waiting) = match desktop.lock.is_shut() {
            true => (0, 0),
            false => (running.max(mirror.library.running.len()), mirror.inbox.items.len()),
        };
        let status = match (running, waiting) {
            _ if desktop.lock.is_shut() => t!("lock-title"),
            (0, 0) => t!("nothing-running"),
            (_, 0) => t!("tray-running", running = running),
            (0, _) => t!("tray-waiting", waiting = waiting),
            _ => t!("tray-both", running = running, waiting = waiting),
        };
        let can_lock = desktop.settings.lock.is_some();
        let state = TrayState { status, is_busy: running > 0, needs_attention: waiting > 0, can_lock };
        match &mut self.tray {
            Some((_, shown)) if *shown == state => {}
            Some((tray, shown)) => {
                tray.change(state.look());
                *shown = state;
            }
            None => {
                let caller = self.caller.clone();
                self.tray = Some((Tray::start(state.look(), move |event| caller.call(Call::Tray(event))), state));
            }
        }
    }
}

/// `None` only shows the window.
fn tray_actions(can_lock: bool) -> impl Iterator<Item = Option<Action>> {
    let lock = can_lock.then_some(Some(Action::Lock));
    [None, Some(Action::GoToInbox)].into_iter().chain(lock).chain([Some(Action::Quit)])
}

impl TrayState {
    fn look(&self) -> Look {
        let color = match self {
            Self { needs_attention: true, .. } => DARK.warning,
            Self { is_busy: true, .. } => DARK.accent,
            // It shows on light panels and on dark ones.
            _ => DARK.border_control,
        };
        let mut icon = window_icon().rgba;
        icon.as_chunks_mut::<4>().0.iter_mut().for_each(|pixel| pixel[..3].copy_from_slice(&color.to_array()[..3]));
        let entries = tray_actions(self.can_lock).map(|action| action.map_or_else(|| t!("tray-show"), Action::label));
        Look { status: self.status.clone(), needs_attention: self.needs_attention, entries: entries.collect(), icon }
    }
}
