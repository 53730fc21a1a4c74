//! The named values that every widget draws with.

use egui::{Color32, Context, CornerRadius, CursorIcon, Margin, Shadow, Stroke, Style, TextStyle, Theme, Ui, vec2};

use crate::fonts;

/// Type sizes, in points.
pub mod size {
    pub const CAPTION: f32 = 11.0;
    pub const UI: f32 = 13.0;
    pub const CODE: f32 = 13.0;
    pub const CHAT: f32 = 14.0;
    pub const TITLE: f32 = 16.0;
    pub const PAGE: f32 = 22.0;
    pub const ICON: f32 = 16.0;
}

pub mod space {
    pub const XS: f32 = 4.0;
    pub const S: f32 = 8.0;
    pub const M: f32 = 12.0;
    pub const L: f32 = 16.0;
    pub const XL: f32 = 24.0;
    pub const XXL: f32 = 32.0;
}

pub mod height {
    pub const ROW: f32 = 28.0;
    pub const TAB: f32 = 32.0;
}

pub mod radius {
    pub const CONTROL: u8 = 5;
    pub const CARD: u8 = 8;
    pub const DIALOG: u8 = 10;
}

pub const HUES: usize = 8;

pub struct Palette {
    pub canvas: Color32,
    pub panel: Color32,
    pub raised: Color32,
    pub hover: Color32,
    pub selected: Color32,
    pub border: Color32,
    pub border_control: Color32,
    pub text: Color32,
    pub text_muted: Color32,
    pub text_faint: Color32,
    pub accent: Color32,
    pub on_accent: Color32,
    pub success: Color32,
    pub warning: Color32,
    pub danger: Color32,
    /// Hues name agents.
    pub agents: [Color32; HUES],
}

const fn hex(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

#[rustfmt::skip]
pub static DARK: Palette = Palette {
    canvas: hex(0x0F1317), panel: hex(0x161B21), raised: hex(0x1E252D), hover: hex(0x28313B), selected: hex(0x173A3E),
    border: hex(0x2E3843), border_control: hex(0x748291),
    text: hex(0xE7ECF1), text_muted: hex(0xB1BCC8), text_faint: hex(0x98A5B3),
    accent: hex(0x4FD1C5), on_accent: hex(0x06211F),
    success: hex(0x72D27E), warning: hex(0xEDB84E), danger: hex(0xFF8A84),
    agents: [
        hex(0x7DB0FF), hex(0xF7A063), hex(0xB9D45A), hex(0xF291C8),
        hex(0xB79DFF), hex(0x5CCBEE), hex(0x6DD6A8), hex(0xD9C4A0),
    ],
};

#[rustfmt::skip]
pub static LIGHT: Palette = Palette {
    canvas: hex(0xEDF0F3), panel: hex(0xF7F9FA), raised: hex(0xFFFFFF), hover: hex(0xE3E8ED), selected: hex(0xD2ECE9),
    border: hex(0xD2D9E0), border_control: hex(0x75818E),
    text: hex(0x18212B), text_muted: hex(0x434F5C), text_faint: hex(0x576472),
    accent: hex(0x066C68), on_accent: hex(0xFFFFFF),
    success: hex(0x23702C), warning: hex(0x865800), danger: hex(0xB8292F),
    agents: [
        hex(0x1F5CC4), hex(0xA44708), hex(0x566A00), hex(0xAC2877),
        hex(0x7042C9), hex(0x00688C), hex(0x00714F), hex(0x6B5744),
    ],
};

impl Palette {
    pub fn of(ui: &Ui) -> &'static Self {
        if ui.visuals().dark_mode { &DARK } else { &LIGHT }
    }

    pub fn for_theme(theme: Theme) -> &'static Self {
        if theme == Theme::Dark { &DARK } else { &LIGHT }
    }

    pub fn divider(&self) -> Stroke {
        Stroke::new(1.0, self.border)
    }
}

