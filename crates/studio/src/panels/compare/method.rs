//! The form that says who judges or merges, for one decision or for a council.

use egui::{Context, Ui};
use plenum_protocol::{
    AgentName, AgentSettings, Column, ConversationId, Council, DEFAULT_RUBRIC, DecideCommand, Forecast, MAX_JUDGES,
    MessageId, Method, Problem, Run,
};
use plenum_widgets::{
    controls::{Button, Field, Mark, Type, dialog, dropdown, icon_text, line, sides, text},
    icons,
    theme::{Palette, height, space},
};

use crate::{
    controls::{labelled_switch, steady},
    dialogs::{Confirm, Dialog, Flow, error_ui, labelled},
    format, i18n,
    link::Pending,
    shared::Shared,
};

/// The preference that holds the judges, rubric and merger last used.
const LAST_METHOD: &str = "method";
const WIDTH: f32 = 460.0;

pub enum Aim {
    Judge(ConversationId, MessageId),
    Merge(ConversationId, MessageId),
    Council { name: String, seats: Vec<(AgentName, AgentSettings)> },
}

pub struct MethodForm {
    aim: Aim,
    agents: Vec<AgentName>,
    draft: Method,
    analyses: bool,
    /// What the forecast was asked for: a method, and how many answers were still running.
    forecast_for: Option<(Method, usize)>,
    forecasting: Pending<Forecast>,
    forecast: Option<Result<Forecast, Problem>>,
    deciding: Pending<Run>,
    saving: Pending<()>,
    refusal: Option<Problem>,
}

pub fn forecast_cost(Forecast { dollars, unpriced_calls, .. }: Forecast) -> String {
    match (dollars > 0.0, unpriced_calls > 0) {
        (false, false) => t!("cost-free"),
        (false, true) => t!("cost-unknown"),
        (true, false) => t!("forecast-about", cost = format::dollars(dollars)),
        (true, true) => t!("forecast-at-least", cost = format::dollars(dollars)),
    }
}

impl MethodForm {
    /// It offers those last used, or else an agent that is not among the `contestants`.
    pub fn new(shared: &Shared, aim: Aim, contestants: &[Column]) -> Self {
        let agents: Vec<_> = shared.mirror.agents().collect();
        let is_outsider = |agent: &&AgentName| contestants.iter().all(|column| column.agent != **agent);
        let offered = agents.iter().find(is_outsider).or(agents.first()).cloned();
        let mut draft: Method = shared.stored.get(LAST_METHOD).unwrap_or_default();
        draft.judges.retain(|judge| agents.contains(judge));
        draft.judges.extend(offered.clone().filter(|_| draft.judges.is_empty()));
        draft.merger = draft.merger.filter(|merger| agents.contains(merger)).or(offered);
        if let Aim::Council { .. } = aim {
            draft = Method { vote: true, rubric: draft.rubric, ..Default::default() };
        }
        Self::with(aim, agents, draft)
    }

    pub fn editing(shared: &Shared, Council { name, seats, method }: Council) -> Self {
        Self::with(Aim::Council { name, seats }, shared.mirror.agents().collect(), method)
    }

    fn with(aim: Aim, mut agents: Vec<AgentName>, mut draft: Method) -> Self {
        // A model that its server does not list may have been named elsewhere.
        agents.extend(Vec::from_iter(draft.merger.clone().filter(|merger| !agents.contains(merger))));
        if ["", DEFAULT_RUBRIC].contains(&draft.rubric.trim()) {
            draft.rubric = t!("judge-default-rubric");
        }
        let (forecasting, deciding, saving) = Default::default();
        let (forecast_for, forecast, refusal) = (None, None, None);
        Self { aim, agents, draft, analyses: true, forecast_for, forecasting, forecast, deciding, saving, refusal }
    }

    /// The default rubric is only shown in the studio's language. Left as it is, it stays the default.
    fn stated(&self) -> Method {
        let is_default = self.draft.rubric.trim() == t!("judge-default-rubric");
        Method { rubric: if is_default { String::new() } else { self.draft.rubric.clone() }, ..self.draft.clone() }
    }

    fn method(&self) -> Method {
        let Method { judges, rubric, merger, .. } = self.stated();
        let mut method = match self.aim {
            Aim::Judge(..) => Method { judges, rubric, ..Default::default() },
            Aim::Merge(..) => Method { merger, ..Default::default() },
            Aim::Council { .. } => return self.stated(),
        };
        let analyst = method.agents().next().filter(|_| self.analyses).cloned();
        method.analyst = analyst;
        method
    }

    fn update_forecast(&mut self, shared: &mut Shared) {
        self.forecast = self.forecasting.take().or(self.forecast.take());
        let (Aim::Judge(id, prompt) | Aim::Merge(id, prompt)) = self.aim else { return };
        let wanted = Some((self.method(), shared.mirror.running.len()));
        if self.forecast_for != wanted {
            self.forecasting = shared.link.fetch(DecideCommand::Forecast { id, prompt, method: self.method() });
            self.forecast_for = wanted;
        }
    }

