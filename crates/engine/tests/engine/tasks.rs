//! The task board, on real repositories and scripted models.

mod merging;

use std::{
    fs,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use plenum_protocol::{TaskCommand as Do, workflow::Stage, *};
use plenum_testing::{FakeModels, Reply as Says, Repository, tool_results};
use serde_json::{Value, json};

use crate::client::Client;

const PLAN: &str = r#"{"phases": [{"name": "All", "subtasks": [
    {"id": "b", "description": "Write b.txt", "depends_on": ["a"]}, {"id": "a", "description": "Write a.txt"}]}]}"#;

fn brief(request: &Value) -> &str {
    let asked = request["messages"].as_array().unwrap().iter().find(|message| message["role"] == "user");
    asked.unwrap()["content"].as_str().unwrap()
}

fn stage(request: &Value) -> Stage {
    brief(request).lines().next().unwrap().trim_start_matches("Step: ").parse().unwrap()
}

fn writes(request: &Value, path: &str, content: &str) -> Says {
    match tool_results(request).is_empty() {
        true => Says::calls(&[("write", json!({"path": path, "content": content}))]),
        false => Says::text("Written."),
    }
}

/// Does each step well.
fn capable(request: &Value) -> Says {
    match stage(request) {
        Stage::Gather => Says::text(r#"{"size": "complex", "notes": "Two files."}"#),
        Stage::Plan => Says::text(PLAN),
        Stage::Code if brief(request).contains("Your subtask, b") => writes(request, "b.txt", "b\n"),
        Stage::Code => writes(request, "a.txt", "a\n"),
        Stage::Review => Says::text(r#"{"approved": true, "criteria": [{"criterion": "Files", "met": true}]}"#),
        Stage::Fix | Stage::Custom => writes(request, "fixed.txt", "yes\n"),
        other => Says::text(&format!("From {other}")),
    }
}

struct Board {
    client: Client,
    repository: Repository,
    models: FakeModels,
}

impl Board {
    /// `differently` stands in for [`capable`] where it has a reply.
    fn new(differently: impl Fn(&Value) -> Option<Says> + Send + Sync + 'static) -> Self {
        let models =
            FakeModels::start(&["m", "n"], move |request| differently(request).unwrap_or_else(|| capable(request)));
        let mut client = Client::new();
        client.add("a", &models);
        Self { client, repository: Repository::new(), models }
    }

    fn draft(&self, size: Option<TaskSize>) -> TaskDraft {
        let setup = TaskSetup { size, grants_all: true, ..TaskSetup::with_coder("a/m".into()) };
        TaskDraft { project: self.repository.name(), title: "Add $(files)".into(), setup, ..TaskDraft::default() }
    }

    fn add(&mut self, size: Option<TaskSize>, edit: impl FnOnce(&mut TaskDraft)) -> TaskId {
        let mut draft = self.draft(size);
        edit(&mut draft);
        self.client.get::<Task>(Do::Add(Box::new(draft))).card.id
    }

    fn fast(&mut self) -> TaskId {
        self.add(Some(TaskSize::Fast), |_| {})
    }

    #[track_caller]
    fn tell(&mut self, command: Do) -> Task {
        self.client.get(command)
    }

    fn until(&mut self, id: TaskId, holds: impl Fn(&TaskCard) -> bool) -> Task {
        loop {
            self.client.unread.clear();
            let task = self.tell(Do::Show { id });
            if holds(&task.card) {
                return task;
            }
            self.client.wait_for(|event| matches!(event, Event::Task(TaskEvent::Changed(_))).then_some(()));
        }
    }

    fn start(&mut self, id: TaskId) -> Task {
        self.tell(Do::Run { id, grants_all: false })
    }

    #[track_caller]
    fn run_to(&mut self, id: TaskId, reason: TaskReason) -> Task {
        self.start(id);
        let task = self.until(id, |card| !card.is_underway());
        assert_eq!(task.card.reason, Some(reason), "{:?}", task.card.problem);
        task
    }

    /// The steps that have asked a model, each once however many rounds it took.
    fn asked(&self) -> String {
        let first = self.models.requests().into_iter().filter(|request| tool_results(request).is_empty());
        Vec::from_iter(first.map(|request| stage(&request).to_string())).join(" ")
    }

    fn briefs(&self, wanted: Stage) -> Vec<String> {
        self.models.requests().iter().filter(|one| stage(one) == wanted).map(|one| brief(one).to_owned()).collect()
    }

    fn inbox(&mut self) -> Vec<InboxItem> {
        self.client.get::<Page<InboxItem>>(InboxCommand::List { after: None, limit: 10 }).items
    }

    fn answer(&mut self, answer: Value) {
        let [item] = self.inbox().try_into().unwrap();
        self.client.get::<Answered>(InboxCommand::Answer { id: item.id, answer });
    }
}

/// Hangs once its tool has run, for as long as the flag is set.
fn stalling() -> (Board, Arc<AtomicBool>) {
    let stalls = Arc::new(AtomicBool::new(true));
    let flag = stalls.clone();
    let hang = move |request: &Value| flag.load(Ordering::SeqCst) && !tool_results(request).is_empty();
    (Board::new(move |request| hang(request).then(|| Says::hang_after("Busy.\n\n"))), stalls)
}

fn until_stalled(board: &mut Board, id: TaskId) {
    while !board.client.get::<Vec<TaskLine>>(Do::Log { id, after: 0 }).iter().any(|line| line.text == "Busy.") {
        board.client.wait_for(|event| matches!(event, Event::Task(TaskEvent::Logged(_))).then_some(()));
    }
}

#[test]
fn a_task_goes_from_its_idea_through_a_rejection_to_a_reviewed_branch() {
    let rejection = r#"{"approved": false, "issues": [{"path": "a.txt", "line": 1, "text": "Too short"}]}"#;
    let is_first = |request: &Value| stage(request) == Stage::Review && brief(request).contains("in round 1");
    let mut board = Board::new(move |request| is_first(request).then(|| Says::text(rejection)));
    let id = board.add(None, |draft| {
        let seat = TaskSeat { agent: Some("a/n".into()), thinking: Some(ReasoningEffort::High) };
        draft.setup.seats.insert(TaskRole::Reviewer, seat);
    });
    let task = board.run_to(id, TaskReason::NeedsApproval);
    assert_eq!((task.card.column, task.detail.spec.as_str()), (TaskColumn::SpecReview, "From critique"));
    board.run_to(id, TaskReason::NeedsApproval);
    board.answer("yes".into());

    let Task { card, detail } = board.run_to(id, TaskReason::ReadyForReview);
    assert_eq!(board.asked(), "gather research write critique plan code code review fix review");
    assert_eq!((card.column, card.subtasks_done, card.round), (TaskColumn::HumanReview, 2, 2));
    assert!(board.briefs(Stage::Fix)[0].contains("> a.txt:1\n> Too short"));
    let subjects = board.repository.git(&["log", "--reverse", "--format=%s", &format!("main..{}", detail.branch)]);
    assert_eq!(subjects, "Write a.txt\nWrite b.txt\nAnswer the review of round 1");
    assert_eq!(board.repository.git(&["status", "--porcelain"]), "");
    let review = board.models.requests().pop().unwrap();
    assert_eq!((&review["model"], &review["reasoning_effort"]), (&json!("n"), &json!("high")));
    assert!(!review["tools"].to_string().contains(r#""name":"write""#));
    let file = fs::read(board.client.home().join("tasks/T-1/implementation_plan.json")).unwrap();
    assert_eq!(serde_json::from_slice::<TaskPlan>(&file).unwrap(), detail.plan);
    let run = board.client.get::<RunDetail>(RunCommand::Show { id: card.run.unwrap() }).run;
    assert_eq!((run.kind, run.status), (RunKind::Task, Status::Waiting));

    // What the reviewer has passed is not put to it again.
    board.run_to(id, TaskReason::ReadyForReview);
    assert_eq!(board.briefs(Stage::Review).len(), 2);
}

#[test]
fn an_edit_voids_the_approval_and_the_plan() {
    let mut board = Board::new(|_| None);
    let id = board.add(Some(TaskSize::Standard), |_| {});
    board.tell(Do::SaveSpec { id, spec: "Mine".into() });
    assert_eq!(board.client.refusal(Do::Approve { id, seen: Some("Older".into()) }), TaskProblem::SpecChanged.into());
    board.tell(Do::Approve { id, seen: Some("Mine".into()) });
    board.run_to(id, TaskReason::ReadyForReview);

    let task = board.tell(Do::SaveSpec { id, spec: "Better".into() });
    assert_eq!((task.detail.is_approved, task.card.column), (false, TaskColumn::SpecReview));
    board.run_to(id, TaskReason::NeedsApproval);
    assert_eq!(board.inbox()[0].question.detail, "Better");
    board.tell(Do::Approve { id, seen: None });
    board.run_to(id, TaskReason::ReadyForReview);
    assert!(board.briefs(Stage::Plan)[1].contains("> Better"));
}

#[test]
fn comments_reach_the_fixer_and_a_persons_edits_are_kept() {
    let mut board = Board::new(|_| None);
    let id = board.fast();
    assert_eq!(
        board.client.refusal(Do::RequestChanges { id, text: "x".into() }),
        TaskProblem::NothingToReview { task: 1 }.into()
    );
    let detail = board.run_to(id, TaskReason::ReadyForReview).detail;
    fs::write(Path::new(&detail.worktree.unwrap().path).join("mine.txt"), "mine").unwrap();
    let comment = TaskIssue { path: "a.txt".into(), line: Some(1), is_removed_line: false, text: "Louder".into() };
    board.tell(Do::SetComments { id, comments: vec![comment] });
    board.answer("And kinder".into());
    board.run_to(id, TaskReason::ReadyForReview);
    assert_eq!(board.asked(), "code fix");
    assert!(["> a.txt:1\n> Louder", "> And kinder"].iter().all(|text| board.briefs(Stage::Fix)[0].contains(text)));
    assert_eq!(board.repository.git(&["show", &format!("{}:mine.txt", detail.branch)]), "mine");
}

#[test]
fn an_issue_that_comes_up_three_times_goes_to_a_person() {
    let rejection = r#"{"approved": false, "issues": ["It is still too short"]}"#;
    let mut board = Board::new(move |request| (stage(request) == Stage::Review).then(|| Says::text(rejection)));
    let id = board.add(Some(TaskSize::Small), |_| {});
    board.run_to(id, TaskReason::NeedsApproval);
    board.tell(Do::Approve { id, seen: None });
    let task = board.run_to(id, TaskReason::IssueRecurs);
    assert_eq!(board.asked(), "gather code review fix review fix review");
    assert_eq!((task.card.column, task.detail.issues.len()), (TaskColumn::HumanReview, 1));
}

#[test]
fn each_fault_is_named_and_the_task_goes_on_after_it() {
    let is_limited = Arc::new(AtomicBool::new(true));
    let flag = is_limited.clone();
    let mut board = Board::new(move |request| match stage(request) {
        Stage::Plan if !brief(request).contains("Reply number 3") => Some(Says::text("{\"phases\": [")),
        Stage::Review if flag.load(Ordering::SeqCst) => Some(Says::error(402, "Out of credit")),
        _ => None,
    });
    let id = board.add(Some(TaskSize::Standard), |draft| draft.setup.base = "absent".into());
    board.tell(Do::SaveSpec { id, spec: "Mine".into() });
    board.tell(Do::Approve { id, seen: None });
    let problem = board.run_to(id, TaskReason::StepFailed).card.problem.unwrap();
    assert_eq!(*problem, GitProblem::BaseMissing { branch: "absent".into() }.into());
    board.repository.git(&["branch", "absent"]);
    board.run_to(id, TaskReason::PlanUnreadable);
    board.run_to(id, TaskReason::UsageLimit);
    is_limited.store(false, Ordering::SeqCst);
    board.answer("yes".into());
    board.run_to(id, TaskReason::ReadyForReview);
    assert_eq!(board.asked(), "plan plan plan plan code code review review");
}

#[test]
fn a_task_at_the_daily_limit_goes_on_once_that_is_raised_unless_it_was_stopped() {
    let mut board = Board::new(|_| None);
    let price = Price { model: "a/m".into(), input_dollars: 0.0, output_dollars: 1.0, edited: true };
    board.client.run(SettingsCommand::SetPrice(price));
    board.client.run(WorkflowCommand::AttendRuns);
    board.client.get::<Spending>(ActivityCommand::SetLimit { dollars: Some(0.0) });
    let [stopped, waiting] = [board.fast(), board.fast()];
    board.run_to(stopped, TaskReason::UsageLimit);
    board.run_to(waiting, TaskReason::UsageLimit);
    board.tell(Do::Stop { id: stopped });
    board.client.get::<Spending>(ActivityCommand::SetLimit { dollars: Some(5.0) });
    board.until(waiting, |card| card.reason == Some(TaskReason::ReadyForReview));
    assert_eq!(board.tell(Do::Show { id: stopped }).card.reason, Some(TaskReason::TaskStopped));
}

#[test]
fn a_spent_budget_halts_the_task_until_it_is_raised() {
    let mut board = Board::new(|_| None);
    let price = Price { model: "a/m".into(), input_dollars: 0.0, output_dollars: 1e6, edited: true };
    board.client.run(SettingsCommand::SetPrice(price));
    let id = board.add(Some(TaskSize::Fast), |draft| draft.setup.budget_dollars = Some(0.5));
    let task = board.run_to(id, TaskReason::BudgetUsedUp);
    assert_eq!(task.card.dollars, 1.0);
    board.run_to(id, TaskReason::BudgetUsedUp);
    let mut draft = task.draft();
    draft.setup.budget_dollars = Some(5.0);
    board.tell(Do::Edit { id, draft: Box::new(draft) });
    assert_eq!(board.run_to(id, TaskReason::ReadyForReview).card.dollars, 2.0);
    assert_eq!(board.models.requests().len(), 2);
}

#[test]
fn places_are_shared_by_processes_and_freed_by_a_stop() {
    let (mut board, stalls) = stalling();
    let [first, second] = [board.fast(), board.fast()];
    board.client.get::<TaskBoard>(Do::SetQueue { at_once: 1, is_paused: false });
    let run = board.start(first).card.run.unwrap();
    until_stalled(&mut board, first);

    let other = board.client.another(Role::System);
    let _first_process = std::mem::replace(&mut board.client, other);
    assert_eq!(board.start(second).card.reason, Some(TaskReason::Queued));
    stalls.store(false, Ordering::SeqCst);
    board.client.run(RunCommand::Stop { id: run, answer: None });
    assert_eq!(board.until(second, |card| !card.is_underway()).card.reason, Some(TaskReason::ReadyForReview));
    assert_eq!(board.tell(Do::Show { id: first }).card.reason, Some(TaskReason::TaskStopped));
    board.run_to(first, TaskReason::ReadyForReview);
    assert_eq!(board.asked(), "code code");
}

#[test]
fn a_task_outlasts_its_process_and_pays_for_nothing_twice() {
    let (mut board, stalls) = stalling();
    let id = board.fast();
    board.start(id);
    until_stalled(&mut board, id);
    assert_eq!(board.client.refusal(Do::Remove { id }), TaskProblem::TaskHasWorktree { task: 1 }.into());
    board.client = board.client.restart();
    board.client.run(WorkflowCommand::AttendRuns);
    assert_eq!(board.tell(Do::Show { id }).card.reason, Some(TaskReason::TaskInterrupted));
    stalls.store(false, Ordering::SeqCst);
    board.answer("yes".into());
    assert_eq!(board.until(id, |card| !card.is_underway()).card.reason, Some(TaskReason::ReadyForReview));
    assert_eq!(board.asked(), "code");
}

#[test]
fn a_pause_lets_the_step_finish() {
    let (release, gate) = std::sync::mpsc::channel::<()>();
    let gate = std::sync::Mutex::new(gate);
    let mut board = Board::new(move |_| gate.lock().unwrap().recv().ok().and(None));
    let id = board.fast();
    board.start(id);
    board.until(id, |card| card.phase == Some(TaskPhase::Build));
    board.tell(Do::Pause { id });
    drop(release);
    let card = board.until(id, |card| !card.is_running).card;
    assert_eq!((card.reason, card.subtasks_done, card.round), (Some(TaskReason::TaskPaused), 1, 0));
    board.run_to(id, TaskReason::ReadyForReview);
}

#[test]
fn the_queue_keeps_to_its_order_and_to_dependencies() {
    let mut board = Board::new(|_| None);
    let [first, second] = [board.fast(), board.fast()];
    let third = board.add(Some(TaskSize::Fast), |draft| draft.depends_on = vec![first]);
    let draft = Box::new(TaskDraft { depends_on: vec![third], ..board.draft(None) });
    assert_eq!(board.client.refusal(Do::Edit { id: first, draft }), TaskProblem::TaskCycle { task: 1 }.into());
    board.client.get::<TaskBoard>(Do::SetQueue { at_once: 1, is_paused: true });
    board.client.run(WorkflowCommand::AttendRuns);
    let moves = [(first, None), (second, Some(first)), (third, Some(second))];
    let reasons =
        moves.map(|(id, before)| board.tell(Do::Move { id, column: TaskColumn::Queue, before }).card.reason.unwrap());
    assert_eq!(reasons, [TaskReason::QueuePaused, TaskReason::QueuePaused, TaskReason::WaitsForTask { task: 1 }]);

    board.client.get::<TaskBoard>(Do::SetQueue { at_once: 1, is_paused: false });
    let [first_done, second_done] = [first, second].map(|id| board.until(id, TaskCard::needs_person).card.changed_at);
    assert!(second_done < first_done);
    assert_eq!(board.tell(Do::Show { id: third }).card.phase, None);
    board.client.get::<MergeOutcome>(ChangeCommand::Merge {
        task: first,
        resolutions: Vec::new(),
        skips_checks: false,
    });
    // It starts from the merged work, which is just what its agent writes.
    assert_eq!(board.until(third, TaskCard::needs_person).card.reason, Some(TaskReason::NothingChanged));
}

#[test]
fn a_request_for_permission_waits_in_the_inbox() {
    let mut board = Board::new(|_| None);
    let id = board.add(Some(TaskSize::Fast), |draft| draft.setup.grants_all = false);
    board.start(id);
    let card = board.until(id, TaskCard::needs_person).card;
    assert_eq!((card.reason, card.is_running), (Some(TaskReason::NeedsAnswer), true));
    board.client.run(InboxCommand::Leave { run: card.run.unwrap() });
    assert_eq!(board.until(id, |card| !card.is_running).card.reason, Some(TaskReason::NeedsAnswer));
    assert_eq!(board.inbox()[0].asker, "T-1");
    board.tell(Do::Run { id, grants_all: true });
    assert_eq!(board.until(id, |card| !card.is_underway()).card.reason, Some(TaskReason::ReadyForReview));
    assert_eq!(board.asked(), "code");
}

#[test]
fn a_grant_reaches_a_task_that_another_process_has_started() {
    let mut board = Board::new(|_| None);
    let id = board.add(Some(TaskSize::Fast), |draft| draft.setup.grants_all = false);
    board.start(id);
    board.until(id, TaskCard::needs_person);
    let mut other = board.client.another(Role::System);
    other.get::<Task>(Do::Run { id, grants_all: true });
    assert_eq!(board.until(id, |card| !card.is_underway()).card.reason, Some(TaskReason::ReadyForReview));
}

#[test]
fn rivals_share_one_spec() {
    let mut board = Board::new(|_| None);
    let (id, rival) = (board.add(Some(TaskSize::Small), |draft| draft.rivals = vec!["a/n".into()]), TaskId(2));
    board.run_to(id, TaskReason::NeedsApproval);
    assert_eq!(board.tell(Do::Show { id: rival }).card.reason, Some(TaskReason::WaitsForTask { task: 1 }));
    board.tell(Do::Approve { id, seen: None });
    let own = board.run_to(id, TaskReason::ReadyForReview).detail;
    let other = board.until(rival, TaskCard::needs_person);
    assert_eq!((other.card.agent, other.detail.spec), (Some("a/n".into()), own.spec));
    assert_ne!(other.detail.worktree, own.worktree);
    assert_eq!(board.briefs(Stage::Gather).len(), 1);
}

#[test]
fn a_changed_copy_of_the_pipeline_runs_for_a_task_and_only_for_one() {
    let mut board = Board::new(|_| None);
    let mut flow = plenum_workflow::Starter::Pipeline.workflow().unwrap();
    let custom = json!({"type": "step", "stage": "custom", "prompt": "Note {{ input.title }}"});
    flow.nodes.iter_mut().find(|node| node.id == "plan").unwrap().action = serde_json::from_value(custom).unwrap();
    let copy = WorkflowId::generate();
    board.client.get::<WorkflowSummary>(WorkflowCommand::Save { id: copy, based_on: None, workflow: Box::new(flow) });
    let id = board.add(Some(TaskSize::Fast), |draft| draft.setup.workflow = Some(copy));
    board.run_to(id, TaskReason::ReadyForReview);
    assert_eq!(board.asked(), "custom code");
    assert!(board.briefs(Stage::Custom)[0].contains("Note Add $(files)"));

    let alone = WorkflowCommand::Run {
        source: WorkflowSource::Saved(copy),
        input: json!({}),
        part: WorkflowPart::Whole,
        use_pins: false,
    };
    let run = board.client.get::<WorkflowRun>(alone).summary.run;
    board.client.ended(run);
    let failure = board.client.get::<WorkflowRun>(WorkflowCommand::OpenRun { run }).view.failure.clone();
    assert_eq!(failure.unwrap().problem, TaskProblem::StepNeedsTask.into());
}

#[cfg(unix)]
#[test]
fn a_command_line_agent_codes_and_leaves_no_trace_as_the_reviewer() {
    let mut board = Board::new(|_| None);
    let folder = tempfile::tempdir().unwrap();
    let program = plenum_testing::program::FakeProgram::new(folder.path())
        .shell("echo line >> a.txt")
        .say(r#"{"approved": true}"#);
    board
        .client
        .save(ConnectionDraft {
            name: "cli".into(),
            kind: Some(Kind::Acp),
            url: program.command().map(|word| format!("'{word}'")).join(" "),
            ..Default::default()
        })
        .unwrap();
    let id = board.add(Some(TaskSize::Small), |draft| draft.setup.seats = TaskSetup::with_coder("cli".into()).seats);
    board.tell(Do::SaveSpec { id, spec: "Mine".into() });
    board.tell(Do::Approve { id, seen: None });
    let folder = board.run_to(id, TaskReason::ReadyForReview).detail.worktree.unwrap().path;
    assert_eq!(fs::read_to_string(Path::new(&folder).join("a.txt")).unwrap(), "line\n");
}

#[test]
fn a_bad_draft_is_refused_and_nothing_is_added() {
    let mut board = Board::new(|_| None);
    type Edit = fn(&mut TaskDraft);
    let edits: [(Edit, Problem); 4] = [
        (|draft| draft.title = " \n".into(), TaskProblem::BadTaskTitle { limit: 300 }.into()),
        (|draft| draft.setup.budget_dollars = Some(0.0), TaskProblem::BadTaskBudget.into()),
        (|draft| draft.depends_on = vec![TaskId(9)], TaskProblem::NoSuchTask { task: "T-9".into() }.into()),
        (|draft| draft.rivals = vec!["b/m".into()], Problem::NoSuchConnection { name: "b".into() }),
    ];
    for (edit, problem) in edits {
        let mut draft = board.draft(None);
        edit(&mut draft);
        assert_eq!(board.client.refusal(Do::Add(Box::new(draft))), problem);
    }
    assert_eq!(board.client.get::<TaskBoard>(Do::Board), TaskBoard::default());
}
