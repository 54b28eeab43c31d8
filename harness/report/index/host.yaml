host.route:
  means: A route gives the expected status and body.
  cause: It is not registered, or its handler fails.
  fix: Read the answer in the message.
host.rpc:
  means: An RPC gives the expected value or error.
  cause: A wrong method or argument name, or its handler fails.
  fix: Give `arguments` by parameter name, and read the host's reason.
host.sent:
  means: The plugin or its page sent the expected HTTP requests. It is inconclusive for a host with no canned answer, as only those are recorded.
  cause: That code did not run, or it sends another URL, method, header or body.
  fix: Compare with the requests in the message.
host.logged:
  means: The host or the plugin logged the expected line.
  cause: That code did not run, or logs other words.
  fix: Compare with the latest lines, in the message.
host.guard:
  means: The guard is in place before made-up input is sent.
  cause: The host ignores `NODE_OPTIONS`, or `host.log` says why the guard did not load.
  fix: Use another host.
host.canary:
  means: dsh-e2e can see on this host what a trial needs to see, as its canary plugin has shown.
  cause: The host has changed a private API that dsh-e2e relies on. It is never the plugin's fault.
  fix: Upgrade dsh-e2e, or give `--dsh` a tested version.
host.workspace:
  means: The host's tools write to the workspace.
  cause: Its sandbox does not work here.
  fix: Run `dsh-e2e setup`.
host.sandbox:
  means: The host's tools cannot write outside the workspace.
  cause: bubblewrap is missing or may not run, or the host has changed.
  fix: Install bubblewrap, and allow unprivileged user namespaces.
host.behaviour:
  means: The host still behaves as plugin authors rely on.
  cause: A new release has changed it.
  fix: Read the claim in the message, and see whether your plugin depends on it.
