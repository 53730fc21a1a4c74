//! Memory over 1,000 turns, and the time that a turn takes in a chat of 10,000 messages, against a fake server.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/engine/client.rs"]
mod client;
#[allow(dead_code, clippy::unwrap_used, reason = "the client needs it, and only tests join a cluster")]
#[path = "../tests/engine/cluster.rs"]
mod cluster;

use std::{error::Error, fs, time::Instant};

use client::{Client, server};
use plenum_protocol::*;
use plenum_testing::{
    Reply,
    bench::{report, report_spread, scaled},
};

fn main() -> Result<(), Box<dyn Error>> {
    let text = "A sentence of some length. ".repeat(10);
    let (mut client, fake) = (Client::new(), server(Reply::text(&text)));
    client.add("a", &fake);
    // The fake keeps each request, so the window is small.
    let column = Column::new("a/m".into(), AgentSettings { context_tokens: Some(100), ..Default::default() });
    let send = |id, parent| ChatCommand::Send { id, column: column.clone(), parent, prompt: text.as_str().into() };
    let (id, mut parent) = (ConversationId::generate(), None);
    for turns in [250, 500, 750, 1000] {
        for _ in 0..scaled(250) {
            parent = client.finish(send(id, parent)).messages.last().map(|answer| answer.id);
        }
        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        if let Some(kilobytes) = status.split_whitespace().skip_while(|word| *word != "RssAnon:").nth(1) {
            report(&format!("memory after {turns} turns, MB"), kilobytes.parse::<f64>()? / 1024.0);
        }
    }

    let Conversation { outline, messages } = client.get(ConversationCommand::Open { id });
    let (id, mut parent) = (ConversationId::generate(), None);
    let copies = messages.iter().cycle().take(2 * scaled(5000)).map(|message| {
        let copy = MessageId::generate();
        Message { id: copy, conversation: id, parent: parent.replace(copy), ..message.clone() }
    });
    let long = Conversation { outline: Outline { id, ..outline }, messages: copies.collect() };
    plenum_store::Store::open(&client.home())?.add_copy(&long)?;
    let mut starts = Vec::new();
    for _ in 0..3 {
        let began = Instant::now();
        let run: Run = client.get(send(id, parent));
        starts.push(began.elapsed());
        client.ended(run.id);
    }
    report_spread("a turn after 10,000 messages", "start", starts);
    Ok(())
}
