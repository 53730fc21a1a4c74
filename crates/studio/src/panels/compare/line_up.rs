//! The bar that says who is asked.

use egui::{Align, Layout, Popup, Sense, Ui, Vec2, vec2};
use plenum_protocol::{Column, ColumnId, LineUp, MAX_COLUMNS, MIN_COLUMNS, SettingsCommand};
use plenum_widgets::{
    controls::{
        Button, Mark, Row, Type, card, divider, line, mark, menu, menu_item, region, sides, tab_in_reading_order,
    },
    icons,
    theme::{height, radius, space},
};

use super::{
    ComparePanel,
    method::{Aim, MethodForm},
};
use crate::{action::Action, dialogs, format, shared::Shared, skills::trial::column_title};

/// How many times one agent can be seated with a click.
const REPEATS: [usize; 3] = [3, 5, 10];
const MAX_NAME_WIDTH: f32 = 170.0;
/// Of the button that holds the agents that do not fit.
const REST_WIDTH: f32 = 80.0;
/// Narrower than this, the buttons have no room for their labels.
const ROOMY_WIDTH: f32 = 640.0;
/// What the bar's own words and buttons take, with their labels. The agents come first.
const LABELS_WIDTH: f32 = 520.0;

impl ComparePanel {
    pub(super) fn line_up_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let whole = ui.available_rect_before_wrap();
        let row = whole.with_max_y(whole.top() + height::ROW);
        let corner = &mut region(ui, row, Layout::right_to_left(Align::Center));
        tab_in_reading_order(corner, row);
        self.talk.menu_ui(corner, shared);
        let chips: f32 = self.chips().iter().map(|(_, title)| chip_width(ui, title, true) + space::S).sum();
        let (label, roomy) = (t!("saved-line-ups"), whole.width() > ROOMY_WIDTH.max(chips + LABELS_WIDTH));
        if roomy && self.talk.outline().is_some() {
            let export = Button::plain(&t!("export-ellipsis")).icon(Action::Export.icon()).clicked(corner);
            export.then(|| self.talk.act(shared, Action::Export));
        }
        let saved = match roomy {
            true => Button::plain(&label).trailing_icon(icons::CARET_DOWN).show(corner),
            false => Button::icon_only(icons::BOOKMARK_SIMPLE, &label).show(corner),
        };
        let is_masked = self.is_masked();
        menu(Popup::menu(&saved), |ui| self.saved_ui(ui, shared, is_masked));

