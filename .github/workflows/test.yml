name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # The container supplies current Debian keys. mmdebstrap and bubblewrap need the privilege to mount.
    container:
      image: python:3.11-trixie
      options: --privileged
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  # Official builds, as the bpy module, which tools/dev.py installs. It has no window.
  bpy:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.13"]
        include:
          - python: "3.11"
            blenders: --blender 4.2 --blender 4.5
          - python: "3.13"
            blenders: "" # the newest
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install the libraries that bpy links to
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq --yes --no-install-recommends \
            libegl1 libgl1 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxt6 libxxf86vm1
      # A contact sheet is rendered with OpenGL or Metal, which these machines may lack.
      - run: python tools/dev.py test --only core --only blender ${{ matrix.blenders }} -- -k "not contact_sheet"
