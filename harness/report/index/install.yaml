install.pack:
  means: The plugin builds and packs into a tarball.
  cause: The code does not compile, or a pack script fails. If a program or the registry is missing, the check is
    inconclusive.
  fix: Read the message and `build.log` in the evidence. If the build needs more than a copy of the folder, run `npm
    pack` yourself and check the tarball.
install.files:
  means: The tarball holds every file that `package.json` or the code names, and the code imports no development
    dependency.
  cause: '`files` or `.npmignore` leaves a file out, the build does not write it, or a git URL''s commit does not hold it.'
  fix: Add the file to `files`, commit it, or move the package to `dependencies`.
  limit: It follows only relative paths that are written out in the source. In a tarball, it checks only the paths in
    `package.json` and the imports that run at the start. It does not ask for files that the host never reads, such as
    `types`.
install.imports:
  means: The host and its page still have every module and export that the plugin imports.
  cause: The plugin was written for another version of DSH.
  fix: Use what this host exports, or narrow the peer range.
  limit: An import that the code tests for or catches is left out. In the page, only names that the code calls or
    renders count.
install.api:
  means: The host has every export, and every member of a service, that the plugin's code uses. That includes code which
    no run has reached.
  cause: The plugin was written for another version of DSH.
  fix: Follow the advice in the message at each place that it lists, or narrow the peer range.
  limit: A use that the code may guard is only a suspect, and so is an event, a service or a slot that is gone. The
    check follows a service through variables, parameters and `this`, but not through other objects. It does not see a
    changed signature.
install.add:
  means: '`dsh plugin add` installs the tarball.'
  cause: The host refuses the peer range, the patch does not parse, or a dependency does not exist. Or pnpm refuses a
    dependency's install script, or the `prepare` script of a git URL.
  fix: Correct `package.json` or the patch. Name the scripts that your users must allow under `allow_builds`.
install.rows:
  means: The host loads the plugin's patch, and no row takes another's id.
  cause: Two rows share an id, and the host silently runs only the last.
  fix: Give the row an id of its own. To change an existing row, patch it by id, outside `insert`.
install.patch:
  means: Every entry of the plugin's patch applies.
  cause: An entry is aimed at a row that this host does not have, so the host skips it.
  fix: Correct the id. `dsh web --dump-config` lists the ids.
install.host:
  means: The chosen DSH could be installed.
  cause: No registry is reachable, the system has no wheel, or Node is too old for an npm build.
  fix: Run `dsh-e2e setup --dsh VERSION` with a network, or give `--dsh` an npm version or a path.
install.node:
  means: Node.js and npm run.
  cause: They are not on `PATH`.
  fix: Install Node.js 20 or later.
install.cache:
  means: The cache can be filled.
  cause: Its disk is read-only or has under 150 MB free, or npm cannot reach its registry.
  fix: Free space or set `DSH_E2E_CACHE`, then run `dsh-e2e setup`.