        let (_, bar) = ui.allocate_space(vec2(saved.rect.left() - whole.left() - space::S, height::ROW));
        let ui = &mut region(ui, bar, Layout::left_to_right(Align::Center));
        ui.spacing_mut().item_spacing.x = space::S;
        if roomy {
            line(ui, Type::Faint, t!("line-up"));
        }
        if is_masked {
            let words = t!("blind-line-up", count = self.talk.columns().len());
            return drop(line(ui, Type::Muted, words));
        }
        let add = t!("add-agent");
        let add_width = if roomy { text_width(ui, &add) + 40.0 } else { height::ROW };
        if let Some(id) = self.chips_ui(ui, shared, ui.available_width() - add_width) {
            self.talk.edit_columns(shared, |columns| columns.retain(|column| column.id != id));
        }
        let add = if roomy { Button::plain(&add).icon(icons::PLUS) } else { Button::icon_only(icons::PLUS, &add) };
        if self.talk.columns().len() < MAX_COLUMNS && add.clicked(ui) {
            self.talk.act(shared, Action::AddToLineUp);
        }
    }

    fn chips(&self) -> Vec<(&Column, String)> {
        let columns = self.talk.columns();
        let titles = format::Titles::among(columns.iter().map(|column| &column.agent));
        columns.iter().map(|column| (column, column_title(column, &titles))).collect()
    }

    /// One row, so that the answers keep their height. The rest go in a menu. Returns the column to remove.
    fn chips_ui(&self, ui: &mut Ui, shared: &mut Shared, room: f32) -> Option<ColumnId> {
        let columns = self.chips();
        // A conversation must stay a comparison, while a draft may be emptied.
        let removable = self.talk.outline().is_none() || columns.len() > MIN_COLUMNS;
        let ends = columns.iter().scan(0.0, |end, (_, title)| {
            *end += chip_width(ui, title, removable) + space::S;
            Some(*end)
        });
        let ends: Vec<f32> = ends.collect();
        let room = if ends.last().is_some_and(|end| *end > room) { room - REST_WIDTH } else { room };
        let (shown, rest) = columns.split_at(ends.partition_point(|end| *end <= room));
        let mut chips = |ui: &mut Ui, columns: &[(&Column, String)]| {
            let removed = columns.iter().filter(|(column, title)| chip_ui(ui, shared, column, title, removable));
            removed.last().map(|(column, _)| column.id)
        };
        let mut removed = chips(ui, shown);
        if !rest.is_empty() {
            let (label, name) = (format!("+{}", rest.len()), t!("rest-of-line-up"));
            let button = Button::outlined(&label).trailing_icon(icons::CARET_DOWN).named(&name).show(ui);
            menu(Popup::menu(&button), |ui| {
                ui.spacing_mut().item_spacing.y = space::XS;
                removed = chips(ui, rest).or(removed);
            });
        }
        removed
    }

    fn saved_ui(&mut self, ui: &mut Ui, shared: &mut Shared, is_masked: bool) {
        for LineUp { name, seats } in shared.mirror.line_ups.clone() {
            let row = &mut sides(ui, height::ROW, |ui| {
                if Button::icon_only(icons::TRASH, &t!("remove-named", name = &name)).clicked(ui) {
                    let command = SettingsCommand::RemoveLineUp { name: name.clone() };
                    shared.open_dialog(dialogs::Confirm::removal(&name, t!("remove-line-up-detail"), command));
                    ui.close();
                }
            });
            if menu_item(row, Row::new(&name).detail(&t!("agent-count", count = seats.len()))) {
                let seated = seats.into_iter().map(|(agent, settings)| Column::new(agent, settings));
                self.talk.edit_columns(shared, |columns| {
                    // An agent that is already here keeps its column, and so its own thread.
                    let mut before = std::mem::take(columns);
                    columns.extend(seated.map(
                        |column| match before.iter().position(|old| old.agent == column.agent) {
                            Some(index) => Column { id: before.remove(index).id, ..column },
                            None => column,
                        },
                    ));
                });
            }
        }
        for council in shared.mirror.councils.clone() {
            let row = &mut sides(ui, height::ROW, |ui| {
                if Button::icon_only(icons::TRASH, &t!("remove-named", name = &council.name)).clicked(ui) {
                    shared.open_dialog(super::method::remove_council(&council));
                    ui.close();
                }
            });
            if menu_item(row, Row::new(&council.name).detail(&t!("council-edit"))) {
                shared.open_dialog(MethodForm::editing(shared, council));
            }
        }
        if !shared.mirror.line_ups.is_empty() || !shared.mirror.councils.is_empty() {
            ui.add_space(space::XS);
            divider(ui);
            ui.add_space(space::XS);
        }
        if Action::SaveLineUp.menu_item(ui, self.talk.columns().len() >= MIN_COLUMNS) {
            self.talk.act(shared, Action::SaveLineUp);
        }
        let columns = self.talk.columns().to_vec();
        let label = t!("council-save-as");
        if menu_item(
            ui,
            Row::new(&label).icon(ui, icons::USERS_THREE).enabled(columns.len() >= MIN_COLUMNS && !is_masked),
        ) {
            let seats = columns.iter().map(|column| (column.agent.clone(), column.settings.clone())).collect();
            let form = MethodForm::new(shared, Aim::Council { name: String::new(), seats }, &columns);
            shared.open_dialog(form);
        }
        let Some(first) = columns.first().filter(|_| !is_masked) else { return };
        for count in REPEATS {
            let label = t!("repeat-agent", name = format::agent_title(&first.agent), count = count);
            if menu_item(ui, Row::new(&label).icon(ui, icons::REPEAT)) {
                let copies = (1..count).map(|_| Column::new(first.agent.clone(), first.settings.clone()));
                self.talk.edit_columns(shared, |columns| drop(columns.splice(1.., copies)));
            }
        }
    }
}

fn text_width(ui: &Ui, words: &str) -> f32 {
    ui.painter().layout_no_wrap(words.to_owned(), Type::Body.font(), Default::default()).size().x.ceil()
}

fn name_width(ui: &Ui, title: &str) -> f32 {
    text_width(ui, title).min(MAX_NAME_WIDTH)
}

fn chip_width(ui: &Ui, title: &str, removable: bool) -> f32 {
    32.0 + name_width(ui, title) + if removable { 28.0 } else { space::S }
}

/// Returns whether it is to be removed.
fn chip_ui(ui: &mut Ui, shared: &mut Shared, column: &Column, title: &str, removable: bool) -> bool {
    let width = chip_width(ui, title, removable);
    let (rect, _) = ui.allocate_exact_size(vec2(width, height::ROW), Sense::hover());
    ui.painter().add(card(ui).corner_radius(radius::CONTROL).paint(rect.shrink(1.0)));

    let inside = &mut region(ui, rect.shrink2(vec2(space::XS, 0.0)), Layout::left_to_right(Align::Center));
    mark(inside, Mark::Avatar(shared.avatar(&column.agent)));
    inside.spacing_mut().item_spacing = Vec2::splat(space::XS);
    inside.scope(|ui| {
        ui.set_max_width(name_width(ui, title) + 1.0);
        line(ui, Type::Body, title);
    });
    removable
        && Button::icon_only(icons::X, &t!("remove-named", name = column.agent.as_str())).side(20.0).clicked(inside)
}
