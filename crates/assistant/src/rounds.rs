//! One thread of work: the model's turn, its calls, and again until it calls nothing.

use std::collections::HashSet;

use futures::{FutureExt, future::BoxFuture};
use plenum_protocol::{
    AgentEvent, AgentProblem, AgentSettings, AssistantProblem, Channel, Content, Happening, Message, MessageId, Part,
    Problem, Speaker, Status, ToolSpec, Turn, Wait, estimate_tokens,
};

use crate::{
    ModelRequest, Note,
    budget::{Circles, Repetition, WARNING},
    calls::{self, Request},
    compaction::Context,
    history::{self, call_id},
    machine::Cue,
    prompt,
    session::Session,
};

/// How servers say that a prompt is too long.
const OVERFLOW_WORDS: [&str; 6] =
    ["context length", "context_length", "context window", "context size", "prompt is too long", "number of tokens"];

/// The answer's own thread, or a sub-agent's.
#[derive(Clone, Default)]
pub struct Thread {
    /// What the names of its steps start with.
    pub path: String,
    pub depth: usize,
    pub only_reads: bool,
}

impl Thread {
    pub fn is_main(&self) -> bool {
        self.depth == 0
    }
}

struct Rounds<'a> {
    session: &'a Session<'a>,
    thread: Thread,
    settings: AgentSettings,
    tools: Vec<ToolSpec>,
    context: Context,
    /// The server refused a request that held the tools' images.
    refuses_images: bool,
}

/// Returns the text of the last turn.
pub fn converse<'a>(
    session: &'a Session<'a>,
    thread: Thread,
    turns: Vec<Turn>,
) -> BoxFuture<'a, Result<String, Problem>> {
    let brief = &session.brief;
    let (system_prompt, tools) = (prompt::system(brief, !thread.is_main()), session.kit.specs(&thread));
    let fixed_tokens = estimate_tokens(&system_prompt) + tools.iter().map(ToolSpec::estimated_tokens).sum::<u64>();
    let context = Context::new(turns, &brief.summaries, brief.window_tokens, fixed_tokens);
    // A server that keeps a reply to a schema leaves the model no way to call a tool.
    let reply_schema = brief.settings.reply_schema.clone().filter(|_| tools.is_empty());
    let settings =
        AgentSettings { system_prompt, reply_schema, assignment: Default::default(), ..brief.settings.clone() };
    Rounds { session, thread, settings, tools, context, refuses_images: false }.run().boxed()
}

