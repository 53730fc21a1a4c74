//! Finds servers on this machine, and on others when asked. A scan sends only GET requests, and never a key.

mod announce;
mod hosts;
mod network;

use std::{collections::HashSet, net::SocketAddr, time::Duration};

use futures::{
    StreamExt,
    future::{join_all, ready},
    stream::{self, BoxStream},
};
use plenum_platform::listening::{ListeningPort, listening_ports};
use plenum_protocol::{AgentProblem, ConnectionOptions, Credentials, KeyOffer, Kind, PRESETS, Proxy, Server, address};
use tokio::{net::TcpStream, time::timeout};
use url::Url;

pub use self::{
    announce::Announcement,
    hosts::parse_hosts,
    network::{announced, on_hosts},
};
use crate::{
    failure::mentions,
    identify::examine,
    transport::{LOOPBACKS, Transport},
};

/// Hercules, then Ollama, LM Studio, llama.cpp, vLLM, Jan, LiteLLM and the A2A samples.
pub const USUAL_PORTS: &str = "8421-8521,5000,11434,1234,8080,8000,1337,4000,9999-10003,41241";

const CONNECT_LIMIT: Duration = Duration::from_millis(300);
/// For all the requests to one server.
const PROBE_LIMIT: Duration = Duration::from_millis(1500);
/// Each port takes two sockets, and macOS allows a process 256 files.
const CONNECTS_AT_ONCE: usize = 40;
const PROBES_AT_ONCE: usize = 24;
/// Found anywhere in a program's name.
const KNOWN_PROGRAMS: &[&str] = &[
    "llama",
    "lm studio",
    "lm-studio",
    "lmstudio",
    "llmster",
    "vllm",
    "sglang",
    "litellm",
    "koboldcpp",
    "local-ai",
    "hercules",
    // It runs Hercules, unless that was published as a program of its own.
    "dotnet",
];

/// Reads a list such as `8421-8521,5000`. Each port is given once, in the order written.
pub fn parse_ports(text: &str) -> Result<Vec<u16>, AgentProblem> {
    let mut ports = Vec::new();
    let mut is_listed = vec![false; usize::from(u16::MAX) + 1];
    for item in text.split([',', ';', '\n']).map(str::trim).filter(|item| !item.is_empty()) {
        let (first, last) = item.split_once(['-', '–']).unwrap_or((item, item));
        let range = match (first.trim().parse::<u16>(), last.trim().parse::<u16>()) {
            (Ok(first), Ok(last)) if (1..=last).contains(&first) => first..=last,
            _ => return Err(AgentProblem::BadPorts { text: item.chars().take(40).collect() }),
        };
        ports.extend(range.filter(|port| !std::mem::replace(&mut is_listed[usize::from(*port)], true)));
    }
    Ok(ports)
}

/// The servers on these loopback ports, as they are found.
pub fn only(ports: Vec<u16>) -> BoxStream<'static, Server> {
    stream::iter(ports)
        .map(open_addresses)
        .buffer_unordered(CONNECTS_AT_ONCE)
        .filter(|addresses| ready(!addresses.is_empty()))
        .map(servers_at)
        .buffer_unordered(PROBES_AT_ONCE)
        .flat_map(stream::iter)
        .boxed()
}

/// Like [`only`], and also where `OLLAMA_HOST` points and where known programs listen.
pub fn everything(mut ports: Vec<u16>) -> BoxStream<'static, Server> {
    let ollama_host =
        std::env::var("OLLAMA_HOST").ok().and_then(|text| address::base_url(&text, Some(Kind::Ollama)).ok());
    let mut elsewhere = None;
    match ollama_host.as_deref().and_then(scanned_port) {
        Some(port) if ports.contains(&port) => {}
        Some(port) => ports.push(port),
        None => elsewhere = ollama_host,
    }
    let listed: HashSet<u16> = ports.iter().copied().collect();
    let of_programs = stream::once(async move {
        // Where the process table cannot be read, the list still stands.
        let listening = tokio::task::spawn_blocking(listening_ports).await.ok().and_then(Result::ok);
        only(program_ports(listening.unwrap_or_default(), &listed))
    });
    let elsewhere = stream::iter(elsewhere).filter_map(probe);
    stream::select_all([only(ports), elsewhere.boxed(), of_programs.flatten().boxed()]).boxed()
}

/// The well-known key variables that are set. Their values are not kept.
pub fn key_offers() -> Vec<KeyOffer> {
    let is_set = |variable: &&&str| std::env::var(variable).is_ok_and(|value| !value.trim().is_empty());
    let offers = PRESETS.iter().filter_map(|preset| {
        let variable = preset.variables.iter().find(is_set)?;
        Some(KeyOffer { preset: preset.name.into(), variable: variable.to_string() })
    });
    offers.collect()
}

