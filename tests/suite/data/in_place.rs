//! What nothing else holds is changed without a copy, and what something else holds never changes.

use super::holds;
use crate::support::{Folder, shown};
use rts::language::eval::Options;
use rts::language::value::Limits;
use rts::tracer::math::random::Sequence;

/// A copy is counted in steps by its length, so a budget that is linear in the turns shows that there is none.
#[test]
fn each_way_of_growing_takes_steps_in_proportion() {
    const TURNS: u64 = 20_000;
    for turn in [
        "a = [..a, i]",
        "a = [..a, len(a), if i > 0 { a[-1] } else { 0 }]",
        "a = [..a, sphere {}]; a = push(a, sphere {})",
        "a = push(a, len(a))",
        "a = a.push(i)",
        "a = if i % 2 == 0 { push(push(a, i), i) } else { a }",
        "let longer = [..a, i]; a = longer",
        "a = [..a, i, i]; a = a[0..-1]",
        "a = pop([..a, i, i])",
        "b[i % 2] = [..b[i % 2], i]",
        "b[len(b) - 1] = push(b[-1], i)",
        "b[0] = [..b[0], i, i]; b[0] = b[0][..-1]",
        "s += \"one more piece, which is fairly long\"",
        "s = s + \"구 more piece, which is fairly long\"; s = s[0..-1]; assert(s[i] != \"\")",
        "r.name += \"one more piece, which is fairly long\"",
        "r[i] = i",
        "r[[i, \"x\"]] = get(r, i, 0) + 1",
        "r[i % 2] = [..get(r, i % 2, []), i]",
        "r.list = [..r.list, i]",
        "r = step(r, i)",
    ] {
        let text = format!(
            "fn push(list, x) {{ [..list, x] }}\nfn pop(list) {{ return list[0..-1] }}
fn step(state, i) {{ var state = state; state[i] = i; state.list = push(state.list, i); state }}
var a = []\nvar b = [[], []]\nvar s = \"\"\nvar r = record {{ list: [], name: \"\" }}
for i in 0..{TURNS} {{ {turn} }}\nassert(len(a) + len(b[0]) + len(b[1]) + len(s) + len(r) + len(r.list) + len(r.name) + len(flatten([get(r, 0, [])])) > {})\nsphere {{}}",
            TURNS / 2
        );
        let limits = Limits { steps: 400 * TURNS, ..Limits::default() };
        let evaluation = Folder::with(text).evaluate(&Options { limits, ..Options::default() });
        assert!(evaluation.scene.is_some(), "{turn}\n{}", shown(&evaluation));
    }
}

/// A statement on the lists `v0` to `v2`, which a model runs too.
enum Step {
    /// To one, from one, in one of several spellings.
    Push(usize, usize, usize),
    Pop(usize, usize),
    Copy(usize, usize),
    Reset(usize),
    Change(usize),
    /// Keeps one by way of a closure, runs some steps, and gives it back.
    Capture(usize, Vec<Step>),
    Note(usize),
    IfOdd(usize, Vec<Step>, Vec<Step>),
    Twice(Vec<Step>),
    Break,
    Continue,
}

fn steps(random: &mut Sequence, depth: u32, is_in_loop: bool) -> Vec<Step> {
    let step = |random: &mut Sequence| {
        let [kind, to, from, spelling] =
            [if depth > 0 { 13.0 } else { 9.0 }, 3.0, 3.0, 3.0].map(|count| (random.draw() * count) as usize);
        match kind {
            0..3 => Step::Push(to, from, spelling),
            3 => Step::Pop(to, from),
            4 => Step::Copy(to, from),
            5 => Step::Reset(to),
            6 => Step::Change(to),
            8 if is_in_loop => [Step::Break, Step::Continue].into_iter().nth(to % 2).unwrap(),
            7 | 8 => Step::Note(from),
            9 => Step::Capture(to, steps(random, depth - 1, false)),
            10 | 11 => Step::IfOdd(from, steps(random, depth - 1, is_in_loop), steps(random, depth - 1, is_in_loop)),
            _ => Step::Twice(steps(random, depth - 1, true)),
        }
    };
    (0..1 + (random.draw() * 5.0) as usize).map(|_| step(random)).collect()
}

