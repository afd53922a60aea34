//! The browser preview. It listens on loopback, answers only its own page, and serves no file.

use super::{Bell, Board, Event, state};
use rts::language::formats::Format;
use serde_json::Value;
use std::io::{self, Read, Write};
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;
use tiny_http::{Header, Method, Request, Response, Server};

/// A fixed port lets an open page find the program again after a restart. If it is taken, the next ones are tried.
const PORT: u16 = 7878;
const POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors vscode-webview: vscode-file:";

struct Site {
    board: Arc<Board>,
    bell: Bell,
    title: String,
}

/// Starts serving, and gives the address.
pub fn serve(port: Option<u16>, title: String, board: Arc<Board>, bell: Bell) -> io::Result<String> {
    let listen = |port: u16| std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let listener = port
        .map_or_else(|| (PORT..PORT + 20).find_map(|port| listen(port).ok()).map_or_else(|| listen(0), Ok), listen)?;
    let address = format!("http://{}/", listener.local_addr()?);
    let server = Server::from_listener(listener, None).map_err(io::Error::other)?;
    let site = Arc::new(Site { board, bell, title });
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let site = site.clone();
            // A browser that has gone away is nobody's mistake.
            std::thread::spawn(move || drop(site.answer(request)));
        }
    });
    Ok(address)
}

/// A foreign Host is a name that was pointed at loopback, and a foreign Origin is another site's script.
fn is_own(request: &Request) -> bool {
    let header = |name: &'static str| {
        request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.as_str())
    };
    let Some(host) = header("Host") else { return false };
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    ["127.0.0.1", "localhost", "[::1]"].contains(&name)
        && header("Origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
}

fn reply(request: Request, status: u16, kind: &str, body: impl Into<Vec<u8>>) -> io::Result<()> {
    let headers = [
        ("Content-Type", kind),
        ("Cache-Control", "no-store"),
        ("Content-Security-Policy", POLICY),
        ("Cross-Origin-Resource-Policy", "same-origin"),
        ("X-Content-Type-Options", "nosniff"),
    ];
    let headers = headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
    let response = Response::from_data(body).with_status_code(status).with_chunked_threshold(usize::MAX);
    request.respond(headers.fold(response, Response::with_header))
}

impl Site {
    fn answer(&self, mut request: Request) -> io::Result<()> {
        if !is_own(&request) {
            return reply(request, 403, "text/plain", "this preview answers only its own page, on localhost");
        }
        let asked: Value = serde_json::from_reader(request.as_reader().take(1 << 16)).unwrap_or_default();
        let view = self.board.latest().view;
        let url = request.url().to_owned();
        match (request.method(), url.split('?').next().unwrap_or_default(), view) {
            (Method::Get, "/", _) => reply(request, 200, "text/html; charset=utf-8", include_str!("page/index.html")),
            (Method::Get, "/page.css", _) => {
                reply(request, 200, "text/css; charset=utf-8", include_str!("page/page.css"))
            }
            (Method::Get, "/page.js", _) => {
                reply(request, 200, "text/javascript; charset=utf-8", include_str!("page/page.js"))
            }
            (Method::Get, "/events", _) => self.stream(request.into_writer()),
            (Method::Get, "/picture.png", Some(view)) => {
                let mut png = Vec::new();
                Format::Png.write(&view.picture, &mut png)?;
                reply(request, 200, "image/png", png)
            }
            (Method::Post, "/pick", Some(view)) if let Some(found) = state::pick(&view, &asked) => {
                reply(request, 200, "application/json", found.to_string())
            }
            (Method::Post, "/controls", _) if let Some(controls) = state::controls(&asked) => {
                self.bell.ring(Event::Controls(controls));
                reply(request, 200, "application/json", "{}")
            }
            _ => reply(request, 404, "text/plain", "not found"),
        }
    }

    /// Server-sent events: the whole state, whenever it changes. Sending it now and then finds a page that has closed.
    fn stream(&self, mut out: impl Write) -> io::Result<()> {
        out.write_all(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nCache-Control: no-store\r\nConnection: close\r\n\r\nretry: 500\n\n")?;
        let mut posted = self.board.latest();
        loop {
            let event = format!("data: {}\n\n", state::state(&posted, &self.title));
            let version = posted.version;
            drop(posted);
            out.write_all(event.as_bytes()).and_then(|()| out.flush())?;
            posted = self.board.after(version, Duration::from_secs(60));
        }
    }
}
