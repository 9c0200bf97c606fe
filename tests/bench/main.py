"""Measures a release build. Each part prints a Markdown table for docs/performance.md."""

import argparse
import subprocess
from pathlib import Path

import fleet
import guests
import layout
import scale
import soak
import versus
from harness import ROOT, TARGET

PARTS = {"versus": versus.run, "scale": scale.run, "guests": guests.run, "fleet": fleet.run, "soak": soak.run}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sluice", type=Path, help="the binary [default: build one]")
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)} [default: all], or layout")
    options = parser.parse_args()
    if unknown := set(options.parts) - {*PARTS, "layout"}:
        parser.error(f"there is no part {unknown.pop()}")
    if not options.sluice:
        build = "cargo rustc --release -p sluice-host --bin sluice -- -Cstrip=none"
        subprocess.run(build.split(), cwd=ROOT, check=True)
    binary = (options.sluice or TARGET / "release/sluice").resolve()
    for part in options.parts or PARTS:
        print(f"\n## {part}\n", flush=True)
        (PARTS | {"layout": layout.run})[part](binary)


main()