/// The port, if a scan of it would cover `base`.
fn scanned_port(base: &str) -> Option<u16> {
    let url = Url::parse(base).ok()?;
    let is_scanned_host = matches!(url.host_str()?, "localhost" | "127.0.0.1" | "[::1]");
    url.port_or_known_default().filter(|_| is_scanned_host && url.scheme() == "http" && url.path() == "/")
}

/// Ollama's runners listen too, on ports that the system picks. Its API is on such a port only if it has no other.
fn program_ports(listening: Vec<ListeningPort>, listed: &HashSet<u16>) -> Vec<u16> {
    const FIRST_EPHEMERAL_PORT: u16 = 32_768;
    let has_fixed_api = listening.iter().any(|entry| entry.program == "ollama" && entry.port < FIRST_EPHEMERAL_PORT);
    let known = listening.into_iter().filter(|ListeningPort { port, program, path }| {
        let may_be_runner = if program == "ollama" { has_fixed_api } else { path.to_lowercase().contains("ollama") };
        let is_runner = may_be_runner && *port >= FIRST_EPHEMERAL_PORT;
        (program == "jan" || mentions(program, KNOWN_PROGRAMS)) && !is_runner && !listed.contains(port)
    });
    known.map(|entry| entry.port).collect::<HashSet<_>>().into_iter().collect()
}

async fn open_addresses(port: u16) -> Vec<SocketAddr> {
    let attempts = LOOPBACKS.map(async |ip| {
        let address = SocketAddr::new(ip, port);
        timeout(CONNECT_LIMIT, TcpStream::connect(address)).await.ok()?.ok().map(|_| address)
    });
    join_all(attempts).await.into_iter().flatten().collect()
}

/// One server may listen on both families, or two may share a port number.
async fn servers_at(addresses: Vec<SocketAddr>) -> Vec<Server> {
    let probes = addresses.into_iter().map(|address| probe(format!("http://{address}")));
    let mut servers: Vec<Server> = join_all(probes).await.into_iter().flatten().collect();
    servers.dedup_by(|a, b| (a.kind, &a.name, &a.models) == (b.kind, &b.name, &b.models));
    servers
}

async fn probe(base: String) -> Option<Server> {
    probe_within(base, Proxy::System, PROBE_LIMIT).await
}

async fn probe_within(base: String, proxy: Proxy, limit: Duration) -> Option<Server> {
    let options = ConnectionOptions { proxy, ..ConnectionOptions::default() };
    let transport = Transport::new(&base, Kind::Openai, &options, Credentials::default()).ok()?;
    Some(timeout(limit, examine(&transport, &base, None)).await.ok()?.ok()?.server)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn port_lists_are_read_or_refused() {
        assert_eq!(parse_ports(" 7 - 9, 8,65535,"), Ok(vec![7, 8, 9, 65535]));
        assert_eq!(parse_ports(USUAL_PORTS).unwrap().len(), 114);
        for item in ["0", "9-7", "65536", "a", "1-2-3", "-1"] {
            assert_eq!(parse_ports(&format!("80,{item}")), Err(AgentProblem::BadPorts { text: item.into() }));
        }
    }

    #[test]
    fn only_the_public_ports_of_known_programs_are_added() {
        let ports = |listening: &[(&str, u16)]| {
            let entries = listening.iter().map(|&(path, port)| ListeningPort {
                port,
                program: path.rsplit('/').next().unwrap().into(),
                path: path.into(),
            });
            program_ports(entries.collect(), &[11434].into())
        };
        assert_eq!(ports(&[("ollama", 11434), ("ollama", 37185), ("llama-server", 40000), ("psql", 5432)]), [40000]);
        assert_eq!(ports(&[("ollama", 41434), ("/lib/ollama/llama-server", 40000)]), [41434]);
        assert_eq!([ports(&[("hercules.webapi", 7001)]), ports(&[("dotnet", 7002)])], [[7001], [7002]]);
    }

    #[test]
    fn fuzzed_ports_hosts_keys_and_waits_are_read_or_refused() {
        let samples = [
            "80, 8000-8010",
            "192.0.2.0/28, a.test:1 192.0.2.1-9 [::1]:2",
            " Bearer a-key\n",
            "1.5",
            "Fri, 08 Jan 2027 20:59:23 GMT",
        ];
        plenum_testing::fuzz_text(&samples, |text| {
            drop((parse_ports(text), hosts::parse_hosts(text), crate::clean_key(text)));
            crate::failure::parse_retry_after(text);
        });
    }
}
