"""Clients that each send one request after another, and what became of the requests."""

import http.client
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from random import Random

from benchmarks.harness.server import Response, Tenant

MAX_CALLS = 2000  # by one client
PAUSE_SECONDS = 2  # after a refusal, as its Retry-After asks


@dataclass
class Outcomes:
    """Appending to a list is atomic, so the clients share these without a lock."""

    answered: list[float] = field(default_factory=list)
    refused: list[float] = field(default_factory=list)
    # Let in, and then told over MCP to try again: the wait for a database connection was too long.
    put_off: list[float] = field(default_factory=list)
    wrong: list[str] = field(default_factory=list)
    seconds: float = 0

    def add(self, response: Response) -> bool:
        """Says whether it was answered."""
        reply = response.reply
        if response.status == 200 and reply.get("result"):
            self.answered.append(response.seconds)
            return True
        if response.status in (429, 503) and response.retry_after and reply.get("retryable"):
            self.refused.append(response.seconds)
        elif response.status == 200 and reply.get("retryable"):
            self.put_off.append(response.seconds)
        else:
            self.wrong.append(f"{response.status}: {reply.get('error')}")
        return False

    def figures(self) -> dict[str, object]:
        timed = {"answered": self.answered, "refused": self.refused, "put_off": self.put_off}
        return {
            "answers_per_second": round(len(self.answered) / self.seconds, 1),
            **{name: _spread(times) for name, times in timed.items() if times},
            **({"wrong": Counter(self.wrong)} if self.wrong else {}),
        }


def _spread(seconds: list[float]) -> dict[str, float]:
    times = sorted(seconds)
    p50, p99 = (round(1000 * times[int(share * len(times))], 1) for share in (0.5, 0.99))
    return {"calls": len(times), "p50_ms": p50, "p99_ms": p99}


def send(
    tenants: list[Tenant],
    request: Callable[[Random], bytes],
    *,
    clients: int,
    seconds: float,
    chance: Random,
) -> Outcomes:
    """Requests that are under way when the time is up are waited for, and counted."""
    outcomes, began = Outcomes(), time.monotonic()

    def client(number: int, own: Random) -> None:
        for _ in range(MAX_CALLS):
            if time.monotonic() - began > seconds:
                return
            try:
                if outcomes.add(tenants[number % len(tenants)].send(request(own))):
                    continue
            except (OSError, http.client.HTTPException) as error:
                outcomes.wrong.append(type(error).__name__)
            time.sleep(max(0, min(PAUSE_SECONDS, began + seconds - time.monotonic())))

    with ThreadPoolExecutor(clients) as threads:
        list(threads.map(client, range(clients), [Random(chance.random()) for _ in range(clients)]))
    outcomes.seconds = time.monotonic() - began
    return outcomes
