"""From a save to a picture, and what a watch costs meanwhile."""

import json
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from measure import RTS, written
from websockets.sync.client import connect


def ten_spheres(turn: int, size: str = "") -> str:
    return f"""{size}
plane {{}}
light {{ position: [-6, 9, 6] }}
for i in 0..10 {{
    let paint = phong {{ diffuse: hsv(i * 36deg, 0.7, 0.9), specular: 0.5, reflect: 0.1 }}
    sphere {{ center: [2, 0.5, 0], radius: 0.5, material: paint }}.rotate_y(i * 36deg + {turn}deg)
}}"""


def states_at(address: str) -> Iterator[dict[str, Any]]:
    """What a page is told, each with the number of pictures that it has had."""
    pictures = 0
    with connect(address.replace("http", "ws", 1) + "feed", proxy=None, max_size=None) as socket:
        for message in socket:
            if isinstance(message, bytes):
                pictures += 1
            else:
                socket.send(json.dumps("drawn"))
                yield {**json.loads(message)["state"], "pictures": pictures}


class Watch:
    """`rts watch` on one script, with a page that is open."""

    def __init__(self, child: "subprocess.Popen[str]") -> None:
        assert child.stderr
        self.pid = child.pid
        self.states = states_at(child.stderr.readline().split()[-1])
        self.last = next(state for state in self.states if "wrote" in state["status"])

    def save(self, text: str) -> tuple[float, float]:
        """The milliseconds until the page has a coarse picture, and until the file is written."""
        before, start = self.last["pictures"], time.perf_counter()
        written("live.rts", text)
        self.last = next(state for state in self.states if state["pictures"] > before)
        coarse = time.perf_counter() - start
        while self.last["isBusy"]:
            self.last = next(self.states)
        return coarse * 1000, (time.perf_counter() - start) * 1000

    def timed(self, script: Callable[[int], str]) -> str:
        coarse, finished = map(median, zip(*(self.save(script(turn)) for turn in range(1, 22)), strict=True))
        return f"median of 21 saves: coarse after {coarse:.0f} ms, written after {finished:.0f} ms"


@contextmanager
def watching(text: str) -> Iterator[Watch]:
    written("live.rts", text)
    command = [str(RTS), "watch", "live.rts", "--serve", "--port", "0", "--quiet"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as child:
        try:
            yield Watch(child)
        finally:
            child.terminate()


def watch() -> Iterator[str]:
    with watching(ten_spheres(0)) as live:

        def megabytes() -> float:
            return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{live.pid}/status").read_text())[0]) / 1000

        def ticks() -> int:
            return sum(map(int, Path(f"/proc/{live.pid}/stat").read_text().split()[13:15]))

        yield f"ten spheres, {live.timed(ten_spheres)}"
        memory = []
        for turn in range(1100):
            live.save(ten_spheres(turn, "image { width: 80, height: 60 }"))
            memory.append(megabytes())
        yield f"memory: {memory[100]:.0f} MB, and {memory[-1]:.0f} MB a thousand saves later"
        before = ticks()
        time.sleep(3)
        yield f"idle for 3 s: {ticks() - before} clock ticks"
