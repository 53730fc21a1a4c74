//! What is counted or looked up in every frame, kept up as each card comes and goes.

use std::collections::{BTreeMap, HashMap};

use plenum_protocol::{AgentName, ProjectId, RunId, TaskCard, TaskColumn, TaskId};

use super::filter::Scope;

#[derive(Default)]
pub struct Tally {
    open: HashMap<Scope, usize>,
    agents: BTreeMap<(ProjectId, AgentName), usize>,
    runs: HashMap<RunId, TaskId>,
}

impl Tally {
    pub fn add(&mut self, card: &TaskCard) {
        self.count(card, |count| *count += 1);
        self.runs.extend(card.run.map(|run| (run, card.id)));
    }

    pub fn remove(&mut self, card: &TaskCard) {
        self.count(card, |count| *count -= 1);
        card.run.inspect(|run| _ = self.runs.remove(run));
    }

    fn count(&mut self, card: &TaskCard, change: fn(&mut usize)) {
        let is_open = card.column != TaskColumn::Done;
        let own = is_open.then_some(Scope::Project(card.project));
        for scope in Scope::ACROSS_PROJECTS.into_iter().chain(own).filter(|scope| scope.holds(card)) {
            change(self.open.entry(scope).or_default());
            if let Some(key) = scope.project().zip(card.agent.clone()) {
                change(self.agents.entry(key).or_default());
            }
        }
    }

    /// A project's count leaves out what is done.
    pub fn of(&self, scope: Scope) -> usize {
        self.open.get(&scope).copied().unwrap_or_default()
    }

    /// Those with open cards in `project`, and how many each has.
    pub fn agents(&self, project: Option<ProjectId>) -> impl Iterator<Item = (&AgentName, usize)> {
        let there = self.agents.iter().filter(move |((of, _), count)| Some(*of) == project && **count > 0);
        there.map(|((_, agent), count)| (agent, *count))
    }

    pub fn task_of(&self, run: RunId) -> Option<TaskId> {
        self.runs.get(&run).copied()
    }
}
