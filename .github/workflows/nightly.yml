name: nightly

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

defaults:
  run:
    shell: bash

jobs:
  suites:
    name: suites on ${{ matrix.os }}${{ matrix.unproven && ' (not yet proven)' || '' }}
    runs-on: ${{ matrix.os }}
    continue-on-error: ${{ matrix.unproven }}
    timeout-minutes: 330
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, unproven: false}
          - {os: windows-latest, unproven: true}
          - {os: macos-latest, unproven: true}
    steps:
      - uses: actions/checkout@v6.0.2
        with:
          persist-credentials: false
      - uses: ./.github/actions/prepare
      - run: python -m pip install -c constraints.txt .
      - name: Fetch last night's results
        uses: actions/cache/restore@v5.0.3
        with:
          path: reports/nightly/last-nightly.json
          key: nightly-${{ matrix.os }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nightly-${{ matrix.os }}-
      - run: dsh-e2e nightly --report-dir reports/nightly --repeat "$REPEAT" -- -n 2
        timeout-minutes: 300
        env:
          REPEAT: ${{ inputs.repeat || '1' }}
      - name: Write the job summary
        if: always() && hashFiles('reports/nightly/summary.md') != ''
        run: cat reports/nightly/summary.md >> "$GITHUB_STEP_SUMMARY"
      - name: Keep the report and its evidence
        if: always()
        uses: actions/upload-artifact@v7.0.0
        with:
          name: report-${{ matrix.os }}
          path: reports/nightly
          retention-days: 14
          overwrite: true
      - name: Keep tonight's results for tomorrow
        if: always() && hashFiles('reports/nightly/last-nightly.json') != ''
        uses: actions/cache/save@v5.0.3
        with:
          path: reports/nightly/last-nightly.json
          key: nightly-${{ matrix.os }}-${{ github.run_id }}-${{ github.run_attempt }}

  own-tests:
    name: all of the project's own tests
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v6.0.2
        with:
          persist-credentials: false
      - uses: ./.github/actions/prepare
      - run: python scripts/run.py test --nightly
        env:
          DSH_E2E_TEST_LOGS: "2000"
          DSH_E2E_TEST_SEED: ${{ github.run_number }}
      - if: failure()
        uses: actions/upload-artifact@v7.0.0
        with:
          name: report-own-tests
          path: reports
          retention-days: 14
          overwrite: true
