//! The browser preview's server. It listens on loopback, answers only its own page, and serves no file.

use super::{Bell, Board, socket};
use crate::program::options::PictureOptions;
use axum::Router;
use axum::extract::{Request, State, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

/// A fixed port lets an open page find the program again after a restart. If it is taken, the next ones are tried.
const PORT: u16 = 7878;
const POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors vscode-webview: vscode-file:";
/// In bytes. The longest that a page sends is a pasted value.
const LONGEST_REQUEST: usize = 1 << 20;
/// What puts the view on this server.
const FEED: [(&str, &str); 3] = [
    ("page.css", include_str!("page/page.css")),
    ("", include_str!("page/index.html")),
    ("feed.js", include_str!("page/feed.js")),
];

pub struct Site {
    pub board: Arc<Board>,
    pub bell: Bell,
    pub options: PictureOptions,
    /// A picture that waited for the threads that render would be late.
    pub encoders: rayon::ThreadPool,
}

/// Starts serving, and gives the address.
pub fn serve(port: Option<u16>, options: PictureOptions, board: Arc<Board>, bell: Bell) -> io::Result<String> {
    let listen = |port: u16| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let usual = || (PORT..PORT + 20).find_map(|port| listen(port).ok()).map_or_else(|| listen(0), Ok);
    let listener = port.map_or_else(usual, listen)?;
    let address = format!("http://{}/", listener.local_addr()?);
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
    // A state would else wait for the receipt of the picture before it.
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    let routes = Router::new().route("/feed", get(upgrade)).fallback(get(file)).layer(middleware::from_fn(guard));
    let encoders = rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(io::Error::other)?;
    let routes = routes.with_state(Arc::new(Site { board, bell, options, encoders }));
    std::thread::spawn(move || runtime.block_on(axum::serve(listener, routes).into_future()));
    Ok(address)
}

/// A foreign Host is a name that was pointed at loopback, and a foreign Origin is another site's script.
fn is_own(headers: &HeaderMap) -> bool {
    let Some(host) = headers.get(header::HOST).and_then(|host| host.to_str().ok()) else { return false };
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    ["127.0.0.1", "localhost", "[::1]"].contains(&name)
        && headers.get(header::ORIGIN).is_none_or(|origin| *origin == format!("http://{host}"))
}

async fn guard(request: Request, next: Next) -> Response {
    let response = match is_own(request.headers()) {
        true => next.run(request).await,
        false => (StatusCode::FORBIDDEN, "this preview answers only its own page, on localhost").into_response(),
    };
    let headers = [
        ("Cache-Control", "no-store"),
        ("Content-Security-Policy", POLICY),
        ("Cross-Origin-Resource-Policy", "same-origin"),
        ("X-Content-Type-Options", "nosniff"),
    ];
    (headers, response).into_response()
}

async fn upgrade(State(site): State<Arc<Site>>, request: WebSocketUpgrade) -> Response {
    request.max_message_size(LONGEST_REQUEST).on_upgrade(|socket| socket::attend(site, socket))
}

async fn file(uri: Uri) -> Response {
    let wanted = uri.path().strip_prefix('/');
    let Some((name, text)) = FEED.iter().chain(rts::preview::PAGE).find(|(name, _)| Some(*name) == wanted) else {
        return (StatusCode::NOT_FOUND, "not found").into_response();
    };
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "text/html; charset=utf-8",
    };
    ([(header::CONTENT_TYPE, kind)], *text).into_response()
}
