"""One call of each language's starter in a busy hub, beside the same filter under Extism."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from statistics import median

from extism_sys import ffi, lib  # type: ignore[import-not-found]

from harness import ROOT, TARGET, TEXT, Home, heading, load, row, timed

LANGUAGES = ["rust", "c", "js", "go", "python"]
# The filter passes the first, and shortens the second.
TEXTS = [TEXT, TEXT * 150]
MAX_CHARS = 2000
# How to build the same filter for Extism. Its compilers for JavaScript and Python are in no package registry.
PLUG_INS = {
    "rust": "rustup -q target add wasm32-unknown-unknown"
    " && cargo build -q --release --target wasm32-unknown-unknown --target-dir target"
    " && cp target/wasm32-unknown-unknown/release/shorten.wasm .",
    "c": "zig cc --target=wasm32-wasi -mexec-model=reactor -O2 -g0 -o shorten.wasm shorten.c",
    "go": "GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -o shorten.wasm shorten.go",
}
WORK = TARGET / "bench"


def starter(binary: Path, language: str) -> bytes:
    project = WORK / f"starter-{language}"
    if not project.exists():
        subprocess.run(
            [binary, "guest", "new", project.name, "--lang", language], cwd=WORK, check=True, capture_output=True
        )
    build: list[Path | str] = [ROOT / ".ci/toolchains", binary, "guest", "build"]
    with Home(binary) as home:
        subprocess.run(build, cwd=project, env=home.env, check=True, capture_output=True)
    return (project / f"{project.name}.wasm").read_bytes()


def call_us(home: Home, text: bytes) -> float:
    """The median of the times that the hub logs for its latest calls."""
    load(home, 2, body=text)
    with closing(sqlite3.connect(home.folder / "state/sluice.db")) as database:
        steps = [json.loads(row)[0] for (row,) in database.execute("select steps from body order by id desc limit 999")]
    if any(step["decision"] == "failed" for step in steps):
        raise RuntimeError("the guest failed")
    return float(median(step["micros"] for step in steps))


def in_sluice(binary: Path, wasm: bytes) -> list[float]:
    figures = []
    for reuse in ["false", "true"]:
        with Home(binary, f"[guests.starter]\nreuse = {reuse}", filters=["starter"]) as home:
            home.put_guest("starter", wasm)
            agent = home.session().count_events()
            first_start = [agent.start_ms, timed(home.wait_until_ready)]
            figures += [call_us(home, text) for text in TEXTS]
    return figures + first_start


def plug_in(language: str) -> bytes:
    project = Path(shutil.copytree(ROOT / "tests/bench/extism", WORK / "extism", dirs_exist_ok=True))
    subprocess.run([ROOT / ".ci/toolchains", "sh", "-c", PLUG_INS[language]], cwd=project, check=True)
    return (project / "shorten.wasm").read_bytes()


def as_json(text: bytes) -> bytes:
    message = {"source": "local", "sender": "dev", "content": text.decode(), "topic": None, "urgent": False}
    return json.dumps({**message, "meta": []}).encode()


def in_extism(language: str) -> list[float]:
    wasm, error = plug_in(language), ffi.new("char **")
    compiled = lib.extism_compiled_plugin_new(wasm, len(wasm), ffi.NULL, 0, language == "go", error)
    kept = lib.extism_plugin_new_from_compiled(compiled, error)

    def per_call_us(text: bytes, reuse: bool) -> float:
        request = as_json(text) if language == "rust" else text

        def thousand_calls() -> None:
            for _ in range(1000):
                plugin = kept if reuse else lib.extism_plugin_new_from_compiled(compiled, error)
                failed = lib.extism_plugin_call(plugin, b"shorten", request, len(request))
                if failed or (lib.extism_plugin_output_length(plugin) > MAX_CHARS) != (len(text) > MAX_CHARS):
                    raise RuntimeError(f"the {language} plug-in failed")
                if not reuse:
                    lib.extism_plugin_free(plugin)

        return median(timed(thousand_calls) for _ in range(5))

    return [per_call_us(text, reuse) for reuse in [False, True] for text in TEXTS]


def run(binary: Path) -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    heading("", "Fresh, short", "Fresh, 10 kB", "Reused, short", "Reused, 10 kB", "First handshake, ms", "Compiled, ms")
    for language in LANGUAGES:
        row(language, *in_sluice(binary, starter(binary, language)))
        if language in PLUG_INS:
            row(f"{language}, Extism", *in_extism(language), "", "")
