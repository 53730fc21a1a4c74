use egui::{Color32, Response, Sense, StrokeKind, Ui, WidgetInfo, WidgetType, pos2, vec2};

use super::{
    Mark, Type, fill, focus_ring,
    text::{one_line, paint_line},
};
use crate::theme::{Palette, height, radius, size, space};

const ICON_GAP: f32 = 5.0;

#[derive(Clone, Copy, PartialEq)]
enum Weight {
    Plain,
    Outlined,
    Primary,
    Danger,
    PlainDanger,
}

#[must_use]
pub struct Button<'a> {
    label: Option<&'a str>,
    /// For screen readers, and the tooltip of a button with no label.
    name: &'a str,
    icon: Option<&'static str>,
    trailing_icon: Option<&'static str>,
    weight: Weight,
    role: Type,
    side: f32,
    selected: Option<bool>,
    enabled: bool,
    is_label_a_value: bool,
}

impl<'a> Button<'a> {
    /// No outline, and a fill only on hover.
    pub fn plain(label: &'a str) -> Self {
        Self {
            label: Some(label),
            name: label,
            icon: None,
            trailing_icon: None,
            weight: Weight::Plain,
            role: Type::Body,
            side: height::ROW,
            selected: None,
            enabled: true,
            is_label_a_value: false,
        }
    }

    pub fn outlined(label: &'a str) -> Self {
        Self { weight: Weight::Outlined, ..Self::plain(label) }
    }

    pub fn primary(label: &'a str) -> Self {
        Self { weight: Weight::Primary, role: Type::Strong, ..Self::plain(label) }
    }

    pub fn danger(label: &'a str) -> Self {
        Self { weight: Weight::Danger, ..Self::primary(label) }
    }

    pub fn plain_danger(label: &'a str) -> Self {
        Self { weight: Weight::PlainDanger, ..Self::plain(label) }
    }

    pub fn icon_only(icon: &'static str, name: &'a str) -> Self {
        Self { label: None, icon: Some(icon), ..Self::plain(name) }
    }

    pub fn icon(self, icon: &'static str) -> Self {
        Self { icon: Some(icon), ..self }
    }

    pub fn trailing_icon(self, icon: &'static str) -> Self {
        Self { trailing_icon: Some(icon), ..self }
    }

    /// Tells apart buttons that share a label, such as one in each column.
    pub fn named(self, name: &'a str) -> Self {
        Self { name, ..self }
    }

    /// Opens a menu of choices for `name`. Its label is the present choice, which screen readers are told.
    pub fn choosing(self, name: &'a str) -> Self {
        Self { name, trailing_icon: Some(crate::icons::CARET_DOWN), is_label_a_value: true, ..self }
    }

    pub fn small(self) -> Self {
        Self { role: Type::Caption, side: 22.0, ..self }
    }

    pub fn side(self, side: f32) -> Self {
        Self { side, ..self }
    }

    pub fn selected(self, selected: bool) -> Self {
        Self { selected: Some(selected), ..self }
    }

    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    pub fn clicked(self, ui: &mut Ui) -> bool {
        self.show(ui).clicked()
    }

    pub fn show(self, ui: &mut Ui) -> Response {
        if self.enabled { self.draw(ui) } else { ui.add_enabled(false, |ui: &mut Ui| self.draw(ui)) }
    }

    fn draw(self, ui: &mut Ui) -> Response {
        let galley = self.label.map(|label| one_line(ui, label, self.role.font(), 320.0));
        let padding = match &galley {
            None => (self.side - size::ICON) / 2.0,
            Some(_) if matches!(self.weight, Weight::Plain | Weight::PlainDanger) => space::S,
            Some(_) => space::M,
        };
        let icons = [self.icon, self.trailing_icon].iter().flatten().count() as f32;
        let content = galley.as_ref().map_or(-ICON_GAP, |galley| galley.size().x) + icons * (size::ICON + ICON_GAP);
        let (rect, response) =
            ui.allocate_exact_size(vec2((content + 2.0 * padding).ceil(), self.side), Sense::click());
        response.widget_info(|| match self.selected {
            Some(selected) => WidgetInfo::selected(WidgetType::Button, self.enabled, selected, self.name),
            None => WidgetInfo::labeled(WidgetType::Button, self.enabled, self.name),
        });
        if let Some(value) = self.label.filter(|_| self.is_label_a_value) {
            ui.ctx().accesskit_node_builder(response.id, |node| node.set_value(value));
        }

        if ui.is_rect_visible(rect) {
            let palette = Palette::of(ui);
            let (background, color) = self.colors(palette, response.hovered());
            fill(ui, &response, background);
            if self.weight == Weight::Outlined {
                ui.painter().rect_stroke(rect, radius::CONTROL, palette.divider(), StrokeKind::Inside);
            }
            let mut left = rect.left() + padding;
            if let Some(icon) = self.icon {
                Mark::Icon(icon, color).paint(ui, pos2(left + size::ICON / 2.0, rect.center().y));
                left += size::ICON + ICON_GAP;
            }
            if let Some(galley) = galley {
                paint_line(ui, pos2(left, rect.center().y), galley, color);
            }
            if let Some(icon) = self.trailing_icon {
                Mark::Icon(icon, color).paint(ui, rect.right_center() - vec2(padding + size::ICON / 2.0, 0.0));
            }
            if self.weight == Weight::Primary && response.has_focus() {
                // The accent ring alone would vanish on an accent fill.
                ui.painter().rect_stroke(rect.shrink(2.0), radius::CONTROL - 2, (1.5, color), StrokeKind::Inside);
            }
        }
        focus_ring(ui, &response);
        if self.label.is_none() { response.on_hover_text(self.name) } else { response }
    }

    fn colors(&self, palette: &Palette, hovered: bool) -> (Color32, Color32) {
        let solid = |color: Color32| if hovered { color.lerp_to_gamma(palette.text, 0.15) } else { color };
        match self.weight {
            Weight::Primary => (solid(palette.accent), palette.on_accent),
            Weight::Danger => (solid(palette.danger), palette.on_accent),
            Weight::PlainDanger => (if hovered { palette.hover } else { Color32::TRANSPARENT }, palette.danger),
            _ if self.selected == Some(true) => (palette.selected, palette.accent),
            _ if hovered => (palette.hover, palette.text),
            Weight::Outlined => (palette.raised, palette.text),
            Weight::Plain => (Color32::TRANSPARENT, palette.text_muted),
        }
    }
}
