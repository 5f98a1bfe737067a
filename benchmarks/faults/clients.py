"""Clients that write, update and read, and keep a record of what they were told."""

import http.client
import json
import logging
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from random import Random
from threading import Lock, Semaphore
from typing import Any

from benchmarks.harness.server import mcp_headers, post, tool_call

logger = logging.getLogger(__name__)
EMPLOYERS = ["Acme", "Globex", "Initech", "Hooli", "Vandelay", "Umbrella"]
# No claim is read from these, so only the judging job can tell that one replaces the other.
OLD_CAR, NEW_CAR = "I drive a 2015 Ford Fiesta", "sold the Fiesta finally, got a Kia Niro"
SAID_ON = {OLD_CAR: "2025-01-10", NEW_CAR: "2025-07-10"}
TIMEOUT_SECONDS = 180
MARKER = re.compile(r"ref(?P<tenant>\d+)x\d+x\d+")

Reply = dict[str, Any]
Beliefs = dict[str, tuple[str, str, str | None]]  # by fact: its status, start and end


class Unanswered(Exception):
    pass


class Stopped(Exception):
    pass


class Pace:
    """Writes go in bursts, so that a fault finds several under way though there are few in all."""

    def __init__(self, clients: int) -> None:
        self._clients, self._turns, self._has_stopped = clients, Semaphore(0), False

    def allow(self, writes: int) -> None:
        self._turns.release(writes)

    def stop(self) -> None:
        self._has_stopped = True
        self.allow(self._clients)

    def wait(self) -> None:
        self._turns.acquire()
        if self._has_stopped:
            raise Stopped


class Balancer:
    """Sends each call to the replica with the fewest in hand, alive or not.

    A replica that is starting accepts calls and keeps them waiting. Chosen at random, it would
    soon hold every client, and the other would stand idle.
    """

    def __init__(self, ports: list[int]) -> None:
        self._calls, self._counting = dict.fromkeys(ports, 0), Lock()
        self._answering: set[int] = set()
        self.setbacks: Counter[str] = Counter()  # why calls had to be repeated

    def busy(self) -> list[int]:
        """The replicas that have calls in hand, and are not still starting."""
        return [port for port, calls in self._calls.items() if calls and port in self._answering]

    def note(self, setback: str) -> None:
        with self._counting:
            self.setbacks[setback] += 1

    @contextmanager
    def port(self, chance: Random) -> Iterator[int]:
        with self._counting:
            port = min(self._calls, key=lambda one: (self._calls[one], chance.random()))
            self._calls[port] += 1
        try:
            yield port
            self._answering.add(port)
        except Exception:
            self._answering.discard(port)
            raise
        finally:
            with self._counting:
                self._calls[port] -= 1


@dataclass(frozen=True)
class Tenant:
    """A tenant's own memory or, with `user_id`, that of one of its end users."""

    number: int
    key: str
    balancer: Balancer
    user_id: str = ""
    parent: "Tenant | None" = None

    @property
    def slug(self) -> str:
        return f"{self.parent.slug}/{self.user_id}" if self.parent else f"tenant{self.number}"

    def call(self, tool: str, chance: Random, **arguments: Any) -> Reply:
        """Repeats the call, on either replica, until the answer is one that is not retryable."""
        arguments |= {"user_id": self.user_id} if self.user_id else {}
        path, request = "/mcp", tool_call(tool, **arguments)
        if tool == "erase":  # It is not one of the MCP tools.
            path, request = "/api/v1/erase", json.dumps(arguments).encode()
        headers = mcp_headers(self.key)
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            try:
                with self.balancer.port(chance) as port:
                    reply = post(port, path, request, headers, timeout=30).reply
            except ConnectionRefusedError:
                reply = {"retryable": True, "error": "The connection was refused."}
            except TimeoutError:
                reply = {"retryable": True, "error": "No reply came in time."}
            except (OSError, http.client.HTTPException):
                reply = {"retryable": True, "error": "The connection was cut."}
            if not reply.get("retryable"):
                return reply
            self.balancer.note(reply["error"])
            time.sleep(chance.uniform(0.2, 0.8))
        raise Unanswered(f"{tool} had no answer for {TIMEOUT_SECONDS} s")

    def beliefs(self, project: str, chance: Random, **snapshot: str) -> tuple[Reply, Beliefs]:
        """A project holds so few facts that one reply has them all."""
        everything = {"budget": 100, "max_tokens": 50_000, "view_mode": "timeline"}
        query = "Do I drive a Fiesta?" if "car" in project else "Where does Dana work?"
        reply = self.call(
            "assemble_context", chance, query=query, project=project, **everything, **snapshot
        )
        return reply, {
            item["fact_id"]: (item["status"], item["t_valid"], item.get("t_invalid"))
            for item in reply.get("result", [])
        }


