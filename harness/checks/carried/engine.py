"""The same of an engine alone, which the scripted model drives. ACP leaves most of it optional."""

from collections.abc import Sequence

from harness.checks.carried.absence import absent
from harness.checks.carried.replies import first_difference
from harness.checks.result import Result, check, failed, passed
from harness.evidence.acp import EngineTurn, Frame, dig, items, joined, sent, updates


@check("engine.text")
def exact_text(turn: EngineTurn, said: str) -> Result:
    if said not in turn.text:
        return failed(f"its model's reply was changed. It sent {first_difference(said, turn.text)}")
    return passed(f"{len(said)} characters arrived exactly as its model sent them")


@check("engine.thoughts")
def thoughts(turn: EngineTurn, reasoning: str) -> Result:
    if reasoning in turn.text:
        return failed(f"it sent its model's reasoning as part of the answer: {turn.text[:300]!r}")
    if reasoning in turn.exchange.thoughts:
        return passed("its model's reasoning came as agent_thought_chunk")
    return absent("it does not pass on its model's reasoning")


@check("engine.plan")
def plan(turn: EngineTurn, task: str) -> Result:
    if not (plans := updates(turn.exchange.frames, "plan")):
        return absent("it sends no plan for its list of tasks")
    if all(dig(entry, "content") != task for entry in items(plans[-1].update, "entries")):
        return failed(f"its plan ({plans[-1].ref}) lacks the task {task!r}")
    return passed(f"it sent its list of tasks as a plan ({plans[-1].ref})")


@check("engine.image")
def image(turn: EngineTurn) -> Result:
    """For an engine that advertises images. It may hold that our model reads none, but then it tells the model."""
    asked = [message for request in turn.requests or () for message in request.messages if message.role == "user"]
    if any(message.images for message in asked):
        return passed("the prompt's image reached its model")
    if any("image" in message.text.lower() for message in asked):
        return absent("it tells its model of the image, and does not pass it on")
    return failed("it advertises images, but its model got none, and no word of one")


@check("engine.file")
def file_link(turn: EngineTurn, name: str, content: str) -> Result:
    """Every engine must take a `resource_link`."""
    if any(request.mentions(name, "user") or request.mentions(content) for request in turn.requests or ()):
        return passed("the prompt's link to a file reached its model")
    return failed(f"its model got neither the name nor the content of the prompt's resource_link to {name}")


@check("engine.capability")
def cut_off(turn: EngineTurn) -> Result:
    if turn.exchange.stop_reason == "max_tokens":
        return passed("a reply that was cut off stopped as max_tokens")
    return absent(f"a reply that was cut off stopped as {turn.exchange.stop_reason or 'an error'}")


@check("engine.error")
def error_told(turn: EngineTurn, words: str) -> Result:
    reply = turn.exchange.reply
    assert reply
    if words in turn.text or words in str(reply.message):
        return passed(f"it passed on its model's error ({reply.ref})")
    if turn.exchange.stop_reason == "end_turn" and not turn.text:
        return failed(f"its model failed, and it ended the turn as usual, with no word of that ({reply.ref})")
    return absent("it reports its model's failure without the model's words")


@check("engine.sessions")
def kept_apart(turns: Sequence[EngineTurn], answers: Sequence[str]) -> Result:
    for turn, own in zip(turns, answers, strict=True):
        if [answer for answer in answers if answer in turn.text] != [own]:
            return failed(f"with two sessions at once, {turn.exchange.session} got {turn.text[:200]!r}, not {own!r}")
    return passed("two sessions had a turn at once, and each got its own answer alone")


@check("engine.client")
def used_client(turn: EngineTurn, method: str, answer: str) -> Result:
    """An engine need not use what its client advertises. If it does, its model gets the client's answer."""
    if not (requests := sent(turn.exchange.frames, method)):
        return absent(f"it does not use the client's {method}")
    if not any(request.mentions(answer, "tool") for request in turn.requests or ()):
        return failed(f"it sent {method} ({requests[0].ref}), and its model did not get the client's answer")
    return passed(f"it used the client's {method} ({requests[0].ref})")


@check("engine.replay")
def replayed(before: EngineTurn, frames: Sequence[Frame]) -> Result:
    """`frames` are those from `session/load` to its answer. ACP demands the whole conversation there."""
    if before.text.strip() not in joined(frames, "agent_message_chunk"):
        return failed("it answered session/load without replaying its earlier answer")
    return passed("it replayed the conversation before it answered session/load")
