//! One test for each script in `examples/`: it has no report, and looks like its golden.
//! `cargo run -- test examples --update` writes the goldens.

use libtest_mimic::{Arguments, Failed, Trial};
use rts::files::{Disk, scripts_in};
use rts::golden::{self, Verdict};
use std::path::Path;

fn check(script: &Path) -> Result<(), Failed> {
    let disk = Disk::default();
    let evaluation = rts::eval::evaluate(script, &disk, &Default::default());
    if let Some(report) = evaluation.reports.first() {
        return Err(rts::report::text(report, &evaluation.sources, false).into());
    }
    match golden::check(script, &disk, &evaluation.scene.unwrap(), false) {
        Verdict::Failed(why) => Err(why.into()),
        _ => Ok(()),
    }
}

fn main() {
    let trial = |script: std::path::PathBuf| Trial::test(script.display().to_string(), move || check(&script));
    libtest_mimic::run(&Arguments::from_args(), scripts_in(&["examples".into()]).into_iter().map(trial).collect())
        .exit();
}
