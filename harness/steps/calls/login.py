"""Some hosts ask for their login on a plugin's route unless it opts out, which locks a webhook's callers out."""

from collections.abc import Collection

from harness.checks import contributions
from harness.drivers.host import observer
from harness.drivers.packages import contents
from harness.evidence.calls import Call
from harness.steps.calls.explorer import Explorer
from harness.steps.context import Context

ASKS_FOR_LOGIN = (302, 303, 307, 401, 403)


async def find_locked_routes(context: Context, explorer: Explorer, worked: list[Call], public: Collection[str]) -> None:
    """`worked` are calls that did their work with the login. Those of /api have `methods`, and were never open."""
    package = await context.package()
    page_code = "".join(contents.client_sources(package, await context.sources()).values())
    strangers = (call for call in explorer.examiner.caller.calls if call.input.condition == "no login")
    refusing = {call.input.name for call in strangers if call.answer.status in ASKS_FOR_LOGIN}
    for call in {(call.input.name, call.input.value["path"] in public): call for call in worked}.values():
        route = explorer.targets[call.input.target].registered
        is_public = route.name in public or call.input.value["path"] in public
        is_for_its_page = route.name.rstrip("/").rpartition("/")[2] in page_code
        is_in_doubt = route.name in refusing and not (route.auth or is_for_its_page)
        if route.methods or not (is_public or is_in_doubt):
            continue
        if not (refused := await _refused_by_the_host(context, explorer, call)):
            continue
        result = contributions.locked_out(
            f"{call.input.value['method']} {call.input.value['path']}", refused.answer.status
        )
        if is_public:
            explorer.examiner.fail(call.input.target, result.showing("contained"))
        else:
            otherwise = "No page of the plugin names it. If only the user may call it, say so with `auth: 'required'`."
            context.mark("route", route.label, "suspect", f"{result.message}\n{otherwise}")


async def _refused_by_the_host(context: Context, explorer: Explorer, call: Call) -> Call | None:
    """The same call without the login, if it was refused before the plugin's code ran."""

    async def runs() -> int:
        listed = await observer.inventory(context.rig) or ()
        return sum(each.runs for each in listed if (each.kind, each.name) == call.input.target)

    before = await runs()
    made = await explorer.send(explorer.targets[call.input.target], call.input.but(condition="no login"), again=True)
    return made if made and made.answer.status in ASKS_FOR_LOGIN and 0 < before == await runs() else None
