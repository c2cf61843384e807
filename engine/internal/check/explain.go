package check

import (
	"context"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/runner"
)

// Explain shows a pod's last scheduling attempt in a check, under the first thing to survive.
// The findings are errors in the input or the query.
func Explain(ctx context.Context, request Request, query runner.Query, options runner.Options) (explanation runner.Explanation, problems []runner.Finding) {
	options, errs := options.OnOneVersion()
	if len(errs) > 0 {
		return explanation, runner.InputErrors(errs)
	}
	_, problems = withChange(ctx, request, options, func(c *change) (errs diag.List) {
		list, options := replayed(request, options)
		c.withSoundBase(ctx, list[0], func(g *gate) diag.List {
			if _, baseErrs := g.runBaseline(ctx, options); len(baseErrs) > 0 {
				return baseErrs
			}
			var r *runner.Runner
			if r, errs = g.compile(ctx, options); len(errs) == 0 {
				explanation, errs = r.Explain(ctx, query)
			}
			return nil
		})
		return errs
	})
	return explanation, problems
}
