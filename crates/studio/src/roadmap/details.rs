//! One finding or one report, in a list and in full.

use egui::{Id, Popup, Ui};
use plenum_protocol::{
    ConversationId, KeptFinding, ProjectId, SpecialistCommand, SpecialistReport, TaskId,
    findings::{Finding, FindingEffort, FindingPriority, Horizon},
};
use plenum_widgets::{
    controls::{Button, Mark, Row, Type, banner, line, mark, menu, menu_item, sides, text},
    icons,
    markdown::{Look, Markdown},
    theme::{Palette, height, space},
};

use super::HORIZONS;
use crate::{controls::scrolling_page, panels::Tab, shared::Shared};

pub fn horizon(horizon: Horizon) -> String {
    match horizon {
        Horizon::Now => t!("roadmap-now"),
        Horizon::Next => t!("roadmap-next"),
        Horizon::Later => t!("roadmap-later"),
    }
}

/// Its priority, its effort and who found it.
fn traits(KeptFinding { finding, specialist, .. }: &KeptFinding) -> String {
    let priority = match finding.priority {
        FindingPriority::High => t!("roadmap-high"),
        FindingPriority::Medium => t!("roadmap-medium"),
        FindingPriority::Low => t!("roadmap-low"),
    };
    let effort = match finding.effort {
        FindingEffort::Small => t!("roadmap-small"),
        FindingEffort::Medium => t!("roadmap-sizeable"),
        FindingEffort::Large => t!("roadmap-large"),
    };
    format!("{priority} · {effort} · {specialist}")
}

/// Returns its name.
pub fn item_ui(ui: &mut Ui, kept: &KeptFinding, names_horizon: bool) -> String {
    let (Finding { title, priority, .. }, palette) = (&kept.finding, Palette::of(ui));
    let when = kept.finding.horizon.filter(|_| names_horizon).map(|when| horizon(when) + " · ");
    let traits = when.unwrap_or_default() + &traits(kept);
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.add_space(space::XS);
    let card = |ui: &mut Ui| kept.task.into_iter().for_each(|task| drop(line(ui, Type::Faint, task.to_string())));
    let top = &mut sides(ui, height::ROW - space::XS, card);
    line(top, Type::Body, title);
    let bottom = &mut sides(ui, height::ROW - space::S, |_| {});
    mark(bottom, Mark::Dot([palette.danger, palette.warning, palette.text_faint][*priority as usize]));
    line(bottom, Type::Caption, &traits);
    format!("{title}, {traits}")
}

pub fn chat_ui(ui: &mut Ui, shared: &mut Shared, chat: ConversationId) {
    if Button::plain(&t!("roadmap-open-chat")).icon(icons::CHAT_CIRCLE).clicked(ui) {
        shared.later(move |studio, _| studio.open(Tab::Chat(chat)));
    }
}

fn make_cards(shared: &mut Shared, project: ProjectId, findings: Vec<u32>) {
    shared.link.load(SpecialistCommand::MakeCards { project, findings }, |studio, made: Vec<TaskId>| {
        studio.shared.toasts.success(t!("tracker-cards-made", count = made.len()));
    });
}

/// Keeps the layout of the text that is being read.
#[derive(Default)]
pub struct Reader(Option<Markdown>);

impl Reader {
    fn text_ui(&mut self, ui: &mut Ui, source: &str) {
        self.0.take_if(|shown| shown.source() != source);
        let look = Look { copy_code: &t!("copy-code"), copied: &t!("copied"), streaming: false, muted: false };
        let shown = self.0.get_or_insert_with(|| Markdown::new(source)).show(ui, &look);
        ui.ctx().accesskit_node_builder(shown.id, |node| node.set_label(t!("roadmap-details")));
    }

    pub fn finding_ui(&mut self, ui: &mut Ui, shared: &mut Shared, project: ProjectId, kept: &KeptFinding) {
        let finding = kept.id;
        let row = &mut sides(ui, height::ROW, |ui| {
            // A card that was removed is gone from the mirror before the advice is read again.
            match kept.task.filter(|task| shared.mirror.tasks.cards.contains_key(task)) {
                Some(task) if Button::outlined(&task.to_string()).icon(icons::KANBAN).clicked(ui) => {
                    shared.later(move |studio, _| studio.open_task(task));
                }
                None if Button::primary(&t!("roadmap-make-card")).clicked(ui) => {
                    make_cards(shared, project, vec![finding])
                }
                _ => {}
            }
            let (name, planned) = (t!("roadmap-plan"), kept.finding.horizon);
            let label = planned.map_or_else(|| name.clone(), horizon);
            menu(Popup::menu(&Button::plain(&label).choosing(&name).show(ui)), |ui| {
                for when in HORIZONS {
                    if menu_item(ui, Row::new(&horizon(when)).ticked(ui, planned == Some(when))) {
                        shared.link.tell(SpecialistCommand::Plan { project, finding, horizon: when });
                    }
                }
            });
            if Button::icon_only(icons::TRASH, &t!("roadmap-dismiss")).clicked(ui) {
                let command = SpecialistCommand::Dismiss { project, finding };
                shared.open_dialog(crate::dialogs::Confirm::removal(
                    &kept.finding.title,
                    t!("roadmap-dismiss-detail"),
                    command,
                ));
            }
        });
        line(row, Type::Faint, traits(kept));
        scrolling_page(ui, &t!("roadmap-details"), Id::new(("finding", finding)), false, |ui| {
            text(ui, Type::Title, &kept.finding.title);
            self.text_ui(ui, &kept.finding.description());
        });
    }

    pub fn report_ui(
        &mut self,
        ui: &mut Ui,
        shared: &mut Shared,
        project: ProjectId,
        report: &SpecialistReport,
        findings: &[KeptFinding],
    ) {
        let is_open = |kept: &&KeptFinding| kept.specialist == report.specialist && kept.task.is_none();
        let open = Vec::from_iter(findings.iter().filter(is_open).map(|kept| kept.id));
        let row = &mut sides(ui, height::ROW, |ui| {
            if !open.is_empty() && Button::primary(&t!("roadmap-make-cards", count = open.len())).clicked(ui) {
                make_cards(shared, project, open);
            }
            chat_ui(ui, shared, report.chat);
        });
        mark(row, Mark::Avatar(shared.avatar(&report.agent)));
        line(row, Type::Muted, report.agent.as_str());
        scrolling_page(ui, &t!("roadmap-details"), Id::new(report.chat), false, |ui| {
            self.text_ui(ui, &report.summary);
            if !report.faults.is_empty() {
                let faults = format!("{}\n{}", t!("roadmap-left-out"), report.faults.join("\n"));
                banner(ui, icons::WARNING, Palette::of(ui).warning, faults);
            }
        });
    }
}
