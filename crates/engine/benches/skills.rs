//! Listing 2,000 skills, and how long the store thread's other requests wait meanwhile.
//! The later listings may share the processor with the watch that the first one starts.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/engine/client.rs"]
mod client;
#[allow(dead_code, clippy::unwrap_used, reason = "the client needs it, and only tests join a cluster")]
#[path = "../tests/engine/cluster.rs"]
mod cluster;
#[path = "shared/measuring.rs"]
mod measuring;

use std::{error::Error, fs};

use client::Client;
use measuring::measure;
use plenum_protocol::*;
use plenum_testing::bench::scaled;

fn main() -> Result<(), Box<dyn Error>> {
    let mut client = Client::new();
    client.history();
    let prompt = "Read the log, and say what went wrong first.\n".repeat(100);
    for number in 0..scaled(2000) {
        let folder = client.home().join(format!("skills/skill-{number}"));
        fs::create_dir_all(folder.join("scripts"))?;
        let head = format!("name: skill-{number}\ndescription: Reads the logs of service {number}, when it fails");
        fs::write(folder.join(Skill::MAIN), format!("---\n{head}\n---\n{prompt}"))?;
    }
    for scene in ["listing 2,000 skills", "again", "a third time"] {
        let library: SkillLibrary = measure(scene, &mut client, SkillCommand::List { ask_agents: false })?;
        assert!(!library.skills.is_empty());
    }
    Ok(())
}
