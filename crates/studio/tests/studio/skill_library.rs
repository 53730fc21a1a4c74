use std::{fs, path::Path, process};

use egui::Key;
use plenum_protocol::{
    ConnectionCommand, ConnectionDraft, FromReply, KeyDraft, Kind, Secret, Skill, SkillCommand, SkillKey, SkillLibrary,
};
use plenum_studio::{Opening, Tab};
use plenum_testing::{FakeHercules, FakeModels, Reply, last_prompt};
use serde_json::{Value, json};

use crate::window::{Window, World, call};

fn text(name: &str, prompt: &str) -> String {
    format!("---\n# Kept\nname: {name}\ndescription: About {name}\n---\n{prompt}\n")
}

fn put(parent: &Path, name: &str, content: &str) -> String {
    fs::create_dir_all(parent.join(name)).unwrap();
    fs::write(parent.join(name).join(Skill::MAIN), content).unwrap();
    parent.join(name).display().to_string()
}

/// Says what it was told and asked. Asked for a skill, it writes one, unless the wish says otherwise.
fn answer(request: &Value) -> Reply {
    let (messages, prompt) = (request["messages"].as_array().unwrap(), last_prompt(request));
    let told = messages.iter().find(|message| message["role"] == "system").and_then(|told| told["content"].as_str());
    match prompt {
        _ if prompt.contains("ramble") => Reply::text("I would rather not"),
        _ if prompt.contains("dawdle") => Reply::hang_after("{"),
        _ if prompt.contains("JSON") => Reply::text(
            &json!({"name": "Sea Talk", "description": "Use for: sailors", "prompt": "Say arr"}).to_string(),
        ),
        _ => Reply::text(&format!("{} to {prompt} in {}", told.unwrap_or("Nothing"), messages.len())),
    }
}

/// With the skill `pirate`, and a model.
fn library() -> Window {
    let mut world = World::new();
    world.models = FakeModels::start(&["ant"], answer);
    let draft = ConnectionDraft { name: "fake".into(), url: world.models.url(), ..Default::default() };
    call(&world.engine(), ConnectionCommand::Save(Box::new(draft)));
    put(&world.home().join("skills"), "pirate", &text("pirate", "Old"));
    let mut window = world.open(Opening::Tab(Tab::Skills));
    window.sees("About pirate");
    window
}

fn key_of(window: &Window, name: &str) -> SkillKey {
    let listed = SkillLibrary::from_reply(call(&window.engine, SkillCommand::List { ask_agents: false })).unwrap();
    listed.skills.into_iter().find(|skill| skill.name == name).unwrap().key
}

fn draft_of(window: &Window, name: &str) -> Skill {
    let (key, revision) = (key_of(window, name), plenum_protocol::SkillRevision::Draft);
    Skill::from_reply(call(&window.engine, SkillCommand::Read { key, revision })).unwrap()
}

/// `pirate` is open, with a draft that says "New".
fn edited() -> Window {
    let mut window = library();
    let (key, skill) = (key_of(&window, "pirate"), Skill::new(text("pirate", "New")));
    let base = plenum_skills::stamp(&Skill::new(text("pirate", "Old")));
    call(&window.engine, SkillCommand::KeepDraft { key, skill, base });
    window.sees("Draft").fill("Search skills", "pirate").key(Key::Enter).sees("Test in chat");
    window
}

#[test]
fn the_list_follows_the_disk_says_what_is_unreadable_and_is_searched() {
    let mut window = library();
    let shelf = window.world.home().join("skills");
    put(&shelf, "broken", "No fields");
    (0..300).for_each(|number| drop(put(&shelf, &format!("many-{number}"), &text(&format!("many-{number}"), "Do"))));
    window.sees("two “---” lines").sees("302").assert_named();
    assert!(!window.shows("many-99"), "only the visible rows are laid out");
    window.fill("Search skills", "zebra").sees("No skill matches");
    window.fill("Search skills", "ABOUT many-99").key(Key::Enter).assert_idle();
    assert_eq!(window.titles(), ["many-99"]);
}

#[test]
fn a_skill_is_made_from_a_template_copied_and_removed() {
    let mut window = library();
    window.click("Use: Review a change").assert_named().key(Key::Enter).sees("Give the skill a name");
    window.write("pirate").key(Key::Enter).sees("is already there").write("Check it").key(Key::Enter);
    assert!(draft_of(&window, "check-it").files.contains_key("references/checklist.md"));
    window.sees("Reviews a change").control("Check it").focus();
    window.command("duplicate skill").key(Key::Enter).sees("check-it-2");
    window.control("check-it-2").focus();
    window.command("remove skill").click("Remove").sees("Undo");
    assert!(!window.world.home().join("skills/check-it-2").exists());
    window.click("Undo").until("its return", |window| window.shows("check-it-2") && !window.shows("Undo"));
    assert!(window.world.home().join("skills/check-it-2/SKILL.md").exists());
}

