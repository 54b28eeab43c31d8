"""Does a plugin let go of everything when it is switched off, and come back whole?"""

from collections import Counter

from harness.checks.result import Result, check, failed, passed
from harness.evidence.holdings import Handle, Reload

REMEDY = "Make each in ctx.effect or useEffect, and return the function that ends it. No `dispose` event is sent."
MANY_FILES = 4


@check("reload.lets_go")
def lets_go(reload: Reload) -> Result:
    if not (left := _left_in_host(reload) or _left_in_page(reload.in_page)):
        if reload.off.is_running:
            return passed("not judged: a live session's preset or another row still runs the plugin's code")
        return passed("nothing of the plugin lives on while it is switched off")
    return _leak(left, reload.failure)


def also_left_in_page(reload: Reload) -> list[Result]:
    """Beside a leak in the host this is a finding of its own, as trials with no page find only the former."""
    left = _left_in_page(reload.in_page)
    return [_leak(left).named("reload.lets_go")] if left and _left_in_host(reload) else []


def _leak(left: list[str], failure: str = "") -> Result:
    lines = [f"  {each}" + f" ({count} times)" * (count > 1) for each, count in Counter(left).items()]
    again = [f"Switching it on again fails: {failure}"] if failure else []
    leak = failed("\n".join(["while the plugin is switched off, this lives on:", *lines, *again, REMEDY]), "plugin")
    return leak if failure else leak.showing("contained")


def _left_in_host(reload: Reload) -> list[str]:
    if reload.off.is_running:
        return []
    leaked = [handle for handle in reload.off.handles if _is_leaked(handle, reload)]
    return [*reload.off.listed, *(handle.origin for handle in dict.fromkeys([*leaked, *reload.restless]))]


def _left_in_page(reload: Reload | None) -> list[str]:
    if not reload or reload.off.is_running:
        return []
    own = (handle for handle in reload.off.handles if not (handle.at_import or handle.is_library))
    # `apply` may make one for the whole page, behind a flag.
    return [handle.origin for handle in own if not handle.in_apply or _is_made_again(handle, reload)]


def _is_made_again(handle: Handle, reload: Reload) -> bool:
    twins = {other.id for other in reload.after.handles if other.origin == handle.origin}
    return handle.id in twins and max(twins) > max(other.id for other in reload.off.handles)


def _is_leaked(handle: Handle, reload: Reload) -> bool:
    # What a module makes once is never made again, and a timeout ends by itself.
    if handle.at_import or handle.in_live_scope or handle.kind == "timeout":
        return False
    # The plugin's own clean-up may start a program.
    if handle.kind == "process" and all(handle.id != other.id for other in reload.before.handles):
        return False
    if not (handle.is_library or handle.is_unreferenced or handle.kind.startswith(("listener", "open file"))):
        return True
    # These may be one for the whole process, made on first use. Not so if a reload makes another beside it.
    twins = [other.id for other in reload.after.handles if other.origin == handle.origin]
    is_one_of_many = handle.kind == "open file" and not handle.is_library and len(twins) >= MANY_FILES
    return (is_one_of_many and handle.id in twins) or _is_made_again(handle, reload)


@check("reload.comes_back")
def comes_back(reload: Reload) -> Result:
    if reload.failure:
        return failed(
            f"the plugin does not start again after it was switched off in a running host: {reload.failure}", "plugin"
        )
    if lost := [each for each in reload.before.lasting if each not in reload.after.listed]:
        hint = "apply runs again. The host keeps the module's variables as they were, and the page those of window."
        return failed(f"after switching off and on, the plugin no longer has: {', '.join(lost)}\n{hint}", "plugin")
    if reload.in_page and not (in_page := comes_back(reload.in_page)):
        # A page that is loaded anew has it, so later steps can go on.
        return in_page.saying(REMEDY).showing("contained")
    return passed(f"switched off and on, it has its {len(reload.before.lasting)} registration(s) again")
