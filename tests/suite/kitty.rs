//! Pictures for a kitty at the far end of SSH. util-linux's `script` lends a terminal, and the test plays kitty.

use crate::support::Folder;
use base64::prelude::{BASE64_STANDARD, Engine};
use std::io::{BufReader, Read, Write};
use std::process::{Command, Stdio};

/// All that `rts render --show` writes to the terminal.
fn shown(folder: &Folder) -> String {
    let mut script = Command::new("script")
        .args(["-qec", "stty raw -echo rows 24 cols 80; \"$RTS\" render scene.rts -q --show", "/dev/null"])
        .envs([("RTS", env!("CARGO_BIN_EXE_rts")), ("TERM", "xterm-kitty"), ("TMUX", ""), ("SHELL", "/bin/sh")])
        .current_dir(folder.path(""))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut keyboard = script.stdin.take().unwrap();
    let mut screen = String::new();
    for byte in BufReader::new(script.stdout.take().unwrap()).bytes() {
        screen.push(byte.unwrap().into());
        let is_file_query = || screen.rsplit("\x1b_G").next().unwrap().contains("a=q,t=t");
        if screen.ends_with("\x1b[c") {
            keyboard.write_all(b"\x1b_Gi=31;OK\x1b\\\x1b[?62;c").unwrap();
        } else if screen.ends_with("\x1b\\") && is_file_query() {
            keyboard.write_all(b"\x1b_Gi=31;EBADF:no such file\x1b\\").unwrap();
        }
    }
    assert!(script.wait().unwrap().success(), "{screen:?}");
    screen
}

#[test]
fn a_picture_of_any_size_arrives_whole_and_ends_with_a_closing_chunk() {
    for (width, height) in [(1, 1), (16, 12), (32, 32), (64, 32), (50, 41)] {
        let folder = Folder::with(format!("sphere {{ color: red }}\nimage {{ width: {width}, height: {height} }}"));
        let screen = shown(&folder);
        let commands = screen.split("\x1b_G").filter_map(|command| command.split_once("\x1b\\")?.0.split_once(';'));
        let chunks: Vec<(&str, &str)> = commands.filter(|(keys, _)| !keys.contains("a=q")).collect();
        let ((last, _), others) = chunks.split_last().unwrap();
        assert!(last.ends_with("m=0") && others.iter().all(|(keys, _)| keys.ends_with("m=1")), "{screen:?}");
        assert!(chunks[0].0.contains(&format!("f=24,a=T,t=d,s={width},v={height},")), "{screen:?}");
        assert!(chunks.iter().all(|(_, data)| data.len() <= 4096));
        let pixels = BASE64_STANDARD.decode(chunks.iter().map(|(_, data)| *data).collect::<String>()).unwrap();
        assert!(pixels.len() == 3 * width * height && folder.read("scene.ppm").ends_with(&pixels));
    }
}
