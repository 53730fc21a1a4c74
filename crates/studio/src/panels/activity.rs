//! Every run, live and past, what the agents have used, the gateway's calls, and the daily limit.

mod calls;
pub mod journal;
pub mod limit;
mod runs;
mod usage;
pub mod words;

use std::collections::HashSet;

use egui::{Align, Layout, Ui, vec2};
use plenum_protocol::{ActivityCommand, ActivityEvent, ConversationId, Entry, RunEvent};
use plenum_widgets::{
    controls::{Button, Type, line, region, segmented, sides},
    icons,
    theme::{height, space},
};

use self::{calls::Calls, journal::Journal, limit::Limit, runs::Runs, usage::Usage};
use crate::{controls::Cursor, dialogs::Flow, panels::workflow::steps::RunSteps, shared::Shared};

pub fn load_spending(shared: &mut Shared) {
    shared.link.load(ActivityCommand::Spending, |studio, spending| studio.shared.mirror.spending = spending);
}

pub fn follow_spending(shared: &mut Shared, event: ActivityEvent) {
    match event {
        ActivityEvent::Spending(spending) => shared.mirror.spending = spending,
        ActivityEvent::Warning(spending) => {
            limit::warning(&spending).into_iter().for_each(|warning| shared.toasts.warning(warning));
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum View {
    #[default]
    Runs,
    Usage,
    Calls,
}

/// It loads what it shows when it is first shown, and follows events from then on.
#[derive(Default)]
pub struct ActivityPanel {
    view: View,
    limit: Limit,
    runs: Runs,
    tasks: Cursor,
    usage: Usage,
    calls: Calls,
    /// The run that is open, in place of the list.
    journal: Option<Journal>,
    /// Likewise, if it is a workflow's.
    pub steps: Option<RunSteps>,
    forgotten: HashSet<ConversationId>,
}

impl ActivityPanel {
    pub fn focus(&mut self) {
        let open = self.journal.as_mut().map(|journal| &mut journal.cursor);
        let listed = if self.view == View::Calls { &mut self.calls.cursor } else { &mut self.runs.cursor };
        open.or(self.steps.as_mut().map(|steps| &mut steps.cursor)).unwrap_or(listed).focus();
    }

    pub fn open_workflow_run(&mut self, shared: &mut Shared, id: plenum_protocol::RunId) {
        (self.journal, self.steps) = (None, Some(RunSteps::load(shared, id)));
    }

    /// Reads everything again, and stays where it is.
    pub fn catch_up(&mut self, shared: &mut Shared) {
        (self.runs, self.calls, self.usage.is_current) = Default::default();
        if let Some(Journal { run, cursor, .. }) = self.journal.take() {
            self.journal.insert(Journal::load(shared, run)).cursor = cursor;
        }
        if let Some(RunSteps { id, cursor, .. }) = self.steps.take() {
            self.steps.insert(RunSteps::load(shared, id)).cursor = cursor;
        }
    }

    pub fn follow(&mut self, event: &RunEvent) {
        self.usage.is_current &= !matches!(event.entry, Entry::Ended(_));
        self.runs.follow(event);
        if let Some(journal) = &mut self.journal {
            journal.follow(event);
        }
    }

    pub fn forget(&mut self, conversation: ConversationId) {
        self.forgotten.insert(conversation);
        self.runs.forget(conversation);
        self.journal.take_if(|journal| journal.run.conversation == conversation);
    }

    /// A conversation whose deletion was undone brings its runs back.
    pub fn remember(&mut self, conversation: ConversationId) {
        if self.forgotten.remove(&conversation) {
            self.runs = Runs::default();
        }
    }

    pub fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        let ui = &mut region(ui, ui.max_rect().shrink2(vec2(space::L, space::M)), Layout::top_down(Align::Min));
        ui.spacing_mut().item_spacing.y = space::M;
        let flow = self.journal.as_mut().map(|journal| journal.show(ui, shared));
        if let Some(flow) = flow.or_else(|| self.steps.as_mut().map(|steps| steps.show(ui, shared))) {
            if flow == Flow::Close {
                (self.journal, self.steps) = (None, None);
                self.focus();
            }
            return;
        }
        let heading = &mut sides(ui, height::TAB + space::XS, |ui| {
            if self.view == View::Usage {
                self.usage.period_ui(ui);
            } else if self.view == View::Calls
                && Button::icon_only(icons::ARROW_CLOCKWISE, &t!("explorer-refresh")).clicked(ui)
            {
                self.calls = Calls::default();
            }
        });
        line(heading, Type::Page, t!("activity"));
        heading.add_space(space::S);
        let views =
            [(View::Runs, t!("activity-runs")), (View::Usage, t!("activity-usage")), (View::Calls, t!("calls"))];
        if segmented(heading, &mut self.view, &views) {
            self.calls = Calls::default();
        }
        self.limit.show(ui, shared);
        (self.view == View::Runs).then(|| crate::tasks::at_work_ui(ui, shared, &mut self.tasks));
        match self.view {
            View::Runs => match self.runs.show(ui, shared) {
                Some(run) if run.kind == plenum_protocol::RunKind::Evaluation => {
                    shared.later(move |studio, _| studio.open_evaluation(run.id));
                }
                Some(run) if let Some(task) = shared.mirror.tasks.of_run(run.id).map(|card| card.id) => {
                    crate::tasks::menu::open(shared, task)
                }
                Some(run) if run.kind == plenum_protocol::RunKind::Workflow => self.open_workflow_run(shared, run.id),
                opened => self.journal = opened.map(|run| Journal::load(shared, run)),
            },
            View::Usage => self.usage.show(ui, shared),
            View::Calls => self.calls.show(ui, shared),
        }
    }
}
