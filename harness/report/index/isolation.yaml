isolation.files:
  means: Nothing but caches is written to the user's home.
  cause: A path is built from `~/.dsh`.
  fix: Build it from `DSH_HOME`.
  limit: It sees writes below `HOME`, not those to other absolute paths. What a made-up call writes there is only noted, unless it is below `~/.dsh`.
isolation.processes:
  means: No process outlives the host.
  cause: A child is started and never ended.
  fix: End it in a `ctx.effect`.
