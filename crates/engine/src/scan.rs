//! Scanning for servers, and remembering the last scan.

mod network;

use std::{
    net::{SocketAddr, UdpSocket},
    time::Instant,
};

use futures::{
    FutureExt, StreamExt,
    future::{BoxFuture, Shared},
    stream::BoxStream,
};
use jiff::Timestamp;
use plenum_agents::scan;
use plenum_protocol::{Problem, Scan, ScanCommand, ScanEvent, Server};
use plenum_store::Section;
use url::Url;

use crate::{
    core::{Core, Handle, Response, later, now},
    saving,
};

#[derive(Default)]
pub struct Scanning {
    /// The full scan that is under way, which later requests join.
    local: Option<Shared<BoxFuture<'static, Result<Scan, Problem>>>>,
    network: Option<network::Stop>,
}

pub fn serve(core: &mut Core, command: ScanCommand) -> Result<Response, Problem> {
    match command {
        ScanCommand::Last => now(last(core)?),
        ScanCommand::Start { ports: Some(ports) } => {
            let (ports, handle) = (scan::parse_ports(&ports)?, core.handle.clone());
            core.clients.emit(ScanEvent::Started);
            later(async move {
                let found = probe(&handle, scan::only(ports)).await;
                handle.call(|core| finish(core, found)).await
            })
        }
        ScanCommand::Start { ports: None } => {
            let (ports, handle) = (scan::parse_ports(&last(core)?.ports)?, core.handle.clone());
            let running = core.scan.local.get_or_insert_with(|| {
                core.clients.emit(ScanEvent::Started);
                scan_everything(handle, ports).boxed().shared()
            });
            later(running.clone())
        }
        ScanCommand::Network { hosts, ports, mdns } => network::start(core, hosts, ports, mdns),
        ScanCommand::StopNetwork => {
            core.scan.network = None;
            now(())
        }
        ScanCommand::SetPorts { ports } => {
            ports.as_deref().map(scan::parse_ports).transpose()?;
            let stored = Scan { ports: ports.unwrap_or_default().trim().to_owned(), ..stored(core)? };
            store(core, &stored)?;
            now(last(core)?)
        }
    }
}

/// An empty list of ports stands for the usual one, which may grow with Plenum.
fn stored(core: &Core) -> Result<Scan, Problem> {
    Ok(core.store.values(Section::Scan)?.pop().unwrap_or_default())
}

fn store(core: &mut Core, scan: &Scan) -> Result<(), Problem> {
    core.store.set(Section::Scan, "last", Some(scan))
}

fn last(core: &Core) -> Result<Scan, Problem> {
    let mut stored = stored(core)?;
    stored.servers.retain(|server| is_other(core, server));
    let ports = if stored.ports.is_empty() { scan::USUAL_PORTS.to_owned() } else { stored.ports };
    // The offers are those of this process's environment, not of the one that scanned.
    Ok(Scan { ports, key_offers: scan::key_offers(), ..stored })
}

/// Whether it is not this engine's own gateway, which there is no use in connecting to.
fn is_other(core: &Core, server: &Server) -> bool {
    let host =
        Url::parse(&server.url).ok().and_then(|url| Some((url.host_str()?.to_owned(), url.port_or_known_default()?)));
    let found = host.and_then(|(host, port)| format!("{}:{port}", host.replace("localhost", "127.0.0.1")).parse().ok());
    let is_own = |own: SocketAddr, found: SocketAddr| {
        // Only an address of this machine can be bound.
        let is_here = || own.ip().is_unspecified() && UdpSocket::bind((found.ip(), 0)).is_ok();
        own.port() == found.port() && (own.ip() == found.ip() || is_here())
    };
    found.is_none_or(|found| !core.exposures.iter().filter_map(|beacon| beacon.address).any(|own| is_own(own, found)))
}

/// Tells clients of it, and returns it, unless it is this engine.
async fn tell(handle: &Handle, server: Server, event: fn(Server) -> ScanEvent) -> Option<Server> {
    let tell = move |core: &mut Core| {
        Ok(Some(server)
            .filter(|server| is_other(core, server))
            .inspect(|server| core.clients.emit(event(server.clone()))))
    };
    handle.call(tell).await.ok()?
}

async fn scan_everything(handle: Handle, ports: Vec<u16>) -> Result<Scan, Problem> {
    let (found, programs) = futures::join!(probe(&handle, scan::everything(ports)), plenum_agents::acp::installed());
    let found = Scan { programs, ..found };
    let remember_and_finish = |core: &mut Core| {
        core.scan.local = None;
        let remembered = stored(core).and_then(|Scan { ports, .. }| store(core, &Scan { ports, ..found.clone() }));
        saving::report(core, remembered);
        finish(core, found)
    };
    handle.call(remember_and_finish).await
}

async fn probe(handle: &Handle, servers: BoxStream<'static, Server>) -> Scan {
    let began = Instant::now();
    concluded(servers.filter_map(|server| tell(handle, server, ScanEvent::Found)).collect().await, began)
}

fn concluded(mut servers: Vec<Server>, began: Instant) -> Scan {
    servers.sort_by(|one, other| one.url.cmp(&other.url));
    let took_ms = began.elapsed().as_millis() as u64;
    Scan { servers, finished_at: Some(Timestamp::now()), took_ms, ..Scan::default() }
}

fn finish(core: &Core, found: Scan) -> Result<Scan, Problem> {
    let Scan { ports, key_offers, .. } = last(core)?;
    let scan = Scan { ports, key_offers, ..found };
    core.clients.emit(ScanEvent::Finished(scan.clone()));
    Ok(scan)
}
