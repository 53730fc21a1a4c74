//! Draws the dock. egui_dock names nothing for screen readers, so tab buttons and menus are the studio's own.

use egui::{
    Align, Color32, CornerRadius, Id, Layout, Margin, Mesh, Popup, Rect, Response, Shape, Stroke, StrokeKind,
    TextFormat, Ui, UiBuilder, Vec2, WidgetInfo, WidgetText, WidgetType, pos2, text::LayoutJob, vec2,
};
use egui_dock::{DockArea, NodePath, Style, TabInteractionStyle, TabViewer};
use plenum_widgets::{
    controls::{Button, Row, Type, context_popup, divider, focus_ring, menu, menu_item},
    fonts, icons,
    theme::{Palette, height, radius, size, space},
};

use super::dock::Dock;
use crate::{
    action::Action,
    format,
    panels::{self, Panels, Tab},
    shared::Shared,
};

const TAB_ACTIONS: [Action; 7] = [
    Action::SplitRight,
    Action::SplitDown,
    Action::FloatTab,
    Action::DockTab,
    Action::CloseTab,
    Action::CloseOtherTabs,
    Action::ResetLayout,
];
const CORNER_WIDTH: f32 = 68.0;
const CLOSE_SIDE: f32 = 20.0;
const TITLE_CHARACTERS: usize = 28;

/// What a tab's buttons need to know of the dock, which is borrowed while they are drawn.
struct Place {
    tab: Tab,
    pane: NodePath,
    in_front: bool,
    floats: bool,
    possible: [bool; TAB_ACTIONS.len()],
}

struct Viewer<'a> {
    panels: &'a mut Panels,
    shared: &'a mut Shared,
    ctx: egui::Context,
    places: Vec<Place>,
    current: Option<Tab>,
    current_button: Option<Rect>,
    is_entered: bool,
}

impl Dock {
    pub fn show(&mut self, ui: &mut Ui, panels: &mut Panels, shared: &mut Shared) {
        let (palette, rect) = (Palette::of(ui), ui.max_rect());
        let is_empty = self.state.main_surface().num_tabs() == 0;
        ui.painter().rect_stroke(rect, radius::CARD, palette.divider(), StrokeKind::Inside);
        if is_empty {
            empty_ui(&mut ui.new_child(UiBuilder::new()), shared);
        }
        if self.tabs().next().is_none() {
            return;
        }
        let places = self.state.iter_leaves().flat_map(|(path, leaf)| {
            let dock = &*self;
            leaf.tabs.iter().enumerate().map(move |(index, tab)| Place {
                floats: !path.surface.is_main(),
                tab: *tab,
                pane: path,
                in_front: index == leaf.active.0,
                possible: TAB_ACTIONS.map(|action| dock.obstacle(Some(*tab), action).is_none()),
            })
        });
        let mut viewer = Viewer {
            panels,
            shared,
            ctx: ui.ctx().clone(),
            places: places.collect(),
            current: self.current(),
            current_button: None,
            is_entered: std::mem::take(&mut self.is_entered),
        };
        DockArea::new(&mut self.state)
            .style(style(ui))
            .show_close_buttons(false)
            .tab_context_menus(false)
            .show_leaf_collapse_buttons(false)
            .show_leaf_close_all_buttons(false)
            .show_inside(ui, &mut viewer);
        if let Some((tab, button)) = viewer.current.zip(viewer.current_button) {
            self.reveal(ui, tab, button);
        }
    }

    /// Scrolls a crowded tab bar to the tab that came to the front, and again when a new size or language would hide it.
    fn reveal(&mut self, ui: &Ui, tab: Tab, button: Rect) {
        let Some(leaf) = self.state.find_tab(&tab).and_then(|path| self.state.leaf_mut(path.node_path()).ok()) else {
            return;
        };
        let now = Some((tab, [leaf.rect.width().round(), button.width().round()]));
        if std::mem::replace(&mut self.revealed, now) == now {
            return;
        }
        let shift = (leaf.rect.right() - CORNER_WIDTH - button.right()).min(0.0).max(leaf.rect.left() - button.left());
        if shift != 0.0 {
            leaf.scroll += shift;
            ui.ctx().request_repaint();
        }
    }
}

