"""Deciding mutants on all workers, in an order whose every prefix is a fair sample."""

import hashlib
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from itertools import takewhile

from .mutant import Decision, Mutant

SEED = 0


def shuffled(mutants: Iterable[Mutant]) -> list[Mutant]:
    """The order depends only on the seed and the ids, so a longer budget extends a sample."""
    return sorted(mutants, key=lambda m: hashlib.sha256(f"{SEED}:{m.id}".encode()).digest())


def decide_all(
    mutants: Sequence[Mutant], decide: Callable[[Mutant], None], jobs: int, deadline: float | None
) -> None:
    """Decide mutants until the deadline. Finish any that started, or slow ones would be rare."""
    queue, stopped = iter(mutants), False

    def work() -> None:
        for mutant in queue:
            decide(mutant)
            if stopped or (deadline is not None and time.monotonic() > deadline):
                return

    pool = ThreadPoolExecutor(jobs)
    try:
        done, _ = wait([pool.submit(work) for _ in range(jobs)], return_when=FIRST_EXCEPTION)
        for future in done:
            future.result()
    finally:
        stopped = True
        pool.shutdown(wait=False)


def fair_sample(order: Sequence[Mutant], decisions: dict[str, Decision]) -> dict[str, Decision]:
    """Keep the decisions up to the first undecided mutant. Later ones would bias the score."""
    return {m.id: decisions[m.id] for m in takewhile(lambda m: m.id in decisions, order)}
