name: Test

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
    # The container supplies current Debian keys. mmdebstrap and bubblewrap need the privilege to mount.
    container:
      image: python:3.11-trixie
      options: --privileged
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