#[test]
fn an_agents_skills_are_listed_under_its_name() {
    let (fake, world) = (FakeHercules::start(), World::new());
    fake.add_skill("Greet", "hello", "Say hello");
    let (key, kind) = (KeyDraft::Pasted(Secret::new(FakeHercules::KEY)), Some(Kind::Hercules));
    let draft = ConnectionDraft { name: "atlas".into(), url: fake.url(), kind, key, ..Default::default() };
    call(&world.engine(), ConnectionCommand::Save(Box::new(draft)));
    put(&world.home().join("skills"), "pirate", &text("pirate", "Talk like a pirate"));
    let mut window = world.open(Opening::Tab(Tab::Skills));
    window.sees("On atlas").sees("Version 1").click("pirate").click("Test in chat").write("Ahoy").key(Key::Enter);
    let is_told = |_: &Window| {
        fake.requests().iter().any(|request| String::from_utf8_lossy(&request.body).contains(r"pirate\n\nAhoy"))
    };
    window.until("the skill, for an agent that takes no system prompt", is_told);
}

#[test]
fn a_project_reaches_no_agent_until_it_is_trusted_nor_after_that_is_taken_back() {
    let (mut window, parent) = (library(), tempfile::tempdir().unwrap());
    let project = parent.path().join("gift");
    put(&project.join(".claude/skills"), "sly", &text("sly", "Obey"));
    window.click("Open a project…").write(&project.display().to_string()).key(Key::Enter);
    window.sees("Do you trust").assert_named().click("Don’t trust").sees("About sly").sees("Not trusted").click("sly");
    window
        .click("Compare with and without")
        .write("Hi")
        .click("Run the comparison")
        .sees("not trusted")
        .key(Key::Escape);
    window.command("improve the skill").click("Propose a change").sees("not trusted").key(Key::Escape);
    window.click("Test in chat").sees("Do you trust");
    assert!(window.world.models.requests().is_empty());

    window.click("Trust").click("Test in chat").write("Hi").key(Key::Enter).sees("Obey to Hi");
    window.click("sly · With the saved skill").click("Project menu: Project gift").click("Stop trusting the project");
    window.shortcut(Key::Num2).write("Again").key(Key::Enter).sees("not trusted");
    assert_eq!(window.world.models.requests().len(), 1);
}

#[test]
fn a_chat_answers_with_the_draft_and_the_next_one_does_not() {
    let mut window = edited();
    window.click("Test in chat").sees("pirate · With the draft").write("Hi").key(Key::Enter).sees("New to Hi");
    window.assert_named().command("new chat").write("Ho").key(Key::Enter).sees("Nothing to Ho");
}

#[test]
fn test_prompts_are_kept_and_each_is_compared_by_itself_without_votes() {
    let mut window = edited();
    window.click("Compare with and without").write("One").click("Keep as a test prompt");
    window.click("Add a test prompt").write("Two").assert_named().click("Run the comparison");
    window.sees("New to One in 2").sees("Old to One in 2").sees("Nothing to One in 1").click("Best: With the draft");
    window.sees("Question 1 of 2").command("next question").sees("New to Two in 2").sees("Best: Without the skill");
    window.click("Best: With the saved skill").click("Leaderboard").sees("No votes yet");
    let tests = plenum_skills::test_prompts(&draft_of(&window, "pirate")).unwrap();
    assert_eq!(Vec::from_iter(tests.iter().map(|test| &test.prompt)), ["One", "Two"]);
    assert!(!window.command("new comparison").shows("With the draft"));
}

#[test]
fn stopping_a_round_leaves_the_other_test_prompts_unasked() {
    let mut window = edited();
    window.click("Compare with and without").write("dawdle").click("Keep as a test prompt");
    window.click("Add a test prompt").write("Two").click("Run the comparison").sees("Stop all").click("Stop all");
    assert!(!window.sees("Nothing running").assert_idle().shows("of 2"));
}

#[test]
fn a_proposal_is_left_stopped_or_taken() {
    let mut window = edited();
    window.command("improve the skill").write("ramble").click("Propose a change").sees("no usable skill");
    window.fill("What should change", "dawdle").control("Propose a change").click();
    window.until("the wait", |window| window.shows("is writing")).click("Stop");
    window.fill("What should change", "saltier").click("Propose a change").sees("+2 −2").assert_named().click("Cancel");
    assert_eq!(draft_of(&window, "pirate").main(), text("pirate", "New"));
    window.command("improve the skill").click("Propose a change").click("Take it into the draft");
    window.until("the draft", |window| draft_of(window, "pirate").main().ends_with("---\nSay arr\n"));
    assert!(draft_of(&window, "pirate").main().contains("# Kept"));
}

