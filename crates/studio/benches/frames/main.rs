//! What a whole frame of the studio costs, tessellation included, with large content in each panel.
//!
//! Arguments pick the scenes whose names contain them.

mod content;
#[path = "../../../widgets/benches/shared/frame.rs"]
mod frame;
mod stage;

use std::{panic, process::ExitCode, time::Duration};

use content::*;
use egui::{Event as Input, MouseWheelUnit, Pos2, TouchPhase, pos2, vec2};
use plenum_protocol::*;
use plenum_testing::bench::{report_spread, report_time, scaled};
use stage::{Content, Stage};

const FRAMES: usize = 300;
const SECTION: &str = "## Caches\n\nA cache of **some size** trades memory for latency, and each `lookup` checks it first.\n\n\
    - Reads stay fast\n- Writes go through\n\n```rust\nfn lookup(key: u64) -> Option<Value> {\n    cache.get(&key)\n}\n```\n\n";
const CHINESE: &str = "缓存用**内存**换取延迟，每次查找都先检查热层。キャッシュは速い。캐시는 빠르다。\n\n";
const PANEL: Pos2 = pos2(440.0, 400.0);
const SIDEBAR: Pos2 = pos2(160.0, 600.0);
/// Of the wheel, in a frame.
const UP: f32 = 120.0;
const DOWN: f32 = -UP;

