"""Run a slash command with and without text."""

from collections.abc import AsyncIterator, Iterator

from harness.drivers.exercise import guesses
from harness.drivers.exercise.caller import Caller
from harness.drivers.exercise.values import CHINESE, DESTROYS, TRICKY, USES, WORD, Values, order_of
from harness.drivers.host.session import Session
from harness.evidence.contribution import Attempt, Outcome, Registered

OUTCOMES: dict[str, Outcome] = {"success": "answered", "unknown": "unusable"}


def texts(command: Registered, values: Values) -> Iterator[str]:
    """Lazily, so that each may use an id from the answers so far. The last is bare again, to show what they stored."""
    yield ""
    words = guesses.command_words(command)
    for word in [*words, ""]:
        if word:
            yield word
        for text in (WORD, CHINESE, TRICKY) if order_of(word) != DESTROYS else (WORD,):
            yield f"{word} {text}".strip()
        yield f"{word} {values.known_id('id', command.name) or 1}".strip()
    yield ""


def reading_texts(command: Registered) -> Iterator[str]:
    """No text, and each sub-command that neither makes nor removes anything."""
    yield ""
    yield from (word for word in guesses.command_words(command) if order_of(word) == USES)


async def run(caller: Caller, session: Session, command: Registered, given: Iterator[str]) -> AsyncIterator[Attempt]:
    for text in given:
        line = f"/{command.name} {text}".strip()
        attempt = caller.begin(line, free=[text] if text else [], about=f"{command.description} {command.hint}")
        done, overdue = await caller.patiently(
            session.command(line, optional=True, approve=True, answers=True), "command"
        )
        if done:
            is_malformed = done.outcome == "crash" and done.text.startswith(f'command "{command.name}" ')
            attempt.outcome = "invalid" if is_malformed else OUTCOMES.get(done.outcome, "refused")
            attempt.text = done.text
            caller.values.learn(done.text, command.name)
        yield caller.finish(attempt, overdue)
        if overdue:
            return