impl Rounds<'_> {
    async fn run(mut self) -> Result<String, Problem> {
        let (session, mut circles, mut round) = (self.session, Circles::default(), 0);
        let parts = self.context.turns.iter().flat_map(|turn| &turn.parts);
        let mut used_ids: HashSet<_> = parts.filter_map(call_id).map(str::to_owned).collect();
        loop {
            round += 1;
            let step = format!("{}{round}", self.thread.path);
            self.cue(Cue::AskModel);
            let (said, is_recalled) = match session.brief.notes.get(&step) {
                Some(Note::Said(said)) => (said.clone(), true),
                _ => (self.next_turn(round, &used_ids).await?, false),
            };
            session.count_turn(is_recalled);
            if !is_recalled {
                session.host.note(step.clone(), Note::Said(said.clone()));
            }
            let requests = Request::all_in(&said, &step);
            used_ids.extend(requests.iter().map(|request| request.id.clone()));
            // The rest has streamed already.
            let untold = said.iter().filter(|part| is_recalled || call_id(part).is_some());
            untold.for_each(|part| self.tell(AgentEvent::Part(part.clone())));
            let text: String = said.iter().filter_map(|part| part.on(Channel::Text)).collect();
            if requests.is_empty() {
                return Ok(text);
            }
            if !text.trim().is_empty() {
                self.tell(AgentEvent::Delta(Channel::Text, "\n\n".into()));
            }

            self.cue(Cue::CallTools);
            let (mut results, mut images) = calls::perform(session, &self.thread, &requests).await?;
            let made = Vec::from_iter(requests.iter().map(|request| (&request.name, &request.arguments)));
            match (circles.see((made, &results)), results.last_mut()) {
                (Repetition::Stop, _) if !is_recalled => {
                    return Err(AssistantProblem::GoingInCircles { tool: requests[0].name.clone() }.into());
                }
                (Repetition::Warn | Repetition::Stop, Some(last)) => last.push_str(WARNING),
                _ => {}
            }
            if self.refuses_images {
                images.clear();
            } else if !images.is_empty() {
                // Each screenshot outdates the one before, and costs as much.
                self.drop_images();
            }
            let results = requests.iter().zip(results).map(|(request, text)| history::result(&request.id, text));
            self.context.turns.push(Turn { speaker: Speaker::Agent, parts: said });
            self.context.turns.push(Turn { speaker: Speaker::Person, parts: results.chain(images).collect() });
        }
    }

    /// Those that tools gave. Returns whether there were any.
    fn drop_images(&mut self) -> bool {
        let results = self.context.turns.iter_mut().filter(|turn| history::holds_results(turn));
        results.map(|turn| turn.parts.extract_if(.., |part| part.file().is_some()).count()).sum::<usize>() > 0
    }

    fn tell(&self, event: AgentEvent) {
        if self.thread.is_main() {
            self.session.host.tell(event);
        }
    }

    /// While a sub-agent works, the answer is calling a tool.
    fn cue(&self, cue: Cue) {
        if self.thread.is_main() {
            self.session.cue(cue);
        }
    }

    async fn next_turn(&mut self, round: usize, used_ids: &HashSet<String>) -> Result<Vec<Part>, Problem> {
        self.compact_if_due().await?;
        let mut reply = self.ask().await?;
        if let Err(problem) = whole(&reply)
            && is_overflow(&problem)
        {
            self.context.overflowed();
            if self.compact_if_due().await? {
                reply = self.ask().await?;
            }
        }
        // Many servers do not say whether a model sees, so the only way to know is to try.
        if let Err(Problem::Agent(AgentProblem::ServerError { status: 400..=500, .. })) = whole(&reply)
            && self.drop_images()
        {
            self.refuses_images = true;
            reply = self.ask().await?;
        }
        match whole(&reply) {
            // Many models have nothing to add once their tools have done the work.
            Err(Problem::Agent(AgentProblem::EmptyAnswer)) if round > 1 => {}
            outcome => outcome?,
        }
        let counted = reply.answer().and_then(|answer| answer.figures.usage.input_tokens);
        counted.into_iter().for_each(|tokens| self.context.calibrate(tokens));
        // Some servers number their calls from zero in each turn.
        let mut fresh_ids = HashSet::new();
        for part in &mut reply.parts {
            if let Content::ToolCall { id, .. } = &mut part.content
                && (used_ids.contains(id) || !fresh_ids.insert(id.clone()))
            {
                *id = MessageId::generate().0.simple().to_string().split_off(23);
            }
        }
        Ok(reply.parts)
    }

    async fn ask(&self) -> Result<Message, Problem> {
        self.session.spend_round()?;
        let watcher = |event: &AgentEvent| match event {
            AgentEvent::Journal(Happening::Sent(_)) => self.cue(Cue::AskModel),
            AgentEvent::Waiting(wait) => {
                self.cue(if matches!(wait, Wait::Retry { .. }) { Cue::ServerBusy } else { Cue::AskModel });
                self.tell(event.clone());
            }
            AgentEvent::Part(part) if call_id(part).is_some() => {}
            AgentEvent::Part(_)
            | AgentEvent::Delta(..)
            | AgentEvent::Opaque(_)
            | AgentEvent::TextWasReasoning
            | AgentEvent::Loaded { .. }
            | AgentEvent::Notice(_) => self.tell(event.clone()),
            _ => {}
        };
        let (settings, turns, tools) = (self.settings.clone(), self.context.shown(), self.tools.clone());
        Ok(self.session.host.ask_model(ModelRequest { settings, turns, tools }, &watcher).await)
    }

    /// Returns whether it did. Without a summary the answer goes on as it is.
    async fn compact_if_due(&mut self) -> Result<bool, Problem> {
        let (session, mut did) = (self.session, false);
        let due = self.context.due().and_then(|_| {
            self.context.recall(&session.brief.summaries);
            self.context.due()
        });
        if let Some(cut) = due {
            session.spend_round()?;
            let settings = AgentSettings { context_tokens: self.settings.context_tokens, ..Default::default() };
            let request = ModelRequest { settings, turns: vec![self.context.question(cut)], tools: Vec::new() };
            let reply = session.host.ask_model(request, &|_| {}).await;
            if let Some(summary) = self.context.accept(cut, whole(&reply).map(|()| reply.text()).unwrap_or_default()) {
                session.host.keep_summary(summary);
                did = true;
            }
        }
        if self.thread.is_main() {
            session.report(|progress| progress.compaction.clone_from(&self.context.compaction));
        }
        Ok(did)
    }
}

pub fn whole(reply: &Message) -> Result<(), Problem> {
    let answer = reply.answer().ok_or(Problem::Ended)?;
    if answer.status == Status::Done { Ok(()) } else { Err(answer.problem.clone().unwrap_or(Problem::Ended)) }
}

fn is_overflow(problem: &Problem) -> bool {
    let Problem::Agent(AgentProblem::ServerError { message, .. }) = problem else { return false };
    let message = message.to_lowercase();
    OVERFLOW_WORDS.iter().any(|words| message.contains(words))
}
