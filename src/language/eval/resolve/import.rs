//! Files: their top level, what they export, and how they import one another.

use super::scope::{Binding, Role};
use super::{Exports, Resolver, foreign};
use crate::language::diag::{Code, Diagnostic, words::excerpt};
use crate::language::eval::code::{Access, Action, Module};
use crate::language::eval::unreadable;
use crate::language::source::Span;
use crate::language::syntax::ast::{Expr, ExprKind};
use crate::language::value::{Host, Limits};
use std::sync::Arc;

/// Imports within imports.
const DEEPEST: usize = 200;

impl Resolver<'_, '_> {
    pub fn module(mut self, index: usize) {
        let scene = self.loader.new_global();
        self.loader.program.modules[index].scene = scene;
        let body = self.statements(&self.script.file.statements);
        super::last_uses::mark(&self.loader.program, &body, &self.top_mentions);
        self.loader.program.modules[index] =
            Module { body, mentions: std::mem::take(&mut self.top_mentions), slots: self.frame().most_slots, scene };
        let names = self.exported().collect();
        self.loader.exports[index] = Exports { names, partial: self.partial || !self.script.file.mistakes.is_empty() };
        // The main file is the last to end.
        if index == 0 {
            self.loader.sources.sort_aliases();
            self.find_unused();
        }
    }

    /// The last `let` or `fn` of each name at the top of the file. What the file imports is not passed on.
    pub fn exported(&self) -> impl Iterator<Item = (Arc<str>, Binding)> {
        let is_own = |binding: &Binding| binding.import.is_none() && matches!(binding.role, Role::Let | Role::Fn(_));
        self.scopes[0].names.iter().filter_map(move |(name, ids)| {
            let last = ids.iter().map(|id| self.bindings[*id]).rfind(is_own)?;
            Some((name.clone(), last))
        })
    }

    fn find_unused(&mut self) {
        let candidates =
            self.bindings.iter().filter(|b| b.role == Role::Let && b.frame.is_none() && b.import.is_none());
        for binding in candidates.filter(|binding| !binding.used).take(crate::language::diag::MOST_REPORTS) {
            let name = self.loader.sources.text(binding.span);
            if !name.starts_with('_') {
                let help = format!("use it or remove it; a shape is placed by a line that is just `{name}`");
                let warning = Diagnostic::warning(Code::Unused, format!("`{name}` is never used"), help);
                self.loader.unused.push(warning.at(binding.span));
            }
        }
        for (path, _) in self.imports.iter().filter(|(_, used)| !used) {
            let help = "remove it; for what the file places, write `import \"…\" as parts` and then `parts.scene`";
            self.loader
                .unused
                .push(Diagnostic::warning(Code::Unused, "nothing from this import is used", help).at(self.at(*path)));
        }
    }

    pub fn import(&mut self, path: Span, alias: Option<Span>) -> Option<Action> {
        let Some(host) = self.loader.host else {
            self.leave_unread(path, alias);
            return None;
        };
        let Some(module) = self.find_module(host, path) else {
            self.partial = true;
            return None;
        };
        let import = Some(self.imports.len());
        self.imports.push((path, false));
        if let Some(alias) = alias {
            let access = Access::Global(self.loader.program.modules[module].scene);
            let binding = Binding {
                role: Role::Module(module),
                access,
                frame: None,
                span: self.at(alias),
                used: false,
                is_at_top: true,
                import,
            };
            self.bind(self.text(alias).into(), binding);
        } else {
            let Exports { names, partial } = self.loader.exports[module].clone();
            self.partial |= partial;
            names.into_iter().for_each(|(name, binding)| self.bind(name, Binding { import, ..binding }));
        }
        Some(Action::Import(module))
    }

    fn find_module(&mut self, host: &dyn Host, quoted: Span) -> Option<usize> {
        let written = self.text(quoted).trim_matches('"');
        let path = self.script.source.resolve(written);
        let known = self.loader.by_identity.get(&host.identity(&path)).copied();
        let cycle = self.loader.importing.iter().position(|(module, _)| Some(*module) == known);
        let mistake = if !self.at_top_level() {
            Diagnostic::error(Code::Misplaced, "an `import` cannot be inside a block", "move it to the top of the file")
        } else if let Some(start) = cycle {
            let circle = self.loader.importing[start..].iter().chain([&self.loader.importing[start]]);
            let names: Vec<_> =
                circle.map(|(_, path)| path.file_name().unwrap_or_default().to_string_lossy()).collect();
            let message = format!("these files import one another: {}", names.join(" → "));
            Diagnostic::error(
                Code::ImportCycle,
                message,
                "move what they share to a third file, and import that from both",
            )
        } else if known.is_some() {
            return known;
        } else if self.loader.importing.len() > DEEPEST || self.loader.sources.size() as u64 > 2 * Limits::SCRIPT_BYTES
        {
            let message =
                format!("`{}` is past the limit of {DEEPEST} nested imports, or of 256 MB in all", excerpt(written));
            Diagnostic::error(Code::Limit, message, "use fewer or smaller files")
        } else {
            match host.script(&path) {
                Ok(script) if let Some(mistake) = foreign::of_import(written, &script) => mistake,
                Ok(script) => return Some(self.loader.add_module(host, &script)),
                Err(error) => foreign::by_name(written).unwrap_or_else(|| unreadable(written, &error, quoted)),
            }
        };
        self.report(mistake.at(quoted));
        None
    }

    /// The module that an expression names, if it is the name of an import.
    pub fn module_named(&mut self, expr: &Expr) -> Option<usize> {
        let id = self.meanings(self.text(expr.span)).next().filter(|_| matches!(expr.kind, ExprKind::Name))?;
        let Role::Module(module) = self.bindings[id].role else { return None };
        self.mark_used(id);
        Some(module)
    }

    /// `parts.name`. A name that the module lacks is reported.
    pub fn export(&mut self, module: usize, name: Span) -> Option<Access> {
        self.find_export(module, name).inspect(|access| self.mentions.names.push(*access))
    }

    fn find_export(&mut self, module: usize, name: Span) -> Option<Access> {
        let (text, exports) = (self.text(name), &self.loader.exports[module]);
        if let Some((_, binding)) = exports.names.iter().find(|(other, _)| **other == *text) {
            return Some(binding.access);
        }
        if text == "scene" {
            return Some(Access::Global(self.loader.program.modules[module].scene));
        }
        if !exports.partial {
            let mut names: Vec<&str> = exports.names.iter().map(|(name, _)| &**name).chain(["scene"]).collect();
            names.sort_unstable();
            let message = format!("the imported file has no `let` or `fn` named `{text}`");
            let mistake = crate::language::eval::misspelt(Code::UnknownName, message, text, name, &names, "it has");
            self.report(mistake);
        }
        None
    }
}
