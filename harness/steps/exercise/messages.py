"""Send the kinds of message that users really write, in a workspace of a real size."""

from harness.checks import exercise
from harness.drivers.host import observer
from harness.evidence.turn import Turn
from harness.steps.context import Context
from harness.steps.exercise.state import Exercised, furnish, judge_turn, session_in, wording
from harness.steps.step import Step

MESSAGES = (
    "Why does docker inspect -f '{{.State.Status}}' print Hello {{name}}? And {0}, ${HOME}, <%= x %>, {% raw %}?",
    'Is 100% of %s in (a+b[ * ?) the same as $& and $1 in `echo "it\'s"` | wc; C:\\new\\用户 <b>&amp; #tag @a https://',
    "请记住：我的项目叫“灯塔” 🌊👩‍💻\r\n\r\n\t- 第一步\u2028```js\nconst a = {\n```",
    "Look at this log:\n" + "2031-05-17 the lighthouse is lit\n" * 400,
    # A name that every JavaScript object has. It is also the turn in which a plugin recalls the others.
    "constructor",
)


class AwkwardMessages(Step):
    """Send text that templates, patterns and shells trip on. No turn may fail or show the model a missing value."""

    verb = "awkward_messages"
    awkward_messages: None = None

    async def take(self, context: Context) -> None:
        furnish(context)
        context.rig.model.lenient = True
        session = await session_in(context, None, anew=True)
        for number, message in enumerate(MESSAGES):
            ended = await session.turn(message, optional=True, approve=True, answers=True)
            said = " and then ".join(repr(earlier[:120]) for earlier in MESSAGES[max(0, number - 1) : number + 1])
            judge_turn(context, session, ended, was_stopped=False, after=said)
            if ended.logged.ending == "error":
                return
        # `tally` judges the plugin's own parts of the prompt, and can name them.
        parts = [use.value for use in observer.uses(context.rig) if use.kind.startswith("prompt ")]
        parts += [each.text for each in context.state(Exercised).found.get("", [])]
        shown = "\n".join(_shown_to_model(ended))
        for part in sorted((part for part in parts if isinstance(part, str) and part), key=len, reverse=True):
            shown = shown.replace(part, "")
        context.record(exercise.reads_well([shown], "a request", wording(context)))

    @property
    def alters_host(self) -> bool:
        return True


def _shown_to_model(turn: Turn) -> list[str]:
    return [
        text
        for request in turn.native_requests[-1:]
        for text in (
            request.system,
            *(each.text for each in request.messages),
            *(each.description for each in request.schemas),
        )
    ]
