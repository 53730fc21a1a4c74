//! Which grant an address needs, and which addresses a grant reaches.

use std::{
    collections::HashSet,
    fmt,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
};

use parking_lot::Mutex;
use plenum_protocol::{Need, address};
use url::{Host, Url};

const MAX_URL_BYTES: usize = 8 << 10;

/// An address as a model writes it. One without a scheme gets `https`, or `http` if it is private.
pub fn parse_url(text: &str) -> Result<Url, String> {
    let text = text.trim();
    if text.len() > MAX_URL_BYTES {
        return Err(format!("The address is longer than {MAX_URL_BYTES} bytes"));
    }
    let read = |scheme| Url::parse(&format!("{scheme}{text}"));
    let url = match text.contains("://") {
        true => read(""),
        false => read("http://").and_then(|url| if address::is_private(&url) { Ok(url) } else { read("https://") }),
    };
    let url = url.map_err(|error| format!("“{text}” is not a web address: {error}"))?;
    if !address::is_web(&url) {
        return Err(format!("Only http and https addresses can be opened, not {}", url.scheme()));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err("The address holds a user name or a password. Take it out".into());
    }
    Ok(url)
}

/// Whether the internet routes it. What only carries an IPv4 address counts as that one.
fn is_public(ip: IpAddr) -> bool {
    match ip.to_canonical() {
        IpAddr::V4(ip) => {
            let is_reserved = matches!(
                ip.octets(),
                [0 | 224.., ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..] | [168, 63, 129, 16]
            );
            !(is_reserved || ip.is_loopback() || ip.is_private() || ip.is_link_local() || ip.is_documentation())
        }
        IpAddr::V6(ip) => match ip.segments() {
            // NAT64 and 6to4.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_public(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)).into())
            }
            // Teredo and documentation.
            [0x2001, 0 | 0xdb8, ..] => false,
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

/// A host and a port.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    host: Host,
    port: u16,
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.host, self.port)
    }
}

impl Target {
    pub fn new(host: Host, port: u16) -> Self {
        Self { host, port }
    }

    pub fn of(url: &Url) -> Result<Self, String> {
        let parts = url.host().zip(url.port_or_known_default());
        parts.map(|(host, port)| Self::new(host.to_owned(), port)).ok_or_else(|| format!("{url} names no host"))
    }

    fn url(&self) -> Option<Url> {
        Url::parse(&format!("http://{self}")).ok()
    }

    fn looks_private(&self) -> bool {
        match self.host {
            Host::Ipv4(ip) => !is_public(ip.into()),
            Host::Ipv6(ip) => !is_public(ip.into()),
            Host::Domain(_) => self.url().is_none_or(|url| address::is_private(&url)),
        }
    }

    fn private_need(&self) -> Need {
        Need::PrivateAddress { address: self.to_string() }
    }

