//! The life cycle, statistics, system mode and restart.

use egui::{Ui, vec2};
use plenum_protocol::{Affected, Connection, HerculesCommand, HerculesDay, HerculesStats, Problem, RestartState};
use plenum_widgets::{
    controls::{Button, Mark, Type, card, icon_text, line, sides, text},
    plot::{self, Chart, Series},
    theme::{Palette, height, space},
};

use super::{
    HerculesPage, MAX_SHOWN_CHARACTERS, ROOMY_WIDTH, attendance,
    operation::{self, Form, Operation},
    remote::Remote,
};
use crate::{
    dialogs::{FirstFocus, labelled_field},
    format::{self, moment},
    panels::{Tab, agent},
    shared::Shared,
};

const MAX_DAYS: usize = 60;
const PLOT_HEIGHT: f32 = 160.0;

#[derive(Default)]
pub struct Overview {
    pub stats: Remote<HerculesStats>,
    pub restart: Remote<RestartState>,
}

impl Overview {
    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared, connection: &Connection) {
        self.stats.follow(shared, HerculesCommand::Stats { name: connection.name.clone() });
        agent::profile_ui(ui, connection);
        attendance::life_cycle_ui(ui, shared, connection);
        // The life cycle has already said why it does not answer.
        if !attendance::is_reconnecting(shared, connection) {
            self.stats.state_ui(ui, shared, connection);
        }
        if let Some(stats) = &self.stats.value {
            figures_ui(ui, stats);
            days_ui(ui, &stats.days[stats.days.len().saturating_sub(MAX_DAYS)..]);
        }
        ui.push_id("system", |ui| {
            recall_ui(ui, shared, connection);
            system_mode_ui(ui, shared, connection);
            self.restart_ui(ui, shared, connection);
        });
    }

    fn restart_ui(&mut self, ui: &mut Ui, shared: &mut Shared, connection: &Connection) {
        let name = connection.name.clone();
        // Even asking whether one is pending takes the system key.
        if attendance::is_in_system_mode(shared, connection)
            || self.restart.value.as_ref().is_some_and(|restart| restart.pending)
        {
            self.restart.follow(shared, HerculesCommand::RestartState { name: name.clone() });
        }
        let pending = self.restart.value.as_ref().filter(|restart| restart.pending);
        let (detail, label) = match pending {
            Some(restart) => (pending_words(restart), t!("hercules-restart-cancel")),
            None => (t!("hercules-restart-detail"), t!("hercules-restart-ellipsis")),
        };
        match (action_card(ui, t!("hercules-restart"), detail, &label), pending) {
            (false, _) => {}
            (true, Some(_)) => self.restart.write(shared, HerculesCommand::CancelRestart { name }),
            (true, None) => {
                let (title, verb) = (t!("hercules-restart-title", name = name), t!("hercules-restart-ask"));
                shared.open_dialog(Operation::new(connection, title, verb, RestartForm::default()).destructive());
            }
        }
        if !attendance::is_reconnecting(shared, connection) {
            self.restart.state_ui(ui, shared, connection);
        }
    }
}

fn pending_words(restart: &RestartState) -> String {
    let reason = restart.reason.as_deref().map(|reason| format::head(reason, MAX_SHOWN_CHARACTERS).to_owned());
    let facts = [restart.requested_at.map(moment), reason].into_iter().flatten();
    let facts: Vec<_> = facts.filter(|fact| !fact.is_empty()).collect();
    format!("{}\n{}", t!("hercules-restart-pending"), facts.join(" · "))
}

fn recall_ui(ui: &mut Ui, shared: &mut Shared, connection: &Connection) {
    if action_card(ui, t!("hercules-dismissed"), t!("hercules-dismissed-detail"), &t!("hercules-recall")) {
        let recall = HerculesCommand::RecallRequests { name: connection.name.clone() };
        shared.link.load(recall, |studio, Affected { count }| match count {
            0 => studio.shared.toasts.success(t!("hercules-none-dismissed")),
            _ => studio.open(Tab::Inbox),
        });
    }
}

