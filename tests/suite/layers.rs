//! The shape of the source: a module uses only those above it, and the core does no input or output.

fn sources_of(module: &str) -> Vec<(String, String)> {
    let paths = [format!("src/{module}"), format!("src/{module}.rs")];
    let files = paths
        .iter()
        .flat_map(walkdir::WalkDir::new)
        .flatten()
        .filter(|e| e.path().extension().is_some_and(|e| e == "rs"));
    files.map(|file| (file.path().display().to_string(), std::fs::read_to_string(file.path()).unwrap())).collect()
}

#[test]
fn a_module_uses_only_those_above_it() {
    let root = std::fs::read_to_string("src/lib.rs").unwrap();
    let modules: Vec<&str> = root
        .lines()
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    let program = modules.iter().position(|module| *module == "files").unwrap();
    for (index, module) in modules.iter().enumerate() {
        let mut forbidden: Vec<String> = modules[index + 1..].iter().map(|below| format!("crate::{below}")).collect();
        if index < program {
            forbidden.extend(["std::fs", "std::io", "std::process", "println!"].map(String::from));
        }
        if *module != "syntax" {
            forbidden.push("pest::".into());
        }
        for (path, text) in sources_of(module) {
            forbidden.iter().for_each(|word| assert!(!text.contains(word), "{path} names {word}"));
        }
    }
}
