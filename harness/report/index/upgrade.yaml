upgrade.old:
  means: The version given to `--upgrade-from` is the same package, and works on this host.
  cause: It is another plugin, or too old for the host.
  fix: Name a later version, or the host that it was made for.
upgrade.session:
  means: A session made with the older version goes on, with its preset and history.
  cause: A preset or an event type was renamed or removed.
  fix: Keep the old name working beside the new one.
upgrade.settings:
  means: Settings made with the older version still hold.
  cause: A key was renamed, and is back at its default.
  fix: Read the old key, or migrate it.
