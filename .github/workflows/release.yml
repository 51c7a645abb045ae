# A tag such as v1.2.3 publishes a release. The secrets GPG_PRIVATE_KEY and
# GPG_PASSPHRASE hold the RSA key whose public half the registries have.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          # The release notes list the commits since the last tag.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          # What is signed is built from source alone.
          cache: false
      - uses: crazy-max/ghaction-import-gpg@v6
        id: key
        with:
          gpg_private_key: ${{ secrets.GPG_PRIVATE_KEY }}
          passphrase: ${{ secrets.GPG_PASSPHRASE }}
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: "~> v2"
          # Each platform compiles the EC2 SDK, which takes minutes and gigabytes.
          args: release --clean --parallelism 1 --timeout 80m
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
          GPG_FINGERPRINT: ${{ steps.key.outputs.fingerprint }}
