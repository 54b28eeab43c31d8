"""Whose fault a failed build is."""

import pytest

from harness.drivers.packages.building.failures import script_failure
from harness.system.process import Finished

TYPE_ERROR = "src/a.ts(2,3): error TS2339: Property 'tools' does not exist on type 'Context'."
HOST_TYPES = ["@deepseek-ai/dsh-tools"]
CASES = {
    "a type error": (TYPE_ERROR, [], True, "plugin"),
    "a type error, and the test runner is missing": (TYPE_ERROR, ["vitest"], True, "plugin"),
    "a type error, and the host's types are missing": (TYPE_ERROR, HOST_TYPES, True, "environment"),
    "a type error with other versions than the author's": (TYPE_ERROR, [], False, "environment"),
    "a syntax error, whatever is missing": ("a.ts(1,1): error TS1005: ';' expected.", HOST_TYPES, False, "plugin"),
    "a module that is missing here": ('[ERROR] Could not resolve "left/pad"', ["left"], True, "environment"),
    "a module that nobody declared": ('[ERROR] Could not resolve "left/pad"', [], True, "plugin"),
    "a checkout of the host": ("error TS2307: Cannot find module '@deepseek-ai/cordis'", [], True, "environment"),
    "a program, under cmd.exe": ("'bash' is not recognized as an internal command", [], True, "environment"),
    "a program, under a Chinese cmd.exe": ("'rm' 不是内部或外部命令", [], True, "environment"),
    "a setting": ("build: no checkout found, set DSH_CHECKOUT", [], True, "environment"),
    "a download": ("TypeError: fetch failed", [], True, "environment"),
    "a setting that no script reads": ("✔ says to set API_KEY\n✖ starts", [], True, "plugin"),
    "a download by the package manager": ("npm error code ENOTFOUND", [], True, "environment"),
    "a download by pnpm": ("\u2009ERR_PNPM_META_FETCH_FAIL\u2009 GET failed", [], True, "environment"),
    "a test about the network": ("✔ retries on ECONNRESET, and if fetch failed\n✖ starts", [], True, "plugin"),
    "a test about a full disk": ("ok 1 - survives ENOSPC\nKilled\nnot ok 2", [], True, "plugin"),
    "a file that is not found": ("config.json: not found\n✔ git: command not found", [], True, "plugin"),
    "a program, under dash": ("sh: 1: tsc: not found", [], True, "environment"),
    "a program, under macOS": ("sh: tsc: command not found", [], True, "environment"),
    "a program in a shell script": ("scripts/build.sh: line 3: tsc: command not found", [], True, "environment"),
    "a compile error that looks like a download": ("error TS2304: Cannot find name 'ENOTFOUND'", [], True, "plugin"),
}


@pytest.mark.parametrize(("output", "missing", "as_locked", "blame"), CASES.values(), ids=CASES)
def test_blame(output, missing, as_locked, blame):
    failure = script_failure("the build", Finished(1, output), missing, as_locked=as_locked, unset={"DSH_CHECKOUT"})
    assert failure.blame == blame
    assert output in str(failure)


@pytest.mark.parametrize(
    "said", ["'tsc' 不是内部或外部命令".encode("gbk"), 'Der Befehl "tsc" ist falsch geschrieben'.encode("cp850")]
)
def test_a_missing_program_in_the_language_and_code_page_of_any_windows(said):
    done = Finished(1, said.decode("utf-8", "replace"))
    assert "needs the program tsc" in str(script_failure("the build", done, [], as_locked=True, absent={"tsc"}))
    assert script_failure("the build", done, [], as_locked=True, absent={"rm"}).blame == "plugin"


def test_the_first_error_is_not_pushed_out():
    output = "\n".join(["building"] * 50 + [TYPE_ERROR] + ["  detail"] * 50)
    assert TYPE_ERROR in str(script_failure("the build", Finished(1, output), [], as_locked=True))


def test_an_optional_package_counts_only_if_the_build_asks_for_it():
    for output, blame in ((TYPE_ERROR, "plugin"), (f"Cannot find module '{HOST_TYPES[0]}'", "environment")):
        assert script_failure("the build", Finished(1, output), [], as_locked=True, optional=HOST_TYPES).blame == blame
