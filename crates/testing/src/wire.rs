//! Just enough HTTP for a fake: a loopback listener, and one request a connection.

use std::{
    io::{self, BufRead, BufReader, Read},
    net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use serde_json::Value;

/// A request as it arrived.
#[derive(Clone, Debug)]
pub struct Received {
    pub method: String,
    /// Without the query, and still percent-encoded.
    pub path: String,
    pub query: Vec<(String, String)>,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Received {
    fn read(client: &TcpStream) -> io::Result<Self> {
        let mut reader = BufReader::new(client);
        let lines = reader.by_ref().lines().take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
        let head = lines.collect::<io::Result<Vec<_>>>()?;
        let mut words = head.first().ok_or(io::ErrorKind::UnexpectedEof)?.split(' ');
        let (method, target) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let fields = head.iter().skip(1).filter_map(|line| line.split_once(':'));
        let mut request = Self {
            method: method.to_owned(),
            path: path.to_owned(),
            query: url::form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
            headers: fields.map(|(name, value)| (name.to_owned(), value.trim().to_owned())).collect(),
            body: Vec::new(),
        };
        let length = request.header("content-length").map_or(Ok(0), str::parse).map_err(io::Error::other)?;
        request.body.resize(length, 0);
        reader.read_exact(&mut request.body)?;
        Ok(request)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        find(&self.headers, name)
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        find(&self.query, name)
    }

    /// Null when the body is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// The decoded parts of the path.
    pub fn segments(&self) -> Vec<String> {
        let parts = self.path.split('/').filter(|part| !part.is_empty());
        parts.map(|part| percent_encoding::percent_decode_str(part).decode_utf8_lossy().into_owned()).collect()
    }
}

fn find<'a>(pairs: &'a [(String, String)], wanted: &str) -> Option<&'a str> {
    pairs.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.as_str())
}

/// Serves each request on a thread of its own, and closes the port when dropped.
pub struct Listener {
    pub address: SocketAddr,
    /// The thread that accepts holds it too, as does each that serves.
    closed: Arc<AtomicBool>,
    accepting: Option<JoinHandle<()>>,
}

impl Listener {
    /// Port 0 takes a free one.
    pub fn start(port: u16, serve: impl Fn(Received, &TcpStream) -> io::Result<()> + Send + Sync + 'static) -> Self {
        Self::on((Ipv4Addr::LOCALHOST, port).into(), serve)
    }

    pub fn on(
        address: SocketAddr,
        serve: impl Fn(Received, &TcpStream) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind(address).expect("the port should be free");
        let address = listener.local_addr().expect("a listener should have an address");
        let (closed, serve) = (Arc::new(AtomicBool::new(false)), Arc::new(serve));
        let stop = Arc::clone(&closed);
        let accepting = thread::spawn(move || {
            for client in listener.incoming().flatten().take_while(|_| !stop.load(Ordering::SeqCst)) {
                let (serve, busy) = (Arc::clone(&serve), Arc::clone(&stop));
                // An error here is a client that left early, which tests do on purpose.
                thread::spawn(move || {
                    let _busy = busy;
                    client.set_nodelay(true)?;
                    serve(Received::read(&client)?, &client)
                });
            }
        });
        Self { address, closed, accepting: Some(accepting) }
    }

    pub(crate) fn settle(&self) {
        // Clients are accepted in order, so once this one is turned away all before it have their threads.
        let mut last = TcpStream::connect(self.address).expect("the fake server should listen");
        last.shutdown(Shutdown::Write).and_then(|()| last.read(&mut [0])).ok();
        while Arc::strong_count(&self.closed) > 2 {
            thread::sleep(Duration::from_millis(1));
        }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.closed.store(true, Ordering::SeqCst);
        // One more connection wakes the thread that waits in `accept`.
        if let (Ok(_), Some(accepting)) = (TcpStream::connect(self.address), self.accepting.take()) {
            accepting.join().expect("the fake server should stop");
        }
    }
}
