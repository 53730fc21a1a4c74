use anyhow::{Context, Result};
use clap::{Args, Subcommand, value_parser};
use plenum_protocol::{
    AgentName, Assistant, AssistantCommand, AssistantProblem, Conversation, ConversationId, Grant, Level, Message,
    NeedKind, Rule, SkillCommand, Status, Toolset,
};
use serde_json::json;
use strum::VariantArray;

use super::{ask, history};
use crate::{
    client::Client,
    input::{self, one_of},
    output::{Output, one_line, printable},
};

// Not deferred, since `mut_arg` needs the flags to be there.
#[derive(Subcommand)]
pub enum Action {
    /// List the assistants
    List,
    /// Show one assistant whole
    Show { name: String },
    /// Add an assistant. It is then an AGENT
    #[command(mut_arg("model", |model| model.required(true)))]
    Add {
        name: String,
        #[command(flatten)]
        traits: Box<Traits>,
    },
    /// Change what the flags name
    Edit {
        name: String,
        #[arg(long, value_name = "NAME")]
        rename: Option<String>,
        #[command(flatten)]
        traits: Box<Traits>,
    },
    /// Remove an assistant, with its grants
    Remove { name: String },
    /// List what is granted for a session or always
    Grants,
    /// Take a grant back
    Revoke { id: i64 },
    /// Follow a project's AGENTS.md, and offer its skills
    Trust {
        #[arg(value_parser = input::folder)]
        dir: String,
        /// Stop doing so
        #[arg(long)]
        revoke: bool,
    },
    /// Go on with a conversation's latest unfinished answer. Nothing that it did is done again
    Resume {
        id: ConversationId,
        /// With no terminal, wait until further questions are answered elsewhere
        #[arg(long)]
        wait: bool,
    },
    /// Copy a chat's current branch into a new chat. Files are not copied
    Fork {
        id: ConversationId,
        /// The last turn to copy [default: the latest]
        #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
        turn: Option<u32>,
    },
}

#[derive(Args)]
pub struct Traits {
    /// The strong model, or a pool
    #[arg(long, value_name = "AGENT")]
    model: Option<AgentName>,
    /// The model for requests rated R0 or R1; '' for none
    #[arg(long, value_name = "AGENT")]
    fast_model: Option<AgentName>,
    /// `-` reads them from standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    instructions: Option<String>,
    /// The folder that it works in, unless it is given another
    #[arg(long, value_name = "DIR", value_parser = input::folder)]
    project: Option<String>,
    /// Have no folder of its own
    #[arg(long, conflicts_with = "project")]
    no_project: bool,
    /// Its only tools; with no value, none [default: all]
    #[arg(long, value_name = "TOOLS", num_args = 0..=1, value_delimiter = ',', value_parser = any::<Toolset>())]
    tools: Option<Vec<Toolset>>,
    /// The only skills that it may load; with no value, all
    #[arg(long, value_name = "NAMES", num_args = 0..=1, value_delimiter = ',')]
    skills: Option<Vec<String>>,
    /// The only MCP servers that it may use; with no value, all
    #[arg(long, value_name = "NAMES", num_args = 0..=1, value_delimiter = ',')]
    mcp_servers: Option<Vec<String>>,
    /// What it may do unasked
    #[arg(long, value_name = "NEEDS", value_delimiter = ',', value_parser = any::<NeedKind>())]
    allow: Vec<NeedKind>,
    /// What it asks for [default: all]
    #[arg(long, value_name = "NEEDS", value_delimiter = ',', value_parser = any::<NeedKind>())]
    ask: Vec<NeedKind>,
    /// What it may never do
    #[arg(long, value_name = "NEEDS", value_delimiter = ',', value_parser = any::<NeedKind>())]
    deny: Vec<NeedKind>,
    /// Treat every request so: R0 answer, R1 act, R2 clarify first, R3 plan first
    #[arg(long, ignore_case = true, value_parser = any::<Level>())]
    level: Option<Level>,
    /// Rate each request, as it does by default
    #[arg(long, conflicts_with = "level")]
    rate: bool,
    /// The most calls to the model for one answer [default: 100]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_rounds: Option<u32>,
    /// The most time for one answer, without waiting for you [default: 3600]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_seconds: Option<u32>,
    /// The most that one answer may cost; 0 for no limit [default: 5]
    #[arg(long, value_name = "NUMBER", value_parser = input::amount)]
    max_dollars: Option<f64>,
}

