      - uses: actions/checkout@v6.0.2
        with:
          persist-credentials: false
          # A pull request is checked out as a merge, whose first parent is its base branch.
          fetch-depth: 2
      - uses: actions/setup-python@v6.2.0
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v6.2.0
        with:
          node-version: "24"
          # Its own cache needs a lock file at the top of the repository.
          package-manager-cache: false
      # Ubuntu denies user namespaces, which bubblewrap and Chrome need, to programs that it has no profile for.
      - name: Install the host's sandbox
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -yq bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Fetch the hosts, packages and builds of earlier runs
        uses: actions/cache@v5.0.3
        with:
          path: ${{ runner.temp }}/cache
          key: @{name}-cache-${{ runner.os }}-${{ env.DSH_E2E_SOURCE }}-${{ hashFiles('**/package.json', '**/*lock*') }}
          restore-keys: @{name}-cache-${{ runner.os }}-
      - name: Install dsh-e2e
        env:
          FROM_FORK: ${{ github.event.pull_request.head.repo.fork }}
        run: |
          for wheel in .github/dsh_e2e-*.whl; do
            if [[ -z "$DSH_E2E_SOURCE" && -f "$wheel" ]]; then DSH_E2E_SOURCE=$wheel; fi
          done
          if [[ -z "$DSH_E2E_SOURCE" && "$FROM_FORK" == true ]]; then
            echo "::error::A pull request from a fork gets no repository variables. Write the address of dsh-e2e at the top of this workflow, or commit its wheel in .github."
            exit 1
          fi
          if [[ "$DSH_E2E_SOURCE" != */* && "$DSH_E2E_SOURCE" != *.whl ]]; then
            echo "::error::Set DSH_E2E_SOURCE to a git address or a wheel. See the top of this workflow."
            exit 1
          fi
          echo "DSH_E2E_CACHE=$RUNNER_TEMP/cache/dsh-e2e" >> "$GITHUB_ENV"
          python -m pip install --cache-dir "$RUNNER_TEMP/cache/pip" "$DSH_E2E_SOURCE"
