//! Loads a scene's files and resolves their names. This finds misspellings even in code that never runs.

mod call;
mod expr;
mod foreign;
mod import;
mod last_uses;
mod node;
mod scope;
mod sight;
mod statement;
mod unknown;

pub use expr::arithmetic_of;
pub use node::unknown_field;
pub use sight::{Seen, Sight};

use super::code::{Access, Mentions, Module, Program};
use super::memory::Addresses;
use super::{Clock, Reports};
use crate::language::diag::Diagnostic;
use crate::language::source::{Sources, Span};
use crate::language::syntax::Script;
use crate::language::value::Host;
use rustc_hash::{FxHashMap, FxHashSet};
use scope::{Binding, Frame, Scope, Vantage};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

/// What all the files of a scene share.
#[derive(Default)]
pub struct Loader<'h> {
    /// Without one, imports are not followed.
    host: Option<&'h dyn Host>,
    clock: Clock,
    /// If the run is to be remembered.
    addresses: Option<&'h mut Addresses>,
    pub program: Program,
    pub sources: Sources,
    pub reports: Reports,
    /// The `let`s and imports of the main file that nothing uses.
    pub unused: Vec<Diagnostic>,
    /// The name of every `param`.
    pub params: Vec<Rc<str>>,
    /// The name of every `let` and `param` at the top of a file, and its global.
    pub lets: Vec<(Span, u32)>,
    /// By module.
    exports: Vec<Exports>,
    by_identity: FxHashMap<PathBuf, usize>,
    /// The modules that are being resolved, each imported by the one before, and their paths.
    importing: Vec<(usize, PathBuf)>,
    record_fields: FxHashSet<Rc<str>>,
    /// Calls `a.f()` where `f` is unknown. Each is a mistake unless some record has such a field.
    doubts: Vec<(Rc<str>, Diagnostic)>,
}

#[derive(Default, Clone)]
struct Exports {
    names: Vec<(Arc<str>, Binding)>,
    /// Some of the file could not be read, so it may have other names.
    partial: bool,
}

impl<'h> Loader<'h> {
    /// The main file becomes module 0.
    pub fn load(host: &'h dyn Host, clock: Clock, main: &Arc<Script>, addresses: Option<&'h mut Addresses>) -> Self {
        let mut loader = Self { host: Some(host), clock, addresses, ..Self::default() };
        loader.add_module(host, &foreign::stand_in(main).unwrap_or_else(|| main.clone()));
        for (name, mistake) in std::mem::take(&mut loader.doubts) {
            if !loader.record_fields.contains(&name) {
                loader.reports.add(mistake);
            }
        }
        loader
    }

    fn add_module(&mut self, host: &dyn Host, script: &Arc<Script>) -> usize {
        let (index, base) = (self.exports.len(), self.sources.add(script.source.clone()));
        self.exports.push(Exports::default());
        self.program.modules.push(Module::default());
        self.by_identity.insert(host.identity(&script.source.path), index);
        self.importing.push((index, script.source.path.clone()));
        script.file.mistakes.iter().for_each(|mistake| self.reports.add(mistake.clone().shifted(base)));
        Resolver::new(self, script, base).module(index);
        self.importing.pop();
        index
    }

    fn new_global(&mut self) -> u32 {
        self.program.globals += 1;
        self.program.globals - 1
    }
}

/// Resolves one file.
struct Resolver<'a, 'h> {
    loader: &'a mut Loader<'h>,
    script: &'a Script,
    base: u32,
    bindings: Vec<Binding>,
    scopes: Vec<Scope>,
    here: Vantage,
    /// One for each hole, if the file is resolved for an editor.
    lookouts: Option<Vec<sight::Lookout>>,
    frames: Vec<Frame>,
    /// The imports of the file, and whether anything uses each.
    imports: Vec<(Span, bool)>,
    /// An import failed, so any name may have come from it.
    partial: bool,
    /// What [`Self::at`] adds. It is `base`, but for a statement that has an address of its own.
    shift: u32,
    /// Those of the current statement at the top of the file, and of the ones before it.
    mentions: Mentions,
    top_mentions: Vec<Mentions>,
}

impl<'a, 'h> Resolver<'a, 'h> {
    fn new(loader: &'a mut Loader<'h>, script: &'a Script, base: u32) -> Self {
        Self {
            loader,
            script,
            base,
            bindings: Vec::new(),
            scopes: vec![Scope::default()],
            here: Vantage::default(),
            lookouts: None,
            frames: vec![Frame::default()],
            imports: Vec::new(),
            partial: false,
            shift: base,
            mentions: Mentions::default(),
            top_mentions: Vec::new(),
        }
    }

    /// The text at a span of the AST.
    fn text(&self, span: Span) -> &'a str {
        &self.script.source.text[span.range()]
    }

    /// A span of the AST, as a span of all the sources.
    fn at(&self, span: Span) -> Span {
        span.shifted(self.shift)
    }

    /// Resolves a statement. If it is at the top of a file whose run is to be remembered, also gives what it mentions.
    fn noting<T>(&mut self, span: Span, resolve: impl FnOnce(&mut Self) -> T) -> (T, Option<Mentions>) {
        if !self.at_top_level() {
            return (resolve(self), None);
        }
        let text = self.text(span);
        let address = self.loader.addresses.as_mut().map(|addresses| addresses.of(&self.script.source.path, text));
        if let Some(address) = address {
            self.loader.sources.alias(address, span.shifted(self.base));
            self.shift = address - span.start;
        }
        self.mentions.names.clear();
        self.mentions.writes.clear();
        let first = self.loader.program.functions.len() as u32;
        let slots = self.frame().slots;
        let resolved = resolve(self);
        // The next statement takes the same slots, unless this one has left a `var` in them. So a long file has few.
        let has_var = self.mentions.writes.iter().any(|name| matches!(name, Access::Local(slot) if *slot >= slots));
        let frame = self.frame();
        frame.most_slots = frame.most_slots.max(frame.slots);
        frame.slots = if has_var { frame.slots } else { slots };
        self.shift = self.base;
        let routines = first..self.loader.program.functions.len() as u32;
        (resolved, address.map(|address| Mentions { routines, address, ..std::mem::take(&mut self.mentions) }))
    }

    /// The mistake's spans are those of the AST.
    fn report(&mut self, mistake: Diagnostic) {
        self.loader.reports.add(mistake.shifted(self.base));
    }
}
