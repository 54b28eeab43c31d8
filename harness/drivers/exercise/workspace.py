"""What made-up paths point at: a workspace like a real project's."""

import base64
import json
from pathlib import Path

from harness.drivers.exercise import documents
from harness.drivers.host.home import Home, write_files
from harness.drivers.host.images import RED_SQUARE

CHINESE_FOLDER = "文档 资料"
ODD_STEM = "docs/saved on Windows (1)"
ODD_TEXT = "\ufeffOnly words\r\n\r\nand no final newline"
PICTURE = base64.b64decode(RED_SQUARE.partition(",")[2])
FOLDERS = 40
FILES_PER_FOLDER = 25
SAMPLES = {
    "md": documents.MARKDOWN,
    "txt": "The lighthouse\nhas 30 steps\n",
    "csv": documents.CSV,
    "json": json.dumps(documents.RECORD),
    "yaml": documents.YAML,
    "html": documents.HTML,
    "js": documents.CODE,
    "ts": "export const lighthouse = (): number => 31\n",
    "py": "def lighthouse():\n    return 31\n",
}

SKILL = "---\nname: {}\ndescription: How to keep the lighthouse.\n---\n# Keeping it\n\nPaint it **before** winter.\n"


def add_skills(home: Home) -> None:
    """One of the user's own and one of the project's, for a plugin that manages skills or reads them."""
    for folder, name in ((home.dsh, "lighthouse"), (home.workspace / ".dsh", "keeper")):
        if not (folder / "skills" / name).exists():
            write_files(
                folder / "skills" / name, {"SKILL.md": SKILL.format(name), "notes/paint.md": documents.MARKDOWN}
            )


def fill(folder: Path) -> None:
    """A thousand small files, and those that code trips on. What the config or a plugin put there stays."""
    files = {
        "README.md": documents.MARKDOWN,
        "package.json": json.dumps({"name": "lighthouse", "version": "1.0.0"}),
        "LICENSE": "No extension, and no final newline",
        ".gitignore": "node_modules\n",
        "data/big.log": "2031-05-17 the lighthouse is lit\n" * 30_000,
        "node_modules/lamp/index.js": "module.exports = 1\n",
    }
    for extension in ("md", "txt"):
        files |= {f"docs/empty.{extension}": "", f"{ODD_STEM}.{extension}": ODD_TEXT}
    for stem in ("docs/sample", f"{CHINESE_FOLDER}/笔记 一"):
        files |= {f"{stem}.{extension}": text for extension, text in SAMPLES.items()}
    write_files(folder, {name: text for name, text in files.items() if not (folder / name).exists()})
    if not (picture := folder / "docs" / "sample.png").exists():
        picture.write_bytes(PICTURE)
    for part in range(FOLDERS):
        (parent := folder / "src" / f"area-{part // 8}" / f"part-{part}").mkdir(parents=True, exist_ok=True)
        for number in range(FILES_PER_FOLDER):
            (parent / f"unit-{number}.js").write_bytes(b"export const unit%d = () => %d\n" % (number, part))
