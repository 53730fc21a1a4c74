//! Temporal's own development server, which `scripts/peer install temporal` fetches.

use std::{
    env, fs,
    net::TcpListener,
    path::PathBuf,
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use serde_json::Value;
use tempfile::TempDir;

const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/peer");
/// The development server sometimes ends as it starts.
const LAUNCHES: usize = 4;

pub struct TemporalServer {
    port: u16,
    folder: TempDir,
    process: Option<Child>,
}

impl TemporalServer {
    pub fn start() -> Self {
        assert!(env::var_os("PLENUM_ISOLATED").is_some(), "run the tests with peers under scripts/isolated");
        let launch = |_| {
            let port = TcpListener::bind("127.0.0.1:0").and_then(|free| free.local_addr()).expect("a port").port();
            let mut server = Self { port, folder: TempDir::new().expect("a folder"), process: None };
            server.launch().then_some(server)
        };
        (0..LAUNCHES).find_map(launch).expect("Temporal should start: try `scripts/peer install temporal`")
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    /// Kills it, and starts it again on the same database.
    pub fn restart(&mut self) {
        assert!((0..LAUNCHES).any(|_| self.launch()), "Temporal should start again");
    }

    /// Returns false if it ended before it answered.
    fn launch(&mut self) -> bool {
        self.kill();
        let mut start = Command::new(PEER);
        start
            .args(["start", "temporal", &self.port.to_string(), "--", "--db-filename"])
            .arg(self.folder.path().join("db"));
        start.args(["--sqlite-pragma", "journal_mode=wal", "--sqlite-pragma", "synchronous=off"]);
        start.env("PEER_STATE", self.folder.path()).stdout(Stdio::null());
        let log = self.folder.path().join("errors.log");
        start.stderr(fs::File::create(&log).expect("a log"));
        self.process = Some(start.spawn().expect("scripts/peer should start"));
        for _ in 0..600 {
            if let Some(status) = self.process.as_mut().and_then(|process| process.try_wait().ok()?) {
                self.process = None;
                eprintln!("Temporal ended with {status}: {}", fs::read_to_string(log).unwrap_or_default());
                return false;
            }
            if self.try_ask(&["workflow", "count"]).is_some() {
                return true;
            }
            thread::sleep(Duration::from_millis(200));
        }
        panic!("Temporal did not come up");
    }

    /// What a command of Temporal's own command line prints.
    #[track_caller]
    pub fn ask(&self, arguments: &[&str]) -> Value {
        self.try_ask(arguments).unwrap_or_else(|| panic!("`temporal {}` failed", arguments.join(" ")))
    }

    pub fn try_ask(&self, arguments: &[&str]) -> Option<Value> {
        let folder = Command::new(PEER).args(["path", "temporal"]).output().ok()?.stdout;
        let mut command = Command::new(PathBuf::from(String::from_utf8_lossy(&folder).trim()).join("bin/temporal"));
        command.env_clear().env("HOME", self.folder.path()).args(arguments);
        let output = command.args(["--address", &self.address(), "--output", "json"]).output().ok()?;
        output.status.success().then(|| serde_json::from_slice(&output.stdout).unwrap_or_default())
    }

    pub fn has_stored(&self, text: &str) -> bool {
        let mut files = fs::read_dir(self.folder.path()).expect("a folder").flatten();
        files.any(|file| fs::read(file.path()).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text)))
    }

    fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().and_then(|()| process.wait()).ok();
        }
    }
}

impl Drop for TemporalServer {
    fn drop(&mut self) {
        self.kill();
    }
}
