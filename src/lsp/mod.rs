//! The language server. Requests are answered from the text alone, and scripts run on other threads.

mod buffers;
mod checker;
mod completion;
mod documents;
mod findings;
mod navigation;
mod overlay;
mod positions;
mod requests;
mod workspace;

use crate::diag::words::excerpt;
use crossbeam_channel::{select_biased, unbounded};
use documents::Documents;
use gen_lsp_types::{self as lsp, Notification as _, Uri};
use lsp_server::{Connection, ErrorCode, Message, Notification, Response};
use serde_json::{Value, json};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

/// What the editor said of itself.
struct Client {
    roots: Vec<PathBuf>,
    takes_snippets: bool,
    takes_label_offsets: bool,
    takes_nested_symbols: bool,
}

impl Client {
    fn new(hello: &Value) -> Self {
        let can = |what: &str| hello.pointer(&format!("/capabilities/textDocument/{what}")) == Some(&json!(true));
        let folders = hello["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let path = |uri: &Value| Uri::parse(uri.as_str()?).ok()?.to_file_path().ok();
        let mut roots: Vec<_> = folders.chain([&hello["rootUri"]]).filter_map(path).collect();
        roots.dedup();
        Self {
            roots,
            takes_snippets: can("completion/completionItem/snippetSupport"),
            takes_label_offsets: can("signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport"),
            takes_nested_symbols: can("documentSymbol/hierarchicalDocumentSymbolSupport"),
        }
    }
}

/// Serves until the editor says `exit`. It needs a deep stack.
pub fn serve() -> Result<(), String> {
    let (connection, threads) = Connection::stdio();
    let outcome = converse(&connection);
    drop(connection);
    match outcome {
        // The thread that reads may still be waiting for input.
        Err(Stop::Misspoken(reason)) => Err(reason),
        Err(Stop::Left) => Err(threads.join().map_or_else(
            |error| format!("its input is not the protocol: {}", excerpt(&error.to_string())),
            |()| "the editor left without `shutdown`".into(),
        )),
        Ok(()) => threads.join().map_err(|error| crate::files::reason(&error)),
    }
}

enum Stop {
    Left,
    Misspoken(String),
}

fn converse(connection: &Connection) -> Result<(), Stop> {
    let stop = |error: lsp_server::ProtocolError| match error.channel_is_disconnected() {
        true => Stop::Left,
        false => Stop::Misspoken(excerpt(&error.to_string())),
    };
    let (id, hello) = connection.initialize_start().map_err(stop)?;
    let about = json!({ "name": "rts", "version": env!("CARGO_PKG_VERSION") });
    let answer = json!({ "capabilities": requests::capabilities(), "serverInfo": about });
    connection.initialize_finish(id, answer).map_err(stop)?;

    let (client, (tell, news)) = (Client::new(&hello), unbounded());
    let (mut documents, mut is_shut) = (Documents::new(tell), false);
    loop {
        let replies: Vec<Message> = select_biased! {
            recv(connection.receiver) -> message => match message {
                Ok(Message::Request(request)) if is_shut => {
                    vec![Response::new_err(request.id, ErrorCode::InvalidRequest as i32, "the server is shut down".into()).into()]
                }
                Ok(Message::Request(request)) if request.method == "shutdown" => {
                    is_shut = true;
                    documents.close_all();
                    vec![Response::new_ok(request.id, ()).into()]
                }
                Ok(Message::Request(request)) => {
                    let answer = guarded(|| requests::answer(&client, &documents, &request.method, request.params));
                    let answer = answer.unwrap_or_else(|panic| Err(requests::refusal(ErrorCode::InternalError, panic)));
                    vec![Response { id: request.id, response_result: answer }.into()]
                }
                Ok(Message::Notification(told)) if told.method != "exit" => hear(&mut documents, told),
                Ok(Message::Response(_)) => Vec::new(),
                _ => return if is_shut { Ok(()) } else { Err(Stop::Left) },
            },
            recv(news) -> news => published(news.map(|news| documents.take(news)).unwrap_or_default()),
        };
        replies
            .into_iter()
            .try_for_each(|reply| connection.sender.send(reply))
            .map_err(|_| Stop::Misspoken("its output is closed".into()))?;
    }
}

fn hear(documents: &mut Documents, Notification { method, params }: Notification) -> Vec<Message> {
    let heard = guarded(|| match &*method {
        "textDocument/didOpen" => serde_json::from_value(params).map(|opened| documents.open(opened)),
        "textDocument/didChange" => serde_json::from_value(params).map(|changed| documents.change(changed)),
        "textDocument/didClose" => serde_json::from_value(params).map(|closed| documents.close(closed)),
        _ => Ok(Vec::new()),
    });
    heard.and_then(|heard| heard.map_err(|error| error.to_string())).map(published).unwrap_or_else(|reason| {
        let params =
            json!({ "type": lsp::MessageType::Error, "message": format!("`{method}` was left out: {reason}") });
        vec![Notification::new(lsp::LogMessageNotification::METHOD.as_str().into(), params).into()]
    })
}

fn published(lists: Vec<lsp::PublishDiagnosticsParams>) -> Vec<Message> {
    let method = lsp::PublishDiagnosticsNotification::METHOD.as_str();
    lists.into_iter().map(|list| Notification::new(method.into(), list).into()).collect()
}

/// A panic ends the one piece of work, and becomes a message.
fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("this is a bug in rts: {}", text.unwrap_or("it panicked"))
    })
}

#[test]
fn a_panic_becomes_a_message() {
    let on_another_thread = || crate::eval::with_deep_stack(|| panic!("at {}", std::hint::black_box(3)));
    assert_eq!(guarded(on_another_thread), Err::<(), _>("this is a bug in rts: at 3".into()));
}
