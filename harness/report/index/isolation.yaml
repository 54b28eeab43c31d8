isolation.files:
  means: Nothing but caches is written to the user's home.
  cause: A path is built from `~/.dsh`.
  fix: Build it from `DSH_HOME`.
  limit: The check sees writes below `HOME`, but not those to other absolute paths. What a made-up call writes there is
    only noted, unless it is below `~/.dsh`.
isolation.processes:
  means: No process outlives the host.
  cause: The plugin starts a child process and never ends it.
  fix: Start it in a `ctx.effect`, and return a function that ends it.
