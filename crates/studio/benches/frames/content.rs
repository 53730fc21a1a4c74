//! Large content for each panel. A count is the usual one, and is scaled here.

use jiff::{SignedDuration, Timestamp};
use plenum_protocol::*;
use plenum_testing::bench::scaled;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::stage::{Content, Prepared};

/// `reply!(Group(pattern) => value)`
macro_rules! reply {
    ($group:ident($command:pat) => $value:expr) => {{
        let prepared: Prepared = (|command| matches!(command, Command::$group($command)), $value.into());
        prepared
    }};
}

#[track_caller]
fn read<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).expect("it should have the protocol's shape")
}

fn many<T>(usual: usize, make: impl FnMut(usize) -> T) -> Vec<T> {
    (0..scaled(usual)).map(make).collect()
}

fn page<T>(items: Vec<T>) -> Page<T> {
    Page { items, next: None }
}

fn hours_ago(hours: usize) -> Timestamp {
    Timestamp::now() - SignedDuration::from_hours(hours as i64)
}

fn agent(number: usize) -> AgentName {
    AgentName::new("bench", &number.to_string())
}

fn columns(count: usize) -> Vec<Column> {
    (0..count).map(|number| Column::new(agent(number), Default::default())).collect()
}

fn answer(column: &Column, status: Status) -> Value {
    json!({"agent": column.agent, "column": column.id, "run": RunId::generate(), "notices": [], "status": status,
        "figures": {"first_token_ms": 600}})
}

fn run(number: usize, kind: RunKind) -> Run {
    read(
        json!({"id": RunId::generate(), "kind": kind, "status": Status::Done, "conversation": ConversationId::generate(),
        "title": format!("Question {number}"), "working_folder": "", "started_at": hours_ago(number), "ended_at": hours_ago(number)}),
    )
}

/// `rounds` prompts, each answered with `text` by every column. The last answers are still running.
pub fn conversation(width: usize, rounds: usize, text: &str) -> Content {
    let kind = if width == 1 { RunKind::Chat } else { RunKind::Compare };
    let outline = Outline::new(ConversationId::generate(), kind, "Bench".into(), columns(width));
    let mut messages: Vec<Message> = Vec::new();
    let message = |parent, text: &str, origin| {
        let (id, created_at) = (MessageId::generate(), Timestamp::now());
        Message { id, conversation: outline.id, parent, created_at, parts: vec![Part::text(text)], origin }
    };
    for round in 1..=rounds {
        let prompt =
            message(messages.last().map(|last| last.id), "How do caches work?", Origin::Person { sees: FollowUp::Own });
        let answers = outline.columns.iter().map(|column| {
            let answer = read(answer(column, if round == rounds { Status::Running } else { Status::Done }));
            // No two are alike, or egui would lay them out once.
            message(Some(prompt.id), &format!("{round} {}.\n\n{text}", column.agent), Origin::Agent(answer))
        });
        messages.extend([prompt.clone()].into_iter().chain(answers));
    }
    let tab = json!({kind.to_string(): outline.id});
    Content::new(tab, [reply!(Conversation(ConversationCommand::Open { .. }) => Conversation { outline, messages })])
}

/// One conversation an hour, in the sidebar.
pub fn history(usual: usize) -> Content {
    let outline = |number| Outline {
        updated_at: hours_ago(number),
        ..Outline::new(ConversationId::generate(), RunKind::Chat, format!("缓存 {number}"), columns(1))
    };
    Content::new("welcome", [reply!(History(HistoryCommand::List { .. }) => page(many(usual, outline)))])
}

fn workflow_summary(number: usize) -> WorkflowSummary {
    let name = format!("Workflow {number}");
    WorkflowSummary { id: WorkflowId::generate(), name, revision: 1, saved_at: hours_ago(number), is_trusted: true }
}

pub fn workflows(usual: usize) -> Content {
    Content::new("workflows", [reply!(Workflow(WorkflowCommand::List { .. }) => page(many(usual, workflow_summary)))])
}

/// Twenty rows of agent tasks. Each leads to the next, and every fourth also to the row below.
pub fn workflow(usual: usize) -> Content {
    let count = scaled(usual);
    let (id, across) = (|number: usize| format!("step_{number}"), count.div_ceil(20));
    let node = |number: usize| {
        json!({"id": id(number), "type": "agent", "agent": "bench/0", "prompt": "Go on",
            "position": {"x": number % across * 240, "y": number / across * 144}})
    };
    let ends = (1..count).map(|to| (to - 1, to)).chain((across + 1..count).step_by(4).map(|to| (to - across - 1, to)));
    let saved: SavedWorkflow = read(json!({
        "summary": workflow_summary(0),
        "workflow": {"nodes": Vec::from_iter((0..count).map(node)),
            "edges": Vec::from_iter(ends.map(|(from, to)| json!({"from": id(from), "to": id(to)})))}}));
    Content::new(json!({"workflow": saved.summary.id}), [reply!(Workflow(WorkflowCommand::Open { .. }) => saved)])
}

