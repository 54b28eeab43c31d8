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
upgrade.kept:
  means: Under `doctor --to`, a plugin has the same tools, commands, routes, skills, screens, presets and settings on
    both hosts.
  cause: A part of it waits for a service or a slot that the other host does not have.
  fix: Ask its author for a version that is made for that host.
  limit: A kind that one of the hosts does not show, such as the screens of 0.1, is not compared.
