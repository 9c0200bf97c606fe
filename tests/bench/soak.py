"""Ten minutes of mixed load, while guests are swapped and sessions come and go.

For the first four the hub is killed again and again. Then one hub lives on, to show any growth.
"""

import http.client
import itertools
import os
import random
import re
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from harness import TOKEN, Agent, Home, heading, megabytes, row, test_guest, wait_until

MINUTES = 10
KILLING_MINUTES = 4
SENDERS = 4
SESSIONS = 4


class Soak:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.accepted: set[str] = set()
        self.heard: set[str] = set()
        self.agents = [self.join() for _ in range(SESSIONS)]
        self.is_over = threading.Event()
        self.kills = 0

    def join(self) -> Agent:
        return self.home.session("--topic", "jobs-*", on_event=self.on_event)

    def on_event(self, agent: Agent, event: Any) -> None:
        meta = event["meta"]
        self.heard.update(re.findall(r"^note (\S+)", event["content"]))
        with suppress(ConnectionError):
            if "confirm" in meta:
                agent.begin_call("ack", event_ids=[meta["event_id"]])
            elif meta.get("event_id", "").endswith("00"):
                agent.begin_call("reply", chat_id=meta["chat_id"], text="seen")

    def send(self, seed: int) -> None:
        """As a webhook's sender does: the same delivery again, until it is accepted."""
        chance, connection = random.Random(seed), self.home.connect()
        for number in itertools.takewhile(lambda _: not self.is_over.wait(0.005), itertools.count()):
            name = f"{seed}-{number}"
            path = chance.choice(["/", f"/?topic=jobs-{chance.randrange(50)}", f"/?chat=c-{chance.randrange(20)}"])
            body = (
                f"note {name} "
                + ("boom " if number % 100 == 0 else "")
                + chance.randbytes(chance.choices([20, 2000, 100_000], [900, 99, 1])[0]).hex()
            )
            while name not in self.accepted:
                try:
                    headers = TOKEN | {"Idempotency-Key": name} if chance.random() > 0.1 else {}
                    connection.request("POST", path, body, headers)
                    response = connection.getresponse()
                    response.read()
                    if response.status == 200:
                        self.accepted.add(name)
                except (OSError, http.client.HTTPException):
                    connection.close()
                    time.sleep(0.05)

    def hub(self) -> int:
        wait_until(self.home.is_listening)
        return int(self.home.status()["hub"]["pid"])

    def disturb(self, chance: random.Random, kills_hub: bool) -> None:
        self.home.put_guest("filter", test_guest(chance.choice(["quiet", "label", "label", "trap"])))
        hub = self.hub()
        leaving = chance.choice([agent for agent in self.agents if agent.process.pid != hub])
        if kills_hub:
            leaving = next(agent for agent in self.agents if agent.process.pid == hub)
            self.kills += 1
        leaving.process.send_signal(signal.SIGKILL if kills_hub else chance.choice([signal.SIGINT, signal.SIGKILL]))
        leaving.process.wait()
        self.agents.remove(leaving)
        wait_until(self.home.is_listening)
        self.agents.append(self.join())


def run(binary: Path) -> None:
    chance = random.Random(1)
    with Home(binary, confirm=True) as home:
        for name in ["trap", "label", "quiet"]:
            home.put_guest("filter", test_guest(name))
        soak = Soak(home)
        home.wait_until_ready()
        senders = [threading.Thread(target=soak.send, args=[seed], daemon=True) for seed in range(SENDERS)]
        for sender in senders:
            sender.start()

        heading("Minute", "Hubs killed", "Accepted", "The hub, MB", "Not mapped files, MB", "Its descriptors")
        began = time.monotonic()
        for minute in range(1, MINUTES + 1):
            while time.monotonic() < began + minute * 60:
                soak.disturb(chance, kills_hub=minute <= KILLING_MINUTES and chance.random() < 0.3)
                time.sleep(2)
            hub = soak.hub()
            sizes = megabytes(hub), megabytes(hub, "RssAnon"), len(os.listdir(f"/proc/{hub}/fd"))
            row(minute, soak.kills, f"{len(soak.accepted):,}", *sizes)

        soak.is_over.set()
        for sender in senders:
            sender.join()
        home.put_guest("filter", test_guest("quiet"))
        with suppress(TimeoutError):
            wait_until(lambda: soak.accepted <= soak.heard, 60)
        lost = soak.accepted - soak.heard
        print(f"\nAccepted {len(soak.accepted):,}; lost {len(lost)}.")
        if lost:
            raise SystemExit(f"lost, for example: {sorted(lost)[:5]}; the queue: {home.status()['queue']}")
