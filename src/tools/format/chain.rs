//! Runs of operators and of calls. A long one breaks before each operator, or each `.name(`.

use super::gap::blanks;
use super::printer::{Doc, Printer};
use super::sequence::Layout;
use crate::language::source::Span;
use crate::language::syntax::ast::{Expr, ExprKind, Operator};
use crate::language::syntax::scan::Class;
use pretty::DocAllocator;

/// When a line ends before a `.name`.
enum Break {
    Never,
    IfLong,
    Always,
}

/// What a call, an index or a `.name` applies to.
fn target(link: &Expr) -> Option<&Expr> {
    match &link.kind {
        ExprKind::Call(target, _) | ExprKind::Member(target, _) => Some(target),
        ExprKind::Index(parts) => Some(&parts[0]),
        _ => None,
    }
}

impl<'a> Printer<'a> {
    /// `expr` and the operations down its left side that bind as tightly as `last`, which is its own.
    pub fn operations(&mut self, expr: &Expr, last: Operator) -> Doc<'a> {
        let (mut first, mut steps) = (expr, Vec::new());
        while let ExprKind::Binary(op, sign, sides) = &first.kind
            && op.tightness() == last.tightness()
        {
            steps.push((*op, *sign, sides));
            first = &sides[0];
        }
        let first = self.expr(first);
        let rest = |printer: &mut Self| {
            let arena = printer.arena;
            arena.concat(steps.iter().rev().map(|(op, sign, sides)| printer.operation(*op, *sign, sides)))
        };
        (first + if is_tight(last) { rest(self) } else { self.indented(rest) }).group()
    }

    /// The operator and its right side.
    fn operation(&mut self, op: Operator, sign: Span, [left, right]: &[Expr; 2]) -> Doc<'a> {
        let has_comment = self.has_comment_at(left.span.end) || self.has_comment_at(sign.end);
        let points_meet =
            self.source[left.span.range()].ends_with('.') || self.source[right.span.range()].starts_with('.');
        let (before, after) = match is_tight(op) {
            true if !has_comment && (op == Operator::Power || !points_meet) => (self.arena.nil(), self.arena.nil()),
            false if !has_comment => (self.arena.line(), self.arena.space()),
            _ => (self.arena.space(), self.arena.space()),
        };
        self.blank(before) + self.copy(sign) + self.blank(after) + self.expr(right)
    }

    pub fn chain(&mut self, expr: &Expr) -> Doc<'a> {
        let mut parts: Vec<&Expr> = std::iter::successors(Some(expr), |link| target(link)).collect();
        parts.reverse();
        let is_method = |index: &usize| {
            matches!(parts[*index].kind, ExprKind::Member(..))
                && parts.get(index + 1).is_some_and(|next| matches!(next.kind, ExprKind::Call(..)))
        };
        let methods: Vec<usize> = (1..parts.len()).filter(is_method).collect();
        let stays_broken = methods.iter().any(|index| {
            blanks(self.source, parts[index - 1].span.end as usize).any(|token| token.class == Class::LineEnd)
        });
        let split = match methods[..] {
            [] => parts.len(),
            [_] if !stays_broken && matches!(parts[0].kind, ExprKind::Name) => parts.len(),
            [first, ..] => first,
        };
        let arena = self.arena;
        let head = self.expr(parts[0]) + arena.concat(parts[1..split].iter().map(|link| self.link(link, Break::Never)));
        let tail = self.indented(|printer| {
            arena.concat((split..parts.len()).map(|index| {
                let before = if stays_broken { Break::Always } else { Break::IfLong };
                printer.link(parts[index], if is_method(&index) { before } else { Break::Never })
            }))
        });
        head + tail.group()
    }

    fn link(&mut self, link: &Expr, before: Break) -> Doc<'a> {
        match &link.kind {
            ExprKind::Call(_, arguments) => self.arguments(arguments),
            ExprKind::Index(parts) => self.enclosed(["[", "]"], Layout::Snug, &parts[1]),
            ExprKind::Member(target, name) => {
                // `2..abs()` would be a range, and `2.e1` a number.
                let would_merge = matches!(target.kind, ExprKind::Number(_))
                    && (self.source[target.span.range()].ends_with('.')
                        || self.source[name.range()].starts_with(['e', 'E']));
                let touching = self.text(if would_merge { " " } else { "" });
                let before = match before {
                    Break::Always => self.blank(self.new_line()),
                    Break::IfLong => self.blank(self.new_line().flat_alt(touching)),
                    Break::Never => self.indented(|printer| printer.blank(touching)),
                };
                before + "." + self.copy(*name)
            }
            _ => self.expr(link),
        }
    }
}

fn is_tight(op: Operator) -> bool {
    matches!(op, Operator::Power | Operator::Until | Operator::Through)
}
