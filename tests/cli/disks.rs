//! A data folder that is full, read-only or damaged.

use std::{
    fs::{self, File, Permissions},
    io::{self, BufRead, BufReader},
    os::unix::fs::PermissionsExt,
    path::PathBuf,
    process::Command,
};

use plenum_testing::Reply;
use serde_json::json;

use crate::{
    harness::{Plenum, each, echo, text},
    old_stores::{FORMAT_1, backups, with_store},
    store_copy::StoreCopy,
};

/// A limit on the size of files, in blocks of 512 bytes, stands for a full disk.
fn limited_to(blocks: usize) -> String {
    format!(r#"trap '' XFSZ; ulimit -S -f {blocks}; exec "$@""#)
}

#[track_caller]
fn system(program: &str, arguments: &[&str]) {
    assert!(Command::new(program).args(arguments).status().unwrap().success(), "{program} {arguments:?}");
}

#[test]
fn an_answer_that_cannot_be_saved_is_printed_and_the_failure_reported() {
    let plenum = Plenum::new();
    let _server = plenum.model("a", |_| Reply::text(&"x".repeat(3 << 20)));
    let asked = plenum.start_in_shell(&limited_to(1024), &["ask", "a/m", "hi", "--json"]).finish();
    assert_eq!((asked.code, text(&asked.json()["text"]).len()), (Some(1), 3 << 20));
    assert!(asked.stderr.contains("not saved"), "{}", asked.stderr);
}

#[test]
fn a_workflow_says_that_it_cannot_be_saved_and_goes_on_once_there_is_room() {
    let plenum = Plenum::new();
    let server = plenum.model("a", |_| Reply::text(&"x".repeat(600 << 10)));
    plenum.write_chain(&[
        json!({"type": "agent", "agent": "a/m", "prompt": "hi"}),
        json!({"type": "command", "args": ["touch", "ran"]}),
    ]);
    let mut running = plenum.start_in_shell(&limited_to(1024), &["workflow", "run", "flow.json", "--json"]);
    let mut notices = BufReader::new(running.child().stderr.take().unwrap()).lines();
    assert!(notices.any(|line| line.unwrap().contains("not saved yet")));
    assert!(!plenum.scratch.path().join("ran").exists(), "a step ran before its start was stored");

    system("prlimit", &["--fsize=unlimited", "--pid", &running.child().id().to_string()]);
    assert_eq!(running.finish().exited(0).json()["status"], "done");
    assert!(plenum.scratch.path().join("ran").exists() && server.requests().len() == 1);
}

#[test]
fn a_migration_without_room_for_its_backup_changes_nothing() {
    let plenum = with_store(FORMAT_1);
    let limited = |arguments: &[&str]| plenum.start_in_shell(&limited_to(200), arguments).finish();
    assert_eq!(each(&limited(&["agent", "list", "--json"]).exited(0).json(), "name"), ["one", "two"]);
    let board = limited(&["leaderboard", "--json"]).exited(0).json();
    assert_eq!(limited(&["audit", "verify", "--json"]).exited(0).json()["entries"], 0);
    let refused = limited(&["prompt", "save", "terse", "Be terse."]).exited(1);
    assert!(refused.stderr.contains("free space"), "{}", refused.stderr);
    assert!(fs::read(plenum.home().join("plenum.db")).unwrap() == FORMAT_1);
    assert!(backups(&plenum).is_empty() && !plenum.home().join("backup.partial").exists());
    assert_eq!(each(&plenum.json(&["agent", "list"]), "name"), ["one", "two"]);
    assert_eq!(plenum.json(&["leaderboard"]), board);
}

/// Leaves a conversation in the write-ahead log alone, as a crash does.
fn ask_into_the_log(plenum: &Plenum, prompt: &str) {
    let reader = rusqlite::Connection::open(plenum.home().join("plenum.db")).unwrap();
    reader.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    reader.execute_batch("PRAGMA user_version").unwrap();
    plenum.json(&["ask", "a/m", prompt]);
    assert_eq!(plenum.files_holding(prompt), [plenum.home().join("plenum.db-wal")]);
}

/// `script` runs each command.
#[track_caller]
fn assert_only_read(plenum: &Plenum, script: &str, prompt: &str, cause: &str) {
    let run = |arguments: &[&str]| plenum.start_in_shell(script, &[arguments, &["--json"]].concat()).finish();
    let json = |arguments: &[&str]| run(arguments).exited(0).json();
    let id = text(&json(&["history", "list"])[0]["id"]).to_owned();
    for read in [&["history", "search", prompt][..], &["history", "show", &id], &["history", "export", &id]] {
        assert!(json(read).to_string().contains(prompt), "{read:?}");
    }
    json(&["leaderboard"]);
    for refused in [&["history", "rename", &id, "Other"][..], &["doctor"]] {
        let said = run(refused).exited(1).stdout;
        assert!(said.contains("can only be read") && said.contains(cause), "{said}");
    }
}

#[test]
fn where_no_byte_can_be_written_all_is_still_read() {
    let plenum = Plenum::new();
    let _server = plenum.model("a", echo);
    ask_into_the_log(&plenum, "walruses");
    assert_only_read(&plenum, &limited_to(0), "walruses", "file too large");
}

/// A small file system of its own, as the data folder.
struct Disk(PathBuf);

impl Disk {
    fn mount(plenum: &Plenum) -> Self {
        assert!(std::env::var_os("PLENUM_ISOLATED").is_some(), "run it under scripts/isolated");
        fs::create_dir(plenum.home()).unwrap();
        system("mount", &["-t", "tmpfs", "-o", "size=4m", "tmpfs", plenum.home().to_str().unwrap()]);
        Self(plenum.home())
    }

    fn leave_free(&self, kilobytes: u64) {
        let mut filling = File::create(self.0.join("filling")).unwrap();
        assert_eq!(io::copy(&mut io::repeat(0), &mut filling).unwrap_err().kind(), io::ErrorKind::StorageFull);
        filling.set_len(filling.metadata().unwrap().len().saturating_sub(kilobytes << 10)).unwrap();
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        Command::new("umount").arg(&self.0).status().ok();
    }
}

#[test]
#[ignore = "needs root"]
fn however_little_room_a_disk_has_nothing_is_harmed_and_no_copies_pile_up() {
    let plenum = Plenum::new();
    let disk = Disk::mount(&plenum);
    let store = plenum.home().join("plenum.db");
    disk.leave_free(0);
    assert!(text(&plenum.failure(&["agent", "list"])["error"]).contains("free space"));
    assert!(!store.exists());

    disk.leave_free(4096);
    fs::write(&store, FORMAT_1).unwrap();
    for kilobytes in (0..).step_by(64) {
        disk.leave_free(kilobytes);
        assert_eq!(each(&plenum.json(&["agent", "list"]), "name"), ["one", "two"]);
        let ended = plenum.run(&["prompt", "save", "terse", "Be terse."]);
        if ended.code == Some(0) {
            break;
        }
        assert!(ended.stderr.contains("free space") && ended.stderr.lines().count() == 1, "{}", ended.stderr);
        assert_eq!(backups(&plenum).len(), usize::from(StoreCopy::of(&store).format() > 1));
    }

    disk.leave_free(4096);
    let _server = plenum.model("a", echo);
    let mut kept = Vec::new();
    for kilobytes in (0..400).step_by(16) {
        disk.leave_free(kilobytes);
        let prompt = format!("With {kilobytes} KB");
        let ended = plenum.run(&["ask", "a/m", &prompt]);
        assert!(ended.code == Some(0) || ended.stderr.contains("free space"), "{}", ended.stderr);
        kept.extend((ended.code == Some(0)).then_some(prompt));
        StoreCopy::of(&store).assert_sound();
    }
    disk.leave_free(4096);
    let runs = plenum.json(&["run", "list"]);
    let states = Vec::from_iter(each(&runs, "title").into_iter().zip(each(&runs, "status")));
    assert!(!kept.is_empty() && kept.iter().all(|prompt| states.contains(&(prompt, "done"))), "{kept:?} {runs}");
}

#[test]
#[ignore = "needs root"]
fn a_disk_that_is_full_or_read_only_is_read_and_backed_up_with_its_log() {
    // On a full disk, a log that still has its index is folded into the file, which makes room.
    let (index, nothing) = (Some(&["plenum.db-shm"][..]), Some(&[][..]));
    for (is_full, lost) in [(true, None), (true, index), (false, None), (false, index), (false, nothing)] {
        let plenum = Plenum::new();
        let disk = Disk::mount(&plenum);
        let _server = plenum.model("a", echo);
        ask_into_the_log(&plenum, "walruses");
        match lost {
            // An orderly end leaves no log.
            None => drop(plenum.json(&["agent", "list"])),
            Some(names) => names.iter().for_each(|name| fs::remove_file(plenum.home().join(name)).unwrap()),
        }
        if is_full {
            disk.leave_free(0);
        } else {
            system("mount", &["-o", "remount,ro", plenum.home().to_str().unwrap()]);
        }
        assert_only_read(&plenum, r#"exec "$@""#, "walruses", if is_full { "no storage space" } else { "read-only" });

        let (elsewhere, backup) = (Plenum::new(), plenum.scratch.path().join("backup.db").display().to_string());
        plenum.json(&["backup", &backup]);
        elsewhere.json(&["restore", &backup]);
        assert_eq!(each(&elsewhere.json(&["history", "list"]), "title"), ["walruses"]);
    }
}

#[test]
#[ignore = "needs root"]
fn a_read_only_file_is_named_and_works_again_once_it_is_writable() {
    let plenum = Plenum::new();
    let _server = plenum.model("a", echo);
    // Permissions do not hold for root while it has this right.
    let as_user = r#"exec setpriv --inh-caps=-all --bounding-set=-dac_override "$@""#;
    let ask = |prompt| plenum.start_in_shell(as_user, &["ask", "a/m", prompt]).finish();
    let set_mode = |mode| fs::set_permissions(plenum.home().join("plenum.db"), Permissions::from_mode(mode)).unwrap();
    set_mode(0o400);
    let unsaved = ask("one").exited(1);
    assert!(unsaved.stdout == "one\n" && unsaved.stderr.contains("not saved"), "{}", unsaved.stderr);
    set_mode(0o600);
    ask("two").exited(0);
    assert_eq!(each(&plenum.json(&["run", "list"]), "title"), ["two"]);
}

#[test]
fn a_damaged_database_is_reported_and_left_untouched() {
    let rubbish = "rubbish ".repeat(1000);
    let plenum = with_store(rubbish.as_bytes());
    assert!(text(&plenum.failure(&["agent", "list"])["error"]).contains("damaged"));
    assert_eq!(fs::read_to_string(plenum.home().join("plenum.db")).unwrap(), rubbish);
}

#[test]
fn a_value_that_cannot_be_read_is_called_damage_and_the_rest_stays_in_use() {
    let plenum = Plenum::new();
    plenum.json(&["prompt", "save", "brief", "Be brief."]);
    let database = rusqlite::Connection::open(plenum.home().join("plenum.db")).unwrap();
    database.execute_batch("UPDATE settings SET value = '{'").unwrap();
    drop(database);
    assert!(text(&plenum.failure(&["prompt", "list"])["error"]).contains("is damaged"));
    let _server = plenum.model("a", echo);
    assert_eq!(plenum.json(&["ask", "a/m", "hi"])["text"], "hi");
}

#[test]
fn rubbish_in_the_files_around_the_store_does_no_harm() {
    let plenum = Plenum::new();
    let _server = plenum.model("a", echo);
    plenum.json(&["ask", "a/m", "one"]);
    let files = "plenum.db-wal plenum.db-shm signal open.lock processes/gone.lock skill-save.json secrets.json";
    files.split(' ').for_each(|name| fs::write(plenum.home().join(name), "rubbish ".repeat(5000)).unwrap());
    plenum.json(&["ask", "a/m", "two"]);
    assert_eq!(each(&plenum.json(&["run", "list"]), "title"), ["two", "one"]);
}
