//! The time from a message on each fake platform to the agent's request, over 200 turns of one chat.

#[path = "../tests/engine/bots.rs"]
mod bots;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/engine/client.rs"]
mod client;
#[allow(dead_code, clippy::unwrap_used, reason = "the client needs it, and only tests join a cluster")]
#[path = "../tests/engine/cluster.rs"]
mod cluster;

use std::{
    error::Error,
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use client::Client;
use plenum_protocol::ChannelKind::*;
use plenum_testing::{FakeModels, Reply, bench, last_prompt};

const TURNS_OF_A_PERSON: usize = 200;

fn main() -> Result<(), Box<dyn Error>> {
    for kind in [Telegram, Discord, Slack, Feishu, Dingtalk] {
        let (sender, requests) = mpsc::channel();
        let model = FakeModels::start(&["m"], move |request| {
            sender.send(Instant::now()).ok();
            Reply::text(last_prompt(request))
        });
        let mut client = Client::new();
        client.add("a", &model);
        let fake = client.open_channel(kind, "a/m");
        let mut times = Vec::new();
        for turn in 0..bench::scaled(TURNS_OF_A_PERSON) {
            let person = (1 + turn / TURNS_OF_A_PERSON).to_string();
            if turn.is_multiple_of(TURNS_OF_A_PERSON) {
                client.admit(&person, false);
            }
            let (prompt, began) = (format!("turn {turn}."), Instant::now());
            fake.say(&person, &prompt);
            times.push(requests.recv()? - began);
            fake.wait_for(&format!("@{person}"), &prompt);
            // A person reads before they write again.
            thread::sleep(Duration::from_millis(10));
        }
        // The first turn waits for the connection.
        bench::report_spread(&kind.to_string(), "wait", times.split_off(1));
    }
    Ok(())
}
