//! Reads a sketch as a tree for the resolver, which alone knows what can be seen where.
//!
//! The tree has only what defines names, and the blocks round that. All other text is holes, each of which stands for the
//! text from its start up to the next hole.

use super::Sketch;
use super::definitions::{Definition, Role};
use crate::language::eval::{Sight, with_deep_stack};
use crate::language::source::Span;
use crate::language::syntax::ast::{Block, Clause, Expr, ExprKind, File, Parameter, Pattern, Stmt, StmtKind};
use crate::language::syntax::scan::Class;
use crate::language::syntax::{MOST_NESTING, Script};
use std::ops::Range;

/// The definitions in the order of their words, and what can be seen from each place.
pub fn resolve(sketch: &Sketch) -> (Vec<Definition>, Sight) {
    with_deep_stack(|| {
        let mut reader = Reader { sketch, definitions: Vec::new(), bound: 0, depth: 0 };
        let statements = reader.block(0, sketch.source.text.len() as u32).statements;
        let file = File { statements, holes: Vec::new(), mistakes: Vec::new() };
        reader.definitions.sort_by_key(|definition| definition.word);
        (reader.definitions, Sight::of(&Script { source: sketch.source.clone(), file }))
    })
}

/// In its methods, `until` is the last offset that belongs to what is read.
struct Reader<'s> {
    sketch: &'s Sketch,
    definitions: Vec<Definition>,
    /// How many names and imports the tree has so far.
    bound: usize,
    depth: usize,
}

/// Of the spans in this tree, only those of names, paths and holes matter.
fn expr(kind: ExprKind) -> Expr {
    Expr { kind, span: Span::default() }
}

fn stmt(kind: StmtKind) -> Stmt {
    Stmt { kind, span: Span::default() }
}

fn block_of(statements: Vec<Stmt>) -> Block {
    Block { statements, span: Span::default() }
}

/// There is none where no text is left for it.
fn hole(start: u32, until: u32) -> Option<Expr> {
    (start <= until).then_some(Expr { kind: ExprKind::Hole, span: Span { start, end: start } })
}

