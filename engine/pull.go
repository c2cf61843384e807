package engine

import (
	"context"

	"github.com/schedtest/sched-test/engine/internal/pull"
)

// PullOptions say which remote charts to download into .sched-test.
type PullOptions struct {
	// Paths are scenarios, or manifests as for a Change.
	Paths []string
	// BaseRef adds the charts that the manifests name in a git revision.
	BaseRef string
	// Repositories and Destination are as in Options.
	Repositories []string
	Destination  string
	// Update resolves versions again, in place of keeping to the lock file.
	Update bool
	// PlainHTTP talks to OCI registries without TLS.
	PlainHTTP bool
	// OnChart hears of each chart once it is done, one at a time and in no fixed order.
	OnChart func(PulledChart)
}

// PulledChart is a remote chart that was asked for.
type PulledChart struct {
	Repository, Name, Version string
	// Downloaded is false for a chart that was there already.
	Downloaded bool
	// Problem says why it could not be pulled, if so.
	Problem string
	// File and Line are where it is named.
	File string
	Line int
}

// Pull downloads remote charts, for Run and Check to read. Problems are what kept it from looking for any.
func Pull(ctx context.Context, options PullOptions) (charts []PulledChart, problems []Finding) {
	internal := pull.Request{
		Paths: options.Paths, BaseRef: options.BaseRef, Repositories: options.Repositories, Destination: options.Destination,
		Update: options.Update, PlainHTTP: options.PlainHTTP,
	}
	if options.OnChart != nil {
		internal.OnChart = func(c pull.Chart) { options.OnChart(PulledChart(c)) }
	}
	pulled, errs := pull.Run(ctx, internal)
	return convertEach(pulled, func(c pull.Chart) PulledChart { return PulledChart(c) }), inputErrors(errs)
}
