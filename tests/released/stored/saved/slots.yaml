# The last step fails with
# page.slots: the page has no slot sidebar.footer.actions, so what the plugin puts there never shows
dsh-scenario: 1
title: list what it puts into the page
config: false
plugin: ${fixtures}/plugins/screen-faults
steps:
  - pack
  - add: null
    overrule: true
  - compose
  - start
  - new: null
    name: main
  - chat: Say hello
  - built_in_call
  - chat: Say goodbye
  - page: en
  - slots
