"""What a runaway costs before it is refused, and how the cost of a scene grows with its size."""

import random
from collections.abc import Iterator
from pathlib import Path

from measure import RTS, once, render, written

RUNAWAYS = {
    "empty loop": "while true {}",
    "arithmetic": "var x = 0\nwhile true { x = sin(x) + pow(1.5, cos(x)) }",
    "branching calls": "fn f(n) { if n == 0 { 1 } else { f(n - 1) + f(n - 1) } }\nprint(f(90))",
    "recursion": "fn f(n) { f(n + 1) }\nf(0)",
    "spheres": "while true { sphere {} }",
    "moved quads": "while true { quad { corners: [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], "
    "material: phong {} }.rotate_y(5deg) }",
    "groups": "fn row() { for i in 0..1000 { sphere {} } }\nwhile true { row() }",
    "doubled group": "var pile = sphere {}\nwhile true { pile = group { pile, pile } }",
    "lights": "while true { light { position: [0, 1, 0] } }",
    "growing list": "var all = []\nwhile true { all = [..all, sphere {}] }",
    "copied list": "var all = []\nwhile true { all = [1, ..all] }",
    "nested list": "var all = []\nwhile true { all = [all] }",
    "list arithmetic": "var all = linspace(0, 1, 1000000)\nwhile true { all = sin(all) }",
    "vector arithmetic": "var all = [[i, 0, 0] for i in 0..100000]\nwhile true { all = all * 1 }",
    "sums": "let all = linspace(0, 1, 100000)\nwhile true { let total = sum(all) }",
    "maxima": "let all = linspace(0, 1, 100000)\nwhile true { let most = max(all) }",
    "dot products": "let all = linspace(0, 1, 100000)\nwhile true { let size = dot(all, all) }",
    "comparisons": "let a = [..0..100000]\nlet b = [..0..100000]\nwhile a == b {}",
    "angles": "var a = 0deg\nwhile true { a = (a + 1deg) % 360deg }",
    "closures": "var all = []\nwhile true { let big = linspace(0, 1, 100000); all = [..all, |i| big[i]] }",
    "growing string": 'var text = ""\nwhile true { text += "a" }',
    "numbers as text": "while true { let text = str([0.1, 0.2, 0.3] / 7) }",
    "printing": "while true { print(1) }",
    "warnings": "while true { let paint = matte { color: [255, 128, 0] } }",
    "pixels": "image { width: 60000, height: 60000 }",
}
# The start, a piece that is repeated for 50 MB, and the end.
HUGE_FILES = {
    "brackets": ("", "[" * 1000, ""),
    "operators": ("1", "+1" * 500, ""),
    "stray characters": ("", "@" * 1000, ""),
    "mistakes": ("", "sphere {{ radius 1 }}\n", ""),
    "mistakes late in a group": ("group {\n", "sphere {{ center: {point} }}\n", "sphere { radius 1 }\n" * 60 + "}"),
}


def runaways() -> Iterator[str]:
    for name, text in RUNAWAYS.items():
        yield f"{name}: {once(RTS, 'check', written('runaway.rts', text), status=1)}"
    for name, form in HUGE_FILES.items():
        yield f"50 MB of {name}: {once(RTS, 'check', generated(50, *form), status=1)}"


def generated(megabytes: float, head: str, line: str, tail: str) -> Path:
    """A scene as a program would write it: `line` over and over, with a new point and number each time."""
    chance, path = random.Random(1), Path("generated.rts")
    with path.open("w", encoding="utf-8") as file:
        size, count = file.write(head), 0
        while size < megabytes * 1e6:
            point = ", ".join(f"{chance.uniform(-50, 50):.4f}" for _ in range(3))
            size += file.write(line.format(point=f"[{point}]", n=count))
            count += 1
        file.write(tail)
    return path


def scaling() -> Iterator[str]:
    ball = "sphere {{ center: {point}, radius: 0.2, color: #e04830 }}\n"
    forms = {
        "statements": ("", ball, ""),
        "one group": ("group {\n", ball, "}"),
        "one list": ("let points = [", "{point}, ", "]\nfor p in points { sphere { center: p, radius: 0.2 } }"),
        "names": ("", "let p{n} = {point}\nsphere {{ center: p{n}, radius: 0.2 }}\n", ""),
    }
    for name, form in forms.items():
        costs = (f"{size} MB in {once(RTS, 'check', generated(size, *form))}" for size in (0.5, 5, 50))
        yield f"{name}: {'; '.join(costs)}"


def large() -> Iterator[str]:
    many = "for i in 0..10_000_000 { sphere { center: random([-50, -50, -50], 50), radius: 0.05 } }"
    yield f"ten million spheres: {render(written('many.rts', many), runs=1)}"
    yield f"8K picture: {render(written('wide.rts', 'sphere {}; plane {}'), '--size', '7680x4320', runs=1)}"