#[derive(Clone, Copy, PartialEq)]
enum Doing {
    Streaming(&'static str),
    Scrolling(Pos2, f32),
    TypingAfterPaste,
    TypingInPrompt,
    Pointing,
    /// A card moves in each frame.
    Changing,
    /// From all of a canvas to a few cards, and back.
    Zooming,
}

/// A name, the content, what is clicked in turn and then must be in view, and what is timed.
type Scene = (&'static str, fn() -> Content, &'static [&'static str], Doing);

fn long(section: &str) -> String {
    section.repeat(scaled(3000 / section.lines().count()))
}

fn wide_table() -> String {
    let row = |cell: &str| format!("|{}\n", format!(" {cell} |").repeat(40));
    row("Policy") + &row("-") + &row("Keeps `recent` keys").repeat(scaled(300))
}

fn every_panel() -> Content {
    let talks =
        [conversation(6, 1, SECTION), history(8760), connections("settings", 100), workflow(500), skill(10_000)];
    let lists = [board(2000), activity(5000), inbox(1000), leaderboard(200), evaluations(1000), assistants(5000)];
    let rest = [mcp(50), memory(2000), artifacts(2000), workflows(1000), Content::new("mesh", [])];
    talks.into_iter().chain(lists).chain(rest).fold(Content::default(), Content::and)
}

const STREAMING: Doing = Doing::Streaming(SECTION);
const BACK: Doing = Doing::Scrolling(PANEL, UP);
const ONWARD: Doing = Doing::Scrolling(PANEL, DOWN);
const ASIDE: Doing = Doing::Scrolling(SIDEBAR, DOWN);
#[rustfmt::skip]
const SCENES: &[Scene] = &[
    ("six short columns, streaming", || conversation(6, 1, SECTION), &[], STREAMING),
    ("six columns of 3,000 lines, streaming", || conversation(6, 1, &long(SECTION)), &[], STREAMING),
    ("six columns of CJK, streaming", || conversation(6, 1, &long(CHINESE)), &[], Doing::Streaming(CHINESE)),
    ("six columns of one long line, streaming", || conversation(6, 1, &"a1b2".repeat(scaled(25_000))), &[], Doing::Streaming("a1b2")),
    ("six tables of 40 by 300 cells, scrolling", || conversation(6, 1, &wide_table()), &[], BACK),
    ("twelve columns after 200 questions, streaming", || conversation(12, scaled(200), SECTION), &[], STREAMING),
    ("chat, a 3,000-line answer, streaming", || conversation(1, 1, &long(SECTION)), &[], STREAMING),
    ("chat, a 3,000-line answer, scrolling", || conversation(1, 1, &long(SECTION)), &[], BACK),
    ("chat, a table of 40 by 300 cells, scrolling", || conversation(1, 1, &wide_table()), &[], BACK),
    ("chat of 10 messages, streaming", || conversation(1, 5, SECTION), &[], STREAMING),
    ("chat of 10,000 messages, streaming", || conversation(1, scaled(5000), SECTION), &[], STREAMING),
    ("chat of 10,000 messages, scrolling", || conversation(1, scaled(5000), SECTION), &[], BACK),
    ("typing after a 20,000-line paste", || conversation(1, 5, SECTION), &[], Doing::TypingAfterPaste),
    ("a year of history, scrolling", || history(8760), &["缓存 1"], ASIDE),
    ("skill of 10,000 lines, typing", || skill(10_000), &["Prompt", "Prompt"], Doing::TypingInPrompt),
    ("list of 2,000 skills, scrolling", || skill(10), &["skill-1"], ASIDE),
    ("board of 2,000 cards, scrolling", || board(2000), &["Make retry"], ONWARD),
    ("board of 2,000 cards, changing", || board(2000), &["Make retry"], Doing::Changing),
    ("task's log of 5,000 lines, scrolling", || task(5000), &["Log", "of what was done"], Doing::Scrolling(pos2(800.0, 400.0), UP)),
    ("task's diff of 20,000 lines, scrolling", || task(20_000), &["Changes", "part0.rs"], Doing::Scrolling(pos2(900.0, 400.0), DOWN)),
    ("roadmap of 1,000 findings, scrolling", || roadmap(1000), &["Finding 0"], ONWARD),
    ("canvas of 500 nodes, all in view", || workflow(500), &[], Doing::Pointing),
    ("canvas of 500 nodes, zooming", || workflow(500), &[], Doing::Zooming),
    ("list of 1,000 workflows, scrolling", || workflows(1000), &["Workflow 0"], Doing::Scrolling(pos2(160.0, 300.0), DOWN)),
    ("mesh of 100 servers and 1,000 models", || connections("mesh", 100), &["server-0"], Doing::Pointing),
    ("settings with 100 servers, scrolling", || connections("settings", 100), &["Connections", "server-1"], Doing::Scrolling(pos2(900.0, 400.0), DOWN)),
    ("activity of 5,000 runs, scrolling", || activity(5000), &["Question 0"], ONWARD),
    ("90 days' use by 100 agents, scrolling", || activity(5000), &["Usage", "bench/"], ONWARD),
    ("inbox of 1,000 questions, scrolling", || inbox(1000), &["Question"], ONWARD),
    ("leaderboard of 200 agents, scrolling", || leaderboard(200), &["bench/0"], ONWARD),
    ("list of 500 evaluations, scrolling", || evaluations(10), &["Question 0"], ONWARD),
    ("evaluation of 1,000 by 12 cells, scrolling", || evaluations(1000), &["Evaluation: Question 0", "Prompt 0"], ONWARD),
    ("100 assistants, scrolling", || assistants(5000), &["helper-0"], ONWARD),
    ("500 grants, scrolling", || assistants(5000), &["Grants", "program-0"], ONWARD),
    ("audit log of 5,000 entries, scrolling", || assistants(5000), &["Audit log", "Command 0"], ONWARD),
    ("50 MCP servers, scrolling", || mcp(50), &["tools-0"], ONWARD),
    ("MCP server of 500 tools, scrolling", || mcp(50), &["tools-0", "tool_0"], Doing::Scrolling(pos2(600.0, 400.0), DOWN)),
    ("2,000 memories, scrolling", || memory(2000), &["Fact 0"], ONWARD),
    ("graph of 1,000 memories, zooming", || memory(1000), &["Graph", "Fit"], Doing::Zooming),
    ("2,000 artifacts, scrolling", || artifacts(2000), &["report-0"], ONWARD),
    ("every panel open, streaming", every_panel, &[], STREAMING),
];

/// Each answer that is running, with its conversation and its length.
fn streams(content: &Content) -> Vec<(ConversationId, MessageId, usize)> {
    let conversations = content.replies.iter().filter_map(|(_, reply)| match reply {
        Reply::Conversation(conversation) => Some(&conversation.messages),
        _ => None,
    });
    let is_running = |message: &&Message| message.answer().is_some_and(|answer| answer.status == Status::Running);
    let running = conversations.flatten().filter(is_running);
    running.map(|message| (message.conversation, message.id, message.len(Channel::Text))).collect()
}

fn wheel(points: f32) -> Input {
    let (unit, phase) = (MouseWheelUnit::Point, TouchPhase::Move);
    Input::MouseWheel { unit, delta: vec2(0.0, points), phase, modifiers: Default::default() }
}

fn measure(&(name, content, names, doing): &Scene) {
    let content = content();
    let mut streams = streams(&content);
    let cards = content.replies.iter().find_map(|(_, reply)| match reply {
        Reply::TaskCards(cards) => Some(cards.items.clone()),
        _ => None,
    });
    let pointer = if let Doing::Scrolling(pointer, _) = doing { pointer } else { PANEL };
    let mut stage = Stage::new(content);
    let mut opening = stage.rest_at(pointer);
    for (index, name) in names.iter().enumerate() {
        let place = stage.find(name);
        if index + 1 < names.len() {
            stage.click(place);
            opening += stage.rest_at(pointer);
        }
    }
    if doing == Doing::TypingInPrompt {
        stage.click(pos2(800.0, 300.0));
        stage.rest_at(pos2(800.0, 300.0));
        assert!(plenum_widgets::editor::has_keyboard(&stage.ctx), "the click should reach the prompt");
    }
    let frames = (0..FRAMES).map(|step| {
        let inputs = match doing {
            Doing::Streaming(source) => {
                for (column, (conversation, message, offset)) in streams.iter_mut().enumerate() {
                    let text: String =
                        source.chars().cycle().skip((step + column) * 30 % source.chars().count()).take(30).collect();
                    let (offset, figures) = (std::mem::replace(offset, *offset + text.len()), Figures::default());
                    let entry =
                        Entry::Delta(Delta { message: *message, channel: Channel::Text, offset, text, figures });
                    let (run, conversation) = (RunId::generate(), *conversation);
                    (stage.events)(RunEvent { run, conversation, sequence: 0, entry }.into());
                }
                Vec::new()
            }
            Doing::Changing => {
                let cards = cards.as_deref().expect("it should be a board");
                let (column, rank) = (TaskColumn::Queue, -(step as f64));
                let card = TaskCard { column, rank, dollars: 2.0, ..cards[step % cards.len()].clone() };
                (stage.events)(TaskEvent::Changed(Box::new(card)).into());
                Vec::new()
            }
            Doing::Pointing => vec![Input::PointerMoved(pos2(400.0 + 2.0 * step as f32, 400.0))],
            Doing::Scrolling(_, points) => vec![wheel(points)],
            Doing::Zooming => vec![wheel(if step < FRAMES / 2 { 4.5 } else { -4.5 })],
            Doing::TypingAfterPaste if step == 0 => {
                vec![Input::Paste("2027-01-01 INFO the worker took a job\n".repeat(scaled(20_000)))]
            }
            Doing::TypingInPrompt => {
                // At a screen's pace, so that checks and comparisons end and their results are drawn.
                std::thread::sleep(Duration::from_millis(16));
                vec![Input::Text(if step % 8 == 0 { " " } else { "a" }.into())]
            }
            Doing::TypingAfterPaste => vec![Input::Text("a".into())],
        };
        stage.frame(inputs).0
    });
    report_spread(name, "frame", frames);
    report_time(&format!("{name}: to open"), opening);
}

fn main() -> ExitCode {
    plenum_platform::graphics::keep_frame_memory();
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let scenes = SCENES.iter().filter(|(name, ..)| wanted.is_empty() || wanted.iter().any(|part| name.contains(part)));
    // A scene that a panel has outgrown does not cost the others' figures.
    let broken = scenes.filter(|scene| panic::catch_unwind(|| measure(scene)).is_err());
    let broken = Vec::from_iter(broken.map(|(name, ..)| name));
    broken.iter().for_each(|name| eprintln!("broken: {name}"));
    ExitCode::from(u8::from(!broken.is_empty()))
}
