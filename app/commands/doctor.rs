//! Checks of all that Plenum relies on, each with what to do about it.

use std::{env::consts, fmt::Display, path::Path, time::Duration};

use anyhow::{Result, bail};
use plenum_platform::{keyring::Keyring, programs::SearchPath, sandbox::Sandbox};
use plenum_protocol::{Connection, ConnectionCommand, Event};
use serde_json::json;

use crate::{
    client::{Client, Signal},
    commands::agent,
    logs,
    output::Output,
};

const LOW_DISK_BYTES: u64 = 500_000_000;

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum Status {
    Ok,
    /// Plenum works, without one of its features.
    Warning,
    Failed,
}

struct Finding {
    check: String,
    status: Status,
    detail: String,
}

impl Status {
    fn of(self, check: impl Display, detail: impl Display) -> Finding {
        Finding { check: check.to_string(), status: self, detail: detail.to_string() }
    }

    /// An error gets this status.
    fn unless(self, check: impl Display, outcome: Result<impl Display, impl Display>) -> Finding {
        match outcome {
            Ok(detail) => Self::Ok.of(check, detail),
            Err(detail) => self.of(check, detail),
        }
    }
}

pub fn perform(client: &mut Client, output: &Output) -> Result<()> {
    let version = format!("{} on {} {}", env!("CARGO_PKG_VERSION"), consts::OS, consts::ARCH);
    let mut findings = vec![Status::Ok.of("version", version)];
    // The reply comes once the engine has made or migrated the store, or says why it could not.
    match (agent::connections(client), plenum_platform::data_folder()) {
        (Ok(connections), Some(folder)) => {
            findings.extend(data(&folder));
            findings.extend(unsaved(client));
            findings.extend(reach(&connections, client));
        }
        (listed, _) => findings.extend(listed.err().map(|error| Status::Failed.of("data", error))),
    }
    findings.extend(system());
    findings.extend(logs::folder().map(|folder| crashes(&folder)));

    let value = |one: &Finding| json!({"check": one.check, "status": one.status.to_string(), "detail": one.detail});
    let row = |one: &Finding| [one.status.to_string(), one.check.clone(), one.detail.clone()];
    output.list(&findings, value, (["STATUS", "CHECK", "DETAIL"], row), "")?;
    let failed = findings.iter().filter(|one| one.status == Status::Failed);
    let failed: Vec<_> = failed.map(|one| one.check.as_str()).collect();
    if !failed.is_empty() {
        bail!("these checks failed: {}", failed.join(", "));
    }
    Ok(())
}

fn data(folder: &Path) -> [Finding; 2] {
    let sound = plenum_engine::examine_store(folder).map(|format| format!("{}, format {format}", folder.display()));
    let space = fs4::available_space(folder).map_err(|error| error.to_string()).and_then(|bytes| {
        let free = format!("{} free", indicatif::DecimalBytes(bytes));
        if bytes < LOW_DISK_BYTES { Err(format!("only {free}. Make room")) } else { Ok(free) }
    });
    [Status::Failed.unless("data", sound), Status::Warning.unless("disk", space)]
}

/// The engine tells each new client of it, before any reply.
fn unsaved(client: &mut Client) -> Option<Finding> {
    client.peek(Duration::ZERO, |signal| match signal {
        Signal::Event(event) if let Event::NotSaved(Some(problem)) = &**event => {
            Some(Status::Failed.of("saving", problem))
        }
        _ => None,
    })
}

fn reach(connections: &[Connection], client: &mut Client) -> Vec<Finding> {
    let check = |connection: &Connection| client.send(ConnectionCommand::Check { name: connection.name.clone() });
    let requests: Vec<_> = connections.iter().map(check).collect();
    let finding = |(connection, request): (&Connection, _)| {
        let reached = client.reply::<Connection>(request, |_| Ok(())).map(|_| "answers");
        Status::Warning.unless(format_args!("connection {}", connection.name), reached)
    };
    connections.iter().zip(requests).map(finding).collect()
}

fn system() -> Vec<Finding> {
    // A locked keyring answers a search too, so only keeping an entry shows that it works.
    let keyring = Keyring { service: "Plenum".into() };
    let kept = keyring.write("doctor", b"test").and_then(|()| keyring.delete("doctor"));
    let keyring = kept.map(|()| "keeps keys").map_err(|error| {
        format!("is locked or missing ({error}). New keys go to an owner-only file in the data folder")
    });
    let display = plenum_platform::has_display().then_some("is there").ok_or("none, so only commands work");
    let git = SearchPath::get().find("git").map(|path| path.display().to_string());
    let sandbox = Sandbox::detect().map(Sandbox::name).ok_or("none, so an assistant asks before every command");
    vec![
        Status::Warning.unless("keyring", keyring),
        Status::Warning.unless("display", display),
        Status::Warning.unless("sandbox", sandbox),
        Status::Warning.unless("git", git.ok_or("not found. Install it to work with repositories")),
    ]
}

fn crashes(folder: &Path) -> Finding {
    match logs::crash_reports(folder).last() {
        Some(report) => Status::Warning.of("logs", format_args!("the last crash report is {}", report.display())),
        None => Status::Ok.of("logs", format_args!("{}, with no crash report", folder.display())),
    }
}
