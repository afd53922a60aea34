//! Each declaration has its text, and an example that works.

use crate::support::{Folder, scene};
use rts::language::library;

#[test]
fn every_kind_has_docs_and_an_example_that_runs() {
    for kind in library::kinds() {
        assert!(kind.doc.ends_with('.') && kind.fields.iter().all(|field| field.doc.ends_with('.')), "{}", kind.name);
        assert!(kind.example.contains(kind.name), "{}", kind.name);
        assert!(scene(kind.example).world.count > 0, "{}", kind.name);
    }
}

#[test]
fn every_function_has_an_example_that_holds() {
    for function in library::functions() {
        assert!(function.doc.ends_with('.') && function.example.contains(function.name), "{}", function.name);
        let signs = [" == ", " >= ", " <= ", " < ", " > ", ".contains(", "_with("];
        let is_claim = function.name != "assert" && signs.iter().any(|sign| function.example.contains(sign));
        let folder =
            Folder::with(if is_claim { format!("assert({})", function.example) } else { function.example.into() });
        crate::docs::furnish(&folder, function.example);
        folder.scene();
    }
}
