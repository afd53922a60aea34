//! One open page. A browser allows a site only six plain connections, so all goes over a WebSocket.
//!
//! The page gets a PNG if the picture is new, and then the whole state. It gets no more until it says that it has drawn
//! those, so a slow or hidden page skips pictures and never falls behind.

use super::bell::PATIENCE;
use super::board::View;
use super::server::Site;
use super::{Event, state};
use axum::body::Bytes;
use axum::extract::ws::{Message, WebSocket};
use glam::UVec2;
use rts::language::formats::Format;
use rts::preview::Action;
use serde::Deserialize;
use serde_json::json;
use std::sync::Arc;
use std::time::Duration;

/// A film stops once nobody has watched it for longer than a page takes to reload.
const RELOAD: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Request {
    Drawn,
    Pick(Option<[u32; 2]>),
    #[serde(untagged)]
    Act(Action),
}

#[derive(Clone, Default)]
struct Page {
    /// How many of its requests have been heard, by which it tells whether a state knows of them all.
    heard: u64,
    /// The number of the last picture that it got.
    picture: u64,
    /// The pixel that it has picked, which holds until the [`super::board::Posted::subject`] changes.
    picked: Option<([u64; 2], UVec2)>,
    is_drawing: bool,
    is_behind: bool,
}

pub async fn attend(site: Arc<Site>, socket: WebSocket) {
    // A page that has gone away is nobody's mistake.
    let _ = converse(&site, socket).await;
    tokio::time::sleep(RELOAD).await;
    if !site.board.has_pages() && site.board.with_tuning(|tuning| tuning.is_playing()) {
        act(&site, Action::Play(false));
    }
}

async fn converse(site: &Arc<Site>, mut socket: WebSocket) -> Option<()> {
    let mut news = site.board.subscribe();
    let mut page = Page { is_behind: true, ..Page::default() };
    loop {
        if page.is_behind && !page.is_drawing {
            news.mark_unchanged();
            let (site, known) = (site.clone(), page.clone());
            let (picture, messages) = tokio::task::spawn_blocking(move || update(&site, &known)).await.ok()?;
            for message in messages {
                socket.send(message).await.ok()?;
            }
            page = Page { picture, is_drawing: true, is_behind: false, ..page };
        }
        tokio::select! {
            biased;
            message = socket.recv() => if let Message::Text(text) = message?.ok()? {
                hear(site, &mut page, serde_json::from_str(&text).ok());
            },
            _ = news.changed(), if !page.is_behind => page.is_behind = true,
        }
    }
}

/// A request that makes no sense is counted, and does nothing.
fn hear(site: &Site, page: &mut Page, request: Option<Request>) {
    match request {
        Some(Request::Drawn) => return page.is_drawing = false,
        Some(Request::Pick(pixel)) => {
            page.picked = pixel.map(|pixel| (site.board.latest().subject(), pixel.into()));
        }
        Some(Request::Act(action)) => act(site, action),
        None => {}
    }
    page.heard += 1;
    page.is_behind = true;
}

fn act(site: &Site, action: Action) {
    site.bell.ring(if site.board.act(action) { Event::Tuned } else { Event::Steered });
    let bell = site.bell.clone();
    tokio::spawn(async move {
        tokio::time::sleep(PATIENCE).await;
        bell.insist();
    });
}

/// The number of the latest picture, and the messages that bring a page up to date.
fn update(site: &Site, page: &Page) -> (u64, Vec<Message>) {
    let posted = site.board.latest();
    let view = posted.view.as_ref();
    let pixel = page.picked.filter(|(subject, _)| *subject == posted.subject()).map(|(_, pixel)| pixel);
    let state = json!({ "heard": page.heard, "state": state::state(&posted, &site.options, pixel) });
    let picture = view
        .filter(|_| posted.pictures != page.picture)
        .map(|view| Message::Binary(site.encoders.install(|| png_of(view))));
    (posted.pictures, picture.into_iter().chain([Message::text(state.to_string())]).collect())
}

fn png_of(view: &View) -> Bytes {
    let encode = || {
        let mut png = Vec::new();
        Format::Png.write(&view.picture, &mut png).expect("a picture of any size can be written to memory");
        png.into()
    };
    view.png.get_or_init(encode).clone()
}
