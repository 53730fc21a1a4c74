//! Entering the sandbox, and grep beside ripgrep. `TREE` names a folder to search in place of a generated one.

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use plenum_platform::sandbox::Sandbox;
use plenum_protocol::{CallContext, RunId, Tool, ToolPlace};
use plenum_testing::bench::{report, scaled};
use plenum_tools::{Jail, Shell, Variables};
use serde_json::{Value, json};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn call(tool: &dyn Tool, folder: &Path, arguments: Value) -> Outcome {
    let (context, folder) = (CallContext::root(RunId::generate(), "bench".into()), folder.canonicalize()?);
    let place = ToolPlace { context, project: folder.clone(), folder, confinement: Default::default() };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    Ok(runtime.block_on(async { tool.plan(arguments, place).await?.work.await.map(drop) })?)
}

/// The median milliseconds of each side. They take turns, so that other load falls on both.
fn race(runs: usize, sides: [&dyn Fn() -> Outcome; 2]) -> Outcome<[f64; 2]> {
    let mut times: [Vec<Duration>; 2] = Default::default();
    for side in (0..2).cycle().take(runs * 2) {
        let began = Instant::now();
        sides[side]()?;
        times[side].push(began.elapsed());
    }
    Ok(times.map(|mut times| times.select_nth_unstable(runs / 2).1.as_secs_f64() * 1e3))
}

fn main() -> Outcome {
    let scratch = tempfile::tempdir()?;
    let project = scratch.path().join("project");
    for number in 0..scaled(20_000) {
        let folder = project.join(format!("part{}/module{}", number % 10, number % 200));
        fs::create_dir_all(&folder)?;
        let line = |line| format!("    let value_{line} = compute(input_{number}, {line})?;\n");
        fs::write(folder.join(format!("file{number}.rs")), (0..200).map(line).collect::<String>())?;
    }
    fs::write(project.join("Cargo.toml"), "")?;
    Command::new("git").args(["init", "-q"]).current_dir(&project).status()?;

    let sandbox = Sandbox::detect().ok_or("this system has no sandbox")?;
    let variables =
        Variables::from([("HOME".into(), scratch.path().into()), ("PATH".into(), env::var("PATH")?.into())]);
    let [confined, free] =
        [Jail::new(Some(sandbox), variables.clone())?, Jail::new(None, variables)?].map(|jail| Shell::with(jail, true));
    let run = |shell| call(shell, &project, json!({"command": "true"}));
    let [inside, outside] = race(101, [&|| run(&confined), &|| run(&free)])?;
    report("`true` in the sandbox, ms", inside);
    report("`true` without it, ms", outside);

    let (tree, [.., grep]) = (env::var_os("TREE").map_or(project, PathBuf::from), plenum_tools::reading());
    for pattern in ["input_19999, 7", r"(?i)\w+_1234, 1\d\)"] {
        let ripgrep = || {
            let mut command = Command::new("rg");
            command
                .args(["-n", "--hidden", "--no-require-git", "-g", "!.git", pattern])
                .arg(&tree)
                .stdout(Stdio::null());
            Ok(command.status().map(drop)?)
        };
        let [own, peer] = race(11, [&|| call(&*grep, &tree, json!({"pattern": pattern})), &ripgrep])?;
        report(&format!("grep {pattern}: Plenum, ms"), own);
        report(&format!("grep {pattern}: ripgrep, ms"), peer);
    }
    Ok(())
}
