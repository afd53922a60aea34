"""Runs programs, and measures their time and memory."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
SCENES = HERE / "scenes"
RTS = Path(os.environ.get("RTS", HERE.parent / "target/release/rts")).resolve()


@dataclass(order=True)
class Cost:
    seconds: float
    processor_seconds: float
    megabytes: float
    said: str

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.megabytes:.0f} MB"


def once(*command: object, status: int = 0) -> Cost:
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        child = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=log)
        _, ended, used = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(ended)
        log.seek(0)
        said = log.read().decode(errors="replace")
    if child.returncode != status:
        sys.exit(f"{command} ended with {child.returncode}:\n{said[-1500:]}")
    return Cost(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1000, said)


def best(*command: object, runs: int = 3) -> Cost:
    return min(once(*command) for _ in range(runs))


def render(scene: Path | str, *options: object, runs: int = 3, output: str = "out.ppm") -> Cost:
    return best(RTS, "render", scene, "-o", output, *options, runs=runs)


def written(name: str, text: str) -> Path:
    path = Path(name)
    path.write_text(text, encoding="utf-8")
    return path
