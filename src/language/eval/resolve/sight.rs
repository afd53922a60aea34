//! What can be seen from each hole of a tree. An editor writes holes wherever it may want to ask.
//!
//! The file is resolved alone, so the answers hold for as long as its own text does.

use super::scope::{Binding, Role, Scope, Vantage};
use super::{Loader, Resolver};
use crate::language::eval::code::Access;
use crate::language::source::Span;
use crate::language::syntax::Script;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// An import without `as` may bring any name, so it is bound to this one, which no script can write.
const ANY_NAME: &str = "*";

pub struct Lookout {
    /// Where its hole starts.
    offset: u32,
    vantage: Vantage,
    fn_frame: Option<usize>,
}

#[derive(Default)]
pub struct Sight {
    scopes: Vec<Scope>,
    bindings: Vec<Binding>,
    /// In the order of the text.
    lookouts: Vec<Lookout>,
    exports: FxHashMap<Arc<str>, Span>,
}

pub struct Seen {
    /// The name where it is defined, or the path of an import without `as`.
    pub span: Span,
    /// It is a `var` outside the `fn` that sees it. To read it is a mistake, and a call passes it by.
    pub is_out_of_reach: bool,
}

impl Sight {
    /// A deep tree needs [`crate::language::eval::with_deep_stack`].
    pub fn of(script: &Script) -> Self {
        let mut loader = Loader::default();
        let mut resolver = Resolver::new(&mut loader, script, 0);
        resolver.lookouts = Some(Vec::new());
        resolver.statements(&script.file.statements);
        let exports = resolver.exported().map(|(name, binding)| (name, binding.span)).collect();
        let mut lookouts = resolver.lookouts.unwrap_or_default();
        lookouts.sort_by_key(|lookout| lookout.offset);
        Self { scopes: resolver.scopes, bindings: resolver.bindings, lookouts, exports }
    }

    /// What a name may mean in the last hole that starts at or before an offset. Each hides the ones after it.
    pub fn meanings(&self, name: &str, offset: u32) -> Vec<Seen> {
        self.seen(offset, |scope| [scope.bindings_of(name), scope.bindings_of(ANY_NAME)].concat())
    }

    /// Likewise for all names.
    pub fn everything(&self, offset: u32) -> Vec<Seen> {
        self.seen(offset, |scope| scope.names.values().flatten().copied().collect())
    }

    /// Where the name is defined that an import of this file gets.
    pub fn export(&self, name: &str) -> Option<Span> {
        self.exports.get(name).copied()
    }

    fn seen(&self, offset: u32, candidates: impl Fn(&Scope) -> Vec<usize>) -> Vec<Seen> {
        let passed = self.lookouts.partition_point(|lookout| lookout.offset <= offset);
        let Some(lookout) = self.lookouts[..passed].last() else { return Vec::new() };
        let mut seen = Vec::new();
        for place in lookout.vantage.outwards(&self.scopes) {
            let mut ids = candidates(&self.scopes[place.scope]);
            ids.sort_unstable();
            for binding in place.sees(&ids).map(|id| &self.bindings[id]) {
                seen.push(Seen { span: binding.span, is_out_of_reach: binding.is_out_of_reach(lookout.fn_frame) });
            }
        }
        seen
    }
}

impl Resolver<'_, '_> {
    pub fn look_out_from(&mut self, offset: u32) {
        let lookout = Lookout { offset, vantage: self.here, fn_frame: self.fn_frame() };
        if let Some(lookouts) = &mut self.lookouts {
            lookouts.push(lookout);
        }
    }

    /// Gives an import its place among the bindings, without looking into its file.
    pub fn leave_unread(&mut self, path: Span, alias: Option<Span>) {
        let binding = Binding {
            role: Role::Unread,
            access: Access::Global(self.loader.new_global()),
            frame: None,
            span: alias.unwrap_or(path),
            used: false,
            is_at_top: self.at_top_level(),
            import: None,
        };
        self.bind(alias.map_or(ANY_NAME, |alias| self.text(alias)).into(), binding);
    }
}
