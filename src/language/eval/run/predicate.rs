//! Conditions that depend on the argument of a function that is being compiled.
//!
//! Running goes down both ways, as a processor's lanes do. The way that is behind in the code always runs, and the others
//! wait with copies of the frame. Where two meet, each register becomes a choice between its two values.

use super::{Flow, Machine};
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::bytecode::{NONE, Pc, Register};
use crate::language::eval::code::Expr;
use crate::language::source::Span;
use crate::language::value::arithmetic::{choose, is_same};
use crate::language::value::{Items, Slot, Value};
use crate::tracer::tape::{Op, Term};

/// Past so many conditions that two ways do not share, all of them together are used, which is known already.
const MOST_APART: usize = 4;

#[derive(Default)]
pub struct Forks {
    /// By frame, and then from the farthest ahead. Of those in one place, the latest is last.
    waiting: Vec<Way>,
    turns: Vec<Turn>,
    /// The last of the turns that the running way has taken.
    latest: Option<usize>,
}

struct Way {
    /// How many frames there are, up to its own.
    depth: usize,
    pc: Pc,
    registers: Vec<Slot>,
    latest: Option<usize>,
    /// The last turn before its frame first forked.
    before: Option<usize>,
}

/// A condition that a way has taken to be true, or to be false.
#[derive(Clone)]
struct Turn {
    earlier: Option<usize>,
    truth: Term,
    holds: bool,
    /// Whether this and all the earlier ones are as they were taken to be.
    all: Term,
    /// The register that its `if` gives a value in, and where the condition is written.
    result: Register,
    span: Span,
}

fn not(truth: &Term) -> Term {
    Term::Real(1.0) - truth
}

impl Turn {
    fn own(&self) -> Term {
        if self.holds { self.truth.clone() } else { not(&self.truth) }
    }
}

impl Forks {
    /// That of the innermost frame which has a way waiting, or 0.
    #[inline]
    pub fn depth(&self) -> usize {
        self.waiting.last().map_or(0, |way| way.depth)
    }

    /// Gives up the other ways through a frame.
    pub fn abandon(&mut self, depth: usize) {
        while let Some(way) = self.waiting.pop_if(|way| way.depth == depth) {
            self.latest = way.before;
        }
    }

    fn wait(&mut self, way: Way) {
        let place = self.waiting.iter().rposition(|other| other.depth < way.depth || other.pc >= way.pc);
        self.waiting.insert(place.map_or(0, |place| place + 1), way);
    }

    fn all(&self, latest: Option<usize>) -> Term {
        latest.map_or(Term::Real(1.0), |turn| self.turns[turn].all.clone())
    }

    fn take(&mut self, turn: Turn) -> Option<usize> {
        self.turns.push(Turn { all: self.all(turn.earlier) * turn.own(), ..turn });
        Some(self.turns.len() - 1)
    }

    /// Makes one way of a waiting one and the running one. Gives a turn that the first has taken, and the second has not.
    fn join(&mut self, waiting: usize) -> Turn {
        let own = self.turns[waiting].clone();
        let other = self.latest.map(|turn| &self.turns[turn]);
        if other.is_some_and(|other| other.earlier == own.earlier && other.truth.is(&own.truth)) {
            self.latest = own.earlier;
            return own;
        }
        // A turn has a higher number than those before it, so the two walk back to the last one that they share.
        let mut ends = [Some(waiting), self.latest];
        let mut apart = [Term::Real(1.0), Term::Real(1.0)];
        for _ in 0..2 * MOST_APART {
            let side = usize::from(ends[1] > ends[0]);
            let Some(turn) = ends[side].filter(|_| ends[0] != ends[1]).map(|turn| &self.turns[turn]) else { break };
            apart[side] = &apart[side] * turn.own();
            ends[side] = turn.earlier;
        }
        if ends[0] != ends[1] {
            apart = [own.all.clone(), self.all(self.latest)];
            ends[0] = None;
        }
        let [first, second] = apart;
        let taken = Turn { earlier: ends[0], truth: first, holds: true, result: NONE, ..own };
        self.latest = self.take(Turn { truth: &taken.truth + second, ..taken.clone() });
        taken
    }
}

