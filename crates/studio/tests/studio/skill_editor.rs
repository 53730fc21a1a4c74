use std::{fs, path::PathBuf};

use egui::{Key, Modifiers};
use plenum_protocol::{Skill, SkillCommand, SkillKey};
use plenum_studio::{Opening, Tab};

use crate::window::{Window, World, call};

const HEAD: &str = "---\r\n# Kept\r\nname: pirate\r\ndescription: About pirates\r\nlicense: MIT # too\r\n---\r\n";

fn path(window: &Window, file: &str) -> PathBuf {
    window.world.home().join("skills/pirate").join(file)
}

fn saved(window: &Window) -> String {
    fs::read_to_string(path(window, Skill::MAIN)).unwrap()
}

fn editing(text: &str) -> Window {
    let world = World::new();
    fs::create_dir_all(world.home().join("skills/pirate")).unwrap();
    fs::write(world.home().join("skills/pirate/SKILL.md"), text).unwrap();
    let mut window = world.open(Opening::Tab(Tab::Skills));
    window.sees("pirates").fill("Search skills", "pirate").key(Key::Enter).sees("No differences");
    window
}

fn with_prompt(prompt: &str) -> Window {
    editing(&format!("{HEAD}{prompt}"))
}

fn save(window: &mut Window) -> &mut Window {
    window.sees("Draft saved").shortcut(Key::S).until("the save", |window| !window.shows("Draft saved")).settle()
}

#[test]
fn the_views_edit_one_document_and_saving_keeps_the_rest() {
    let mut window = with_prompt("Old\r\n");
    window.assert_named().fill("When to use it", "fix #1:").write(" ").write("now");
    window.fill("Tools it may call", "Read").key(Key::Enter).write("Grep").key(Key::Enter).click("Remove: Read");
    window.fill("Phrases that call it on Hercules", "ahoy, matey").key(Key::Enter);
    window.click("Prompt").fill("Text of Prompt", "# Arr").sees("about 2 tokens").click("Preview").sees("Arr");
    window.click("Description").fill("Text of Description", "For people").click("Raw").assert_named();
    let raw = window.value("Text of Raw");
    assert_eq!(saved(&window), format!("{HEAD}Old\r\n"));

    save(&mut window).assert_idle();
    assert_eq!(saved(&window), raw);
    let document = plenum_skills::Document::read(&raw);
    assert_eq!((&*document.fields.description, document.body), ("fix #1: now", "# Arr"));
    assert_eq!([document.fields.tools, document.fields.triggers], [["Grep"], ["ahoy, matey"]]);
    assert!(raw.starts_with("---\r\n# Kept\r\n") && raw.contains("license: MIT # too\r\n"), "{raw}");
    assert_eq!(fs::read_to_string(path(&window, Skill::DESCRIPTION)).unwrap(), "For people");

    window.fill("Text of Raw", "---\nname: [\n---\n").click("Form").sees("Edit these fields under Raw");
}

#[test]
fn diagnostics_lead_to_their_line_and_offer_fixes() {
    let mut window = editing("---\nname: pirate\ndescription: Use for: pirates\n---\nOne\nRead references/sea.md\n");
    window.sees("2 warnings").sees("Raw, line 3").click("Prompt, line 2").settle().write("Now: ");
    assert_eq!(window.value("Text of Prompt"), "One\nNow: Read references/sea.md\n");
    window.click("Quote it").sees("1 warning").click("Create the file").settle().write("Salt");
    save(window.sees("The fields are valid"));
    assert_eq!(fs::read_to_string(path(&window, "references/sea.md")).unwrap(), "Salt");
    window.resize(700.0, 500.0).sees("Diagnostics  0").assert_named();
}

#[test]
fn files_are_added_renamed_and_removed() {
    let mut window = with_prompt("Old");
    window.click("Files").sees("No scripts").click("Add a file").settle();
    window.write("../out.cs").key(Key::Enter).sees("outside the skill");
    window.fill("Path in the skill", "skill.md").key(Key::Enter).sees("SKILL.md is already there");
    window.fill("Path in the skill", "scripts/a.cs").key(Key::Enter).settle().write("var a = 1;");
    save(&mut window).click("Rename the file").settle().write("scripts/b.cs").key(Key::Enter);
    save(&mut window).assert_named();
    assert_eq!(fs::read_to_string(path(&window, "scripts/b.cs")).unwrap(), "var a = 1;");
    assert!(!path(&window, "scripts/a.cs").exists());

    window.click("Remove the file").sees("No scripts").click("Bring it back").sees("var a = 1;");
    save(window.click("Remove the file"));
    assert!(!path(&window, "scripts/b.cs").exists());
}

