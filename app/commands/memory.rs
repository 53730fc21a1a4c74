use std::time::Duration;

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use plenum_protocol::{
    AgentName, Coverage, EMBEDDING_MODEL, Embedder, Event, LOCAL, Memory, MemoryCommand, MemoryDraft, MemoryEvent,
    MemoryId, MemoryKind, MemoryQuery, MemorySetup, ProjectMemory, SearchAmong, SearchBy, SearchResult, SearchResults,
};
use serde_json::json;

use crate::{
    client::{Client, Signal, expected},
    download, input,
    output::{Output, notice, one_line, printable},
};

const LISTED_CHARACTERS: usize = 72;

#[derive(Args)]
pub struct Project {
    /// The project's folder
    #[arg(long = "project", value_name = "FOLDER", default_value = ".", value_parser = input::folder)]
    path: String,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// List a project's facts and pitfalls
    List(Project),
    /// Remember something
    Add {
        /// `-` reads it from standard input
        #[arg(allow_hyphen_values = true, value_parser = input::not_a_flag)]
        text: String,
        #[arg(long, default_value_t, value_parser = input::one_of([MemoryKind::Fact, MemoryKind::Pitfall].into_iter()))]
        kind: MemoryKind,
        /// A path within the project that it is about; repeat it for each
        #[arg(long = "file", value_name = "PATH")]
        files: Vec<String>,
        #[command(flatten)]
        project: Project,
    },
    /// Show a memory, with its files and the runs that it came from
    Show { id: MemoryId },
    /// Change a memory. What is not given stays
    Edit {
        id: MemoryId,
        #[arg(long)]
        text: Option<String>,
        #[arg(long, value_parser = input::one_of([MemoryKind::Fact, MemoryKind::Pitfall].into_iter()))]
        kind: Option<MemoryKind>,
        /// Replaces its files; repeat it for each, or give "" for none
        #[arg(long = "file", value_name = "PATH")]
        files: Option<Vec<String>>,
    },
    /// Forget a memory
    Remove { id: MemoryId },
    /// Search a project's memories and code
    Search {
        query: String,
        #[arg(long = "in", default_value_t, value_name = "WHAT")]
        #[arg(value_parser = input::one_of([SearchAmong::All, SearchAmong::Memories, SearchAmong::Code].into_iter()))]
        among: SearchAmong,
        #[arg(long, default_value_t, value_parser = input::one_of([SearchBy::Both, SearchBy::Words, SearchBy::Meaning].into_iter()))]
        by: SearchBy,
        #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=100))]
        limit: u32,
        #[command(flatten)]
        project: Project,
    },
    /// Embed a whole project for search by meaning. Ctrl+C stops, and the next time goes on from there
    Index(Project),
    /// Show or choose the embedding model
    Model {
        /// `built-in`, which is downloaded; CONNECTION/MODEL, which is sent the projects' text; or `off`
        model: Option<String>,
    },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::List(Project { path }) => {
            let ProjectMemory { memories, .. } = client.request(MemoryCommand::List { project: path })?;
            let row = |memory: &Memory| {
                let start = memory.text.chars().take(LISTED_CHARACTERS).collect();
                [memory.id.to_string(), memory.kind.to_string(), start, memory.files.join(", ")]
            };
            let hint = "Nothing is remembered about this project yet. Add something with `plenum memory add TEXT`";
            output.list(&memories, |memory| json!(memory), (["ID", "KIND", "TEXT", "FILES"], row), hint)
        }
        Action::Add { text, kind, files, project } => save(
            MemoryDraft { id: None, project: project.path, kind, text: input::prompt(text)?, files },
            client,
            output,
        ),
        Action::Show { id } => {
            let memory: Memory = client.request(MemoryCommand::Show { id })?;
            output.report(&json!(memory), || describe(&memory))
        }
        Action::Edit { id, text, kind, files } => {
            let was = MemoryDraft::from(client.request::<Memory>(MemoryCommand::Show { id })?);
            let (text, kind, files) = (text.unwrap_or(was.text), kind.unwrap_or(was.kind), files.unwrap_or(was.files));
            save(MemoryDraft { text, kind, files, ..was }, client, output)
        }
        Action::Remove { id } => {
            client.request::<()>(MemoryCommand::Remove { id })?;
            output.confirm(&json!({"id": id}), format_args!("Removed {id}"))
        }
        Action::Search { query, among, by, limit, project } => {
            search(MemoryQuery { project: project.path, text: query, among, by, limit }, client, output)
        }
        Action::Index(Project { path }) => index(path, client, output),
        Action::Model { model } => choose_model(model.as_deref(), client, output),
    }
}

