//! An assistant's answer goes on where it was, and no command of it runs twice.

use std::{fs, time::Duration};

use plenum_testing::{Reply, tool_results};
use serde_json::json;

use super::{Killer, counted_model};
use crate::harness::{Plenum, each, text};

const COMMANDS: usize = 3;

pub fn play(killer: &mut Killer) {
    let plenum = Plenum::new();
    let (server, calls) = counted_model(&plenum, |request| match tool_results(request).len() {
        COMMANDS => Reply::text("Finished."),
        number => Reply::calls(&[("shell", json!({"command": format!("echo {number} >> log")}))]),
    });
    let log = plenum.scratch.path().join("project/log");
    fs::create_dir(log.with_file_name("")).unwrap();
    plenum.json(&["assistant", "add", "helper", "--model", "a/m", "--project", "project", "--allow", "shell"]);
    while killer.goes_on() {
        fs::write(&log, "").unwrap();
        let (before, points) = (calls(), (1..=COMMANDS + 1, Duration::from_millis(60)));
        killer.run(&plenum, &["ask", "helper", "Go.", "--yes"], points, || calls() - before);
        server.settle();
        let run = plenum.json(&["run", "list", "--limit", "1"])[0].take();
        let answer = match text(&run["status"]) {
            "interrupted" => plenum.json(&["assistant", "resume", text(&run["conversation"])]),
            _ => plenum.json(&["run", "show", text(&run["id"])])["answers"][0].take(),
        };
        assert_eq!((text(&answer["status"]), text(&answer["text"])), ("done", "Finished."), "{answer}");
        // Only the call that was under way is made again, and only the command that was is in doubt.
        assert!(calls() - before <= COMMANDS + 2, "{answer}");
        let (log, statuses) = (fs::read_to_string(&log).unwrap(), each(&answer["work"], "status"));
        assert!(statuses.len() == COMMANDS && statuses.iter().filter(|it| **it != "done").count() <= 1, "{answer}");
        for (number, status) in statuses.into_iter().enumerate() {
            let times = log.matches(&number.to_string()).count();
            assert!(times == 1 || times == 0 && status != "done", "{log}{answer}");
        }
    }
}
