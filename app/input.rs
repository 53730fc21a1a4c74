//! Arguments that several commands share, and what is read from standard input.

use std::{
    env,
    fmt::{self, Display},
    io::{self, IsTerminal, Read},
    str::FromStr,
};

use anyhow::{Context, Result, bail, ensure};
use clap::{
    Args, ValueHint,
    builder::{PossibleValuesParser, TypedValueParser},
    value_parser,
};
use console::Term;
use plenum_protocol::{
    AgentName, AgentSettings, Assignment, FileCommand, FileSource, Level, MAX_COLUMNS, MIN_COLUMNS, Prompt,
    ReasoningEffort, Secret,
};
use strum::VariantArray;

use crate::{client::Client, commands, output};

const MAX_INPUT_MEBIBYTES: u64 = 64;

/// An error that ends with exit status 2.
#[derive(Debug)]
pub struct WrongUsage(String);

impl WrongUsage {
    pub fn error(message: impl Into<String>) -> anyhow::Error {
        anyhow::Error::msg(Self(message.into()))
    }
}

impl Display for WrongUsage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[derive(Args)]
#[group(id = "draft", required = true, multiple = true)]
pub struct Draft {
    /// Sent as typed; `-` reads it from standard input
    #[arg(allow_hyphen_values = true, value_parser = not_a_flag)]
    prompt: Option<String>,
    /// A text file, PDF or image to attach; repeat it for each
    #[arg(long, value_name = "PATH", value_hint = ValueHint::FilePath)]
    file: Vec<String>,
    /// With no terminal, wait until an agent's question is answered elsewhere, instead of exiting with status 3
    #[arg(long)]
    wait: bool,
    /// A saved prompt to send, before PROMPT
    #[arg(long, value_name = "NAME")]
    saved: Option<String>,
}

impl Draft {
    pub fn is_given(&self) -> bool {
        self.prompt.is_some() || !self.file.is_empty() || self.saved.is_some()
    }

    pub fn finish(self, client: &mut Client) -> Result<Prompt> {
        client.waits_for_people = self.wait;
        let saved = self.saved.map(|name| commands::prompt::find(&name, client)).transpose()?;
        let texts = saved.map(|saved| saved.text).into_iter().chain(self.prompt.map(prompt).transpose()?);
        let files = self.file.into_iter().map(|path| client.request(FileCommand::Attach(FileSource::Path(path))));
        Ok(Prompt { text: texts.collect::<Vec<_>>().join("\n\n"), files: files.collect::<Result<_>>()? })
    }
}

/// A text may begin with `-`, as a list does, but one word that does is a mistyped flag unless it follows `--`.
pub fn not_a_flag(text: &str) -> Result<String, &'static str> {
    let is_one_word = text.len() > 1 && text.starts_with('-') && !text.contains(char::is_whitespace);
    if is_one_word && env::args_os().all(|word| word != "--") {
        return Err("there is no such option. To send it as text, put -- before it");
    }
    Ok(text.to_owned())
}

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub struct Settings {
    /// The system prompt
    #[arg(long, value_name = "TEXT")]
    system: Option<String>,
    /// How freely to sample, from 0
    #[arg(long, value_name = "NUMBER", value_parser = amount)]
    temperature: Option<f64>,
    /// The share of likely tokens to sample from, 0 to 1
    #[arg(long, value_name = "NUMBER", value_parser = amount)]
    top_p: Option<f64>,
    /// The most tokens that an answer may have
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_tokens: Option<u32>,
    /// How hard a reasoning model thinks
    #[arg(long, value_name = "EFFORT", value_parser = one_of(ReasoningEffort::VARIANTS.iter().copied()))]
    reasoning_effort: Option<ReasoningEffort>,
    /// The context window, past which the oldest turns are left out [default: the model's]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    context_tokens: Option<u32>,
    /// The folder that a command-line agent works in [default: its connection's, or else the current one]
    #[arg(long, value_name = "DIR", value_parser = folder)]
    folder: Option<String>,
    /// Give a model the built-in tools in this folder, or have an assistant work there
    #[arg(long, value_name = "DIR", value_parser = folder)]
    project: Option<String>,
    /// Grant what an assistant would ask for. It lifts neither the sandbox nor a denial
    #[arg(long)]
    yes: bool,
    /// The most calls that an assistant may make to its model
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_rounds: Option<u32>,
    /// In place of an assistant's own rating: R0 answer, R1 act, R2 clarify first, R3 plan first
    #[arg(long, ignore_case = true, value_parser = commands::assistant::any::<Level>())]
    level: Option<Level>,
}