pub fn any<T>() -> impl clap::builder::TypedValueParser<Value = T>
where
    T: VariantArray + std::fmt::Display + std::str::FromStr<Err = strum::ParseError> + Copy + Send + Sync,
{
    one_of(T::VARIANTS.iter().copied())
}

impl Traits {
    fn over(self, mut base: Assistant) -> Result<Assistant> {
        for (kinds, rule) in [(self.allow, Rule::Allow), (self.ask, Rule::Ask), (self.deny, Rule::Deny)] {
            base.permissions.extend(kinds.into_iter().map(|kind| (kind, rule)));
        }
        base.permissions.retain(|_, rule| *rule != Rule::Ask);
        base.budget.rounds = self.max_rounds.unwrap_or(base.budget.rounds);
        base.budget.seconds = self.max_seconds.unwrap_or(base.budget.seconds);
        base.budget.dollars = self.max_dollars.or(base.budget.dollars).filter(|dollars| *dollars > 0.0);
        Ok(Assistant {
            model: self.model.unwrap_or(base.model),
            fast_model: self.fast_model.or(base.fast_model).filter(|model| !model.as_str().is_empty()),
            instructions: self.instructions.map(input::prompt).transpose()?.unwrap_or(base.instructions),
            skills: self.skills.unwrap_or(base.skills),
            tools: self.tools.map_or(base.tools, |tools| tools.into_iter().collect()),
            mcp_servers: self.mcp_servers.unwrap_or(base.mcp_servers),
            project: self.project.or(base.project).filter(|_| !self.no_project),
            level: self.level.or(base.level).filter(|_| !self.rate),
            ..base
        })
    }
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::List => {
            let all: Vec<Assistant> = client.request(AssistantCommand::List)?;
            let row =
                |one: &Assistant| [one.name.clone(), one.model.to_string(), one.project.clone().unwrap_or_default()];
            let hint = "No assistants yet. Add one with `plenum assistant add`";
            output.list(&all, |one| json!(one), (["NAME", "MODEL", "PROJECT"], row), hint)
        }
        Action::Show { name } => {
            let assistant = find(name, client)?;
            output.report(&json!(assistant), || describe(&assistant))
        }
        Action::Add { name, traits } => {
            save(traits.over(Assistant { name, ..Default::default() })?, None, client, output)
        }
        Action::Edit { name, rename, traits } => {
            let before = find(name.clone(), client)?;
            save(traits.over(Assistant { name: rename.unwrap_or(before.name), ..before })?, Some(name), client, output)
        }
        Action::Remove { name } => {
            client.request::<()>(AssistantCommand::Remove { name: name.clone() })?;
            output.confirm(&json!({ "name": name }), format_args!("Removed {name}"))
        }
        Action::Grants => {
            let grants: Vec<Grant> = client.request(AssistantCommand::Grants)?;
            let row = |Grant { id, agent, project, need, session, .. }: &Grant| {
                let lasts = session.map_or("always".to_owned(), |id| format!("in {id}"));
                [id.to_string(), agent.to_string(), need.to_string(), project.clone(), lasts]
            };
            output.list(
                &grants,
                |one| json!(one),
                (["ID", "AGENT", "MAY", "PROJECT", "WHEN"], row),
                "Nothing is granted",
            )
        }
        Action::Revoke { id } => {
            client.request::<()>(AssistantCommand::Revoke { id })?;
            output.confirm(&json!({ "id": id }), "Revoked")
        }
        Action::Trust { dir, revoke } => {
            client.request::<()>(SkillCommand::TrustProject { path: dir.clone(), is_trusted: !revoke })?;
            let state = if revoke { "not trusted" } else { "trusted" };
            output.confirm(&json!({"path": dir, "trusted": !revoke}), format_args!("{dir} is {state}"))
        }
        Action::Resume { id, wait } => {
            client.waits_for_people = wait;
            let (conversation, _) = history::find(id, client)?;
            let answer = unfinished(&conversation).context(AssistantProblem::NothingToResume)?.id;
            let resume = AssistantCommand::Resume { conversation: conversation.outline.id, answer };
            ask::show(&client.start_run(resume)?, client, output)
        }
        Action::Fork { id, turn } => {
            let ((chat, _), fork) = (history::find(id, client)?, ConversationId::generate());
            let branch =
                chat.outline.leaf.map(|leaf| chat.branch_to(leaf)).context(plenum_protocol::Problem::NotChat)?;
            let answers = Vec::from_iter(branch.iter().filter(|message| message.answer().is_some()));
            let last = turn.map_or(answers.last(), |turn| answers.get(turn as usize - 1));
            let answer = last.with_context(|| format!("give a turn from 1 to {}", answers.len()))?.id;
            client.request::<Conversation>(AssistantCommand::Fork { conversation: chat.outline.id, answer, fork })?;
            output.confirm(&json!({ "id": fork }), format_args!("Forked. Go on with: plenum chat send {fork} PROMPT"))
        }
    }
}

