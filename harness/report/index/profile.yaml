profile.files:
  means: Under `doctor`, the profile's `package.json` and the user's patches can be read, and the host's own bundles are
    switched on.
  cause: A file was edited by hand, cut short by a crash, or saved with a byte order mark.
  fix: Correct the line that the message names.
  limit: The rest of the run goes without a damaged patch. If the manifest is damaged, every plugin in `node_modules` is
    taken to be on.
profile.plugins:
  means: Under `doctor`, the host loads every plugin that the profile has switched on.
  cause: An install was broken off, a linked folder has moved, or the plugin's version range excludes this host.
  fix: Install the plugin again, look for a version that fits the host, or switch it off.
