//! An answer's speed and cost.

use egui::{
    Label, TextFormat, Ui,
    text::{LayoutJob, TextWrapping},
};
use plenum_protocol::{Answer, Cost, Figures, Status};
use plenum_widgets::{
    controls::{Type, colored, sides},
    theme::{Palette, space},
};

use crate::format;

/// Narrower than this, an unknown cost is a sign and not words.
const ROOMY_WIDTH: f32 = 340.0;

pub fn show(ui: &mut Ui, height: f32, answer: &Answer) {
    let roomy = ui.available_width() > ROOMY_WIDTH;
    let ui = &mut sides(ui, height, |ui| {
        ui.add_space(space::L);
        cost_ui(ui, answer, roomy);
    });
    ui.add_space(space::L);
    speed_ui(ui, &answer.figures);
}

/// In a row that is there already.
pub fn inline(ui: &mut Ui, answer: &Answer) {
    speed_ui(ui, &answer.figures);
    (ui.available_width() > 90.0).then(|| cost_ui(ui, answer, true));
}

fn cost_ui(ui: &mut Ui, answer: &Answer, roomy: bool) {
    let palette = Palette::of(ui);
    match answer.figures.cost {
        // The price follows from the count, which comes last.
        Cost::Unknown if answer.status == Status::Running => {}
        Cost::Unknown if let Some(dollars) = answer.figures.estimated_dollars.filter(|dollars| *dollars > 0.0) => {
            colored(ui, Type::Caption, palette.text, format!("~{}", format::cost(Cost::Dollars(dollars))));
        }
        Cost::Unknown if !answer.figures.has_begun() => {}
        Cost::Unknown => {
            let words = if roomy { format::cost(Cost::Unknown) } else { t!("dollars", value = "?") };
            colored(ui, Type::Caption, palette.text_faint, words).on_hover_text(t!("cost-unknown-detail"));
        }
        cost => drop(colored(ui, Type::Caption, palette.text, format::cost(cost))),
    }
}

fn speed_ui(ui: &mut Ui, figures: &Figures) {
    let palette = Palette::of(ui);
    if !figures.has_begun() {
        return;
    }
    let about = if figures.usage.output_tokens.is_none() { "~" } else { "" };
    let speed = figures
        .tokens_per_second()
        .map(|speed| format!("{about}{}", format::decimal(speed, usize::from(speed < 10.0))));
    let items = [
        figures.first_token_ms.map(|ms| (format::seconds(ms), t!("first-token"), t!("first-token-short"))),
        speed.map(|speed| (speed, t!("tokens-per-second"), t!("tokens-per-second-short"))),
        Some((
            format!("{about}{}", figures.output_tokens()),
            t!("tokens", count = figures.output_tokens()),
            t!("tokens-short"),
        )),
    ];
    let lay_out = |short: bool| {
        let mut job =
            LayoutJob { wrap: TextWrapping::truncate_at_width(ui.available_width().max(0.0)), ..Default::default() };
        for (index, (value, unit, short_unit)) in items.iter().flatten().enumerate() {
            let gap = if index == 0 { "" } else { "   " };
            job.append(&format!("{gap}{value} "), 0.0, TextFormat::simple(Type::Caption.font(), palette.text));
            job.append(
                if short { short_unit } else { unit },
                0.0,
                TextFormat::simple(Type::Caption.font(), palette.text_faint),
            );
        }
        ui.painter().layout_job(job)
    };
    // A narrow card drops words rather than figures. The guess from the width spares most frames a second layout.
    let roomy = (ui.available_width() > 230.0).then(|| lay_out(false)).filter(|galley| !galley.elided);
    let galley = roomy.unwrap_or_else(|| lay_out(true));
    ui.add(Label::new(galley).show_tooltip_when_elided(false)).on_hover_ui(|ui| drop(ui.label(details(figures))));
}

fn details(figures: &Figures) -> String {
    let count = |tokens: Option<u64>| tokens.map_or_else(|| t!("not-counted"), |tokens| tokens.to_string());
    t!(
        "figures-detail",
        waited = format::seconds(figures.waited_ms),
        first = figures.first_token_ms.map_or_else(|| "–".to_owned(), format::seconds),
        total = format::seconds(figures.total_ms),
        input = count(figures.usage.input_tokens),
        output = count(figures.usage.output_tokens),
    )
}
