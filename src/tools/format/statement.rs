//! Statements, blocks and patterns.

use super::gap::Gap;
use super::printer::{Doc, Printer};
use super::sequence::{Layout, NOTHING, Separator};
use crate::language::source::Span;
use crate::language::syntax::ast::{Block, Expr, Parameter, Pattern, Stmt, StmtKind};
use pretty::DocAllocator;

impl<'a> Printer<'a> {
    pub fn statement(&mut self, statement: &Stmt) -> Doc<'a> {
        match &statement.kind {
            StmtKind::Define { assignable, pattern, value } => {
                let keyword = self.keyword(if *assignable { "var" } else { "let" });
                keyword + self.pattern(pattern) + self.spaced("=") + self.expr(value)
            }
            StmtKind::Param { name, value, range } => {
                let doc = self.keyword("param") + self.copy(*name) + self.spaced("=") + self.expr(value);
                doc + range.as_ref().map(|range| self.spaced("in") + self.expr(range))
            }
            StmtKind::Function { name, parameters, body } => {
                let name = self.keyword("fn") + self.copy(*name) + self.blank(self.arena.nil());
                name + self.parameters(["(", ")"], parameters) + self.body(body).group()
            }
            StmtKind::Assign { target, sign, value, .. } => {
                self.expr(target) + self.spaced(&self.source[sign.range()]) + self.expr(value)
            }
            StmtKind::For { pattern, over, body } => self.each(pattern, over) + self.body(body).group(),
            StmtKind::While { condition, body } => {
                self.keyword("while") + self.expr(condition) + self.body(body).group()
            }
            StmtKind::Break => self.word("break"),
            StmtKind::Continue => self.word("continue"),
            StmtKind::Return(None) => self.word("return"),
            StmtKind::Return(Some(value)) => self.keyword("return") + self.expr(value),
            StmtKind::Import { path, alias } => {
                self.keyword("import") + self.copy(*path) + alias.map(|alias| self.spaced("as") + self.copy(alias))
            }
            StmtKind::Field { name, value } => self.label(*name) + self.expr(value),
            StmtKind::Expr(value) => self.expr(value),
        }
    }

    pub fn keyword(&mut self, word: &'a str) -> Doc<'a> {
        self.word(word) + self.space()
    }

    /// As `radius: `.
    pub fn label(&mut self, name: Span) -> Doc<'a> {
        self.copy(name) + self.blank(self.arena.nil()) + self.keyword(":")
    }

    pub fn each(&mut self, pattern: &Pattern, over: &Expr) -> Doc<'a> {
        self.keyword("for") + self.pattern(pattern) + self.spaced("in") + self.expr(over)
    }

    fn pattern(&mut self, pattern: &Pattern) -> Doc<'a> {
        match pattern {
            Pattern::Name(name) => self.copy(*name),
            Pattern::List(parts, _) => self.listed(["[", "]"], Layout::Lines, parts, Self::pattern),
        }
    }

    pub fn parameters(&mut self, brackets: [&'a str; 2], parameters: &[Parameter]) -> Doc<'a> {
        let layout = if brackets[0] == "|" { Layout::Snug } else { Layout::Lines };
        self.listed(brackets, layout, parameters, |printer, Parameter { pattern, default }| {
            printer.pattern(pattern) + default.as_ref().map(|default| printer.spaced("=") + printer.expr(default))
        })
    }

    /// A block after a head.
    pub fn body(&mut self, block: &Block) -> Doc<'a> {
        self.blank(self.arena.space()) + self.block(block, false)
    }

    /// The caller makes the group, so that the branches of an `if` break together.
    pub fn block(&mut self, block: &Block, is_node: bool) -> Doc<'a> {
        let statements = &block.statements;
        let separator = |printer: &Self, index: usize, gap: &Gap| {
            let Some(next) = statements.get(index + 1) else { return NOTHING };
            // A comma before a number would read as the slip `radius: 0,5`.
            let is_number = matches!(&next.kind, StmtKind::Expr(value) if value.is_number());
            let is_entry = matches!(statements[index].kind, StmtKind::Field { .. } | StmtKind::Expr(_));
            Separator {
                within_line: if is_node && is_entry && !is_number { "," } else { ";" },
                at_line_end: if printer.would_run_on(gap, next) { ";" } else { "" },
            }
        };
        let item = |printer: &mut Self, index: usize| printer.statement(&statements[index]);
        self.sequence(["{", "}"], Layout::Lines, statements.len(), item, separator)
    }

    /// Whether `next`, at the start of a line, could be taken for the rest of the statement before it.
    pub fn would_run_on(&self, gap: &Gap, next: &Stmt) -> bool {
        let (first, after) = (self.source.as_bytes()[next.span.start as usize], next.span.start + 1);
        match first {
            b'{' => gap.has_separator,
            b'-' => self.has_comment_at(after),
            b'|' => {
                let inside = Gap::read(self.source, after as usize, true, true);
                self.source[inside.end..].trim_start_matches([' ', '\t', '\u{a0}', '\u{feff}']).starts_with('|')
            }
            _ => false,
        }
    }
}
