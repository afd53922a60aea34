use super::Resolver;
use super::scope::{Frame, Role};
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::code::*;
use crate::language::eval::slice_assigned;
use crate::language::source::Span;
use crate::language::syntax::ast::{self, ExprKind, Operator, StmtKind};

/// What a function is made of: a `fn`'s block, or a closure's expression.
pub enum Body<'t> {
    Block(&'t ast::Block),
    Expr(&'t ast::Expr),
}

impl Resolver<'_, '_> {
    pub fn block(&mut self, block: &ast::Block) -> Block {
        self.scoped(|this| this.statements(&block.statements))
    }

    /// A block of one expression.
    pub fn as_block(&mut self, expr: &ast::Expr) -> Block {
        if let ExprKind::Block(block) = &expr.kind {
            return self.block(block);
        }
        let statement = self.recorded(expr.span, |this| Some(Action::Expr(this.expr(expr))));
        Block { statements: statement.into_iter().collect() }
    }

    /// The `fn`s are declared first and resolved last, so that they see one another and every `let` of the block.
    pub fn statements<'t>(&mut self, statements: impl IntoIterator<Item = &'t ast::Stmt> + Clone) -> Block {
        let first_slot = self.frame().slots;
        let mut codes = self.declare_fns(statements.clone()).into_iter();
        let (mut resolved, mut waiting) = (Vec::new(), Vec::new());
        for statement in statements {
            match &statement.kind {
                StmtKind::Function { name, parameters, body } => {
                    waiting.extend(codes.next().map(|code| (code, statement.span, *name, parameters, body, self.here)));
                }
                _ => {
                    let (own, mentions) = self
                        .noting(statement.span, |this| this.recorded(statement.span, |this| this.action(statement)));
                    self.top_mentions.extend(mentions.filter(|_| own.is_some()));
                    resolved.extend(own);
                }
            }
        }
        if !waiting.is_empty() && !self.at_top_level() {
            let action = Action::Forget(first_slot..self.frame().slots);
            resolved.insert(0, Stmt { action, span: Span::default(), sets: Box::default(), guards: false });
        }
        let end = self.here;
        for (code, span, name, parameters, body, place) in waiting {
            self.here = place.looking_ahead();
            let ((), mentions) =
                self.noting(span, |this| this.routine(code, Some(name), name, parameters, Body::Block(body)));
            self.loader.program.mentions.extend(mentions.map(|mentions| (code, mentions)));
        }
        self.here = end;
        Block { statements: resolved }
    }

    fn declare_fns<'t>(&mut self, statements: impl IntoIterator<Item = &'t ast::Stmt>) -> Vec<u32> {
        let (mut codes, mut shared, first) = (Vec::new(), None, self.bindings.len());
        for statement in statements {
            let StmtKind::Function { name, .. } = statement.kind else { continue };
            let twin = self.meanings(self.text(name)).next().filter(|id| *id >= first);
            if let Some(twin) = twin {
                let message = format!("there is a second `fn {}`", self.text(name));
                let mistake = Diagnostic::error(Code::Repeated, message, "rename one of them, or remove it");
                self.loader.reports.add(mistake.at(self.at(name)).also(self.bindings[twin].span, "the first is here"));
            }
            let captures = *shared.get_or_insert_with(|| self.new_captures());
            codes.push(self.new_routine(captures));
            self.declare_at(name, Role::Fn(captures), Access::Routine(codes[codes.len() - 1]));
        }
        codes
    }

    pub fn new_routine(&mut self, captures: u32) -> u32 {
        self.loader.program.functions.push(Routine { captures, ..Routine::default() });
        self.loader.program.functions.len() as u32 - 1
    }

    pub fn routine(&mut self, code: u32, name: Option<Span>, span: Span, parameters: &[ast::Parameter], body: Body) {
        let captures = self.loader.program.functions[code as usize].captures;
        let fn_frame = if name.is_some() { Some(self.frames.len()) } else { self.fn_frame() };
        self.frames.push(Frame { slots: parameters.len() as u32, captures, fn_frame, ..Frame::default() });
        let (parameters, body) = self.scoped(|this| {
            let parameters =
                parameters.iter().zip(0..).map(|(parameter, slot)| this.parameter(parameter, slot)).collect();
            match body {
                Body::Block(block) => (parameters, this.block(block)),
                Body::Expr(expr) => (parameters, this.as_block(expr)),
            }
        });
        let (name, slots) = (name.map(|name| self.text(name).into()), self.frame().slots);
        self.frames.pop();
        super::last_uses::mark(&self.loader.program, &body, &[]);
        self.loader.program.functions[code as usize] =
            Routine { name, parameters, body, slots, captures, span: self.at(span) };
    }

    fn parameter(&mut self, parameter: &ast::Parameter, slot: u32) -> Parameter {
        let (default, span) = (parameter.default.as_ref().map(|default| self.expr(default)), parameter.pattern.span());
        let name = self.text(span);
        if name != "_" && self.scopes[self.here.scope].names.contains_key(name) {
            self.report(
                Diagnostic::error(Code::Repeated, format!("two parameters are named `{name}`"), "rename one").at(span),
            );
        }
        let unpack = match &parameter.pattern {
            ast::Pattern::Name(_) => {
                self.declare_at(span, Role::Given, Access::Local(slot));
                None
            }
            pattern => Some(self.pattern(pattern, Role::Given)),
        };
        Parameter { name: name.into(), default, unpack }
    }

    pub fn pattern(&mut self, pattern: &ast::Pattern, role: Role) -> Pattern {
        match pattern {
            ast::Pattern::Name(name) => Pattern::Slot(self.declare(*name, role)),
            ast::Pattern::List(parts, span) => {
                let first = self.bindings.len();
                let parts = parts.iter().map(|part| self.pattern(part, role)).collect();
                // Every part must be named, wanted or not.
                self.bindings[first..].iter_mut().for_each(|binding| binding.used = true);
                Pattern::List(parts, self.at(*span))
            }
        }
    }

    /// Makes a statement, noting what it sets and whether it guards what follows.
    fn recorded(&mut self, span: Span, make: impl FnOnce(&mut Self) -> Option<Action>) -> Option<Stmt> {
        let (sets, guards) = (self.frame().sets.len(), self.frame().guards);
        let action = make(self)?;
        let (sets, guards) = (self.frame().sets[sets..].into(), self.frame().guards > guards);
        Some(Stmt { action, span: self.at(span), sets, guards })
    }

    fn action(&mut self, statement: &ast::Stmt) -> Option<Action> {
        Some(match &statement.kind {
            StmtKind::Define { assignable, pattern, value } => {
                let value = self.expr(value);
                Action::Define(self.pattern(pattern, if *assignable { Role::Var } else { Role::Let }), value)
            }
            StmtKind::Param { name, value, range } => self.param(*name, value, range.as_deref()),
            StmtKind::Function { .. } => return None,
            StmtKind::Assign { target, op, value, .. } => self.assign(target, *op, value),
            StmtKind::For { pattern, over, body } => {
                let over = Box::new(self.expr(over));
                self.scoped(|this| Action::For(this.pattern(pattern, Role::Given), over, this.loop_body(body)))
            }
            StmtKind::While { condition, body } => Action::While(Box::new(self.expr(condition)), self.loop_body(body)),
            StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) => self.jump(statement),
            StmtKind::Import { path, alias } => self.import(*path, *alias)?,
            StmtKind::Field { name, .. } => {
                let message = format!("the field `{}` is not inside a node", self.text(*name));
                let help = match self.text(*name) {
                    kind if crate::language::library::kind(kind).is_some() => {
                        format!("a kind takes no `:`: write `{kind} {{ … }}`")
                    }
                    name => format!(
                        "put it in one, as in `sphere {{ radius: 1 }}` or `record {{ {name}: … }}`; or write `let {name} = …`"
                    ),
                };
                self.failed(Diagnostic::error(Code::Misplaced, message, help).at(*name))
            }
            StmtKind::Expr(expr) => {
                // What could not be read may have been a `break`.
                self.frame().guards += u32::from(matches!(expr.kind, ExprKind::Hole));
                Action::Expr(self.expr(expr))
            }
        })
    }

    fn failed(&mut self, mistake: Diagnostic) -> Action {
        Action::Expr(self.broken(mistake))
    }

    fn loop_body(&mut self, body: &ast::Block) -> Block {
        self.frame().loops += 1;
        let body = self.block(body);
        self.frame().loops -= 1;
        body
    }

    fn jump(&mut self, statement: &ast::Stmt) -> Action {
        self.frame().guards += 1;
        let (message, help) = match &statement.kind {
            StmtKind::Return(value) if self.frames.len() > 1 => {
                return Action::Return(value.as_ref().map(|value| self.expr(value)));
            }
            StmtKind::Return(_) => {
                ("`return` is not inside a function".into(), "to skip the rest of the file, put it in an `if`")
            }
            StmtKind::Break if self.frame().loops > 0 => return Action::Break,
            StmtKind::Continue if self.frame().loops > 0 => return Action::Continue,
            _ => {
                (format!("`{}` is not inside a loop", self.text(statement.span)), "to leave a function, write `return`")
            }
        };
        self.failed(Diagnostic::error(Code::Misplaced, message, help).at(statement.span))
    }

    fn param(&mut self, name: Span, value: &ast::Expr, range: Option<&ast::Expr>) -> Action {
        let default = self.expr(value);
        let limits = range.map(|range| {
            let limits = match &range.kind {
                ExprKind::Binary(Operator::Until | Operator::Through, _, ends) => {
                    Limits::Range(ends.each_ref().map(|end| self.expr(end)))
                }
                ExprKind::List(items) if !items.iter().any(|item| matches!(item.kind, ExprKind::Spread(_))) => {
                    Limits::Choices(self.expr(range), items.iter().map(|item| self.at(item.span)).collect())
                }
                _ => Limits::Choices(self.expr(range), Vec::new()),
            };
            (limits, self.at(range.span))
        });
        let slot = self.declare(name, Role::Let);
        self.mark_used(self.bindings.len() - 1);
        self.loader.params.push(self.text(name).into());
        let written = self.at(value.span);
        Action::Param(Box::new(Param {
            name: self.text(name).into(),
            span: self.at(name),
            slot,
            default,
            written,
            limits,
        }))
    }

    fn assign(&mut self, target: &ast::Expr, op: Option<Operator>, value: &ast::Expr) -> Action {
        let (mut root, mut path, mut slice) = (target, Vec::new(), None);
        loop {
            root = match &root.kind {
                ExprKind::Member(inner, name) => {
                    path.push(Step::Member(self.member(*name)));
                    inner
                }
                ExprKind::Index(parts) if is_slice(&parts[1]) => {
                    slice = Some(parts[1].span);
                    &parts[0]
                }
                ExprKind::Index(parts) => {
                    path.push(Step::Index(self.expr(&parts[1])));
                    &parts[0]
                }
                _ => break,
            };
        }
        path.reverse();
        if let Some(slice) = slice {
            self.report(slice_assigned().at(slice));
        }
        let slot = self.variable(root);
        let value = self.expr(value);
        self.frame().sets.extend(slot.map(Access::Local));
        let Some(slot) = slot.filter(|_| slice.is_none()) else {
            // The loop that it was to end must not run on.
            self.frame().guards += 1;
            return Action::Expr({
                let span = value.span;
                Expr::new(Form::Broken(vec![value]), span)
            });
        };
        let name = self.at(root.span);
        Action::Assign(Box::new(Assign { slot, name, path, op, span: name.to(value.span), value }))
    }

    /// The slot of a `var` of this frame. Anything else is reported.
    fn variable(&mut self, root: &ast::Expr) -> Option<u32> {
        let name = self.text(root.span);
        if !matches!(root.kind, ExprKind::Name) {
            let help = "assign to a `var`, or to a part of one such as `p.x` or `v[i]`; `==` compares";
            self.report(Diagnostic::error(Code::Syntax, "this cannot be assigned to", help).at(root.span));
            return None;
        }
        let Some(id) = self.meanings(name).next() else {
            self.assigned_before_defined(root.span);
            return None;
        };
        self.mark_used(id);
        let binding = self.bindings[id];
        let (message, help) = match (binding.role, binding.access) {
            (Role::Var, Access::Local(slot)) if binding.frame == Some(self.frames.len() - 1) => {
                let is_new = binding.is_at_top && !self.mentions.writes.contains(&binding.access);
                self.mentions.writes.extend(is_new.then_some(binding.access));
                return Some(slot);
            }
            (Role::Lost, _) => return None,
            (Role::Var, _) if self.is_out_of_reach(id) => {
                self.out_of_reach(id, root.span);
                return None;
            }
            (Role::Var, _) => (
                format!("a closure cannot assign the outer `var` `{name}`"),
                "return the new value, or use a `for` loop".into(),
            ),
            (Role::Let, _) => {
                (format!("`{name}` is fixed, so it cannot be assigned"), format!("define it with `var {name} = …`"))
            }
            _ => (
                format!("`{name}` is fixed, so it cannot be assigned"),
                format!("make a copy that can be: `var {name} = {name}`"),
            ),
        };
        let mistake = Diagnostic::error(Code::FixedName, message, help).at(self.at(root.span));
        self.loader.reports.add(mistake.also(binding.span, "defined here"));
        None
    }
}

fn is_slice(index: &ast::Expr) -> bool {
    matches!(index.kind, ExprKind::Binary(Operator::Until | Operator::Through, ..) | ExprKind::Spread(_))
}
