//! From pest's pairs to the AST.

use super::ast::*;
use super::{Rule, scan};
use crate::language::diag::{Code, Diagnostic};
use crate::language::source::Span;
use pest::iterators::{Pair, Pairs};
use std::iter::Peekable;

pub struct Builder<'a> {
    /// Where in the file the parsed text starts.
    pub base: usize,
    pub mistakes: &'a mut Vec<Diagnostic>,
}

/// The grammar promises the part that is asked for.
fn take<'t>(parts: &mut impl Iterator<Item = Pair<'t, Rule>>) -> Pair<'t, Rule> {
    parts.next().expect("the grammar has this part")
}

impl Builder<'_> {
    fn span(&self, pair: &Pair<Rule>) -> Span {
        let span = pair.as_span();
        Span::new(self.base + span.start(), self.base + span.end())
    }

    fn name(&self, parts: &mut Pairs<Rule>) -> Span {
        self.span(&take(parts))
    }

    fn next(&mut self, parts: &mut Pairs<Rule>) -> Expr {
        self.expr(take(parts))
    }

    pub fn statement(&mut self, pair: Pair<Rule>) -> Stmt {
        let (span, rule) = (self.span(&pair), pair.as_rule());
        let parts = &mut pair.into_inner();
        let kind = match rule {
            Rule::define => StmtKind::Define {
                assignable: take(parts).as_rule() == Rule::variable,
                pattern: self.pattern(take(parts)),
                value: self.next(parts),
            },
            Rule::param => StmtKind::Param {
                name: self.name(parts),
                value: self.next(parts),
                range: parts.next().map(|range| Box::new(self.expr(range))),
            },
            Rule::function => StmtKind::Function {
                name: self.name(parts),
                parameters: self.parameters(take(parts)),
                body: self.block(take(parts)),
            },
            Rule::for_loop => StmtKind::For {
                pattern: self.pattern(take(parts)),
                over: Box::new(self.next(parts)),
                body: self.block(take(parts)),
            },
            Rule::while_loop => StmtKind::While { condition: self.next(parts), body: self.block(take(parts)) },
            Rule::leave => StmtKind::Break,
            Rule::skip => StmtKind::Continue,
            Rule::give => StmtKind::Return(parts.next().map(|value| self.expr(value))),
            Rule::import => {
                StmtKind::Import { path: self.name(parts), alias: parts.next().map(|name| self.span(&name)) }
            }
            Rule::field | Rule::keyed => StmtKind::Field { name: self.name(parts), value: self.next(parts) },
            Rule::spread => StmtKind::Expr(Expr { kind: ExprKind::Spread(Box::new(self.next(parts))), span }),
            _ => match (self.next(parts), parts.next()) {
                (value, None) => StmtKind::Expr(value),
                (target, Some(sign)) => StmtKind::Assign {
                    target: Box::new(target),
                    op: Operator::from_sign(sign.as_str().trim_end_matches('=')),
                    sign: self.span(&sign),
                    value: self.next(parts),
                },
            },
        };
        Stmt { kind, span }
    }

    fn block(&mut self, pair: Pair<Rule>) -> Block {
        Block { span: self.span(&pair), statements: pair.into_inner().map(|part| self.statement(part)).collect() }
    }

    fn pattern(&self, pair: Pair<Rule>) -> Pattern {
        let span = self.span(&pair);
        match pair.as_rule() {
            Rule::name => Pattern::Name(span),
            _ => Pattern::List(pair.into_inner().map(|part| self.pattern(part)).collect(), span),
        }
    }

    fn parameters(&mut self, pair: Pair<Rule>) -> Vec<Parameter> {
        let parameter = |mut parts: Pairs<Rule>| Parameter {
            pattern: self.pattern(take(&mut parts)),
            default: parts.next().map(|default| self.expr(default)),
        };
        pair.into_inner().map(Pair::into_inner).map(parameter).collect()
    }

    /// Precedence climbing: takes operands and operators while they bind at least as tightly as `least`.
    fn climb(&mut self, parts: &mut Peekable<Pairs<Rule>>, least: u8) -> Expr {
        let first = take(parts);
        let mut left = match first.as_rule() {
            rule @ (Rule::negate | Rule::not) => {
                let inner = Box::new(self.climb(parts, Operator::PREFIX));
                let span = self.span(&first).to(inner.span);
                Expr { kind: if rule == Rule::not { ExprKind::Not(inner) } else { ExprKind::Negate(inner) }, span }
            }
            _ => self.expr(first),
        };
        while let Some(postfix) = parts.next_if(|part| part.as_rule() != Rule::operator) {
            left = self.postfix(left, postfix);
        }
        while let Some(op) = parts.peek().and_then(|sign| Operator::from_sign(sign.as_str()))
            && op.tightness() >= least
        {
            let sign = self.span(&take(parts));
            let right = self.climb(parts, op.tightness() + u8::from(op != Operator::Power));
            left = Expr { span: left.span.to(right.span), kind: ExprKind::Binary(op, sign, Box::new([left, right])) };
        }
        left
    }

    fn postfix(&mut self, target: Expr, pair: Pair<Rule>) -> Expr {
        let (span, rule) = (target.span.to(self.span(&pair)), pair.as_rule());
        let parts = &mut pair.into_inner();
        let kind = match rule {
            Rule::member => ExprKind::Member(Box::new(target), self.name(parts)),
            Rule::index => ExprKind::Index(Box::new([target, self.index(parts)])),
            _ => ExprKind::Call(Box::new(target), parts.map(|part| self.argument(part)).collect()),
        };
        Expr { kind, span }
    }

    fn index(&mut self, parts: &mut Pairs<Rule>) -> Expr {
        let first = self.next(parts);
        let Some(sign) = parts.next().map(|onward| self.span(&onward)) else { return first };
        let end = Expr { kind: ExprKind::Open, span: Span { start: sign.end, ..sign } };
        Expr { span: first.span.to(sign), kind: ExprKind::Binary(Operator::Until, sign, Box::new([first, end])) }
    }

    fn argument(&mut self, pair: Pair<Rule>) -> Argument {
        if pair.as_rule() != Rule::field {
            return Argument { name: None, value: self.expr(pair) };
        }
        let parts = &mut pair.into_inner();
        Argument { name: Some(self.name(parts)), value: self.next(parts) }
    }

    fn expr(&mut self, pair: Pair<Rule>) -> Expr {
        let span = self.span(&pair);
        let kind = match pair.as_rule() {
            Rule::expr | Rule::head => return self.climb(&mut pair.into_inner().peekable(), 0),
            Rule::number => self.number(pair.as_str(), span),
            Rule::color => ExprKind::Color(scan::color(pair.as_str()).expect("the grammar has checked its digits")),
            Rule::text => ExprKind::Text,
            Rule::truth => ExprKind::Bool(pair.as_str() == "true"),
            Rule::name => ExprKind::Name,
            Rule::hole => ExprKind::Hole,
            Rule::block => ExprKind::Block(Box::new(self.block(pair))),
            rule => self.compound(rule, &mut pair.into_inner()),
        };
        Expr { kind, span }
    }

    fn compound(&mut self, rule: Rule, parts: &mut Pairs<Rule>) -> ExprKind {
        match rule {
            Rule::named => match (self.name(parts), parts.next()) {
                (kind, Some(body)) => ExprKind::Node(kind, Box::new(self.block(body))),
                _ => ExprKind::Name,
            },
            Rule::round => ExprKind::Parentheses(Box::new(self.next(parts))),
            Rule::spread => ExprKind::Spread(Box::new(self.next(parts))),
            Rule::closure => ExprKind::Closure(self.parameters(take(parts)), Box::new(self.next(parts))),
            Rule::choice => ExprKind::If(
                Box::new(self.next(parts)),
                Box::new(self.block(take(parts))),
                parts.next().map(|otherwise| Box::new(self.expr(otherwise))),
            ),
            _ if parts.clone().nth(1).is_some_and(|second| second.as_rule() == Rule::over) => {
                ExprKind::Comprehension(Box::new(self.next(parts)), parts.map(|part| self.clause(part)).collect())
            }
            _ => ExprKind::List(parts.map(|part| self.expr(part)).collect()),
        }
    }

    fn clause(&mut self, pair: Pair<Rule>) -> Clause {
        let (rule, parts) = (pair.as_rule(), &mut pair.into_inner());
        if rule == Rule::only {
            Clause::If(self.next(parts))
        } else {
            Clause::For(self.pattern(take(parts)), self.next(parts))
        }
    }

    fn number(&mut self, text: &str, span: Span) -> ExprKind {
        let digits = text.trim_end_matches(char::is_alphabetic);
        let value: f64 = digits.parse().or_else(|_| digits.replace('_', "").parse()).unwrap_or(f64::INFINITY);
        if !value.to_degrees().is_finite() {
            let mistake = Diagnostic::error(Code::BadLiteral, "this number is too large", "numbers go up to 1e306");
            self.mistakes.push(mistake.at(span));
            return ExprKind::Hole;
        }
        match &text[digits.len()..] {
            "deg" => ExprKind::Angle(value),
            "rad" => ExprKind::Angle(value.to_degrees()),
            _ => ExprKind::Number(value),
        }
    }
}
