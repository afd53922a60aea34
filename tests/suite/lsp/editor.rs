//! The least that an editor does.

use crate::support::Folder;
use crossbeam_channel::Receiver;
use gen_lsp_types::Uri;
use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::io::BufReader;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

pub const SCENE: &str = "scene.rts";
/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Editor {
    pub folder: Folder,
    pub server: Child,
    messages: Receiver<Message>,
    serial: i32,
    /// By name: the version and the text of each open file.
    open: HashMap<String, (i32, String)>,
    /// By URI: the latest list of reports.
    published: HashMap<String, Value>,
    /// In the text that was given last.
    pub cursor: Value,
}

impl Editor {
    pub fn new() -> Self {
        Self::able_to(json!({
            "completion": { "completionItem": { "snippetSupport": true } },
            "signatureHelp": { "signatureInformation": { "parameterInformation": { "labelOffsetSupport": true } } },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
        }))
    }

    pub fn able_to(capabilities: Value) -> Self {
        let folder = Folder::with("");
        let mut server = folder.command("lsp --stdio").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) =
            (BufReader::new(server.stdout.take().unwrap()), crossbeam_channel::unbounded());
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).unwrap()).try_for_each(|one| sender.send(one).ok())
        });
        let (open, published, cursor) = Default::default();
        let mut editor = Self { folder, server, messages, serial: 0, open, published, cursor };
        let hello =
            json!({ "processId": null, "rootUri": editor.uri(""), "capabilities": { "textDocument": capabilities } });
        serde_json::from_value::<gen_lsp_types::InitializeResult>(editor.request("initialize", hello).unwrap())
            .unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        if name.contains(':') { name.into() } else { Uri::from_file_path(self.folder.path(name)).unwrap().into() }
    }

    pub fn name(&self, uri: &str) -> String {
        let path = Uri::parse(uri).unwrap().to_file_path().unwrap();
        path.strip_prefix(self.folder.0.path()).unwrap().to_str().unwrap().replace('\\', "/")
    }

    pub fn text(&self, name: &str) -> String {
        self.open.get(name).map_or_else(|| String::from_utf8(self.folder.read(name)).unwrap(), |(_, text)| text.clone())
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    #[track_caller]
    fn receive(&mut self) -> Message {
        let message =
            self.messages.recv_timeout(PATIENCE).unwrap_or_else(|error| panic!("{error}: {:#?}", self.published));
        if let Message::Notification(Notification { method, params }) = &message
            && method == "textDocument/publishDiagnostics"
        {
            self.published.insert(params["uri"].as_str().unwrap().into(), params.clone());
        }
        message
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.serial += 1;
        let request = Request::new(self.serial.into(), method.into(), params);
        Message::from(request).write(self.server.stdin.as_mut().unwrap()).unwrap();
        loop {
            if let Message::Response(response) = self.receive() {
                assert_eq!(response.id, self.serial.into());
                return response.response_result;
            }
        }
    }

    /// Opens a file with this text, or replaces its text.
    pub fn set(&mut self, name: &str, marked: &str) -> &mut Self {
        let (text, uri) = (marked.replace('§', ""), self.uri(name));
        self.cursor = position(&text, marked.find('§').unwrap_or(0));
        if self.open.contains_key(name) {
            return self.change(name, json!([{ "text": text }]), text);
        }
        self.notify(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": uri, "languageId": "rts", "version": 1, "text": text } }),
        );
        self.open.insert(name.into(), (1, text));
        self
    }

    /// `text` is what the changes lead to.
    pub fn change(&mut self, name: &str, changes: Value, text: String) -> &mut Self {
        let version = self.open[name].0 + 1;
        self.open.insert(name.into(), (version, text));
        let document = json!({ "uri": self.uri(name), "version": version });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
        self
    }

    pub fn close(&mut self, name: &str) {
        self.open.remove(name);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// A request about the scene, at the cursor.
    pub fn try_ask(&mut self, method: &str, mut params: Value) -> Result<Value, ResponseError> {
        (params["textDocument"], params["position"]) = (json!({ "uri": self.uri(SCENE) }), self.cursor.clone());
        self.request(&format!("textDocument/{method}"), params)
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.try_ask(method, params).unwrap()
    }

    /// Asks until the answer has the result of a run in it.
    #[track_caller]
    pub fn await_hover(&mut self, wanted: &str) {
        let start = Instant::now();
        while let hover = self.ask("hover", json!({}))
            && !hover["contents"]["value"].as_str().unwrap().contains(wanted)
        {
            assert!(start.elapsed() < PATIENCE, "{hover}");
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    /// Waits until the present text of a file has just these reports, each as its code and the text that it marks.
    #[track_caller]
    pub fn await_reports(&mut self, name: &str, wanted: &[&str]) -> Value {
        loop {
            if let Some(list) = self.published.get(&self.uri(name))
                && list["version"] == json!(self.open.get(name).map(|(version, _)| version))
            {
                let show =
                    |one: &Value| format!("{} {}", one["code"].as_str().unwrap(), self.quote(name, &one["range"]));
                if items(&list["diagnostics"]).map(show).eq(wanted.iter().copied()) {
                    return list["diagnostics"].clone();
                }
            }
            self.receive();
        }
    }

    pub fn quote(&self, name: &str, range: &Value) -> String {
        let text = self.text(name);
        text[offset(&text, &range["start"])..offset(&text, &range["end"])].into()
    }

    /// The text of a file after these edits.
    pub fn edited(&self, name: &str, edits: &Value) -> String {
        let mut text = self.text(name);
        let mut edits: Vec<_> =
            items(edits).map(|edit| (["start", "end"].map(|end| offset(&text, &edit["range"][end])), edit)).collect();
        edits.sort_by_key(|(ends, _)| *ends);
        for ([start, end], edit) in edits.into_iter().rev() {
            text.replace_range(start..end, edit["newText"].as_str().unwrap());
        }
        text
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

#[track_caller]
pub fn items(list: &Value) -> std::slice::Iter<'_, Value> {
    list.as_array().unwrap_or_else(|| panic!("{list} is no list")).iter()
}

pub fn position(text: &str, offset: usize) -> Value {
    let lines: Vec<&str> = text[..offset].split('\n').collect();
    json!({ "line": lines.len() - 1, "character": lines[lines.len() - 1].encode_utf16().count() })
}

fn offset(text: &str, position: &Value) -> usize {
    let [line, character] = ["line", "character"].map(|part| position[part].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    start + String::from_utf16(&text[start..].encode_utf16().take(character).collect::<Vec<_>>()).unwrap().len()
}
