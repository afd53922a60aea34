//! Values, lists and branches.

use super::printer::{Doc, Printer};
use super::sequence::{Layout, NOTHING};
use crate::language::syntax::ast::{Argument, Clause, Expr, ExprKind};
use pretty::DocAllocator;

/// A list of up to this many numbers is never broken.
const VECTOR: usize = 4;

fn numbers(expr: &Expr) -> Option<&[Expr]> {
    if let ExprKind::List(items) = &expr.kind { items.iter().all(Expr::is_number).then_some(items) } else { None }
}

fn is_unbreakable(expr: &Expr) -> bool {
    expr.is_number()
        || numbers(expr).is_some_and(|items| items.len() <= VECTOR)
        || matches!(expr.kind, ExprKind::Name | ExprKind::Color(_) | ExprKind::Text | ExprKind::Bool(_))
}

/// Whether it breaks at brackets of its own, so that those round it need not.
fn has_brackets(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Closure(_, body) => has_brackets(body),
        ExprKind::List(_) => !is_unbreakable(expr),
        kind => matches!(kind, ExprKind::Node(..) | ExprKind::Block(_) | ExprKind::Comprehension(..)),
    }
}

impl<'a> Printer<'a> {
    pub fn expr(&mut self, expr: &Expr) -> Doc<'a> {
        match &expr.kind {
            ExprKind::Number(_)
            | ExprKind::Angle(_)
            | ExprKind::Color(_)
            | ExprKind::Text
            | ExprKind::Bool(_)
            | ExprKind::Name
            | ExprKind::Hole => self.copy(expr.span),
            ExprKind::Open => self.arena.nil(),
            ExprKind::List(items) => self.list(expr, items),
            ExprKind::Spread(inner) => self.word("..") + self.expr(inner),
            ExprKind::Comprehension(value, clauses) => self.comprehension(value, clauses),
            ExprKind::Node(kind, block) => {
                self.copy(*kind) + self.blank(self.arena.space()) + self.block(block, true).group()
            }
            ExprKind::Closure(parameters, body) => {
                self.parameters(["|", "|"], parameters) + self.space() + self.expr(body)
            }
            ExprKind::Block(block) => self.block(block, false).group(),
            ExprKind::If(..) => self.branch(expr).group(),
            ExprKind::Negate(inner) => self.word("-") + self.blank(self.arena.nil()) + self.expr(inner),
            ExprKind::Not(inner) => self.word("!") + self.blank(self.arena.nil()) + self.expr(inner),
            ExprKind::Binary(op, ..) => self.operations(expr, *op),
            ExprKind::Call(..) | ExprKind::Member(..) | ExprKind::Index(_) => self.chain(expr),
            ExprKind::Parentheses(inner) => {
                let layout = if has_brackets(inner) || is_unbreakable(inner) { Layout::Snug } else { Layout::Lines };
                self.enclosed(["(", ")"], layout, inner)
            }
        }
    }

    pub fn enclosed(&mut self, brackets: [&'a str; 2], layout: Layout, inner: &Expr) -> Doc<'a> {
        self.sequence(brackets, layout, 1, |printer, _| printer.expr(inner), |_, _, _| NOTHING).group()
    }

    fn list(&mut self, list: &Expr, items: &[Expr]) -> Doc<'a> {
        let written = &self.source[list.span.range()];
        if is_unbreakable(list) && !written.contains('/') {
            let bare = |item: &Expr| self.source[item.span.range()].replace(|c: char| !c.is_ascii_graphic(), "");
            let vector = format!("[{}]", items.iter().map(bare).collect::<Vec<_>>().join(", "));
            self.skip(list.span);
            return self.text(vector);
        }
        let layout = match numbers(list) {
            Some(_) => Layout::Packed,
            None if items.iter().all(|item| numbers(item).is_some()) => Layout::Rows,
            None => Layout::Lines,
        };
        self.listed(["[", "]"], layout, items, Self::expr)
    }

    fn comprehension(&mut self, value: &Expr, clauses: &[Clause]) -> Doc<'a> {
        let part = |printer: &mut Self, index: usize| match index.checked_sub(1).map(|index| &clauses[index]) {
            None => printer.expr(value),
            Some(Clause::For(pattern, over)) => printer.each(pattern, over),
            Some(Clause::If(condition)) => printer.keyword("if") + printer.expr(condition),
        };
        self.sequence(["[", "]"], Layout::Lines, clauses.len() + 1, part, |_, _, _| NOTHING).group()
    }

    pub fn arguments(&mut self, arguments: &[Argument]) -> Doc<'a> {
        let is_snug = match arguments {
            [only] if is_unbreakable(&only.value) => true,
            [first @ .., last] => has_brackets(&last.value) && first.iter().all(|other| is_unbreakable(&other.value)),
            [] => true,
        };
        self.listed(["(", ")"], if is_snug { Layout::Snug } else { Layout::Lines }, arguments, |printer, argument| {
            printer.arena.nil() + argument.name.map(|name| printer.label(name)) + printer.expr(&argument.value)
        })
    }

    /// An `if`, or what follows an `else`.
    fn branch(&mut self, expr: &Expr) -> Doc<'a> {
        match &expr.kind {
            ExprKind::If(condition, then, otherwise) => {
                let doc = self.keyword("if") + self.expr(condition) + self.body(then);
                let Some(otherwise) = otherwise else { return doc };
                let word = self.blank(self.arena.space()) + self.word("else") + self.blank(self.arena.space());
                doc + word + self.branch(otherwise)
            }
            ExprKind::Block(block) => self.block(block, false),
            _ => self.expr(expr),
        }
    }
}
