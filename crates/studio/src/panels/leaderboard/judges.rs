//! How far each judge can be trusted.

use egui::Ui;
use plenum_protocol::JudgeRecord;
use plenum_widgets::{
    controls::{Mark, Type, divider, icon_text, line, sides},
    theme::{Palette, height},
};

use super::{percent, section};
use crate::{
    controls::{number_cell, visible_rows},
    shared::Shared,
};

/// From the right.
const WIDTHS: [f32; 3] = [136.0, 84.0, 64.0];

pub fn show(ui: &mut Ui, shared: &mut Shared, records: &[JudgeRecord]) {
    let row = |ui: &mut Ui, role, numbers: [String; 3]| {
        let cells = numbers.into_iter().zip(WIDTHS);
        sides(ui, height::TAB, |ui| cells.for_each(|(number, width)| number_cell(ui, width, role, number)))
    };
    let body = |ui: &mut Ui, (): &mut ()| {
        let headings = [t!("judges-agreement"), t!("judges-flips"), t!("leaderboard-duels")];
        line(&mut row(ui, Type::Section, headings), Type::Section, t!("leaderboard-agent"));
        divider(ui);
        visible_rows(ui, records.len(), |ui, index| {
            let record = &records[index];
            let agreed = |share| t!("judges-agreed", share = percent(share), count = record.shared_duels);
            let agreement = record.agreement().map_or("–".to_owned(), agreed);
            let rest = &mut row(ui, Type::Muted, [agreement, percent(record.flip_rate()), record.duels.to_string()]);
            let avatar = Mark::Avatar(shared.avatar(&record.judge));
            icon_text(rest, avatar, Type::Body, Palette::of(rest).text, record.judge.as_str());
        });
    };
    if !records.is_empty() {
        section(ui, (t!("judges-records"), t!("judges-records-detail")), &mut (), |_, ()| {}, body);
    }
}