/// The canvas around the dock. The window is cleared to the dock's own colour, since without a GPU, filling the larger
/// part would be most of a frame's cost.
pub fn surround(window: Rect, dock: Rect, palette: &Palette) -> Shape {
    let beside = window.with_min_y(dock.top()).with_max_y(dock.bottom());
    let sides = [
        window.with_max_y(dock.top()),
        window.with_min_y(dock.bottom()),
        beside.with_max_x(dock.left()),
        beside.with_min_x(dock.right()),
    ];
    let corners = Shape::rect_stroke(dock, radius::CARD, (space::XS, palette.canvas), StrokeKind::Outside);
    let mut mesh = Mesh::default();
    // A mesh has no soft edges, which would show as seams.
    sides.into_iter().for_each(|side| mesh.add_colored_rect(side, palette.canvas));
    Shape::Vec(vec![mesh.into(), corners])
}

fn empty_ui(ui: &mut Ui, shared: &mut Shared) {
    panels::notice_page(ui, icons::COLUMNS, &t!("no-tab-open"), &t!("welcome-lead"), |ui| {
        if Button::primary(&Action::NewComparison.label()).named(&t!("start-comparing")).icon(icons::PLUS).clicked(ui) {
            shared.act(Action::NewComparison);
        }
    });
}

impl Viewer<'_> {
    fn place(&self, tab: Tab) -> Option<&Place> {
        self.places.iter().find(|place| place.tab == tab)
    }

    fn act_on(&mut self, tab: Tab, action: Action) {
        self.shared.later(move |studio, ctx| {
            studio.dock.open(tab);
            studio.perform(ctx, action);
        });
    }

    fn menu_ui(&mut self, popup: Popup, tab: Tab) {
        menu(popup, |ui| {
            let possible = self.place(tab).map(|place| place.possible).unwrap_or_default();
            for (action, possible) in TAB_ACTIONS.into_iter().zip(possible) {
                if action.menu_item(ui, possible) {
                    self.act_on(tab, action);
                }
            }
            self.pane_ui(ui, tab);
        });
    }

    /// Lists the tabs that share a bar with `tab`, since a crowded one hides some.
    fn pane_ui(&mut self, ui: &mut Ui, tab: Tab) {
        let pane = self.place(tab).map(|place| place.pane);
        let others = self.places.iter().filter(|place| Some(place.pane) == pane && place.tab != tab);
        for (index, &Place { tab, .. }) in others.enumerate() {
            if index == 0 {
                divider(ui);
            }
            let title = self.panels.title(self.shared, tab);
            if menu_item(ui, Row::new(&title).icon(ui, tab.icon())) {
                self.shared.later(move |studio, _| studio.open(tab));
            }
        }
    }

    /// The buttons at the right end of the tab bar above `body`.
    fn corner_ui(&mut self, body: &Ui, tab: Tab) {
        let top_right = body.max_rect().right_top() - vec2(space::XS, height::TAB);
        let rect = Rect::from_two_pos(top_right, top_right + vec2(-CORNER_WIDTH, height::TAB));
        let builder =
            UiBuilder::new().layer_id(body.layer_id()).max_rect(rect).layout(Layout::right_to_left(Align::Center));
        let ui = &mut Ui::new(self.ctx.clone(), Id::new(("tab corner", tab)), builder);
        ui.spacing_mut().item_spacing.x = 0.0;
        let more = Button::icon_only(icons::DOTS_THREE, &t!("tab-menu")).show(ui);
        self.menu_ui(Popup::menu(&more), tab);
        let split = Action::SplitRight;
        if self.place(tab).is_some_and(|place| place.possible[0])
            && Button::icon_only(split.icon(), &split.label()).clicked(ui)
        {
            self.act_on(tab, split);
        }
    }
}

