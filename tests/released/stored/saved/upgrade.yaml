dsh-scenario: 1
config: false
plugin: ${fixtures}/plugins/sound/notes
steps:
  - pack
  - {old_version: "${fixtures}/plugins/sound/notes", skip: [note_add]}
  - {add: null, overrule: true}
  - compose
  - start
  - upgraded
