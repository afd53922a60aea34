//! Files that are no scripts. Read as one, a table or a model would give a report for every line.

use crate::language::diag::{Code, Diagnostic, words::excerpt};
use crate::language::formats::models::CONVERT;
use crate::language::library;
use crate::language::syntax::Script;
use crate::language::syntax::ast::{Expr, ExprKind, File, Stmt, StmtKind};
use crate::language::value::{Build, Field};
use std::path::Path;
use std::sync::Arc;

const READ_DATA: &str = "in a script, read it with `csv(file)`, `json(file)` or `lines(file)`";

/// The report for a file whose extension says that it is no script. `written` is how the user named it.
pub fn by_name(written: &str) -> Option<Diagnostic> {
    let extension = Path::new(written).extension()?.to_str()?.to_ascii_lowercase();
    let shown = excerpt(written);
    let (what, help) = match &*extension {
        // A table may have these, but so may a script.
        "txt" | "dat" => return None,
        "hdr" | "exr" => ("a picture", format!("in a script, write `background {{ file: \"{shown}\" }}`")),
        _ if let Some((what, code)) = reading(&extension, &shown) => (what, format!("in a script, write `{code}`")),
        "xml" | "yaml" | "yml" | "toml" | "xls" | "xlsx" | "npy" => {
            ("data", "save it as CSV or JSON, and read that with `csv(file)` or `json(file)`".into())
        }
        "mtl" => ("a model's materials", "a `mesh` reads the materials that its OBJ file names".into()),
        "fbx" | "dae" | "3mf" | "off" | "blend" => {
            ("a model", format!("{CONVERT}, and give that to `mesh {{ file: … }}`"))
        }
        "pfm" => ("a picture", "convert it to EXR, and give that to `background { file: … }`".into()),
        "scad" | "pov" | "py" | "glsl" | "frag" | "js" => {
            ("in another language", "rewrite it in rts, or export its shapes for `mesh { file: … }`".into())
        }
        _ => return None,
    };
    Some(report(written, what, &help))
}

/// What a file with this extension is, and the shape or else the call that reads it.
fn reading(extension: &str, path: &str) -> Option<(&'static str, String)> {
    let what = |field: &Field| Some(field.files.filter(|files| files.extensions.contains(&extension))?.what);
    let shapes = library::kinds().filter(|kind| matches!(kind.build, Build::Shape(_) | Build::Model(_)));
    let mut fields = shapes.flat_map(|kind| kind.fields.iter().map(move |field| (kind.name, field)));
    let shape =
        fields.find_map(|(kind, field)| Some((what(field)?, format!("{kind} {{ {}: \"{path}\" }}", field.name))));
    shape.or_else(|| {
        library::functions().find_map(|function| {
            let what = function.parameters.iter().find_map(what)?;
            Some((what, format!("{}(\"{path}\")", function.name)))
        })
    })
}

/// The report for an import that is no script. One that reads as a script is one, whatever it is called.
pub fn of_import(written: &str, script: &Script) -> Option<Diagnostic> {
    let is_named_as_one = Path::new(written).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rts"));
    if is_named_as_one {
        return None;
    }
    match by_name(written) {
        Some(mistake) => is_doubtful(&script.file).then_some(mistake),
        None => holds_only_data(&script.file).then(|| report(written, "data", READ_DATA)),
    }
}

/// For a main file that is no script: one with no statements, and that one mistake. Only its name can tell, since a
/// scene that has just been begun may hold anything.
pub fn stand_in(main: &Script) -> Option<Arc<Script>> {
    let mistake = by_name(main.source.path.file_name()?.to_str()?).filter(|_| is_doubtful(&main.file))?;
    let file = File { statements: Vec::new(), holes: Vec::new(), mistakes: vec![mistake] };
    Some(Arc::new(Script { source: main.source.clone(), file }))
}

fn is_doubtful(file: &File) -> bool {
    !file.mistakes.is_empty() || holds_only_data(file)
}

/// Whether there is something in it, but no definition, node or call.
fn holds_only_data(file: &File) -> bool {
    let is_empty = file.statements.is_empty() && file.mistakes.is_empty();
    !is_empty && file.statements.iter().all(could_be_data)
}

fn could_be_data(statement: &Stmt) -> bool {
    match &statement.kind {
        StmtKind::Field { .. } | StmtKind::Assign { .. } => true,
        StmtKind::Expr(value) => is_plain(value),
        _ => false,
    }
}

fn is_plain(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::List(items) => items.iter().all(is_plain),
        ExprKind::Block(block) => block.statements.iter().all(could_be_data),
        ExprKind::Node(..) | ExprKind::Call(..) | ExprKind::If(..) | ExprKind::Comprehension(..) => false,
        _ => true,
    }
}

fn report(written: &str, what: &str, help: &str) -> Diagnostic {
    Diagnostic::error(Code::Unreadable, format!("`{}` is {what}, not a script", excerpt(written)), help)
}
