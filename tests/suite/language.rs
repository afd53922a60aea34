//! The meaning of scripts. Most check themselves with `assert`.

use crate::support::{Folder, picture, reports, scene};

#[track_caller]
fn shapes(text: &str) -> u64 {
    scene(text).world.count
}

#[test]
fn a_false_assertion_fails() {
    assert_eq!(reports("assert(1 == 1)\nassert(1 == 2)"), [("assertion", 2)]);
}

#[test]
fn operators_and_literals() {
    scene(
        "assert(1 + 2 * 3 == 7 && -2^2 == -4 && 2^3^2 == 512 && 2^-1 * 4 == 2 && 5 - 2 - 1 == 2 && 7 % -2 == -1)
         assert(.5 + 2. + 1e-1 * 10 + 1_000 == 1003.5 && #F80 == #ff8800 && 2.max(3) == 3)
         assert(45deg + 45deg == 90deg && 90deg / 30deg == 3 && -10deg < 0 && abs(1rad / 1deg - 180 / pi) < 1e-12)
         assert(!(1 > 2) && (true || 1 / 0 > 0) && [1, [2]] != [1, [3]] && \"C:\\a\" + \"b\" == \"C:\\ab\")
         assert([[1, 2], [3, 4]] * 2 == [[2, 4], [6, 8]] && [1, 2, 3].zyx.xy == [3, 2] && [..0..3, 9][-1] == 9)",
    );
}

#[test]
fn lines_continue_as_documented() {
    scene(
        "let a = 1 +
             2 // three
             /* still */ - 4
         let b = [1,
             -1
         ]
         let f = |x|
             x
                 .max(0)
         let c = if a < 0 { 1 }
             else { 2 }
         assert(a == -1 && b == [1, -1] && f(-3) == 0 && c == 1); sphere
         {}",
    );
    assert_eq!(reports("let a = 1\n-1"), [("dropped-value", 2)]);
}

#[test]
fn closures_capture_values_and_fns_see_their_file() {
    scene(
        "var n = 1
         let get = || n
         n = 2
         fn later() { limit }
         let limit = 5
         fn outer(k) {
             fn even(n) { if n == 0 { k } else { odd(n - 1) } }
             fn odd(n) { if n == 0 { -k } else { map([n - 1], |m| even(m))[0] } }
             even(3)
         }
         let thing = record { size: 2, twice: |x| 2 * x }
         let length = 3
         assert(get() == 1 && later() == 5 && outer(7) == -7 && thing.twice(thing.size) == 4 && length([length, 4]) == 5)",
    );
    assert_eq!(reports("fn f() { x }\nprint(f())\nlet x = 1"), [("too-early", 1)]);
    assert_eq!(reports("var x = 1\nfn f() { x }\nlet g = || { x = 2 }"), [("fixed-name", 2), ("fixed-name", 3)]);
}

#[test]
fn assigning_a_part_leaves_copies_alone() {
    scene(
        "var grid = [[1, 2, 3], [4, 5]]
         let before = grid
         grid[0].xz *= 2
         grid[-1][0] = 0
         grid = [..grid, len(grid)]
         assert(grid == [[2, 2, 6], [0, 5], 2] && before == [[1, 2, 3], [4, 5]])",
    );
}

#[test]
fn blocks_keep_what_they_placed() {
    assert_eq!(shapes("fn f() { sphere {}; if true { sphere {}; return sphere {} }; sphere {} }\nf()"), 3);
    assert_eq!(shapes("for i in 0..5 { group { sphere {}; if i == 1 { break } } }"), 2);
    assert_eq!(shapes("fn none() {}\nnone().scale(2)\n[if i > 0 { sphere {} } for i in 0..3]"), 2);
    assert_eq!(shapes("let _unplaced = { sphere {}; sphere {} }\nplane {}"), 1);
    assert_eq!(reports("fn f() {\n sphere {}\n 5\n}\nf()"), [("dropped-value", 3)]);
}

#[test]
fn imports_are_relative_to_their_file_and_place_nothing() {
    let folder = Folder::with(
        "import \"lib\\a.rts\"\nimport \"lib/a.rts\" as a\nassert(two == 2 && a.two == 2)\na.scene\nplane {}",
    );
    folder
        .write("lib/a.rts", "import \"b.rts\"\nlet two = one + 1\nsphere {}\ncamera { fov: 10deg }")
        .write("lib/b.rts", "let one = 1");
    let scene = folder.scene();
    assert_eq!((scene.world.count, scene.camera.settings.fov), (2, 40f64.to_radians()));
}

#[test]
fn a_file_gives_the_same_picture_however_it_was_saved() {
    let text = "// 공\nimage { width: 16, height: 12 }\nlet 반지름 = 2\nsphere {\n\tradius: 반지름\n}\n";
    let utf16 =
        |order: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(order).collect::<Vec<u8>>();
    let latin = [b"// \xe9chelle\n", text.as_bytes()].concat();
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for saved in [marked.into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), latin] {
        assert_eq!(
            Folder::with(saved).scene().shot().render().pixels().collect::<Vec<_>>(),
            picture(text).pixels().collect::<Vec<_>>()
        );
    }
}

#[test]
fn random_is_one_fixed_and_even_sequence() {
    // The first output of SplitMix64 from the seed 0 is 0xe220a8397b1dcdaf.
    scene(
        "assert(abs(random() - 0.8833108082136426) < 1e-15)
         assert(abs(sum([random(2, 4) for i in 0..10000]) / 10000 - 3) < 0.02)
         assert(abs(sum([hash([i, 1]) for i in 0..10000]) / 10000 - 0.5) < 0.01 && hash(0) == hash(-0))",
    );
}

#[test]
fn a_long_file_parses_as_it_does_on_one_thread() {
    // Lines in comments and in groups look like the starts of statements.
    let piece = |n: usize| match n % 4 {
        0 => format!("let a{n} = {n}\n"),
        1 => format!("/*\n{}*/\n", "box {}\n".repeat(n % 997)),
        2 => format!("group {{\n{}}}\n.scale(2)\n", "sphere { radius: 1 }\n".repeat(n % 211)),
        _ => format!("if a0 > 1 {{ box {{}} }}\nelse {{ box {{ size {} }} }}\n", if n == 1403 { "2" } else { ": 2" }),
    };
    let text: String = (0..2400).map(piece).collect();
    assert!(text.len() > 3_000_000);
    let [serial, parallel] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let file = pool.install(|| rts::language::syntax::parse(&text));
        (format!("{:?}", file.statements), file.mistakes.len())
    });
    assert!(serial == parallel && serial.1 == 1);
}
