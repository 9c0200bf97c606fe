"""Each feature at two sizes, one ten times the other."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from statistics import median

from console import Console
from harness import TOKEN, Home, heading, load, megabytes, row, test_guest, timed, wait_until

Figures = Iterator[tuple[str, float]]


def typical(work: Callable[[], object], times: int = 5) -> float:
    return median(timed(work) for _ in range(times))


def body(binary: Path, mebibytes: int) -> Figures:
    lines = (f"{n * 7919 % 86400} worker-{n % 17} GET /orders/{n * 31} 200 {n % 997} ms\n" for n in range(1 << 20))
    log = "".join(lines).encode()[: mebibytes << 20]
    with Home(binary) as home:
        hub, agent = home.serve(), home.session(on_event=lambda *_: None)
        yield "until its 200, through `redact`, ms", typical(lambda: home.post(log))
        wait_until(lambda: agent.lines == 5)
        yield ("a page of it from `inbox`, ms", typical(lambda: agent.call("inbox", event_id="1", offset=1 << 20)))
        yield "the hub's peak, MB", megabytes(hub.pid, "VmHWM")


def chain(binary: Path, guests: int) -> Figures:
    with Home(binary, filters=[]) as home:
        for number in range(guests):
            home.put_guest(f"guest{number}", test_guest("quiet"))
        hub = home.serve()
        home.session().count_events()
        yield "one event, ms", typical(home.post, 101)
        yield "events a second", load(home, 2)[0] / 2
        yield "the hub, MB", megabytes(hub.pid)


def sessions(binary: Path, count: int) -> Figures:
    with Home(binary) as home:
        hub = home.serve()
        agents = [home.session("--name", f"s{number}", on_event=lambda *_: None) for number in range(count)]
        wait_until(lambda: len(home.status()["sessions"]) == count)

        def one_each() -> None:
            expected = agents[0].lines + 1
            for number in range(count):
                home.post(path=f"/?topic=s{number}")
            wait_until(lambda: all(agent.lines == expected for agent in agents))

        yield "an event for each, ms", typical(one_each)
        yield ("`reply`, ms", typical(lambda: agents[0].call("reply", chat_id="c1", text="done"), 101))
        yield "`sluice send`, ms", typical(lambda: home.run("send", "hello"))
        yield "the hub, MB", megabytes(hub.pid)

        def take_over() -> None:
            hub.kill()
            hub.wait()
            wait_until(home.is_listening)
            home.post()

        yield "from killing the hub to the next 200, ms", timed(take_over)


def listeners(binary: Path, count: int) -> Figures:
    with Home(binary) as home:
        hub, agent = home.serve(), home.session(on_event=lambda *_: None)
        chat = "c" + home.post()
        streams = []
        for _ in range(count):
            connection = home.enter_context(closing(home.connect()))
            connection.request("GET", "/events", headers=TOKEN)
            streams.append(connection.getresponse())

        def broadcast() -> None:
            agent.call("reply", chat_id=chat, text="done")
            for stream in streams:
                next(line for line in stream if b"done" in line)

        yield "a reply to all, ms", typical(broadcast, 21)
        yield "the hub, MB", megabytes(hub.pid)


def fill(home: Home, count: int) -> None:
    """Stores at least this many messages."""
    while count > 0:
        count -= load(home, 1)[0]


def stored(binary: Path, count: int) -> Figures:
    with Home(binary) as home:
        hub = home.serve()
        fill(home, count)
        yield "`status` while all wait, ms", typical(home.status)
        yield "the hub while all wait, MB", megabytes(hub.pid)
        hub.kill()
        hub.wait()
        yield "a new hub while all wait, ms", timed(home.serve)
        total = home.status()["queue"]["waiting"]
        yield "really stored", float(total)
        agent = home.session().count_events()
        yield ("a session takes them all, ms", timed(lambda: wait_until(lambda: agent.lines == total)))
        yield "`status`, ms", typical(home.status)
        yield "`log`, ms", typical(lambda: home.run("log"))
        yield "`log ID`, ms", typical(lambda: home.run("log", str(total // 2)))
        console = Console(home)
        yield "the console's list, ms", typical(lambda: console.get("messages")["messages"])
        yield "its overview, ms", typical(lambda: console.get("overview")["queue"])
        yield "its search through all, ms", timed(console.search_in_vain)
        yield "one more event, ms", typical(home.post, 101)


def held(binary: Path, count: int) -> Figures:
    with Home(binary, filters=[]) as home:
        home.put_guest("filter", test_guest("trap"))
        home.serve()
        for _ in range(count):
            home.post(b"boom")
        yield "`retry`, ms", timed(lambda: json.loads(home.run("retry", "--json")))
        agent = home.session().count_events()
        wait_until(lambda: home.status()["sessions"])
        home.put_guest("filter", test_guest("quiet"))
        yield ("from mending the guest to the last event, ms", timed(lambda: wait_until(lambda: agent.lines == count)))


CASES = [
    ("A body of {} MiB", body, 2),
    ("{} dropped-in guests", chain, 2),
    ("{} sessions", sessions, 5),
    ("{} SSE listeners", listeners, 20),
    ("{} messages", stored, 100_000),
    ("{} held messages", held, 500),
]


def run(binary: Path) -> None:
    heading("", "", "Small", "Large")
    for title, case, size in CASES:
        title = title.format(f"{size:,} or {size * 10:,}")
        for (figure, small), (_, large) in zip(list(case(binary, size)), list(case(binary, size * 10)), strict=True):
            row(title, figure, small, large)
            title = ""
