name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        node: ['20', 'current']
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      # A skipped test fails in CI, so the sandbox and a browser must work.
      - name: Prepare the sandbox and the browser
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap postgresql python3-pytest socat tmux
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          bwrap --ro-bind / / --unshare-all true
          # The runner's image brings both. Ubuntu's own package of Chromium is a snap.
          chromium --version || google-chrome --version
      - run: .ci/run
