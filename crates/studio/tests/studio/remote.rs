//! Driving a gateway's engine, and hosting one.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicUsize, Ordering},
};

use egui::Key;
use egui_kittest::kittest::NodeT;
use plenum_engine::{Engine, GatewayKeys};
use plenum_protocol::*;
use plenum_studio::{Gateways, Opening};

use crate::window::{Window, World, call};

const TAKEN_PORT: u16 = 9;

/// A gateway with no network before it. Its keys are named for their roles.
#[derive(Default)]
pub struct FakeGateway {
    engine: Mutex<Option<(Engine, World)>>,
    /// That of the latest link, for news of the link itself.
    sink: Mutex<Option<Arc<EventSink>>>,
    is_down: Arc<Mutex<bool>>,
    hosted: Arc<AtomicUsize>,
}

pub struct Lent(pub Arc<FakeGateway>, pub GatewayKeys);

/// While it is down, nothing passes either way.
struct LossyLink(Box<dyn Link>, Arc<Mutex<bool>>);

impl Link for LossyLink {
    fn send(&self, request: Request) {
        // No test scans this computer.
        if !*self.1.lock().unwrap() && !matches!(request.command, Command::Scan(ScanCommand::Start { .. })) {
            self.0.send(request);
        }
    }
}

struct Hosted(Arc<AtomicUsize>);

impl Drop for Hosted {
    fn drop(&mut self) {
        self.0.store(0, Ordering::SeqCst);
    }
}

impl Gateways for Lent {
    fn connect(&self, known: &KnownGateway, sink: EventSink) -> Result<Box<dyn Link>, Problem> {
        let (Self(gateway, keys), sink) = (self, Arc::new(sink));
        let role = match keys.read(known)?.expose() {
            "system" => Role::System,
            "contribute" => Role::Contribute,
            _ => return Err(AccessProblem::WrongKey.into()),
        };
        sink(Event::Link(connected(role)));
        *gateway.sink.lock().unwrap() = Some(sink.clone());
        let is_down = gateway.is_down.clone();
        let events = Box::new(move |event| _ = (!*is_down.lock().unwrap()).then(|| sink(event)));
        Ok(Box::new(LossyLink(gateway.with(|engine| engine.connect(role, events)), gateway.is_down.clone())))
    }

    fn host(&self, port: u16) -> Result<Box<dyn Send>, Problem> {
        if port == TAKEN_PORT {
            return Err(AccessProblem::CannotListen { address: port.to_string(), detail: "in use".into() }.into());
        }
        self.0.hosted.store(port.into(), Ordering::SeqCst);
        Ok(Box::new(Hosted(self.0.hosted.clone())))
    }
}

fn connected(role: Role) -> LinkEvent {
    let (version, key_name, instance, after) = Default::default();
    LinkEvent::Connected(Greeting { version, key_name, role, instance, after })
}

impl FakeGateway {
    fn with<T>(&self, work: impl FnOnce(&Engine) -> T) -> T {
        let start = || {
            let world = World::connected();
            (world.engine(), world)
        };
        work(&self.engine.lock().unwrap().get_or_insert_with(start).0)
    }

    fn set_down(&self, is_down: bool) {
        *self.is_down.lock().unwrap() = is_down;
        let news = if is_down {
            vec![LinkEvent::Lost(Problem::Ended)]
        } else {
            vec![connected(Role::System), LinkEvent::Outdated]
        };
        let sink = self.sink.lock().unwrap().clone().expect("a link");
        news.into_iter().for_each(|news| sink(Event::Link(news)));
    }
}

impl Window {
    fn add_gateway(&mut self, key: &str) -> &mut Self {
        self.command("Engines and gateways").click("Add gateway…");
        self.fill("Address", "gateway.test:8421").fill("Key", key).fill("Name", "box").click("Connect")
    }

    fn switch_to(&mut self, name: &str) -> &mut Self {
        self.command("Engines and gateways").click(&format!("Use: {name}")).sees(&format!("Engine: {name}")).settle()
    }

    fn on_gateway() -> Self {
        let mut window = World::connected().open(Opening::Chat { agent: Some("fake/ant".into()) });
        window.fill("Message", "Typed at home").add_gateway("system").sees("Engine: box").sees("6 agents");
        window
    }
}

fn titles(engine: &Engine) -> Vec<String> {
    let listed = call(engine, HistoryCommand::List { archived: false, after: None, limit: 10 });
    let page = Page::<Outline>::from_reply(listed).expect("outlines");
    page.items.into_iter().map(|outline| outline.title).collect()
}

