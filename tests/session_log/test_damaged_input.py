"""Whatever the damage, both commands answer with a verdict or a message."""

import json

from harness.cli import main
from tests.log_oracle.damage import damaged
from tests.log_oracle.seeds import seed_logs


def test_no_damage_ends_in_a_traceback(tmp_path, capsys):
    codes = set()
    for number, case in enumerate(damaged(seed_logs([]), 60, run_seed=1)):
        (path := tmp_path / "log.jsonl.zstd").write_bytes(case.stored)
        codes.add(code := main(["inspect", str(path), "--json"]))
        if code != 2:
            assert json.loads(capsys.readouterr().out)["opens"] == (code == 0), case
        assert main(["inspect", str(path)]) == code, case
        made = main(["reproduce", str(path), "-o", str(tmp_path / f"{number}.yaml")])
        assert made == 0 or (made, bool(code)) == (2, True), (case, capsys.readouterr().err)
        capsys.readouterr()
    assert {0, 1} <= codes
