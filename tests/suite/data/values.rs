//! Slices, strings, records and colour maps.

use super::{assert_refused, holds};
use crate::support::{Folder, assert_near, pixel};

#[test]
fn every_slice_is_what_its_ends_say() {
    let letters: Vec<char> = "aé구🎉z".chars().collect();
    let mut script = String::from("let s = \"aé구🎉z\"\nlet v = [c for c in s]\n");
    for (from, to) in (-7..8).flat_map(|from| (-7..8).map(move |to| (from, to))) {
        let forwards = |end: i32| if end < 0 { end + 5 } else { end };
        for (sign, last) in [("..", forwards(to) - 1), ("..=", forwards(to))] {
            let wanted: String =
                (0..5).filter(|at| (forwards(from)..=last).contains(at)).map(|at| letters[at as usize]).collect();
            script +=
                &format!("assert(s[{from}{sign}{to}] == \"{wanted}\" && join(v[{from}{sign}{to}]) == \"{wanted}\")\n");
        }
    }
    holds(
        &(script
            + "let r = 1..3\nassert(s[3..] == \"🎉z\" && s[..2] == \"aé\" && s[r] == \"é구\" && (5..1e15)[1..3] == [6, 7])"),
    );
}

#[test]
fn a_string_is_read_by_character_in_any_order() {
    holds(
        "var s = \"aé\"\nfor i in 0..5 { s += \"구\" + s }\nlet v = split(s, \"\")
for i in shuffle(0..len(s)) { assert(s[i] == v[i] && s[-1 - i] == v[-1 - i]) }
s = s[0..4]\ns += \"x\"\nassert(s == \"aé구ax\" && len(s) == 5 && s[4] == \"x\" && s.index_of(\"x\") == 4)",
    );
}

#[test]
fn sorting_is_stable_and_orders_lists_item_by_item() {
    holds(
        "let pairs = [[floor(random(0, 9)), i] for i in 0..300]
let by_first = sort(pairs, by: |pair| pair[0])
assert(by_first == sort(shuffle(pairs)) && by_first == [p for k in 0..9 for p in pairs if p[0] == k])
assert(sort([[\"b\"], [\"a\", 2], [], [\"a\", 1], [\"a\"]]) == [[], [\"a\"], [\"a\", 1], [\"a\", 2], [\"b\"]])
assert(sort([90deg, -10deg]) == [-10deg, 90deg] && sort([]) == [] && shuffle(0..30) != 0..30)",
    );
}

#[test]
fn a_record_is_a_table_with_keys_of_any_kind() {
    holds(
        "var r = record { a: 1 }\nlet before = r
for key in [0, \"0\", false, [0], [0, 0, 0], [[0], \"\"]] { r[key] = key }
r[-0] = \"zero\"\nr.a += 1
assert(len(r) == 7 && values(r)[..3] == [2, \"zero\", \"0\"] && r[[0, 0, 0]] == [0, 0, 0] && before == record { a: 1 })
assert(record { ..r, a: 5 }[[0]] == [0] && !r.contains(true) && get(r, 1, \"none\") == \"none\")
assert(record { x: 1, y: 2 } == record { y: 2, x: 1 } && str(record { \"a b\": 1 }).contains(\"a b\"))
assert(unique([record { x: 1, y: 2 }, 1, record { y: 2, x: 1 }, \"1\", 1, 1deg]) == [record { x: 1, y: 2 }, 1, \"1\", 1deg])",
    );
}

#[test]
fn a_range_with_steps_leaves_its_end_out() {
    holds(
        "assert(len(range(0, 0.3, 0.1)) == 3 && len(range(1, 1.3, 0.1)) == 3 && range(2, 0) == [] && range(0, 2.5) == [0, 1, 2])
assert(range(0, 180deg, 90deg) == [0deg, 90deg] && flatten([0..2, 5, [[6]]]) == [0, 1, 5, [6]])",
    );
}

#[test]
fn colour_maps_and_searches_work_in_a_pattern_as_in_the_script() {
    for map in ["viridis(T)", "magma(T)", "turbo(T)", "coolwarm(T)", "ramp(T, [red, white, blue, black])"] {
        for t in ["-1", "0.3", "0.71", "1"] {
            let shown = |color: String| pixel(&format!("sphere {{ material: unlit {{ color: {color} }} }}"));
            let varying = format!("|hit| {}", map.replace('T', &format!("{t} * hit.normal.z")));
            assert_near(shown(varying), shown(map.replace('T', t)), 1e-4);
        }
    }
    let among = "|hit| if [3, 1].contains(round(hit.normal.z)) && all([hit.normal.z > 0, true]) { 0.5 } else { 0 }";
    assert_eq!(pixel(&format!("sphere {{ material: unlit {{ color: {among} }} }}")), [0.5; 3]);
    holds("assert(distance(viridis(0.5), #21918c) < 0.02 && distance(magma(0.5), #b73779) < 0.02)");
}

#[test]
fn keyframes_give_the_same_at_their_first_call_and_later() {
    holds(
        "fn made() { [[i * i, [sin(i), i]] for i in 0..9] }\nvar keys = made()
for t in range(-2, 70, 0.5) { assert(keyframes(t, keys, ease: ease_in) == keyframes(t, made(), ease: ease_in)) }",
    );
    let spoilt =
        "var keys = [[i, i] for i in 0..9]\nprint(keyframes(0, keys))\nkeys[7][0] = 0\nprint(keyframes(0, keys))";
    assert_refused(&Folder::with(spoilt), &["must rise"]);
}

#[test]
fn each_misuse_says_what_to_write() {
    for (line, words) in [
        ("[1, 2][0.5..]", "floor"),
        ("\"ab\"[2]", "in a string of 2"),
        ("record { \"Mass (g)\": 1 }.mass", "`[\"Mass (g)\"]`"),
        ("record { height: 1 }[\"hieght\"]", "`\"height\"`"),
        ("record { a: 1 }[3]", "get(record, key, default)"),
        ("record { a: 1, \"a\": 2 }", "twice"),
        ("record {}[sphere {}]", "a key must be"),
        ("sort([1, \"\"])", "cannot be ordered beside"),
        ("sort([[], [1], [\"a\"]])", "cannot be ordered beside"),
        ("sort([record {}])", "`by`"),
        ("number(\"1,5\")", "decimal comma"),
        ("number(\"nan\")", "holds no number"),
        ("\"1\" < 2", "number(…)"),
        ("range(0, 1, 0)", "step of 0"),
        ("range(0, 1e15)", "limit"),
        ("any([1])", "`true` or `false`"),
        ("[x for x in record {}]", "keys(…)"),
        ("{ var s = \"ab\"; s[0] = \"c\"; s }", "made anew"),
        ("{ var s = \"a\"; while true { s = replace(s, \"a\", \"aaaaaaaaa\") }; s }", "limit"),
    ] {
        assert_refused(&Folder::with(format!("print({line})")), &[words]);
    }
}

#[test]
fn a_transformed_shape_is_equal_only_to_itself() {
    holds(
        "let ball = sphere {}
        let moved = ball.translate([1, 0, 0])
        assert(moved == moved && moved != ball && ball != moved && moved != ball.scale(2))",
    );
}
