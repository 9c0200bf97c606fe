"""Writes host/build/layout.txt: the functions that a session and a hub call, in the order of their first calls."""

import re
import subprocess
from array import array
from pathlib import Path

import github
from harness import ROOT, Agent, Home, load, test_guest, wait_until

LAYOUT = ROOT / "host/build/layout.txt"


def functions(binary: Path) -> dict[int, str]:
    """By address, without any suffix such as `.123` or `.part.0`."""
    symbols = subprocess.run(["nm", binary], check=True, capture_output=True, text=True).stdout
    found = re.findall(r"^(\w+) [tT] (\S+?17h[0-9a-f]{16}E|[^.\s]+)", symbols, re.MULTILINE)
    if not found:
        raise SystemExit(f"{binary} has no symbols")
    return {int(address, 16): name for address, name in found}


def converse(home: Home, name: str) -> Agent:
    agent = home.session("--name", name, on_event=lambda *_: None)
    home.wait_until_ready()
    event = home.post(path=f"/?topic={name}")
    wait_until(lambda: agent.lines)
    agent.send("tools/list", {}, id=1)
    agent.answers.get(timeout=60)
    agent.call("ack", event_ids=[event])
    agent.call("reply", chat_id=f"c{event}", text="done")
    return agent


def trace(home: Home, addresses: list[int]) -> None:
    """From now on, each process logs its first calls."""
    tracer = home.folder / "first_calls.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", tracer, ROOT / "tests/bench/first_calls.c"], check=True)
    (home.folder / "functions").write_bytes(array("Q", addresses))
    home.env["LD_PRELOAD"] = str(tracer)


def run(binary: Path) -> None:
    names = functions(binary)
    with Home(binary, github.SOURCE, confirm=True) as home:
        # As usual: a project under git, secrets in their file, guests that are compiled, and a hub before this one.
        subprocess.run("git init -q && git remote add origin host:acme/app", shell=True, cwd=home.folder, check=True)
        (home.folder / "secrets.env").write_text("UNUSED=a-secret-that-no-source-has\n")
        home.put_guest("filter", test_guest("label"))
        earlier = home.session().count_events()
        home.wait_until_ready()
        wait_until(lambda: home.status()["sessions"])
        earlier.process.kill()
        earlier.process.wait()

        trace(home, list(names))
        hub, link = converse(home, "hub"), converse(home, "link")
        load(home, 1)
        load(home, 1, *github.delivery())
        logs = [(home.folder / f"calls-{agent.process.pid}").read_bytes() for agent in [link, hub]]
    called = dict.fromkeys(names[address] for address in array("Q", b"".join(logs)))
    LAYOUT.write_text("".join(f"{name}\n" for name in called))
    print(f"Wrote {len(called):,} names to {LAYOUT.relative_to(ROOT)}.")
