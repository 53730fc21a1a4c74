//! Installing skills, their updates, and registries.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use clap::{Args, Subcommand, ValueHint};
use plenum_protocol::{
    OpenedSkill, Problem, SkillInstallCommand, SkillPreview, SkillProblem, SkillRegistry, SkillSeverity, SkillSource,
    SkillUpdate,
};
use serde_json::{Value, json};

use super::{
    naming::{self, Destination},
    text,
};
use crate::{
    client::Client,
    output::{Output, aside, local_time, notice, one_line},
};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Install from a folder, a .skillpkg, a git repository or a registry. None of its code is run
    #[command(visible_alias = "install")]
    Import(Import),
    /// Show what has changed at the installed skills' sources, or update one of them
    Update {
        skill: Option<String>,
        /// Update it even though it was edited here. The edits stay as a version
        #[arg(long, requires = "skill")]
        force: bool,
    },
    /// Keep git repositories of skills at hand
    #[command(subcommand)]
    Registry(RegistryAction),
}

#[derive(Args)]
pub struct Import {
    /// A path, a repository's address with an optional #BRANCH, or the name of a skill in a registry
    #[arg(value_hint = ValueHint::AnyPath)]
    source: String,
    /// Which of several skills there. It can be repeated
    #[arg(long, value_name = "NAME")]
    skill: Vec<String>,
    /// Every skill there
    #[arg(long, conflicts_with = "skill")]
    all: bool,
    /// List the files and findings, and install nothing
    #[arg(long)]
    preview: bool,
    /// Replace a skill of the same name, which stays as a version
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    destination: Destination,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum RegistryAction {
    /// List the registries
    List,
    /// List the skills that they offer
    Browse,
    /// Add a git repository
    Add { url: String },
    /// Forget one. What was installed from it stays
    Remove { url: String },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::Import(arguments) => import(arguments, client, output),
        Action::Update { skill: Some(skill), force } => update(&skill, force, client, output),
        Action::Update { skill: None, .. } => {
            let updates: Vec<SkillUpdate> = client.request(SkillInstallCommand::FindUpdates)?;
            output.report(&updates.iter().map(update_json).collect(), || {
                if updates.is_empty() {
                    notice("No updates");
                } else if updates.iter().any(|update| update.offered.is_ok()) {
                    notice("Take one with `plenum skill update SKILL`");
                }
                updates.iter().map(update_text).collect()
            })
        }
        Action::Registry(RegistryAction::List) => {
            let registries: Vec<SkillRegistry> = client.request(SkillInstallCommand::Registries)?;
            let row = |SkillRegistry { url, fetched }: &SkillRegistry| {
                [url.clone(), fetched.map(local_time).unwrap_or_default()]
            };
            let hint = "No registries yet. Use `plenum skill registry add URL`";
            output.list(&registries, |registry| json!(registry), (["ADDRESS", "FETCHED"], row), hint)
        }
        Action::Registry(RegistryAction::Browse) => {
            let row = |offer: &SkillPreview| {
                let error = offer.diagnostics.iter().find(|found| found.severity == SkillSeverity::Error);
                let about =
                    error.map_or_else(|| text::brief(&offer.fields.description), |it| format!("error: {}", it.problem));
                [text::brief(&offer.fields.name), source_name(&offer.source), about]
            };
            output.list(
                &offers(client)?,
                preview_json,
                (["NAME", "SOURCE", "DESCRIPTION"], row),
                "No registry offers a skill",
            )
        }
        Action::Registry(RegistryAction::Add { url }) => {
            let url = address(url)?;
            client.request::<()>(SkillInstallCommand::AddRegistry { url: url.clone() })?;
            output.confirm(&json!({"url": url}), format_args!("Added {url}"))
        }
        Action::Registry(RegistryAction::Remove { url }) => {
            let url = address(url)?;
            client.request::<()>(SkillInstallCommand::RemoveRegistry { url: url.clone() })?;
            output.confirm(&json!({"url": url}), format_args!("Removed {url}"))
        }
    }
}

fn address(url: String) -> Result<String> {
    if Path::new(&url).exists() { naming::full_path(url) } else { Ok(url) }
}

/// A registry that cannot be fetched does not hide the others.
fn offers(client: &mut Client) -> Result<Vec<SkillPreview>> {
    let mut all = Vec::new();
    for SkillRegistry { url, .. } in client.request::<Vec<SkillRegistry>>(SkillInstallCommand::Registries)? {
        match preview(SkillSource::Git { url, folder: None }, client) {
            Ok(offered) => all.extend(offered),
            Err(error) => notice(format_args!("warning: {error}")),
        }
    }
    Ok(all)
}

fn preview(source: SkillSource, client: &mut Client) -> Result<Vec<SkillPreview>> {
    client.request(SkillInstallCommand::Preview { source })
}

fn found_at(source: &str, client: &mut Client) -> Result<Vec<SkillPreview>> {
    let path = Path::new(source);
    let is_bare_repository = path.join("HEAD").is_file() && path.join("objects").is_dir();
    if is_bare_repository || (!path.exists() && !path.is_absolute() && source.contains(':')) {
        preview(SkillSource::Git { url: address(source.to_owned())?, folder: None }, client)
    } else if path.exists() || source.contains(['/', '\\', '.']) {
        preview(SkillSource::Path(naming::full_path(path)?), client)
    } else {
        let named = Vec::from_iter(offers(client)?.into_iter().filter(|offer| offer.fields.name == source));
        let places = Vec::from_iter(named.iter().map(|offer| source_name(&offer.source)));
        match places.len() {
            0 => bail!("“{source}” is no folder or file, and no registry offers a skill of that name"),
            1 => Ok(named),
            _ => bail!("several registries offer {source}: {}. Import from one by its address", places.join(", ")),
        }
    }
}

