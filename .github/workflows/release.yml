name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  release:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Check that the tag is the manifest's version
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" blender_manifest.toml
      - run: python tools/dev.py build --all
      - name: Attach each platform's zip, with this version's part of the changelog
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          awk -v title="## ${GITHUB_REF_NAME#v}" '/^## /{ inside = $0 == title; next } inside' CHANGELOG.md > notes.md
          gh release create "$GITHUB_REF_NAME" dist/*.zip --verify-tag --notes-file notes.md