#[test]
fn a_draft_outlasts_its_tab_and_the_window() {
    let mut window = with_prompt("Old");
    window.click("Prompt").fill("Text of Prompt", "N").write("e").write("w").shortcut(Key::W).settle();
    window.shortcut(Key::Num6).sees("About pirates");
    window.fill("Search skills", "pirate").key(Key::Enter).sees("Draft saved").click("Prompt");
    assert_eq!(window.value("Text of Prompt"), "New");
    window.fill("Text of Prompt", "Newer").sees("Draft saved");
    let mut window = window.restart();
    window.sees("+ Newer");
    assert_eq!(saved(&window), format!("{HEAD}Old"));
}

#[test]
fn a_change_on_disk_is_followed_and_never_overwritten_unasked() {
    let mut window = with_prompt("Old");
    let write = |window: &Window, prompt| fs::write(path(window, Skill::MAIN), format!("{HEAD}{prompt}")).unwrap();
    write(window.click("Prompt"), "Followed");
    window.sees("Followed").fill("Text of Prompt", "Mine");
    write(&window, "Theirs");
    window.shortcut(Key::S).sees("was changed on disk").sees("- Theirs");
    assert_eq!(saved(&window), format!("{HEAD}Theirs"));

    window.click("Drop my draft").settle();
    assert_eq!(window.value("Text of Prompt"), "Theirs");
    window.click("Bring it back").sees("was changed on disk").click("Overwrite with my draft").sees("No differences");
    assert_eq!(saved(&window), format!("{HEAD}Mine"));
}

#[test]
fn changes_are_stepped_through_and_reverted_and_versions_restored() {
    let lines = |first: &str, last: &str| format!("{first}\n{}{last}\n", "same\n".repeat(60));
    let mut window = editing(&format!("{}{}", HEAD.replace('\r', ""), lines("first", "last")));
    window.click("Prompt").control("Text of Prompt").focus();
    window.settle().write("the ").press(Modifiers::COMMAND, Key::End).write("more").sees("+2");
    window.sees("+ more").click("Next change").sees("+ the first").click("Previous change").sees("+ more");
    window.click("Revert this change").sees("+1");
    assert_eq!(window.value("Text of Prompt"), lines("the first", "last"));
    window.click("Revert all").sees("No differences").click("Bring it back");

    save(&mut window).click("Versions").sees("Version 2").click("Version 1").sees("- first").assert_named();
    window.click("Restore this version").sees("Draft saved");
    assert_eq!(window.value("Text of Prompt"), lines("first", "last"));
}

#[test]
fn an_export_says_what_does_not_carry_over() {
    let mut window = with_prompt("Old");
    let output = window.world.home().join("pirate.skillpkg");
    window.command("Export as a package").sees("“license” does not carry over").settle();
    window.write(&output.display().to_string()).key(Key::Enter).sees("Saved to");
    assert!(fs::read(output).unwrap().starts_with(b"PK"));
}

#[test]
fn what_is_not_yet_a_chip_is_saved_and_outlasts_its_tab() {
    let mut window = with_prompt("Old");
    save(window.fill("Tools it may call", "Re").write("ad"));
    assert!(saved(&window).contains("allowed-tools: Read"));
    window.fill("Phrases that call it on Hercules", "ahoy").write(" ").write("there").shortcut(Key::W).settle();
    window.shortcut(Key::Num6).sees("About pirates").fill("Search skills", "pirate").key(Key::Enter);
    window.sees("Remove: Read").sees("Remove: ahoy there");
}

#[test]
fn a_draft_from_another_process_is_shown_or_else_stays_a_version() {
    let mut window = with_prompt("Old");
    let key = SkillKey::Folder(window.world.home().join("skills").join("pirate").display().to_string());
    let (other, base) = (window.world.engine(), plenum_skills::stamp(&Skill::new(saved(&window))));
    let keep = |prompt| {
        let skill = Skill::new(format!("{HEAD}{prompt}"));
        call(&other, SkillCommand::KeepDraft { key: key.clone(), skill, base: base.clone() })
    };
    keep("Theirs");
    window.sees("+ Theirs");
    keep("Unseen");
    window.click("Prompt").fill("Text of Prompt", "Mine").write("!").sees("Draft saved");
    window.click("Versions").sees("Version 1").click("Version 1").sees("- Unseen");
    assert!(!window.shows("Version 2"));
}
