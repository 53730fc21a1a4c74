//! One terminal's tab: its bar, its search, its screen and how it ended.

use std::{sync::mpsc::Receiver, time::Duration};

use egui::{Align, Context, Id, Key, Layout, Modifiers, Popup, SetOpenCommand, Ui, ViewportCommand, vec2};
use plenum_protocol::RunKind;
use plenum_terminal::{Ending, Excerpt, Found, Launch, Status, Terminal, View};
use plenum_widgets::{
    controls::{Button, Mark, Row, Type, divider, icon_text, line, menu, menu_item, region, sides, text},
    fonts, icons,
    theme::{Palette, height, space},
};

use super::{TerminalId, dialogs, folder_name, home, sending, start_agent};
use crate::{action::Action, background::Background, controls::find_bar, panels::Tab, shared::Shared};

const BAR_HEIGHT: f32 = height::ROW + space::S;
/// How long code waits for a new shell to say that it knows pastes from typing.
const PROMPT_PATIENCE_SECS: f64 = 3.0;

#[derive(Default)]
struct Search {
    needle: String,
    wants_focus: bool,
    found: Found,
}

pub struct TerminalPanel {
    pub(super) terminal: Terminal,
    /// Code that waits to be put at the prompt.
    pub(super) insertion: Option<String>,
    id: TerminalId,
    view: View,
    search: Option<Search>,
    started_secs: f64,
    was_shown: bool,
    had_menu: bool,
    jobs: Background<Vec<String>>,
    sending: Option<(Receiver<String>, RunKind)>,
}

impl TerminalPanel {
    pub(super) fn start(ctx: &Context, id: TerminalId, launch: Launch) -> Self {
        Self {
            terminal: Terminal::start(ctx, launch),
            insertion: None,
            id,
            view: View::default(),
            search: None,
            started_secs: ctx.input(|input| input.time),
            was_shown: false,
            had_menu: false,
            jobs: Background::default(),
            sending: None,
        }
    }

    pub(super) fn title(&self) -> String {
        let Status { title, program, folder, ending, at_prompt } = self.terminal.status();
        let program = program
            .filter(|_| at_prompt || ending.is_none())
            .or_else(|| self.terminal.launch().program().map(str::to_owned));
        let title = title
            .unwrap_or_else(|| format!("{} · {}", program.unwrap_or_else(|| t!("terminal")), folder_name(&folder)));
        match ending {
            Some(Ending::Code(code)) => format!("[{code}] {title}"),
            _ => title,
        }
    }

    pub(super) fn is_at_prompt(&self) -> bool {
        let status = self.terminal.status();
        status.at_prompt && status.ending.is_none()
    }

    pub(super) fn focus(&mut self, ctx: &Context) {
        if !self.search.as_ref().is_some_and(|search| search.wants_focus) {
            self.view.focus();
            ctx.request_repaint();
        }
    }

    pub(super) fn open_search(&mut self) {
        self.search.get_or_insert_default().wants_focus = true;
    }

    pub(super) fn begin_closing(&mut self, ctx: &Context) {
        self.jobs = Background::start(ctx, self.terminal.job_finder());
    }

    pub(super) fn begin_sending(&mut self, part: Excerpt, kind: RunKind) {
        self.sending = Some((self.terminal.excerpt(part), kind));
    }

