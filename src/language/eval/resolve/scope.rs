//! Which definition a name means, and how the running code reaches it.

use super::Resolver;
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::code::Access;
use crate::language::source::Span;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Let,
    /// A parameter or a loop's variable.
    Given,
    Var,
    /// With the captures that it shares with the other `fn`s of its block.
    Fn(u32),
    Module(usize),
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

#[derive(Default)]
pub struct Scope {
    /// The bindings of each name, in the order written.
    pub names: FxHashMap<Rc<str>, SmallVec<[usize; 1]>>,
    /// While a `fn` of this scope is resolved: the number of bindings that there were where it is written.
    pub horizon: Option<usize>,
}

/// A function, or the top level of a file.
#[derive(Default)]
pub struct Frame {
    /// Those that are in use, and the most that have been.
    pub slots: u32,
    pub most_slots: u32,
    pub captures: u32,
    pub is_fn: bool,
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

    pub fn new_slot(&mut self) -> u32 {
        self.frame().slots += 1;
        self.frame().slots - 1
    }

    pub fn at_top_level(&self) -> bool {
        self.scopes.len() == 1
    }

    pub fn bind(&mut self, name: Rc<str>, binding: Binding) {
        let scope = self.scopes.last_mut().expect("a file has a scope");
        scope.names.entry(name).or_default().push(self.bindings.len());
        self.bindings.push(binding);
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
        self.scopes.push(Scope::default());
        let result = inside(self);
        self.scopes.pop();
        result
    }

    /// The bindings of a name, from the one that it means to those that this hides.
    pub fn meanings(&self, name: &str) -> impl Iterator<Item = usize> {
        self.scopes.iter().rev().flat_map(move |scope| {
            let all = scope.names.get(name).map_or(&[][..], |all| all);
            let (before, after) = all.split_at(all.partition_point(|&id| scope.horizon.is_none_or(|end| id < end)));
            before.iter().rev().chain(after).copied()
        })
    }

    pub fn mark_used(&mut self, id: usize) {
        self.bindings[id].used = true;
        let Binding { is_at_top, access, role, .. } = self.bindings[id];
        self.mentions.names.extend((is_at_top && !matches!(role, Role::Module(_))).then_some(access));
        if let Some(import) = self.bindings[id].import {
            self.imports[import].1 = true;
        }
    }

    /// Whether this is a `var` with a `fn` between it and here.
    pub fn is_out_of_reach(&self, id: usize) -> bool {
        let Binding { role, frame, .. } = self.bindings[id];
        role == Role::Var && frame.is_some_and(|frame| self.frames[frame + 1..].iter().any(|frame| frame.is_fn))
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