/// Its draft differs in every fiftieth line, and names a file that is missing. It is in a library of 2,000.
pub fn skill(usual_lines: usize) -> Content {
    let lines = scaled(usual_lines);
    let skill = |word: &str| {
        let line = |number| {
            format!("- Rule {number}: {} references/rules.md first.\n", if number % 50 == 0 { word } else { "read" })
        };
        Skill::new(format!("---\nname: bench\ndescription: Rules\n---\n{}", String::from_iter((0..lines).map(line))))
    };
    let stamp = plenum_skills::stamp(&skill("read"));
    let opened = OpenedSkill {
        key: SkillKey::Folder("/skills/bench".into()),
        shelf: SkillShelf::Own,
        saved: skill("read"),
        draft: Some(SkillDraft { skill: skill("study"), base: stamp.clone(), edited: Timestamp::now() }),
        stamp,
        is_trusted: true,
        on_agent: None,
        source: None,
        pushes: Vec::new(),
    };
    let summary = |number| {
        read(json!({"key": {"folder": format!("/skills/{number}")}, "shelf": "own", "name": format!("skill-{number}"),
            "description": format!("Use it for task {number}"), "has_draft": false, "is_changed_on_agent": false}))
    };
    let library = SkillLibrary { skills: many(2000, summary), ..Default::default() };
    Content::new(
        json!({"skill": opened.key}),
        [reply!(Skill(SkillCommand::Open { .. }) => opened), reply!(Skill(SkillCommand::List { .. }) => library)],
    )
}

/// Cards are spread over all columns, and every third has a reason to wait.
fn card(project: ProjectId, number: usize) -> TaskCard {
    let columns = <TaskColumn as strum::VariantArray>::VARIANTS;
    read(
        json!({"id": number + 1, "project": project, "title": format!("Make retry {number} {}", "safe ".repeat(number % 5)),
        "column": columns[number % columns.len()], "rank": number, "phase": "build", "subtasks_done": 3, "subtasks": 5,
        "round": 1, "agent": agent(number % 6), "dollars": 1.24, "budget_dollars": 3, "is_running": false,
        "reason": number.is_multiple_of(3).then_some(TaskReason::NeedsAnswer), "depends_on": [], "is_archived": false,
        "created_at": Timestamp::now(), "changed_at": Timestamp::now()}),
    )
}

fn board_of(id: ProjectId, usual: usize) -> Content {
    let project = TaskProject { id, name: "Bench".into(), path: "/bench".into(), defaults: Default::default() };
    let replies = [
        reply!(Task(TaskCommand::Board) => TaskBoard { projects: vec![project], ..Default::default() }),
        reply!(Task(TaskCommand::List { .. }) => page(many(usual, |number| card(id, number)))),
    ];
    Content::new(json!({"board": id}), replies)
}

pub fn board(usual: usize) -> Content {
    board_of(ProjectId::generate(), usual)
}

/// A log of so many lines, and a diff of as many.
pub fn task(usual_lines: usize) -> Content {
    let line = |number: usize| TaskLine {
        number: number as u64 + 1,
        at: Timestamp::now(),
        kind: [TaskLineKind::Said, TaskLineKind::Tool][number % 2],
        agent: Some(agent(0)),
        text: format!("Line {number} of what was done"),
    };
    let diff = |number| -> FileDiff {
        let (path, lines) = (format!("src/part{number}.rs"), "+    let total = sum(line);\n".repeat(100));
        read(json!({"old_path": path, "new_path": path, "added": 100, "removed": 0, "is_binary": false,
            "patch": format!("@@ -0,0 +1,100 @@\n{lines}")}))
    };
    let project = ProjectId::generate();
    let worktree = Some(TaskWorktree::default());
    let task =
        Task { card: card(project, 1), detail: TaskDetail { worktree, branch: "task".into(), ..Default::default() } };
    let (tab, lines, diffs) = (json!({"task": task.card.id}), many(usual_lines, line), many(usual_lines / 100, diff));
    let replies = [
        reply!(Task(TaskCommand::Show { .. }) => task),
        reply!(Task(TaskCommand::Log { after: 0, .. }) => lines),
        reply!(Change(ChangeCommand::Diff { .. }) => diffs),
    ];
    Content::new(tab, replies).and(board_of(project, 20))
}

