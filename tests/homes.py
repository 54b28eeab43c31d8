"""Write a user's DSH home, with small plugins that need no install."""

import json
import os

HOST_BUNDLES = ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app"]
IDLE = "export function apply() {}"


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str | bytes) else json.dumps(content, indent=2)
    file.write_bytes(text.encode() if isinstance(text, str) else text)
    file.chmod(0o600)
    return file


def plugin_files(name, code=IDLE, *, page="", patch=None, **manifest):
    """Its one row has its name as the id. `page` is the body of its part of the page, which has `ctx` and `h`."""
    exports = {".": "./index.js", **({"./client": "./client.js"} if page else {})}
    dsh = {"bundle": {"patch": "./patch.yml"}, **({"client": {"platform": "web"}} if page else {})}
    client = (
        f"window.__ModuleLoader__.load({{ id: '{name}', factory: (require) => ({{ inject: ['slots'], apply(ctx) {{\n"
        f"const h = require('react').createElement\n{page}\n}} }}) }})"
    )
    return {
        "package.json": json.dumps(
            {"name": name, "version": "1.0.0", "type": "module", "exports": exports, "dsh": dsh} | manifest
        ),
        "patch.yml": json.dumps(patch or [{"insert": [{"id": name, "name": name}]}]),
        "index.js": code,
        **({"client.js": client} if page else {}),
    }


def write_home(home, plugins, patch="[]", profile="web"):
    """`plugins` maps each name, in order, to its code, to its files, or to None if it is listed but not there."""
    folder = home / "profiles" / profile
    for name, plugin in plugins.items():
        files = plugin_files(name, plugin) if isinstance(plugin, str) else plugin or {}
        for path, text in files.items():
            write(folder / "node_modules" / name / path, text)
    manifest = {
        "dependencies": dict.fromkeys(plugins, "^1.0.0"),
        "dsh": {"profile": {"bundles": [*HOST_BUNDLES, *plugins]}},
    }
    write(folder / "package.json", manifest)
    write(folder / "cordis.patch.yml", patch)
    return home


def tool(name, waits_for="tools"):
    return f"""export function apply(ctx) {{
  ctx.inject(['tools', '{waits_for}'], ({{ tools }}) => void tools.register({{
    name: '{name}', description: 'Say hello.', parameters: {{ type: 'object', properties: {{}} }},
    output: {{ schema: {{ type: 'string' }}, render: (_, text) => [{{ type: 'text', text }}] }},
    execute: async () => 'hello',
  }}))
}}"""


def hides(name, inject=(), when="true"):
    """The code of a plugin that keeps a tool from the model, with no error anywhere."""
    return f"""export const inject = {list(inject)}
export function apply(ctx) {{
  ctx.on('system-prompt/assemble', async (_assembly, _context, next) => {{
    const assembly = await next()
    return {{ ...assembly, tools: assembly.tools.filter((tool) => tool.name !== '{name}' || !({when})) }}
  }})
}}"""


def snapshot(folder):
    """All that a write could change: each entry's content or target, its mode, its time and its number of links."""
    found = {}
    for parent, folders, files in os.walk(folder):
        for path in (folder.joinpath(parent, name) for name in [*folders, *files]):
            status = path.lstat()
            content = path.readlink() if path.is_symlink() else path.read_bytes() if path.is_file() else None
            found[path] = content, status.st_mode, status.st_mtime_ns, status.st_nlink
    return found


def all_bytes(folder):
    return b"\n".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
