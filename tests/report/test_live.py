from harness.report.live import ERASE_LINE_ABOVE, LiveLines


def written(*, is_terminal):
    parts = []
    lines = LiveLines(parts.append, is_terminal=is_terminal)
    lines.set("calls", "calls: with made-up input\x1b[2J")
    lines.show("FAIL")
    lines.clear()
    return "".join(parts)


def test_a_terminal_has_its_live_lines_redrawn_below_each_lasting_one():
    first, second, last = written(is_terminal=True).split(ERASE_LINE_ABOVE)
    assert (second, last) == (f"FAIL\n{first}", "")
    assert "\x1b" not in first


def test_a_pipe_gets_only_the_lasting_lines():
    assert written(is_terminal=False) == "FAIL\n"
