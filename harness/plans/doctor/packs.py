"""A pack: the plugins and the settings of a profile in one small file, from which an author can rebuild it."""

import platform
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, JsonValue

from harness.drivers.homes.dummies import HOME, STAND_INS, Cleaner, dummy_of
from harness.drivers.homes.host_yaml import CODE
from harness.drivers.homes.places import ProfilePlace
from harness.drivers.homes.plugins import Plugin
from harness.drivers.homes.profile import UserProfile, read_plugins
from harness.drivers.homes.settings import Layer, Setting, may_be_set, setting_of
from harness.drivers.packages.profile import Gate, packed
from harness.drivers.rig import Rig
from harness.evidence.package import HOST_SCOPE
from harness.plans.doctor.for_author import impersonal
from harness.plans.scenario.keys import HostVersion
from harness.system.documents import Document, Section
from harness.system.errors import Halt, UsageError
from harness.system.redaction import redact
from harness.system.yaml_writer import dump

MARKER = "dsh-pack"
HEADING = (
    "The plugins and settings of a DSH profile, with dummies in place of secrets.\nRebuild it with: dsh-e2e doctor FILE"
)
MOST_PLUGINS = 300
NPM_NAME = re.compile(r"(@[a-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*", re.ASCII)
EXACT_VERSION = re.compile(r"\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?", re.ASCII)
# npm takes a name or a version with such an ending for a file.
ARCHIVE = re.compile(r"(?i)\.(tgz|tar|gz|zip|xz|bz2)$")
# What leads to a file or loads a module: an absolute or a climbing path, a placeholder of ours, or an address of code.
REACHES_OUT = re.compile(
    r"""(?i)(^|[\s="',;])([a-z]:[\\/]|[\\/~]|\.[\\/]|(data|file|node):)|(^|[\\/])\.\.|\$\{|%\w+%"""
)
STAND_IN = re.compile(rf"{re.escape(HOME)}/({STAND_INS}/\d+(\.\w+)?)", re.ASCII)
# The keys under which the host's own rows name a program or a module.
STARTS_CODE = (CODE, "insert", "command", "args", "plugins", "group")
PLAIN_ENTRY = ("id", "name", "config", "disabled")


def _matching(pattern: re.Pattern[str], what: str) -> AfterValidator:
    def validate(text: str) -> str:
        if text and (not pattern.fullmatch(text) or ARCHIVE.search(text)):
            raise ValueError(f"{text[:80]!r} is not {what}")
        return text

    return AfterValidator(validate)


class PackedPlugin(Section):
    name: Annotated[str, Field(min_length=1, max_length=214), _matching(NPM_NAME, "the name of an npm package")]
    version: Annotated[str, _matching(EXACT_VERSION, "an exact version such as 1.2.0")] = ""
    source: Literal["npm", "dsh", "other"] = "npm"

    @property
    def is_from_npm(self) -> bool:
        return self.source == "npm" and bool(self.version)


class PackedSetting(Section):
    layer: Layer = "profile"
    entry: dict[str, JsonValue]


class Pack(Section):
    version: Literal[1, "1"] = Field(alias="dsh-pack")
    dsh: HostVersion
    system: str = ""
    problems: list[str] = Field(default_factory=list)
    plugins: Annotated[list[PackedPlugin], Field(max_length=MOST_PLUGINS)] = Field(default_factory=list)
    settings: list[PackedSetting] = Field(default_factory=list)
    variables: dict[str, str] = Field(default_factory=dict)
    waivers: dict[str, list[str]] = Field(default_factory=dict)


def pack_text(profile: UserProfile, host: str, problems: Sequence[str]) -> str:
    plugins = [
        {
            "name": each.name,
            "version": each.version * bool(EXACT_VERSION.fullmatch(each.version)),
            "source": _source(each),
        }
        for each in profile.plugins
        if NPM_NAME.fullmatch(each.name)
    ]
    keys = {
        "problems": list(map(redact, problems)),
        "plugins": plugins,
        "settings": [{"layer": each.layer, "entry": each.entry} for each in profile.settings],
        "variables": profile.variables,
        "waivers": profile.waivers,
    }
    data = {MARKER: 1, "dsh": host, "system": platform.system(), **{key: each for key, each in keys.items() if each}}
    return dump(impersonal(data), HEADING)


def _source(plugin: Plugin) -> str:
    return "npm" if plugin.is_from_npm else "dsh" if plugin.is_hosts else "other"


