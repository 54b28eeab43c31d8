host.route:
  means: A route gives the expected status and body.
  cause: The route is not registered, or its handler fails.
  fix: Read the answer in the message.
host.rpc:
  means: An RPC gives the expected value or error.
  cause: The name of the method or of an argument is wrong, or the handler fails.
  fix: Give `arguments` by parameter name, and read the host's reason.
  limit: A plugin that puts a login or a gateway of its own before the host makes the run inconclusive.
host.sent:
  means: The plugin or its page sent the expected HTTP requests.
  cause: That code did not run, or it sends another URL, method, header or body.
  fix: Compare with the requests in the message.
  limit: Only requests to a service that has a canned answer are recorded. For any other service the check is
    inconclusive.
host.logged:
  means: The host or the plugin logged the expected line.
  cause: That code did not run, or logs other words.
  fix: Compare with the latest lines, in the message.
host.guard:
  means: The guard is in place before made-up input is sent.
  cause: The host ignores `NODE_OPTIONS`, or `host.log` says why the guard did not load.
  fix: Use another host.
host.canary:
  means: dsh-e2e can observe on this host all that a trial needs. It tries that out on a small plugin of its own, the
    canary.
  cause: The host has changed a private API that dsh-e2e relies on. It is never the plugin's fault.
  fix: Upgrade dsh-e2e, or give `--dsh` a tested version.
host.workspace:
  means: The host's tools write to the workspace.
  cause: The host's sandbox does not work on this machine.
  fix: Run `dsh-e2e setup`.
host.sandbox:
  means: The host's tools cannot write outside the workspace.
  cause: bubblewrap is missing or may not run, or the host has changed.
  fix: Install bubblewrap, and allow unprivileged user namespaces.
host.behaviour:
  means: The host still behaves as plugin authors rely on.
  cause: A new release has changed it.
  fix: Read the claim in the message, and see whether your plugin depends on it.
