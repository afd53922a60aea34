use super::Resolver;
use super::scope::Role;
use super::statement::Body;
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::code::*;
use crate::language::library::{self, Meaning};
use crate::language::source::Span;
use crate::language::syntax::ast::{self, Clause, ExprKind, Operator};
use crate::language::value::{Value, arithmetic};
use crate::tracer::tape::Op;

impl Resolver<'_, '_> {
    pub fn broken(&mut self, mistake: Diagnostic) -> Expr {
        let span = self.at(mistake.label.span);
        self.report(mistake);
        Expr::new(Form::Broken(Vec::new()), span)
    }

    pub fn expr(&mut self, expr: &ast::Expr) -> Expr {
        let span = self.at(expr.span);
        let form = match &expr.kind {
            ExprKind::Number(value) => Form::Constant(Value::Number(*value)),
            ExprKind::Angle(value) => Form::Constant(Value::Angle(*value)),
            ExprKind::Color(bytes) => Form::Constant(library::srgb(*bytes)),
            ExprKind::Text => Form::Constant(Value::text(self.text(expr.span).trim_matches('"'), span)),
            ExprKind::Bool(value) => Form::Constant(Value::Bool(*value)),
            ExprKind::Name => self.name(expr.span),
            ExprKind::List(items) => self.list(items),
            ExprKind::Spread(_) => {
                let help = "`..` spreads a list in a list, as in `[..a, x]`, or a node's fields in a node; a range needs both ends";
                return self.broken(Diagnostic::error(Code::Misplaced, "`..` cannot stand here", help).at(expr.span));
            }
            ExprKind::Comprehension(value, clauses) => self.scoped(|this| this.comprehension(value, clauses)),
            ExprKind::Node(kind, body) => self.node(*kind, body),
            ExprKind::Closure(parameters, body) => {
                let captures = self.new_captures();
                let code = self.new_routine(captures);
                self.routine(code, None, expr.span, parameters, Body::Expr(body));
                Form::Closure(code)
            }
            ExprKind::Block(block) => Form::Block(self.block(block)),
            ExprKind::If(condition, then, otherwise) => Form::If(Box::new(If {
                condition: self.expr(condition),
                then: self.block(then),
                otherwise: otherwise.as_ref().map(|otherwise| self.as_block(otherwise)).unwrap_or_default(),
            })),
            ExprKind::Negate(inner) => each(Op::Neg, "-", self.expr(inner), None),
            ExprKind::Not(inner) => Form::Not(Box::new(self.expr(inner))),
            ExprKind::Binary(operator, _, operands) => {
                let [left, right] = operands.each_ref().map(|operand| self.expr(operand));
                match (arithmetic_of(*operator), &right.form) {
                    (Some(Op::Pow), Form::Constant(Value::Number(2.0))) => each(Op::Square, "^", left, None),
                    (Some(op), _) => each(op, operator.sign(), left, Some(right)),
                    (None, _) => Form::Binary(*operator, Box::new([left, right])),
                }
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments),
            ExprKind::Member(target, name) => match self.module_named(target) {
                Some(module) => self.export(module, *name).map_or(Form::Broken(Vec::new()), Form::Get),
                None => Form::Member(Box::new(self.expr(target)), Box::new(self.member(*name))),
            },
            ExprKind::Index(parts) => self.index(parts),
            ExprKind::Parentheses(inner) => match self.expr(inner) {
                name @ Expr { form: Form::Get(_), .. } => return name,
                other => other.form,
            },
            ExprKind::Open => unreachable!("an open end stands only in a slice, which takes it apart"),
            ExprKind::Hole => {
                self.look_out_from(expr.span.start);
                Form::Broken(Vec::new())
            }
        };
        Expr::new(form, span)
    }

    fn name(&mut self, span: Span) -> Form {
        let (name, clock) = (self.text(span), self.loader.clock);
        let meaning = self.meanings(name).next();
        match meaning {
            Some(id) if self.is_out_of_reach(id) => self.out_of_reach(id, span),
            Some(id) if matches!(self.bindings[id].role, Role::Module(_)) => {
                let help =
                    format!("write `{name}.scene` for what it places, or `{name}.something` for a `let` or `fn` of it");
                self.report(
                    Diagnostic::error(Code::WrongType, format!("`{name}` is an import, not a value"), help).at(span),
                );
            }
            Some(id) => return Form::Get(self.reach(id)),
            None => match (library::constant(name).map(|constant| constant.meaning), library::function(name)) {
                (Some(Meaning::Number(value)), _) => return Form::Constant(Value::Number(value)),
                (Some(Meaning::Srgb(bytes)), _) => return Form::Constant(library::srgb(bytes)),
                (Some(Meaning::Frame), _) => return self.on_clock(clock.frame),
                (Some(Meaning::Time), _) => return self.on_clock(clock.time),
                (Some(Meaning::Progress), _) => return self.on_clock(clock.progress),
                (None, Some(function)) => return Form::Constant(Value::Builtin(function)),
                (None, None) => self.unknown_value(span).into_iter().for_each(|mistake| self.report(mistake)),
            },
        }
        Form::Broken(Vec::new())
    }

