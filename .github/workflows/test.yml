name: Test

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    name: make ${{ matrix.targets }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        targets:
          - vet lint check-docs check-release
          - demo test
          - e2e
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install Terraform, OpenTofu, moto and hashicorp/aws
        run: |
          make programs
          echo "$PWD/.build/programs/bin" >> "$GITHUB_PATH"
      - run: go mod tidy -diff
      - run: make ${{ matrix.targets }}
