"""A made-up call or click may ask the plugin to delete sessions. Later steps then do without them."""

from harness.checks import contributions
from harness.checks.result import Result
from harness.drivers.host.presets import chat, main_preset
from harness.drivers.host.session import Session
from harness.steps.context import Context, Track


async def judge_removal(
    context: Context, stored_before: set[str], what: str, about: str, given: str = ""
) -> Result | None:
    """Give the fault, if there is one. `about` is what the user is told of `what`, and `given` its input.

    A session that was already lost before stays, for the step that shows it.
    """
    gone = stored_before and stored_before - context.rig.home.stored_sessions()
    for session in [each for each in context.rig.sessions if each.id in gone]:
        await _do_without(context, session)
    if all(each in given for each in gone) or (len(gone) == 1 and "${session}" in given):
        return None
    manifest = (await context.package()).manifest
    package = f"{manifest['name']} {manifest.get('description')}"
    result = contributions.removes_as_it_says(len(gone), what, about, package)
    if result and not contributions.announces_removal(about, package):
        context.mark("removal", "of stored sessions", "suspect", f"{result.message}, and does not say that it would")
    return None if result else result.about("stored sessions").showing("contained")


async def _do_without(context: Context, session: Session) -> None:
    """One that a later step goes back to gets a stand-in."""
    rig = context.rig
    rig.store.event(f"the plugin removed {session.id}")
    rig.sessions.remove(session)
    lost = context.tracks.pop(session.id, None)
    names = [name for name, track in context.named.items() if track is lost]
    is_current = lost and context.current is lost
    is_on_page = context.open_page and context.page.last_session is session
    if not (names or is_current or is_on_page):
        return
    stand_in = await used_session(context)
    context.named |= dict.fromkeys(names, stand_in)
    if is_current:
        context.current = stand_in
    if is_on_page:
        context.page.last_session = stand_in.session


async def used_session(context: Context) -> Track:
    """A new session with one turn. The current one stays as it is."""
    session = await context.rig.session(await main_preset(context.rig))
    track = context.tracks[session.id] = Track(session, context.rig.host)
    track.add(await chat(session, "Say hello"))
    await session.flush()
    return track
