//! Hands each request to what answers it, and answers those that change the text in place.

use super::buffers::Buffer;
use super::documents::Documents;
use super::workspace::Workspace;
use super::{Client, completion, navigation, positions};
use gen_lsp_types::{self as lsp, Position, Range, TextEdit, Uri};
use lsp_server::{ErrorCode, ResponseError};
use rts::language::source::Span;
use rts::tools::ide::{self, Sketch};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::sync::Arc;

pub type Answer<T> = Result<T, ResponseError>;

pub fn refusal(code: ErrorCode, message: impl ToString) -> ResponseError {
    ResponseError { code: code as i32, message: message.to_string(), data: None }
}

pub fn capabilities() -> Value {
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::Incremental },
        "completionProvider": { "triggerCharacters": [".", "\"", "/"] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ",", ":"] },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "renameProvider": { "prepareProvider": true },
        "documentSymbolProvider": true,
        "codeActionProvider": { "codeActionKinds": [lsp::CodeActionKind::QuickFix] },
        "colorProvider": true,
        "documentFormattingProvider": true,
    })
}

/// What a request is about.
pub struct Subject<'a> {
    pub client: &'a Client,
    pub documents: &'a Documents,
    pub files: Workspace<'a>,
    pub buffer: &'a Buffer,
    pub sketch: Arc<Sketch>,
}

impl Subject<'_> {
    pub fn offset(&self, position: Position) -> u32 {
        positions::offset(&self.buffer.source, position)
    }

    pub fn range(&self, span: Span) -> Range {
        positions::range(&self.buffer.source, span)
    }
}

pub fn answer(client: &Client, documents: &Documents, method: &str, params: Value) -> Answer<Value> {
    let request = Request { client, documents, params };
    match method.strip_prefix("textDocument/") {
        Some("completion") => request.to(completion::complete),
        Some("hover") => request.to(completion::hover),
        Some("signatureHelp") => request.to(completion::signature),
        Some("definition") => request.to(navigation::definition),
        Some("references") => request.to(navigation::references),
        Some("documentHighlight") => request.to(navigation::highlights),
        Some("prepareRename") => request.to(navigation::prepare_rename),
        Some("rename") => request.to(navigation::rename),
        Some("documentSymbol") => request.to(navigation::outline),
        Some("codeAction") => request.to(fixes),
        Some("documentColor") => request.to(colors),
        Some("colorPresentation") => request.to(spellings),
        Some("formatting") => request.to(format),
        _ => Err(refusal(ErrorCode::MethodNotFound, format!("rts does not answer `{method}`"))),
    }
}

struct Request<'a> {
    client: &'a Client,
    documents: &'a Documents,
    params: Value,
}

impl Request<'_> {
    fn to<P: DeserializeOwned, R: Serialize>(self, handler: fn(&Subject, P) -> Answer<R>) -> Answer<Value> {
        let Self { client, documents, params } = self;
        let invalid = |error| refusal(ErrorCode::InvalidParams, error);
        let uri: Uri = serde_json::from_value(params["textDocument"]["uri"].clone()).map_err(invalid)?;
        let params = serde_json::from_value(params).map_err(invalid)?;
        let buffer =
            documents.buffer(&uri).ok_or_else(|| refusal(ErrorCode::InvalidParams, format!("{uri} is not open")))?;
        let files = Workspace::new(&documents.buffers, &documents.disk, &client.roots);
        let result = handler(&Subject { client, documents, files, buffer, sketch: buffer.sketch() }, params)?;
        serde_json::to_value(result).map_err(|error| refusal(ErrorCode::InternalError, error))
    }
}

fn fixes(subject: &Subject, params: lsp::CodeActionParams) -> Answer<Vec<lsp::CodeAction>> {
    if params.context.only.is_some_and(|kinds| !kinds.contains(&lsp::CodeActionKind::QuickFix)) {
        return Ok(Vec::new());
    }
    // An editor often asks with the cursor anywhere on the line.
    let is_near = |range: Range| range.start.line <= params.range.end.line && params.range.start.line <= range.end.line;
    let mut findings = subject.documents.findings(&subject.buffer.uri);
    findings.retain(|finding| is_near(finding.diagnostic.range));
    let is_under = |range: Range| range.start <= params.range.end && params.range.start <= range.end;
    findings.sort_by_key(|finding| !is_under(finding.diagnostic.range));
    let actions = findings.into_iter().filter_map(|finding| {
        let (title, uri, edit) = finding.fix.clone()?;
        Some(lsp::CodeAction {
            title,
            kind: Some(lsp::CodeActionKind::QuickFix),
            diagnostics: Some(vec![finding.diagnostic.clone()]),
            is_preferred: Some(is_under(finding.diagnostic.range)),
            edit: Some(lsp::WorkspaceEdit { changes: Some([(uri, vec![edit])].into()), ..Default::default() }),
            ..Default::default()
        })
    });
    Ok(actions.collect())
}

fn colors(subject: &Subject, _: lsp::DocumentColorParams) -> Answer<Vec<lsp::ColorInformation>> {
    let swatch = |(span, channels): (Span, [f64; 3])| {
        let [red, green, blue] = channels.map(|channel| channel as f32);
        lsp::ColorInformation { range: subject.range(span), color: lsp::Color { red, green, blue, alpha: 1.0 } }
    };
    Ok(ide::colors::swatches(&subject.files, &subject.sketch).into_iter().map(swatch).collect())
}

fn spellings(subject: &Subject, params: lsp::ColorPresentationParams) -> Answer<[lsp::ColorPresentation; 3]> {
    let source = &subject.buffer.source;
    let lsp::Color { red, green, blue, .. } = params.color;
    let written = &source.text[positions::span(source, params.range).range()];
    Ok(ide::colors::spellings([red, green, blue].map(f64::from), written).map(|label| lsp::ColorPresentation {
        text_edit: Some(TextEdit { range: params.range, new_text: label.clone() }),
        label,
        additional_text_edits: None,
    }))
}

/// The edit leaves out the lines at both ends that stay as they are, and a broken file gets none.
fn format(subject: &Subject, _: lsp::DocumentFormattingParams) -> Answer<Option<Vec<TextEdit>>> {
    let old = &subject.buffer.source.text;
    let Some(new) = rts::tools::format::format(old) else { return Ok(None) };
    let shared = |pairs: &mut dyn Iterator<Item = (&str, &str)>| {
        pairs.take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum::<usize>()
    };
    let head = shared(&mut old.split_inclusive('\n').zip(new.split_inclusive('\n')));
    let tail = shared(&mut old[head..].split_inclusive('\n').rev().zip(new[head..].split_inclusive('\n').rev()));
    let edit = TextEdit {
        range: subject.range(Span::new(head, old.len() - tail)),
        new_text: new[head..new.len() - tail].into(),
    };
    Ok(Some(if *old == new { Vec::new() } else { vec![edit] }))
}
