//! One test for each script in `examples/`: it has no report, and looks like its golden.
//! `cargo run -- test examples --update` writes the goldens.

#![allow(clippy::disallowed_types, reason = "it runs the command")]

use libtest_mimic::{Arguments, Failed, Trial};
use rts::disk::scripts_in;
use std::path::Path;
use std::process::Command;

fn check(script: &Path) -> Result<(), Failed> {
    let output = Command::new(env!("CARGO_BIN_EXE_rts")).arg("test").arg(script).output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    // A report would come before the verdict.
    if output.status.success() && said.starts_with("ok ") { Ok(()) } else { Err(said.into()) }
}

fn main() {
    let trial = |script: std::path::PathBuf| Trial::test(script.display().to_string(), move || check(&script));
    libtest_mimic::run(&Arguments::from_args(), scripts_in(&["examples".into()]).into_iter().map(trial).collect())
        .exit();
}
