//! Where a workflow begins: blank, from a file or a server, or from a template.

use egui::Ui;
use plenum_protocol::{
    MAX_COLUMNS,
    workflow::{self, Workflow},
};
use plenum_widgets::icons;
use plenum_workflow::Starter;

use crate::{
    Studio,
    action::Action,
    downloads::is_missing,
    panels::start_page::{Description, StartPage},
    shared::Shared,
};

fn describe(starter: Starter) -> Description {
    match starter {
        Starter::Digest => (icons::NEWSPAPER, t!("template-digest"), t!("template-digest-detail")),
        Starter::SecondOpinion => (icons::COLUMNS, t!("template-opinion"), t!("template-opinion-detail")),
        Starter::Triage => (icons::GIT_FORK, t!("template-triage"), t!("template-triage-detail")),
        Starter::Approval => (icons::USER, t!("template-approval"), t!("template-approval-detail")),
        Starter::Pipeline => (icons::LIST_CHECKS, t!("template-pipeline"), t!("template-pipeline-detail")),
        Starter::Watch => (icons::ALARM, t!("template-watch"), t!("template-watch-detail")),
        Starter::Glossary => (icons::REPEAT, t!("template-glossary"), t!("template-glossary-detail")),
    }
}

/// The templates' files have them in English. Apart from the pipeline, no two share an id.
fn node_title(id: &str) -> Option<String> {
    Some(match id {
        "headline" => t!("template-node-headline"),
        "summary" => t!("template-node-summary"),
        "answers" => t!("template-node-answers"),
        "mood" => t!("template-node-mood"),
        "unhappy" => t!("template-node-unhappy"),
        "apology" => t!("template-node-apology"),
        "thanks" => t!("template-node-thanks"),
        "draft" => t!("template-node-draft"),
        "review" => t!("template-node-review"),
        "approved" => t!("template-node-approved"),
        "terms" => t!("template-node-terms"),
        "define" => t!("template-node-define"),
        "entry" => t!("template-node-entry"),
        _ => return None,
    })
}

fn pipeline_title(id: &str) -> Option<String> {
    Some(match id {
        "prepare" => t!("pipeline-prepare"),
        "gather" => t!("pipeline-gather"),
        "research" => t!("stage-research"),
        "write" => t!("pipeline-write"),
        "critique" => t!("pipeline-critique"),
        "approve" => t!("pipeline-approve"),
        "plan" => t!("stage-plan"),
        "code" => t!("pipeline-code"),
        "more" => t!("pipeline-more"),
        "check" => t!("pipeline-check"),
        "review" => t!("pipeline-review"),
        "rejected" => t!("pipeline-rejected"),
        "hand_over" => t!("pipeline-hand-over"),
        "again" => t!("pipeline-again"),
        "fix" => t!("stage-fix"),
        _ => return None,
    })
}

pub fn show(ui: &mut Ui, shared: &mut Shared) {
    let page = StartPage {
        title: Action::GoToWorkflows.label(),
        lead: t!("library-lead"),
        actions: &[Action::NewWorkflow, Action::ImportWorkflow, Action::LoadWorkflow],
        about_templates: t!("library-templates-detail"),
        templates: &Starter::ALL,
        describe,
    };
    if let Some(starter) = page.show(ui, shared) {
        shared.later(move |studio, _| studio.start_from(starter));
    }
}

/// Puts models that can answer now in the place of the built-in ones that would have to be downloaded.
fn use_own_models(shared: &Shared, workflow: &mut Workflow) {
    let mut named = Vec::new();
    workflow.visit_agents(&mut |agent| named.extend((!named.contains(agent)).then(|| agent.clone())));
    let own = shared.mirror.suggest_agents(MAX_COLUMNS).into_iter();
    let own = own.filter(|agent| agent.model().is_some() && !named.contains(agent) && !is_missing(shared, agent));
    for (missing, model) in named.iter().filter(|agent| is_missing(shared, agent)).zip(own) {
        for node in &mut workflow.nodes {
            // These suit a tiny model. One that reasons may refuse the first, and would spend the second on thinking.
            if let workflow::Action::Agent(task) = &mut node.action
                && task.agent == missing.as_str()
            {
                (task.temperature, task.max_tokens) = (None, None);
            }
        }
        workflow.visit_agents(&mut |agent| {
            if agent == missing {
                agent.clone_from(&model);
            }
        });
    }
}

impl Studio {
    fn start_from(&mut self, starter: Starter) {
        let (_, name, description) = describe(starter);
        match starter.workflow() {
            Ok(mut workflow) => {
                let title_of = if starter == Starter::Pipeline { pipeline_title } else { node_title };
                for node in &mut workflow.nodes {
                    title_of(&node.id).into_iter().for_each(|title| node.label = title);
                }
                use_own_models(&self.shared, &mut workflow);
                self.create_workflow(Workflow { name, description, ..workflow });
            }
            Err(problem) => self.shared.report(&problem.into()),
        }
    }
}
