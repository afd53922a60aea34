"""What splitting a render into shards costs, and how even the shares are."""

import sys
from collections.abc import Iterator
from pathlib import Path

from measure import HERE, RTS, once

COUNT = 8
JOBS = [
    ("cornell", "png", ["--size", "800x800", "--samples", "48"]),
    ("pendulums", "apng", ["--frames", "all"]),
]


def shards() -> Iterator[str]:
    for name, extension, options in JOBS:
        render = [RTS, "render", HERE.parent / f"examples/{name}.rts", *options]
        whole = once(*render, "-o", f"whole.{extension}").processor_seconds
        parts = [Path(f"{which}.part") for which in range(1, COUNT + 1)]
        each = [once(*render, "--shard", f"{part.stem}/{COUNT}", "-o", part).processor_seconds for part in parts]
        merge = once(RTS, "merge", *parts, "-o", f"merged.{extension}")
        if Path(f"whole.{extension}").read_bytes() != Path(f"merged.{extension}").read_bytes():
            sys.exit(f"{name}: the merged bytes differ")
        megabytes = sum(part.stat().st_size for part in parts) / 1e6
        yield (
            f"{name}: {whole:.1f} processor seconds; {COUNT} shards take {sum(each) / whole:.2f} times that, "
            f"the slowest {max(each) * COUNT / sum(each):.2f} times the mean; "
            f"{megabytes:.0f} MB of parts merge in {merge}"
        )
