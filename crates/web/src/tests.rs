//! The tools against sites that the tests serve on loopback.

use std::{io::Write, sync::Arc};

use parking_lot::Mutex;
use plenum_protocol::{CallContext, Need, RunId, Tool, ToolOutput, ToolPlace, ToolPlan, ToolSettings};
use plenum_testing::{Listener, Received};
use serde_json::{Value, json};

struct Site {
    listener: Listener,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Site {
    /// `reply` gives a status with any headers, and a body.
    fn serve(reply: impl Fn(&Received) -> (String, String) + Send + Sync + 'static) -> Self {
        let asked = Arc::<Mutex<Vec<String>>>::default();
        let log = asked.clone();
        let listener = Listener::start(0, move |request, mut client| {
            log.lock().push(request.path.clone());
            let (head, body) = reply(&request);
            write!(client, "HTTP/1.1 {head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len())
        });
        Self { listener, asked }
    }

    fn need(&self) -> Need {
        Need::PrivateAddress { address: self.listener.address.to_string() }
    }

    fn at(&self, path: &str) -> String {
        self.listener.url() + path
    }
}

fn html(body: &str) -> (String, String) {
    ("200 OK\r\nContent-Type: text/html; charset=utf-8".into(), body.into())
}

fn redirect(to: &str) -> (String, String) {
    (format!("302 Found\r\nLocation: {to}"), String::new())
}

fn tool(name: &str, settings: ToolSettings) -> Arc<dyn Tool> {
    crate::tools(&settings, |_| true).into_iter().find(|tool| tool.spec().name == name).unwrap()
}

async fn plan(tool: &Arc<dyn Tool>, arguments: Value) -> Result<ToolPlan, String> {
    let context = CallContext::root(RunId::generate(), "helper".into());
    let place = ToolPlace { context, folder: "".into(), project: "".into(), confinement: Arc::default() };
    tool.plan(arguments, place).await
}

async fn call(tool: &Arc<dyn Tool>, arguments: Value) -> Result<ToolOutput, String> {
    plan(tool, arguments).await?.work.await
}

#[track_caller]
fn holds(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in {text}"));
}

#[tokio::test]
async fn fetching_asks_first_and_follows_only_what_was_granted() {
    let other = Site::serve(|_| html("other"));
    let elsewhere = other.at("/");
    let site = Site::serve(move |request| match request.path.as_str() {
        "/old" => redirect("/new"),
        "/new" => html("<style>p {}</style><script>hidden()</script><h1>Café</h1><a href='/more'>More</a>"),
        "/away" => redirect(&elsewhere),
        "/loop" => redirect("/loop"),
        "/binary" => ("200 OK\r\nContent-Type: image/png".into(), "\0\0".into()),
        "/huge" => html(&"a".repeat(6 << 20)),
        _ => ("404 Not Found".into(), "No such page".into()),
    });
    let fetch = tool("web_fetch", ToolSettings::default());
    let planned = plan(&fetch, json!({"url": site.at("/old")})).await.unwrap();
    assert_eq!((planned.needs, site.asked.lock().len()), (vec![site.need()], 0));
    let text = planned.work.await.unwrap().text;
    holds(&text, &["/new", "# Café", "/more"]);
    assert!(!text.contains("hidden") && !text.contains("p {}"));

    holds(&call(&fetch, json!({"url": site.at("/away")})).await.unwrap().text, &["another host", &other.at("/")]);
    assert!(other.asked.lock().is_empty());
    for (path, cause) in [("/loop", "10 times"), ("/binary", "image/png"), ("/huge", "5 MB"), ("/x", "404\n\nNo such")]
    {
        holds(&call(&fetch, json!({"url": site.at(path)})).await.unwrap_err(), &[cause]);
    }
}

#[tokio::test]
async fn searching_reads_a_searxng_and_names_its_faults() {
    let site = Site::serve(|request| match (request.parameter("q").unwrap(), request.parameter("format")) {
        ("a&b 猫", Some("json")) => {
            html(r#"{"results": [{"title": "Cats", "url": "https://a.test", "content": "x\ny"}]}"#)
        }
        ("none", _) => html(r#"{"results": [], "unresponsive_engines": [["bing", "timeout"]]}"#),
        ("off", _) => ("403 Forbidden".into(), String::new()),
        _ => html("<html>"),
    });
    let search = tool("web_search", ToolSettings { search_url: Some(site.at("/searx")), ..Default::default() });
    assert_eq!(call(&search, json!({"query": "a&b 猫"})).await.unwrap().text, "Cats\nhttps://a.test\nx y");
    assert_eq!(*site.asked.lock(), ["/searx/search"]);
    for (query, cause) in [("none", "did not answer"), ("off", "search.formats"), ("page", "not as a"), (" ", "empty")]
    {
        holds(&call(&search, json!({"query": query})).await.unwrap_err(), &[cause]);
    }
}

#[tokio::test]
async fn the_browser_needs_an_open_web_page() {
    let browser = tool("browser", ToolSettings::default());
    holds(&call(&browser, json!({"action": "read"})).await.unwrap_err(), &["No page is open"]);
    holds(&call(&browser, json!({"action": "open", "url": "file:///a.txt"})).await.unwrap_err(), &["Only http"]);
}

fn chromium() -> Arc<dyn Tool> {
    assert!(std::env::var_os("PLENUM_ISOLATED").is_some(), "run the tests with peers under scripts/isolated");
    tool("browser", ToolSettings::default())
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn chromium_opens_reads_types_clicks_and_takes_a_picture() {
    let site = Site::serve(|request| match request.path.as_str() {
        "/hello" => html(&format!("Hello, {:?} <a href=/ target=_blank>Back</a>", request.query)),
        _ => html(
            "<title>Shop</title><meta charset=utf-8><form action=/hello><label>Name <input name=n value=old></label>\
             <select name=s><option>S<option>L</select></form><div style='height: 3000px'></div>\
             <button onclick=\"confirm('Sure?'); this.textContent = 'Bought'; nope()\">Buy</button>\
             <script>document.body.append('Cookies: ' + document.cookie + '.'); document.cookie = 'a=1; max-age=99'</script>",
        ),
    });
    let (browser, open) = (chromium(), json!({"action": "open", "url": site.at("/")}));
    let text = async |arguments| call(&browser, arguments).await.unwrap().text;
    holds(
        &text(open.clone()).await,
        &["Shop", "Cookies: .", "[1] input text \"Name\" = \"old\"", "[3] button \"Buy\""],
    );
    let click = plan(&browser, json!({"action": "click", "element": 3})).await.unwrap();
    assert_eq!((click.needs, click.title), (vec![site.need()], format!("click button \"Buy\" at {}", site.at("/"))));
    holds(&click.work.await.unwrap().text, &["Bought", "accepted: Sure?", "nope is not defined"]);
    for (element, cause) in [(3, "takes no text"), (2, "no such option"), (9, "no element 9")] {
        holds(&call(&browser, json!({"action": "type", "element": element, "text": "?"})).await.unwrap_err(), &[cause]);
    }
    text(json!({"action": "type", "element": 2, "text": "L"})).await;
    holds(&text(json!({"action": "type", "element": 1, "text": ""})).await, &["\"Name\"\n"]);
    let sent = text(json!({"action": "type", "element": 1, "text": "Zoë');猫", "submit": true})).await;
    holds(&sent, &["Hello", "Zoë');猫", "\"L\""]);
    holds(&text(json!({"action": "click", "element": 1})).await, &["Shop", "Cookies: a=1."]);
    assert!(call(&browser, json!({"action": "screenshot"})).await.unwrap().files[0].bytes.starts_with(b"\x89PNG"));
    holds(&call(&chromium(), open).await.unwrap().text, &["Cookies: ."]);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn chromium_reaches_another_port_only_when_granted() {
    let other = Site::serve(|_| html("other"));
    let (at, port) = (other.at(""), other.listener.address.port());
    let site = Site::serve(move |request| match request.path.as_str() {
        "/away" => redirect(&at),
        _ => html(&format!(
            "Home <img src={at}/image><iframe src=http://localhost:{port}/frame></iframe>\
             <script>fetch('{at}/data').catch(() => {{}}); new WebSocket('ws://127.0.0.1:{port}/socket')</script>"
        )),
    });
    let (browser, refusal) = (chromium(), format!("127.0.0.1:{port} has not been granted"));
    holds(&call(&browser, json!({"action": "open", "url": site.at("/")})).await.unwrap().text, &["Home", &refusal]);
    holds(&call(&browser, json!({"action": "open", "url": site.at("/away")})).await.unwrap_err(), &[&refusal]);
    assert_eq!(*other.asked.lock(), [""; 0]);

    let both = plan(&browser, json!({"action": "open", "url": site.at("/"), "also": [other.at("")]})).await.unwrap();
    assert_eq!(both.needs, [site.need(), other.need()]);
    both.work.await.unwrap();
    let asked = other.asked.lock().join(" ");
    holds(&asked, &["/image", "/data"]);
    assert!(!asked.contains("/frame"));
}

#[test]
fn fuzzed_pages_and_addresses_are_read_or_refused() {
    let page = "<html><meta charset=utf-8><h1>猫</h1><table><tr><td colspan=2><a href=/a>b</a></table><ol start=1><li><pre>c</pre>";
    plenum_testing::fuzz(&[page, "https://u@a.test:1/b?c#d"], |bytes| {
        crate::text::readable(bytes, "text/html");
        crate::reach::parse_url(&String::from_utf8_lossy(bytes)).ok();
    });
}
