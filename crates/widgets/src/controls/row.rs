use egui::{
    Align2, Color32, Id, Response, Sense, StrokeKind, TextFormat, Ui, WidgetInfo, WidgetType, pos2,
    text::{LayoutJob, TextWrapping},
    vec2,
};

use super::{
    Mark, Type, fill, focus_ring,
    text::{one_line, paint_line},
};
use crate::theme::{Palette, height, radius, space};

/// A full-width line of a list or menu.
#[must_use]
pub struct Row<'a> {
    label: &'a str,
    id: Option<Id>,
    leading: Option<Mark>,
    detail: &'a str,
    is_detail_keys: bool,
    trailing: Option<Mark>,
    matched: &'a [u32],
    selected: bool,
    enabled: bool,
}

impl<'a> Row<'a> {
    pub fn new(label: &'a str) -> Self {
        Self {
            label,
            id: None,
            leading: None,
            detail: "",
            is_detail_keys: false,
            trailing: None,
            matched: &[],
            selected: false,
            enabled: true,
        }
    }

    /// Keeps the keyboard and menus with the row when the list scrolls or changes.
    pub fn id(self, id: Id) -> Self {
        Self { id: Some(id), ..self }
    }

    pub fn leading(self, mark: Mark) -> Self {
        Self { leading: Some(mark), ..self }
    }

    pub fn icon(self, ui: &Ui, icon: &'static str) -> Self {
        self.leading(Mark::Icon(icon, Palette::of(ui).text_muted))
    }

    /// Faint text at the right, such as a shortcut.
    pub fn detail(self, detail: &'a str) -> Self {
        Self { detail, ..self }
    }

    /// Draws the detail as a keycap.
    pub fn keyed(self, is_detail_keys: bool) -> Self {
        Self { is_detail_keys, ..self }
    }

    pub fn trailing(self, trailing: Option<Mark>) -> Self {
        Self { trailing, ..self }
    }

    pub fn ticked(self, ui: &Ui, is_ticked: bool) -> Self {
        self.trailing(is_ticked.then_some(Mark::Icon(crate::icons::CHECK, Palette::of(ui).accent)))
    }

    /// The sorted positions of the characters that a search matched.
    pub fn matched(self, matched: &'a [u32]) -> Self {
        Self { matched, ..self }
    }

    pub fn selected(self, selected: bool) -> Self {
        Self { selected, ..self }
    }

    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    pub fn show(self, ui: &mut Ui) -> Response {
        let (automatic_id, rect) = ui.allocate_space(vec2(ui.available_width(), height::ROW));
        let sense = if self.enabled { Sense::click() } else { Sense::hover() };
        let response = ui.interact(rect, self.id.unwrap_or(automatic_id), sense);
        response.widget_info(|| WidgetInfo::selected(WidgetType::Button, self.enabled, self.selected, self.label));
        if !self.detail.is_empty() {
            ui.ctx().accesskit_node_builder(response.id, |node| node.set_description(self.detail));
        }
        if ui.is_rect_visible(rect) {
            self.paint(ui, &response);
        }
        focus_ring(ui, &response);
        response
    }

    fn paint(&self, ui: &Ui, response: &Response) {
        let (palette, rect) = (Palette::of(ui), response.rect);
        match (self.selected, self.enabled && response.hovered()) {
            (true, _) => fill(ui, response, palette.selected),
            (false, true) => fill(ui, response, palette.hover),
            (false, false) => {}
        }
        let (mut left, mut right, middle) = (rect.left() + space::S, rect.right() - space::S, rect.center().y);
        if let Some(mark) = self.leading {
            mark.paint(ui, pos2(left + mark.width() / 2.0, middle));
            left += mark.width() + space::S;
        }
        if let Some(mark) = self.trailing {
            mark.paint(ui, pos2(right - mark.width() / 2.0, middle));
            right -= mark.width() + 6.0;
        }
        if !self.detail.is_empty() {
            let cut = |width: f32| one_line(ui, self.detail, Type::Caption.font(), width.round());
            let mut detail = cut((right - left) * 0.45);
            if detail.elided {
                // It may have what the label leaves, with some slack for the bold letters of a match.
                let label = one_line(ui, self.label, Type::Body.font(), f32::INFINITY).size().x;
                detail = cut((right - left - label - space::L).max((right - left) * 0.45));
            }
            if self.is_detail_keys {
                let cap = Align2::RIGHT_CENTER.anchor_size(pos2(right, middle), vec2(detail.size().x + 14.0, 20.0));
                ui.painter().rect(cap, radius::CONTROL, palette.raised, palette.divider(), StrokeKind::Inside);
                right -= 7.0;
            }
            right -= detail.size().x;
            paint_line(ui, pos2(right, middle), detail, palette.text_faint);
            right -= space::S;
        }
        let color = match (self.enabled, self.selected || response.hovered()) {
            (false, _) => palette.text_faint.gamma_multiply(0.7),
            (true, true) => palette.text,
            (true, false) => palette.text_muted,
        };
        let label = match self.matched {
            [] => one_line(ui, self.label, Type::Body.font(), right - left),
            _ => ui.painter().layout_job(self.highlighted(ui, right - left)),
        };
        paint_line(ui, pos2(left, middle), label, color);
    }

    fn highlighted(&self, ui: &Ui, width: f32) -> LayoutJob {
        crate::fonts::cover(ui.ctx(), self.label);
        let mut job = LayoutJob { wrap: TextWrapping::truncate_at_width(width), ..Default::default() };
        for (position, character) in (0..).zip(self.label.chars()) {
            let format = match self.matched.binary_search(&position) {
                Ok(_) if self.enabled => TextFormat::simple(Type::Strong.font(), Palette::of(ui).accent),
                _ => TextFormat::simple(Type::Body.font(), Color32::PLACEHOLDER),
            };
            job.append(character.encode_utf8(&mut [0; 4]), 0.0, format);
        }
        job
    }
}
