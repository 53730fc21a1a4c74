//! The harness: a studio with no display, whose engine has a data folder and a model server of its own.

use std::{
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    time::{Duration, Instant},
};

use egui::{Event as Input, Key, Modifiers, OutputCommand, ViewportId, accesskit::Role};
use egui_kittest::{
    Harness, Node,
    kittest::{NodeT, Queryable, by},
};
use plenum_engine::{Config, Engine};
use plenum_protocol::{
    Command, ConnectionCommand, ConnectionDraft, Event, EventSink, Link, ModelCommand, Request, RequestId, ScanCommand,
};
use plenum_studio::{EngineLink, Opening, Studio};
use plenum_testing::{FakeModels, Reply, last_prompt};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tempfile::TempDir;

use crate::remote::{FakeGateway, Lent};

/// Only ends a test that would hang.
const PATIENCE: Duration = Duration::from_secs(30);

fn through_json<T: Serialize + DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).expect("it should serialise")).expect("it should read back")
}

struct TestLink {
    engine: Box<dyn Link>,
    own_port: u16,
    held_pulls: mpsc::Sender<Request>,
    unanswered: Arc<AtomicUsize>,
}

impl Link for TestLink {
    fn send(&self, mut request: Request) {
        if let Command::Scan(ScanCommand::Start { ports }) = &mut request.command {
            *ports = Some(self.own_port.to_string());
        }
        if let Command::Model(ModelCommand::Pull { .. }) = request.command {
            return self.held_pulls.send(through_json(&request)).expect("the window should be open");
        }
        self.unanswered.fetch_add(1, Ordering::SeqCst);
        self.engine.send(through_json(&request));
    }
}

/// `ant`, `bee` and `cat` repeat the question, `owl` reasons first, `slow` and the long, unlisted `endless` never end,
/// and `broken` fails.
fn answer(request: &Value) -> Reply {
    match request["model"].as_str().unwrap_or_default() {
        "owl" => Reply::reasoned("Weighing it up", "Hoot"),
        "slow" => Reply::hang_after("So far"),
        "endless" => Reply::hang_after(&(0..100).map(|number| format!("Paragraph {number}\n\n")).collect::<String>()),
        "broken" => Reply::error(400, "no credit"),
        model => Reply::text(&format!("{model} heard {}", last_prompt(request))),
    }
}

/// What outlasts a restart.
pub struct World {
    pub models: FakeModels,
    pub gateway: Arc<FakeGateway>,
    home: TempDir,
}

impl Drop for World {
    fn drop(&mut self) {
        // Tasks' worktrees lie beside the data folder.
        _ = std::fs::remove_dir_all(format!("{}-worktrees", self.home().display()));
    }
}

impl World {
    pub fn new() -> Self {
        let models = FakeModels::start(&["ant", "bee", "cat", "owl", "slow", "broken"], answer);
        Self { models, gateway: Arc::default(), home: TempDir::new().expect("a temporary folder") }
    }

    /// With the models connected as `fake`.
    pub fn connected() -> Self {
        let world = Self::new();
        let draft = ConnectionDraft { name: "fake".into(), url: world.models.url(), ..Default::default() };
        call(&world.engine(), ConnectionCommand::Save(Box::new(draft)));
        world
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn engine(&self) -> Engine {
        Engine::start(Config { home: Some(self.home().to_owned()), use_keyring: false, user_folder: None })
    }

    pub fn open(self, opening: Opening) -> Window {
        let (engine, unanswered) = (self.engine(), Arc::new(AtomicUsize::new(0)));
        let ((hold, held_pulls), mut kept_sink) = (mpsc::channel(), None);
        let link = EngineLink::connect(|sink| {
            let sink = Arc::clone(kept_sink.insert(Arc::new(sink)));
            let counter = Arc::clone(&unanswered);
            let sink = Box::new(move |event: Event| {
                sink(through_json(&event));
                if matches!(event, Event::Reply { .. }) {
                    counter.fetch_sub(1, Ordering::SeqCst);
                }
            });
            let engine = engine.connect(plenum_protocol::Role::System, sink);
            Box::new(TestLink {
                engine,
                own_port: self.models.port(),
                held_pulls: hold,
                unanswered: Arc::clone(&unanswered),
            })
        });
        let mut attached = false;
        let frame = move |ui: &mut egui::Ui, studio: &mut Studio| {
            // Fonts take effect from the frame after they are set.
            if std::mem::replace(&mut attached, true) {
                studio.take_events(ui.ctx());
                studio.show(ui);
            } else {
                studio.attach(ui.ctx());
            }
        };
        let builder = Harness::builder().with_size([1440.0, 900.0]).with_os(egui::os::OperatingSystem::Nix);
        let gateways = Arc::new(Lent(self.gateway.clone(), engine.gateway_keys()));
        let harness = builder.build_ui_state(frame, Studio::new(link, gateways, opening, Vec::new()));
        let sink = kept_sink.expect("the link should have connected");
        let mut window =
            Window { harness, engine, world: self, unanswered, held_pulls, sink, clipboard: None, has_quit: false };
        window.settle();
        window
    }
}

/// For a key that shares its frame with other input.
pub fn key_event(modifiers: Modifiers, key: Key) -> Input {
    Input::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }
}

