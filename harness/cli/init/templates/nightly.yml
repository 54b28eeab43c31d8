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

@{settings}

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
@{install}
      - name: Fetch last night's results
        uses: actions/cache/restore@v5.0.3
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
@{report}
      - name: Keep tonight's results for tomorrow
        if: always()
        uses: actions/cache/save@v5.0.3
        with:
          path: ${{ runner.temp }}/report/last-nightly.json
          key: @{name}@${{ matrix.os }}-${{ github.run_id }}-${{ github.run_attempt }}
