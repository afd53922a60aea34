//! The worker that answers the editor, from `ide`. Each question is about the text that was last opened.

use crate::from_json;
use crate::offsets::Offsets;
use crate::shelf::{File, MAIN, Shelf};
use rts::language::diag::words::hex;
use rts::language::source::Source;
use rts::language::syntax::Script;
use rts::language::value::{load, source_of};
use rts::preview::rewriting::{self, Refusal};
use rts::tools::ide::complete::{Offer, Sort};
use rts::tools::ide::{self, Files, Place, Role, Sketch};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Desk {
    shelf: Shelf,
    sketch: Arc<Sketch>,
    offsets: Offsets,
}

#[wasm_bindgen]
impl Desk {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self { shelf: Shelf::default(), sketch: sketch_of(""), offsets: Offsets::of("") }
    }

    pub fn open(&mut self, text: &str, files: &str) {
        self.shelf.set_files(&from_json::<Vec<File>>(files));
        if self.sketch.source.text != text {
            (self.sketch, self.offsets) = (sketch_of(text), Offsets::of(text));
        }
    }

    /// `Completions`. `by_sign` says that nobody asked, and no word is being typed.
    pub fn complete(&self, offset: u32, by_sign: bool) -> String {
        let (replaced, offers) = ide::complete::complete(self, &self.sketch, self.offsets.bytes(offset), by_sign);
        let describe = |Offer { label, sort, detail, doc, plain, snippet, tier }| {
            let icon = icon(sort);
            json!({ "label": label, "icon": icon, "detail": detail, "doc": doc, "plain": plain, "snippet": snippet, "tier": tier })
        };
        json!({ "range": self.offsets.range(replaced), "offers": offers.into_iter().map(describe).collect::<Value>() })
            .to_string()
    }

    /// `Hover`. `values` are those of the `Outcome` of the same text, or none.
    pub fn hover(&self, offset: u32, values: &str) -> Option<String> {
        let values: Vec<(u32, String)> = from_json(values);
        let value_of = |Place { source, span }: &Place| {
            let value = values.iter().rfind(|(start, _)| *start == span.start);
            value.filter(|_| Arc::ptr_eq(source, &self.sketch.source)).map(|(_, value)| value.clone())
        };
        let (span, doc) = ide::hover::hover(self, &self.sketch, self.offsets.bytes(offset), value_of)?;
        Some(json!({ "range": self.offsets.range(span), "doc": doc }).to_string())
    }

    /// A list of `Swatch`es.
    pub fn swatches(&self) -> String {
        let describe = |(span, channels): (_, [f64; 3])| {
            let bytes = channels.map(|channel| (channel * 255.0).round() as u8);
            json!({ "range": self.offsets.range(span), "hex": hex(bytes) })
        };
        ide::colors::swatches(self, &self.sketch).into_iter().map(describe).collect::<Value>().to_string()
    }

    /// A colour of 24 bits, in the same form as one that is written.
    pub fn spell(color: u32, written: &str) -> String {
        let [_, bytes @ ..] = color.to_be_bytes();
        let [alike, ..] = ide::colors::spellings(bytes.map(|byte| f64::from(byte) / 255.0), written);
        alike
    }

    /// The text of a script's file, as the command would read it.
    #[wasm_bindgen(js_name = textOf)]
    pub fn text_of(bytes: &[u8]) -> String {
        source_of(bytes, Path::new(MAIN)).text
    }

    /// There is nothing for a text with a mistake of syntax.
    pub fn format(&self) -> Option<String> {
        rts::tools::format::format(&self.sketch.source.text)
    }

    /// The `Rewrite` that gives a `param` another default.
    #[wasm_bindgen(js_name = setParam)]
    pub fn set_param(&self, name: &str, typed: &str) -> String {
        let script = Script::new(Source::new(MAIN, &self.sketch.source.text));
        let rewrite = match rewriting::param(&script, name, typed) {
            Ok(edit) => self.offsets.edit(&edit),
            Err(Refusal::Elsewhere) if script.file.mistakes.is_empty() => json!("elsewhere"),
            Err(_) => json!("malformed"),
        };
        rewrite.to_string()
    }
}

fn sketch_of(text: &str) -> Arc<Sketch> {
    Arc::new(Sketch::new(Arc::new(Source::new(MAIN, text))))
}

/// CodeMirror's name for it.
fn icon(sort: Sort) -> &'static str {
    match sort {
        Sort::Kind => "class",
        Sort::Field | Sort::Defined(Role::Field) => "property",
        Sort::Choice => "enum",
        Sort::Function | Sort::Defined(Role::Fn) => "function",
        Sort::Constant | Sort::Color => "constant",
        Sort::Keyword => "keyword",
        Sort::Defined(Role::Module) | Sort::Folder => "namespace",
        Sort::Defined(_) => "variable",
        Sort::File => "text",
    }
}

impl Files for Desk {
    fn sketch(&self, path: &Path) -> Option<Arc<Sketch>> {
        if path == Path::new(MAIN) { Some(self.sketch.clone()) } else { load(&self.shelf, path).ok() }
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let name = |path: &str| {
            let below = Path::new(path).strip_prefix(folder).ok()?.to_str()?;
            below.split_inclusive('/').next().map(str::to_owned)
        };
        self.shelf.paths().filter_map(name).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn neighbours(&self, _: &Path) -> Vec<Arc<Sketch>> {
        Vec::new()
    }
}
