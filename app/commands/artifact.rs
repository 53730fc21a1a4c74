use anyhow::{Context, Result, bail};
use clap::{Args, Subcommand};
use indicatif::DecimalBytes;
use plenum_protocol::{Artifact, ArtifactCommand, ArtifactId, ArtifactVersion, FileCommand, FilePreview, RunId};
use serde_json::json;

use crate::{
    client::Client,
    output::{Output, local_time, printable},
};

#[derive(Args)]
pub struct Which {
    id: ArtifactId,
    /// The latest if not given
    #[arg(long, value_name = "NUMBER")]
    version: Option<u32>,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// List the files that runs produced, newest first
    List {
        /// Only those that this run made a version of
        #[arg(long, value_name = "ID")]
        run: Option<RunId>,
        #[arg(long)]
        limit: Option<usize>,
    },
    /// List an artifact's versions
    Versions { id: ArtifactId },
    /// Print a text artifact
    Show(Which),
    /// Write an artifact to a file, replacing what is there
    Export {
        #[command(flatten)]
        which: Which,
        path: String,
    },
    /// Delete every version. The file in the project stays
    Remove { id: ArtifactId },
}

pub fn perform(action: Action, client: &mut Client, output: &Output) -> Result<()> {
    match action {
        Action::List { run, limit } => {
            let artifacts: Vec<Artifact> =
                client.list(limit, |after, limit| ArtifactCommand::List { run, after, limit })?;
            let row = |Artifact { id, agent, latest }: &Artifact| {
                let [number, size, time, _] = version_row(latest);
                [id.to_string(), latest.file.name.clone(), number, size, agent.to_string(), time]
            };
            let table = (["ID", "NAME", "VERSION", "SIZE", "AGENT", "MADE"], row);
            output.list(&artifacts, |artifact| json!(artifact), table, "No artifacts yet")
        }
        Action::Versions { id } => {
            let versions: Vec<ArtifactVersion> = client.request(ArtifactCommand::Versions { id })?;
            output.list(&versions, |version| json!(version), (["VERSION", "SIZE", "MADE", "RUN"], version_row), "")
        }
        Action::Show(which) => {
            let version = find(which, client)?;
            let preview = FileCommand::Preview { blob: version.file.blob.clone(), max_side: 1 };
            let is_text = version.file.media_type == "text/plain";
            let Some(FilePreview::Text(text)) = is_text.then(|| client.request(preview)).transpose()? else {
                bail!("“{}” is not text. Write it to a file with `plenum artifact export`", version.file.name)
            };
            let mut value = json!(version);
            value["text"] = json!(text);
            output.report(&value, || printable(text.trim_end()) + "\n")
        }
        Action::Export { which, path } => {
            let (version, path) = (find(which, client)?, std::path::absolute(path)?.display().to_string());
            client.request::<()>(FileCommand::Save { blob: version.file.blob, path: path.clone() })?;
            output.confirm(&json!({"path": path, "version": version.number}), format_args!("Wrote {path}"))
        }
        Action::Remove { id } => {
            client.request::<()>(ArtifactCommand::Remove { id })?;
            output.confirm(&json!({"id": id}), format_args!("Removed {id}"))
        }
    }
}

fn version_row(ArtifactVersion { number, run, created_at, file }: &ArtifactVersion) -> [String; 4] {
    [number.to_string(), DecimalBytes(file.bytes).to_string(), local_time(*created_at), run.id.to_string()]
}

fn find(Which { id, version }: Which, client: &mut Client) -> Result<ArtifactVersion> {
    let versions: Vec<ArtifactVersion> = client.request(ArtifactCommand::Versions { id })?;
    let found = versions.into_iter().find(|own| version.is_none_or(|number| own.number == number));
    found.with_context(|| format!("it has no such version. See `plenum artifact versions {id}`"))
}
