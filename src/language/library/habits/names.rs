//! Functions and constants of other languages. They are kept apart, since `size` is a habit only where it is called.

use super::{MIRROR, Table, look_up};
use crate::language::diag::words::excerpt;

/// The predefined name that goes by this word elsewhere.
pub fn constant(word: &str) -> Option<&'static str> {
    const NAMES: Table = &[
        ("true yes on", "true"),
        ("false no off", "false"),
        ("π m_pi", "pi"),
        ("two_pi", "tau"),
        ("grey", "gray"),
        ("itime", "time"),
        ("clock", "progress"),
        ("iframe frame_number", "frame"),
    ];
    look_up(NAMES, word)
}

/// The function that goes by this word elsewhere.
pub fn function(word: &str) -> Option<&'static str> {
    const NAMES: Table = &[
        ("lerp", "mix"),
        ("frac", "fract"),
        ("fabs", "abs"),
        ("power", "pow"),
        ("arcsin", "asin"),
        ("arccos", "acos"),
        ("arctan", "atan"),
        ("arctan2", "atan2"),
        ("norm vlength magnitude", "length"),
        ("vnormalize normalise normalized unit", "normalize"),
        ("vdot", "dot"),
        ("vcross", "cross"),
        ("rand uniform", "random"),
        ("echo println debug", "print"),
        ("ln", "log"),
        ("fmod", "mod"),
        ("count size", "len"),
        ("reversed", "reverse"),
        ("sorted", "sort"),
        ("arange", "range"),
        ("includes has", "contains"),
        ("index find indexof", "index_of"),
        ("strip", "trim"),
        ("startswith", "starts_with"),
        ("endswith", "ends_with"),
        ("parsefloat val", "number"),
        ("read_csv loadtxt", "csv"),
        ("readlines", "lines"),
        ("move", "translate"),
        ("smin opsmoothunion", "smooth_min"),
        ("smax", "smooth_max"),
        ("sdsphere", "sd_sphere"),
        ("sdbox", "sd_box"),
        ("sdtorus", "sd_torus"),
        ("sdcapsule", "sd_capsule"),
    ];
    look_up(NAMES, word)
}

/// What to write in place of a value that rts has no name for.
pub fn instead_of_value(word: &str) -> Option<&'static str> {
    const ADVICE: Table = &[
        ("math np numpy", "functions need no prefix: write `sin(x)` and `pi`"),
        ("none null nil undef", "there is no such value: use `[]`, `0` or `false`"),
        ("inf infinity", "every number is finite: use a large one, such as `1e30`"),
        ("deg rad", "a unit touches its number: write `45deg`, or `x * 1deg`"),
        (
            "x y z",
            "define it with `let`; the axes are `[1, 0, 0]`, `[0, 1, 0]` and `[0, 0, 1]`, and a vector's parts `p.x`",
        ),
        ("magenta", "define it with `let`; the colour is `#ff00ff`"),
        ("lime", "define it with `let`; the colour is `#00ff00`"),
        ("gold", "define it with `let`; the colour is `#ffd700`"),
        ("silver", "define it with `let`; the colour is `#c0c0c0`"),
    ];
    look_up(ADVICE, word)
}

/// What to write in place of a function that rts has no word for.
pub fn instead_of_function(word: &str) -> Option<&'static str> {
    const ADVICE: Table = &[
        ("vec3 float3 vector vector3 point point3 vec", "a vector is a list: write `[x, y, z]`"),
        ("vec2 float2", "a vector is a list: write `[x, y]`"),
        ("vec4 float4 rgba", "a colour has three values and no alpha: write `[r, g, b]`"),
        ("float double", "every number is a float already: remove it; `number(s)` reads one from a string"),
        ("int trunc", "write `floor(x)`; to round towards zero, `sign(x) * floor(abs(x))`"),
        ("radians", "an angle has its unit: write `45deg` or `x * 1deg`"),
        ("degrees", "write `x * 1rad / 1deg`"),
        ("append push", "write `list = [..list, item]`"),
        ("concat extend", "to join lists, write `[..a, ..b]`"),
        ("pop", "`list[-1]` is the last item, and `list[0..-1]` the others"),
        ("substr substring slice", "write `s[from..to]`"),
        ("items entries", "write `zip(keys(r), values(r))`"),
        ("list", "write `[..items]`"),
        ("saturate", "write `clamp(x, 0, 1)`"),
        ("inversesqrt rsqrt", "write `1 / sqrt(x)`"),
        ("cbrt", "write `x ^ (1 / 3)`"),
        ("sqr", "write `x ^ 2` for the square, or `sqrt(x)` for the root"),
        ("hypot", "write `length([x, y])`"),
        ("exp2", "write `2 ^ x`"),
        ("log2", "write `log(x) / log(2)`"),
        ("log10", "write `log(x) / log(10)`"),
        ("sinh", "write `(exp(x) - exp(-x)) / 2`"),
        ("cosh", "write `(exp(x) + exp(-x)) / 2`"),
        ("tanh", "write `1 - 2 / (exp(2 * x) + 1)`"),
        ("asinh", "write `log(x + sqrt(x ^ 2 + 1))`"),
        ("acosh", "write `log(x + sqrt(x ^ 2 - 1))`"),
        ("atanh", "write `log((1 + x) / (1 - x)) / 2`"),
        ("refract", "rts bends rays itself: use `material: glass { ior: 1.5 }`"),
        ("randint", "write `floor(random(low, high + 1))`"),
        ("rands", "write `[random(low, high) for i in 0..count]`"),
        ("mat2 mat3", "turn a vector with `v.rotate(angle)` or `v.rotate_y(angle)`"),
        ("mirror_x mirror_y mirror_z flip", MIRROR),
        ("resize", "`.fit(size)` centres a shape and sets its longest side; `.scale([x, y, z])` stretches it"),
        ("color colour", "a colour is a field, as in `sphere { color: red }` or `group { shape, color: #ff8800 }`"),
        ("material", "a material is a field, as in `group { shape, material: metal {} }`"),
    ];
    look_up(ADVICE, word)
}

/// What to write in place of a call that a namesake in another language would take. The arguments are as they are written.
pub fn instead_of_call(function: &str, arguments: &[&str]) -> Option<String> {
    match (function, arguments) {
        ("range", [end]) => Some(format!("write `0..{}`", excerpt(end))),
        _ => None,
    }
}
