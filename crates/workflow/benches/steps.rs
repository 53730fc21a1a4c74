//! Turns of a counting loop a second, with each entry written as JSON, and the time to replay them.

use std::{error::Error, time::Instant};

use plenum_testing::bench::{report, report_time, scaled};
use plenum_workflow::{Entry, Event, Run, Setup, from_json};
use serde_json::json;

fn main() -> Result<(), Box<dyn Error>> {
    let turns = scaled(20_000);
    let workflow = from_json(json!({
        "max_steps": turns * 3,
        "nodes": [
            {"id": "start", "type": "start"},
            {"id": "n", "type": "set", "value": "(n | default(0)) + 1"},
            {"id": "more", "type": "condition", "when": format!("n < {turns}")},
        ],
        "edges": [{"from": "start", "to": "n"}, {"from": "n", "to": "more"}, {"from": "more", "to": "n", "label": "true"}],
    }))?;
    let (setup, began) = (Setup::new(workflow, Default::default(), json!({})), Instant::now());
    let (mut run, mut journal, mut bytes) = (Run::new(&setup)?, Vec::new(), 0);
    while let Some(at) = run.next_wake() {
        let entry = Entry { at, event: Event::Tick };
        bytes += serde_json::to_string(&entry)?.len();
        journal.push(entry.clone());
        run.apply(entry);
    }
    let (ran, began) = (began.elapsed(), Instant::now());
    assert_eq!(*Run::replay(&setup, journal)?.view().values["n"], json!(turns));
    report_time("20,000 turns: replay", began.elapsed());
    report("20,000 turns: turns a second", turns as f64 / ran.as_secs_f64());
    report("20,000 turns: journal, bytes", bytes as f64);
    Ok(())
}
