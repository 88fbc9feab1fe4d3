name: CI
on: [push, pull_request]
permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    # The guests' kernels are Debian 12's packages, and the tests make namespaces and mounts.
    container:
      image: debian:12
      options: --privileged --init
    steps:
      - name: Install what the next two actions need
        run: apt-get -qq update && apt-get -qq -y install bzip2 ca-certificates git
      - name: Check out the whole history, from which test-compat builds the releases
        uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Install micromamba, through which check-macos gets zig and test-agents gets Node
        uses: mamba-org/setup-micromamba@v2
      - name: Allow user namespaces, which holes and views need
        run: echo 0 >/proc/sys/kernel/apparmor_restrict_unprivileged_userns
      - name: Own the checkout, or git refuses it
        run: chown -R root .
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - name: Install the build tools
        run: |
          brew install bison jansson make re2c
          echo "$(brew --prefix bison)/bin" >>"$GITHUB_PATH"
      - name: Build and test
        run: gmake -j3 CPPFLAGS="-I$(brew --prefix)/include" LDFLAGS="-L$(brew --prefix)/lib" test-macos
