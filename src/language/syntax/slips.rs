//! Commas that parse, but cannot be what was meant: `radius: 0,5`, `center: 0, 1, 0` and `center: {0, 1, 0}`.

use super::ast::{Clause, Expr, ExprKind, Stmt, StmtKind};
use crate::language::diag::{Code, Diagnostic, words::excerpt};

pub fn find(text: &str, statements: &mut Vec<Stmt>, mistakes: &mut Vec<Diagnostic>) {
    Search { text, mistakes }.block(statements);
}

struct Search<'a> {
    text: &'a str,
    mistakes: &'a mut Vec<Diagnostic>,
}

fn is_bare_number(statement: &Stmt) -> bool {
    matches!(&statement.kind, StmtKind::Expr(expr) if expr.is_number())
}

impl Search<'_> {
    fn block(&mut self, statements: &mut Vec<Stmt>) {
        // `dedup_by` folds a statement into the one before it, which lets a run of numbers grow.
        let mut runs = Vec::new();
        statements.dedup_by(|later, earlier| {
            let (StmtKind::Field { value, .. } | StmtKind::Define { value, .. } | StmtKind::Param { value, .. }) =
                &mut earlier.kind
            else {
                return false;
            };
            let between = &self.text[value.span.end as usize..later.span.start as usize];
            let in_run = runs.last().is_some_and(|run: &crate::language::source::Span| run.start == value.span.start);
            if !is_bare_number(later) || between.trim_end_matches(' ') != "," || !in_run && !value.is_number() {
                return false;
            }
            *value = Expr { kind: ExprKind::Hole, span: value.span.to(later.span) };
            runs.truncate(runs.len() - usize::from(in_run));
            runs.push(value.span);
            true
        });
        for run in runs {
            let written = &self.text[run.range()];
            let (code, message, meant) = if written.matches(',').count() == 1 && !written.contains([' ', '.']) {
                (Code::BadLiteral, "a number's fraction follows a point, not a comma", written.replace(',', "."))
            } else {
                (Code::Syntax, "a vector needs square brackets", format!("[{written}]"))
            };
            let help = format!("write `{}`", excerpt(&meant));
            self.mistakes.push(Diagnostic::error(code, message, help).at(run).replaced_by(meant));
        }
        statements.iter_mut().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &mut Stmt) {
        match &mut statement.kind {
            StmtKind::Function { body, .. } | StmtKind::For { body, .. } | StmtKind::While { body, .. } => {
                self.block(&mut body.statements);
            }
            StmtKind::Define { value, .. }
            | StmtKind::Assign { value, .. }
            | StmtKind::Field { value, .. }
            | StmtKind::Return(Some(value))
            | StmtKind::Expr(value) => self.expr(value),
            _ => {}
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::Block(block) if block.statements.len() > 1 && block.statements.iter().all(is_bare_number) => {
                let items: Vec<&str> = block.statements.iter().map(|item| &self.text[item.span.range()]).collect();
                let meant = format!("[{}]", items.join(", "));
                let help = format!("write `{}`", excerpt(&meant));
                let mistake = Diagnostic::error(Code::Syntax, "a vector needs square brackets", help);
                self.mistakes.push(mistake.at(expr.span).replaced_by(meant));
                expr.kind = ExprKind::Hole;
            }
            ExprKind::Node(_, block) | ExprKind::Block(block) => self.block(&mut block.statements),
            ExprKind::If(_, then, otherwise) => {
                self.block(&mut then.statements);
                otherwise.iter_mut().for_each(|otherwise| self.expr(otherwise));
            }
            ExprKind::List(items) => items.iter_mut().for_each(|item| self.expr(item)),
            ExprKind::Call(target, arguments) => {
                self.expr(target);
                arguments.iter_mut().for_each(|argument| self.expr(&mut argument.value));
            }
            ExprKind::Comprehension(value, clauses) => {
                self.expr(value);
                clauses.iter_mut().for_each(|(Clause::For(_, expr) | Clause::If(expr))| self.expr(expr));
            }
            ExprKind::Closure(_, inner) | ExprKind::Member(inner, _) | ExprKind::Parentheses(inner) => self.expr(inner),
            _ => {}
        }
    }
}
