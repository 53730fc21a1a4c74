//! What holds for every command.

use std::io;

use plenum_testing::{FakeModels, Reply};
use serde_json::json;

use crate::harness::{BINARY, Plenum, Running, each, echo, text};

#[test]
fn json_may_stand_anywhere_but_after_two_dashes() {
    let plenum = Plenum::new();
    for line in [["--json", "agent", "list"], ["agent", "--json", "list"], ["agent", "list", "--json"]] {
        assert_eq!(plenum.run(&line).exited(0).json(), json!([]));
    }
    let _server = plenum.model("a", echo);
    assert_eq!(plenum.run(&["ask", "a/m", "--", "--json"]).exited(0).stdout, "--json\n");
}

#[test]
fn wrong_usage_exits_with_2_and_says_why_in_json() {
    let plenum = Plenum::new();
    let cases = [
        ("frobnicate", "frobnicate"),
        ("agent", "subcommand"),
        ("ask a/m", "PROMPT"),
        ("ask a/m hi --max-tokens 0", "--max-tokens"),
        ("ask a/m hi --temperature NaN", "--temperature"),
        ("compare --to a/m hi", "2 to 12"),
        ("compare --to a/m --to b/m hi --sees all", "--from"),
        ("compare --to a/m --to b/m --retry 1", "--retry"),
        ("agent add a --preset openai", "--key-env"),
        ("agent edit a --no-key --key-stdin", "--no-key"),
        ("run show 12", "ID"),
    ];
    for (line, cause) in cases {
        let words: Vec<_> = line.split(' ').collect();
        assert_eq!(plenum.run(&words).exited(2).stdout, "", "{line}");
        let refused = plenum.run(&[&words[..], &["--json"]].concat()).exited(2).json();
        assert!(text(&refused["error"]).contains(cause), "{line}: {refused}");
    }
}

#[test]
fn input_that_is_no_prompt_is_refused_before_a_model_is_called() {
    let plenum = Plenum::new();
    let server = plenum.model("a", echo);
    for (input, cause) in [(&b""[..], "empty"), (b"\xff\xfeh\0", "UTF-8")] {
        assert!(plenum.feed(input, &["ask", "a/m", "-"]).exited(1).stderr.contains(cause));
    }
    assert!(server.requests().is_empty());
}

#[test]
fn control_characters_from_a_server_are_never_printed() {
    const UNRULY: &str = "a\x1b]0;title\x07\u{9b}2J\r\x08\x7fz";
    let plenum = Plenum::new();
    let server = FakeModels::start(&["m", UNRULY], |request| match text(&request["model"]) {
        "m" => Reply::reasoned(UNRULY, UNRULY),
        _ => Reply::error(400, UNRULY),
    });
    plenum.json(&["agent", "add", "a", &server.url()]);
    assert_eq!(plenum.json(&["ask", "a/m", UNRULY])["text"], UNRULY);

    let runs = plenum.json(&["run", "list"]);
    let lines =
        ["ask a/m hi", "ask a/x hi", "compare --to a/m --to a/x hi", "agent models", "run list", "history list"];
    for line in lines.map(str::to_owned).into_iter().chain([format!("run show {}", each(&runs, "id")[0])]) {
        for line in [format!("{line} --json"), line] {
            let finished = plenum.run(&line.split(' ').collect::<Vec<_>>());
            let printed = finished.stdout + &finished.stderr;
            assert!(!printed.replace('\n', "").contains(char::is_control), "{line}: {printed:?}");
        }
    }
}

#[test]
fn a_closed_pipe_stops_the_answer_without_a_panic() {
    let plenum = Plenum::new();
    let _server = plenum.model("a", |_| Reply::hang_after("unread"));
    let unread = |arguments: &[&str]| {
        let (_, writer) = io::pipe().unwrap();
        Running::start(plenum.command(BINARY).args(arguments).stdout(writer)).finish()
    };
    assert_eq!(unread(&["completions", "bash"]).exited(0).stderr, "");
    unread(&["ask", "a/m", "hi"]).exited(1);
    assert_eq!(each(&plenum.json(&["run", "list"]), "status"), ["stopped"]);
}

#[test]
fn with_no_display_it_points_to_the_command_line() {
    for line in [&[][..], &["open", "settings"], &["open", "compare", "--to", "a/m", "--to", "b/m", "hi"]] {
        let refused = Plenum::new().run(line).exited(1).stderr;
        assert!(refused.contains("display") && refused.contains("plenum --help"), "{refused}");
    }
}

#[test]
fn completions_know_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Plenum::new().run(&["completions", shell]).exited(0).stdout;
        assert!(script.contains("compare") && script.contains("key-stdin"), "{shell}");
    }
}

/// A command's flags are built late, when a doc comment on their type would replace its description.
#[test]
fn a_commands_help_begins_as_the_list_describes_it() {
    let plenum = Plenum::new();
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let help = plenum.run(&["--help"]).exited(0).stdout;
    let listed = help.split("\n\n").find(|part| part.starts_with("Commands:")).expect("commands should be listed");
    let rows = listed.lines().skip(1).filter(|row| !row.starts_with("   "));
    let names: Vec<_> = rows.filter_map(|row| row.split_whitespace().next()).filter(|name| *name != "help").collect();
    assert!(names.contains(&"serve"));
    for name in names {
        let own = plenum.run(&[name, "-h"]).exited(0).stdout;
        let about = words(own.split("\n\n").next().unwrap_or_default());
        assert!(words(listed).contains(&format!("{name} {about}")), "{name}: {about}");
    }
}