pub fn roadmap(usual: usize) -> Content {
    use findings::{FindingEffort, FindingPriority, Horizon};
    let finding = |number: usize| {
        let horizon = [Horizon::Now, Horizon::Next, Horizon::Later][number % 3];
        read(json!({"id": number, "specialist": "roadmap", "finding": {"title": format!("Finding {number}"),
            "detail": "Retries are not safe", "priority": FindingPriority::High, "effort": FindingEffort::Small,
            "horizon": horizon, "quote": "", "done_when": []}}))
    };
    let (project, advice) = (ProjectId::generate(), Advice { reports: Vec::new(), findings: many(usual, finding) });
    Content::new(json!({"roadmap": project}), [reply!(Specialist(SpecialistCommand::Advice { .. }) => advice)])
        .and(board_of(project, 20))
}

/// So many runs, and 90 days' use by a fiftieth as many agents.
pub fn activity(usual: usize) -> Content {
    let summary = |number| {
        let answers =
            columns(3).iter().map(|column| (MessageId::generate(), read(answer(column, Status::Done)))).collect();
        RunSummary { run: run(number, RunKind::Compare), answers, steps_dollars: 0.0 }
    };
    let usage = |number: usize| DayUsage {
        day: hours_ago(24 * (89 - number * 90 / scaled(90 * usual / 50)))
            .to_zoned_datetime(jiff::tz::TimeZone::UTC)
            .date(),
        agent: agent(number % scaled(usual / 50)),
        tally: Tally { answers: 9, input_tokens: 900, output_tokens: 9000, dollars: 0.2, ..Default::default() },
    };
    let replies = [
        reply!(Activity(ActivityCommand::Runs { .. }) => page(many(usual, summary))),
        reply!(Activity(ActivityCommand::Usage { .. }) => many(90 * usual / 50, usage)),
    ];
    Content::new("activity", replies)
}

pub fn inbox(usual: usize) -> Content {
    let item = |number| -> InboxItem {
        read(json!({"id": InboxId::generate(), "asker": "bench/0", "asked_at": hours_ago(number),
            "source": {"type": "permission"}, "question": {"text": format!("Question {number}")}}))
    };
    Content::new("inbox", [reply!(Inbox(InboxCommand::List { .. }) => page(many(usual, item)))])
}

/// Each agent has met the twenty below it.
pub fn leaderboard(usual: usize) -> Content {
    let standing = |number: usize| {
        let (rating, speed) = (1400.0 - 800.0 * number as f64 / scaled(usual) as f64, 20 + number * 37 % 200);
        json!({"agent": agent(number), "rating": rating, "low": rating - 20.0, "high": rating + 20.0, "group": 0,
            "wins": 60, "losses": 40, "ties": 5, "tokens_per_second": speed, "dollars": speed as f64 / 1e4})
    };
    let pairs =
        (0..scaled(usual)).flat_map(|first| (first + 1..scaled(usual)).take(20).map(move |second| (first, second)));
    let meetings =
        pairs.map(|(first, second)| json!({"first": first, "second": second, "wins": 3, "losses": 2, "ties": 0}));
    let board: Leaderboard = read(json!({"voters": "people", "duels": 100_000, "duels_against_itself": 0,
        "duels_of_other_voters": 0, "standings": many(usual, standing), "meetings": Value::from_iter(meetings),
        "judges": [], "tags": []}));
    Content::new("leaderboard", [reply!(Leaderboard(LeaderboardCommand::Rate { .. }) => board)])
}

/// 500 of them, each of so many prompts by twelve agents.
pub fn evaluations(usual_prompts: usize) -> Content {
    let (prompts, limits) = (scaled(usual_prompts), EvaluationLimits { calls_at_once: 4, budget_dollars: None });
    let score = AgentScore { finished: prompts, checked: prompts, passed: prompts / 2, ..Default::default() };
    let evaluation = |number| Evaluation {
        run: run(number, RunKind::Evaluation),
        setup: read(json!({"columns": columns(12), "prompts": prompts, "checked_prompts": prompts, "limits": limits})),
        progress: Box::new(EvaluationProgress { revision: 1, scores: vec![score; 12], ..Default::default() }),
    };
    let cell = |number: usize| CellBrief {
        place: Place { row: number / 12, column: number % 12 },
        revision: 1,
        grade: [Grade::Passed, Grade::Failed][number / 7 % 2],
        start: format!("The answer is {number}"),
    };
    let briefs = many(usual_prompts, |row| PromptBrief(format!("Prompt {row}")));
    let replies = [
        reply!(Evaluation(EvaluationCommand::List { .. }) => page(many(500, evaluation))),
        reply!(Evaluation(EvaluationCommand::Prompts { .. }) => briefs),
        reply!(Evaluation(EvaluationCommand::Cells { .. }) => Vec::from_iter((0..12 * prompts).map(cell))),
    ];
    Content::new("evaluations", replies)
}

