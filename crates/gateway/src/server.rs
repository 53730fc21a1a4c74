//! Listening, and stopping without cutting requests short.

mod connection;
mod tls;

use std::{
    net::SocketAddr,
    num::NonZero,
    sync::Arc,
    thread::{self, JoinHandle},
    time::Duration,
};

use axum::Router;
use plenum_agents::scan::Announcement;
use plenum_engine::Engine;
use plenum_protocol::{AccessProblem, Command, FromReply, Problem};
use tokio::{net::TcpSocket, runtime::Handle};
use tokio_rustls::TlsAcceptor;

use crate::{Gateway, Options, routes};

const MAX_WORKERS: usize = 4;
const BACKLOG: u32 = 4096;
const SPARE_FILES: u64 = 1024;

/// Dropping it drains it.
pub struct Server {
    gateway: Gateway,
    runtime: Handle,
    thread: Option<JoinHandle<()>>,
    announcement: Option<Announcement>,
    _exposure: plenum_engine::Exposure,
}

impl Server {
    /// The port takes connections once this returns.
    pub fn start(engine: Arc<Engine>, mut options: Options) -> Result<Self, Problem> {
        let address = options.listen.to_string();
        if options.certificate.is_none() && !options.allow_plain_http && !options.listen.ip().is_loopback() {
            return Err(AccessProblem::PlainBeyondLoopback { address }.into());
        }
        let tls = options.certificate.as_ref().map(tls::acceptor).transpose()?;
        // Each connection may need another to the agent's server.
        plenum_platform::allow_open_files(options.max_connections as u64 * 2 + SPARE_FILES);
        let start = move || {
            let workers = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_WORKERS);
            let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(workers).enable_all().build()?;
            let entered = runtime.enter();
            let listener = bind(options.listen)?;
            options.listen = listener.local_addr()?;
            let _exposure = engine.expose(Some(options.listen));
            let gateway = Gateway::new(engine, options);
            let serving = accept(gateway.clone(), routes::router(&gateway), listener, tls);
            drop(entered);
            tracing::info!(address = %gateway.options.listen, "the gateway is listening");
            let handle = runtime.handle().clone();
            let thread = thread::spawn(move || {
                runtime.block_on(serving);
                runtime.shutdown_timeout(Duration::from_secs(1));
            });
            std::io::Result::Ok(Self { gateway, runtime: handle, thread: Some(thread), announcement: None, _exposure })
        };
        let mut server = start().map_err(|error| AccessProblem::CannotListen { address, detail: error.to_string() })?;
        server.announcement = crate::hercules::announce(&server.gateway.options)?;
        Ok(server)
    }

    pub fn address(&self) -> SocketAddr {
        self.gateway.options.listen
    }

    pub fn url(&self) -> String {
        self.gateway.base_url(&Default::default())
    }

    /// Asks the engine as its owner, and waits.
    pub fn request<T: FromReply>(&self, command: impl Into<Command>) -> Result<T, Problem> {
        self.runtime.block_on(self.gateway.request(command))
    }

    pub fn gateway(&self) -> &Gateway {
        &self.gateway
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.announcement = None;
        self.gateway.drain();
        // A panic there has been reported already.
        self.thread.take().map(JoinHandle::join);
    }
}

fn bind(address: SocketAddr) -> std::io::Result<tokio::net::TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    // On Windows this would let two programs share the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

async fn accept(gateway: Gateway, router: Router, listener: tokio::net::TcpListener, tls: Option<TlsAcceptor>) {
    let accepting = async {
        loop {
            match listener.accept().await {
                Ok((stream, peer)) => {
                    tokio::spawn(connection::serve(gateway.clone(), router.clone(), stream, peer, tls.clone()));
                }
                Err(error) => {
                    // Out of file descriptors, most likely.
                    tracing::warn!(%error, "a connection could not be accepted");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
    };
    tokio::select! {
        () = accepting => {}
        () = gateway.draining() => drop(listener),
    }
    tracing::info!(connections = gateway.open_connections(), "the gateway is draining");
    let all_left = gateway.seats.acquire_many(gateway.options.max_connections as u32);
    if tokio::time::timeout(gateway.options.drain, all_left).await.is_err() {
        tracing::warn!(connections = gateway.open_connections(), "requests outlasted the drain");
    }
}
