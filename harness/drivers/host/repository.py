"""The workspace's git repository. It is written by hand, so it needs no git and has the same ids in every run."""

import hashlib
import struct
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

AUTHOR, ADDRESS = "The keeper", "keeper@example.invalid"
FIRST_DATE, DAY = 1_700_000_000, 86_400
FILE_MODE = 0o100644
# The last lines keep the machine's own settings from starting anything or signing a commit.
CONFIG = f"""\
[core]
\trepositoryformatversion = 0
\tfilemode = false
\tbare = false
\tautocrlf = false
\tfsmonitor = false
\thooksPath = .git/hooks
[user]
\tname = {AUTHOR}
\temail = {ADDRESS}
[gc]
\tauto = 0
[commit]
\tgpgsign = false
[credential]
\thelper =
"""
PLAN, LAMP, LOG = "notes/plan.md", "src/lamp.js", "CHANGELOG.md"
HISTORY = {
    "Start the plan for the lighthouse": {PLAN: "# Plan\n\n- buy paint\n", LOG: "# Changes\n"},
    "feat: light the lamp": {LAMP: "export const lamp = () => 'on'\n"},
    "fix: 修复灯的颜色": {LAMP: "export const lamp = () => 'white'\n", LOG: "# Changes\n\n- The lamp is white.\n"},
}
STAGED = {"src/horn.js": "export const horn = () => 'loud'\n"}
UNSTAGED = {PLAN: "# Plan\n\n- buy paint\n- ask the keeper\n", "notes/ideas.md": "# Ideas\n\nA red stripe.\n"}


def create(workspace: Path) -> None:
    """An empty repository, unless there is one."""
    git = workspace / ".git"
    if not (git / "HEAD").exists():
        for folder in ("objects", "refs/heads", "refs/tags", "hooks", "info"):
            (git / folder).mkdir(parents=True, exist_ok=True)
        _write(git, {"HEAD": "ref: refs/heads/main\n", "config": CONFIG})


def fence(folder: Path) -> None:
    """Git's search for a repository fails here, also for a program that was given no GIT_CEILING_DIRECTORIES."""
    _write(folder, {".git": "gitdir: no-repository\n"})


def add_history(workspace: Path) -> None:
    """Three commits, a tag, a second branch, and a staged, a changed and an untracked file."""
    first, second, _ = add_commits(workspace, list(HISTORY.items()), STAGED)
    _write(workspace / ".git" / "refs", {"heads/lamp": f"{second}\n", "tags/v1.0.0": f"{first}\n"})
    _write(workspace, UNSTAGED)


def add_commits(
    workspace: Path, history: Sequence[tuple[str, Mapping[str, str | None]]], staged: Mapping[str, str] | None = None
) -> list[str]:
    """Make these the branch `main`, and give their ids. Each is a message and its changes, where None deletes."""
    git, files, commits = workspace / ".git", dict[str, str](), list[str]()
    for number, (message, changed) in enumerate(history):
        files = {name: text for name, text in {**files, **changed}.items() if text is not None}
        who = f"{AUTHOR} <{ADDRESS}> {FIRST_DATE + number * DAY} +0000"
        head = [f"tree {_tree(git, files).hex()}", *(f"parent {each}" for each in commits[-1:])]
        text = "\n".join([*head, f"author {who}", f"committer {who}", "", message, ""])
        commits.append(_store(git, "commit", text.encode()).hex())
    files |= staged or {}
    _write(git, {"refs/heads/main": f"{commits[-1]}\n"})
    _write(workspace, files)
    (git / "index").write_bytes(_index(git, files))
    return commits


def _write(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def _store(git: Path, kind: str, content: bytes) -> bytes:
    data = f"{kind} {len(content)}\0".encode() + content
    digest = hashlib.sha1(data, usedforsecurity=False).digest()
    (folder := git / "objects" / digest[:1].hex()).mkdir(exist_ok=True)
    (folder / digest[1:].hex()).write_bytes(zlib.compress(data))
    return digest


def _tree(git: Path, files: Mapping[str, str]) -> bytes:
    entries = {}
    for path, text in files.items():
        name, slash, _ = path.partition("/")
        if slash:
            inner = {each.partition("/")[2]: files[each] for each in files if each.startswith(f"{name}/")}
            entries[f"{name}/"] = f"40000 {name}\0".encode() + _tree(git, inner)
        else:
            entries[name] = f"{FILE_MODE:o} {name}\0".encode() + _store(git, "blob", text.encode())
    return _store(git, "tree", b"".join(entries[name] for name in sorted(entries)))


def _index(git: Path, files: Mapping[str, str]) -> bytes:
    """Version 2. With no times and inodes in it, git compares the files' contents, in a copy of the home too."""
    data = struct.pack(">4sII", b"DIRC", 2, len(files))
    for path, text in sorted(files.items()):
        blob, name = _store(git, "blob", text.encode()), path.encode()
        entry = struct.pack(">24xI8xI20sH", FILE_MODE, len(text.encode()), blob, min(len(name), 0xFFF)) + name
        data += entry + bytes(8 - len(entry) % 8)
    return data + hashlib.sha1(data, usedforsecurity=False).digest()
