//! Who answers in an evaluation, and which call goes next on each connection.

use std::collections::VecDeque;

use plenum_protocol::{
    AgentName, AgentSettings, Column, EvaluationProblem, EvaluationSetup, Figures, Place, Problem, estimate_tokens,
};

use crate::{
    connections::{self, Ticket},
    core::Core,
    namespace,
    prices::{self, Tariff},
    runs,
};

#[derive(Clone, Copy)]
pub struct Job {
    pub place: Place,
    pub is_judging: bool,
}

/// A column's agent, or the judge.
pub struct Seat {
    pub column: Column,
    pub tariff: Tariff,
    /// A council has none.
    pub connection: Option<Ticket>,
    /// Whether the budget is held against it. A council's price shows only as it answers.
    pub is_paid: bool,
    /// The most that one of its calls has cost, once one has cost anything.
    pub dearest_dollars: Option<f64>,
    lane: usize,
}

impl Seat {
    /// What it costs to send, before any answer.
    pub fn dollars_to_send(&self, prompt: &str) -> f64 {
        let estimated_input_tokens = estimate_tokens(prompt) + estimate_tokens(&self.column.settings.system_prompt);
        self.tariff.charge(Figures { estimated_input_tokens, ..Figures::default() }).dollars().unwrap_or_default()
    }
}

/// One connection's calls, or those of all councils.
struct Lane {
    connection: Option<Ticket>,
    /// How many more it takes now.
    room: u32,
    waiting: VecDeque<Job>,
}

pub struct Queue {
    /// The judge comes last.
    seats: Vec<Seat>,
    lanes: Vec<Lane>,
}

impl Queue {
    /// It fails unless every agent is known, and with a budget priced.
    pub fn new(core: &mut Core, setup: &EvaluationSetup) -> Result<Self, Problem> {
        let prices = prices::table(&core.store)?;
        let reply_schema = Some(plenum_evaluation::judgement_schema());
        let steady = AgentSettings { temperature: Some(0.0), reply_schema, ..AgentSettings::default() };
        let judge = setup.judge.clone().map(|judge| Column::new(judge, steady));
        let (mut seats, mut lanes) = (Vec::new(), Vec::<Lane>::new());
        for column in setup.columns.iter().cloned().chain(judge) {
            let is_composite = namespace::is_composite(core, &column.agent)?;
            let found = (!is_composite).then(|| connections::find_model(core, &column.agent)).transpose()?;
            let (agent, tariff) = runs::price(core, &prices, &column.agent);
            let has_budget = setup.limits.budget_dollars.is_some();
            if has_budget && tariff == Tariff::Unknown && !is_composite {
                return Err(EvaluationProblem::BudgetNeedsPrice { agent }.into());
            }
            let connection = found.as_ref().map(|(stored, _)| connections::track(core, stored));
            let lane = lanes.iter().position(|lane| lane.connection == connection).unwrap_or_else(|| {
                let cap = found.and_then(|(stored, _)| stored.connection.options.max_requests_at_once);
                let room = setup.limits.calls_at_once.min(cap.unwrap_or(u32::MAX)).max(1);
                lanes.push(Lane { connection, room, waiting: VecDeque::new() });
                lanes.len() - 1
            });
            let (column, is_paid) = (Column { agent, ..column }, tariff.is_paid() || is_composite && has_budget);
            seats.push(Seat { column, tariff, connection, is_paid, dearest_dollars: None, lane });
        }
        Ok(Self { seats, lanes })
    }

    pub fn agents(&self) -> impl Iterator<Item = &AgentName> {
        self.seats.iter().map(|seat| &seat.column.agent)
    }

    fn index(&self, job: Job) -> usize {
        if job.is_judging { self.seats.len() - 1 } else { job.place.column }
    }

    pub fn seat(&self, job: Job) -> &Seat {
        &self.seats[self.index(job)]
    }

    /// Row by row, so that one stopped early has whole rows. A free model answers all of its prompts in one go, since
    /// a local server would otherwise unload and load for every row.
    pub fn fill(&mut self, mut jobs: Vec<Job>) {
        jobs.sort_by_key(|job| (self.is_free(*job).then(|| self.index(*job)), job.place.row));
        jobs.into_iter().for_each(|job| self.lane(job).waiting.push_back(job));
    }

    /// A judgement goes first, unless its free judge would push another model out of memory for it.
    pub fn add(&mut self, job: Job) {
        let is_free = self.is_free(job);
        let waiting = &mut self.lane(job).waiting;
        if is_free { waiting.push_back(job) } else { waiting.push_front(job) }
    }

    fn is_free(&self, job: Job) -> bool {
        self.seat(job).tariff == Tariff::Free
    }

    fn lane(&mut self, job: Job) -> &mut Lane {
        let lane = self.seat(job).lane;
        &mut self.lanes[lane]
    }

    /// The job with the earliest row that a connection has room for.
    pub fn next(&self, may_pay: bool) -> Option<Job> {
        let fronts = self.lanes.iter().filter(|lane| lane.room > 0).filter_map(|lane| lane.waiting.front().copied());
        fronts.filter(|job| may_pay || !self.seat(*job).is_paid).min_by_key(|job| job.place.row)
    }

    /// `job` is what [`Self::next`] gave.
    pub fn take(&mut self, job: Job) {
        let lane = self.lane(job);
        lane.waiting.pop_front();
        lane.room -= 1;
    }

    pub fn finish(&mut self, job: Job, dollars: f64) {
        self.lane(job).room += 1;
        let index = self.index(job);
        let dearest = &mut self.seats[index].dearest_dollars;
        if dollars > dearest.unwrap_or_default() {
            *dearest = Some(dollars);
        }
    }
}
