//! A session in a real Neovim, with the set-up in `editors/vim`. Where there is no `nvim` it is left out, but not in CI.

use crate::support::Folder;
use std::path::Path;
use std::process::{Command, Stdio};

#[test]
fn neovim_mends_completes_renames_and_formats() {
    let folder = Folder::with("import \"부품.rts\"\n/* 공 🎱 */ sphere{raduis:크기}\n");
    folder.write("부품.rts", "let 크기 = 6 / 4\n");
    let (project, program) = (Path::new(env!("CARGO_MANIFEST_DIR")), Path::new(env!("CARGO_BIN_EXE_rts")));
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let path =
        std::env::join_paths(program.parent().map(Path::to_owned).into_iter().chain(std::env::split_paths(&inherited)));
    let mut command = Command::new("nvim");
    command.args(["--headless", "--clean", "-n", "--cmd", "let &rtp = $SETUP . ',' . &rtp", "scene.rts"]);
    command
        .args(["-c", "lua dofile(vim.env.SESSION)", "-c", "cquit"])
        .current_dir(folder.0.path())
        .stdin(Stdio::null());
    command.env("SETUP", project.join("editors/vim")).env("SESSION", project.join("tests/suite/lsp/neovim.lua"));
    command
        .env("PATH", path.unwrap())
        .envs(["XDG_CACHE_HOME", "XDG_STATE_HOME"].map(|name| (name, folder.path("home"))));
    let output = match command.output() {
        Err(error) if std::env::var_os("CI").is_none() => {
            return eprintln!("left out, since `nvim` does not start: {error}");
        }
        output => output.unwrap(),
    };
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = |name| String::from_utf8(folder.read(name)).unwrap();
    assert_eq!(text("scene.rts"), "import \"부품.rts\"\n/* 공 🎱 */ sphere { radius: 반지름 }\nbox { size: 반지름 }\n");
    assert_eq!(text("부품.rts"), "let 반지름 = 6 / 4\n");
}
