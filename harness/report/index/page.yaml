page.browser:
  means: A Chromium starts.
  cause: None is installed.
  fix: Install Chrome, Edge or Chromium, or set `DSH_E2E_CHROMIUM`.
page.attached:
  means: '`attach` finds a DSH page.'
  cause: Nothing listens on the port, or the browser shows no DSH page.
  fix: Start DSH with `--remote-debugging-port=9223`, or give `--cdp`.
page.boots:
  means: The start page becomes usable, with no exception and no error in the console.
  cause: A client bundle has a wrong id, requires a module that is gone, or throws.
  fix: Mend the first error in the message.
  limit: A failed request to another site does not count. Neither does a `fetch` that the host refuses, unless the
    status is 500. What the plugin logs about such requests is left out too.
page.bundle:
  means: The plugin's client bundle is in the page's boot list.
  cause: The manifest does not declare it, or no active row is the package itself.
  fix: Declare the bundle, and insert a row with the package's name.
page.tokens:
  means: Every design token that the bundle uses is defined by the host.
  cause: The token was renamed, or never existed.
  fix: Use one that the host defines.
  limit: The check reads the CSS variables that start with `--dsw-`, `--ds-`, `--dsh-` and `--dsl-`. An undefined token
    that has a fallback is only a note.
page.slots:
  means: Each slot that the plugin fills exists.
  cause: The name is misspelt, or from an older host.
  fix: Use one of the similar names in the message.
  limit: The plugin may wait for another plugin's slot, or for an old slot if it also fills the one that replaced it.
page.errors:
  means: The plugin does not crash or throw in the open page.
  cause: A component reads data that is not there yet, or a handler throws.
  fix: Mend the line that the message names.
  limit: An error that you throw yourself, or that the browser raises for a failed request, passes unless it crashes a
    slot. A programming error that you catch fails if the screen then shows its message.
page.blank:
  means: A screen of the plugin draws something.
  cause: The component returns nothing, waits for ever, or has only an empty shadow root or a frame that does not load.
  fix: Show an empty state.
  limit: A screen may be blank if the guard has stopped one of its requests, or a route has refused one.
page.covers:
  means: Nothing of the plugin covers the host's controls in a window of 1280 by 720 pixels.
  cause: A fixed element lies above them and takes their clicks.
  fix: Move it, or give it `pointer-events` of `none`.
  limit: A dialog may cover them. So may a notice that goes away by itself, or that one of its buttons puts away. In a
    scenario without the guard, only buttons such as "Close" or "Got it" are tried. What a user can drag away is only a suspect.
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
  means: The host's own page still works with the plugin. The user can type, list commands, send a prompt and read the
    reply, and Escape closes Settings.
  cause: The plugin has a global key handler or style. Or the `label` or `description` of one of its commands is not a
    function.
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
