# Save as .github/workflows/cost.yml. It expects profkit's package at the address in the variable PROFKIT_DEB.
name: cost
on: pull_request
permissions:
  contents: read
jobs:
  cost:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install
        env:
          PROFKIT_DEB: ${{ vars.PROFKIT_DEB }}
        run: |
          apt-get update
          apt-get install -y build-essential curl git valgrind
          curl -fsSL -o /tmp/profkit.deb "$PROFKIT_DEB"
          apt-get install -y /tmp/profkit.deb
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Compare
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          git config --global --add safe.directory "$PWD"
          sh check-cost.sh "$BASE"
      - name: Report
        if: ${{ !cancelled() && hashFiles('cost.md') != '' }}
        run: cat cost.md >> "$GITHUB_STEP_SUMMARY"
