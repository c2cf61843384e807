package engine

import (
	"context"

	"github.com/schedtest/sched-test/engine/internal/check"
)

// Check tells whether a change rolls out and runs on its cluster, and whether the rules hold.
func Check(ctx context.Context, change Change, options Options) Result {
	return publicResult(check.Run(ctx, check.Request(change), options.internal()))
}

// CheckVersions is Check for each of Options.Kubernetes, or just once if that is empty.
func CheckVersions(ctx context.Context, change Change, options Options) []Result {
	return convertEach(check.RunOnVersions(ctx, check.Request(change), options.internal()), publicResult)
}

// Capacity tells how many more replicas of each workload in the manifests fit. The findings are errors in the input.
func Capacity(ctx context.Context, change Change, options Options) ([]Headroom, []Finding) {
	rooms, problems := check.Capacity(ctx, check.Request(change), options.internal())
	return convertEach(rooms, func(room check.Headroom) Headroom { return Headroom(room) }), publicFindings(problems)
}

// ExplainCheck is Explain for a pod of a Check, under the first entry of Change.Survive.
func ExplainCheck(ctx context.Context, change Change, query Query, options Options) (Explanation, []Finding) {
	explanation, problems := check.Explain(ctx, check.Request(change), query.internal(), options.internal())
	return publicExplanation(explanation), publicFindings(problems)
}
