import pytest

from harness.drivers.packages.javascript import imports_in

REQUIRE = "require('@host/ui')"


def test_static_imports_and_their_names():
    source = """
        import a, { b as c, "d" as e } from 'one'; import * as all from 'two'; export { f as g } from 'three'
        const text = `import x from 'in-text'`, pattern = /import 'y'/ // import 'in-comment'
    """
    found = {each.specifier: set(each.names) for each in imports_in("a.js", source)}
    assert found == {"one": {"default", "b", "d"}, "two": set(), "three": {"f"}}


@pytest.mark.parametrize(
    ("source", "optional"),
    [
        ("import('a')", False),
        ("require('a')", False),
        ("import('a').then(use).catch(() => {})", True),
        ("try { require('a') } catch {}", True),
        ("isOld ? require('a') : null", True),
    ],
)
def test_whether_the_code_is_prepared_for_an_absence(source, optional):
    assert [each.optional for each in imports_in("a.js", source)] == [optional]


@pytest.mark.parametrize(
    ("source", "needed"),
    [
        (f"let ui = {REQUIRE}; (0, r.jsx)(ui.Button, {{}}); (0, ui.open)(); new ui.Store()", "Button Store open"),
        (f"var ui = __toESM({REQUIRE}, 1); function f() {{ return ui.open() }}", "open"),
        (f"const {{ Button, Icon: I, unused }} = {REQUIRE}; createElement(Button); createElement(I)", "Button Icon"),
        (f"const ui = {REQUIRE}, I = ui.Icon; createElement(I)", "Icon"),
        (f"const ui = {REQUIRE}, h = React.createElement; h(ui.Icon); h('p', ui.style); use(ui.theme)", "Icon"),
        (f"const ui = {REQUIRE}, {{ jsx: h }} = r; (0, h)(ui.Icon); function f(h) {{ h(ui.theme) }}", "Icon"),
        (f"const ui = {REQUIRE}, h = (type, ...rest) => React.createElement(type, ...rest); h(ui.Icon)", "Icon"),
        (f"const ui = {REQUIRE}; function h(...all) {{ return React.createElement(...all) }} h(ui.Icon)", "Icon"),
        (f"const ui = {REQUIRE}, h = (type) => React.createElement(type ?? 'i'); h(ui.Icon)", ""),
        (f"const ui = {REQUIRE}; function h(type) {{ if (!type) return; return r.jsx(type) }} h(ui.Icon)", ""),
        (f"const ui = {REQUIRE}, box = (style) => React.createElement('p', style); box(ui.style)", ""),
        (f"const ui = {REQUIRE}, is = !!ui.New, f = () => (is ? jsx(ui.New) : jsx(ui.Old)), g = () => ui.go()", "go"),
        (f"const ui = {REQUIRE}; function f() {{ if (ui.New) return jsx(ui.New); return jsx(ui.Old) }}", ""),
        (f"const ui = {REQUIRE}; jsx(ui.New ?? 'i'); jsx(ui.Old)", "Old"),
        (f"const e = {REQUIRE}; e.open(); [].map((e) => e.trim()); function f({{ a: e }}) {{ e.pop() }}", "open"),
        (f"const e = {REQUIRE}; [].map(e => e.trim()); for (const e of []) e.pop(); {{ let e = ''; e.at() }}", ""),
        (f"const ui = {REQUIRE}; jsx(ui.New ?? ui.Old); ui.open?.(); if (ui.close) ui.close()", ""),
        (f"const {{ Icon }} = {REQUIRE}; typeof Icon === 'function' && jsx(Icon)", ""),
        ("load({ factory: (e) => { let p = e(`@host/ui`); p = f(p, 1); p.open() } })", "open"),
        (f"const ui = {REQUIRE}; if ('open' in ui) ui.open()", ""),
    ],
)
def test_members_that_a_page_bundle_cannot_do_without(source, needed):
    assert imports_in("client.js", source)[0].names == tuple(needed.split())
