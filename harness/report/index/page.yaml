page.browser:
  means: A Chromium starts.
  cause: None is installed.
  fix: Install Chrome, Edge or Chromium, or set `DSH_E2E_CHROMIUM`.
page.attached:
  means: '`attach` finds a DSH page.'
  cause: Nothing listens on the port, or the browser shows no DSH page.
  fix: Start DSH with `--remote-debugging-port=9223`, or give `--cdp`.
page.boots:
  means: The start page becomes usable, with no exception and no console error. A request to another site does not count.
    Nor does a refusal of a `fetch`, except with the status 500, or what the plugin logs about either.
  cause: A client bundle has a wrong id, requires a module that is gone, or throws.
  fix: Mend the first error in the message.
page.bundle:
  means: The plugin's client bundle is in the page's boot list.
  cause: The manifest does not declare it, or no active row is the package itself.
  fix: Declare the bundle, and insert a row with the package's name.
page.tokens:
  means: Every design token that the bundle uses is defined by the host.
  cause: The token was renamed, or never existed.
  fix: Use one that the host defines.
  limit: It reads `var(--dsw-…)`, `--ds-`, `--dsh-` and `--dsl-`. An undefined token with a fallback is a note.
page.slots:
  means: Each slot that the plugin fills exists.
  cause: The name is misspelt, or from an older host.
  fix: Use one of the similar names in the message.
  limit: Waiting for another plugin's slot, or for an old one beside its successor, passes.
page.errors:
  means: The plugin does not crash or throw in the open page.
  cause: A component reads data that is not there yet, or a handler throws.
  fix: Mend the line that the message names.
page.blank:
  means: A screen of the plugin draws something.
  cause: The component returns nothing, waits for ever, or has only an empty shadow root or a frame that does not load.
  fix: Show an empty state.
page.covers:
  means: Nothing of the plugin covers the host's controls.
  cause: A fixed element lies above them and takes their clicks.
  fix: Move it, or give it `pointer-events` of `none`.
page.text:
  means: The plugin's screens do not show `undefined`, `NaN`, `Invalid Date` or `[object Object]` by accident.
  cause: A missing value or translation.
  fix: Give it a default, in both languages.
page.legible:
  means: Text has a contrast of at least 1.5 to 1 on the screen, in both themes.
  cause: A fixed colour or gradient vanishes in one theme.
  fix: Take colours from the host's design tokens.
  limit: Text that is dimmed by `opacity` needs 1.25 to 1. A disabled control is left out.
page.habits:
  means: With the plugin, the composer still takes keys, lists commands and sends, replies can be read, and Escape
    closes Settings.
  cause: A global key handler or style, or a command whose `label` or `description` is not a function.
  fix: Limit the handler or style to the plugin's own elements, or mend the error in the message.
page.shows:
  means: The page shows the text or element.
  cause: The component crashed, is in a slot that is not shown, or has other words in this language.
  fix: Look at the screenshot, and at the page's errors in the message.
page.absent:
  means: The page does not show the text or element.
  cause: It was not removed, or other text matches too.
  fix: Remove it, or narrow the selector.
page.action:
  means: A click or another action in the page can be done.
  cause: The label is not there, the control is disabled, or something covers it.
  fix: Take the exact label from the list in the message. If the control comes late, raise `within` or `timeouts.control`.
page.control:
  means: A control has the expected value, and is checked and enabled as expected.
  cause: The plugin did not store or load the value, or has not updated the control.
  fix: Compare with the state in the message.
