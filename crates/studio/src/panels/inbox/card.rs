//! One question with the means to answer it, in the inbox or beneath the answer that asks it.

use egui::{Frame, Label, RichText, ScrollArea, Ui};
use plenum_protocol::{
    Answered, Choice, Form, InboxCommand, InboxItem, InboxSource, Inquiry, Need, Problem, RunCommand, RunDetail,
    Stance, TaskReason,
};
use plenum_widgets::{
    controls::{Button, Field, Mark, Type, banner, colored, icon_text, line, mark, sides, text},
    diff::{Arrangement, LineDiff},
    fonts, icons,
    markdown::{Look, Markdown},
    theme::{Palette, height, radius, size, space},
};
use serde_json::Value;

use super::{Waiting, exact};
use crate::{
    assistants::words,
    format, i18n,
    link::{EngineLink, Pending},
    panels::form::FieldsForm,
};

const MAX_PART_HEIGHT: f32 = 260.0;
const FACT_NAME_WIDTH: f32 = 64.0;
/// Narrower than this, a folder is shown by the end of its path.
const ROOMY_WIDTH: f32 = 420.0;
const MAX_LABEL_CHARACTERS: usize = 80;

pub struct Card {
    text: Markdown,
    /// It stands in for the text, which only repeats it.
    command: Option<String>,
    detail: Markdown,
    /// Each is compared when it first comes into view.
    diffs: Vec<Option<LineDiff>>,
    reply: String,
    fields: FieldsForm,
    /// Asked for when the card is first shown.
    asked_in: Option<Pending<RunDetail>>,
    is_left_behind: bool,
    /// For its first field.
    pub(super) wants_focus: bool,
    pub(super) is_sending: bool,
    /// Its question was taken off the screen while the answer was on its way.
    pub(super) has_left: bool,
    pub(super) refusal: Option<Problem>,
}

fn offers(question: &Inquiry, fits: impl Fn(&Choice) -> bool) -> bool {
    matches!(&question.form, Form::Choices(choices) if choices.iter().any(fits))
}

/// An assistant's plan is approved, which grants nothing.
fn is_plan(question: &Inquiry) -> bool {
    question.needs.is_empty() && offers(question, |choice| choice.id == "approve")
}

fn is_command(question: &Inquiry) -> bool {
    !question.needs.is_empty() && question.text.starts_with("shell: ")
}

/// Its text only names the file, as the diff's heading does.
fn is_plain_edit(question: &Inquiry) -> bool {
    let named = question.text.strip_prefix("write: ").or_else(|| question.text.strip_prefix("edit: "));
    !question.needs.is_empty() && matches!(&question.changes[..], [only] if Some(only.path.as_str()) == named)
}

/// Plenum's own question whether to repeat a workflow's step. An agent's request has a detail too, but other choices.
fn is_cut_short(InboxItem { source, question, .. }: &InboxItem) -> bool {
    matches!(source, InboxSource::Workflow { .. })
        && !question.detail.is_empty()
        && question.needs.is_empty()
        && offers(question, |choice| choice.id == "yes" && choice.label.is_empty())
}

/// What an agent asked permission for becomes its run's question once no process waits for the answer.
fn is_left_permission(item: &InboxItem) -> bool {
    let Inquiry { form, needs, changes, detail, .. } = &item.question;
    matches!(item.source, InboxSource::Workflow { .. })
        && form.is_approval()
        && !(needs.is_empty() && changes.is_empty() && detail.is_empty())
        && !is_cut_short(item)
}

/// The icon and the name of what is asked for.
pub fn kind(item: &InboxItem) -> (&'static str, String) {
    match item.source {
        _ if is_left_permission(item) => (icons::SHIELD_WARNING, t!("inbox-permission")),
        InboxSource::Permission { .. } if !item.question.form.is_approval() => (icons::QUESTION, t!("inbox-question")),
        InboxSource::Permission { .. } if is_plan(&item.question) => (icons::LIST_CHECKS, t!("inbox-approval")),
        InboxSource::Permission { .. } => (icons::SHIELD_WARNING, t!("inbox-permission")),
        InboxSource::Approval { .. } => (icons::SHIELD_WARNING, t!("inbox-approval")),
        InboxSource::Task { ref reason, .. } => (icons::LIST_CHECKS, crate::i18n::cause(reason)),
        InboxSource::Escalation { .. } => (icons::SIREN, t!("inbox-escalation")),
        InboxSource::Input { .. } | InboxSource::Workflow { .. } => (icons::QUESTION, t!("inbox-question")),
    }
}

