//! Runs the statements at the top of a file, one by one, and skips those whose results are remembered.

use super::frames::Frame;
use super::recall::combined;
use super::{Flow, Machine};
use crate::language::eval::bytecode::NONE;
use crate::language::eval::code::{Access, Action, Stmt};
use crate::language::source::Span;
use crate::language::value::{Assembly, Slot, Stop, Value};

/// What the statements of a file have placed.
#[derive(Default)]
pub struct Placings {
    pub assembly: Assembly,
    /// In a run that is remembered: equal for two runs that placed the same, and for two that placed the same shapes.
    pub version: u128,
    pub shapes_version: u128,
    /// Likewise for each object among the shapes: the place of its statement, and its version.
    pub origins: Vec<(usize, u128)>,
}

impl<'p> Machine<'p> {
    /// Every statement runs, whatever became of those before it. The outcome says whether all went well.
    pub(super) fn module(&mut self, index: usize) -> (Placings, Flow<()>) {
        let module = &self.program.modules[index];
        self.imported[index] = true;
        let base = self.frame().end;
        let (made, called) = Default::default();
        self.push_frame(
            Frame {
                base,
                end: base + module.slots,
                code: NONE,
                back: self.pc,
                to: 0,
                made,
                called,
                has_captures: false,
            },
            NONE,
        );
        self.stack[self.base..][..module.slots as usize].fill(Slot::UNSET);
        let mut placings = Placings::default();
        let mut outcome = Ok(());
        for (place, statement) in module.body.statements.iter().enumerate() {
            let own = match statement.action {
                Action::Import(imported) => self.import(imported, statement.span),
                _ => self.place_statement(statement, (index, place), &mut placings),
            };
            if let Err(stop) = own {
                outcome = own;
                if stop == Stop::Halt {
                    break;
                }
                statement.sets.iter().for_each(|name| self.set(*name, Value::Broken, statement.span));
            }
        }
        self.pop_frame();
        (placings, outcome)
    }

    fn place_statement(
        &mut self,
        statement: &'p Stmt,
        (module, place): (usize, usize),
        all: &mut Placings,
    ) -> Flow<()> {
        let module = &self.program.modules[module];
        let (value, version) = match module.mentions.get(place) {
            Some(mentions) => self.recall_or(mentions, |this| this.run_statement(statement, module.slots))?,
            None => (self.run_statement(statement, module.slots)?, 0),
        };
        let shapes = all.assembly.shapes.objects().len();
        self.add(&mut all.assembly, &value, statement.span)?;
        if self.recall.is_some() && !matches!(value, Value::Nothing) {
            all.version = combined(all.version, version);
            if all.assembly.shapes.objects().len() > shapes {
                all.shapes_version = combined(all.shapes_version, version);
                all.origins.push((place, version));
            }
        }
        Ok(())
    }

    /// Gives what it places, as one thing.
    fn run_statement(&mut self, statement: &'p Stmt, slots: u32) -> Flow {
        let before = self.code.extent();
        let entry = self.code.add_statement(self.program, statement, slots);
        let frame = self.frames.pop().expect("a file has a frame");
        let temporaries = (frame.base + slots) as usize..(frame.base + entry.registers) as usize;
        self.push_frame(Frame { end: temporaries.end as u32, ..frame }, entry.start);
        let outcome = self.resume();
        self.pc = NONE;
        self.stack[temporaries].fill(Default::default());
        self.code.cut_back(before);
        outcome.and_then(|()| self.bundle(statement.span))
    }

    fn import(&mut self, module: usize, span: Span) -> Flow<()> {
        if self.imported[module] {
            return Ok(());
        }
        self.importers.push(span);
        let (Placings { mut assembly, version, .. }, outcome) = self.module(module);
        self.importers.pop();
        assembly.settings.clear();
        let scene = outcome.and_then(|()| self.group_of(assembly, span));
        let global = Access::Global(self.program.modules[module].scene);
        self.set(global, scene.clone().unwrap_or(Value::Broken), span);
        self.note_version(global, combined(version, span.start.into()));
        scene.map(drop)
    }
}