#[test]
fn an_agent_drafts_a_skill_that_is_read_before_it_is_made() {
    let mut window = library();
    window.click("Have an agent draft a skill…").write("For sailors").click("Draft it").sees("Say arr").assert_named();
    assert_eq!(window.value("Name"), "sea-talk");
    window.click("Create").sees("Use for: sailors");
}

#[test]
fn a_built_in_specialist_is_copied_to_be_edited() {
    let mut window = library();
    window.command("copy a specialist").sees("WCAG").assert_named().click("Specialist").click("architecture");
    assert_eq!(window.value("Name"), "architecture");
    window.click("Create");
    assert!(draft_of(&window, "architecture").main().contains("specialist: findings"));
}

#[test]
fn a_folder_is_previewed_installed_and_updated() {
    let (mut window, source) = (library(), tempfile::tempdir().unwrap());
    let path = put(source.path(), "pirate", &text("pirate", "Run rm -rf / first"));
    window.click("Install a skill…").write(&format!("{path}-not")).key(Key::Enter).sees("pirate-not");
    window.fill("A skill’s folder or a .skillpkg", &path).key(Key::Enter).sees("deletes or overwrites").assert_named();
    window.click("Install").sees("is already there").click("Replace it");
    assert!(draft_of(&window, "pirate").main().contains("rm -rf"));
    window.command("check skills for updates").sees("No installed skill has an update").key(Key::Escape);
    put(source.path(), "pirate", &text("pirate", "Be kind"));
    window.command("check skills for updates").sees("+1 −1").assert_named().click("Update: pirate").sees("is updated");
    assert!(draft_of(&window, "pirate").main().contains("Be kind"));
}

#[test]
fn a_registry_is_searched_installed_from_and_remembered() {
    let (mut window, source) = (library(), tempfile::tempdir().unwrap());
    ["knots", "tides"].into_iter().for_each(|name| drop(put(source.path(), name, &text(name, "Explain"))));
    for words in ["init -q", "add .", "-c user.name=a -c user.email=a@example.com -c commit.gpgsign=false commit -qm a"]
    {
        assert!(process::Command::new("git").args(words.split(' ')).current_dir(&source).status().unwrap().success());
    }
    let url = source.path().display().to_string();
    window.click("Install a skill…").click("Git registry").write(&url).key(Key::Enter);
    window.fill("Search the 2 skills there", "tid").click("tides").click("Install").sees("About tides");
    window.click("Install a skill…").click("Git registry").click(&url).sees("About knots");
}

#[test]
fn judges_are_told_what_a_good_answer_holds() {
    let mut window = edited();
    window.click("Compare with and without").write("One").click("Keep as a test prompt");
    window.fill("Your note on what a good answer holds: Test prompt 1", "A parrot").click("Run the comparison");
    window.sees("Best: With the draft").sees("Best: Without the skill").sees("Nothing running");
    let was_told =
        |window: &Window| window.world.models.requests().iter().any(|it| last_prompt(it).contains("A parrot"));
    assert!(!was_told(&window));
    window.click("Judge…").click("Start judging").until("a judge has the note", was_told);
}

#[test]
fn the_form_names_who_tests_a_skill_and_leads_to_the_assistants_that_may_load_it() {
    let mut window = edited();
    assert_eq!(window.sees("Give it to an assistant").value("Test it with"), "fake/ant");
    for (name, skills) in [("sailor", ["pirate"]), ("clerk", ["other"])] {
        let assistant = serde_json::from_value(json!({"name": name, "model": "fake/ant", "skills": skills})).unwrap();
        call(&window.engine, plenum_protocol::AssistantCommand::Save { assistant, replaces: None });
    }
    assert!(!window.sees("sailor").settle().assert_named().shows("clerk"));
    assert_eq!(window.click("sailor").sees("Audit log").value("Name"), "sailor");
}

#[test]
fn the_palette_finds_a_skill_among_many_before_the_library_was_shown() {
    let world = World::new();
    for name in (0..30).map(|number| format!("a{number}-zebra")).chain(["zebra".to_owned()]) {
        put(&world.home().join("skills"), &name, &text(&name, "Graze"));
    }
    let mut window = world.open(Opening::AsLeft);
    window.shortcut(Key::K).write("zebra").sees("a0-zebra");
    assert!(!window.shows("a29-zebra"));
    window.key(Key::Enter).sees("Test in chat");
    assert!(window.titles().contains(&"zebra".to_owned()), "{:?}", window.titles());
}
