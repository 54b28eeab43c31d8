"""Send the kinds of message that users really write, in a workspace of a real size."""

from harness.checks import contributions, judge, turn
from harness.drivers.exercise import workspace
from harness.drivers.host import observer
from harness.drivers.host.presets import main_preset
from harness.evidence.turn import Turn
from harness.steps.context import Context, Repetition, Written
from harness.steps.step import TrialStep

LONG = "Look at this log:\n" + "2031-05-17 the lighthouse is lit\n" * 400
MESSAGES = (
    "Why does docker inspect -f '{{.State.Status}}' print Hello {{name}}? And {0}, ${HOME}, <%= x %>, {% raw %}?",
    'Is 100% of %s in (a+b[ * ?) the same as $& and $1 in `echo "it\'s"` | wc; C:\\new\\用户 <b>&amp; #tag @a https://',
    "请记住：我的项目叫“灯塔” 🌊👩‍💻\r\n\r\n\t- 第一步\u2028```js\nconst a = {\n```",
    LONG,
    # A name that every JavaScript object has. It is also the turn in which a plugin recalls the others.
    "constructor",
)


class AwkwardMessages(TrialStep):
    """Send text that templates, patterns and shells trip on. No turn may fail or show the model a missing value."""

    verb = "awkward_messages"

    async def take(self, context: Context) -> None:
        rig = context.rig
        workspace.fill(rig.home.workspace)
        session = await rig.session(await main_preset(rig))
        for number, message in enumerate(MESSAGES):
            ended = await session.turn(message, optional=True, repeats=True, approve=True, answers=True)
            if message == LONG and _is_refused_on_purpose(context, ended):
                context.broke_off = True
                context.note(f"the plugin refuses a message of {len(LONG)} characters: {ended.logged.error}")
                session = await rig.session(await main_preset(rig))
            elif ended.logged.ending == "error":
                context.broke_off, recent = True, MESSAGES[max(0, number - 1) : number + 1]
                said = " and then ".join(repr(earlier[:120]) for earlier in recent)
                ways: list[list[Written]] = [
                    ["new", *({"prompt": each} for each in some)] for some in (recent, MESSAGES[: number + 1])
                ]
                context.record(turn.completed(ended).saying(f"input: {said}"), Repetition(ways))
                return
        # `tally` judges the plugin's own parts of the prompt, and can name them.
        parts = [use.value for use in observer.uses(rig) if use.kind.startswith("prompt ")]
        parts += [each.text for each in await observer.inventory(rig, session.id) or ()]
        shown = "\n".join(_shown_to_model(ended))
        for part in sorted((part for part in parts if isinstance(part, str) and part), key=len, reverse=True):
            shown = shown.replace(part, "")
        context.record(contributions.reads_well([shown], "a request", await context.wording()))

    def authored(self, *, is_last: bool) -> list[Written] | None:
        return None if is_last else []


def _is_refused_on_purpose(context: Context, ended: Turn) -> bool:
    written = (each for each in observer.thrown(context.rig) if each.file and judge.nature_of(each) == "refusal")
    refusal = ended.logged.ending == "error" and judge.error_behind(ended.logged.error, written)
    return bool(refusal and refusal.raiser == "hand")


def _shown_to_model(ended: Turn) -> list[str]:
    return [
        text
        for request in ended.native_requests[-1:]
        for text in (
            request.system,
            *(each.text for each in request.messages),
            *(each.description for each in request.schemas),
        )
    ]
