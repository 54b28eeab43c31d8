# Runs this plugin on the pinned and the latest DSH every night, and says what changed since the night before.
name: @{name}

on:
  schedule:
    - cron: "17 19 * * *"
  workflow_dispatch:
    inputs:
      repeat:
        description: Run each test this many times, to tell flaky from broken
        default: "1"

permissions:
  contents: read

env:
  # Where pip gets dsh-e2e: git+https://ADDRESS@COMMIT, or the path of a wheel in this repository.
  # Never the bare name: dsh-e2e is not on PyPI, so a package of that name there would be a stranger's.
  DSH_E2E_SOURCE: @{source}

defaults:
  run:
    shell: bash

jobs:
  nightly:
    name: ${{ matrix.os }}${{ matrix.unproven && ' (not yet proven)' || '' }}
    runs-on: ${{ matrix.os }}
    continue-on-error: ${{ matrix.unproven }}
    timeout-minutes: 330
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, unproven: false}
          # dsh-e2e has not been run on these yet, so they do not fail the workflow.
          - {os: windows-latest, unproven: true}
          - {os: macos-latest, unproven: true}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: "22"
      # Ubuntu denies user namespaces, which bubblewrap and Chrome need, to programs that it has no profile for.
      - name: Install the host's sandbox
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -yq bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install dsh-e2e
        run: |
          if [[ "$DSH_E2E_SOURCE" != */* && "$DSH_E2E_SOURCE" != *.whl ]]; then
            echo "::error::Set DSH_E2E_SOURCE to a git address or a wheel. See the top of this workflow."
            exit 1
          fi
          python -m pip install "$DSH_E2E_SOURCE"
      - name: Build the plugin
        working-directory: @{folder}
        run: |
          @{install}
          npm run build --if-present
      - name: Fetch last night's results
        uses: actions/cache/restore@v4
        with:
          path: ${{ runner.temp }}/report/last-nightly.json
          key: @{name}@${{ matrix.os }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: @{name}@${{ matrix.os }}-
      # This runs all suites with the real engines. For less, name suites: `dsh-e2e nightly plugin resume ui`.
      - name: Run dsh-e2e
        working-directory: @{folder}
        run: dsh-e2e nightly --report-dir "$RUNNER_TEMP/report" --repeat "$REPEAT" -- -n 2
        timeout-minutes: 300
        env:
          REPEAT: ${{ inputs.repeat || '1' }}
      - name: Write the job summary
        if: always()
        run: cat "$RUNNER_TEMP/report/summary.md" >> "$GITHUB_STEP_SUMMARY" || true
      - name: Keep the report and its evidence
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: report-${{ matrix.os }}
          path: ${{ runner.temp }}/report
          retention-days: 14
          overwrite: true
      - name: Keep tonight's results for tomorrow
        if: always()
        uses: actions/cache/save@v4
        with:
          path: ${{ runner.temp }}/report/last-nightly.json
          key: @{name}@${{ matrix.os }}-${{ github.run_id }}-${{ github.run_attempt }}