/// The end of a chat's branch, or else a column's answer to the last prompt.
fn unfinished(conversation: &Conversation) -> Option<&Message> {
    let latest = match conversation.outline.leaf {
        Some(leaf) => Vec::from_iter(conversation.message(leaf)),
        None => conversation.contestants(conversation.prompts().next_back()?.id),
    };
    latest.into_iter().find(|message| message.answer().is_some_and(|answer| answer.status != Status::Done))
}

fn find(name: String, client: &mut Client) -> Result<Assistant> {
    let all: Vec<Assistant> = client.request(AssistantCommand::List)?;
    all.into_iter().find(|assistant| assistant.name == name).context(AssistantProblem::NoSuchAssistant { name })
}

fn save(assistant: Assistant, replaces: Option<String>, client: &mut Client, output: &Output) -> Result<()> {
    client.request::<()>(AssistantCommand::Save { assistant: Box::new(assistant.clone()), replaces })?;
    output.confirm(&json!(assistant), format_args!("Saved {}", assistant.name))
}

fn describe(assistant: &Assistant) -> String {
    fn listed(items: impl IntoIterator<Item = impl ToString>, otherwise: &str) -> String {
        let text = Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ");
        if text.is_empty() { otherwise.to_owned() } else { text }
    }
    let budget = assistant.budget;
    let limits = [format!("{} rounds", budget.rounds), format!("{} s", budget.seconds)];
    let facts = [
        ("Model", assistant.model.to_string()),
        ("Fast model", listed(&assistant.fast_model, "none")),
        ("Project", listed(&assistant.project, "none")),
        ("Level", listed(assistant.level, "rated for each request")),
        ("Tools", listed(&assistant.tools, "none")),
        ("Skills", listed(&assistant.skills, "all")),
        ("MCP servers", listed(&assistant.mcp_servers, "all")),
        (
            "Permissions",
            listed(assistant.permissions.iter().map(|(kind, rule)| format!("{rule} {kind}")), "asks for all"),
        ),
        ("Budget", listed(limits.into_iter().chain(budget.dollars.map(|dollars| format!("${dollars}"))), "")),
    ];
    let facts: String = facts.iter().map(|(name, value)| format!("{name:<13}{}\n", one_line(value))).collect();
    format!("{}\n", format!("{facts}\n{}", printable(&assistant.instructions)).trim_end())
}
