//! Where each tab is, and the ways to move it without a pointer.

use egui::{Context, Event, FocusDirection, Key, Popup, Rect};
use egui_dock::{DockState, Split, TabDestination, TabInsert, TabPath};

use crate::{action::Action, panels::Tab};

/// egui_dock doubles its tree with each level, and a pane this deep is too small to use.
const MAX_SPLIT_DEPTH: u32 = 6;

pub struct Dock {
    pub(super) state: DockState<Tab>,
    /// The tab that its bar was last scrolled to, with the widths that the bar and its button had.
    pub(super) revealed: Option<(Tab, [f32; 2])>,
    /// The current panel takes the keyboard in this frame.
    pub is_entered: bool,
}

impl Default for Dock {
    fn default() -> Self {
        Self::with_tabs(Vec::new())
    }
}

impl Dock {
    fn with_tabs(tabs: Vec<Tab>) -> Self {
        Self { state: DockState::new(tabs), revealed: None, is_entered: false }
    }

    pub fn tabs(&self) -> impl Iterator<Item = Tab> {
        self.state.iter_all_tabs().map(|(_, tab)| *tab)
    }

    pub fn holds(&self, tab: Tab) -> bool {
        self.state.find_tab(&tab).is_some()
    }

    /// The tab in front of the pane that was used last.
    pub fn current(&self) -> Option<Tab> {
        let focused = self.state.focused_leaf().and_then(|path| self.state.leaf(path).ok());
        let leaves = focused.into_iter().chain(self.state.iter_leaves().map(|(_, leaf)| leaf));
        leaves.filter_map(|leaf| leaf.tabs.get(leaf.active.0)).next().copied()
    }

    fn current_path(&self) -> Option<TabPath> {
        self.state.find_tab(&self.current()?)
    }

    /// The other tabs of the current one's pane.
    pub fn beside_current(&self) -> Vec<Tab> {
        let pane = self.current_path().and_then(|path| self.state.leaf(path.node_path()).ok());
        pane.into_iter().flat_map(|pane| &pane.tabs).copied().filter(|tab| Some(*tab) != self.current()).collect()
    }

    /// While nothing has the keyboard, Tab starts in the current panel, and not with the whole rail and sidebar before it.
    pub fn catch_first_tab_key(&mut self, ctx: &Context) {
        let is_tab = |event: &Event| matches!(event, Event::Key { key: Key::Tab, pressed: true, modifiers, .. } if modifiers.is_none());
        self.is_entered = ctx.input(|input| input.events.iter().any(is_tab))
            && ctx.memory(|memory| memory.focused().is_none())
            && !Popup::is_any_open(ctx)
            && self.current().is_some();
        if self.is_entered {
            ctx.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        }
    }

    /// Brings `tab` to the front, adding it if it is not there.
    pub fn open(&mut self, tab: Tab) {
        if !self.holds(tab) {
            self.state.push_to_focused_leaf(tab);
        }
        if let Some(path) = self.state.find_tab(&tab)
            && self.state.set_active_tab(path).is_ok()
        {
            self.state.set_focused_node_and_surface(path.node_path());
        }
    }

    pub fn close(&mut self, tab: Tab) {
        if let Some(path) = self.state.find_tab(&tab) {
            self.state.remove_tab(path);
        }
    }

    /// Makes its terminals those of `other`, and leaves the same tab in front.
    pub fn take_terminals_of(&mut self, other: &Self) {
        let terminals = |dock: &Self| Vec::from_iter(dock.tabs().filter(|tab| tab.terminal().is_some()));
        terminals(self).into_iter().filter(|tab| !other.holds(*tab)).for_each(|tab| self.close(tab));
        let current = self.current();
        let missing = Vec::from_iter(terminals(other).into_iter().filter(|tab| !self.holds(*tab)));
        missing.into_iter().chain(current).for_each(|tab| self.open(tab));
    }

    pub fn cycle(&mut self, step: isize) {
        let tabs: Vec<_> = self.tabs().collect();
        if let Some(position) = tabs.iter().position(|tab| Some(*tab) == self.current()) {
            self.open(tabs[(position + tabs.len()).saturating_add_signed(step) % tabs.len()]);
        }
    }

    pub fn split(&mut self, split: Split) {
        self.move_current(|path| TabDestination::Node(path.node_path(), TabInsert::Split(split)));
    }

    pub fn float(&mut self, window: Rect) {
        let rect = Rect::from_center_size(window.center(), window.size() * 0.66);
        // egui_dock shrinks a window to four fifths as it leaves the dock.
        self.move_current(|_| TabDestination::Window(Rect::from_min_size(rect.min, rect.size() / 0.8)));
    }

    fn move_current(&mut self, destination: impl FnOnce(TabPath) -> TabDestination) {
        if let Some((tab, path)) = self.current().zip(self.current_path()) {
            self.state.move_tab(path, destination(path));
            self.open(tab);
        }
    }

    pub fn unfloat(&mut self) {
        if let Some(tab) = self.current() {
            self.close(tab);
            self.state.push_to_first_leaf(tab);
            self.open(tab);
        }
    }

    /// Gathers every tab in one pane.
    pub fn reset(&mut self) {
        let current = self.current();
        *self = Self::with_tabs(self.tabs().collect());
        self.open(current.unwrap_or(Tab::Welcome));
    }

    /// Why `action` cannot be done to `tab`. Actions that do not concern tabs have no obstacle here.
    pub fn obstacle(&self, tab: Option<Tab>, action: Action) -> Option<String> {
        let path = tab.and_then(|tab| self.state.find_tab(&tab));
        let neighbours = path.and_then(|path| self.state.leaf(path.node_path()).ok()).map_or(0, |leaf| leaf.len());
        let depth = path.map_or(0, |path| (path.node.0 + 1).ilog2());
        let floats = path.map(|path| !path.surface.is_main());
        match action {
            Action::NextTab | Action::PreviousTab if self.tabs().count() < 2 => Some(t!("obstacle-needs-two-tabs")),
            Action::SplitRight | Action::SplitDown | Action::CloseOtherTabs if neighbours < 2 => {
                Some(t!("obstacle-needs-two-tabs"))
            }
            Action::SplitRight | Action::SplitDown if depth >= MAX_SPLIT_DEPTH => Some(t!("obstacle-no-room")),
            Action::FloatTab if floats != Some(false) => Some(t!("obstacle-needs-docked-tab")),
            Action::DockTab if floats != Some(true) => Some(t!("obstacle-needs-floating-tab")),
            Action::CloseTab if path.is_none() => Some(t!("no-tab-open")),
            _ => None,
        }
    }
}
