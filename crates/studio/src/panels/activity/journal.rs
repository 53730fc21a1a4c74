//! One run's journal: its steps in a list, and the chosen one in full beside it.

use egui::{Align, Color32, Id, Key, Layout, Modifiers, Rect, Ui};
use plenum_protocol::{
    AgentName, Entry, Happening, Message, Problem, Run, RunCommand, RunDetail, RunEvent, Status, Step, Tally,
};
use plenum_widgets::{
    controls::{Button, Mark, Type, banner, card, colored, icon_text, line, mark, region, sides, text},
    fonts, icons,
    theme::{Palette, height, size, space},
};

use super::words;
use crate::{
    controls::{Cursor, List, number_cell, scrolling_page},
    dialogs::Flow,
    format, i18n,
    panels::notice_page,
    shared::Shared,
};

const LIST_WIDTH: f32 = 380.0;
/// Narrower than this, the list stands above the step.
const ROOMY_WIDTH: f32 = 720.0;
/// The rest of a prompt or an answer is in its conversation.
const MAX_SHOWN_CHARACTERS: usize = 8000;

/// Two cards that share the room that is left.
pub fn list_and_detail(ui: &mut Ui) -> (Ui, Ui) {
    let room = ui.available_rect_before_wrap();
    let (list, detail) = if room.width() > ROOMY_WIDTH {
        let (left, right) = room.split_left_right_at_x(room.left() + LIST_WIDTH);
        (left, right.with_min_x(right.left() + space::M))
    } else {
        let (top, bottom) = room.split_top_bottom_at_fraction(0.35);
        (top, bottom.with_min_y(bottom.top() + space::M))
    };
    let card_ui = |ui: &mut Ui, rect: Rect, margin: f32| {
        ui.painter().add(card(ui).paint(rect.shrink(1.0)));
        region(ui, rect.shrink(margin), Layout::top_down(Align::Min))
    };
    (card_ui(ui, list, space::XS), card_ui(ui, detail, space::L))
}

pub struct Journal {
    pub run: Run,
    /// The prompt is row 0, and the steps follow.
    pub cursor: Cursor,
    messages: Vec<Message>,
    /// By time.
    steps: Vec<Step>,
    /// `None` until the journal has come.
    last_sequence: Option<u64>,
    problem: Option<Problem>,
    /// The text of the row that is shown in full, kept since a request is costly to write out.
    shown: Option<(usize, String)>,
}

impl Journal {
    pub fn load(shared: &mut Shared, run: Run) -> Self {
        let id = run.id;
        shared.link.ask(RunCommand::Show { id }, move |studio, detail: Result<RunDetail, _>| {
            let Some(journal) = studio.panels.activity.journal.as_mut().filter(|journal| journal.run.id == id) else {
                return;
            };
            match detail {
                Ok(detail) => (journal.run, journal.messages, journal.shown) = (detail.run, detail.messages, None),
                Err(problem) => journal.problem = Some(problem),
            }
        });
        shared.link.ask(RunCommand::Journal { id, after: 0 }, move |studio, events: Result<Vec<RunEvent>, _>| {
            let Some(journal) = studio.panels.activity.journal.as_mut().filter(|journal| journal.run.id == id) else {
                return;
            };
            journal.last_sequence.get_or_insert(0);
            match events {
                Ok(events) => events.iter().for_each(|event| journal.follow(event)),
                Err(problem) => journal.problem = Some(problem),
            }
        });
        let mut cursor = Cursor::default();
        cursor.focus();
        Self { run, cursor, messages: Vec::new(), steps: Vec::new(), last_sequence: None, problem: None, shown: None }
    }