/// A wash of `color` to put behind text of that colour.
pub fn tint(color: Color32) -> Color32 {
    color.gamma_multiply(0.14)
}

/// Sets the fonts and both themes. Takes effect from the next frame.
pub fn install(ctx: &Context) {
    fonts::install(ctx);
    ctx.add_plugin(crate::controls::FocusGuard);
    for theme in [Theme::Dark, Theme::Light] {
        ctx.style_mut_of(theme, |style| apply(Palette::for_theme(theme), style));
    }
}

fn apply(palette: &Palette, style: &mut Style) {
    style.text_styles = [
        (TextStyle::Small, fonts::regular(size::CAPTION)),
        (TextStyle::Body, fonts::regular(size::UI)),
        (TextStyle::Button, fonts::regular(size::UI)),
        (TextStyle::Monospace, fonts::mono(size::CODE)),
        (TextStyle::Heading, fonts::semibold(size::TITLE)),
    ]
    .into();
    // Every animation costs frames, and a stream would keep restarting those of its scroll bar.
    style.animation_time = 0.0;
    style.scroll_animation = egui::style::ScrollAnimation::none();
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.4;

    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(space::S, space::S);
    spacing.interact_size = vec2(height::ROW, height::ROW);
    spacing.button_padding = vec2(space::M, space::XS);
    spacing.menu_margin = Margin::same(space::S as i8);
    spacing.window_margin = Margin::ZERO;
    spacing.tooltip_width = 360.0;
    spacing.scroll = egui::style::ScrollStyle::floating();
    spacing.scroll.bar_width = 8.0;
    spacing.scroll.floating_width = 4.0;
    spacing.scroll.dormant_handle_opacity = 0.18;
    spacing.scroll.active_handle_opacity = 0.3;
    spacing.scroll.interact_handle_opacity = 0.55;
    spacing.scroll.active_background_opacity = 0.0;
    spacing.scroll.interact_background_opacity = 0.0;

    let visuals = &mut style.visuals;
    let shade = Color32::from_black_alpha(if visuals.dark_mode { 110 } else { 36 });
    visuals.popup_shadow = Shadow { offset: [0, 6], blur: 20, spread: 0, color: shade };
    visuals.window_shadow = Shadow { offset: [0, 12], blur: 36, spread: 0, color: shade };
    visuals.panel_fill = palette.canvas;
    visuals.window_fill = palette.raised;
    visuals.window_stroke = palette.divider();
    visuals.window_corner_radius = radius::DIALOG.into();
    visuals.menu_corner_radius = radius::CARD.into();
    visuals.extreme_bg_color = palette.panel;
    visuals.faint_bg_color = palette.panel;
    visuals.code_bg_color = palette.canvas;
    visuals.hyperlink_color = palette.accent;
    visuals.warn_fg_color = palette.warning;
    visuals.error_fg_color = palette.danger;
    visuals.weak_text_color = Some(palette.text_faint);
    visuals.selection.bg_fill = palette.accent.gamma_multiply(0.3);
    visuals.selection.stroke = Stroke::new(1.0, palette.text);
    visuals.text_cursor.stroke = Stroke::new(1.5, palette.accent);
    // A blinking cursor would draw frames for as long as a field has the keyboard.
    visuals.text_cursor.blink = false;
    visuals.interact_cursor = Some(CursorIcon::PointingHand);

    let widgets = &mut visuals.widgets;
    for (state, fill) in [
        (&mut widgets.noninteractive, palette.panel),
        (&mut widgets.inactive, palette.raised),
        (&mut widgets.hovered, palette.hover),
        (&mut widgets.active, palette.hover),
        (&mut widgets.open, palette.hover),
    ] {
        state.bg_fill = fill;
        state.weak_bg_fill = fill;
        state.bg_stroke = palette.divider();
        state.fg_stroke = Stroke::new(1.0, palette.text);
        state.corner_radius = CornerRadius::same(radius::CONTROL);
        state.expansion = 0.0;
    }
}
