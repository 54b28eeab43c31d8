name: prepare
description: Python, Node and the host's sandbox. The runner brings Chrome.

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6.2.0
      with:
        python-version: "3.11"
    - uses: actions/setup-node@v6.2.0
      with:
        node-version: "24"
    # Ubuntu denies user namespaces, which bubblewrap and Chrome need, to programs that it has no profile for.
    - if: runner.os == 'Linux'
      shell: bash
      run: |
        sudo apt-get update -qq
        sudo apt-get install -yq bubblewrap
        sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