impl Reader<'_> {
    /// Leaves out what nests so deep that the parser would refuse it.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth > MOST_NESTING {
            return None;
        }
        self.depth += 1;
        let part = read(self);
        self.depth -= 1;
        Some(part)
    }

    /// Leaves out what binds nothing, since the hole before it sees the same.
    fn if_binding<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let bound = self.bound;
        self.nested(read).filter(|_| self.bound > bound)
    }

    /// Any bracket is read as a block, since one that is not closed yet may hold the statements after it.
    fn block(&mut self, level: usize, until: u32) -> Block {
        let sketch = self.sketch;
        let own = &sketch.levels[level];
        let until = until.min(own.inside.end);
        let kind = sketch.kind_of(level);
        let gap = |start| hole(start, until).map(|hole| stmt(StmtKind::Expr(hole)));
        let mut statements = Vec::from_iter(gap(own.inside.start));
        for (index, entry) in own.entries.iter().enumerate() {
            let next = own.entries.get(index + 1).map(|next| sketch.words[next.start].span.start);
            let end = sketch.reach(entry.clone()).min(next.map_or(until, |next| next - 1));
            if sketch.is_label(entry.start) && kind.is_some_and(|kind| kind.name == "record") {
                self.definitions.push(Definition { word: entry.start, role: Role::Field, entry: entry.clone() });
            }
            let bound = self.bound;
            let field = kind.filter(|kind| kind.holds_statements()).and_then(|_| self.field(entry, end));
            let is_field = field.is_some();
            let statement = field.unwrap_or_else(|| self.statement(entry, end));
            if is_field || self.bound > bound {
                statements.push(stmt(statement));
                statements.extend(gap(end + 1));
            }
        }
        block_of(statements)
    }

    /// A `name: value` or a `..base` among the statements of a group.
    fn field(&mut self, entry: &Range<usize>, until: u32) -> Option<StmtKind> {
        let first = entry.start;
        if self.sketch.is_label(first) {
            let value = self.value_after(first + 1, entry.end, until);
            Some(StmtKind::Field { name: self.sketch.words[first].span, value })
        } else if self.sketch.text(first) == ".." {
            let base = self.value_after(first, entry.end, until);
            Some(StmtKind::Expr(expr(ExprKind::Spread(Box::new(base)))))
        } else {
            None
        }
    }

    fn statement(&mut self, entry: &Range<usize>, until: u32) -> StmtKind {
        let sketch = self.sketch;
        let (first, second) = (entry.start, entry.start + 1);
        let keyword = if entry.len() > 1 { sketch.text(first) } else { "" };
        match keyword {
            "let" | "var" => {
                let assignable = keyword == "var";
                let (pattern, rest) = self.pattern(second, if assignable { Role::Var } else { Role::Let }, entry);
                StmtKind::Define { assignable, pattern, value: self.value_after(rest - 1, entry.end, until) }
            }
            "param" if sketch.is_name(second) => {
                let name = self.define(second, Role::Param, entry);
                StmtKind::Param { name, value: self.value_after(second, entry.end, until), range: None }
            }
            "fn" if sketch.is_name(second) => {
                let name = self.define(second, Role::Fn, entry);
                let (parameters, body) = self.function(second + 1..entry.end, until);
                StmtKind::Function { name, parameters, body: block_of(vec![stmt(StmtKind::Expr(body))]) }
            }
            "for" => self.for_loop(entry, until),
            "import" if sketch.words[second].class == Class::Text => {
                let has_alias = entry.len() > 3 && sketch.text(first + 2) == "as" && sketch.is_name(first + 3);
                let alias = has_alias.then(|| self.define(first + 3, Role::Module, entry));
                self.bound += 1;
                StmtKind::Import { path: sketch.words[second].span, alias }
            }
            _ => StmtKind::Expr(self.value(entry.clone(), sketch.words[first].span.start, until)),
        }
    }

    fn for_loop(&mut self, entry: &Range<usize>, until: u32) -> StmtKind {
        let sketch = self.sketch;
        let brace = self.body_of_loop(entry);
        let head = entry.start..brace.unwrap_or(entry.end);
        let (pattern, over) = self.each(head, brace.map_or(until, |brace| sketch.words[brace].span.start));
        let level = brace.and_then(|brace| sketch.opened_by(brace));
        let body = level.and_then(|level| self.nested(|this| this.block(level, until)));
        let whole = StmtKind::For { pattern, over: Box::new(over), body: body.unwrap_or(block_of(Vec::new())) };
        let Some(body) = level.map(|level| &sketch.levels[level]).filter(|body| body.after < entry.end) else {
            return whole;
        };
        // A `{` that is yet to be typed closes the body early, and the rest of it may define names too.
        let rest = StmtKind::Expr(self.value(body.after..entry.end, body.inside.end + 1, until));
        StmtKind::Expr(expr(ExprKind::Block(Box::new(block_of(vec![stmt(whole), stmt(rest)])))))
    }

    /// The first `{` that belongs to no `if` in the head.
    fn body_of_loop(&self, entry: &Range<usize>) -> Option<usize> {
        let sketch = self.sketch;
        let mut open_ifs = 0;
        for word in sketch.outermost(entry.clone()) {
            match sketch.text(word) {
                "if" => open_ifs += 1,
                "{" if sketch.text_before(word) == "else" => {}
                "{" if open_ifs > 0 => open_ifs -= 1,
                "{" => return Some(word),
                _ => {}
            }
        }
        None
    }

    /// `for pattern in value`.
    fn each(&mut self, words: Range<usize>, until: u32) -> (Pattern, Expr) {
        let (pattern, rest) = self.pattern(words.start + 1, Role::Each, &words);
        (pattern, self.value_after(rest - 1, words.end, until))
    }

    /// The words start with the parameters of a `fn` or a closure, and all after those are its body.
    fn function(&mut self, words: Range<usize>, until: u32) -> (Vec<Parameter>, Expr) {
        let sketch = self.sketch;
        let list = words.clone().next().and_then(|open| sketch.opened_by(open)).map(|list| &sketch.levels[list]);
        let Some(list) = list.filter(|list| list.bracket != '{') else {
            return (Vec::new(), self.value_after(words.start - 1, words.end, until));
        };
        let parameter = |entry: &Range<usize>| {
            let (pattern, rest) = self.pattern(entry.start, Role::Parameter, entry);
            let start = sketch.words[entry.start].span.start;
            Parameter { pattern, default: Some(self.value(rest..entry.end, start, until.min(list.inside.end))) }
        };
        let parameters = list.entries.iter().map(parameter).collect();
        (parameters, self.value(list.after..words.end, list.inside.end + 1, until))
    }

    /// A name, or the names in a list. It also gives the first word past them.
    fn pattern(&mut self, first: usize, role: Role, entry: &Range<usize>) -> (Pattern, usize) {
        let sketch = self.sketch;
        let list = sketch.opened_by(first).filter(|_| sketch.text(first) == "[");
        let end = list.map_or(first + usize::from(sketch.is_name(first)), |list| sketch.levels[list].after);
        let end = end.min(entry.end);
        let words =
            (first..end).take_while(|word| sketch.is_name(*word) || matches!(sketch.text(*word), "[" | "]" | ","));
        let names =
            words.filter(|word| sketch.is_name(*word)).map(|word| Pattern::Name(self.define(word, role, entry)));
        (Pattern::List(names.collect(), Span::default()), end)
    }

    fn define(&mut self, word: usize, role: Role, entry: &Range<usize>) -> Span {
        self.definitions.push(Definition { word, role, entry: entry.clone() });
        self.bound += 1;
        self.sketch.words[word].span
    }

    /// The words between `word` and `end`.
    fn value_after(&mut self, word: usize, end: usize, until: u32) -> Expr {
        self.value(word + 1..end, self.sketch.words[word].span.end, until)
    }

    /// A list of the brackets and closures among some words, with holes round them from the offset `start` on.
    fn value(&mut self, words: Range<usize>, start: u32, until: u32) -> Expr {
        let sketch = self.sketch;
        let mut parts = Vec::from_iter(hole(start, until));
        for word in sketch.outermost(words.clone()) {
            let Some(level) = sketch.opened_by(word) else { continue };
            if sketch.levels[level].bracket == '|' {
                let closure = self.if_binding(|this| this.function(word..words.end, until));
                parts.extend(closure.map(|(parameters, body)| expr(ExprKind::Closure(parameters, Box::new(body)))));
                break;
            }
            if let Some(inner) = self.if_binding(|this| this.bracket(level, until)) {
                parts.push(expr(inner));
                parts.extend(hole(sketch.levels[level].inside.end + 1, until));
            }
        }
        expr(ExprKind::List(parts))
    }

    fn bracket(&mut self, level: usize, until: u32) -> ExprKind {
        if let Some(comprehension) = self.comprehension(level, until) {
            return comprehension;
        }
        let sketch = self.sketch;
        let block = Box::new(self.block(level, until));
        // The resolver would refuse what is half typed in any other node, and not look into it.
        let is_group = sketch.kind_of(level).is_some_and(|kind| kind.holds_statements());
        match sketch.levels[level].open {
            Some(open) if is_group => ExprKind::Node(sketch.words[open - 1].span, block),
            _ => ExprKind::Block(block),
        }
    }

    fn comprehension(&mut self, level: usize, until: u32) -> Option<ExprKind> {
        let sketch = self.sketch;
        let list = &sketch.levels[level];
        let entry = list.entries.first().filter(|_| list.bracket == '[')?;
        let until = until.min(list.inside.end);
        let first = sketch.outermost(entry.clone()).find(|word| sketch.text(*word) == "for")?;
        let starts_clause = |word: &usize| match sketch.text(*word) {
            "for" => true,
            "if" => !sketch.wants_more(word - 1) && !matches!(sketch.text_before(*word), "in" | "if" | "else"),
            _ => false,
        };
        let keywords: Vec<usize> =
            sketch.outermost(first..entry.end).filter(starts_clause).take(MOST_NESTING).collect();
        let value = self.value(entry.start..first, list.inside.start, sketch.words[first].span.start);
        let clause = |(index, &keyword): (usize, &usize)| {
            let next = keywords.get(index + 1).copied();
            let end = next.unwrap_or(entry.end);
            let until = next.map_or(until, |next| sketch.words[next].span.start);
            if sketch.text(keyword) == "if" {
                return Clause::If(self.value_after(keyword, end, until));
            }
            let (pattern, over) = self.each(keyword..end, until);
            Clause::For(pattern, over)
        };
        Some(ExprKind::Comprehension(Box::new(value), keywords.iter().enumerate().map(clause).collect()))
    }
}
