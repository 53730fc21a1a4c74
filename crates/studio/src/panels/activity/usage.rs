//! Plots of use, cost and latency by agent and day, and each agent's totals.

use std::{cmp::Reverse, collections::BTreeMap};

use egui::{Id, Ui};
use jiff::{Timestamp, ToSpan, civil::Date};
use plenum_protocol::{ActivityCommand, AgentName, DayUsage, Problem, Tally};
use plenum_widgets::{
    controls::{Mark, Type, card, divider, dropdown, icon_text, line, sides},
    icons,
    plot::{Chart, Form, Series},
    theme::{HUES, Palette, height, space},
};

use super::words;
use crate::{
    controls::{number_cell, scrolling_page, visible_rows},
    format, i18n,
    link::Pending,
    panels::notice_page,
    shared::Shared,
};

const PERIODS_DAYS: [u16; 4] = [7, 30, 90, 365];
const PLOT_HEIGHT: f32 = 170.0;
const NUMBER_WIDTH: f32 = 92.0;
/// Narrower than this, the plots stand one above another.
const ROOMY_WIDTH: f32 = 720.0;

/// One agent, or all those that are too many for a hue each.
struct Line {
    agent: Option<AgentName>,
    /// One for each day.
    tallies: Vec<Tally>,
}

struct Report {
    days: Vec<Date>,
    lines: Vec<Line>,
    /// The busiest first.
    totals: Vec<(AgentName, Tally)>,
}

impl Report {
    fn new(usage: &[DayUsage], today: Date, day_count: u16) -> Self {
        let days: Vec<_> = (0..i32::from(day_count)).rev().map(|ago| today.saturating_sub(ago.days())).collect();
        let mut totals = BTreeMap::<_, Tally>::new();
        usage.iter().for_each(|used| *totals.entry(used.agent.clone()).or_default() += used.tally);
        let mut totals = Vec::from_iter(totals);
        totals.sort_by_key(|(_, tally)| Reverse(tally.tokens()));
        let named = totals.iter().take(HUES).map(|(agent, _)| Some(agent.clone()));
        let agents = named.chain((totals.len() > HUES).then_some(None));
        let mut lines: Vec<_> =
            agents.map(|agent| Line { agent, tallies: vec![Tally::default(); days.len()] }).collect();
        for used in usage {
            let line = lines.iter_mut().find(|line| line.agent.as_ref().is_none_or(|agent| *agent == used.agent));
            if let Some((line, day)) = line.zip(days.binary_search(&used.day).ok()) {
                line.tallies[day] += used.tally;
            }
        }
        Self { days, lines, totals }
    }
}

struct Measure {
    title: String,
    detail: String,
    form: Form,
    finest_step: f64,
    value: fn(&Tally) -> Option<f64>,
    label: fn(f64) -> String,
}

fn measures() -> [Measure; 4] {
    let sum = |title, detail, finest_step, value, label| Measure {
        title,
        detail,
        form: Form::StackedBars,
        finest_step,
        value,
        label,
    };
    let mean = |title, value| {
        let label = |mean_ms: f64| t!("seconds", value = format::editable((mean_ms / 10.0).round() / 100.0));
        Measure { title, detail: t!("usage-mean-detail"), form: Form::Lines, finest_step: 10.0, value, label }
    };
    [
        sum(t!("activity-tokens"), t!("usage-tokens-detail"), 1.0, |tally| Some(tally.tokens() as f64), words::count),
        sum(t!("activity-cost"), t!("usage-cost-detail"), 0.0001, |tally| Some(tally.dollars), format::fine_dollars),
        mean(t!("journal-began"), |tally| Some(tally.mean_first_token_ms()? as f64)),
        mean(t!("usage-whole-answer"), |tally| Some(tally.mean_total_ms()? as f64)),
    ]
}

pub struct Usage {
    /// False once a run has ended since the last request.
    pub is_current: bool,
    day_count: u16,
    pending: Pending<Vec<DayUsage>>,
    /// The old one stays while a new one loads.
    report: Option<Result<Report, Problem>>,
}

impl Default for Usage {
    fn default() -> Self {
        Self { is_current: false, day_count: PERIODS_DAYS[1], pending: Pending::default(), report: None }
    }
}

