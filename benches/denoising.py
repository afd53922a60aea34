"""How much error the denoiser takes away."""

from collections.abc import Iterator
from pathlib import Path

from measure import HERE, render


def denoise() -> Iterator[str]:
    def levels(*options: object) -> bytes:
        render(HERE.parent / "examples/cornell.rts", "--size", "400x400", *options, runs=1)
        return Path("out.ppm").read_bytes()[-400 * 400 * 3 :]

    truth = levels("--samples", 1024, "--seed", 1)
    for options in (["--samples", 16], ["--samples", 128], ["--samples", 16, "--denoise"]):
        squares = sum((a - b) ** 2 for a, b in zip(levels(*options), truth, strict=True))
        yield f"{' '.join(map(str, options))}: {(squares / len(truth)) ** 0.5:.2f} levels, root mean square"
