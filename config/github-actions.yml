# Checks the notes that are committed to a repository.
# Save as .github/workflows/verify-memory.yml, and set the repository variable
# VERIFY_MEMORY_SOURCE to where pip finds verify-memory: git+https://HOST/PATH.git@TAG
name: verify-memory

on:
  pull_request:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  notes:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      issues: read # for notes that call an issue or a pull request open
      pull-requests: read
      security-events: write # for the SARIF upload
      actions: read # which in a private repository needs this too
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # history tells a removed name from one that never existed
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install verify-memory
        env:
          SOURCE: ${{ vars.VERIFY_MEMORY_SOURCE }}
        run: pip install "${SOURCE:?set the repository variable VERIFY_MEMORY_SOURCE}"

      - name: Annotate the notes that this pull request makes wrong
        if: github.event_name == 'pull_request'
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: verify-memory now --offline --no-host-checks --since "$BASE" --format github

      - name: Check every note
        if: github.event_name != 'pull_request'
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          verify-memory now --no-host-checks --fail-on never --format sarif > "$RUNNER_TEMP/notes.sarif"
          verify-memory report --format markdown >> "$GITHUB_STEP_SUMMARY"
      # Needs code scanning, which a private repository may not have.
      - uses: github/codeql-action/upload-sarif@v4
        if: github.event_name != 'pull_request'
        with:
          sarif_file: ${{ runner.temp }}/notes.sarif
          category: verify-memory