impl TabViewer for Viewer<'_> {
    type Tab = Tab;

    fn id(&mut self, tab: &mut Tab) -> Id {
        Id::new(*tab)
    }

    fn title(&mut self, tab: &mut Tab) -> WidgetText {
        let title = self.panels.title(self.shared, *tab);
        let shown = format::head(&title, TITLE_CHARACTERS);
        fonts::cover(&self.ctx, shown);
        let format = |font| TextFormat { valign: Align::Center, ..TextFormat::simple(font, Color32::PLACEHOLDER) };
        let mut job = LayoutJob::default();
        job.append(tab.icon(), space::XS, format(fonts::icon(size::ICON)));
        job.append(shown, space::S, format(Type::Body.font()));
        // The last section keeps room for the close button.
        job.append(if shown.len() < title.len() { "…" } else { "" }, 0.0, format(Type::Body.font()));
        job.append(" ", CLOSE_SIDE, format(Type::Body.font()));
        job.into()
    }

    fn on_tab_button(&mut self, tab: &mut Tab, response: &Response) {
        let tab = *tab;
        if response.dragged() {
            return;
        }
        let in_front = self.place(tab).is_some_and(|place| place.in_front);
        let title = self.panels.title(self.shared, tab);
        response.widget_info(|| WidgetInfo::selected(WidgetType::Button, true, in_front, &title));
        self.ctx.accesskit_node_builder(response.id, |node| node.set_role(egui::accesskit::Role::Tab));

        let rect = response.rect;
        if self.current == Some(tab) {
            self.current_button = Some(rect);
        }
        let close = Rect::from_center_size(rect.right_center() - vec2(space::L + 2.0, 0.0), Vec2::splat(CLOSE_SIDE));
        let builder = UiBuilder::new().layer_id(response.layer_id).max_rect(close);
        let ui = &mut Ui::new(self.ctx.clone(), Id::new(("tab button", tab)), builder);
        ui.set_clip_rect(response.interact_rect);
        let palette = Palette::of(ui);
        ui.painter().vline(rect.right() - 0.5, rect.y_range(), palette.divider());
        if in_front {
            let color = if self.current == Some(tab) { palette.accent } else { palette.border_control };
            ui.painter().rect_filled(Rect::from_min_max(pos2(rect.left(), rect.bottom() - 2.0), rect.max), 0, color);
        }
        focus_ring(ui, response);
        let name = t!("close-named", name = &title);
        let offered = in_front || response.contains_pointer();
        if (offered && Button::icon_only(icons::X, &name).side(CLOSE_SIDE).clicked(ui)) || response.middle_clicked() {
            self.shared.later(move |studio, ctx| studio.close_tab(ctx, tab));
        }
        self.menu_ui(context_popup(response), tab);
    }

    fn ui(&mut self, ui: &mut Ui, tab: &mut Tab) {
        self.corner_ui(ui, *tab);
        let bar = ui.max_rect();
        let line = Rect::from_min_max(bar.right_top() - vec2(CORNER_WIDTH, 1.0), bar.right_top());
        self.ctx.layer_painter(ui.layer_id()).rect_filled(line, 0, Palette::of(ui).border);
        if self.is_entered && self.current == Some(*tab) {
            ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::Next));
        }
        ui.with_layout(Layout::top_down(Align::Min), |ui| self.panels.show(ui, self.shared, *tab));
    }

    fn clear_background(&self, tab: &Tab) -> bool {
        self.place(*tab).is_none_or(|place| place.floats)
    }

    fn scroll_bars(&self, _: &Tab) -> [bool; 2] {
        [false, false]
    }
}

fn style(ui: &Ui) -> Style {
    let (palette, round) = (Palette::of(ui), radius::CARD - 1);
    let tab = |text_color, bg_fill| TabInteractionStyle {
        outline_color: Color32::TRANSPARENT,
        corner_radius: CornerRadius::ZERO,
        bg_fill,
        text_color,
    };
    let (front, back) = (tab(palette.text, Color32::TRANSPARENT), tab(palette.text_faint, Color32::TRANSPARENT));
    let mut style = Style::from_egui(ui.style());
    style.dock_area_padding = Some(Margin::same(1));
    style.main_surface_border_stroke = Stroke::NONE;
    style.separator.color_idle = palette.border;
    style.separator.color_hovered = palette.accent;
    style.separator.color_dragged = palette.accent;
    style.tab_bar.height = height::TAB;
    style.tab_bar.bg_fill = palette.panel;
    style.tab_bar.hline_color = palette.border;
    style.tab_bar.corner_radius = CornerRadius { nw: round, ne: round, sw: 0, se: 0 };
    style.tab_bar.inner_margin = Margin { right: CORNER_WIDTH as i8, ..Margin::ZERO };
    style.tab_bar.show_scroll_bar_on_overflow = false;
    let tabs = &mut style.tab;
    [tabs.active, tabs.focused, tabs.active_with_kb_focus, tabs.focused_with_kb_focus, tabs.hovered] =
        std::array::repeat(front);
    [tabs.inactive, tabs.inactive_with_kb_focus] = std::array::repeat(back);
    tabs.tab_body.inner_margin = Margin::ZERO;
    tabs.tab_body.stroke = Stroke::NONE;
    tabs.tab_body.bg_fill = palette.panel;
    tabs.tab_body.corner_radius = CornerRadius { nw: 0, ne: 0, sw: round, se: round };
    style.overlay.selection_color = palette.accent.gamma_multiply(0.2);
    style.overlay.button_color = palette.accent;
    style.overlay.button_border_stroke = Stroke::new(1.0, palette.accent);
    style
}