/// The asker's own words, except where Plenum itself asks whether to repeat a step.
pub fn wording(item: &InboxItem) -> std::borrow::Cow<'_, str> {
    match item.source {
        _ if is_cut_short(item) => t!("inbox-step-cut-short").into(),
        InboxSource::Task { reason: TaskReason::NeedsApproval, .. } => t!("inbox-task-approve").into(),
        InboxSource::Task { .. } if item.question.form == plenum_protocol::Form::Text => t!("inbox-task-review").into(),
        InboxSource::Task { .. } => t!("inbox-task-again").into(),
        _ if !item.question.needs.is_empty() => exact::spelled_out(&item.question.text).into(),
        _ => item.question.text.as_str().into(),
    }
}

impl Card {
    pub fn new(item: &InboxItem) -> Self {
        let question = &item.question;
        let (command, others) = is_command(question).then(|| exact::command(&question.detail)).flatten().unzip();
        Self {
            text: Markdown::plain(&wording(item)),
            command,
            detail: match (&item.source, others) {
                (InboxSource::Task { reason: TaskReason::NeedsApproval, .. }, _) => Markdown::new(&question.detail),
                (_, Some(others)) => Markdown::plain(&others),
                _ if question.needs.is_empty() => Markdown::plain(&question.detail),
                _ => Markdown::plain(&exact::arguments(&question.detail)),
            },
            diffs: question.changes.iter().map(|_| None).collect(),
            reply: String::new(),
            fields: FieldsForm::new(if let Form::Fields(fields) = &question.form { fields } else { &[] }),
            asked_in: None,
            is_left_behind: false,
            wants_focus: false,
            is_sending: false,
            has_left: false,
            refusal: None,
        }
    }

    pub fn question_ui(&mut self, ui: &mut Ui, item: &InboxItem) {
        let palette = Palette::of(ui);
        let (copy_code, copied) = (&t!("copy-code"), &t!("copied"));
        let look = |muted| Look { copy_code, copied, streaming: false, muted };
        let well = Frame::new().fill(palette.canvas).corner_radius(radius::CONTROL).inner_margin(space::S);
        // Plenum's own words follow the language.
        if matches!(item.source, InboxSource::Task { .. } | InboxSource::Workflow { .. })
            && self.text.source() != wording(item)
        {
            self.text = Markdown::plain(&wording(item));
        }
        match &self.command {
            Some(command) => drop(well.show(ui, |ui| command_ui(ui, command))),
            None if is_plain_edit(&item.question) => {}
            None => bounded(ui, t!("inbox-question"), &mut self.text, &look(false)),
        }
        if !self.detail.source().is_empty() {
            well.show(ui, |ui| bounded(ui, t!("inbox-detail"), &mut self.detail, &look(true)));
        }
        needs_ui(ui, &item.question);
        for (place, (change, diff)) in item.question.changes.iter().zip(&mut self.diffs).enumerate() {
            let path = change.path.as_str();
            let words =
                if change.old.is_some() { t!("inbox-changes", path = path) } else { t!("inbox-creates", path = path) };
            let heading = text(ui, Type::Muted, &words);
            if diff.is_some() || ui.is_rect_visible(heading.rect) {
                let diff = diff.get_or_insert_with(|| LineDiff::new(change.old.as_deref().unwrap_or(""), &change.new));
                ui.push_id(place, |ui| diff.show(ui, &words, Arrangement::default(), MAX_PART_HEIGHT));
            }
        }
    }

    fn left_behind_ui(&mut self, ui: &mut Ui, link: &mut EngineLink, item: &InboxItem) {
        let Some(id) = item.source.answer().and(item.run) else { return };
        if let Some(Ok(detail)) = self.asked_in.get_or_insert_with(|| link.fetch(RunCommand::Show { id })).take() {
            self.is_left_behind = plenum_workflow::is_left_behind(item, &detail);
        }
        if self.is_left_behind {
            banner(ui, icons::INFO, Palette::of(ui).warning, t!("inbox-left-behind"));
        }
    }

