"""One session on the hub's own socket, beside one that reaches it through a NATS server on loopback."""

import shutil
from pathlib import Path
from statistics import median

from harness import ROOT, SECRET, TEXT, TOKEN, Agent, Home, heading, row, timed, wait_until
from versus import delivered_rate, latency_us

ROUNDS = 3


def nats_settings(role: str, user: str, port: int) -> str:
    return f'[nats]\nrole = "{role}"\nurls = ["nats://127.0.0.1:{port}"]\nuser = "{user}"\npassword = "SECRET"\n'


def measure(binary: Path, is_remote: bool) -> list[float]:
    # The laptop runs no hub, so its port is free for the server.
    with Home(binary) as laptop, Home(binary, nats_settings("hub", "hub", laptop.port) if is_remote else "") as hub:
        if is_remote:
            (laptop.folder / "sluice.toml").write_text(nats_settings("link", "alice", laptop.port))
            passwords = {f"SLUICE_{user}_PASSWORD": SECRET for user in ["HUB", "ALICE", "BOB"]}
            server = shutil.which("nats-server") or "/usr/sbin/nats-server"
            permissions = ROOT / "packaging/nats/sluice.conf"
            laptop.start([server, "-a", "127.0.0.1", "-p", laptop.port, "-c", permissions], env=passwords)
            wait_until(laptop.is_listening)
        hub.serve()
        agent: Agent = (laptop if is_remote else hub).session()
        wait_until(lambda: hub.status()["sessions"])
        latency = latency_us(hub, agent)
        rate = delivered_rate(hub, agent.count_events(), "/", TEXT, TOKEN)
        return [latency, rate, timed((laptop if is_remote else hub).status)]


def run(binary: Path) -> None:
    heading("Carrier", "Latency of one event, µs", "Events a second", "`status`, ms")
    for carrier, is_remote in [("Local socket", False), ("NATS", True)]:
        rounds = [measure(binary, is_remote) for _ in range(ROUNDS)]
        row(carrier, *(median(figures) for figures in zip(*rounds, strict=True)))
