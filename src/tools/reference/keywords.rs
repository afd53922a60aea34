//! The words of the grammar.

use super::{Class, Entry};

/// Each: the word, its form, what it does, and a script.
const KEYWORDS: [[&str; 4]; 16] = [
    [
        "let",
        "let name = value",
        "Names a value for the rest of its block. A later `let` of the name hides it. `let [x, y] = v` takes a list apart.",
        "let size = 0.5\nsphere { radius: size }",
    ],
    [
        "var",
        "var name = value",
        "As `let`, but it takes `=`, `+=`, `-=`, `*=` and `/=`, also on its parts, such as `p.xz` and `v[i]`.",
        "var p = [0, 0, 0]\np.y += 1\nsphere { center: p }",
    ],
    [
        "param",
        "param name = value in low..high",
        "A `let` that `--set name=value` overrides, and that the preview gives a control. The range is optional, and \
         includes its ends. A list in its place limits it to those choices.",
        "param size = 1 in 0.5..3\nparam paint = red in [red, green, blue]\nsphere { radius: size, color: paint }",
    ],
    [
        "fn",
        "fn name(a, b = default) { … }",
        "Defines a function. Its value is what it places, or else its last expression. It may call itself and any `fn` \
         of its file, and uses no outer `var`. `|x| x * 2` is a function with no name.",
        "fn ball(x, size = 0.5) { sphere { center: [x, 0, 0], radius: size } }\nball(0)\nball(2, size: 1)",
    ],
    [
        "return",
        "return value",
        "Leaves a function, with a value or with what it has placed so far.",
        "fn size(i) {\n    if i == 0 { return 1 }\n    1 / i\n}\nsphere { radius: size(2) }",
    ],
    [
        "for",
        "for name in list { … }",
        "Runs its block for each item of a list or a range. `[x * x for x in list]` makes a list.",
        "for i in 0..5 { sphere { center: [2 * i, 0, 0] } }",
    ],
    [
        "in",
        "for name in list",
        "Stands before what a `for` runs over, and before the range or the choices of a `param`. `0..3` leaves 3 out of a loop, and \
         `0..=3` includes it.",
        "for [x, size] in [[0, 1], [2, 0.5]] { sphere { center: [x, 0, 0], radius: size } }",
    ],
    [
        "while",
        "while condition { … }",
        "Runs its block for as long as the condition holds.",
        "var size = 1\nwhile size > 0.1 {\n    sphere { center: [4 * size, 0, 0], radius: size }\n    size /= 2\n}",
    ],
    [
        "break",
        "break",
        "Leaves the innermost loop, and keeps what was placed.",
        "for i in 0..100 {\n    if i * i > 10 { break }\n    sphere { center: [2 * i, 0, 0] }\n}",
    ],
    [
        "continue",
        "continue",
        "Goes on to the next turn of the innermost loop, and keeps what was placed.",
        "for i in 0..5 {\n    if i == 2 { continue }\n    sphere { center: [2 * i, 0, 0] }\n}",
    ],
    [
        "if",
        "if condition { … }",
        "Runs its block if the condition holds, and has that block's value. A node in the condition needs parentheses. \
         `[x for x in list if x > 0]` leaves items out.",
        "if frame == 0 { sphere {} }",
    ],
    [
        "else",
        "if condition { … } else { … }",
        "What an `if` does when its condition does not hold. Another `if` may follow it.",
        "sphere { color: if frame % 2 == 0 { red } else { blue } }",
    ],
    [
        "import",
        "import \"file.rts\"",
        "Brings the `let`s and `fn`s of a file, and places nothing. The path is relative to the file that holds it.",
        "import \"parts.rts\"\nbolt()",
    ],
    [
        "as",
        "import \"file.rts\" as name",
        "Keeps what an import brings under one name. `name.scene` is the shapes and lights that the file places.",
        "import \"parts.rts\" as parts\nparts.bolt()",
    ],
    ["true", "true", "A condition that holds.", "light { position: [0, 3, 3], falloff: true }\nsphere {}"],
    ["false", "false", "A condition that does not hold.", "param lid = false\nbox {}\nif lid { sphere {} }"],
];

pub fn entries() -> impl Iterator<Item = Entry> {
    KEYWORDS.into_iter().map(|[name, form, doc, example]| Entry {
        class: Class::Keyword,
        heading: "Keywords",
        name,
        form: form.into(),
        doc: doc.into(),
        fields: &[],
        parts: &[],
        example: Some(example),
    })
}
