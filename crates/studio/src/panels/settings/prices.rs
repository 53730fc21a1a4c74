use egui::{Align, Layout, Ui, vec2};
use plenum_protocol::{Price, SettingsCommand};
use plenum_widgets::{
    controls::{Button, Field, Type, line, sides, text},
    icons,
    theme::{height, space},
};

use crate::{controls::list_card, dialogs::error_ui, format, i18n, shared::Shared};

const AMOUNT_WIDTH: f32 = 84.0;

#[derive(Default)]
pub struct Prices {
    /// Also filters the table.
    model: String,
    input_dollars: String,
    output_dollars: String,
    error: Option<String>,
}

impl Prices {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        text(ui, Type::Muted, t!("prices-detail"));
        self.editor_ui(ui, shared);
        error_ui(ui, self.error.as_ref());
        let search = self.model.trim().to_lowercase();
        let prices = shared.mirror.prices.iter().filter(|price| price.model.to_lowercase().contains(&search));
        let rows: Vec<_> = [None].into_iter().chain(prices.cloned().map(Some)).collect();
        list_card(ui, rows, |ui, price| match price {
            Some(price) => self.row_ui(ui, shared, &price),
            None => cells_ui(ui, Type::Section, [t!("model"), t!("price-input"), t!("price-output")], |_| {}),
        });
    }

    fn editor_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let mut submitted = false;
        ui.horizontal_wrapped(|ui| {
            let beside = ui.available_width() - 2.0 * (AMOUNT_WIDTH + space::S) - 150.0;
            let width = if beside < 2.0 * AMOUNT_WIDTH { ui.available_width() } else { beside };
            Field::new(&mut self.model, &t!("price-model")).icon(icons::MAGNIFYING_GLASS).width(width).show(ui);
            submitted |= Field::new(&mut self.input_dollars, &t!("price-input")).width(AMOUNT_WIDTH).show(ui).submitted;
            submitted |=
                Field::new(&mut self.output_dollars, &t!("price-output")).width(AMOUNT_WIDTH).show(ui).submitted;
            submitted |= Button::primary(&t!("set-price")).enabled(!self.model.trim().is_empty()).clicked(ui);
        });
        if !submitted {
            return;
        }
        let read = |typed: &str| format::parse_decimal(typed.trim().trim_matches('$'));
        let Some((input_dollars, output_dollars)) = read(&self.input_dollars).zip(read(&self.output_dollars)) else {
            self.error = Some(i18n::cause(&plenum_protocol::Problem::BadPrice));
            return;
        };
        let price = Price { model: self.model.trim().to_owned(), input_dollars, output_dollars, edited: true };
        shared.link.ask(SettingsCommand::SetPrice(price), |studio, result: Result<(), _>| {
            studio.panels.settings.prices.error = result.err().map(|problem| i18n::cause(&problem));
        });
    }

    fn row_ui(&mut self, ui: &mut Ui, shared: &mut Shared, price: &Price) {
        let named = |control: String| t!("control-of", control = control, name = &price.model);
        let [input, output] = [price.input_dollars, price.output_dollars].map(format::editable);
        let dollars = |amount: &String| t!("dollars", value = amount);
        cells_ui(ui, Type::Body, [price.model.clone(), dollars(&input), dollars(&output)], |ui| {
            if Button::icon_only(icons::PENCIL_SIMPLE, &named(t!("edit"))).clicked(ui) {
                *self = Self {
                    model: price.model.clone(),
                    input_dollars: input.clone(),
                    output_dollars: output.clone(),
                    error: None,
                };
            }
            if price.edited && Button::icon_only(icons::ARROW_COUNTER_CLOCKWISE, &named(t!("reset-price"))).clicked(ui)
            {
                shared.link.tell(SettingsCommand::ResetPrice { model: price.model.clone() });
            }
        });
    }
}

fn cells_ui(ui: &mut Ui, role: Type, [model, input, output]: [String; 3], tools: impl FnOnce(&mut Ui)) {
    let cell = |ui: &mut Ui, width: f32, content: &mut dyn FnMut(&mut Ui)| {
        ui.allocate_ui_with_layout(vec2(width, height::ROW), Layout::right_to_left(Align::Center), |ui| {
            ui.set_min_width(width);
            content(ui);
        });
    };
    let mut tools = Some(tools);
    let amount_width = AMOUNT_WIDTH.min(ui.available_width() / 6.0);
    let rest = &mut sides(ui, height::TAB + space::XS, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        cell(ui, 2.0 * height::ROW + space::L, &mut |ui| tools.take().into_iter().for_each(|tools| tools(ui)));
        for amount in [&output, &input] {
            cell(ui, amount_width, &mut |ui| drop(line(ui, role, amount)));
        }
    });
    line(rest, role, model);
}