impl Settings {
    /// `base`, changed by the flags that were given.
    pub fn over(&self, base: AgentSettings) -> AgentSettings {
        let (project, level, max_rounds) = (self.project.clone(), self.level, self.max_rounds);
        let given = AgentSettings {
            system_prompt: self.system.clone().unwrap_or_else(|| base.system_prompt.clone()),
            temperature: self.temperature,
            top_p: self.top_p,
            max_tokens: self.max_tokens,
            reasoning_effort: self.reasoning_effort,
            context_tokens: self.context_tokens,
            folder: self.folder.clone(),
            assignment: Assignment { project, level, max_rounds, ..Assignment::default() },
            ..base.clone()
        };
        let mut settings = given.over(&base);
        // An earlier --yes is no consent to a later prompt.
        settings.assignment.grants_all = self.yes;
        settings
    }

    pub fn alone(&self) -> AgentSettings {
        self.over(AgentSettings::default())
    }
}

/// A folder's full path, since later commands run elsewhere. A gateway's folder is left for it to judge.
pub fn folder(text: &str) -> Result<String, String> {
    if crate::remote::is_asked_for() {
        return Ok(text.to_owned());
    }
    let path = std::path::absolute(text).ok().filter(|path| path.is_dir()).ok_or("there is no such folder")?;
    path.into_os_string().into_string().map_err(|_| "its path is not UTF-8".to_owned())
}

/// Parses one of `choices` by name, and lists them in help and completions.
pub fn one_of<T>(choices: impl Iterator<Item = T>) -> impl TypedValueParser<Value = T>
where
    T: Display + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    // clap keeps names for the life of the process.
    PossibleValuesParser::new(choices.map(|choice| &*choice.to_string().leak())).try_map(|name| name.parse())
}

pub fn amount(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number >= 0.0)
        .ok_or("give a number from 0, like 0.7")
}

pub fn check_agent_count(count: usize) -> Result<()> {
    if (MIN_COLUMNS..=MAX_COLUMNS).contains(&count) {
        return Ok(());
    }
    Err(WrongUsage::error(format!("a comparison takes {MIN_COLUMNS} to {MAX_COLUMNS} agents, not {count}")))
}

/// The position of the agent that `choice` names or numbers.
pub fn choose<'a>(choice: &str, agents: impl Iterator<Item = &'a AgentName>) -> Result<usize> {
    let agents: Vec<_> = agents.collect();
    let named: Vec<_> = (0..agents.len()).filter(|&index| agents[index].as_str() == choice).collect();
    let numbered = choice.parse::<usize>().ok().filter(|number| (1..=agents.len()).contains(number));
    let known: Vec<_> = (1..).zip(&agents).map(|(number, agent)| format!("{number} ({agent})")).collect();
    match (&named[..], numbered) {
        ([index], _) => Ok(*index),
        (_, Some(number)) => Ok(number - 1),
        _ => bail!("“{choice}” does not name exactly one agent here. Give its number: {}", known.join(", ")),
    }
}

/// A prompt as typed, or standard input for `-`.
pub fn prompt(argument: String) -> Result<String> {
    if argument == "-" { standard_input() } else { Ok(argument) }
}

pub fn key() -> Result<Secret> {
    hidden("Key").map(Secret::new)
}

/// Standard input, which a terminal does not echo.
pub fn hidden(label: &str) -> Result<String> {
    let terminal = [Term::stderr(), Term::stdout()].into_iter().find(Term::is_term);
    let noun = label.to_lowercase();
    let text = match terminal.filter(|_| io::stdin().is_terminal()) {
        Some(terminal) => {
            output::aside(&format!("{label} (hidden): "));
            terminal.read_secure_line().with_context(|| format!("could not read the {noun}"))?
        }
        None => standard_input()?,
    };
    ensure!(!text.trim().is_empty(), "standard input held no {noun}");
    Ok(text)
}

fn standard_input() -> Result<String> {
    let limit = MAX_INPUT_MEBIBYTES << 20;
    let mut input = io::stdin().take(limit + 1);
    let text = io::read_to_string(&mut input);
    ensure!(input.limit() > 0, "standard input is longer than {MAX_INPUT_MEBIBYTES} MiB");
    let text = text.context("could not read standard input as UTF-8 text")?;
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}
