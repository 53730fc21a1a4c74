//! Checking a skill's files, and converting them to and from a package.

use std::path::Path;

use anyhow::{Result, ensure};
use clap::{Subcommand, ValueHint};
use plenum_protocol::{OpenedSkill, SkillCommand, SkillKey, SkillLosses, SkillPreview, SkillProblem, SkillSeverity};
use serde_json::json;

use super::{naming, text};
use crate::{client::Client, output::Output};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Find a skill's mistakes, and scan its code for dangerous patterns
    Check {
        /// A SKILL or a .skillpkg
        #[arg(value_hint = ValueHint::AnyPath)]
        path: String,
    },
    /// Convert a skill to a Hercules package, and say what does not carry over
    Pack {
        /// A SKILL or a .skillpkg
        #[arg(value_hint = ValueHint::AnyPath)]
        path: String,
        #[arg(long, short, value_name = "FILE.skillpkg", value_hint = ValueHint::FilePath)]
        output: String,
    },
    /// Convert a Hercules package to a new folder outside the library, and say what does not carry over
    Unpack {
        #[arg(value_hint = ValueHint::FilePath)]
        package: String,
        /// By default the skill's name
        #[arg(long, short, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
        output: Option<String>,
    },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::Check { path } => {
            let SkillPreview { fields, diagnostics, .. } = naming::inspect(&path, client)?;
            let found = text::diagnostics_json(&diagnostics);
            output.report(
                &json!({"name": fields.name, "description": fields.description, "diagnostics": found}),
                || {
                    Some(text::diagnostics_text(&diagnostics))
                        .filter(|found| !found.is_empty())
                        .unwrap_or("No mistakes found\n".into())
                },
            )?;
            let is_usable = diagnostics.iter().all(|found| found.severity != SkillSeverity::Error);
            ensure!(is_usable, "the skill cannot be used until its errors are mended");
            Ok(())
        }
        Action::Pack { path, output: file } => {
            let skill = naming::saved(&path, client)?;
            let SkillLosses(losses) =
                client.request(SkillCommand::Pack { skill, output: naming::full_path(&file)? })?;
            output
                .confirm(&json!({"path": file, "losses": text::tell_losses(&losses)}), format_args!("Packed to {file}"))
        }
        Action::Unpack { package, output: folder } => {
            let SkillPreview { skill, fields, losses, .. } = naming::inspect(&package, client)?;
            let path = naming::full_path(folder.unwrap_or_else(|| plenum_skills::slug(&fields.name)))?;
            ensure!(!Path::new(&path).exists(), SkillProblem::SkillExists { path });
            let (key, base) = (SkillKey::Folder(path.clone()), Some(plenum_skills::stamp(&Default::default())));
            client.request::<OpenedSkill>(SkillCommand::Save { key, skill, base })?;
            output.confirm(
                &json!({"path": path, "losses": text::tell_losses(&losses)}),
                format_args!("Unpacked to {path}"),
            )
        }
    }
}
