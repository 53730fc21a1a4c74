//! A shelf's heading and a skill, each as a row of the sidebar.

use egui::{Align, Color32, Id, Layout, Popup, Rect, Sense, Ui, WidgetInfo, WidgetType, vec2};
use plenum_protocol::{SkillCommand, SkillShelf, SkillSummary};
use plenum_widgets::{
    controls::{
        Button, Mark, Row, Type, colored, context_popup, divider, focus_ring, line, mark, menu, menu_item, region,
        sides, text,
    },
    icons,
    theme::{Palette, height, radius, space},
};

use super::{project::TrustQuestion, shelf_title};
use crate::{action::Action, format, i18n, shared::Shared};

/// Headings are as tall as skills, so that only the visible rows need laying out.
pub const HEIGHT: f32 = 44.0;
const DETAIL_CHARACTERS: usize = 120;

pub fn place(ui: &mut Ui) -> Rect {
    ui.allocate_space(vec2(ui.available_width(), HEIGHT)).1
}

pub fn heading_ui(ui: &mut Ui, shared: &mut Shared, shelf: &SkillShelf, count: usize) {
    let (rect, title) = (place(ui), shelf_title(shared, shelf));
    let ui = &mut region(ui, rect.with_min_y(rect.bottom() - height::ROW), Layout::top_down(Align::Min));
    let ui = &mut sides(ui, height::ROW, |ui| {
        ui.spacing_mut().item_spacing.x = space::XS;
        ui.add_space(space::S);
        line(ui, Type::Caption, count.to_string());
        if let SkillShelf::Project(path) = shelf {
            let name = t!("control-of", control = t!("skills-project-menu"), name = &title);
            let button = Button::icon_only(icons::DOTS_THREE, &name).side(22.0).show(ui);
            menu(Popup::menu(&button), |ui| project_menu_ui(ui, shared, path));
        }
    });
    ui.add_space(6.0);
    match shelf {
        SkillShelf::Agent(id) => {
            let avatar = shared.avatar(&super::agent_name(shared, *id).as_str().into());
            mark(ui, Mark::Avatar(avatar));
        }
        _ => ui.add_space(2.0),
    }
    let label = line(ui, Type::Section, title);
    if let SkillShelf::Project(path) | SkillShelf::User(path) = shelf {
        label.on_hover_text(path);
    }
}

fn project_menu_ui(ui: &mut Ui, shared: &mut Shared, path: &str) {
    let path = path.to_owned();
    if !shared.mirror.skills.trusts(&SkillShelf::Project(path.clone())) {
        if menu_item(ui, Row::new(&t!("skills-trust-ellipsis")).icon(ui, icons::SHIELD_CHECK)) {
            shared.open_dialog(TrustQuestion::new(path.clone()));
        }
    } else if menu_item(ui, Row::new(&t!("skills-distrust")).icon(ui, icons::SHIELD_SLASH)) {
        shared.link.tell(SkillCommand::TrustProject { path: path.clone(), is_trusted: false });
    }
    if menu_item(ui, Row::new(&t!("skills-close-project")).icon(ui, icons::X)) {
        shared.link.tell(SkillCommand::CloseProject { path });
    }
}

/// What holds for a whole shelf, on two lines and whole on hover. Returns whether it was clicked.
pub fn remark_ui(ui: &mut Ui, sign: Mark, words: &str, detail: &str) -> bool {
    let face = Face { sign, name: words, detail, badge: None, selected: false };
    face.show(ui, ui.id().with("remark")).on_hover_text(detail).clicked()
}

pub fn skill_ui(ui: &mut Ui, shared: &mut Shared, skill: &SkillSummary, selected: bool) {
    let palette = Palette::of(ui);
    let is_deprecated = skill.on_agent.as_ref().is_some_and(|standing| standing.deprecated.is_some());
    let badge = match () {
        _ if skill.unreadable.is_some() => Some((t!("skills-mark-error"), palette.danger)),
        _ if skill.is_changed_on_agent => Some((t!("skills-mark-pull"), palette.accent)),
        _ if skill.has_draft => Some((t!("skills-mark-draft"), palette.warning)),
        _ if shared.mirror.skills.updatable.contains(&skill.key) => Some((t!("skills-update"), palette.accent)),
        _ => is_deprecated.then(|| (t!("skills-mark-deprecated"), palette.text_faint)),
    };
    let detail = match (&skill.unreadable, &skill.on_agent) {
        (Some(problem), _) => i18n::cause(problem),
        _ if skill.is_changed_on_agent => t!("skills-changed-on-agent"),
        (_, Some(standing)) if skill.has_draft => t!("skills-edited-since", version = standing.version),
        (_, Some(standing)) => t!("skills-version", version = standing.version),
        _ if skill.shadowed_by.is_some() => t!("skills-shadowed"),
        _ if skill.description.trim().is_empty() => t!("skills-no-description"),
        _ => skill.description.clone(),
    };
    let sign = Mark::Icon(icons::PUZZLE_PIECE, if selected { palette.accent } else { palette.text_muted });
    let face = Face { sign, name: skill.title.as_ref().unwrap_or(&skill.name), detail: &detail, badge, selected };
    let response = face.show(ui, Id::new(("skill row", &skill.key)));
    let response = response.on_hover_ui(|ui| drop(text(ui, Type::Body, format::head(&detail, 1024))));
    if response.clicked() {
        let key = skill.key.clone();
        shared.later(move |studio, _| studio.enter_skill(&key));
    }
    menu(context_popup(&response), |ui| {
        for &action in Action::ON_SKILL {
            if action == Action::RemoveSkill {
                divider(ui);
            }
            if action.menu_item(ui, super::Skills::obstacle(&skill.key, action).is_none()) {
                let key = skill.key.clone();
                shared.later(move |studio, _| studio.perform_on_skill(&key, action));
            }
        }
    });
}

struct Face<'a> {
    sign: Mark,
    name: &'a str,
    detail: &'a str,
    badge: Option<(String, Color32)>,
    selected: bool,
}

impl Face<'_> {
    fn show(self, ui: &mut Ui, id: Id) -> egui::Response {
        let (rect, palette, selected) = (place(ui), Palette::of(ui), self.selected);
        let background = ui.painter().add(egui::Shape::Noop);
        self.sign.paint(ui, rect.left_top() + vec2(space::L, 14.0));
        let inner = rect.shrink2(vec2(space::S, 6.0)).with_min_x(rect.left() + space::XXL);
        let lines = &mut region(ui, inner, Layout::top_down(Align::Min));
        (lines.spacing_mut().item_spacing.y, lines.spacing_mut().interact_size.y) = (2.0, 0.0);
        let first = &mut sides(lines, 16.0, |ui| {
            self.badge.map(|(words, color)| colored(ui, Type::Caption, color, words));
        });
        line(first, if selected { Type::Body } else { Type::Muted }, one_line(self.name));
        line(lines, Type::Caption, one_line(self.detail));
        // Last, so that it lies over the labels and takes the pointer.
        let response = ui.interact(rect, id, Sense::click());
        response.widget_info(|| WidgetInfo::selected(WidgetType::Button, true, selected, self.name));
        if selected || response.hovered() {
            let fill = if selected { palette.selected } else { palette.hover };
            ui.painter().set(background, egui::Shape::rect_filled(rect, radius::CONTROL, fill));
        }
        focus_ring(ui, &response);
        response
    }
}

pub fn one_line(text: &str) -> String {
    format::head(text.trim(), DETAIL_CHARACTERS).replace(char::is_control, " ")
}