/// Sends `command` as another client would.
pub fn call(engine: &Engine, command: impl Into<Command>) -> plenum_protocol::Reply {
    let (sender, replies) = mpsc::channel();
    let sink = Box::new(move |event| {
        if let Event::Reply { result, .. } = event {
            sender.send(result).expect("the caller should be waiting");
        }
    });
    let link = engine.connect(plenum_protocol::Role::System, sink);
    link.send(Request { id: RequestId(1), command: command.into() });
    replies.recv_timeout(PATIENCE).expect("a reply").expect("the command should succeed")
}

/// Each step returns once the engine has replied to all that it caused. Streams are awaited with [`Self::sees`].
pub struct Window {
    pub harness: Harness<'static, Studio>,
    pub engine: Engine,
    pub world: World,
    pub clipboard: Option<String>,
    pub has_quit: bool,
    /// They never reach the engine, so that no test downloads.
    pub held_pulls: mpsc::Receiver<Request>,
    /// Takes events as if from the engine.
    pub sink: Arc<EventSink>,
    unanswered: Arc<AtomicUsize>,
}

impl Window {
    /// A first start.
    pub fn fresh() -> Self {
        World::new().open(Opening::AsLeft)
    }

    /// An unasked comparison of these models.
    pub fn comparing(models: &[&str]) -> Self {
        let agents = models.iter().map(|model| format!("fake/{model}").as_str().into()).collect();
        World::connected().open(Opening::Compare { agents, prompt: None })
    }

    /// `ant` and `bee` have answered "Why".
    pub fn answered() -> Self {
        let mut window = Self::comparing(&["ant", "bee"]);
        window.ask("Why").sees("Best: fake/ant").sees("Best: fake/bee");
        window
    }

    pub fn restart(self) -> Self {
        let Self { harness, engine, world, .. } = self;
        drop((harness, engine));
        world.open(Opening::AsLeft)
    }

    /// One frame, with all of `inputs` in it.
    fn frame(&mut self, inputs: Vec<Input>) {
        self.harness.input_mut().events.extend(inputs);
        self.harness.step();
        let root = self.harness.output().viewport_output.get(&ViewportId::ROOT);
        self.has_quit |= root.is_some_and(|root| root.commands.contains(&egui::ViewportCommand::Close));
        for command in &self.harness.output().platform_output.commands {
            if let OutputCommand::CopyText(text) = command {
                self.clipboard = Some(text.clone());
            }
        }
    }