    /// `asker` tells the controls of several cards apart. No choice has the keyboard, so Enter alone allows nothing.
    pub fn answer_ui(&mut self, ui: &mut Ui, link: &mut EngineLink, item: &InboxItem, asker: &str) {
        let (id, is_free) = (item.id, !self.is_sending);
        let name = |label: &str| t!("control-of", control = label, name = asker);
        // A click that opened its dialog would take the keyboard away again.
        let is_settled = !ui.is_sizing_pass() && !ui.input(|input| input.pointer.any_click());
        if is_settled && std::mem::take(&mut self.wants_focus) && !matches!(item.question.form, Form::Choices(_)) {
            ui.memory_mut(|memory| {
                memory.stop_text_input();
                memory.move_focus(egui::FocusDirection::Next);
            });
        }
        self.left_behind_ui(ui, link, item);
        let mut sends = match &item.question.form {
            Form::Text => {
                let (label, hint) = (name(&t!("inbox-your-answer")), t!("inbox-your-answer"));
                Field::new(&mut self.reply, &label).hint(&hint).show_growing(ui, MAX_PART_HEIGHT / 2.0).submitted
            }
            Form::Fields(_) => self.fields.show(ui),
            Form::Choices(_) => false,
        };
        if let Some(problem) = &self.refusal {
            banner(ui, icons::WARNING_CIRCLE, Palette::of(ui).danger, i18n::cause(problem));
        }
        let mut command = None;
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = egui::Vec2::splat(space::S);
            let mut press = |make: fn(&str) -> Button, label: &str| {
                let response = make(label).named(&name(label)).enabled(is_free).show(ui);
                // The second click of a pair would land on the next question, unread.
                response.clicked() && !response.double_clicked() && !response.triple_clicked()
            };
            if let Form::Choices(choices) = &item.question.form {
                for choice in choices {
                    let make: fn(&str) -> Button = match choice.stance {
                        // What gives up the sandbox is not made to look like the usual way on.
                        Stance::Allow if !item.question.needs.iter().any(Need::weakens_sandbox) => {
                            |label| Button::primary(label)
                        }
                        Stance::Deny | Stance::DenyAlways => |label| Button::plain_danger(label),
                        _ => |label| Button::outlined(label),
                    };
                    if press(make, &label_of(choice, choices, item)) {
                        command = Some(InboxCommand::Answer { id, answer: choice.id.as_str().into() });
                    }
                }
            } else {
                sends |= press(|label| Button::primary(label), &t!("inbox-send"));
            }
            if press(|label| Button::plain(label), &t!("inbox-dismiss")) {
                command = Some(InboxCommand::Dismiss { id });
            }
        });
        if sends {
            let answer = match item.question.form {
                Form::Fields(_) => self.fields.values().map(Value::Object),
                _ => Some(self.reply.as_str().into()),
            };
            command = answer.map(|answer| InboxCommand::Answer { id, answer });
            ui.ctx().request_repaint();
        }
        if let Some(command) = command.filter(|_| is_free) {
            (self.is_sending, self.refusal) = (true, None);
            let asker = asker.to_owned();
            link.ask(command, move |studio, outcome: Result<Answered, _>| {
                Waiting::settle(&mut studio.shared, id, &asker, outcome.err());
            });
        }
    }
}

fn needs_ui(ui: &mut Ui, question: &Inquiry) {
    let gap = std::mem::replace(&mut ui.spacing_mut().item_spacing.y, space::XS);
    if !question.folder.is_empty() {
        let is_roomy = ui.available_width() > ROOMY_WIDTH;
        let path = if is_roomy { question.folder.clone() } else { format::end_of_path(&question.folder) };
        fact_ui(ui, t!("folder"), false, &path).on_hover_text(&question.folder);
    }
    // What a command will do is not known, only what it can.
    let has = |fits: fn(&Need) -> bool| question.needs.iter().chain(&question.granted).any(fits);
    let is_unconfined = has(|need| matches!(need, Need::Unconfined { .. }));
    if is_unconfined || has(|need| *need == Need::Shell) {
        let is_online = is_unconfined || has(|need| *need == Need::Network);
        let reach = if is_online { t!("need-reaches-all") } else { t!("need-reaches-none") };
        fact_ui(ui, t!("need-reaches"), is_online, &reach);
        let scope = if is_unconfined { t!("need-changes-all") } else { t!("need-changes-project") };
        fact_ui(ui, t!("need-changes"), is_unconfined, &scope);
    }
    for (place, need) in question.needs.iter().enumerate() {
        let is_grave = need.weakens_sandbox() || matches!(need, Need::PrivateAddress { .. } | Need::Network);
        let name = if place == 0 { t!("need-asks-to") } else { String::new() };
        fact_ui(ui, name, is_grave, &words::need(need));
    }
    ui.spacing_mut().item_spacing.y = gap;
    let can_last = |choice: &Choice| matches!(choice.stance, Stance::AllowSession | Stance::AllowAlways);
    if !question.needs.is_empty() && offers(question, can_last) {
        text(ui, Type::Caption, t!("need-lasting"));
    }
}

