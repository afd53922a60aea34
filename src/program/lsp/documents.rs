//! The open scripts: their edits, their checks, and the reports that the editor has been sent.

use super::buffers::{Buffer, Buffers, identity, path_of};
use super::checker::{Checked, Checker, Job, News, Stage};
use super::findings::Finding;
use super::positions;
use crossbeam_channel::Sender;
use gen_lsp_types::{self as lsp, PublishDiagnosticsParams, TextDocumentContentChangeEvent as Change, Uri};
use rts::disk::Disk;
use rts::language::source::Source;
use rts::tools::ide::Place;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

struct Document {
    identity: PathBuf,
    buffer: Arc<Buffer>,
    checkers: [Checker; 2],
    /// That of the latest job.
    serial: u64,
    /// The latest job's furthest stage.
    checked: Option<Checked>,
    /// The files that its last published check had reports in.
    marked: BTreeSet<Uri>,
}

/// The lists of reports to send.
type Lists = Vec<PublishDiagnosticsParams>;

pub struct Documents {
    open: BTreeMap<Uri, Document>,
    pub buffers: Arc<Buffers>,
    /// The disk that requests read. Each checker has its own, so that none waits for another.
    pub disk: Disk,
    tell: Sender<News>,
    serial: u64,
}

impl Documents {
    pub fn new(tell: Sender<News>) -> Self {
        Self { open: BTreeMap::new(), buffers: Arc::default(), disk: Disk::default(), tell, serial: 0 }
    }

    pub fn buffer(&self, uri: &Uri) -> Option<&Arc<Buffer>> {
        self.open.get(uri).map(|document| &document.buffer)
    }

    /// The findings that hold for the texts as they are now.
    pub fn findings(&self, uri: &Uri) -> Vec<&Finding> {
        let mut findings: Vec<&Finding> = Vec::new();
        let all = self.open.values().flat_map(|document| &document.checked).flat_map(|checked| &checked.findings);
        for finding in all.filter(|finding| finding.uri == *uri) {
            let range = finding.diagnostic.range;
            let message = &finding.diagnostic.message;
            if !findings.iter().any(|other| other.diagnostic.range == range && other.diagnostic.message == *message) {
                findings.push(finding);
            }
        }
        findings
    }

    /// What a defined name held when the script `uri` ran, if that is known yet.
    pub fn value(&self, uri: &Uri, name: &Place) -> Option<String> {
        self.open.get(uri)?.checked.as_ref()?.values.get(&identity(&name.source.path))?.get(&name.span.start).cloned()
    }

    pub fn open(&mut self, params: lsp::DidOpenTextDocumentParams) -> Lists {
        let lsp::TextDocumentItem { uri, version, text, .. } = params.text_document;
        let cleared = self.remove(&uri);
        let path = path_of(&uri);
        let identity = identity(&path);
        let buffer = Buffer::new(uri.clone(), version, Arc::new(Source::new(path, text)));
        let checkers = [Stage::Names, Stage::Run].map(|stage| Checker::start(stage, self.tell.clone()));
        let document = Document {
            identity: identity.clone(),
            buffer,
            checkers,
            serial: 0,
            checked: None,
            marked: BTreeSet::new(),
        };
        self.open.insert(uri, document);
        self.touch(&identity);
        cleared
    }

    pub fn change(&mut self, params: lsp::DidChangeTextDocumentParams) -> Lists {
        let uri = params.text_document.text_document_identifier.uri;
        let version = params.text_document.version;
        if let Some(document) = self.open.get_mut(&uri) {
            let source = params.content_changes.into_iter().fold(document.buffer.source.clone(), edited);
            document.buffer = Buffer::new(uri, version, source);
            let identity = document.identity.clone();
            self.touch(&identity);
        }
        Vec::new()
    }

    pub fn close(&mut self, params: lsp::DidCloseTextDocumentParams) -> Lists {
        self.disk.forget_the_rest();
        self.remove(&params.text_document.uri)
    }

