//! Keeps out web pages that the owner has not named, also those that point a name of their own at this address.

use std::net::IpAddr;

use axum::{
    extract::Request,
    http::{HeaderMap, HeaderValue, Method, StatusCode, header, uri::Authority},
    response::{IntoResponse, Response},
};
use plenum_protocol::AgentProblem;

use crate::{Options, Refusal};

/// Gives the origin, if it is a page from elsewhere that may call.
pub fn check(options: &Options, headers: &HeaderMap) -> Result<Option<HeaderValue>, Refusal> {
    let forbidden = |message| Err(Refusal::new(StatusCode::FORBIDDEN, message));
    let host = headers.get(header::HOST).map(HeaderValue::as_bytes);
    if !host.is_none_or(|host| answers_to(options, host)) {
        return forbidden(AgentProblem::HOST_REFUSAL);
    }
    let Some(origin) = headers.get(header::ORIGIN) else { return Ok(None) };
    let page = origin.as_bytes();
    if options.origins.iter().any(|allowed| allowed.as_bytes().eq_ignore_ascii_case(page)) {
        return Ok(Some(origin.clone()));
    }
    // Some WebSocket libraries name the server itself.
    let site = page.strip_prefix(b"http://").or(page.strip_prefix(b"https://"));
    if site.zip(host).is_some_and(|(site, host)| site.eq_ignore_ascii_case(host)) {
        return Ok(None);
    }
    forbidden("pages from this Origin may not call the gateway. Start it with --allow-origin URL")
}

fn answers_to(options: &Options, host: &[u8]) -> bool {
    let Some(authority) = Authority::try_from(host).ok().filter(|_| !host.contains(&b'@')) else { return false };
    let name = authority.host().trim_end_matches('.');
    name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
        || name.eq_ignore_ascii_case("localhost")
        || options.hosts.iter().any(|allowed| allowed.eq_ignore_ascii_case(name))
        // A browser holds the name against the certificate.
        || options.hosts.is_empty() && options.certificate.is_some()
}

pub fn is_preflight(request: &Request) -> bool {
    request.method() == Method::OPTIONS && request.headers().contains_key(header::ACCESS_CONTROL_REQUEST_METHOD)
}

pub fn preflight(request: &Request) -> Response {
    let mut headers = HeaderMap::new();
    for (asked, allowed) in [
        (header::ACCESS_CONTROL_REQUEST_METHOD, header::ACCESS_CONTROL_ALLOW_METHODS),
        (header::ACCESS_CONTROL_REQUEST_HEADERS, header::ACCESS_CONTROL_ALLOW_HEADERS),
    ] {
        headers.extend(request.headers().get(asked).map(|value| (allowed, value.clone())));
    }
    (StatusCode::NO_CONTENT, headers).into_response()
}

pub fn allow(page: Option<HeaderValue>, headers: &mut HeaderMap) {
    if let Some(page) = page {
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, page);
        headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("*"));
        headers.append(header::VARY, HeaderValue::from_static("origin"));
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_name_that_only_holds_a_known_one_is_refused(before in "[a-z.@:-]{0,6}", after in "[.@-][a-z]{1,6}(:80)?") {
            for known in ["localhost", "127.0.0.1", "[::1]:1@"] {
                let host = format!("{before}{known}{after}");
                prop_assert!(!answers_to(&Options::default(), host.as_bytes()));
            }
        }
    }
}
