//! The shape of the source: a module uses only those above it. Clippy keeps input and output out of the core.

fn sources_of(folder: &str, module: &str) -> Vec<(String, String)> {
    let paths = [format!("{folder}/{module}"), format!("{folder}/{module}.rs")];
    let files = paths
        .iter()
        .flat_map(walkdir::WalkDir::new)
        .flatten()
        .filter(|e| e.path().extension().is_some_and(|e| e == "rs"));
    files.map(|file| (file.path().display().to_string(), std::fs::read_to_string(file.path()).unwrap())).collect()
}

/// `root` lists the modules that are in `folder`, and that are named by paths which begin with `prefix`.
fn check_order(root: &str, folder: &str, prefix: &str) {
    let root = std::fs::read_to_string(root).unwrap();
    let modules: Vec<&str> = root
        .lines()
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    for (index, module) in modules.iter().enumerate() {
        let named = |below: &&str| ["::", ";"].map(|end| format!("{prefix}::{below}{end}"));
        let mut forbidden: Vec<String> = modules[index + 1..].iter().flat_map(named).collect();
        if !["language", "syntax"].contains(module) {
            forbidden.push("pest::".into());
        }
        for (path, text) in sources_of(folder, module) {
            forbidden.iter().for_each(|word| assert!(!text.contains(word), "{path} names {word}"));
        }
    }
}

#[test]
fn a_module_uses_only_those_above_it() {
    check_order("src/lib.rs", "src", "crate");
    for wing in ["tracer", "language", "tools", "program"] {
        check_order(&format!("src/{wing}/mod.rs"), &format!("src/{wing}"), &format!("crate::{wing}"));
    }
}