    fn body_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        ui.spacing_mut().item_spacing.y = space::S;
        let (judges, merges) = (!matches!(self.aim, Aim::Merge(..)), !matches!(self.aim, Aim::Judge(..)));
        match &mut self.aim {
            Aim::Judge(..) => drop(text(ui, Type::Muted, t!("judge-detail"))),
            Aim::Merge(..) => drop(text(ui, Type::Muted, t!("merge-detail"))),
            Aim::Council { name, seats } => {
                let members = Vec::from_iter(seats.iter().map(|(agent, _)| format::agent_title(agent))).join(", ");
                text(ui, Type::Muted, t!("council-detail", members = members));
                labelled(ui, &t!("name"), |ui| Field::new(name, &t!("name")).show(ui));
                labelled_switch(ui, t!("council-votes"), &mut self.draft.vote);
            }
        }
        if judges {
            labelled(ui, &t!("judge-panel"), |ui| self.judges_ui(ui, shared));
        }
        if judges && !self.draft.judges.is_empty() {
            let name = t!("judge-rubric");
            labelled(ui, &name, |ui| Field::new(&mut self.draft.rubric, &name).show_lines(ui, 3, 140.0));
        }
        if merges {
            let nobody = judges.then(|| (None, t!("merger-none")));
            let choices = Vec::from_iter(nobody.into_iter().chain(self.choices(|_| true)));
            let mut chosen = self.agents.iter().position(|agent| Some(agent) == self.draft.merger.as_ref());
            labelled(ui, &t!("merger"), |ui| dropdown(ui, &t!("merger"), &mut chosen, &choices));
            self.draft.merger = chosen.map(|index| self.agents[index].clone());
        }
        if judges != merges {
            labelled_switch(ui, t!("topics-wanted"), &mut self.analyses);
        }
        let problem = self.refusal.as_ref().or(self.forecast.as_ref().and_then(|forecast| forecast.as_ref().err()));
        error_ui(ui, problem.map(i18n::cause));
    }

    fn choices(&self, is_offered: impl Fn(&AgentName) -> bool) -> Vec<(Option<usize>, String)> {
        let offered = self.agents.iter().enumerate().filter(|(_, agent)| is_offered(agent));
        offered.map(|(index, agent)| (Some(index), agent.to_string())).collect()
    }

    fn judges_ui(&mut self, ui: &mut Ui, shared: &mut Shared) {
        self.draft.judges.retain(|judge| {
            let (name, mut removed) = (t!("remove-named", name = judge.as_str()), false);
            let row = &mut sides(ui, height::ROW, |ui| removed = Button::icon_only(icons::X, &name).clicked(ui));
            icon_text(row, Mark::Avatar(shared.avatar(judge)), Type::Body, Palette::of(row).text, judge.as_str());
            !removed
        });
        let (choices, mut added) = (self.choices(|agent| !self.draft.judges.contains(agent)), None);
        if self.draft.judges.len() < MAX_JUDGES && !choices.is_empty() {
            steady(ui, "add", |ui| dropdown(ui, &t!("judge-add"), &mut added, &choices));
        }
        self.draft.judges.extend(added.map(|index| self.agents[index].clone()));
    }

    fn submit(&mut self, shared: &mut Shared) {
        let method = self.method();
        match &self.aim {
            &Aim::Judge(id, prompt) | &Aim::Merge(id, prompt) => {
                shared.keep(LAST_METHOD, &self.stated());
                self.deciding = shared.link.fetch(DecideCommand::Decide { id, prompt, method });
            }
            Aim::Council { name, seats } => {
                let council = Council { name: name.clone(), seats: seats.clone(), method };
                self.saving = shared.link.fetch(DecideCommand::SaveCouncil(council));
            }
        }
    }
}

pub fn remove_council(Council { name, .. }: &Council) -> Confirm {
    Confirm::removal(name, t!("council-remove-detail"), DecideCommand::RemoveCouncil { name: name.clone() })
}

impl Dialog for MethodForm {
    fn show(&mut self, ctx: &Context, shared: &mut Shared) -> Flow {
        match self.deciding.take().map(|started| started.map(drop)).or_else(|| self.saving.take()) {
            Some(Ok(())) => return Flow::Close,
            Some(Err(problem)) => self.refusal = Some(problem),
            None => {}
        }
        let (title, verb) = match self.aim {
            Aim::Judge(..) => (t!("judge-title"), t!("judge-verb")),
            Aim::Merge(..) => (t!("merge-title"), t!("merge-verb")),
            Aim::Council { .. } => (t!("council"), t!("save")),
        };
        let (mut submitted, mut cancelled) = (false, false);
        let body = |ui: &mut Ui, form: &mut Self| {
            form.body_ui(ui, shared);
            form.update_forecast(shared);
        };
        let dismissed = dialog(ctx, &title, WIDTH, self, body, |ui, form| {
            // Nothing is paid for before its cost has been shown.
            let is_foreseen = matches!(form.forecast, Some(Ok(_))) || matches!(form.aim, Aim::Council { .. });
            let is_busy = form.deciding.is_waiting() || form.saving.is_waiting();
            submitted = Button::primary(&verb).enabled(is_foreseen && !is_busy).clicked(ui);
            cancelled = Button::outlined(&t!("cancel")).clicked(ui);
            if let Some(Ok(forecast)) = form.forecast {
                line(ui, Type::Muted, t!("forecast-calls", count = forecast.calls, cost = forecast_cost(forecast)));
            }
        });
        submitted.then(|| self.submit(shared));
        if cancelled || dismissed { Flow::Close } else { Flow::Stay }
    }
}