fn fact_ui(ui: &mut Ui, name: String, is_grave: bool, value: &str) -> egui::Response {
    let palette = Palette::of(ui);
    ui.horizontal_top(|ui| {
        ui.spacing_mut().interact_size.y = 0.0;
        ui.vertical(|ui| {
            ui.set_width(FACT_NAME_WIDTH);
            text(ui, Type::Faint, name)
        });
        is_grave.then(|| mark(ui, Mark::Icon(icons::WARNING, palette.warning)));
        let color = if is_grave { palette.warning } else { palette.text };
        ui.vertical(|ui| colored(ui, Type::Body, color, exact::spelled_out(value))).inner
    })
    .inner
}

pub fn heading_ui(ui: &mut Ui, item: &InboxItem) {
    let ((icon, words), color) = (kind(item), Palette::of(ui).warning);
    icon_text(ui, Mark::Icon(icon, color), Type::Strong, color, words);
}

/// Who asks for what, and since when, where no list says so.
pub fn request_ui(ui: &mut Ui, item: &InboxItem, asker: &str) {
    let asker = asker.rsplit('/').next().unwrap_or(asker);
    let (icon, words) = match kind(item) {
        _ if is_command(&item.question) => (icons::HAND, t!("inbox-wants-command", asker = asker)),
        _ if !item.question.changes.is_empty() => (icons::HAND, t!("inbox-wants-edit", asker = asker)),
        kind => kind,
    };
    let (palette, time) = (Palette::of(ui), super::asked_at(item.asked_at));
    let rest = &mut sides(ui, height::ROW - space::XS, |ui| drop(line(ui, Type::Caption, time)));
    icon_text(rest, Mark::Icon(icon, palette.warning), Type::Strong, palette.text, words);
}

/// Whole and wrapped, so that no part of it can stay out of sight.
fn command_ui(ui: &mut Ui, command: &str) {
    fonts::cover(ui.ctx(), command);
    ui.set_width(ui.available_width());
    let words = RichText::new(command).font(fonts::mono(size::UI)).color(Palette::of(ui).text);
    ui.add(Label::new(words).wrap().selectable(true));
}

fn bounded(ui: &mut Ui, name: String, text: &mut Markdown, look: &Look) {
    let area = ScrollArea::vertical().id_salt(&name).animated(false).max_height(MAX_PART_HEIGHT);
    let shown = area.min_scrolled_height(MAX_PART_HEIGHT).show(ui, |ui| text.show(ui, look)).inner;
    ui.ctx().accesskit_node_builder(shown.id, |node| node.set_label(name));
}

/// A choice that allows or denies goes by Plenum's words, so that no agent can label an “allow” as something else.
fn label_of(choice: &Choice, all: &[Choice], item: &InboxItem) -> String {
    let is_approval = matches!(item.source, InboxSource::Approval { .. } | InboxSource::Escalation { .. });
    let own = format::head(if choice.label.is_empty() { &choice.id } else { &choice.label }, MAX_LABEL_CHARACTERS);
    let words = match choice.stance {
        Stance::Neutral => return own.to_owned(),
        Stance::Allow if is_approval || is_plan(&item.question) => {
            t!("inbox-approve")
        }
        Stance::Allow if let InboxSource::Task { reason, .. } = &item.source => match reason {
            TaskReason::NeedsApproval => t!("inbox-approve"),
            _ => t!("inbox-task-run"),
        },
        Stance::Allow => t!("inbox-allow"),
        Stance::AllowSession => t!("inbox-allow-session"),
        Stance::AllowAlways => t!("inbox-allow-always"),
        Stance::Deny => t!("inbox-deny"),
        Stance::DenyAlways => t!("inbox-deny-always"),
    };
    let is_alone = all.iter().filter(|other| other.stance == choice.stance).count() == 1;
    if is_alone { words } else { format!("{words} · {own}") }
}