    pub fn follow(&mut self, event: &RunEvent) {
        if event.run != self.run.id || self.last_sequence.is_none_or(|last| last >= event.sequence) {
            return;
        }
        self.last_sequence = Some(event.sequence);
        match &event.entry {
            Entry::Step(step) => {
                self.steps.insert(self.steps.partition_point(|known| known.at <= step.at), step.clone())
            }
            Entry::Message(message) => {
                self.messages
                    .iter_mut()
                    .filter(|known| known.id == message.id)
                    .for_each(|known| *known = message.clone());
            }
            Entry::Ended(run) => self.run = run.clone(),
            Entry::Started(_) | Entry::Delta(_) => return,
        }
        self.shown = None;
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) -> Flow {
        let mut flow = self.heading_ui(ui, shared);
        if let Some(problem) = &self.problem {
            notice_page(ui, icons::WARNING, &t!("activity-unreadable"), &i18n::cause(problem), |_| {});
            return flow;
        }
        if crate::panels::talk::is_blind(shared, self.run.conversation) {
            notice_page(ui, icons::EYE_SLASH, &t!("blind"), &t!("blind-journal"), |_| {});
            return flow;
        }
        let (mut list, mut detail) = list_and_detail(ui);
        let mut cursor = std::mem::take(&mut self.cursor);
        let steps = List {
            name: &t!("journal-steps"),
            count: 1 + self.steps.len(),
            row_height: height::TAB,
            is_selection: true,
        };
        cursor.show(&mut list, &steps, |ui, row| self.row_ui(ui, shared, row));
        let has_keyboard = cursor.has_focus;
        self.cursor = cursor;
        self.detail_ui(&mut detail, shared, has_keyboard);
        if has_keyboard && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape)) {
            flow = Flow::Close;
        }
        flow
    }

    fn heading_ui(&self, ui: &mut Ui, shared: &mut Shared) -> Flow {
        let (id, kind, conversation) = (self.run.id, self.run.kind, self.run.conversation);
        let rest = &mut sides(ui, height::TAB + space::XS, |ui| {
            if Button::outlined(&t!("journal-open-conversation")).icon(icons::ARROW_SQUARE_OUT).clicked(ui) {
                shared.later(move |studio, _| studio.open(crate::panels::Tab::of(kind, conversation)));
            }
            if self.run.status == Status::Running && Button::plain(&t!("stop")).icon(icons::STOP_CIRCLE).clicked(ui) {
                shared.link.tell(RunCommand::Stop { id, answer: None });
            }
        });
        let goes_back = Button::icon_only(icons::ARROW_LEFT, &t!("journal-back")).clicked(rest);
        line(rest, Type::Title, &self.run.title);
        if goes_back { Flow::Close } else { Flow::Stay }
    }

    fn step(&self, row: usize) -> Option<&Step> {
        self.steps.get(row.checked_sub(1)?)
    }

    /// The answer that the row is about, or else the prompt.
    fn message(&self, row: usize) -> Option<&Message> {
        let answer = self.step(row).map(|step| step.answer);
        self.messages.iter().find(|message| message.answer().map(|_| message.id) == answer)
    }

    fn agent(&self, row: usize) -> Option<&AgentName> {
        Some(&self.message(row)?.answer()?.agent)
    }

    fn describe(&self, palette: &Palette, row: usize) -> (Mark, String) {
        let plain = |icon| Mark::Icon(icon, palette.text_muted);
        match self.step(row).map(|step| &step.happening) {
            None => (plain(icons::USER), t!("journal-asked")),
            Some(Happening::Waited(wait)) => (Mark::Icon(icons::HOURGLASS, palette.warning), i18n::cause(wait)),
            Some(Happening::Sent(_)) => (plain(icons::PAPER_PLANE_TILT), t!("journal-sent")),
            Some(Happening::Rejected(_)) => (Mark::Icon(icons::X_CIRCLE, palette.danger), t!("journal-rejected")),
            Some(Happening::Overflowed) => (plain(icons::DOTS_THREE), t!("journal-overflowed")),
            Some(Happening::Began) => (plain(icons::TEXT_AA), t!("journal-began")),
            Some(Happening::Ended(status)) => {
                let (sign, _, words) = words::status(palette, *status);
                (sign, words)
            }
        }
    }

    fn row_ui(&self, ui: &mut Ui, shared: &mut Shared, row: usize) -> String {
        let (sign, words) = self.describe(Palette::of(ui), row);
        let since_start =
            |step: &Step| format::seconds(step.at.duration_since(self.run.started_at).as_millis().max(0) as u64);
        let time = self.step(row).map_or_else(|| format::clock(self.run.started_at), since_start);
        let rest = &mut sides(ui, height::TAB, |ui| {
            number_cell(ui, 44.0, Type::Caption, time);
            if let Some(agent) = self.agent(row) {
                mark(ui, Mark::Avatar(shared.avatar(agent)));
                number_cell(ui, 100.0, Type::Caption, format::agent_title(agent).to_owned());
            }
        });
        icon_text(rest, sign, Type::Body, Palette::of(rest).text, &words);
        self.agent(row).map_or(words.clone(), |agent| t!("control-of", control = words, name = agent.as_str()))
    }

    fn full_text(&self, row: usize) -> String {
        match self.step(row).map(|step| &step.happening) {
            Some(Happening::Sent(request)) => request.text(),
            None | Some(Happening::Ended(_)) => {
                let whole = self.message(row).map(Message::text).unwrap_or_default();
                let head = format::head(&whole, MAX_SHOWN_CHARACTERS);
                if head.len() < whole.len() { format!("{head}…\n\n{}", t!("journal-rest-elsewhere")) } else { whole }
            }
            Some(_) => String::new(),
        }
    }

    fn detail_ui(&mut self, ui: &mut Ui, shared: &mut Shared, has_keyboard: bool) {
        let (palette, row) = (Palette::of(ui), self.cursor.index);
        let shown = self.shown.take().filter(|(shown, _)| *shown == row);
        let full_text = shown.map_or_else(|| self.full_text(row), |(_, text)| text);
        let happening = self.step(row).map(|step| &step.happening);
        let is_request = matches!(happening, Some(Happening::Sent(_)));
        ui.spacing_mut().item_spacing.y = space::S;
        let heading = &mut sides(ui, height::ROW, |ui| {
            if is_request && Button::icon_only(icons::COPY, &t!("copy")).clicked(ui) {
                shared.copy(ui, full_text.clone());
            }
        });
        line(heading, Type::Strong, self.describe(palette, row).1);
        if let Some(agent) = self.agent(row) {
            line(heading, Type::Muted, agent.as_str());
        }
        scrolling_page(ui, &t!("journal-step"), Id::new((self.run.id, row)), has_keyboard, |ui| {
            ui.style_mut().interaction.selectable_labels = true;
            self.facts_ui(ui, row);
            if is_request {
                fonts::cover(ui.ctx(), &full_text);
                let code = egui::RichText::new(&full_text).font(fonts::mono(size::CODE)).color(palette.text);
                ui.add(egui::Label::new(code).wrap());
            } else if !full_text.is_empty() {
                colored(ui, Type::Lead, palette.text, &full_text);
            }
        });
        self.shown = Some((row, full_text));
    }

    fn facts_ui(&self, ui: &mut Ui, row: usize) {
        let Some((step, answer)) = self.step(row).zip(self.message(row).and_then(Message::answer)) else { return };
        let palette = Palette::of(ui);
        let alert = |ui: &mut Ui, color: Color32, words| banner(ui, icons::WARNING_CIRCLE, color, words);
        let mut facts = vec![format::local(step.at).strftime("%H:%M:%S%.3f").to_string()];
        match &step.happening {
            Happening::Sent(request) => {
                facts.push(t!("journal-request-size", bytes = request.body_bytes));
                facts.extend(request.is_abridged.then(|| t!("journal-abridged")));
            }
            Happening::Rejected(problem) => alert(ui, palette.danger, i18n::cause(problem)),
            Happening::Ended(_) => {
                answer.problem.iter().for_each(|problem| alert(ui, palette.danger, i18n::cause(problem)));
                answer.notices.iter().for_each(|notice| alert(ui, palette.warning, i18n::cause(notice)));
                let tally = Tally::of(answer);
                facts.push(t!("journal-tokens", input = tally.input_tokens, output = tally.output_tokens));
                facts.extend([format::seconds(answer.figures.total_ms), words::cost(&tally)]);
            }
            Happening::Waited(_) | Happening::Overflowed | Happening::Began => {}
        }
        text(ui, Type::Faint, facts.join(" · "));
    }
}
