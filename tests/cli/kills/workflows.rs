//! A killed run ends with the same result. No finished step repeats, and an unsafe one only when a person says so.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::Write,
    time::Duration,
};

use plenum_testing::{Reply, last_prompt};
use serde_json::{Value, json};

use super::Killer;
use crate::harness::{Plenum, text};

/// In a whole run.
const OUTSIDE_STEPS: usize = 12;
const OUTPUT: &str = "1 a|2 left|2 right|3|6 x,6 y,6 z|7 write|9 last";

/// Each outside step notes `STAGE NAME` in the file `log`. A stage begins only when the one before has finished.
fn workflow() -> Value {
    let ask = |id: &str, note: &str| json!({"id": id, "type": "agent", "agent": "noting/m", "prompt": note});
    let command = |id: &str, note: &str, is_safe: bool| {
        let args = ["sh", "-c", r#"echo "$1" >> log; printf %s "$1""#, "sh", note];
        json!({"id": id, "type": "command", "args": args, "safe_to_repeat": is_safe})
    };
    let output = "{{ a.text }}|{{ left.text }}|{{ right.stdout }}|{{ n }}|{{ all | map(attribute='text') | join(',') }}|\
                  {{ write.stdout }}|{{ last.text }}";
    let nodes = json!([
        {"id": "start", "type": "start"},
        ask("a", "1 a"),
        ask("left", "2 left"),
        command("right", "2 right", true),
        {"id": "n", "type": "set", "value": "(n | default(0)) + 1"},
        ask("turn", "{{ n + 2 }} turn"),
        {"id": "more", "type": "condition", "when": "n < 3"},
        {"id": "all", "type": "for_each", "items": "['x', 'y', 'z']", "concurrency": 2},
        ask("one", "6 {{ item }}"),
        command("write", "7 write", false),
        ask("after", "8 after"),
        ask("last", "9 last"),
        {"id": "end", "type": "end", "output": output},
    ]);
    let edges = "start>a a>left a>right left>n right>n n>turn turn>more more>n>true more>all>false all>one>each \
                 all>write write>after after>last last>end";
    let edge = |edge: &str| Value::from_iter(["from", "to", "label"].into_iter().zip(edge.split('>')));
    json!({"nodes": nodes, "edges": Value::from_iter(edges.split_whitespace().map(edge))})
}

pub fn play(killer: &mut Killer) {
    let plenum = Plenum::new();
    let log = plenum.scratch.path().join("log");
    let noted = log.clone();
    let server = plenum.model("noting", move |request| {
        let note = last_prompt(request);
        File::options().append(true).open(&noted).unwrap().write_all(format!("{note}\n").as_bytes()).unwrap();
        Reply::text(note)
    });
    fs::write(plenum.scratch.path().join("flow.json"), workflow().to_string()).unwrap();
    let notes = || fs::read_to_string(&log).unwrap();
    while killer.goes_on() {
        fs::write(&log, "").unwrap();
        let points = (1..=OUTSIDE_STEPS, Duration::from_millis(15));
        killer.run(&plenum, &["workflow", "run", "flow.json"], points, || notes().lines().count());
        server.settle();

        let id = text(&plenum.json(&["run", "list", "--limit", "1"])[0]["id"]).to_owned();
        let left = plenum.json(&["run", "show", &id]);
        assert!(["interrupted", "done"].contains(&text(&left["status"])), "{left}");
        let mut ended = plenum.run(&["workflow", "resume", &id, "--json"]).json();
        assert!(notes().matches("write").count() <= 1, "it was repeated unasked");
        if ended["status"] == "waiting" {
            let open = plenum.json(&["inbox", "list"]);
            assert!(text(&open[0]["question"]).contains("“write” was cut short"), "{open}");
            plenum.json(&["inbox", "answer", text(&open[0]["id"]), "yes"]);
            ended = plenum.json(&["workflow", "resume", &id]);
        }
        assert_eq!(ended["output"], OUTPUT, "{ended}");

        let (notes, mut times) = (notes(), BTreeMap::<&str, usize>::new());
        notes.lines().for_each(|note| *times.entry(note).or_default() += 1);
        assert!(times.len() == OUTSIDE_STEPS && times.values().all(|times| *times <= 2), "{times:?}");
        let repeated = || times.iter().filter(|(_, times)| **times > 1).map(|(note, _)| *note);
        assert!(BTreeSet::from_iter(repeated().map(|note| &note[..1])).len() <= 1, "{times:?}");
        for step in left["steps"].as_array().unwrap().iter().filter(|step| step["status"] == "done") {
            let note = step["output"]["text"].as_str().or(step["output"]["stdout"].as_str());
            assert!(repeated().all(|again| Some(again) != note), "{times:?}");
        }
    }
}