impl Usage {
    pub fn period_ui(&mut self, ui: &mut Ui) {
        let periods = PERIODS_DAYS.map(|days| (days, t!("usage-last-days", count = days)));
        if dropdown(ui, &t!("usage-period"), &mut self.day_count, &periods) {
            (self.is_current, self.pending) = (false, Pending::default());
        }
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let today = format::local(Timestamp::now()).date();
        if let Some(usage) = self.pending.take() {
            self.report = Some(usage.map(|usage| Report::new(&usage, today, self.day_count)));
        }
        if !self.pending.is_waiting() && !std::mem::replace(&mut self.is_current, true) {
            self.pending = shared.link.fetch(ActivityCommand::Usage { days: self.day_count });
        }
        match &self.report {
            None => {}
            Some(Err(problem)) => {
                notice_page(ui, icons::WARNING, &t!("activity-unreadable"), &i18n::cause(problem), |_| {})
            }
            Some(Ok(report)) if report.totals.is_empty() => {
                notice_page(ui, icons::CHART_BAR, &t!("usage-none"), &t!("usage-none-detail"), |_| {});
            }
            Some(Ok(report)) => scrolling_page(ui, &t!("usage-plots"), Id::new("usage"), false, |ui| {
                ui.spacing_mut().item_spacing.x = space::M;
                let slots: Vec<_> = report.days.iter().map(|day| format::day(*day, today)).collect();
                for row in measures().chunks(if ui.available_width() > ROOMY_WIDTH { 2 } else { 1 }) {
                    ui.columns(row.len(), |cards| {
                        cards
                            .iter_mut()
                            .zip(row)
                            .for_each(|(ui, measure)| plot_ui(ui, shared, report, &slots, measure));
                    });
                }
                totals_ui(ui, shared, &report.totals);
            }),
        }
    }
}

fn plot_ui(ui: &mut Ui, shared: &mut Shared, report: &Report, slots: &[String], measure: &Measure) {
    let palette = Palette::of(ui);
    let series = |Line { agent, tallies }: &Line| Series {
        name: agent.as_ref().map_or_else(|| t!("usage-others"), AgentName::to_string),
        color: agent.as_ref().map_or(palette.text_faint, |agent| shared.avatar(agent).color(palette)),
        values: tallies.iter().map(|tally| (measure.value)(tally).filter(|_| tally.answers > 0)).collect(),
    };
    let series: Vec<_> = report.lines.iter().map(series).collect();
    card(ui).inner_margin(egui::vec2(space::L, space::S)).show(ui, |ui| {
        ui.spacing_mut().item_spacing = egui::vec2(space::S, 0.0);
        let heading = &mut sides(ui, height::ROW, |_| {});
        line(heading, Type::Strong, &measure.title);
        line(heading, Type::Muted, &measure.detail);
        let Measure { title, form, finest_step, label, .. } = measure;
        Chart { name: title, form: *form, slots, series: &series, finest_step: *finest_step, label }
            .show(ui, PLOT_HEIGHT);
    });
}

/// It is also the plots' legend, and their figures for those who cannot see them.
fn totals_ui(ui: &mut Ui, shared: &mut Shared, totals: &[(AgentName, Tally)]) {
    card(ui).inner_margin(egui::vec2(space::L, space::XS)).show(ui, |ui| {
        ui.spacing_mut().item_spacing = egui::vec2(space::S, 0.0);
        // From the right, so that the last give way first.
        let row_ui = |ui: &mut Ui, role, numbers: [String; 6]| {
            let fitting = (ui.available_width() / (NUMBER_WIDTH + space::S)) as usize;
            let numbers = numbers.into_iter().take(fitting.saturating_sub(2).max(2));
            sides(ui, height::TAB, |ui| numbers.for_each(|number| number_cell(ui, NUMBER_WIDTH, role, number)))
        };
        let headings = [
            t!("activity-cost"),
            t!("activity-tokens"),
            t!("usage-whole-answer"),
            t!("journal-began"),
            t!("status-failed"),
            t!("usage-answers"),
        ];
        line(&mut row_ui(ui, Type::Section, headings), Type::Section, t!("agents"));
        divider(ui);
        visible_rows(ui, totals.len(), |ui, index| {
            let (agent, tally) = &totals[index];
            let seconds = |mean_ms: Option<u64>| mean_ms.map_or("–".to_owned(), format::seconds);
            let numbers = [
                words::cost(tally),
                words::count(tally.tokens() as f64),
                seconds(tally.mean_total_ms()),
                seconds(tally.mean_first_token_ms()),
                tally.failed_answers.to_string(),
                tally.answers.to_string(),
            ];
            let rest = &mut row_ui(ui, Type::Muted, numbers);
            icon_text(rest, Mark::Avatar(shared.avatar(agent)), Type::Body, Palette::of(rest).text, agent.as_str());
        });
    });
}
