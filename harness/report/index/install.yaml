install.pack:
  means: The plugin builds and packs into a tarball.
  cause: A compile error or a failing pack script. A missing program or registry is inconclusive.
  fix: Read the message and `build.log` in the evidence. If the build needs more than a copy of the folder, run `npm
    pack` yourself and check the tarball.
install.files:
  means: The tarball holds every file that the manifest or the code names, and the code imports no development dependency.
  cause: '`files` or `.npmignore` leaves a file out, the build does not write it, or a git URL''s commit does not hold it.'
  fix: Add the file to `files`, commit it, or move the package to `dependencies`.
  limit: It follows relative paths that are written out in the source. In a tarball, only the manifest's paths and
    the imports that run at the start are checked. Files that the host never reads, such as `types`, are not asked for.
install.imports:
  means: The host and its page still have every module and export that the plugin imports.
  cause: The plugin was written for another version of DSH.
  fix: Use what this host exports, or narrow the peer range.
  limit: It leaves out what the code tests for or catches. In the page, it counts only names that the code calls or
    renders.
install.api:
  means: The host has each member of a service, and each export, that the plugin's code uses, also where no run got to it.
  cause: The plugin was written for another version of DSH.
  fix: Follow the advice in the message at each place that it lists, or narrow the peer range.
  limit: A use that the code may guard is only a suspect, and so is a listener, a service or a slot that is gone. It follows
    a service through variables, parameters and `this`, but not through other objects. A changed signature is not seen.
install.add:
  means: '`dsh plugin add` installs the tarball.'
  cause: The host refuses the peer range, the patch does not parse, a dependency does not exist, or pnpm refuses its
    install script or the `prepare` script of a git URL.
  fix: Correct `package.json` or the patch. Name the scripts that your users must allow under `allow_builds`.
install.rows:
  means: The host loads the plugin's patch, and no row takes another's id.
  cause: Two rows share an id, and the host silently runs only the last.
  fix: Give the row an id of its own. To change an existing row, patch it by id, outside `insert`.
install.patch:
  means: Every entry of the plugin's patch applies.
  cause: An entry is aimed at a row that this host does not have, so the host skips it.
  fix: Correct the id; `dsh web --dump-config` lists them.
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
