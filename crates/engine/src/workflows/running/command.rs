//! A command step: one program, with no shell before it.

use std::{
    io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use plenum_agents::acp::spawn;
use plenum_platform::programs::SearchPath;
use plenum_protocol::{Problem, WorkflowProblem};
use plenum_workflow::{CommandTask, MAX_VALUE_BYTES, too_large};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use crate::network::blocking;

/// What it prints is stored, so it gets none of `key_variables`. A named secret would be masked there.
pub async fn run(
    CommandTask { args, stdin, env }: CommandTask,
    folder: &Path,
    key_variables: &[String],
) -> Result<Value, Problem> {
    let program = args.first().cloned().unwrap_or_default();
    let unstarted = |detail: String| WorkflowProblem::CommandNotStarted { program: program.clone(), detail };
    if !folder.is_dir() {
        return Err(unstarted(format!("its folder {} is gone", folder.display())).into());
    }
    let start = |executable: PathBuf, path: Option<&SearchPath>| {
        let mut command = Command::new(executable);
        command.args(args.iter().skip(1)).current_dir(folder).stdin(Stdio::piped()).env("PWD", folder);
        for variable in key_variables {
            command.env_remove(variable);
        }
        command.envs(path.map(|path| ("PATH", path.joined()))).envs(&env);
        spawn(command)
    };
    let is_bare = Path::new(&program).components().count() == 1;
    let started = match start(if is_bare { (&program).into() } else { folder.join(&program) }, None) {
        // A studio that was started from a desktop lacks the user's PATH, which takes a shell's start to learn.
        Err(error) if is_bare && error.kind() == io::ErrorKind::NotFound => {
            let path = blocking(|| Ok(SearchPath::get())).await?;
            path.find(&program).ok_or(error).and_then(|executable| start(executable, Some(&path)))
        }
        started => started,
    };
    let (mut child, family) = started.map_err(|error| unstarted(error.to_string()))?;
    let (input, output, errors) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let feed = async {
        if let Some(mut input) = input {
            // A program need not read its input.
            input.write_all(stdin.as_bytes()).await.ok();
        }
        Ok(())
    };
    let exit = async {
        let status = child.wait().await.map_err(|error| unstarted(error.to_string()));
        // What it left running would hold its output open.
        drop(family);
        status
    };
    let ((), stdout, stderr, status) = futures::try_join!(feed, read(output), read(errors), exit)?;
    Ok(json!({"stdout": stdout, "stderr": stderr, "code": status.code()}))
}

async fn read(pipe: Option<impl AsyncRead + Unpin>) -> Result<String, WorkflowProblem> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        // A pipe that breaks has ended.
        pipe.take(MAX_VALUE_BYTES as u64 + 1).read_to_end(&mut bytes).await.ok();
    }
    if bytes.len() > MAX_VALUE_BYTES { Err(too_large()) } else { Ok(String::from_utf8_lossy(&bytes).into_owned()) }
}
