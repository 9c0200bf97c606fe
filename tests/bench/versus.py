"""Sluice beside rival/channel.js, without a store ("plain") and with one ("stored")."""

import shutil
import socket
import subprocess
import time
from pathlib import Path
from statistics import median

import github
from harness import ROOT, SECRET, TARGET, TEXT, TOKEN, Agent, Home, heading, load, megabytes, row, timed, wait_until

ROUNDS = 5
SECONDS = 3
# Each figure, and the rival that it is held against.
FIGURES = {
    "Start-up, ms": "plain",
    "Idle memory, MB": "plain",
    "A second session's memory, MB": "plain",
    "Idle memory that is not mapped files, MB": "plain",
    "The same of a second session, MB": "plain",
    "Latency of one event, µs": "stored",
    "Text events a second": "stored",
    "Signed GitHub events a second": "stored",
    "Refusals a second": "plain",
    "CPU in 3 idle seconds, ms": "plain",
}


def cpu_ms(pid: int) -> float:
    return sum(int(task.read_text().split()[0]) for task in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e6


def latency_us(home: Home, agent: Agent) -> float:
    """From sending a request to the agent reading its event."""
    head = f"POST / HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {SECRET}\r\nContent-Length: {len(TEXT)}"
    request, times = f"{head}\r\n\r\n".encode() + TEXT, []
    with socket.create_connection(("127.0.0.1", home.port)) as sender:

        def one_way() -> None:
            sender.sendall(request)
            agent.socket.recv(1 << 16)

        for _ in range(300):
            times.append(timed(one_way))
            sender.recv(1 << 16)
    return median(times) * 1e3


def delivered_rate(home: Home, agent: Agent, path: str, body: bytes, headers: dict[str, str]) -> float:
    before = agent.lines
    accepted, refused = load(home, SECONDS, path, body, headers)
    in_time = agent.lines - before
    if refused:
        raise RuntimeError(f"{refused} requests were refused")
    wait_until(lambda: agent.lines - before >= accepted)
    return in_time / SECONDS


def measure(binary: Path, rival: Path, kind: str) -> list[float]:
    with Home(binary, github.SOURCE) as home:
        bun = [rival / "node_modules/.bin/bun", rival / "channel.js", home.port]
        command = {"plain": bun, "stored": [*bun, "journal.db"], "sluice": [binary, "mcp", "--topic", "*"]}[kind]
        starts = []
        for _ in range(6):
            agent = Agent(home, command)
            starts.append(agent.start_ms)
            home.wait_until_ready() if kind == "sluice" else wait_until(home.is_listening)
            if len(starts) < 6:
                agent.process.kill()
                agent.process.wait()
        latency = latency_us(home, agent)
        time.sleep(1)
        idle_cpu = -cpu_ms(agent.process.pid)
        time.sleep(SECONDS)
        idle_cpu += cpu_ms(agent.process.pid)
        memory = second_memory = megabytes(agent.process.pid)
        private = second_private = megabytes(agent.process.pid, "RssAnon")
        if kind == "sluice":
            second = home.session()
            wait_until(lambda: len(home.status()["sessions"]) == 2)
            second_memory = megabytes(second.process.pid)
            second_private = megabytes(second.process.pid, "RssAnon")
            second.process.kill()
            wait_until(lambda: len(home.status()["sessions"]) == 1)

        agent.count_events()
        text = delivered_rate(home, agent, "/", TEXT, TOKEN)
        signed = delivered_rate(home, agent, *github.delivery())
        accepted, refused = load(home, SECONDS, headers={"Authorization": "Bearer " + SECRET[::-1]})
        if accepted:
            raise RuntimeError("a wrong token was accepted")
        return [
            median(starts[1:]),
            memory,
            second_memory,
            private,
            second_private,
            latency,
            text,
            signed,
            refused / SECONDS,
            idle_cpu,
        ]


def run(binary: Path) -> None:
    rival = Path(shutil.copytree(ROOT / "tests/bench/rival", TARGET / "bench/rival", dirs_exist_ok=True))
    subprocess.run(["npm", "install", "--silent"], cwd=rival, check=True)
    kinds = ["plain", "stored", "sluice"]
    rounds = [{kind: measure(binary, rival, kind) for kind in kinds} for _ in range(ROUNDS)]
    heading("", "Bun, plain", "Bun, stored", "Sluice", "Sluice is")
    for index, (figure, against) in enumerate(FIGURES.items()):
        medians = [median(each[kind][index] for each in rounds) for kind in kinds]
        ratio = median(each["sluice"][index] / max(each[against][index], 1e-9) for each in rounds)
        row(figure, *medians, f"{ratio:.2f} of {against}")