    /// Takes in what was awaited. It runs for hidden tabs too.
    pub(super) fn keep_up(&mut self, ctx: &Context, shared: &mut Shared) {
        let (id, errands) = (self.id, shared.errands.len());
        if !std::mem::take(&mut self.was_shown) {
            self.view.hide(&self.terminal);
        }
        match self.jobs.take() {
            Some(jobs) if jobs.is_empty() => shared.later(move |studio, _| studio.dock.close(Tab::Terminal(id))),
            Some(jobs) => shared.open_dialog(dialogs::before_closing(id, &jobs)),
            None => {}
        }
        if let Some((text, kind)) = self.sending.as_ref().and_then(|(text, kind)| Some((text.try_recv().ok()?, *kind)))
        {
            self.sending = None;
            shared.later(move |studio, ctx| studio.quote(ctx, kind, &text));
        }
        let is_ready = |_: &mut String| {
            self.terminal.brackets_pastes() || ctx.input(|input| input.time) - self.started_secs > PROMPT_PATIENCE_SECS
        };
        match self.insertion.take_if(is_ready) {
            Some(code) if self.terminal.would_run(&code) => shared.open_dialog(dialogs::before_paste(id, code)),
            Some(code) => self.terminal.paste(&code),
            None if self.insertion.is_some() => ctx.request_repaint_after(Duration::from_millis(100)),
            None => {}
        }
        if shared.errands.len() > errands {
            ctx.request_repaint();
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, shared: &mut Shared, font_size: &mut f32) {
        let (status, mut room) = (self.terminal.status(), ui.available_rect_before_wrap());
        self.was_shown = true;
        let strip = |ui: &mut Ui, rect: egui::Rect, edge: f32| {
            ui.painter().hline(rect.x_range(), edge, Palette::of(ui).divider());
            region(ui, rect.shrink2(vec2(space::S, space::XS)), Layout::top_down(Align::Min))
        };
        let bar;
        (bar, room) = room.split_top_bottom_at_y(room.top() + BAR_HEIGHT);
        let bar = &mut strip(ui, bar, bar.bottom() - 0.5);
        let mut has_menu = false;
        if self.search.is_some() {
            self.search_ui(bar);
        } else {
            has_menu = self.bar_ui(bar, shared, &status);
        }
        let footer = status.ending.as_ref().map(|ending| {
            let footer;
            (room, footer) = room.split_top_bottom_at_y(room.bottom() - BAR_HEIGHT);
            (ending, footer)
        });

        let inner = &mut region(ui, room, Layout::top_down(Align::Min));
        let shown = self.view.show(inner, Id::new(self.id), &self.terminal, &t!("terminal"), font_size);
        if let Some(search) = &mut self.search
            && std::mem::replace(&mut search.found, shown.found.unwrap_or_default()) != search.found
        {
            ui.request_repaint();
        }
        if shown.wants_search {
            self.act(shared, Action::FindInTerminal);
        }
        if let Some(pasted) = shown.held_paste.filter(|_| status.ending.is_none()) {
            shared.open_dialog(dialogs::before_paste(self.id, pasted));
        }
        let popup =
            Popup::context_menu(&shown.response).open_memory(shown.wants_menu.then_some(SetOpenCommand::Bool(true)));
        let menu_id = popup.get_id();
        menu(popup, |ui| self.menu_ui(ui, shared));
        if let Some(link) = shown.link {
            let key = ui.ctx().format_modifiers(Modifiers::COMMAND);
            shown.response.on_hover_ui_at_pointer(|ui| {
                text(ui, Type::Body, &*link);
                text(ui, Type::Caption, t!("terminal-link-hint", key = key));
            });
        }
        // An open menu has the keyboard, so that Escape and the arrows do not reach the program.
        has_menu |= Popup::is_id_open(ui.ctx(), menu_id);
        if has_menu {
            ui.memory_mut(|memory| memory.surrender_focus(Id::new(self.id)));
        } else if self.had_menu {
            shared.later(|studio, _| studio.panels.terminals.refocus());
        }
        self.had_menu = has_menu;
        if let Some((ending, footer)) = footer {
            self.ending_ui(&mut strip(ui, footer, footer.top() + 0.5), shared, ending, &status);
        }
    }

    /// On this terminal, which need not be the current tab.
    fn act(&self, shared: &mut Shared, action: Action) {
        let tab = Tab::Terminal(self.id);
        shared.later(move |studio, ctx| {
            studio.open(tab);
            studio.perform(ctx, action);
        });
    }

    /// Returns whether one of its menus is open.
    fn bar_ui(&mut self, ui: &mut Ui, shared: &mut Shared, status: &Status) -> bool {
        let mut has_menu = false;
        let rest = &mut sides(ui, height::ROW, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            for action in [Action::NewTerminal, Action::NewTerminalIn, Action::FindInTerminal] {
                if Button::icon_only(action.icon(), &action.label()).clicked(ui) {
                    self.act(shared, action);
                }
            }
            let send = Button::icon_only(icons::PAPER_PLANE_TILT, &t!("terminal-send")).show(ui);
            menu(Popup::menu(&send), |ui| self.sending_ui(ui, shared));
            let start = Button::icon_only(icons::ROBOT, &t!("terminal-start-agent")).show(ui);
            menu(Popup::menu(&start), |ui| agents_ui(ui, shared));
            has_menu =
                [send, start].iter().any(|button| Popup::is_id_open(ui.ctx(), Popup::default_response_id(button)));
        });
        let folder = status.folder.display().to_string();
        fonts::cover(rest.ctx(), &folder);
        if let Some(name) = shared.link.gateway() {
            plenum_widgets::controls::tag(rest, &t!("remote-terminal-is-local", name = name));
        }
        line(rest, Type::Faint, folder);
        has_menu
    }

