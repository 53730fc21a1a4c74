//! What the lists of runs, steps and agents say alike, and their columns.

use egui::Color32;
use plenum_protocol::{Status, Tally};
use plenum_widgets::{controls::Mark, icons, theme::Palette};

use crate::format;

pub fn status(palette: &Palette, status: Status) -> (Mark, Color32, String) {
    let (icon, color, words) = match status {
        Status::Running => return (Mark::Ticker, palette.accent, t!("writing")),
        Status::Done => return (Mark::Icon(icons::CHECK, palette.success), palette.text_muted, t!("status-done")),
        Status::Waiting => (icons::QUESTION, palette.warning, t!("status-waiting")),
        Status::Stopped => (icons::STOP_CIRCLE, palette.text_faint, t!("status-stopped")),
        Status::Interrupted => (icons::WARNING, palette.warning, t!("status-interrupted")),
        Status::Failed => (icons::WARNING_CIRCLE, palette.danger, t!("status-failed")),
    };
    (Mark::Icon(icon, color), color, words)
}

/// Such as 950, 12.5k or 3M.
pub fn count(count: f64) -> String {
    let short = |value: f64| format::editable((value * 10.0).round() / 10.0);
    match count {
        ..1e4 => format::decimal(count, 0),
        ..999_950.0 => t!("count-thousands", value = short(count / 1e3)),
        _ => t!("count-millions", value = short(count / 1e6)),
    }
}

pub fn cost(tally: &Tally) -> String {
    let about = if tally.estimated_dollars > 0.0 { "~" } else { "" };
    match (tally.dollars > 0.0, tally.unpriced_answers > 0) {
        (true, false) => format!("{about}{}", format::dollars(tally.dollars)),
        (true, true) => format!("> {}", format::dollars(tally.dollars)),
        (false, true) => t!("dollars", value = "?"),
        (false, false) if tally.tokens() > 0 => t!("cost-free"),
        (false, false) => "–".to_owned(),
    }
}