fn save(draft: MemoryDraft, client: &mut Client, output: &Output) -> Result<()> {
    let memory: Memory = client.request(MemoryCommand::Save(draft))?;
    output.confirm(&json!(memory), format_args!("Saved {}", memory.id))
}

fn indented(heading: &str, text: &str) -> String {
    format!("{}\n{}\n", one_line(heading), textwrap::indent(&printable(text), "    "))
}

fn describe(Memory { id, kind, text, files, runs, .. }: &Memory) -> String {
    let files = files.iter().map(|path| format!("\nFile: {path}"));
    let links: String = files.chain(runs.iter().map(|run| format!("\nRun: {} {}", run.id, run.title))).collect();
    indented(&format!("{kind} {id}"), &format!("{text}{links}"))
}

fn search(query: MemoryQuery, client: &mut Client, output: &Output) -> Result<()> {
    let found: SearchResults = client.request(MemoryCommand::Search(query))?;
    if let Some(problem) = found.model_failure() {
        notice(format_args!("Searched by words only: {problem}"));
    } else if found.without_meaning.is_some() {
        notice("Searched by words only. `plenum memory model built-in` downloads a model for search by meaning");
    }
    let SearchResults { results, coverage, without_meaning } = found;
    tell_gaps(coverage);
    let without_meaning = without_meaning.map(|problem| problem.to_string());
    output.report(&json!({"results": results, "coverage": coverage, "without_meaning": without_meaning}), || {
        if results.is_empty() {
            notice("Nothing was found");
        }
        let each = results.iter().map(|result| match result {
            SearchResult::Memory(memory) => describe(memory),
            SearchResult::Code(code) => {
                indented(&format!("{}:{}-{}", code.path, code.first_line, code.last_line), &code.text)
            }
        });
        Vec::from_iter(each).join("\n")
    })
}

fn tell_gaps(Coverage { files, passages, embedded, is_cut }: Coverage) {
    if let Some(embedded) = embedded.filter(|embedded| *embedded < passages) {
        notice(format_args!("{embedded} of {passages} passages are embedded. `plenum memory index` does the rest"));
    }
    if is_cut {
        notice(format_args!(
            "The project is too large, so only its first {files} files are indexed. Leave some out in .ignore"
        ));
    }
}

fn index(project: String, client: &mut Client, output: &Output) -> Result<()> {
    client.catch_interrupts()?;
    let id = client.send(MemoryCommand::Index { project });
    let style = ProgressStyle::with_template("Embedding [{wide_bar}] {pos} of {len}")?.progress_chars("=> ");
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let reply = loop {
        match client.next(Duration::MAX)? {
            Some(Signal::Event(event)) => match *event {
                Event::Memory(MemoryEvent::Indexing { coverage, .. }) => {
                    bar.set_length(coverage.passages as u64);
                    bar.set_position(coverage.embedded.unwrap_or(0) as u64);
                }
                Event::Reply { request, result } if request == id => break result,
                _ => {}
            },
            // Each batch is stored as it is made.
            _ => bail!("interrupted"),
        }
    };
    drop(bar);
    let coverage: Coverage = expected(reply?)?;
    tell_gaps(coverage);
    output.confirm(&json!(coverage), format_args!("Indexed {} passages in {} files", coverage.passages, coverage.files))
}

fn choose_model(name: Option<&str>, client: &mut Client, output: &Output) -> Result<()> {
    let mut built_in = AgentName::new(LOCAL, EMBEDDING_MODEL);
    if let Some(name) = name {
        let embedder = match name {
            "off" => Embedder::Off,
            _ if name == "built-in" || name == built_in.as_str() => {
                download::make_ready(&mut built_in, client).map(|()| Embedder::BuiltIn)?
            }
            _ => Embedder::Connection(name.into()),
        };
        client.request::<()>(MemoryCommand::SetEmbedder(embedder))?;
    }
    let model = match client.request::<MemorySetup>(MemoryCommand::Setup)?.embedder {
        Embedder::BuiltIn => Some(built_in),
        Embedder::Connection(model) => Some(model),
        Embedder::Off => None,
    };
    output.confirm(&json!({"model": model}), model.as_ref().map_or("off", AgentName::as_str))
}