    fn search_ui(&mut self, ui: &mut Ui) {
        let Some(search) = &mut self.search else { return };
        let Found { number, count } = search.found;
        let bar = find_bar(ui, &mut search.needle, &mut search.wants_focus, number, count, false);
        if bar.is_changed {
            self.terminal.find(&search.needle);
        }
        bar.downwards.inspect(|downwards| self.terminal.find_next(!downwards));
        if bar.is_closed {
            self.search = None;
            self.terminal.find("");
            self.focus(ui.ctx());
        }
    }

    fn menu_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let keys = |key| {
            let held = if ui.ctx().os().is_mac() { Modifiers::COMMAND } else { Modifiers::CTRL | Modifiers::SHIFT };
            ui.ctx().format_shortcut(&egui::KeyboardShortcut::new(held, key))
        };
        let [copy, paste, find] = [Key::C, Key::V, Key::F].map(keys);
        if menu_item(
            ui,
            Row::new(&t!("copy")).icon(ui, icons::COPY).detail(&copy).enabled(self.terminal.has_selection()),
        ) {
            self.terminal.copy_selection();
        }
        if menu_item(ui, Row::new(&t!("terminal-paste")).icon(ui, icons::CLIPBOARD_TEXT).detail(&paste)) {
            ui.send_viewport_cmd(ViewportCommand::RequestPaste);
        }
        let search = Action::FindInTerminal;
        if menu_item(ui, Row::new(&search.label()).icon(ui, search.icon()).detail(&find)) {
            self.act(shared, search);
        }
        divider(ui);
        self.sending_ui(ui, shared);
    }

    fn sending_ui(&self, ui: &mut Ui, shared: &mut Shared) {
        for (action, (part, _)) in Action::ON_TERMINAL.iter().filter_map(|action| Some((*action, sending(*action)?))) {
            if action.menu_item(ui, part == Excerpt::LastOutput || self.terminal.has_selection()) {
                self.act(shared, action);
            }
        }
    }

    fn ending_ui(&mut self, ui: &mut Ui, shared: &mut Shared, ending: &Ending, status: &Status) {
        let (palette, launch) = (Palette::of(ui), self.terminal.launch().clone());
        let name = launch.command.first().cloned().unwrap_or_else(|| t!("terminal"));
        let message = match ending {
            Ending::Code(code) => t!("terminal-exited", code = code.to_string()),
            Ending::Killed(detail) => t!("terminal-killed", detail = detail),
            Ending::NoFolder(detail) => dialogs::no_folder(&status.folder, detail),
            Ending::NotFound => t!("terminal-not-found", name = name),
            Ending::NotStarted(detail) => t!("terminal-not-started", detail = detail),
        };
        // A shell goes on where it was, and a command starts where it did.
        let (again, folder) = match ending {
            Ending::NoFolder(_) if launch.is_shell() => (t!("terminal-open-at-home"), home()),
            _ if launch.is_shell() => (t!("terminal-start-again"), status.folder.clone()),
            _ => (t!("terminal-start-again"), launch.folder.clone()),
        };
        let rest = &mut sides(ui, height::ROW, |ui| {
            if Button::outlined(&t!("close")).clicked(ui) {
                self.begin_closing(ui.ctx());
            }
            if Button::outlined(&again).clicked(ui) {
                *self = Self::start(ui.ctx(), self.id, Launch { folder, ..launch });
                let tab = Tab::Terminal(self.id);
                shared.later(move |studio, _| studio.open(tab));
            }
        });
        let (icon, color) = match ending {
            Ending::Code(0) => (icons::CHECK_CIRCLE, palette.success),
            _ => (icons::WARNING_CIRCLE, palette.danger),
        };
        icon_text(rest, Mark::Icon(icon, color), Type::Body, color, &message).on_hover_text(message);
    }
}

fn agents_ui(ui: &mut Ui, shared: &mut Shared) {
    let mut programs = shared.mirror.scan.programs.clone();
    programs.retain(|program| program.interactive.is_some());
    for program in &programs {
        if menu_item(ui, Row::new(&program.name).icon(ui, icons::TERMINAL)) {
            start_agent(shared, program);
        }
    }
    if programs.is_empty() {
        menu_item(ui, Row::new(&t!("terminal-no-agents")).enabled(false));
    }
    divider(ui);
    if Action::Scan.menu_item(ui, true) {
        shared.act(Action::Scan);
    }
}
