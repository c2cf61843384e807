version: "2"
run:
  tests: true
  timeout: 30m
linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, gocritic, misspell, nilerr, unconvert, usestdlibvars, wastedassign]
  exclusions:
    presets: [std-error-handling]
  settings:
    # The layers of docs/architecture.md. Each rule names a layer, and the only packages that may
    # import it. So a new package starts at the bottom, until it is listed here.
    depguard:
      rules:
        # One use each.
        uses:
          list-mode: lax
          files:
            - "**/engine/internal/**"
            - "!$test"
            - "!**/engine/internal/{check,testing}/**"
          deny:
            - {pkg: github.com/schedtest/sched-test/engine/internal/runner, desc: it is in a higher layer}
            - {pkg: github.com/schedtest/sched-test/engine/internal/check, desc: it is in a higher layer}
            - {pkg: github.com/schedtest/sched-test/engine/internal/snapshot, desc: it is in a higher layer}
        # What checks a run.
        verification:
          list-mode: lax
          files:
            - "**/engine/internal/**"
            - "!$test"
            - "!**/engine/internal/{runner,check,pull,entrypoint,snapshot,search,expect,reference,format,policy,golden,testing}/**"
          deny:
            - {pkg: github.com/schedtest/sched-test/engine/internal/search, desc: it is in a higher layer}
            - {pkg: github.com/schedtest/sched-test/engine/internal/expect, desc: it is in a higher layer}
            - {pkg: github.com/schedtest/sched-test/engine/internal/reference, desc: it is in a higher layer}
            - {pkg: github.com/schedtest/sched-test/engine/internal/policy, desc: it is in a higher layer}
            - {pkg: github.com/schedtest/sched-test/engine/internal/golden, desc: it is in a higher layer}
        # Settling, the clock and the steps.
        simulation:
          list-mode: lax
          files:
            - "**/engine/internal/**"
            - "!$test"
            - "!**/engine/internal/{runner,check,pull,entrypoint,snapshot,search,expect,reference,format,policy,golden,sim,testing}/**"
          deny:
            - {pkg: github.com/schedtest/sched-test/engine/internal/sim, desc: it is in a higher layer}
        # Controllers and autoscalers.
        control-loops:
          list-mode: lax
          files:
            - "**/engine/internal/**"
            - "!$test"
            - "!**/engine/internal/{runner,check,pull,entrypoint,snapshot,search,expect,reference,format,policy,golden,sim,controller,autoscaler,loop,testing}/**"
          deny:
            - {pkg: github.com/schedtest/sched-test/engine/internal/controller, desc: it is in a higher layer}
            - {pkg: github.com/schedtest/sched-test/engine/internal/autoscaler, desc: it is in a higher layer}
            - {pkg: github.com/schedtest/sched-test/engine/internal/loop, desc: it is in a higher layer}
        # The scheduler.
        scheduler:
          list-mode: lax
          files:
            - "**/engine/internal/**"
            - "!$test"
            - "!**/engine/internal/{runner,check,pull,entrypoint,snapshot,search,expect,reference,format,policy,golden,sim,controller,autoscaler,loop,scheduler,testing}/**"
          deny:
            - {pkg: github.com/schedtest/sched-test/engine/internal/scheduler, desc: it is in a higher layer}
        # The model of Kubernetes reads no file.
        loading:
          list-mode: lax
          files:
            - "**/engine/internal/**"
            - "!$test"
            - "!**/engine/internal/{runner,check,pull,entrypoint,snapshot,search,expect,reference,format,policy,golden,sim,load,testing}/**"
          deny:
            - {pkg: github.com/schedtest/sched-test/engine/internal/load, desc: it brings in Helm and Kustomize and CUE}
        # Helm, Kustomize and CUE stay behind load.
        renderers:
          list-mode: lax
          files:
            - "**/engine/internal/**"
            - "!$test"
            - "!**/engine/internal/{load,testing}/**"
          deny:
            - {pkg: helm.sh/helm, desc: only load may import it}
            - {pkg: sigs.k8s.io/kustomize, desc: only load may import it}
            - {pkg: cuelang.org/go, desc: only load may import it}
        # OPA stays behind policy.
        rego:
          list-mode: lax
          files:
            - "**/engine/internal/**"
            - "!$test"
            - "!**/engine/internal/{policy,testing}/**"
          deny:
            - {pkg: github.com/open-policy-agent/opa, desc: only policy may import it}
        # The program holds no test support.
        test-support:
          list-mode: lax
          files:
            - "$all"
            - "!$test"
            - "!**/engine/internal/testing/**"
            - "!**/engine/oracle/**"
          deny:
            - {pkg: github.com/schedtest/sched-test/engine/internal/testing, desc: it is only for tests and benchmarks}
formatters:
  enable: [gofmt]
