version: "3"

tasks:
  build:
    desc: Build ./sched-test
    cmd: go build -o sched-test ./cmd/sched-test

  test:
    desc: Run the tests that need only Go
    cmd: go test ./...

  lint:
    desc: Run golangci-lint on every module
    cmds:
      - golangci-lint run ./...
      - cd engine/oracle && golangci-lint run ./...
      - cd engine/oracle/autoscalers && golangci-lint run ./...
      - cd engine/oracle/karpenter && golangci-lint run ./...

  ci:
    desc: Run everything that a change must pass
    cmd: bash .ci/run

  oracle:
    desc: Hold the scheduler against kube-scheduler for 100,000 cycles, and admission against kube-apiserver
    dir: engine/oracle
    cmd: go test -timeout 1h -v -run Agrees -cycles 100000 -submissions 30000 {{.CLI_ARGS}}

  oracle-autoscalers:
    desc: Hold the VPA and the cluster autoscaler against the real code, for 1,000 decisions of each kind
    dir: engine/oracle/autoscalers
    cmd: go test -v -decisions 1000 {{.CLI_ARGS}}

  oracle-runs:
    desc: Play 500 whole scenarios on the real controllers and scheduler, and have the search reach each
    dir: engine/oracle
    cmd: go test ./controlplane -timeout 1h -v -runs 500 {{.CLI_ARGS}}

  oracle-karpenter:
    desc: Hold provisioning and disruption against Karpenter's own code for 5,000 decisions
    deps: [build-karpenter]
    cmd: go test ./engine/internal/autoscaler/karpenter -timeout 1h -v -run Agrees {{.CLI_ARGS}} -oracle '{{.ROOT_DIR}}/dist/karpenter-oracle'

  bench-karpenter:
    desc: Time sched-test and Karpenter's scheduler on 5,000 pending pods
    deps: [build-karpenter]
    cmd: go test ./engine/internal/autoscaler/karpenter -timeout 1h -run '^$' -bench Provisioning {{.CLI_ARGS}} -oracle '{{.ROOT_DIR}}/dist/karpenter-oracle'

  build-karpenter:
    internal: true
    cmd: go build -C engine/oracle/karpenter -o '{{.ROOT_DIR}}/dist/karpenter-oracle' .

  bench:
    desc: Time sched-test and kube-scheduler, and rewrite the tables in docs/performance.md
    dir: engine/oracle
    cmd: go run ./cmd/bench -write ../../docs/performance.md {{.CLI_ARGS}}

  soundness:
    desc: Hold the searches of ties and races against unreduced ones, on many more scenarios than the tests do
    cmd: go test ./engine/internal/search -timeout 2h -v -run 'Reduced|WhatBounds|SkippingIndependent|BelowTheFloor' -args -bounds-scenarios 10000 -pool-scenarios 8000 -scenarios 20000 -runs 1000 -race-scenarios 3000 -states 10000

  fuzz:
    desc: Fuzz each parser for FUZZTIME (2m)
    cmds:
      - for: [selector/FuzzParsers, selector/FuzzGlob, load/document/FuzzJSON, load/document/FuzzStream, load/manifest/FuzzRead, load/scenario/FuzzLoad]
        cmd: go test ./engine/internal/{{dir .ITEM}} -run '^$' -fuzz '^{{base .ITEM}}$' -fuzzminimizetime 20x -fuzztime {{.FUZZTIME | default "2m"}}

  release:
    desc: Build static archives with checksums in dist/ (task release -- v1.2.3)
    cmd: scripts/release {{.CLI_ARGS}}

  check-install:
    desc: Install HEAD with go install, then run init and run outside the checkout
    cmd: scripts/check-install