#[test]
fn each_engine_keeps_its_own_work_and_drafts_and_the_choice_outlasts_a_restart() {
    let mut window = Window::on_gateway();
    window
        .command("New chat")
        .fill("Message", "Far away")
        .key(Key::Enter)
        .sees("heard Far away")
        .fill("Message", "Typed there");
    assert_eq!(window.world.gateway.with(titles), ["Far away"]);
    assert!(titles(&window.engine).is_empty());

    window.switch_to("Local engine").press(egui::Modifiers::COMMAND, Key::W).sees("Typed at home");
    assert!(!window.shows("Far away"));
    window.switch_to("box").sees("Far away");
    let mut window = window.restart();
    window.sees("Engine: box").shortcut(Key::W).sees("Typed there").assert_named().assert_idle();
}

#[test]
fn settings_stay_on_their_page_through_a_switch() {
    Window::on_gateway().switch_to("Local engine").sees("Use: box").switch_to("box").sees("Use: Local engine");
}

#[test]
fn a_key_that_will_not_do_leaves_the_local_engine_in_use() {
    let mut window = Window::fresh();
    window.add_gateway("contribute").sees("needs one with the system role").assert_named();
    window.click("Edit…: box").fill("Key", "wrong").click("Connect").sees("revoked");
    assert!(window.shows("Engine: Local engine"));

    // The saved key is not sent to another address.
    window
        .click("Edit…: box")
        .fill("Address", "other.test")
        .click("Connect")
        .sees("address and a key")
        .key(Key::Escape);
    window.click("Remove…: box").click("Remove").until("its removal", |window| !window.shows("Use: box"));
}

#[test]
fn it_catches_up_after_a_dropped_link_and_keeps_the_draft() {
    let mut window = Window::on_gateway();
    window.command("New chat").fill("Message", "First").key(Key::Enter).sees("heard First");
    let gateway = window.world.gateway.clone();
    gateway.set_down(true);
    window.sees("The link to box dropped").fill("Message", "Half a thought");
    gateway.with(|engine| {
        let listed = call(engine, HistoryCommand::List { archived: false, after: None, limit: 1 });
        let id = Page::<Outline>::from_reply(listed).expect("outlines").items[0].id;
        call(engine, HistoryCommand::Rename { id, title: "Renamed meanwhile".into() });
    });
    gateway.set_down(false);
    window.until("the new title", |window| window.titles().contains(&"Renamed meanwhile".into()));
    assert!(!window.shows("dropped"));
    assert_eq!(window.value("Message"), "Half a thought");
}

#[test]
fn a_catch_up_leaves_the_cursor_in_an_assistants_form() {
    let mut window = Window::on_gateway();
    window.command("New assistant").sees("Not saved yet").fill("Name", "coder").fill("Instructions", "Be");
    window.world.gateway.set_down(false);
    window.settle().write(" brief");
    assert_eq!([window.value("Name"), window.value("Instructions")], ["coder", "Be brief"]);
}

#[test]
fn a_catch_up_leaves_an_evaluation_and_a_journal_open() {
    let folder = tempfile::tempdir().unwrap();
    let quiz = folder.path().join("quiz.txt");
    std::fs::write(&quiz, "One\n").unwrap();
    let mut window = Window::on_gateway();
    let gateway = window.world.gateway.clone();
    window.command("New chat").fill("Message", "First").key(Key::Enter).sees("heard First");
    window.command("activity").click("Journal: First").until("it", |window| !window.shows("Set limit"));
    gateway.set_down(false);
    assert!(!window.settle().sees("First").shows("Set limit"));

    window.command("New evaluation").fill("Prompt file", &quiz.display().to_string()).sees("1 prompt");
    window.click("Start").sees("1. One");
    gateway.set_down(false);
    window.settle().sees("1. One");
}

#[test]
fn a_skill_that_is_typed_while_the_link_is_down_outlasts_the_window() {
    let mut window = Window::on_gateway();
    window.command("New skill").write("notes").key(Key::Enter).sees("No differences");
    let gateway = window.world.gateway.clone();
    gateway.set_down(true);
    window.sees("dropped").fill("When to use it", "While").write(" it is").write(" down");
    let is_kept =
        |window: &Window| format!("{:?}", call(&window.engine, SettingsCommand::Preferences)).contains("is down");
    window.until("a copy on this computer", is_kept);
    *gateway.is_down.lock().unwrap() = false;
    assert_eq!(window.restart().sees("Draft saved").value("When to use it"), "While it is down");
}

