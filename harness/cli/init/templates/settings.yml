permissions:
  contents: read

env:
  # Where pip gets dsh-e2e: git+https://ADDRESS@COMMIT, or the path of a wheel in this repository.
  # Never the bare name: dsh-e2e is not on PyPI, so a package of that name there would be a stranger's.
  DSH_E2E_SOURCE: @{source}

defaults:
  run:
    shell: bash
