"""From a keystroke to the language server's reports and completions."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

from measure import RTS, written

Message = dict[str, Any]


def long_scene() -> str:
    """It has 2,000 lines."""
    part = """let paint{0} = plastic {{ color: hsv({0}deg, 0.7, 0.9), roughness: 0.3 }}
// 말 {0} 🐴
fn pawn{0}(size) {{
    cone {{ from: [0, 0, 0], to: [0, size, 0], radius: 0.4, material: paint{0} }}
    sphere {{ center: [0, size, 0], radius: 0.25, color: #ffc857 }}
}}
for i in 0..4 {{
    pawn{0}(1 + i / 4).translate([{0} % 15, 0, i + 4 * floor({0} / 15)])
}}

"""
    return "".join(part.format(index) for index in range(200))


class Editor:
    def __init__(self, server: subprocess.Popen[bytes], text: str) -> None:
        assert server.stdin and server.stdout
        self.input, self.output = server.stdin, server.stdout
        self.uri, self.version, self.line = Path("long.rts").resolve().as_uri(), 0, text.count("\n")
        self.send("initialize", {"capabilities": {}}, id=0)
        self.wait(lambda message: message.get("id") == 0)
        self.send("initialized", {})
        document = {"uri": self.uri, "languageId": "rts", "version": 0, "text": text}
        self.send("textDocument/didOpen", {"textDocument": document})

    def send(self, method: str, params: object, **more: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.input.flush()

    def wait(self, is_wanted: Callable[[Message], bool]) -> Message:
        while True:
            length = int(self.output.readline().split()[1])
            self.output.readline()
            message: Message = json.loads(self.output.read(length))
            if is_wanted(message):
                return message

    def retype(self, last_line: str) -> None:
        self.version += 1
        whole = {"start": {"line": self.line, "character": 0}, "end": {"line": self.line, "character": 999}}
        document = {"uri": self.uri, "version": self.version}
        changes = [{"range": whole, "text": last_line}]
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def report(self, last_line: str, code: str) -> None:
        def has_it(message: Message) -> bool:
            params = message.get("params", {})
            return params.get("version") == self.version and any(one["code"] == code for one in params["diagnostics"])

        self.retype(last_line)
        self.wait(has_it)

    def complete(self, last_line: str) -> None:
        self.retype(last_line)
        place = {"textDocument": {"uri": self.uri}, "position": {"line": self.line, "character": len(last_line)}}
        self.send("textDocument/completion", place, id=self.version)
        assert len(self.wait(lambda message: message.get("id") == self.version)["result"]) > 400


def timed(keystroke: Callable[[], None], before: Callable[[], None] = lambda: None, count: int = 21) -> str:
    times = []
    for _ in range(count):
        before()
        time.sleep(0.1)
        start = time.perf_counter()
        keystroke()
        times.append((time.perf_counter() - start) * 1000)
    return f"median {median(times):.0f} ms, worst {max(times):.0f} ms"


def lsp() -> Iterator[str]:
    with subprocess.Popen([RTS, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        editor = Editor(server, long_scene())
        cases: dict[str, Callable[[], None]] = {
            "a report of syntax": lambda: editor.report("sphere { radius: ", "unclosed"),
            "a report that needs a run": lambda: editor.report("sphere { radius: -1 }", "out-of-range"),
            "a warning on the built scene": lambda: editor.report("let spare = 1", "unused"),
            "completion": lambda: editor.complete("sphere { material: pa"),
            "a report of a name beside a runaway": lambda: editor.report("while true {}; spere {}", "unknown-kind"),
            "completion beside a runaway": lambda: editor.complete("while true {}; sphere { material: pa"),
        }
        for name, keystroke in cases.items():
            yield f"2,000 lines, {name}: {timed(keystroke)}"
        mended = timed(cases["a report that needs a run"], before=lambda: editor.retype("while true {}"))
        yield f"2,000 lines, a report that needs a run, from the edit that ends a runaway: {mended}"
        side = 700
        rows = (f"v {x} {x * z % 7} {z}" for x in range(side) for z in range(side))
        faces = (f"f {i} {i + 1} {i + side + 1} {i + side}" for i in range(1, side * (side - 1)) if i % side)
        written("large.obj", "\n".join([*rows, *faces]))
        editor.retype('mesh { file: "large.obj" }')
        mended = timed(cases["a report that needs a run"], count=3)
        yield f"2,000 lines, a report that needs a run, from the edit that drops a mesh while it loads: {mended}"
        editor.send("shutdown", None, id=-1)
        editor.send("exit", None)
        server.communicate()
