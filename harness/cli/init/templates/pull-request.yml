# Checks this plugin on the real DSH for each pull request. A finding is shown at its file and line.
# The summary lists what behaves differently from the base branch.
name: @{name}-check

on:
  pull_request:
  workflow_dispatch:

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

@{settings}

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
@{install}
      # It builds the plugin in a copy, with the repository's own package manager.
      - name: Run dsh-e2e
        working-directory: @{folder}
        run: dsh-e2e check . ${GITHUB_BASE_REF:+--against HEAD^1} --report-dir "$RUNNER_TEMP/report"
      - name: Run the scenarios
        if: ${{ !cancelled() }}
        working-directory: @{folder}
        run: if [[ -d scenarios ]]; then dsh-e2e run ./scenarios --report-dir "$RUNNER_TEMP/report/scenarios"; fi
@{report}
