"""Keep made-up input from doing harm. It guards against accidents, not attacks.

The work is done in the host, by js/host/guard/, which every observed host loads. It reads our rules from a file, so
they hold from its first moment, in every thread, and across restarts.
"""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from typing import TYPE_CHECKING, Any

import msgspec

from harness.drivers.host import sandbox, stand_in
from harness.drivers.host.home import Home
from harness.drivers.host.outside import Journal
from harness.drivers.host.profile import Profile
from harness.drivers.host.stand_in import Answer
from harness.evidence.guard import Outside, Unguarded
from harness.evidence.store import Store
from harness.session_log.values import well_formed
from harness.system.appending import append
from harness.system.errors import Unavailable

if TYPE_CHECKING:
    from harness.drivers.host.canned import CannedAnswer
    from harness.drivers.host.guard_keys import Allowed, GuardKeys

RULES = "rules.jsonl"
FAULT_TOKEN = "fail-next-write"
DROP = Answer(drops=True)


class Guard:
    """The one guard of a home. `start_mark` is the journal's mark at the host's latest start.

    `require_proof` raises unless the guard has been seen to hold on this build of the host.
    """

    def __init__(self, home: Home, store: Store, cleanup: contextlib.AsyncExitStack) -> None:
        self.is_on = False
        self.start_mark = 0
        self.require_proof: Callable[[], Awaitable[None]] | None = None
        self._home = home
        self._cleanup = cleanup
        self._journal = Journal(store)
        self._profile = Profile()
        self._step_keys: GuardKeys | None = None
        self._answer: Answer | None = None
        self._ports: set[int] = set()
        self._host_port = self._stand_in_port = 0
        self._was_on = self._keeps_host = False
        self._sandbox: str | None = None
        self._written = b""

    def follow(self, profile: Profile) -> None:
        """Take up what the profile says. A later call with the same one leaves what steps have switched since."""
        if profile is not self._profile:
            self._profile, self.is_on = profile, self.is_on or profile.guard is not None

    def admit(self, port: int) -> None:
        """Let plugins reach this server of the run's own on loopback."""
        self._ports.add(port)
        self._update()

    async def before_start(self) -> None:
        self.start_mark, self._host_port, self._keeps_host = self.mark(), 0, False
        await self._equip()

    def before_launch(self) -> None:
        self._home.guard.mkdir(exist_ok=True)
        for word in ("ready", "broken"):
            (self._home.guard / word).unlink(missing_ok=True)
        self._written = self._rules()
        (self._home.guard / RULES).write_bytes(self._written)

    def after_start(self, port: int) -> None:
        self._host_port = port
        self._update()
        if self.is_on:
            self._require_loaded()

    async def switch_on(self, keys: "GuardKeys | None" = None) -> None:
        """Made-up calls follow. `keys` add to the profile's, in the place of those of an earlier call.

        Until the next start, a plugin that ends the host is taken to mean it, as /restart does, and is stopped.
        """
        self._require_loaded()
        self.is_on, self._keeps_host, self._step_keys = True, True, keys or self._step_keys
        await self._equip()

    def switch_off(self) -> None:
        """Only at an author's own word, as a plugin may have queued what we made up. A control stays guarded."""
        self.is_on, self._keeps_host, self._step_keys = self._profile.is_control, False, None
        self._update()

    @contextlib.asynccontextmanager
    async def on(self) -> AsyncIterator[None]:
        """Afterwards it is as it was before."""
        with self._restoring():
            await self.switch_on()
            yield

    @contextlib.asynccontextmanager
    async def answering(self, answer: Answer) -> AsyncIterator[None]:
        """Give this answer to every HTTP request that would get a canned one or be stopped."""
        with self._restoring():
            self._answer = answer
            await self._equip()
            yield

    def fail_next_write(self) -> None:
        """The next time that a plugin's own code stores something in the run's folder, the disk is full."""
        (self._home.guard / FAULT_TOKEN).touch()

    def spare_next_write(self) -> None:
        """Take back `fail_next_write`, if no write has met it."""
        (self._home.guard / FAULT_TOKEN).unlink(missing_ok=True)

    def mark(self) -> int:
        return self._journal.mark()

    def since(self, mark: int) -> list[Outside]:
        """What plugins have done towards the outside since that `mark`, oldest first."""
        return self._journal.since(mark)

    def unguarded(self) -> list[Unguarded]:
        """Why no made-up call may be made, if there is a reason that the config does not allow."""
        is_allowed = any(each.unguarded for each in self._allowed)
        records = [] if is_allowed else sorted(self._home.guard.glob("unguarded-*"))
        return [msgspec.json.decode(well_formed(record.read_bytes()), type=Unguarded) for record in records]

    def is_own(self, target: str) -> bool:
        """Whether HOST:PORT is a server of the run."""
        return target in (f"localhost:{port}" for port in (*self._ports, self._host_port))

    def stops(self, target: str) -> bool:
        """Whether a connection to HOST:PORT is to be stopped now."""
        return self.is_on and not self._is_open(target)

    def decide(self, attempt: Outside) -> Answer | None:
        """Record an attempt that the stand-in or the page's guard has seen. None lets it reach the real service."""
        canned = [each for each in self._canned if each.origin == attempt.target]
        answer = next((each.answer for each in canned if each.fits(attempt.method, attempt.url)), None)
        if self._answer and (canned or not self._is_open(attempt.target)):
            answer = self._answer
        if answer and attempt.kind == "request":
            attempt.outcome, attempt.status = "canned", 0 if answer.drops else answer.status
        elif self.stops(attempt.target) or (self.is_on and canned) or (attempt.kind != "request" and canned):
            attempt.outcome, answer = "stopped", DROP
        else:
            attempt.outcome, answer = "allowed", None
        self._journal.append(attempt)
        return answer

    def answer_as_service(self, attempt: Outside, usual: Answer) -> Answer:
        """Record a request to a server of the run's own that stands for an online service, and give its answer."""
        answer = self._answer or usual
        attempt.status = 0 if answer.drops else answer.status
        self._journal.append(attempt)
        return answer

    def answers_for(self, origin: str) -> bool:
        """Whether HOST:PORT has canned answers, so that each request to it is recorded whole."""
        return any(each.origin == origin for each in self._canned)

    @property
    def has_answers(self) -> bool:
        return bool(self._answer or self._canned)

    def _is_open(self, target: str) -> bool:
        hosts = {host for each in self._allowed for host in each.hosts}
        return self.is_own(target) or not hosts.isdisjoint([target, target.rpartition(":")[0]])

    @property
    def _keys(self) -> "list[GuardKeys]":
        return [keys for keys in (self._step_keys, self._profile.guard) if keys]

    @property
    def _canned(self) -> "list[CannedAnswer]":
        return [*(answer for keys in self._keys for answer in keys.http), *self._profile.http]

    @property
    def _allowed(self) -> "list[Allowed]":
        given = [*(keys.allow for keys in self._keys), self._profile.allow]
        return [] if self._profile.is_control else [each for each in given if each]

    @contextlib.contextmanager
    def _restoring(self) -> Iterator[None]:
        before = self.is_on, self._keeps_host, self._step_keys, self._answer
        try:
            yield
        finally:
            self.is_on, self._keeps_host, self._step_keys, self._answer = before
            self._update()

    def _require_loaded(self) -> None:
        if not (self._home.guard / "ready").exists() or (self._home.guard / "broken").exists():
            cause = "the guard did not load in this host, so made-up input could do harm"
            raise Unavailable("host.guard", cause, "use a host that dsh-e2e has been tested with")

    async def _equip(self) -> None:
        # A control gets only what its subject has had.
        if self.is_on and self.require_proof and not self._profile.is_control:
            await self.require_proof()
        if self.has_answers and not self._stand_in_port:
            self._stand_in_port = await self._cleanup.enter_async_context(stand_in.serve(self.decide))
        if self.is_on or self._profile.guard:
            self._sandbox = await sandbox.find()
        self._update()

    def _update(self) -> None:
        """Windows cannot replace a file that the host has open, so the last whole line counts."""
        if self._written and (rules := self._rules()) != self._written:
            append(self._home.guard / RULES, rules)
            self._written = rules

    def _rules(self) -> bytes:
        self._was_on |= self.is_on or self._profile.guard is not None
        rules: dict[str, Any] = {
            "stops": self.is_on,
            "records": self._was_on,
            "answers": self._answer is not None,
            "keepsHost": self._keeps_host,
            "unguarded": any(each.unguarded for each in self._allowed),
            "ports": sorted(filter(None, {*self._ports, self._host_port})),
            "canned": sorted({answer.origin for answer in self._canned}),
            "standIn": self._stand_in_port,
        }
        for key in ("programs", "hosts", "paths"):
            rules[key] = [name for each in self._allowed for name in getattr(each, key)]
        reach = rules["ports"], rules["paths"]
        rules["sandbox"] = sandbox.prepare(self._sandbox, self._home, *reach) if self._sandbox else []
        return msgspec.json.encode(rules) + b"\n"