fn import(arguments: Import, client: &mut Client, output: &Output) -> Result<()> {
    let mut found = found_at(&arguments.source, client)?;
    if let Some(name) = arguments.skill.iter().find(|name| found.iter().all(|offer| offer.fields.name != **name)) {
        bail!(SkillProblem::SkillNotFound { name: name.clone() });
    }
    found.retain(|offer| arguments.skill.is_empty() || arguments.skill.contains(&offer.fields.name));
    if arguments.preview {
        return output.report(&found.iter().map(preview_json).collect(), || found.iter().map(preview_text).collect());
    }
    if found.len() > 1 && arguments.skill.is_empty() && !arguments.all {
        let names = Vec::from_iter(found.iter().map(|offer| offer.fields.name.as_str()));
        bail!("there are several skills: {}. Pick with --skill NAME, or take --all", names.join(", "));
    }
    let shelf = arguments.destination.shelf(client)?;
    let (mut values, mut lines, mut refused, is_alone) = (Vec::new(), String::new(), 0, found.len() == 1);
    for SkillPreview { source, stamp, diagnostics, losses, .. } in found {
        let (place, shelf, replace) = (source_name(&source), shelf.clone(), arguments.replace);
        match client.request::<OpenedSkill>(SkillInstallCommand::Install {
            source,
            shelf,
            previewed: Some(stamp),
            replace,
        }) {
            Ok(opened) => {
                aside(&text::diagnostics_text(&diagnostics));
                let mut value = text::opened_json(&opened);
                value["diagnostics"] = text::diagnostics_json(&diagnostics);
                value["losses"] = text::tell_losses(&losses);
                values.push(value);
                lines += &format!("Installed {}\n", one_line(text::folder(&opened.key).unwrap_or_default()));
            }
            Err(error) if is_alone => match error.downcast_ref() {
                Some(Problem::Skill(SkillProblem::SkillExists { path })) => {
                    bail!("{path} is already there. With --replace it stays only as a version")
                }
                _ => return Err(error),
            },
            Err(error) => {
                notice(format_args!("error: {place}: {error}"));
                values.push(json!({"source": place, "error": error.to_string()}));
                refused += 1;
            }
        }
    }
    let is_list = arguments.all || !is_alone;
    output.report(&if is_list { values.into() } else { values.swap_remove(0) }, || lines)?;
    ensure!(refused == 0, "{refused} of the skills could not be installed");
    Ok(())
}

fn update(skill: &str, force: bool, client: &mut Client, output: &Output) -> Result<()> {
    let OpenedSkill { key, source, .. } = naming::open(skill, client)?;
    ensure!(source.is_some(), SkillProblem::SkillHasNoSource);
    let updates: Vec<SkillUpdate> = client.request(SkillInstallCommand::FindUpdates)?;
    let Some(update) = updates.into_iter().find(|update| update.key == key) else {
        return output
            .confirm(&json!({"path": text::folder(&key), "changes": []}), format_args!("{skill} is up to date"));
    };
    let previewed = update.offered.clone()?.stamp;
    ensure!(
        force || !update.is_edited,
        "{skill} was edited since it was installed. With --force the edits stay only as a version"
    );
    client.request::<OpenedSkill>(SkillInstallCommand::Update { key, previewed })?;
    output.report(&update_json(&update), || format!("{}Updated {}\n", update_text(&update), one_line(skill)))
}

fn source_name(source: &SkillSource) -> String {
    match source {
        SkillSource::Git { url, folder: Some(folder) } if !folder.is_empty() => format!("{url} {folder}"),
        SkillSource::Git { url: place, .. } | SkillSource::Path(place) => place.clone(),
    }
}

fn preview_json(offer: &SkillPreview) -> Value {
    json!({
        "name": offer.fields.name,
        "description": offer.fields.description,
        "source": offer.source,
        "files": Vec::from_iter(offer.skill.files.keys()),
        "diagnostics": text::diagnostics_json(&offer.diagnostics),
        "losses": Vec::from_iter(offer.losses.iter().map(ToString::to_string)),
    })
}

fn preview_text(SkillPreview { fields, skill, diagnostics, losses, .. }: &SkillPreview) -> String {
    let files = skill
        .files
        .iter()
        .map(|(path, file)| format!("  {path}{}", if file.is_executable { " (executable)" } else { "" }));
    let lines = [format!("{}: {}", fields.name, fields.description)].into_iter().chain(files);
    let lines = lines.chain(losses.iter().map(|loss| format!("note: {loss}")));
    lines.map(|line| one_line(&line) + "\n").collect::<String>() + &text::diagnostics_text(diagnostics)
}

fn update_json(SkillUpdate { key, offered, changes, is_edited }: &SkillUpdate) -> Value {
    json!({
        "path": text::folder(key),
        "edited": is_edited,
        "changes": text::changes_json(changes),
        "diagnostics": offered.as_ref().ok().map(|offer| text::diagnostics_json(&offer.diagnostics)),
        "error": offered.as_ref().err().map(ToString::to_string),
    })
}

fn update_text(SkillUpdate { key, offered, changes, is_edited }: &SkillUpdate) -> String {
    let heading = one_line(text::folder(key).unwrap_or_default()) + if *is_edited { " (edited here)\n" } else { "\n" };
    match offered {
        Ok(offer) => heading + &text::changes_text(changes) + &text::diagnostics_text(&offer.diagnostics),
        Err(problem) => format!("{heading}error: {}\n", one_line(&problem.to_string())),
    }
}
