"""Plugins named by a git URL, spelled as `dsh plugin add` or a browser's address bar spells it."""

import os
import re
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

from harness.drivers.packages.node import highest_version
from harness.system import cache, process, progress
from harness.system.errors import Unavailable, UsageError
from harness.system.redaction import keep_login_secret

FORGES = {"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org", "gist": "gist.github.com"}
SHORTHAND = re.compile(rf"({'|'.join(FORGES)}):([\w.-]+/[\w./-]+|(?<=gist:)\w+)")
ON_GITHUB = re.compile(r"[A-Za-z0-9][A-Za-z0-9-]*/[\w.-]+(#.*)?", re.ASCII)
FORGE_PAGE = re.compile(
    r"(https://(?:[^/@\s]+@)?(?:github\.com|gitlab\.com|bitbucket\.org|gitee\.com)/[\w.-]+/[\w.-]+)"
    r"(?:(?:/-)?/(?:tree|commit)/([^/]+)(/.*)?|/)?"
)
# After the host's name, git takes a colon for the start of a port in a URL, and of a path only without the scheme.
SSH_PATH = re.compile(r"(?:git\+)?ssh://([^/:\s]+:(?!\d+(?:/|$))\S+)")
GIT_URL = re.compile(r"git\+((?:https?|ssh|file)://.+)|((?:git|ssh)://\S+|https?://\S+\.git/?|git@[\w.-]+:\S+)")
# A git hook exports these, and they would aim our commands at the user's own repository.
REPOSITORY_VARIABLES = re.compile(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|PREFIX|\w*OBJECT_DIRECTOR\w+|SHALLOW_FILE|QUARANTINE_PATH)"
)
RANGE = "semver:"
COMMIT = re.compile(r"[0-9a-f]{7,40}")
KEPT_CLONES = 8


@dataclass(frozen=True)
class Repository:
    """`is_page`: it was named by a browser's address, in which nothing shows where the ref ends and the path starts."""

    url: str
    ref: str = ""
    path: str = ""
    is_page: bool = field(default=False, compare=False)

    @property
    def spec(self) -> str:
        url = self.url if self.url.startswith(("git@", "git:")) else f"git+{self.url}"
        url = url if "://" in url or url.startswith("git@") else f"git+ssh://{self.url}"
        parts = filter(None, [self.ref, f"path:/{self.path}" if self.path not in ("", ".") else ""])
        return f"{url}#{'&'.join(parts)}".removesuffix("#")

    def folder_in(self, clone: Path) -> Path:
        folder = (clone / self.path).resolve()
        if not (folder.is_relative_to(clone) and folder.is_dir()):
            raise UsageError(f"{self.spec}: the repository has no folder {self.path}.")
        return folder


def parse(source: str) -> Repository | None:
    address, _, fragment = source.partition("#")
    parts = re.split("&|::", fragment)
    ref = next((part for part in parts if not part.startswith("path:")), "")
    path = next((part.removeprefix("path:") for part in parts if part.startswith("path:")), "")
    is_page = False
    if found := SHORTHAND.fullmatch(address):
        url = f"https://{FORGES[found[1]]}/{found[2]}"
    elif found := FORGE_PAGE.fullmatch(address):
        url, is_page = found[1], bool(found[3] and not fragment)
        ref, path = ref or unquote(found[2] or ""), path or unquote(found[3] or "")
    elif found := SSH_PATH.fullmatch(address):
        url = found[1]
    elif found := GIT_URL.fullmatch(address):
        url = found[1] or found[2]
    else:
        return None
    for login in re.findall(r"([^\s/]+)@", url):
        keep_login_secret(login)
    return Repository(url, ref, path.strip("/"), is_page)


async def with_exact_ref(repository: Repository) -> Repository:
    """Put a tag in the place of a range of versions, and tell a branch such as feature/x from a path after it."""
    if not (repository.is_page or repository.ref.startswith(RANGE)):
        return repository
    listed = await _git(repository, "ls-remote", "--refs", "--heads", "--tags", "--", repository.url)
    if repository.is_page:
        whole = f"{repository.ref}/{repository.path}/"
        starts = [name for name in re.findall(r"\trefs/\w+/(.+)", listed) if whole.startswith(f"{name}/")]
        ref = max(starts, key=len, default=repository.ref)
        return Repository(repository.url, ref, whole.removeprefix(ref).strip("/"))
    versions = unquote(repository.ref.removeprefix(RANGE))
    if tag := await highest_version(re.findall(r"\trefs/tags/(.+)", listed), versions):
        return replace(repository, ref=tag)
    raise UsageError(f"{repository.spec}: the repository has no tag for a version in {versions}.")


