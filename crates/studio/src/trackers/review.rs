//! Having an agent review a pull request. A person reads and edits the review before it is posted.

use egui::{Context, Ui};
use plenum_protocol::{ConversationId, ProjectId, PullReview, SpecialistCommand, TrackerCommand};
use plenum_widgets::{
    controls::{Button, Field, Type, line, sides, text},
    icons,
    theme::height,
};

use super::{AgentField, WIDTH};
use crate::{
    controls::working_ui,
    dialogs::{Dialog, FirstFocus, Flow, arrived, ask, error_ui, labelled, labelled_field},
    link::Pending,
    shared::Shared,
};

const TEXT_HEIGHT: f32 = 160.0;

pub struct ReviewForm {
    project: ProjectId,
    number: String,
    agent: AgentField,
    focus: FirstFocus,
    chat: ConversationId,
    reading: Pending<PullReview>,
    review: Option<PullReview>,
    posting: Pending<()>,
    error: Option<String>,
}

impl ReviewForm {
    pub fn new(shared: &Shared, project: ProjectId) -> Self {
        let (number, focus, reading, review, posting, error) = Default::default();
        let (agent, chat) = (AgentField::new(shared, project), ConversationId::generate());
        Self { project, number, agent, focus, chat, reading, review, posting, error }
    }

    /// Returns whether Enter was pressed.
    fn question_ui(&mut self, ui: &mut Ui, shared: &Shared) -> bool {
        let number = labelled_field(ui, &mut self.number, &t!("tracker-number"), "128");
        self.focus.give(ui, &number);
        self.agent.show(ui, shared);
        text(ui, Type::Caption, t!("tracker-review-detail"));
        self.reading.is_waiting().then(|| working_ui(ui));
        number.submitted
    }

    fn take_step(&mut self, shared: &mut Shared) {
        let (project, number) = (self.project, self.number.trim().trim_start_matches(['#', '!']).parse());
        self.error = None;
        match (self.review.clone(), number, self.agent.chosen.clone()) {
            (Some(mut review), ..) => {
                review.remarks.retain(|remark| !remark.text.trim().is_empty());
                let command = TrackerCommand::PostReview { project, review: Box::new(review) };
                self.posting =
                    shared.link.change(command, |studio, ()| studio.shared.toasts.success(t!("tracker-posted")));
            }
            (None, Ok(number), Some(agent)) => {
                self.chat = ConversationId::generate();
                self.reading = shared.link.fetch(TrackerCommand::Review { project, number, agent, chat: self.chat });
            }
            _ => self.error = Some(t!("tracker-review-needs")),
        }
    }
}

fn review_ui(ui: &mut Ui, review: &mut PullReview) {
    text(ui, Type::Strong, format!("#{} {}", review.number, review.title));
    let summary = t!("tracker-summary");
    labelled(ui, &summary, |ui| Field::new(&mut review.summary, &summary).show_lines(ui, 2, TEXT_HEIGHT));
    let mut at = 0;
    review.remarks.retain_mut(|remark| {
        let (place, mut stays) = (remark.place(), true);
        at += 1;
        ui.push_id(at, |ui| {
            let name = t!("tracker-drop-remark", place = &place);
            let row = &mut sides(ui, height::ROW, |ui| stays = !Button::icon_only(icons::X, &name).clicked(ui));
            line(row, Type::Code, &place);
            Field::new(&mut remark.text, &place).show_lines(ui, 1, TEXT_HEIGHT);
        });
        stays
    });
    if !review.left_out.is_empty() {
        text(ui, Type::Caption, t!("tracker-not-read", files = review.left_out.join(", ")));
    }
}

impl Dialog for ReviewForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        if arrived(&mut self.posting, &mut self.error).is_some() {
            return Flow::Close;
        }
        self.review = arrived(&mut self.reading, &mut self.error).or(self.review.take());
        let is_busy = self.reading.is_waiting() || self.posting.is_waiting();
        let verb = if self.review.is_some() { t!("tracker-post-review") } else { t!("tracker-review") };
        let verb = Button::primary(&verb).enabled(!is_busy);
        let (submitted, flow) = ask(ctx, &t!("tracker-review-title"), WIDTH, verb, |ui| {
            error_ui(ui, self.error.as_ref());
            let Some(review) = &mut self.review else { return self.question_ui(ui, shared) };
            review_ui(ui, review);
            false
        });
        if submitted && !is_busy {
            self.take_step(shared);
        }
        if flow == Flow::Close && self.reading.is_waiting() {
            shared.link.tell(SpecialistCommand::Stop { chat: self.chat });
        }
        flow
    }
}
