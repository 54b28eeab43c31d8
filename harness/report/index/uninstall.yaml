uninstall.remove:
  means: '`dsh plugin remove` succeeds, and the host starts afterwards.'
  cause: The plugin has changed the profile.
  fix: Write nothing there.
uninstall.rows:
  means: After the removal, the rows start as they did before the install.
  cause: The plugin wrote a row into the user's patch.
  fix: Keep rows in the package's own patch.
uninstall.history:
  means: Sessions still open without the plugin.
  cause: Their logs hold events of the plugin's own type.
  fix: Mark such events `ignorable`, or store them elsewhere.
