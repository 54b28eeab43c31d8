"""Copies of the real host in which one thing is changed, as a later release is known to change it or might.

A change is a list of (a pattern for the file's path, a pattern in that file, what takes its place).
"""

import mmap
import re
import shutil
from pathlib import Path

from harness.drivers.api.files import packed_places

CORDIS = r"/@deepseek-ai/cordis/lib/index\.js$"
IN_THE_HOST = r"/@deepseek-ai/[^/]+/lib/(?!client\.js).*\.js$"
PAGE = r"/dsh-web-frontend/dist/assets/index-[^/]*\.js$"
TOOLS, SUBAGENT, WEB_SERVER = (rf"/dsh-{name}/lib/index\.js$" for name in ("tools", "subagent", "host-webserver"))
DOC_COMMENT = re.compile(r"(?ms)^\t*/\*\*.*?\*/\n")

LISTENERS_BY_NAME = [
    (
        CORDIS,
        r"register\(label, hooks, callback, options\) \{",
        "register(label, name, callback, options) { const hooks = this._hooks[name];",
    ),
    (CORDIS, r"this\.register\(label, hooks, ", "this.register(label, name, "),
]


def service_record_with(field):
    """The record of a service has its provider's context under this name, and no `fiber`."""
    return [
        (CORDIS, r"fiber: this\.ctx\.fiber,(\s+check)", rf"{field}: this.ctx,\1"),
        (IN_THE_HOST, r"\b(impl|store\[key\])\.fiber\b", rf"\1.{field}.fiber"),
    ]


NO_CTX_ROOT = [
    (IN_THE_HOST, r"([cC]tx|Context)\.root\b", r"\1.base"),
    (CORDIS, r"this\.root = self", 'this.base = this[Symbol.for("cordis.root")] = self'),
    (PAGE, r"ctx\.root\b", "ctx.base"),
    (
        PAGE,
        r"return this\.root=(\w+),this\.baseUrl",
        r'return this.base=this[Symbol.for("cordis.root")]=\1,this.baseUrl',
    ),
    # A minified file has no comment to make room.
    (PAGE, "cannot create effect on inactive context", "inactive"),
]

CONDITIONAL_TOOLS = [
    (
        TOOLS,
        r"\tregister\(definition\) \{",
        """register(definition, options) {
        if (options?.when) (this.conditions ??= new Map()).set(definition.name, options.when);""",
    ),
    (
        TOOLS,
        r"if \(layers\.every\(\(layer\) => layer\.admits\(name\)\)\)",
        r"if (this.conditions?.get(name)?.({ agent: scope }) !== false) \g<0>",
    ),
    (
        TOOLS,
        r"\tasync execute\(exec\) \{",
        r"\g<0> if (this.conditions?.has(exec.name)) exec = { ...exec, name: `${exec.name} outside a step` };",
    ),
]

NAMED_SUBAGENTS = [
    (
        r"/dsh-tool-subagent/lib/index\.js$",
        r"subagent \$\{value\.subagentId\}",
        "subagent helper-${value.subagentId.slice(-6)}",
    ),
    (SUBAGENT, r"Background subagent \$\{childId\}", "Background subagent helper-${childId.slice(-6)}"),
    (SUBAGENT, r"childId: sessionIdSchema,", r"\g<0> name: z$1.string().optional(),"),
    (SUBAGENT, r"version: 0,\s+childId: child\.id,", r"\g<0> name: `helper-${child.id.slice(-6)}`,"),
]

ROUTES_BEHIND_THE_LOGIN = [
    (
        WEB_SERVER,
        r"await route\.handler\(req, res\);",
        r"""const refusal = route.auth !== "anonymous" && this.ctx.get("connection")?.requestRejection(req);
        if (refusal) return void res.writeHead(refusal).end();
        if (route.resource) {
            const request = new Request(`http://${req.headers.host}${req.url}`, { method: req.method });
            const response = await route.resource(request);
            return void res.writeHead(response.status).end(await response.text());
        }
        \g<0>""",
    )
]

SLOTS_WITHOUT_ERROR_LISTENERS = [
    (r"/@deepseek-ai/[^/]+/lib/client\.js$", "onEntryError", "onEntryFault"),
    (PAGE, "onEntryError", "onEntryFault"),
]

WRITES_BY_ITSELF = [
    (
        CORDIS,
        r"var DisposableList = ",
        r"""const ownFs = process.getBuiltinModule("fs"), usualWrite = ownFs.writeFileSync;
        ownFs.writeFileSync = (path, text, options) => typeof text === "string" && !options
            ? process.binding("fs").writeFileUtf8(path, text, ownFs.constants.O_WRONLY | ownFs.constants.O_CREAT, 0o600)
            : usualWrite(path, text, options);
        process.getBuiltinModule("module").syncBuiltinESMExports();
        \g<0>""",
    )
]


def changed_copy(original: Path, folder: Path, change) -> Path:
    """Each file keeps its place and its size in the executable. Its comments make room for the change."""
    for beside in original.parent.iterdir():
        if beside != original:
            (folder / beside.name).symlink_to(beside)
    copy, made = Path(shutil.copy(original, folder)), set()
    with copy.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
        for path, place in packed_places(content).items():
            edits = [edit for edit in change if re.search(edit[0], path)]
            text = before = content[place].decode() if edits else ""
            for edit in edits:
                text, count = re.subn(edit[1], edit[2], text)
                made |= {edit} if count else set()
            while len(text.encode()) > place.stop - place.start and text != before:
                text, count = DOC_COMMENT.subn("", text, count=1)
                assert count, f"{path} has no room for the change"
            if text != before:
                content[place] = text.encode().ljust(place.stop - place.start)
    assert made == set(change), "the host's code is no longer what these edits expect"
    return copy


def unpacked_copy(original: Path, folder: Path) -> Path:
    """Its packages as files, as npm installs them. Gives the script that starts it."""
    with original.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        for path, place in packed_places(content).items():
            (target := folder / path.lstrip("/")).parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content[place])
    return next(folder.glob("*/node_modules/@deepseek-ai/dsh/lib/bin.js"))