@dataclass
class Record:
    """Appending to a list is atomic, so the clients share one record without a lock."""

    episodes: list[tuple[Tenant, str, str]] = field(default_factory=list)  # id, content
    invalidations: list[tuple[Tenant, str]] = field(default_factory=list)
    erased: list[str] = field(default_factory=list)  # markers
    sights: list[tuple[Tenant, str, Reply, Beliefs]] = field(default_factory=list)
    leaks: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def writes(self) -> int:
        return len(self.episodes) + len(self.invalidations) + len(self.erased)

    def fail(self, error: str) -> None:
        logger.error("Breach: %s", error)
        self.errors.append(error)


class Client:
    """A tenant's clients go through the same projects, and so contend for the same slots."""

    def __init__(self, tenant: Tenant, number: int, record: Record, pace: Pace, seed: int) -> None:
        self.tenant, self.number, self.record, self.pace = tenant, number, record, pace
        self.chance = Random(f"{seed} {tenant.number} {number}")
        self.network = Random()  # Kept apart, so that retries do not change what is written.
        self.markers = (f"ref{tenant.number}x{number}x{n}" for n in count())

    def run(self) -> None:
        try:
            self._say(OLD_CAR, "regrets")
            for project in (f"case{n}" for n in count()):
                own = f"{project}-car{self.number}"
                steps = [self._note, partial(self._update, project)] * 2
                steps += [self._regret, *(partial(self._say, car, own) for car in SAID_ON)]
                for step in self.chance.sample(steps, len(steps)):
                    step()
                self._look(own)
                self._invalidate_one_of(self._look(project))
        except Unanswered as error:
            self.record.fail(str(error))
        except Stopped:
            pass

    def _note(self) -> None:
        """Undated and unnamed, so that only its words tell a retry from news."""
        self._ingest(f"The parcel {next(self.markers)} was signed for.")

    def _update(self, project: str) -> None:
        employer, marker = self.chance.choice(EMPLOYERS), next(self.markers)
        self._ingest(
            f"Dana works at {employer} ({marker}).",
            project=project,
            source_id=marker,
            t_ref=f"2025-{self.chance.randint(1, 12):02}-01",
            claims=[{"subject": "Dana", "predicate": "employer", "value": employer}],
        )

    def _say(self, content: str, project: str) -> None:
        said = {"speaker": "user", "t_ref": SAID_ON[content], "source_id": next(self.markers)}
        self._ingest(content, project=project, **said)

    def _regret(self) -> None:
        """Erases news while it is waiting to be read, embedded or judged, or just as it is."""
        marker = next(self.markers)
        news = {"content": f"{NEW_CAR} ({marker})", "speaker": "user", "source_id": marker}
        self.pace.wait()
        stored = self.tenant.call("ingest", self.network, project="regrets", **news)
        if self._succeeded(stored):
            time.sleep(self.network.uniform(0, 1))
            reply = self.tenant.call(
                "erase", self.network, episode_id=stored["result"], confirmed=True
            )
            # If its reply was lost, the second try finds nothing.
            if reply.get("kind") == "NotFound" or self._succeeded(reply):
                self.record.erased.append(marker)

    def _ingest(self, content: str, **arguments: Any) -> None:
        self.pace.wait()
        reply = self.tenant.call("ingest", self.network, content=content, **arguments)
        if self._succeeded(reply):
            self.record.episodes.append((self.tenant, reply["result"], content))

    def _look(self, project: str) -> Beliefs:
        reply, beliefs = self.tenant.beliefs(project, self.network)
        if not self._succeeded(reply):
            return {}
        if len(beliefs) < 2:
            self.record.fail(f"{self.tenant.slug} recalled {len(beliefs)} facts of {project}")
        self.record.sights.append((self.tenant, project, reply["snapshot"], beliefs))
        for found in MARKER.finditer(json.dumps(reply)):
            if int(found["tenant"]) != self.tenant.number:
                self.record.leaks.append(f"{self.tenant.slug} recalled {found[0]}")
        return beliefs

    def _invalidate_one_of(self, beliefs: Beliefs) -> None:
        if self.chance.random() < 0.5 and beliefs:
            self.pace.wait()
            fact_id = self.network.choice(sorted(beliefs))
            ending = {"fact_id": fact_id, "reason": "A mistake.", "t_invalid": "2025-06-15"}
            if self._succeeded(self.tenant.call("invalidate", self.network, **ending)):
                self.record.invalidations.append((self.tenant, fact_id))

    def _succeeded(self, reply: Reply) -> bool:
        if "error" in reply:
            self.record.fail(f"{reply.get('kind')}: {reply['error']}")
        return "error" not in reply
