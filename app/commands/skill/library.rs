//! Listing, making and removing skills, and the projects that hold some.

use anyhow::{Context, Result};
use clap::{Subcommand, ValueEnum, ValueHint};
use plenum_protocol::{
    Connection, OpenedSkill, Skill, SkillCommand, SkillFields, SkillKey, SkillLibrary, SkillProject, SkillSeverity,
    SkillShelf, SkillSummary, SkillTemplate,
};
use plenum_skills::{Document, removed::Removal, specialists};
use serde_json::json;

use super::{
    naming::{self, Destination},
    text,
};
use crate::{
    client::Client,
    commands::agent::connections,
    input,
    output::{Output, local_time, notice, printable},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// List the skills in Plenum's folder, in yours and in the open projects
    List {
        /// Only those with these words in their name or description
        words: Vec<String>,
        /// Ask the connected Hercules agents for theirs too
        #[arg(long)]
        agents: bool,
        /// List the built-in specialists instead
        #[arg(long, conflicts_with = "agents")]
        built_in: bool,
    },
    /// Print a skill's SKILL.md, or another of its files
    Show {
        skill: String,
        #[arg(default_value = Skill::MAIN)]
        file: String,
        /// `draft`, or one from `versions`
        #[arg(long)]
        version: Option<String>,
    },
    /// Make a skill from a template
    New {
        /// It is put into lowercase letters, digits and hyphens
        name: String,
        /// What it does, and when to use it
        #[arg(long)]
        description: Option<String>,
        #[arg(long, default_value = "blank")]
        template: Template,
        #[command(flatten)]
        destination: Destination,
    },
    /// Copy a built-in specialist into the library, where it can be edited and takes the original's place
    Copy {
        specialist: String,
        #[command(flatten)]
        destination: Destination,
    },
    /// Take a skill out of the library. `restore` brings it back
    Remove { skill: String },
    /// List the skills that were removed, newest first
    Removed,
    /// Add a project's skills to the library, and say whether they may reach agents
    #[command(subcommand)]
    Project(ProjectAction),
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Template {
    Blank,
    Review,
    Writing,
    Script,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum ProjectAction {
    /// List the open projects
    List,
    /// List its skills from now on. They reach no agent until it is trusted
    Open(Project),
    /// Open it, and let its skills reach agents
    Trust(Project),
    /// Keep its skills from agents
    Distrust(Project),
    /// Stop listing its skills. Its files stay
    Close {
        #[arg(default_value = ".", value_hint = ValueHint::DirPath)]
        folder: String,
    },
}

#[derive(clap::Args)]
pub struct Project {
    #[arg(default_value = ".", value_hint = ValueHint::DirPath, value_parser = input::folder)]
    folder: String,
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::Copy { specialist, destination } => {
            let missing = || format!("there is no specialist “{specialist}”. `plenum skill list --built-in` has them");
            create(specialists::named(&specialist).with_context(missing)?, destination, client, output)
        }
        Action::List { words, built_in: true, .. } => {
            let all = specialists::built_in().map(|skill| Document::read(skill.main()).fields);
            let found = Vec::from_iter(all.filter(|it| has_words(&it.name, &it.description, &words)));
            let value = |it: &SkillFields| json!({"name": it.name, "description": it.description});
            let row = |it: &SkillFields| [it.name.clone(), it.description.split(". ").take(1).collect()];
            output.list(&found, value, (["NAME", "DESCRIPTION"], row), "No specialist has those words")
        }
        Action::List { words, agents, .. } => list(&words, agents, client, output),
        Action::Show { skill, file, version } => {
            let skill = match version {
                Some(version) => {
                    naming::read(&naming::find(&skill, client)?, naming::revision(&version, client)?, client)?
                }
                None => naming::saved(&skill, client).or_else(|missing| specialists::named(&skill).ok_or(missing))?,
            };
            let files = Vec::from_iter(skill.files.keys().map(String::as_str));
            let missing = || format!("the skill has no text named {file}. Its files are: {}", files.join(", "));
            let content = skill.text(&file).with_context(missing)?;
            let fields = Document::read(skill.main()).fields;
            let value =
                json!({"name": fields.name, "description": fields.description, "files": files, "text": content});
            output.report(&value, || printable(content))
        }
        Action::New { name, description, template, destination } => {
            let template = match template {
                Template::Blank => SkillTemplate::Blank,
                Template::Review => SkillTemplate::Review,
                Template::Writing => SkillTemplate::Writing,
                Template::Script => SkillTemplate::Script,
            };
            let mut skill = plenum_skills::template(template, &name);
            if let Some(description) = description {
                let fields = SkillFields { description, ..Document::read(skill.main()).fields };
                let main = plenum_skills::set_fields(skill.main(), &fields)?;
                plenum_skills::set_text(&mut skill, Skill::MAIN, main);
            }
            let errors = plenum_skills::check(&skill, None).into_iter();
            if let Some(error) =
                errors.min_by_key(|found| found.severity).filter(|found| found.severity == SkillSeverity::Error)
            {
                return Err(error.problem.into());
            }
            create(skill, destination, client, output)
        }
        Action::Remove { skill } => {
            let key = naming::find(&skill, client)?;
            client.request::<()>(SkillCommand::Delete { key: key.clone() })?;
            let path = text::folder(&key).unwrap_or_default();
            notice("Its folder is kept. `plenum skill removed` lists it, and `restore` brings it back");
            output.confirm(&json!({"path": path}), format_args!("Removed {skill}"))
        }
        Action::Removed => {
            let value =
                |it: &Removal| json!({"name": it.name(), "path": it.origin, "removed": it.at, "kept": it.kept()});
            let row = |it: &Removal| [it.name(), local_time(it.at), it.origin.display().to_string()];
            output.list(&naming::removals()?, value, (["NAME", "REMOVED", "FROM"], row), "No skill was removed")
        }
        Action::Project(action) => project(action, client, output),
    }
}

pub fn create(skill: Skill, destination: Destination, client: &mut Client, output: &Output) -> Result<()> {
    let shelf = destination.shelf(client)?;
    let opened: OpenedSkill = client.request(SkillCommand::Create { shelf, skill })?;
    output.confirm(&text::opened_json(&opened), format_args!("Made {}", text::folder(&opened.key).unwrap_or_default()))
}

fn shelf_name(shelf: &SkillShelf, agents: &[Connection]) -> String {
    match shelf {
        SkillShelf::Own => "Plenum".to_owned(),
        SkillShelf::Project(path) | SkillShelf::User(path) => path.clone(),
        SkillShelf::Agent(id) => text::agent_name(*id, agents),
    }
}

fn has_words(name: &str, description: &str, words: &[String]) -> bool {
    let all = format!("{name} {description}").to_lowercase();
    words.iter().all(|word| all.contains(&word.to_lowercase()))
}

fn list(words: &[String], ask_agents: bool, client: &mut Client, output: &Output) -> Result<()> {
    let SkillLibrary { mut skills, projects, failures } = client.request(SkillCommand::List { ask_agents })?;
    let agents = connections(client)?;
    for (shelf, problem) in failures {
        notice(format_args!("warning: {}: {problem}", shelf_name(&shelf, &agents)));
    }
    skills.retain(|skill| has_words(&skill.name, &skill.description, words));
    let is_trusted = |skill: &SkillSummary| match &skill.shelf {
        SkillShelf::Project(path) => projects.iter().any(|known| known.path == *path && known.is_trusted == Some(true)),
        _ => true,
    };
    let value = |skill: &SkillSummary| {
        let id = if let SkillKey::Agent { id, .. } = &skill.key { Some(id) } else { None };
        json!({
            "name": skill.name,
            "description": skill.description,
            "place": shelf_name(&skill.shelf, &agents),
            "path": text::folder(&skill.key),
            "id": id,
            "error": skill.unreadable.as_ref().map(ToString::to_string),
            "trusted": is_trusted(skill),
            "has_draft": skill.has_draft,
            "shadowed_by": skill.shadowed_by.as_ref().and_then(text::folder),
            "on_agent": skill.on_agent,
        })
    };
    let row = |skill: &SkillSummary| {
        let notes = [
            (skill.has_draft, " (draft)"),
            (!is_trusted(skill), " (not trusted)"),
            (skill.shadowed_by.is_some(), " (shadowed)"),
            (skill.on_agent.as_ref().is_some_and(|standing| standing.deprecated.is_some()), " (deprecated)"),
        ];
        let notes: String = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect();
        let about = skill
            .unreadable
            .as_ref()
            .map_or_else(|| text::brief(&skill.description), |problem| format!("error: {problem}"));
        [text::brief(&skill.name) + &notes, shelf_name(&skill.shelf, &agents), about]
    };
    let hint = match words {
        [] => "No skills yet. Start with `plenum skill new`, `import` or `project open`",
        _ => "No skill has those words",
    };
    output.list(&skills, value, (["NAME", "PLACE", "DESCRIPTION"], row), hint)
}

fn project(action: ProjectAction, client: &mut Client, output: &Output) -> Result<()> {
    let value = |project: &SkillProject| json!({"path": project.path, "trusted": project.is_trusted == Some(true)});
    let (path, is_trusted) = match action {
        ProjectAction::List => {
            let SkillLibrary { projects, .. } = client.request(SkillCommand::List { ask_agents: false })?;
            let row = |project: &SkillProject| {
                [project.path.clone(), if project.is_trusted == Some(true) { "yes" } else { "no" }.to_owned()]
            };
            let hint = "No project is open. Use `plenum skill project open FOLDER`";
            return output.list(&projects, value, (["FOLDER", "TRUSTED"], row), hint);
        }
        ProjectAction::Close { folder } => {
            let path = naming::full_path(folder)?;
            client.request::<()>(SkillCommand::CloseProject { path: path.clone() })?;
            return output.confirm(&json!({"path": path}), format_args!("Closed {path}"));
        }
        ProjectAction::Open(Project { folder }) => (folder, None),
        ProjectAction::Trust(Project { folder }) => (folder, Some(true)),
        ProjectAction::Distrust(Project { folder }) => (folder, Some(false)),
    };
    if let Some(is_trusted) = is_trusted {
        client.request::<()>(SkillCommand::TrustProject { path: path.clone(), is_trusted })?;
    }
    let project: SkillProject = client.request(SkillCommand::OpenProject { path })?;
    let standing = match project.is_trusted {
        Some(true) => "are listed, and may reach agents",
        _ => "are listed, and reach no agent until `plenum skill project trust`",
    };
    output.confirm(&value(&project), format_args!("The skills of {} {standing}", project.path))
}
