//! Scanning other computers. It runs only when asked, and what it finds is not stored.

use std::time::Instant;

use futures::{
    StreamExt,
    channel::oneshot,
    stream::{self, BoxStream},
};
use plenum_agents::scan;
use plenum_protocol::{Problem, ScanEvent, Server};

use crate::core::{Core, Handle, Response, later};

/// Progress is told in at most this many steps.
const STEPS: usize = 50;

/// Dropping it ends the scan.
pub type Stop = oneshot::Sender<()>;

pub fn start(core: &mut Core, hosts: Option<String>, ports: Option<String>, mdns: bool) -> Result<Response, Problem> {
    let ports = scan::parse_ports(&ports.map_or_else(|| super::last(core).map(|last| last.ports), Ok)?)?;
    let targets = hosts.as_deref().map(scan::parse_hosts).transpose()?.unwrap_or_default();
    let ((stop, stopped), handle) = (oneshot::channel(), core.handle.clone());
    core.scan.network = Some(stop);
    later(async move {
        let (began, total) = (Instant::now(), targets.len());
        let of_hosts = scan::on_hosts(targets, ports).await?;
        let announced = if mdns { scan::announced()? } else { stream::empty().boxed() };
        let found = stream::select(with_progress(of_hosts, total, handle.clone()), announced);
        let servers = gather(found.take_until(stopped).boxed(), &handle).await;
        Ok(super::concluded(servers, began))
    })
}

fn with_progress(hosts: BoxStream<'static, Vec<Server>>, total: usize, handle: Handle) -> BoxStream<'static, Server> {
    let tell = move |(servers, done): (Vec<Server>, usize)| {
        if done.is_multiple_of(total.div_ceil(STEPS)) || done == total {
            handle.post(move |core| core.clients.emit(ScanEvent::NetworkProgress { done, total }));
        }
        stream::iter(servers)
    };
    hosts.zip(stream::iter(1..)).flat_map(tell).boxed()
}

async fn gather(mut found: BoxStream<'static, Server>, handle: &Handle) -> Vec<Server> {
    let mut servers: Vec<Server> = Vec::new();
    while let Some(server) = found.next().await {
        if servers.iter().all(|known| known.url != server.url) {
            servers.extend(super::tell(handle, server, ScanEvent::FoundOnNetwork).await);
        }
    }
    servers
}