/// Servers of ten models each, as the settings, the sidebar and the mesh show them.
pub fn connections(tab: &str, usual: usize) -> Content {
    let model = |number| json!({"name": format!("model-{number}"), "chats": true, "runs_locally": true});
    let connection = |number| -> (Connection, Health) {
        let connection = json!({"id": ConnectionId::generate(), "name": format!("server-{number}"), "kind": Kind::Openai,
            "url": "http://127.0.0.1:1/v1", "key": "none", "header_names": [], "options": {},
            "models": Value::from_iter((0..10).map(model))});
        (read(connection), Health::Online { latency_ms: 3 })
    };
    let (all, mut mesh) = (many(usual, connection), Mesh::default());
    for (Connection { id, name, models, .. }, _) in &all {
        let node = |id: &NodeId, name: &str, kind: NodeKind| {
            read(
                json!({"id": id, "name": name, "kind": kind, "health": NodeHealth::Healthy, "circuit": Circuit::Closed,
                "capabilities": [], "has_unread_peers": false}),
            )
        };
        let from = NodeId::connection(*id);
        mesh.nodes.push(node(&from, name, NodeKind::Server));
        for model in models {
            let to = NodeId::model(*id, &model.name);
            mesh.nodes.push(node(&to, &model.name, NodeKind::Model));
            mesh.edges.push(Edge { from: from.clone(), to, relation: Relation::Hosts });
        }
    }
    let replies = [reply!(Connection(ConnectionCommand::List) => all), reply!(Mesh(MeshCommand::Watch { .. }) => mesh)];
    Content::new(tab, replies)
}

/// So many entries of the audit log, a tenth as many grants, and a fiftieth as many assistants.
pub fn assistants(usual: usize) -> Content {
    let assistant = |number| Assistant { name: format!("helper-{number}"), model: agent(0), ..Default::default() };
    let need = |number| Need::Program { name: format!("program-{number}") };
    let grant = |number| -> Grant {
        read(
            json!({"id": number, "agent": "helper-0", "project": "/bench", "need": need(number), "granted_at": hours_ago(number)}),
        )
    };
    let entry = |number| -> AuditEntry {
        let ruling = json!({"tool": "shell", "title": format!("Command {number}"), "needs": [need(number)], "ground": Ground::AllowedOnce});
        read(
            json!({"number": number, "hash": "", "record": {"at": hours_ago(number), "agent": "helper-0", "project": "/bench", "ruling": ruling}}),
        )
    };
    let replies = [
        reply!(Assistant(AssistantCommand::List) => many(usual / 50, assistant)),
        reply!(Assistant(AssistantCommand::Grants) => many(usual / 10, grant)),
        reply!(Audit(AuditCommand::List { .. }) => page(many(usual, entry))),
    ];
    Content::new("assistants", replies)
}

/// The first offers ten times as many tools as there are servers.
pub fn mcp(usual: usize) -> Content {
    let server = |number| {
        read(json!({"key": {"name": format!("tools-{number}")}, "target": "npx tools", "definition": {}, "stamp": "",
            "is_signed_in": false, "state": ServerState::Running}))
    };
    let tool =
        |number| json!({"name": format!("tool_{number}"), "description": "It looks", "fields": [], "only_reads": true});
    let offer: ServerOffer = read(json!({"software": "Bench", "protocol": "", "instructions": "",
        "tools": many(10 * usual, tool), "resources": [], "prompts": []}));
    let listed = ToolServers { servers: many(usual, server), problem: None };
    Content::new("mcp", [reply!(Mcp(McpCommand::List { .. }) => listed), reply!(Mcp(McpCommand::Inspect(_)) => offer)])
}

pub fn memory(usual: usize) -> Content {
    let memory = |number: usize| {
        read(
            json!({"id": MemoryId::generate(), "project": "/bench", "kind": MemoryKind::Fact, "text": format!("Fact {number}"),
            "files": [format!("src/part{}.rs", number / 5)], "runs": [], "updated_at": hours_ago(number)}),
        )
    };
    let setup = MemorySetup { projects: vec!["/bench".into()], embedder: Embedder::Off };
    let listed = ProjectMemory { project: "/bench".into(), memories: many(usual, memory) };
    let replies = [reply!(Memory(MemoryCommand::Setup) => setup), reply!(Memory(MemoryCommand::List { .. }) => listed)];
    Content::new("memory", replies)
}

pub fn artifacts(usual: usize) -> Content {
    let artifact = |number| -> Artifact {
        let file = json!({"name": format!("report-{number}.md"), "media_type": "text/plain", "blob": "", "bytes": 9, "tokens": 2});
        read(json!({"id": ArtifactId::generate(), "agent": agent(0),
            "latest": {"number": 1, "run": run(number, RunKind::Chat), "created_at": hours_ago(number), "file": file}}))
    };
    Content::new("artifacts", [reply!(Artifact(ArtifactCommand::List { .. }) => page(many(usual, artifact)))])
}