impl Machine<'_> {
    /// Goes on as if a condition held, and leaves a way on which it does not waiting at `target`.
    #[cold]
    pub(super) fn fork(&mut self, truth: Term, (target, result): (Pc, Register), span: Span) -> Flow<()> {
        let depth = self.frames.len();
        let earlier = self.forks.latest;
        let before = self.forks.waiting.last().filter(|way| way.depth == depth).map_or(earlier, |way| way.before);
        let turn = Turn { earlier, truth, holds: false, all: Term::ZERO, result, span };
        let way = Way {
            depth,
            pc: target,
            registers: self.registers_at(target),
            latest: self.forks.take(turn.clone()),
            before,
        };
        self.tick(20 + 2 * way.registers.len() as u64, span)?;
        self.forks.wait(way);
        self.forks.latest = self.forks.take(Turn { holds: true, ..turn });
        Ok(())
    }

    fn is_exit(&self, pc: Pc) -> bool {
        self.code.entries.get(self.frame().code as usize).is_some_and(|entry| entry.exit == pc)
    }

    /// A copy of those that matter from some place on.
    fn registers_at(&self, pc: Pc) -> Vec<Slot> {
        self.stack[self.base..if self.is_exit(pc) { self.base + 1 } else { self.frame().end as usize }].to_vec()
    }

    /// Takes in the ways that wait where running has come to, and changes to one that it has jumped past.
    pub(super) fn rejoin(&mut self) -> Flow<()> {
        let depth = self.frames.len();
        while let Some(way) = self.forks.waiting.pop_if(|way| way.depth == depth && way.pc <= self.pc) {
            if way.pc == self.pc {
                self.merge(&way)?;
                continue;
            }
            let own = Way { pc: self.pc, registers: self.registers_at(self.pc), latest: self.forks.latest, ..way };
            self.steps += 20 + 2 * way.registers.len() as u64;
            self.forks.wait(own);
            self.stack[self.base..].iter_mut().zip(way.registers).for_each(|(register, kept)| *register = kept);
            self.pc = way.pc;
            self.forks.latest = way.latest;
        }
        Ok(())
    }

    /// A register that cannot hold both of its values is left without one, which is a mistake only if it is read.
    fn merge(&mut self, way: &Way) -> Flow<()> {
        let Turn { truth, holds, result, span, .. } =
            self.forks.join(way.latest.expect("a way that waits has taken a turn"));
        if self.forks.depth() < way.depth {
            self.forks.latest = way.before;
        }
        let result = if self.is_exit(way.pc) { 0 } else { result };
        for (kept, register) in way.registers.iter().zip(0..) {
            let now = &mut self.stack[self.base + register as usize];
            self.steps += 1;
            if is_same(&kept.value, &now.value) {
                continue;
            }
            self.steps += 4 * now.value.weight();
            let [yes, no] = if holds { [&kept.value, &now.value] } else { [&now.value, &kept.value] };
            match choose(&truth, yes, no) {
                Some(value) => now.value = value,
                None if register != result => *now = Slot { value: Value::Unset, made: span },
                None => {
                    let [yes, no] = [yes, no].map(Value::describe);
                    let message = format!(
                        "this condition differs from point to point, so it cannot choose between {yes} and {no}"
                    );
                    let help = "make each way give a number, or a vector of the same length; an `if` needs its `else`";
                    return Err(self.fail(Diagnostic::error(Code::NotCompilable, message, help).at(span)));
                }
            }
        }
        Ok(())
    }

    /// `list[index]` for an index that is not known. One past an end gives the item at that end.
    #[cold]
    pub(super) fn any_item(&mut self, items: Items, index: Term, expr: &Expr) -> Flow {
        self.tick(20 * items.len().min(1 << 30) as u64, expr.span)?;
        let place = index.clone().binary(Op::Less, 0.0).select(&index + items.len() as f64, index);
        let mut rest = items.iter().enumerate().rev();
        let earlier = |later: Value, (at, item): (usize, Value)| {
            choose(&place.clone().binary(Op::Less, at as f64 + 1.0), &item, &later)
        };
        rest.next().and_then(|(_, last)| rest.try_fold(last, earlier)).ok_or_else(|| {
            let message =
                "this index differs from point to point, so the items must all be numbers, or vectors of one length";
            self.fail_at(
                Diagnostic::error(Code::NotCompilable, message, "pick the value itself, as in `[red, blue][i]`"),
                expr,
            )
        })
    }
}