    async fn look_up(&self) -> Result<Vec<SocketAddr>, Refusal> {
        let at_port = |ip: IpAddr| SocketAddr::new(ip, self.port);
        Ok(match &self.host {
            Host::Ipv4(ip) => vec![at_port((*ip).into())],
            Host::Ipv6(ip) => vec![at_port((*ip).into())],
            Host::Domain(_) if self.url().is_some_and(|url| address::is_loopback(&url)) => {
                vec![at_port(Ipv4Addr::LOCALHOST.into()), at_port(Ipv6Addr::LOCALHOST.into())]
            }
            Host::Domain(name) => {
                tokio::net::lookup_host((name.as_str(), self.port)).await.map_err(|_| Refusal::UnknownHost)?.collect()
            }
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    NotGranted,
    /// A name that looks public stands for a private address.
    LeadsInside,
    UnknownHost,
}

impl Refusal {
    pub fn explain(self, target: &Target) -> String {
        match self {
            Self::NotGranted => format!("{target} has not been granted"),
            Self::LeadsInside => format!(
                "{target} stands for a private address, so it was not contacted. Call again to ask the user for it"
            ),
            Self::UnknownHost => format!("The host {} was not found", target.host),
        }
    }
}

/// Remembers the names that turned out to be private, so that the next request for one says so.
#[derive(Clone, Default)]
pub struct Names(Arc<Mutex<HashSet<Host>>>);

impl Names {
    pub fn need(&self, target: &Target) -> Need {
        match target.looks_private() || self.0.lock().contains(&target.host) {
            true => target.private_need(),
            false => Need::Web { host: target.host.to_string() },
        }
    }

    /// Where to connect.
    pub async fn admit(&self, target: &Target, granted: &[Need]) -> Result<Vec<SocketAddr>, Refusal> {
        if granted.contains(&target.private_need()) {
            return target.look_up().await;
        }
        if target.looks_private() || !granted.contains(&Need::Web { host: target.host.to_string() }) {
            return Err(Refusal::NotGranted);
        }
        self.only_public(target, target.look_up().await?)
    }

    fn only_public(&self, target: &Target, addresses: Vec<SocketAddr>) -> Result<Vec<SocketAddr>, Refusal> {
        if addresses.iter().all(|address| is_public(address.ip())) {
            return Ok(addresses);
        }
        self.0.lock().insert(target.host.clone());
        Err(Refusal::LeadsInside)
    }
}

/// These work on values alone. Nothing is looked up or contacted.
#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn target(text: &str) -> Target {
        Target::of(&parse_url(text).unwrap()).unwrap()
    }

    #[test]
    fn every_spelling_of_a_private_address_needs_its_own_grant() {
        for (text, address) in [
            ("localhost:3000/a", "localhost:3000"),
            ("http://APP.localhost.", "app.localhost.:80"),
            ("http://2130706433", "127.0.0.1:80"),
            ("http://0x7f.1:81", "127.0.0.1:81"),
            ("http://0", "0.0.0.0:80"),
            ("https://10.1.2.3", "10.1.2.3:443"),
            ("169.254.0.9", "169.254.0.9:80"),
            ("100.64.0.1", "100.64.0.1:80"),
            ("http://[::ffff:192.168.0.1]", "[::ffff:c0a8:1]:80"),
            ("http://[fd00::1]", "[fd00::1]:80"),
            ("http://[::]", "[::]:80"),
            ("nas", "nas:80"),
            ("wiki.internal", "wiki.internal:80"),
        ] {
            assert_eq!(Names::default().need(&target(text)), Need::PrivateAddress { address: address.into() });
        }
        assert_eq!(Names::default().need(&target("Example.com/a")), Need::Web { host: "example.com".into() });
    }

    #[test]
    fn only_web_addresses_are_read() {
        assert_eq!(parse_url(" example.com/a ").unwrap().as_str(), "https://example.com/a");
        for text in ["", "file:///a.txt", "ftp://a.test", "javascript:void(0)", "data:text/html,a", "http://a:b@c.test"]
        {
            assert!(parse_url(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_name_with_any_private_address_is_refused_and_then_asked_for_as_private() {
        let (names, site) = (Names::default(), target("https://site.test"));
        let found = |texts: &[&str]| Vec::from_iter(texts.iter().map(|text| text.parse().unwrap()));
        assert!(names.only_public(&site, found(&["93.184.0.1:443", "[2606:2800::1]:443"])).is_ok());
        assert_eq!(names.only_public(&site, found(&["93.184.0.1:443", "10.0.0.1:443"])), Err(Refusal::LeadsInside));
        assert_eq!(names.need(&site), Need::PrivateAddress { address: "site.test:443".into() });
    }

    #[tokio::test]
    async fn a_private_grant_covers_one_port_and_a_public_one_covers_none() {
        let (names, own) = (Names::default(), target("127.0.0.1:3000"));
        let granted = [names.need(&own), Need::Web { host: "127.0.0.1".into() }];
        assert_eq!(names.admit(&own, &granted).await, Ok(vec!["127.0.0.1:3000".parse().unwrap()]));
        assert_eq!(names.admit(&target("127.0.0.1:3001"), &granted).await, Err(Refusal::NotGranted));
        assert_eq!(names.admit(&target("93.184.0.1"), &granted[..1]).await, Err(Refusal::NotGranted));
    }

    #[tokio::test]
    async fn a_public_grant_covers_one_host() {
        let (names, site) = (Names::default(), target("93.184.0.1"));
        let granted = [names.need(&site)];
        assert!(names.admit(&site, &granted).await.is_ok());
        assert_eq!(names.admit(&target("93.184.0.2"), &granted).await, Err(Refusal::NotGranted));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn wrapping_in_ipv6_changes_nothing(bits: u32) {
            let (ip, wide) = (Ipv4Addr::from_bits(bits), u128::from(bits));
            for wrapped in [0xffff << 32 | wide, 0x64_ff9b << 96 | wide, 0x2002 << 112 | wide << 80] {
                prop_assert_eq!(is_public(Ipv6Addr::from_bits(wrapped).into()), is_public(ip.into()));
            }
        }
    }
}