async def clone(repository: Repository) -> Path:
    """The files of the commit that the URL means now. A commit is downloaded once."""
    repository = await with_exact_ref(repository)
    commit = await _commit(repository)

    async def fill(folder: Path) -> None:
        progress.show(f"Cloning {repository.url}")
        by_hash = commit == repository.ref
        branch = [f"--branch={repository.ref}"] if repository.ref else []
        await _git(
            repository, "clone", "--quiet", *([] if by_hash else ["--depth=1", *branch]), "--", repository.url, folder
        )
        if by_hash:
            await _git(repository, "-C", folder, "checkout", "--quiet", commit)
        if has_modules := (folder / ".gitmodules").exists():
            await _git(repository, "-C", folder, "submodule", "update", "--quiet", "--init", "--recursive")
        # CI uploads the cache, and git has kept the login with each address.
        if (address := re.sub(r"\A(https?://)[^/]*@", r"\1", repository.url)) != repository.url:
            await _git(repository, "-C", folder, "remote", "set-url", "origin", address)
            if has_modules:
                await _git(repository, "-C", folder, "submodule", "sync", "--quiet", "--recursive")

    folder = await cache.ensure(f"clones/{commit}", fill)
    cache.keep_recent(folder, KEPT_CLONES)
    return folder.resolve()


async def commit_around(folder: Path, ref: str) -> Repository | None:
    """What the ref means in the repository that holds this folder, if it means a commit. That only reads."""
    here = Repository(str(folder))
    try:
        asked = ["--show-toplevel", "--show-prefix", "--verify", "--end-of-options", f"{ref}^{{commit}}"]
        top, path, commit = (await _git(here, "-C", folder, "rev-parse", *asked)).splitlines()[-3:]
    except Unavailable:
        return None
    return Repository(top, commit, path.strip("/"))


async def check_out(repository: Repository, folder: Path) -> None:
    """Fill an empty folder with one commit of a repository on this machine, which is only read."""
    inside = ["-C", str(folder), "-c", f"core.hooksPath={os.devnull}"]
    await _git(repository, *inside, "init", "--quiet")
    fetch = ["-c", "protocol.version=2", "fetch", "--quiet", "--depth=1", "--", Path(repository.url).as_uri()]
    await _git(repository, *inside, *fetch, repository.ref)
    await _git(repository, *inside, "checkout", "--quiet", repository.ref)
    if (folder / ".gitmodules").exists():
        await _git(repository, *inside, "submodule", "update", "--quiet", "--init", "--recursive")


async def _commit(repository: Repository) -> str:
    ref = repository.ref
    names = [f"refs/heads/{ref}", f"refs/tags/{ref}"] if ref else ["HEAD"]
    listed = await _git(repository, "ls-remote", "--", repository.url, *names)
    if found := re.search(r"^([0-9a-f]{40,})\t", listed, re.MULTILINE):
        return found[1]
    if COMMIT.fullmatch(ref):
        return ref
    raise UsageError(f"{repository.spec}: the repository has no {f'branch or tag {ref}' if ref else 'commit'}.")


async def _git(repository: Repository, *arguments: str | Path) -> str:
    """It runs with the user's own settings, which hold their login."""
    if not (git := shutil.which("git")):
        raise Unavailable("install.pack", "git is not on PATH", "install git, or give the plugin's folder")
    env = {name: value for name, value in os.environ.items() if not REPOSITORY_VARIABLES.fullmatch(name)}
    env["GIT_TERMINAL_PROMPT"] = "0"
    done = await process.run([git, *arguments], env=env, timeout=cache.INSTALL_SECONDS)
    if done.code != 0:
        cause = f"git could not fetch {repository.spec}:\n{done.output[-1000:] or 'It ran out of time.'}"
        raise Unavailable("install.pack", cause, "check the address, your network and your login with `git clone`")
    return done.output
