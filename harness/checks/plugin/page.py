"""Does the page load the plugin's bundle, and define the design tokens that it uses?"""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping

from harness.checks.result import Result, check, failed, inconclusive, passed
from harness.evidence.package import Package
from harness.evidence.plugin_host import ClientBundle

# A name that is completed at run time, as in var(--dsw-${x}), does not match.
TOKEN_USE = re.compile(r"var\(\s*(--ds[whl]?-[\w-]*\w)\s*([,)])")
NEXT_FALLBACK = re.compile(r"\s*var\(\s*(--[\w-]+)\s*,?")
BUNDLE_ID = re.compile(r"""__ModuleLoader__\.load\(\s*\{\s*["']?id["']?\s*:\s*["'`]([^"'`$]+)["'`]""")
MOST_TOKENS = 20


def with_wrong_id(boots: Result, name: str, sources: Mapping[str, str]) -> Result:
    """For a bundle with a wrong id, the page itself says only that it was registered twice."""
    ids = [id for text in sources.values() for id in BUNDLE_ID.findall(text)]
    if boots.ok or not ids or name in ids or f"{name}: import failed" not in boots.message:
        return boots
    cause = f'its bundle registers under the id "{ids[0]}", which must be the name of the package, "{name}"'
    return failed(f"{cause}\n{boots.message}", "plugin").named(boots.id).about("its id")


@check("page.bundle")
def bundle_listed(package: Package, sources: Mapping[str, str], page: ClientBundle) -> Result:
    if package.client is None:
        if any("__ModuleLoader__" in text for text in sources.values()):
            remedy = 'Add "client": {"platform": "web"} under "dsh" in package.json.'
            return failed(f"{package.client_file} is a bundle for the page, but it is not declared. {remedy}", "plugin")
        return passed("the plugin declares no bundle for the page")
    if page.boot_list is None:
        return inconclusive("the page has no boot list where we look for it", "use a host that we have tested")
    if package.name in page.boot_list:
        return passed(f"{package.name} is in the page's boot list")
    platform = package.client.get("platform") if isinstance(package.client, dict) else None
    cause = f'dsh.client.platform is {platform!r}, not "web"'
    if platform == "web":
        cause = f'the host lists a bundle only if an enabled row has the name "{package.name}"'
    return failed(f"{package.name} is not in the page's boot list: {cause}", "plugin")


@check("page.tokens")
def tokens_defined(sources: Mapping[str, str], page: ClientBundle) -> Result:
    """A token with a fallback is left to `token_notes`: the fallback shows, and the screens' contrast is measured."""
    if not any(token.startswith("--dsw-") for token in page.tokens):
        return inconclusive("the page defines no design token at all", "use a host that we have tested")
    if lines := _accounts(sources, page.tokens, with_fallback=False):
        return failed("\n".join(lines), "plugin")
    return passed("each design token that the plugin uses is defined or has a fallback")


def token_notes(sources: Mapping[str, str], page: ClientBundle) -> list[str]:
    return _accounts(sources, page.tokens, with_fallback=True)


def _accounts(sources: Mapping[str, str], defined: Collection[str], *, with_fallback: bool) -> list[str]:
    undefined = {
        token: file
        for file, text in sources.items()
        for token, has_fallback in _undefined(text, defined)
        if has_fallback == with_fallback
    }
    outcome = ", so its fallback shows in both themes" if with_fallback else ""
    lines = []
    for token, file in list(undefined.items())[:MOST_TOKENS]:
        nearest = difflib.get_close_matches(token, sorted(defined), n=3, cutoff=0.8)
        hint = f" Similar: {', '.join(nearest)}" if nearest else ""
        lines.append(f"{file} uses {token}, which the host does not define{outcome}.{hint}")
    return lines + ([f"and {len(undefined) - MOST_TOKENS} more tokens"] if len(undefined) > MOST_TOKENS else [])


def _undefined(text: str, defined: Collection[str]) -> Iterator[tuple[str, bool]]:
    """Each token, and whether a value of the plugin's own ends its chain of fallbacks."""
    excused_until = 0
    for use in TOKEN_USE.finditer(text):
        if use.start() < excused_until:
            continue
        chain, end = [use[1]], use.end()
        while text[end - 1] == "," and (fallback := NEXT_FALLBACK.match(text, end)):
            chain.append(fallback[1])
            end = fallback.end()
        excused_until = end
        # Plugins name their own options --dsh-*, and give them a default.
        is_option = use[2] == "," and use[1].startswith("--dsh-") and f"--dsw-{use[1][6:]}" not in defined
        if not is_option and not any(token in defined for token in chain):
            yield use[1], text[end - 1] == ","