#[test]
fn the_mesh_is_still_watched_after_another_window_closes_its_own() {
    let mut window = Window::on_gateway();
    let gateway = window.world.gateway.clone();
    window.command("Mesh").sees("ant · Model · fake");
    gateway.with(|engine| call(engine, MeshCommand::Watch { on: false }));
    window.settle();
    gateway.with(|engine| call(engine, ConnectionCommand::Remove { name: "fake".into() }));
    window.sees("Nothing is connected yet");
}

#[test]
fn the_gateways_computer_is_not_called_this_one() {
    let mut window = Window::on_gateway();
    window.command("Host a gateway").sees("The keys below do not open it");
    window.click("Models").sees("run on the gateway");
    window.switch_to("Local engine").click("Models").sees("run on this computer");
}

#[test]
fn a_skill_is_sent_from_this_computer_and_folders_are_said_to_be_the_gateways() {
    let folder = tempfile::tempdir().unwrap();
    let main = folder.path().join("download.md");
    std::fs::write(&main, "---\nname: sent\ndescription: Use when testing a gateway.\n---\nBe brief.\n").unwrap();
    let mut window = Window::on_gateway();
    window.command("Install skill").write(&main.display().to_string()).key(Key::Enter).sees("Use when testing");
    window.click("Install").until("its tab", |window| window.titles().contains(&"sent".into()));
    let library = window.world.gateway.with(|engine| call(engine, SkillCommand::List { ask_agents: false }));
    assert_eq!(SkillLibrary::from_reply(library).expect("a library").skills.len(), 1);

    window.command("Open project").sees("A full path on the gateway box");
    assert!(!window.shows("Choose folder"));
}

#[test]
fn one_switch_hosts_a_gateway_until_it_is_turned_off() {
    let switch = "Host a gateway on this computer";
    let mut window = Window::fresh();
    window.command("Host a gateway").fill("Port", "9").click(switch).sees("in use");
    window.fill("Port", "none").click(switch).sees("A port is a number");
    window.fill("Port", "8500").click(switch).sees("Hosting at 127.0.0.1:8500");
    let mut window = window.restart();
    window.sees("Hosting at").assert_named().assert_idle().click("Hosting at 127.0.0.1:8500").click(switch);
    window.until("its end", |window| window.world.gateway.hosted.load(Ordering::SeqCst) == 0);
}

#[test]
fn a_key_is_shown_once_then_limited_and_revoked() {
    let mut window = Window::fresh();
    window.command("Host a gateway").sees("No keys yet").click("New key…").fill("Name", "editor");
    window.fill("Requests a minute", "many").click("Create").sees("Requests a minute");
    window.fill("Requests a minute", "60").assert_named().click("Create").sees("cannot be shown again").click("Copy");
    let secret = window.clipboard.clone().expect("the key");
    call(&window.engine, KeyCommand::Identify { secret: Secret::new(&secret) });
    window.click("Close").sees("60 a minute");
    assert!(!window.shows(&secret));

    window.click("Edit…: editor").fill("Dollars a day", "2").click("Save").sees("a day");
    window.click("Remove…: editor").click("Remove").sees("No keys yet");
    window.click("Keep the journal of calls for").click("7 days");
    assert_eq!(call(&window.engine, CallsCommand::Retention), Retention { days: 7 }.into());
}

#[test]
fn a_key_is_made_by_keyboard_alone() {
    let mut window = World::connected().open(Opening::AsLeft);
    window.command("Host a gateway").sees("No keys yet").key(Key::Tab).has_keyboard("Port");
    window.key(Key::Tab).key(Key::Tab).has_keyboard("New key…");
    window.key(Key::Enter).write("editor").key(Key::Tab).key(Key::Tab).key(Key::Tab);
    let adder = window.nodes().find(|node| node.is_focused()).and_then(|node| node.accesskit_node().label()).unwrap();
    window.key(Key::Enter).write("bee").key(Key::Enter).sees("Remove fake/bee").has_keyboard(&adder);
    window.key(Key::Tab).key(Key::Tab).key(Key::Enter).sees("Copy").settle().has_keyboard("Copy").key(Key::Enter);
    window.sees("Copied");
}

#[test]
fn the_palette_switches_engines() {
    let mut window = Window::on_gateway();
    window.command("local engine").sees("Engine: Local engine").settle().command("use box").sees("Engine: box");
}
