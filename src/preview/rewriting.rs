//! The edits that write a control's value into the script. They touch that value alone, so comments and layout stay.

use super::steering::{rounded, vector};
use crate::language::diag::Fix;
use crate::language::diag::words::number;
use crate::language::eval::Scene;
use crate::language::source::{Source, Sources, Span};
use crate::language::syntax::ast::{Block, Expr, ExprKind, Stmt, StmtKind};
use crate::language::syntax::scan::{Class, tokens};
use crate::language::syntax::{Script, parse};
use crate::tracer::integrator::{Method, Viewpoint};
use glam::DVec3;

/// Why a value cannot be written.
#[derive(Debug, PartialEq)]
pub enum Refusal {
    /// The script does not give it in a place of its own. An import may.
    Elsewhere,
    /// It is not one expression.
    Malformed,
}

/// Gives a `param` another default, which is as it would be typed.
pub fn param(script: &Script, name: &str, typed: &str) -> Result<Fix, Refusal> {
    let text = &script.source.text;
    let default_of = |statement: &Stmt| match &statement.kind {
        StmtKind::Param { name: own, value, .. } if text[own.range()] == *name => Some(value.span),
        _ => None,
    };
    let span = script.file.statements.iter().find_map(default_of).ok_or(Refusal::Elsewhere)?;
    let typed = typed.trim();
    let file = parse(typed);
    let whole = Span::new(0, typed.len());
    let is_value = matches!(&file.statements[..], [Stmt { kind: StmtKind::Expr(value), .. }] if value.span == whole);
    if !is_value || !file.mistakes.is_empty() {
        return Err(Refusal::Malformed);
    }
    // A decimal point is what makes a slider smooth, and must outlast a whole value.
    let needs_point = text[span.range()].contains('.') && typed.parse::<i64>().is_ok();
    Ok(Fix { span, text: format!("{typed}{}", if needs_point { ".0" } else { "" }) })
}

/// Moves the camera of a scene whose main file is `main`. The camera's own transforms stay, and the numbers allow for them.
pub fn camera(scene: &Scene, sources: &Sources, main: &Source, viewpoint: Viewpoint) -> Result<Vec<Fix>, Refusal> {
    let to_own = scene.camera.settings.transform.inverse();
    let is_moved = to_own != glam::DAffine3::IDENTITY;
    let reach = to_own.transform_vector3(scene.camera.position - scene.camera.look_at).length();
    let typed = |point: DVec3| match is_moved {
        true => vector(to_own.transform_point3(point).map(|value| rounded(value, reach))),
        false => vector(point),
    };
    let fields = [
        ("position", viewpoint.position.map(typed)),
        ("look_at", viewpoint.look_at.map(typed)),
        ("height", viewpoint.height.map(number)),
    ];
    let fields: Vec<_> = fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
    Setting { kind: "camera", word: scene.camera_word, sources, main }.with(&fields)
}

/// Likewise for its method.
pub fn method(scene: &Scene, sources: &Sources, main: &Source, method: Method) -> Result<Vec<Fix>, Refusal> {
    let setting = Setting { kind: "render", word: scene.render_word, sources, main };
    setting.with(&[("method", format!("\"{}\"", method.name()))])
}

struct Setting<'a> {
    kind: &'a str,
    /// Where its node starts, if one has been placed.
    word: Option<Span>,
    sources: &'a Sources,
    main: &'a Source,
}

impl Setting<'_> {
    /// The edits that give it some fields, in place of those that it has of the same names.
    fn with(&self, fields: &[(&str, String)]) -> Result<Vec<Fix>, Refusal> {
        if fields.is_empty() {
            return Ok(Vec::new());
        }
        let Some(word) = self.word else { return Ok(vec![self.added(fields)]) };
        let (source, word) = self.sources.locate(word);
        if source.path != self.main.path {
            return Err(Refusal::Elsewhere);
        }
        // The node may lie at any depth, so it is parsed by itself.
        let text = node_at(&source.text, word).ok_or(Refusal::Elsewhere)?;
        let file = parse(text);
        let [Stmt { kind: StmtKind::Expr(Expr { kind: ExprKind::Node(_, body), .. }), .. }] = &file.statements[..]
        else {
            return Err(Refusal::Elsewhere);
        };
        let edits = set_fields(text, body, fields).into_iter();
        Ok(edits.map(|edit| Fix { span: edit.span.shifted(word.start), ..edit }).collect())
    }

    /// A new line at the end of the script.
    fn added(&self, fields: &[(&str, String)]) -> Fix {
        let text = &self.main.text;
        let start = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        let line = format!("{start}{} {{ {} }}\n", self.kind, written(fields.iter(), ", "));
        Fix { span: Span::new(text.len(), text.len()), text: line }
    }
}

/// The text of a node, from its word to its closing brace.
fn node_at(text: &str, word: Span) -> Option<&str> {
    let mut depth = 0;
    let last = tokens(text, word.end as usize).find(|token| {
        depth += i32::from(token.class == Class::Open) - i32::from(token.class == Class::Close);
        token.class == Class::Close && depth == 0
    })?;
    Some(&text[word.to(last.span).range()])
}

fn written<'f>(fields: impl Iterator<Item = &'f (&'f str, String)>, separator: &str) -> String {
    fields.map(|(name, value)| format!("{name}: {value}")).collect::<Vec<_>>().join(separator)
}

fn set_fields(text: &str, body: &Block, fields: &[(&str, String)]) -> Vec<Fix> {
    let Some(first) = body.statements.first() else {
        let inside = Span { start: body.span.start + 1, end: body.span.start + 1 };
        let end = if text[inside.start as usize..].starts_with('}') { " " } else { "" };
        return vec![Fix { span: inside, text: format!(" {}{end}", written(fields.iter(), ", ")) }];
    };
    let value_of = |wanted: &str| {
        body.statements.iter().find_map(|statement| match &statement.kind {
            StmtKind::Field { name, value } if text[name.range()] == *wanted => Some(value.span),
            _ => None,
        })
    };
    let replace = |(name, value): &(&str, String)| Some(Fix { span: value_of(name)?, text: value.clone() });
    let mut edits: Vec<Fix> = fields.iter().filter_map(replace).collect();

    // New fields go before the first, which leaves the comment at the end of any line with its own field.
    let before = &text[..first.span.start as usize];
    let separator = before.rfind('\n').map_or(", ", |line_end| &before[line_end..]);
    let separator = if separator.trim().is_empty() { separator } else { ", " };
    let new = written(fields.iter().filter(|(name, _)| value_of(name).is_none()), separator);
    if !new.is_empty() {
        edits.push(Fix { span: Span::new(before.len(), before.len()), text: new + separator });
    }
    edits
}