def read_pack(path: Path) -> Pack:
    document = Document(path)
    if not (isinstance(document.data, dict) and MARKER in document.data):
        raise UsageError(f"{path}: not a file from `dsh-e2e doctor --pack`. Give such a file, or your DSH home.")
    return document.validate(Pack)


def risky_settings(pack: Pack) -> Iterator[str]:
    """Each part of a setting that holds code or a path, as it stands in the file."""
    for setting in pack.settings:
        if (safe := _safe_part(setting.entry)) != setting.entry:
            config, kept = setting.entry.get("config"), (safe or {}).get("config")
            rest = setting.entry
            if isinstance(config, dict) and isinstance(kept, dict):
                rest = {key: value for key, value in config.items() if key not in kept}
            yield f"{setting.entry.get('id', '')} {rest}".strip()


def _safe_part(entry: Mapping[str, Any]) -> dict[str, Any] | None:
    """Of a setting for a row that exists anyway, the keys that hold neither code nor a path."""
    config = entry.get("config")
    rest = {key: value for key, value in entry.items() if key != "config" or not isinstance(config, dict)}
    if any(key not in PLAIN_ENTRY for key in entry) or isinstance(config, list) or _is_risky(rest):
        return None
    safe = (
        {key: value for key, value in config.items() if not _is_risky({key: value})} if isinstance(config, dict) else {}
    )
    # An empty config would replace the row's own.
    return None if config and isinstance(config, dict) and not safe else {**entry, **({"config": safe} if safe else {})}


def _is_risky(value: Any) -> bool:
    if isinstance(value, dict):
        return any(key in STARTS_CODE or _is_risky(key) or _is_risky(item) for key, item in value.items())
    if isinstance(value, list):
        return any(map(_is_risky, value))
    return isinstance(value, str) and not STAND_IN.fullmatch(value) and bool(REACHES_OUT.search(value))


async def rebuild(
    pack: Pack, sources: Mapping[str, str], rig: Rig, *, is_trusted: bool
) -> tuple[UserProfile, list[Halt]]:
    """Install the `sources`, by name, into the rig's home, which never starts. Also gives the failures."""
    await rig.create_profile()
    failures = []
    for name, source in sources.items():
        try:
            await _install(rig, source)
        except (Halt, UsageError) as error:
            failures.append(Halt("install.add", f"{name} could not be installed, and is left out: {error}"))
    profile = read_plugins(ProfilePlace(rig.home.dsh, rig.home.profile.name))
    installed = {each.name: each for each in profile.plugins}
    installed |= {
        each.name: Plugin(each.name)
        for each in pack.plugins
        if each.source == "dsh" and each.name.startswith(HOST_SCOPE)
    }
    for each in (each for each in pack.plugins if each.is_from_npm and each.name in installed):
        installed[each.name].source = each.version
    order = dict.fromkeys([*(each.name for each in pack.plugins), *installed])
    profile.installed = [installed[name] for name in order if name in installed]
    profile.settings = list(settings_of(pack, is_trusted=is_trusted))
    profile.variables = variables_of(pack)
    profile.waivers = pack.waivers
    return profile, failures


async def _install(rig: Rig, source: str) -> None:
    """A refusal of its version is for the day to find. An install script is never allowed."""
    package = await packed(source)
    try:
        await rig.add_plugin(source, package=package)
    except Gate as gate:
        if "version" not in gate.lifted:
            raise
        await gate.lift()
        await rig.add_plugin(source, package=package)


def variables_of(pack: Pack) -> dict[str, str]:
    """Whatever the file says, each is a switch, a small number or a dummy that leads nowhere."""
    return {
        name: value if re.fullmatch(r"true|false|\d{1,5}", value) else dummy_of(re.sub(r"/|^\.|^\w:", "-", value))
        for name, value in pack.variables.items()
        if may_be_set(name)
    }


def settings_of(pack: Pack, *, is_trusted: bool) -> Iterator[Setting]:
    cleaner = Cleaner()
    for number, each in enumerate(pack.settings, 1):
        entry = dict(each.entry) if is_trusted else _safe_part(each.entry)
        if entry and (each.layer != "older" or entry.keys() >= {"id", "config"}):
            files = {path if suffix else f"{path}/.keep": "" for path, suffix in STAND_IN.findall(str(entry))}
            yield from filter(None, [setting_of(each.layer, f"settings:{number}", entry, cleaner, files)])
