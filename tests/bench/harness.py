"""A temporary home, a scripted agent, and a sender."""

import http.client
import json
import os
import queue
import re
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
SECRET = "bench-5d1c0e97a3b24f68"
TOKEN = {"Authorization": f"Bearer {SECRET}"}
TEXT = b"deploy 4711 failed at step migrate: https://ci.example.com/jobs/4711"


def wait_until(condition: Callable[[], object], patience: float = 120) -> None:
    deadline = time.monotonic() + patience
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {patience} s for {condition}")
        time.sleep(0.002)


def timed(work: Callable[[], object]) -> float:
    """In milliseconds."""
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1e3


def megabytes(pid: int, kind: str = "VmRSS") -> float:
    return int(re.findall(rf"{kind}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def heading(*cells: str) -> None:
    row(*cells)
    print("|" + "-|" * len(cells))


def row(*cells: object) -> None:
    shown = (f"{cell:,.{0 if cell >= 100 else 1}f}" if isinstance(cell, float) else cell for cell in cells)
    print("|", " | ".join(map(str, shown)), "|", flush=True)


@cache
def test_guest(name: str) -> bytes:
    build = f"cargo build -q --profile guest --target wasm32-wasip2 -p test-guests --example {name}"
    subprocess.run(build.split(), cwd=ROOT, check=True)
    return (TARGET / f"wasm32-wasip2/guest/examples/{name}.wasm").read_bytes()


class Home(ExitStack):
    """Its source `local` takes SECRET as a token. Budgets are lifted; all else is as by default."""

    def __init__(
        self, binary: Path, settings: str = "", *, filters: Sequence[str] = ("redact",), confirm: bool = False
    ) -> None:
        super().__init__()
        self.binary = binary
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="sluice-bench-")))
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port: int = free.getsockname()[1]
        self.env = {**os.environ, "SLUICE_HOME": str(self.folder), "SECRET": SECRET}
        (self.folder / "guests").mkdir()
        (self.folder / "sluice.toml").write_text(f"""
            listen = "127.0.0.1:{self.port}"
            delivery = {{ events_per_minute = 0, bytes_per_hour = 0, confirm = {json.dumps(confirm)} }}
            [sources.local]
            path = "/"
            auth = "token"
            tokens = {{ dev = "SECRET" }}
            approvers = ["dev"]
            filters = {json.dumps(filters)}
            {settings}""")

    def start(self, command: Sequence[object], **streams: Any) -> subprocess.Popen[bytes]:
        options = {"env": self.env, "cwd": self.folder, "stderr": subprocess.DEVNULL, **streams}
        process = self.enter_context(subprocess.Popen(list(map(str, command)), **options))
        self.callback(process.kill)
        return process

    def run(self, *arguments: str) -> str:
        command = [str(self.binary), *arguments]
        return subprocess.check_output(command, env=self.env, cwd=self.folder, stderr=subprocess.DEVNULL, text=True)

    def status(self) -> Any:
        return json.loads(self.run("status", "--json"))

    def put_guest(self, name: str, wasm: bytes) -> None:
        (self.folder / "draft").write_bytes(wasm)
        (self.folder / "draft").rename(self.folder / f"guests/{name}.wasm")

    def is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def wait_until_ready(self) -> None:
        wait_until(self.is_listening)
        wait_until(lambda: all(guest["state"] == "ready" for guest in self.status()["guests"]))

    def serve(self) -> subprocess.Popen[bytes]:
        server = self.start([self.binary, "serve"])
        self.wait_until_ready()
        return server

    def session(self, *options: str, on_event: Callable[["Agent", Any], None] | None = None) -> "Agent":
        return Agent(self, [self.binary, "mcp", *options], on_event)

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def post(self, body: bytes = TEXT, path: str = "/") -> str:
        """Returns the event's id."""
        connection = self.connect()
        connection.request("POST", path, body, TOKEN)
        response = connection.getresponse()
        connection.close()
        if response.status != 200:
            raise RuntimeError(f"{path} answered {response.status}")
        return response.headers["Sluice-Event"]


class Agent:
    """Shakes hands with an MCP server. Events are only counted, unless there is an `on_event`."""

    def __init__(
        self, home: Home, command: Sequence[object], on_event: Callable[["Agent", Any], None] | None = None
    ) -> None:
        began = time.perf_counter()
        self.socket, theirs = socket.socketpair()
        with theirs:
            self.process = home.start(command, stdin=theirs, stdout=theirs)
        self.lines = 0
        self.answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        client = {"name": "bench", "version": "1"}
        self.send("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}, id=0)
        if b'"result"' not in self.socket.recv(1 << 16):
            raise RuntimeError(f"{command} did not shake hands")
        self.start_ms = (time.perf_counter() - began) * 1e3
        self.send("notifications/initialized", {})
        self.reader = threading.Thread(target=self._read, args=[on_event], daemon=True)
        if on_event:
            self.reader.start()

    def send(self, method: str, params: object, **more: object) -> None:
        self.socket.sendall(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode() + b"\n")

    def begin_call(self, tool: str, **arguments: object) -> None:
        self.send("tools/call", {"name": tool, "arguments": arguments}, id=time.monotonic_ns() % 2**53)

    def call(self, tool: str, **arguments: object) -> str:
        self.begin_call(tool, **arguments)
        result = self.answers.get(timeout=60)["result"]
        if result.get("isError"):
            raise RuntimeError(result)
        return str(result["content"][0]["text"])

    def count_events(self) -> "Agent":
        self.reader.start()
        return self

    def _read(self, on_event: Callable[["Agent", Any], None] | None) -> None:
        with self.socket, suppress(ConnectionError):
            if not on_event:
                while chunk := self.socket.recv(1 << 20):
                    self.lines += chunk.count(b"\n")
                return
            # A killed server may leave half a line.
            for message in (json.loads(line) for line in self.socket.makefile("rb") if line.endswith(b"\n")):
                if "id" in message:
                    self.answers.put(message)
                elif message["method"].endswith("/channel"):
                    self.lines += 1
                    on_event(self, message["params"])


def load(
    home: Home, seconds: int, path: str = "/", body: bytes = TEXT, headers: dict[str, str] = TOKEN
) -> tuple[int, int]:
    """Posts on 64 connections. Returns how many requests were accepted, and how many were refused."""
    (home.folder / "body").write_bytes(body)
    options = [f"-H{name}: {value}" for name, value in headers.items()]
    command = ["wrk", "-t1", "-c64", f"-d{seconds}s", "-s", str(ROOT / "tests/bench/post.lua"), *options]
    command.append(f"http://127.0.0.1:{home.port}{path}")
    report = subprocess.run(command, cwd=home.folder, check=True, capture_output=True, text=True).stdout
    answered, refused = map(int, report.split()[-2:])
    return answered - refused, refused
