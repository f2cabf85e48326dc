"""Timing duckcredit beside its peers, in one run, on the same table."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np


@dataclass(frozen=True)
class Race:
    """One job. Both sides start from the same data and return numbers that must agree."""

    job: str
    ours: Callable[[], object]
    peer_name: str
    peer: Callable[[], object]
    target: float | None = None  # the least peer time / our time that we aim for
    rtol: float = 1e-9


def timed(work: Callable[[], object]) -> Iterator[tuple[float, object]]:
    """Up to 15 runs' times, with their answers. Slow work runs fewer times."""
    runs, spent = 0, 0.0
    while runs < 15 and spent < (2 if runs >= 3 else 12):
        start = time.perf_counter()
        answer = work()
        seconds = time.perf_counter() - start
        runs, spent = runs + 1, spent + seconds
        yield seconds, answer


def best_time(work: Callable[[], object]) -> float:
    return min(seconds for seconds, _ in timed(work))


def run(race: Race) -> tuple[float, float]:
    """Our time, and the peer's over it. The two take turns, so that a slow spell of the machine hits both."""
    ours = peer = math.inf
    for our_run, peer_run in zip_longest(timed(race.ours), timed(race.peer)):
        if our_run:
            ours, our_answer = min(ours, our_run[0]), our_run[1]
        if peer_run:
            peer, peer_answer = min(peer, peer_run[0]), peer_run[1]
    np.testing.assert_allclose(
        np.asarray(our_answer, dtype=float), np.asarray(peer_answer, dtype=float), race.rtol, err_msg=race.job
    )
    return ours, peer / ours
