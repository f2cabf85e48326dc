"""Timing duckcredit beside its peers, in one run, on the same table."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Race:
    """One job. Both sides start from the same data and return numbers that must agree."""

    job: str
    rows: int
    ours: Callable[[], object]
    peer_name: str
    peer: Callable[[], object]
    target: float | None = None  # the least peer time / our time that we aim for
    rtol: float = 1e-9


def best_time(work: Callable[[], object]) -> tuple[float, object]:
    """The fastest of up to 15 runs, with the answer. Slow work runs fewer times."""
    times: list[float] = []
    while len(times) < 15 and sum(times) < (1 if len(times) >= 3 else 12):
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return min(times), answer


def run(race: Race) -> tuple[float, float]:
    """Our time, and the peer's over it."""
    ours, our_answer = best_time(race.ours)
    peer, peer_answer = best_time(race.peer)
    np.testing.assert_allclose(
        np.asarray(our_answer, dtype=float), np.asarray(peer_answer, dtype=float), race.rtol, err_msg=race.job
    )
    return ours, peer / ours