    pub fn close_all(&mut self) {
        self.open.clear();
    }

    pub fn take(&mut self, news: News) -> Lists {
        let (News::Checked(serial, _) | News::Stale(serial)) = news;
        let Some((uri, document)) = self.open.iter_mut().find(|(_, document)| document.serial == serial) else {
            return Vec::new();
        };
        match news {
            News::Stale(_) => {
                self.serial += 1;
                document.check(self.serial, &self.buffers);
                Vec::new()
            }
            News::Checked(_, checked) if document.checked.as_ref().is_some_and(|known| known.stage > checked.stage) => {
                Vec::new()
            }
            News::Checked(_, checked) => {
                let marked: BTreeSet<Uri> = checked.findings.iter().map(|finding| finding.uri.clone()).collect();
                let mut affected = std::mem::replace(&mut document.marked, marked.clone());
                affected.extend(marked.into_iter().chain([uri.clone()]));
                document.checked = Some(checked);
                self.lists(affected)
            }
        }
    }

    fn remove(&mut self, uri: &Uri) -> Lists {
        let Some(Document { identity, marked, .. }) = self.open.remove(uri) else { return Vec::new() };
        self.touch(&identity);
        self.lists(marked.into_iter().chain([uri.clone()]).collect())
    }

    /// Checks again whatever may have read the text of a file.
    fn touch(&mut self, identity: &Path) {
        let buffers = self.open.values().map(|document| (document.identity.clone(), document.buffer.clone()));
        self.buffers = Arc::new(Buffers(buffers.collect()));
        for document in self.open.values_mut() {
            if document.identity == identity
                || document.checked.as_ref().is_none_or(|checked| checked.scripts.contains(identity))
            {
                self.serial += 1;
                document.check(self.serial, &self.buffers);
            }
        }
    }

    /// An open file whose own check is under way gets its list when that ends.
    fn lists(&self, uris: BTreeSet<Uri>) -> Lists {
        let list = |uri: Uri| PublishDiagnosticsParams {
            version: self.buffer(&uri).map(|buffer| buffer.version),
            diagnostics: self.findings(&uri).into_iter().map(|finding| finding.diagnostic.clone()).collect(),
            uri,
        };
        uris.into_iter()
            .filter(|uri| self.open.get(uri).is_none_or(|document| document.checked.is_some()))
            .map(list)
            .collect()
    }
}

impl Document {
    fn check(&mut self, serial: u64, buffers: &Arc<Buffers>) {
        (self.serial, self.checked) = (serial, None);
        let mut buffers = buffers.clone();
        // One file may be open under two names, and each is checked by its own text.
        if buffers.0.get(&self.identity).is_none_or(|buffer| !Arc::ptr_eq(buffer, &self.buffer)) {
            Arc::make_mut(&mut buffers).0.insert(self.identity.clone(), self.buffer.clone());
        }
        let job = Job { serial, main: self.buffer.clone(), buffers };
        self.checkers.iter().for_each(|checker| checker.submit(job.clone()));
    }
}

fn edited(source: Arc<Source>, change: Change) -> Arc<Source> {
    let text = match change {
        Change::TextDocumentContentChangeWholeDocument(whole) => whole.text,
        Change::TextDocumentContentChangePartial(part) => {
            let replaced = positions::span(&source, part.range).range();
            let mut before = source.text[..replaced.start].to_owned();
            let mut after = source.text[replaced.end..].to_owned();
            // An edit that splits a surrogate pair leaves half of it in the editor, for which U+FFFD stands here.
            if positions::splits_a_pair(&source, part.range.start) {
                before.push(char::REPLACEMENT_CHARACTER);
            }
            if positions::splits_a_pair(&source, part.range.end) {
                after.replace_range(..after.ceil_char_boundary(1), "\u{fffd}");
            }
            before + &part.text + &after
        }
    };
    Arc::new(Source::new(&source.path, text))
}
