from harness.evidence.store import Store
from harness.run.case import Case


def test_a_ctrl_c_just_after_the_evidence_was_kept_does_not_erase_it(tmp_path):
    case = Case("a test")
    case.stores = [store := Store(tmp_path / "store")]
    store.event("something happened")
    kept = case.keep_evidence(tmp_path / "run")
    case.stores = []

    assert case.keep_evidence(tmp_path / "run") == kept != ()
