use std::{
    fs,
    io::Write,
    net::TcpListener,
    path::{Path, PathBuf},
    process::{Child, Command, Output, Stdio},
    thread,
    time::{Duration, Instant},
};

use plenum_testing::{FakeModels, Reply, last_prompt};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_plenum");

pub struct Plenum {
    pub scratch: TempDir,
    environment: Vec<(&'static str, String)>,
}

pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn was_killed(&self) -> bool {
        self.code.is_none()
    }

    #[track_caller]
    pub fn exited(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not one value: {}{}", self.stdout, self.stderr))
    }
}

/// A process that does not outlive its test.
pub struct Running(Option<Child>);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(Some(command.spawn().unwrap()))
    }

    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    pub fn signal(&mut self, name: &str) {
        let script = format!("kill -{name} {}", self.child().id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }

    /// Waits for that moment, and says whether the process is still there.
    #[track_caller]
    pub fn lives_until(&mut self, has_come: impl Fn() -> bool) -> bool {
        poll("the process", Duration::from_micros(200), || match self.child().try_wait().unwrap() {
            Some(_) => Some(false),
            None => has_come().then_some(true),
        })
    }

    pub fn finish(mut self) -> Finished {
        let Output { status, stdout, stderr } = self.0.take().unwrap().wait_with_output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Finished { code: status.code(), stdout, stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            child.kill().and_then(|()| child.wait()).unwrap();
        }
    }
}

impl Plenum {
    pub fn new() -> Self {
        let environment = vec![("DBUS_SESSION_BUS_ADDRESS", "unix:path=/none".to_owned())];
        Self { scratch: TempDir::new().unwrap(), environment }
    }

    pub fn set(&mut self, variable: &'static str, value: &str) {
        self.environment.push((variable, value.to_owned()));
    }

    pub fn home(&self) -> PathBuf {
        self.scratch.path().join("data")
    }

    /// `program`, with no display, keys or proxies but those that the test sets.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", self.scratch.path());
        command.env("PLENUM_HOME", self.home()).envs(self.environment.clone()).current_dir(&self.scratch);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn start(&self, arguments: &[&str]) -> Running {
        Running::start(self.command(BINARY).args(arguments))
    }

    /// The `script` has the command as its arguments.
    pub fn start_in_shell(&self, script: &str, arguments: &[&str]) -> Running {
        Running::start(self.command("sh").args(["-c", script, "sh", BINARY]).args(arguments))
    }

    pub fn run(&self, arguments: &[&str]) -> Finished {
        self.start(arguments).finish()
    }

    pub fn feed(&self, input: impl AsRef<[u8]>, arguments: &[&str]) -> Finished {
        let mut running = self.start(arguments);
        running.child().stdin.as_mut().unwrap().write_all(input.as_ref()).unwrap();
        running.finish()
    }

    /// The value of a command that succeeds.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--json"]].concat()).exited(0).json()
    }

    /// The value of a command that fails.
    #[track_caller]
    pub fn failure(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--json"]].concat()).exited(1).json()
    }

    /// Connects a fake server as the agent `name/m`.
    pub fn model(&self, name: &str, reply: impl Fn(&Value) -> Reply + Send + Sync + 'static) -> FakeModels {
        let server = FakeModels::start(&["m"], reply);
        self.json(&["agent", "add", name, &server.url()]);
        server
    }

    /// Writes `flow.json`, a workflow of these nodes in a row. They need no ids.
    pub fn write_chain(&self, nodes: &[Value]) {
        let mut nodes = [&[json!({"type": "start"})], nodes, &[json!({"type": "end"})]].concat();
        nodes.iter_mut().enumerate().for_each(|(number, node)| node["id"] = format!("n{number}").into());
        let edges = nodes.array_windows().map(|[from, to]| json!({"from": from["id"], "to": to["id"]}));
        let workflow = json!({"nodes": nodes, "edges": Value::from_iter(edges)});
        fs::write(self.scratch.path().join("flow.json"), workflow.to_string()).unwrap();
    }

    /// Waits until another process can see `text` in the newest run, and gives that run's id.
    pub fn wait_for_stored(&self, text: &str) -> String {
        wait_for("the text to be stored", || {
            let id = self.json(&["run", "list"])[0]["id"].as_str()?.to_owned();
            self.json(&["run", "show", &id])["answers"].to_string().contains(text).then_some(id)
        })
    }

    pub fn files_holding(&self, text: &str) -> Vec<PathBuf> {
        let holds = |file: &PathBuf| String::from_utf8_lossy(&fs::read(file).unwrap()).contains(text);
        files_in(self.scratch.path()).into_iter().filter(holds).collect()
    }
}

pub fn files_in(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        return fs::read_dir(path).into_iter().flatten().flatten().flat_map(|entry| files_in(&entry.path())).collect();
    }
    path.is_file().then(|| path.to_owned()).into_iter().collect()
}

pub fn echo(request: &Value) -> Reply {
    Reply::text(last_prompt(request))
}

/// The `field` of each item of a list.
pub fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| text(&item[field])).collect()
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

pub fn listener() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

#[track_caller]
pub fn wait_for<T>(what: &str, look: impl FnMut() -> Option<T>) -> T {
    poll(what, Duration::from_millis(30), look)
}

/// The limit only keeps a broken build from hanging; nothing is timed.
#[track_caller]
fn poll<T>(what: &str, pause: Duration, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        thread::sleep(pause);
    }
}