fn system_mode_ui(ui: &mut Ui, shared: &mut Shared, connection: &Connection) {
    let title = t!("hercules-system-key");
    if attendance::is_in_system_mode(shared, connection) {
        if action_card(ui, title, t!("hercules-system-on"), &t!("hercules-leave")) {
            attendance::leave_system_mode(shared, connection);
        }
    } else if action_card(ui, title, t!("hercules-system-off"), &t!("hercules-enter-key")) {
        shared.open_dialog(operation::enter_system_mode(connection));
    }
}

/// Returns whether its button was pressed.
fn action_card(ui: &mut Ui, title: String, detail: String, label: &str) -> bool {
    let mut pressed = false;
    card(ui).inner_margin(vec2(space::L, space::M)).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = space::XS;
        line(&mut sides(ui, height::ROW, |ui| pressed = Button::outlined(label).clicked(ui)), Type::Strong, title);
        text(ui, Type::Muted, detail);
    });
    pressed
}

fn figures_ui(ui: &mut Ui, stats: &HerculesStats) {
    let rate = t!("percent", value = format::decimal(100.0 * stats.success_rate, 0));
    let figures = [
        (t!("hercules-interactions"), stats.interactions.to_string()),
        (t!("hercules-by-skill"), stats.by_skill.to_string()),
        (t!("hercules-direct"), stats.direct.to_string()),
        (t!("hercules-skills"), stats.skills.to_string()),
        (t!("hercules-success"), if stats.interactions == 0 { "–".to_owned() } else { rate }),
    ];
    let across = if ui.available_width() > ROOMY_WIDTH { figures.len() } else { 3 };
    card(ui).inner_margin(space::L).show(ui, |ui| {
        for row in figures.chunks(across) {
            ui.columns(across, |cells| {
                for (ui, (label, figure)) in cells.iter_mut().zip(row) {
                    ui.spacing_mut().item_spacing.y = space::XS;
                    line(ui, Type::Section, label);
                    line(ui, Type::Page, figure);
                }
            });
        }
    });
}

fn days_ui(ui: &mut Ui, days: &[HerculesDay]) {
    if days.is_empty() {
        return;
    }
    let (palette, title) = (Palette::of(ui), t!("hercules-by-day"));
    let series = |name, color, count: fn(&HerculesDay) -> u64| Series {
        name,
        color,
        values: days.iter().map(|day| Some(count(day) as f64)).collect(),
    };
    let series = [
        series(t!("hercules-by-skill"), palette.accent, |day| day.by_skill),
        series(t!("hercules-direct"), palette.agents[0], |day| day.direct),
    ];
    let slots: Vec<_> = days.iter().map(|day| format::head(&day.date, "2026-10-05".len()).to_owned()).collect();
    card(ui).inner_margin(vec2(space::L, space::S)).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let legend = |ui: &mut Ui| {
            for Series { name, color, .. } in series.iter().rev() {
                icon_text(ui, Mark::Dot(*color), Type::Caption, palette.text_muted, name);
            }
        };
        line(&mut sides(ui, height::ROW, legend), Type::Strong, &title);
        let (form, label) = (plot::Form::StackedBars, &|count| format::decimal(count, 0));
        Chart { name: &title, form, slots: &slots, series: &series, finest_step: 1.0, label }.show(ui, PLOT_HEIGHT);
    });
}

#[derive(Default)]
struct RestartForm {
    reason: String,
    focus: FirstFocus,
}

impl Form for RestartForm {
    type Reply = RestartState;

    fn show(&mut self, ui: &mut Ui) -> bool {
        text(ui, Type::Muted, t!("hercules-restart-detail"));
        let reason = labelled_field(ui, &mut self.reason, &t!("hercules-restart-reason"), &t!("hercules-optional"));
        self.focus.give(ui, &reason);
        reason.submitted
    }

    fn command(&self, name: String) -> Result<Option<HerculesCommand>, Problem> {
        Ok(Some(HerculesCommand::Restart { name, reason: self.reason.trim().to_owned() }))
    }

    fn done(page: &mut HerculesPage, restart: RestartState) {
        page.overview.restart.put(restart);
    }
}
