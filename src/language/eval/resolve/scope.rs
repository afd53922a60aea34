//! Which definition a name means, and how the running code reaches it.

use super::Resolver;
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::code::Access;
use crate::language::source::Span;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Let,
    /// A parameter or a loop's variable.
    Given,
    Var,
    /// With the captures that it shares with the other `fn`s of its block.
    Fn(u32),
    Module(usize),
    /// An import in a file that is resolved alone.
    Unread,
    /// Assigned without being defined, which has been reported.
    Lost,
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub role: Role,
    /// As its own frame reaches it.
    pub access: Access,
    /// Its frame; `None` if every frame reaches it alike.
    pub frame: Option<usize>,
    /// Its name, among all the sources.
    pub span: Span,
    pub used: bool,
    /// Whether it is defined at the top of a file.
    pub is_at_top: bool,
    /// Which of the file's imports brought it.
    pub import: Option<usize>,
}

impl Binding {
    /// Whether this is a `var` outside the innermost `fn`, which has that frame.
    pub fn is_out_of_reach(&self, fn_frame: Option<usize>) -> bool {
        self.role == Role::Var && self.frame.zip(fn_frame).is_some_and(|(own, fn_frame)| own < fn_frame)
    }
}

/// The file is scope 0.
#[derive(Default)]
pub struct Scope {
    /// The bindings of each name, in the order in which they were made.
    pub names: FxHashMap<Arc<str>, SmallVec<[usize; 1]>>,
    /// Where it begins, in the scope round it.
    outer: Option<Vantage>,
}

impl Scope {
    pub fn bindings_of(&self, name: &str) -> &[usize] {
        self.names.get(name).map_or(&[], |ids| ids)
    }
}

/// A place in a scope, from which names are looked up.
#[derive(Clone, Copy, Default)]
pub struct Vantage {
    pub scope: usize,
    /// The bindings of the scope from this one on come after the place.
    horizon: usize,
    /// A `fn` sees those too, since it may be called after they have run.
    sees_ahead: bool,
}

impl Vantage {
    /// That of a `fn` which is written here.
    pub fn looking_ahead(self) -> Self {
        Self { sees_ahead: true, ..self }
    }

    /// This, and its place in each scope round it.
    pub fn outwards(self, scopes: &[Scope]) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |inner| scopes[inner.scope].outer)
    }

    /// Those that it sees among some sorted bindings of its scope. Each hides the ones after it.
    pub fn sees(self, ids: &[usize]) -> impl Iterator<Item = usize> {
        let (before, after) = ids.split_at(ids.partition_point(|id| *id < self.horizon));
        let ahead = if self.sees_ahead { after } else { &[] };
        before.iter().rev().chain(ahead).copied()
    }
}

/// A function, or the top level of a file.
#[derive(Default)]
pub struct Frame {
    /// Those that are in use, and the most that have been.
    pub slots: u32,
    pub most_slots: u32,
    pub captures: u32,
    /// The innermost frame that is a `fn`'s: this one, or one round it.
    pub fn_frame: Option<usize>,
    pub loops: u32,
    /// The names that its statements have set so far.
    pub sets: Vec<Access>,
    /// How many `break`, `continue`, `return` and `assert` it has had so far.
    pub guards: u32,
}

impl Resolver<'_, '_> {
    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a file has a frame")
    }

    fn new_slot(&mut self) -> u32 {
        self.frame().slots += 1;
        self.frame().slots - 1
    }

    pub fn at_top_level(&self) -> bool {
        self.here.scope == 0
    }

    pub fn bind(&mut self, name: Arc<str>, binding: Binding) {
        self.scopes[self.here.scope].names.entry(name).or_default().push(self.bindings.len());
        self.bindings.push(binding);
        self.here.horizon = self.bindings.len();
    }

    pub fn declare_at(&mut self, name: Span, role: Role, access: Access) {
        let everywhere = self.at_top_level() && role != Role::Var;
        let frame = (!everywhere).then_some(self.frames.len() - 1);
        self.bind(
            self.text(name).into(),
            Binding {
                role,
                access,
                frame,
                span: self.at(name),
                used: false,
                is_at_top: self.at_top_level(),
                import: None,
            },
        );
    }

    pub fn declare(&mut self, name: Span, role: Role) -> Access {
        let global = self.at_top_level() && role == Role::Let;
        let access = if global { Access::Global(self.loader.new_global()) } else { Access::Local(self.new_slot()) };
        if let Access::Global(global) = access {
            self.loader.lets.push((self.at(name), global));
        }
        self.declare_at(name, role, access);
        self.frame().sets.push(access);
        if self.at_top_level() {
            self.mentions.writes.push(access);
        }
        access
    }

    pub fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.here;
        self.here = Vantage { scope: self.scopes.len(), ..Vantage::default() };
        self.scopes.push(Scope { outer: Some(outer), ..Scope::default() });
        let result = inside(self);
        self.here = outer;
        // Only an editor looks into a scope that has ended.
        if self.lookouts.is_none() {
            self.scopes.pop();
        }
        result
    }

    /// The bindings of a name, from the one that it means to those that this hides.
    pub fn meanings(&self, name: &str) -> impl Iterator<Item = usize> {
        self.here.outwards(&self.scopes).flat_map(move |place| place.sees(self.scopes[place.scope].bindings_of(name)))
    }

    pub fn mark_used(&mut self, id: usize) {
        self.bindings[id].used = true;
        let Binding { is_at_top, access, role, .. } = self.bindings[id];
        self.mentions.names.extend((is_at_top && !matches!(role, Role::Module(_))).then_some(access));
        if let Some(import) = self.bindings[id].import {
            self.imports[import].1 = true;
        }
    }

    pub fn fn_frame(&self) -> Option<usize> {
        self.frames.last()?.fn_frame
    }

    pub fn is_out_of_reach(&self, id: usize) -> bool {
        self.bindings[id].is_out_of_reach(self.fn_frame())
    }

    pub fn out_of_reach(&mut self, id: usize, name: Span) {
        let text = self.text(name);
        let help = format!("pass `{text}` as an argument, and return the new value; or define it with `let`");
        let mistake = Diagnostic::error(Code::FixedName, format!("a `fn` cannot use the outer `var` `{text}`"), help);
        self.loader.reports.add(mistake.at(self.at(name)).also(self.bindings[id].span, "defined here"));
    }

    /// How the current frame reaches a binding.
    pub fn reach(&mut self, id: usize) -> Access {
        self.mark_used(id);
        let Binding { role, mut access, frame, .. } = self.bindings[id];
        for frame in &self.frames[frame.map_or(self.frames.len(), |frame| frame + 1)..] {
            access = match access {
                Access::Routine(code) if role == Role::Fn(frame.captures) => Access::Sibling(code),
                outer => {
                    let captures = &mut self.loader.program.captures[frame.captures as usize];
                    let index = captures.iter().position(|other| *other == outer).unwrap_or_else(|| {
                        captures.push(outer);
                        captures.len() - 1
                    });
                    Access::Captured(index as u32)
                }
            };
        }
        access
    }

    pub fn new_captures(&mut self) -> u32 {
        self.loader.program.captures.push(Vec::new());
        self.loader.program.captures.len() as u32 - 1
    }
}