    fn on_clock(&mut self, value: f64) -> Form {
        self.mentions.reads_clock = true;
        Form::Constant(Value::Number(value))
    }

    pub fn member(&self, span: Span) -> Member {
        let name = self.text(span);
        let pick = |letters: &str| name.chars().map(|c| letters.find(c)).collect::<Option<Box<[usize]>>>();
        Member {
            name: name.into(),
            span: self.at(span),
            swizzle: pick("xyzw").or_else(|| pick("rgba")),
            hint: 0.into(),
        }
    }

    /// A range keeps only its start and its count, so the ends of `v[2..-1]` are taken from how it is written.
    fn index(&mut self, [target, index]: &[ast::Expr; 2]) -> Form {
        let of = self.expr(target);
        let (ends, includes_end) = match &index.kind {
            ExprKind::Binary(operator @ (Operator::Until | Operator::Through), _, ends) => (
                ends.each_ref().map(|end| Some(end).filter(|end| !matches!(end.kind, ExprKind::Open))),
                *operator == Operator::Through,
            ),
            ExprKind::Spread(end) => ([None, Some(&**end)], false),
            _ => return Form::Index(Box::new([of, self.expr(index)])),
        };
        Form::Slice(Box::new(Slice { of, ends: ends.map(|end| end.map(|end| self.expr(end))), includes_end }))
    }

    fn list(&mut self, items: &[ast::Expr]) -> Form {
        let mut resolved = Vec::with_capacity(items.len());
        for item in items {
            resolved.push(match &item.kind {
                ExprKind::Spread(inner) => Item { value: self.expr(inner), spread: true },
                _ => Item { value: self.expr(item), spread: false },
            });
        }
        let constant = |item: &Item| match &item.value.form {
            Form::Constant(value) if !item.spread => Some(value.clone()),
            _ => None,
        };
        if let Some(list) = resolved.iter().map(constant).collect() {
            return Form::Constant(list);
        }
        match <[Item; 3]>::try_from(resolved) {
            Ok(three) if three.iter().all(|item| !item.spread) => Form::Triple(Box::new(three.map(|item| item.value))),
            Ok(three) => Form::List(three.into()),
            Err(items) => Form::List(items),
        }
    }

    fn comprehension(&mut self, value: &ast::Expr, clauses: &[Clause]) -> Form {
        let clause = |clause: &Clause| match clause {
            Clause::For(pattern, over) => {
                let over = self.expr(over);
                (Some(self.pattern(pattern, Role::Given)), over)
            }
            Clause::If(condition) => (None, self.expr(condition)),
        };
        let (clauses, value) = (clauses.iter().map(clause).collect(), self.expr(value));
        Form::Comprehension(Box::new(Comprehension { clauses, value }))
    }
}

pub fn arithmetic_of(operator: Operator) -> Option<Op> {
    Some(match operator {
        Operator::Add => Op::Add,
        Operator::Subtract => Op::Sub,
        Operator::Multiply => Op::Mul,
        Operator::Divide => Op::Div,
        Operator::Remainder => Op::Mod,
        Operator::Power => Op::Pow,
        _ => return None,
    })
}

/// Works it out now if the operands are plain constants.
pub fn each(op: Op, name: &'static str, left: Expr, right: Option<Expr>) -> Form {
    let right = right.unwrap_or(Expr::new(Form::Constant(arithmetic::UNUSED), left.span));
    // So many radians may be meant as degrees, which a run warns of.
    let is_doubtful = matches!(op, Op::Sin | Op::Cos | Op::Tan)
        && matches!(left.form, Form::Constant(Value::Number(radians)) if radians.abs() > std::f64::consts::TAU);
    if let (Form::Constant(a), Form::Constant(b)) = (&left.form, &right.form)
        && !is_doubtful
        && a.weight() == 1
        && b.weight() == 1
        && let Ok(value) = arithmetic::apply(op, name, a, b)
    {
        return Form::Constant(value);
    }
    Form::Each(op, name, Box::new([left, right]))
}