fn written(steps: &[Step]) -> String {
    let line = |step: &Step| match step {
        Step::Push(to, from, 0) => format!("v{to} = [..v{from}, len(v{from})]"),
        Step::Push(to, from, 1) => format!("v{to} = push(v{from}, len(v{from}))"),
        Step::Push(to, from, _) => format!("v{to} = [[..v{from}, len(v{from})] for i in 0..2][1]"),
        Step::Pop(to, from) => format!("v{to} = v{from}[0..-1]"),
        Step::Copy(to, from) => format!("v{to} = v{from}"),
        Step::Reset(to) => format!("v{to} = [7]"),
        Step::Change(to) => format!("if len(v{to}) > 0 {{ v{to}[0] += 1 }}"),
        Step::Capture(to, inner) => format!("if true {{ let kept = || v{to}\n{}v{to} = kept() }}", written(inner)),
        Step::Note(from) => format!("notes = [..notes, v{from}]"),
        Step::IfOdd(of, yes, no) => format!("if len(v{of}) % 2 == 1 {{\n{}}} else {{\n{}}}", written(yes), written(no)),
        Step::Twice(inner) => format!("for i in 0..2 {{\n{}}}", written(inner)),
        Step::Break => "break".into(),
        Step::Continue => "continue".into(),
    };
    steps.iter().map(|step| line(step) + "\n").collect()
}

/// Gives the `break` or `continue` that it ends in.
fn run<'s>(steps: &'s [Step], lists: &mut [Vec<usize>; 3], notes: &mut Vec<Vec<usize>>) -> Result<(), &'s Step> {
    for step in steps {
        match step {
            Step::Push(to, from, _) => lists[*to] = [&lists[*from][..], &[lists[*from].len()]].concat(),
            Step::Pop(to, from) => lists[*to] = lists[*from][..lists[*from].len().saturating_sub(1)].to_vec(),
            Step::Copy(to, from) => lists[*to] = lists[*from].clone(),
            Step::Reset(to) => lists[*to] = vec![7],
            Step::Change(to) => lists[*to].iter_mut().take(1).for_each(|first| *first += 1),
            Step::Capture(to, inner) => {
                let kept = lists[*to].clone();
                run(inner, lists, notes)?;
                lists[*to] = kept;
            }
            Step::Note(from) => notes.push(lists[*from].clone()),
            Step::IfOdd(of, yes, no) => run(if lists[*of].len() % 2 == 1 { yes } else { no }, lists, notes)?,
            Step::Twice(inner) => _ = (0..2).find(|_| matches!(run(inner, lists, notes), Err(Step::Break))),
            Step::Break | Step::Continue => return Err(step),
        }
    }
    Ok(())
}

#[test]
fn random_scripts_give_what_copying_every_list_would() {
    let mut random = Sequence(11);
    let mut script = String::from("fn push(list, x) { [..list, x] }\n");
    for case in 0..400 {
        let steps = steps(&mut random, 3, false);
        let (mut lists, mut notes) = ([vec![], vec![1], vec![1, 2, 3, 4]], Vec::new());
        assert!(run(&steps, &mut lists, &mut notes).is_ok());
        script += &format!(
            "fn case{case}() {{\nvar [v0, v1, v2, notes] = [[], [1], [1, 2, 3, 4], []]\n{}return [v0, notes, 0, 0]\n}}
assert(case{case}() == [{:?}, {notes:?}, 0, 0])\n",
            written(&steps),
            lists[0]
        );
    }
    holds(&script);
}

#[test]
fn an_inner_function_and_a_compiled_branch_still_find_a_list() {
    holds(
        "fn outer(list) { fn inner() { len(list) }; fn twice() { 2 * inner() }; let more = [..list, 1]; twice() + len(more) }
assert(outer([1, 2]) == 7)
fn paint(hit) { var v = [0, 1]; if hit.uv.x > 0.5 { let w = [..v, 1]; v = w[1..] }; v[0] }
box { color: paint }
var drawn = [[], []]\nfn draw(list) { [..list, random()] }\ndrawn[floor(random(0, 2))] = draw([])\nassert(len(flatten(drawn)) == 1)",
    );
}