    pub fn until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) -> &mut Self {
        let start = Instant::now();
        while !holds(self) {
            assert!(start.elapsed() < PATIENCE, "never came: {what}\nshown: {:?}", self.words());
            std::thread::sleep(Duration::from_millis(2));
            self.frame(Vec::new());
        }
        self
    }

    /// Runs until three frames in a row, enough to size and focus a dialog, have asked the engine nothing.
    pub fn settle(&mut self) -> &mut Self {
        let (start, mut quiet_frames) = (Instant::now(), 0);
        while quiet_frames < 3 {
            assert!(start.elapsed() < PATIENCE, "the studio keeps asking, or the engine does not reply");
            let waiting = self.unanswered.load(Ordering::SeqCst) > 0;
            quiet_frames = if waiting { 0 } else { quiet_frames + 1 };
            if waiting {
                std::thread::sleep(Duration::from_millis(1));
            } else {
                self.frame(Vec::new());
            }
        }
        self
    }

    pub fn input(&mut self, inputs: Vec<Input>) -> &mut Self {
        self.frame(inputs);
        self.settle()
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.harness.query_all(by())
    }

    /// Every name and text that a screen reader could read.
    pub fn words(&self) -> Vec<String> {
        self.nodes().flat_map(|node| [node.accesskit_node().label(), node.value()]).flatten().collect()
    }

    pub fn shows(&self, part: &str) -> bool {
        self.words().iter().any(|words| words.contains(part))
    }

    pub fn sees(&mut self, part: &str) -> &mut Self {
        self.until(part, |window| window.shows(part))
    }

    /// The control with this name. Of several, the last, which is the one in a dialog or menu.
    pub fn control(&self, name: &str) -> Node<'_> {
        let named = self.nodes().filter(|node| {
            let node = node.accesskit_node();
            node.role() != Role::Label && node.label().as_deref() == Some(name)
        });
        named.last().unwrap_or_else(|| panic!("no control is named {name:?}\nshown: {:?}", self.words()))
    }

    pub fn click(&mut self, name: &str) -> &mut Self {
        self.control(name).click();
        self.input(Vec::new())
    }

    pub fn has_keyboard(&mut self, name: &str) -> &mut Self {
        let focused = self.nodes().find(|node| node.is_focused()).and_then(|node| node.accesskit_node().label());
        assert_eq!(focused.as_deref(), Some(name));
        self
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) -> &mut Self {
        self.harness.key_press_modifiers(modifiers, key);
        self.input(Vec::new())
    }

    pub fn key(&mut self, key: Key) -> &mut Self {
        self.press(Modifiers::NONE, key)
    }

    pub fn shortcut(&mut self, key: Key) -> &mut Self {
        self.press(Modifiers::COMMAND, key)
    }

    /// Into whatever has the keyboard.
    pub fn write(&mut self, text: &str) -> &mut Self {
        self.input(vec![Input::Text(text.to_owned())])
    }

    /// Replaces what the field holds.
    pub fn fill(&mut self, name: &str, text: &str) -> &mut Self {
        self.control(name).focus();
        self.input(Vec::new()).shortcut(Key::A).write(text)
    }

    pub fn value(&self, name: &str) -> String {
        self.control(name).value().unwrap_or_default()
    }

    pub fn ask(&mut self, question: &str) -> &mut Self {
        self.fill("Question", question).key(Key::Enter)
    }

    /// Runs the palette's best match.
    pub fn command(&mut self, query: &str) -> &mut Self {
        self.shortcut(Key::K).write(query).key(Key::Enter)
    }

    pub fn resize(&mut self, width: f32, height: f32) -> &mut Self {
        self.harness.set_size(egui::vec2(width, height));
        self.settle()
    }

    /// Each tab's title and its left, top, right and bottom, from the top left.
    pub fn tabs(&self) -> Vec<(String, [i32; 4])> {
        let tab = |node: Node| {
            let rect = node.rect();
            let edges = [rect.left(), rect.top(), rect.right(), rect.bottom()].map(|edge| edge.round() as i32);
            (node.accesskit_node().label().unwrap_or_default(), edges)
        };
        let mut tabs: Vec<_> = self.harness.query_all_by_role(Role::Tab).map(tab).collect();
        tabs.sort_by_key(|(_, [left, top, ..])| (*top, *left));
        tabs
    }

    pub fn titles(&self) -> Vec<String> {
        self.tabs().into_iter().map(|(title, _)| title).collect()
    }

    /// Fails unless the window comes to ask for no frame at all. It outwaits toasts and tooltips by the frame clock.
    pub fn assert_idle(&mut self) -> &mut Self {
        let mut quiet_frames = 0;
        for _ in 0..60 {
            self.frame(Vec::new());
            let is_quiet = self.harness.output().viewport_output[&ViewportId::ROOT].repaint_delay == Duration::MAX;
            quiet_frames = if is_quiet { quiet_frames + 1 } else { 0 };
            if quiet_frames == 5 {
                return self;
            }
        }
        panic!("frames are still asked for by {:?}", self.harness.ctx.repaint_causes());
    }

    /// Fails if the keyboard can reach something that a screen reader cannot name.
    pub fn assert_named(&mut self) -> &mut Self {
        let unnamed = self.nodes().filter(|node| {
            let node = node.accesskit_node();
            let name = if node.role() == Role::Label { node.value() } else { node.label() };
            node.data().supports_action(egui::accesskit::Action::Focus) && name.is_none_or(|name| name.is_empty())
        });
        let unnamed: Vec<_> =
            unnamed.map(|node| (node.accesskit_node().role(), node.accesskit_node().raw_bounds())).collect();
        assert!(unnamed.is_empty(), "unnamed: {unnamed:?}");
        self
    }
}
