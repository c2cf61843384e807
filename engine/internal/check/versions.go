package check

import (
	"bytes"
	"context"
	"io"

	"github.com/schedtest/sched-test/engine/internal/runner"
)

// RunOnVersions is Run for each version of Kubernetes that the options ask for.
func RunOnVersions(ctx context.Context, request Request, options runner.Options) []runner.Result {
	// Each run reads what the earlier ones did of standard input, and then the rest.
	var piped bytes.Buffer
	results, errs := runner.OnVersions(options, func(one runner.Options) []runner.Result {
		again := request
		if request.Stdin != nil && len(options.Kubernetes) > 1 {
			again.Stdin = io.MultiReader(bytes.NewReader(piped.Bytes()), io.TeeReader(request.Stdin, &piped))
		}
		return []runner.Result{run(ctx, again, one)}
	})
	if len(errs) > 0 {
		return []runner.Result{runner.WithErrors(runner.Result{Name: resultName}, errs)}
	}
	return results
}

// Run tells whether a change rolls out and runs on its cluster, and whether the rules hold.
func Run(ctx context.Context, request Request, options runner.Options) runner.Result {
	if _, errs := options.OnOneVersion(); len(errs) > 0 {
		return runner.WithErrors(runner.Result{Name: resultName}, errs)
	}
	return RunOnVersions(ctx, request, options)[0]
}
