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
mod wire;
mod workspace;

use crossbeam_channel::{select_biased, unbounded};
use documents::Documents;
use gen_lsp_types::{self as lsp, Notification as _, Uri};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use wire::Input;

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

/// How far the conversation has come.
enum Stage {
    Starting,
    Serving(Client),
    Shut,
}

/// Serves until the editor says `exit`. It needs a deep stack.
pub fn serve() -> Result<(), String> {
    let input = wire::listen();
    let (tell, news) = unbounded();
    let mut documents = Documents::new(tell);
    let mut stage = Stage::Starting;
    let closed = |_| "its output is closed".to_owned();
    loop {
        let replies: Vec<Message> = select_biased! {
            recv(input) -> input => match input {
                Ok(Input::Message(Message::Request(request))) => vec![respond(&mut stage, &mut documents, request).into()],
                Ok(Input::Message(Message::Notification(told))) if told.method != "exit" => match stage {
                    Stage::Starting => Vec::new(),
                    _ => hear(&mut documents, told),
                },
                Ok(Input::Message(Message::Response(_))) => Vec::new(),
                Ok(Input::Malformed(refusal)) => {
                    wire::send(refusal).map_err(closed)?;
                    Vec::new()
                }
                Ok(Input::Foreign(line)) => return Err(format!("its input is not the protocol: {line}")),
                _ if matches!(stage, Stage::Shut) => return Ok(()),
                _ => return Err("the editor left without `shutdown`".into()),
            },
            recv(news) -> news => published(news.map(|news| documents.take(news)).unwrap_or_default()),
        };
        replies.into_iter().try_for_each(wire::send).map_err(closed)?;
    }
}

fn respond(stage: &mut Stage, documents: &mut Documents, Request { id, method, params }: Request) -> Response {
    let answer = match (&*stage, &*method) {
        (Stage::Starting, "initialize") => {
            *stage = Stage::Serving(Client::new(&params));
            let about = json!({ "name": "rts", "version": env!("CARGO_PKG_VERSION") });
            Ok(json!({ "capabilities": requests::capabilities(), "serverInfo": about }))
        }
        (Stage::Starting, _) => Err(requests::refusal(ErrorCode::ServerNotInitialized, "`initialize` comes first")),
        (Stage::Serving(_), "shutdown") => {
            *stage = Stage::Shut;
            documents.close_all();
            Ok(Value::Null)
        }
        (Stage::Serving(client), _) => guarded(|| requests::answer(client, documents, &method, params))
            .unwrap_or_else(|panic| Err(requests::refusal(ErrorCode::InternalError, panic))),
        (Stage::Shut, _) => Err(requests::refusal(ErrorCode::InvalidRequest, "the server is shut down")),
    };
    Response { id, response_result: answer }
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
    let on_another_thread = || rts::language::eval::with_deep_stack(|| panic!("at {}", std::hint::black_box(3)));
    assert_eq!(guarded(on_another_thread), Err::<(), _>("this is a bug in rts: at 3".into()));
}
