name: ci
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true
jobs:
  ci:
    name: ${{ matrix.job }}
    strategy:
      fail-fast: false
      matrix:
        job: [lint, install, test, apiserver, oracle]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: go
        uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
          cache: false
      # Each job compiles other things, so each has its own cache.
      - uses: actions/cache@v5
        with:
          path: |
            ~/.cache/go-build
            ~/.cache/golangci-lint
            ~/go/pkg/mod
          key: ${{ matrix.job }}-go${{ steps.go.outputs.go-version }}-${{ hashFiles('**/go.sum', '.ci/run') }}
          restore-keys: ${{ matrix.job }}-go${{ steps.go.outputs.go-version }}-
      - if: matrix.job == 'apiserver'
        name: Install etcd and kube-apiserver
        shell: bash
        working-directory: ${{ runner.temp }}
        env:
          KUBERNETES: v1.37.2
          ETCD: v3.7.0
        run: |
          curl -fsSL "https://dl.k8s.io/release/$KUBERNETES/kubernetes-server-linux-amd64.tar.gz" | tar -xz
          curl -fsSL "https://github.com/etcd-io/etcd/releases/download/$ETCD/etcd-$ETCD-linux-amd64.tar.gz" | tar -xz
          printf '%s\n' "$PWD/kubernetes/server/bin" "$PWD/etcd-$ETCD-linux-amd64" >>"$GITHUB_PATH"
          echo SCHED_TEST_REQUIRE_APISERVER=1 >>"$GITHUB_ENV"
      - run: bash .ci/run "$JOB"
        env:
          JOB: ${{ matrix.job }}

  # The action itself, on the examples. Their golden files must match on every system.
  action:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./
        with:
          paths: scenarios
