"""Looking again at a small closure, as an IDE does after every step."""

from collections.abc import Iterator

from ..harness import Harness, Session, Step, stop_in
from ..table import Row

REPEAT = 201


def rows(harness: Harness) -> Iterator[Row]:
    stop = stop_in(harness.swift("small"), "small.swift")
    shows = {"repeated show": "closure show fn", "repeated show --json": "closure show --json fn"}
    steps = [Step(command, what, "total", REPEAT) for what, command in shows.items()]
    others = {f"repeated {command}": f"closure {command} fn" for command in ("memory", "type")}
    steps += [Step(command, what, "Int", REPEAT) for what, command in others.items()]
    steps.append(Step("x/4xg {sp}", "x/4xg", repeat=REPEAT))

    for host, lldb in harness.hosts.items():
        sessions = [Session(lldb, [harness.load, *stop, *steps])]
        baselines = ["x/4xg"]
        if lldb == harness.swift_lldb:
            # In a process of its own, where the plugin's summaries do not change `v`.
            sessions.append(Session(lldb, [*stop, Step("v fn", "repeated v", "fn", REPEAT)]))
            baselines.append("repeated v")
        time = harness.measure(*sessions)
        for what in shows | others:
            for baseline in baselines:
                yield Row(what, host, time[what], baseline, time[baseline], max_ms=1)
