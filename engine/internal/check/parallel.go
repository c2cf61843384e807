package check

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/runner"
)

// gateFunc runs the gate of one stress. It may shrink the base of the change.
type gateFunc func(ctx context.Context, c *change, under stress, options runner.Options) runner.Result

// results gives what running the gates one after another would give. Each runs beside the one
// before it, and no more do, since each holds a cluster of its own.
func (c *change) results(ctx context.Context, list []stress, options runner.Options, run gateFunc) iter.Seq2[int, runner.Result] {
	return func(yield func(int, runner.Result) bool) {
		// The gates of --fewest-nodes may share a world.
		if len(list) == 1 || c.unresized != nil {
			for i, under := range list {
				if !yield(i, run(ctx, c, under, options)) {
					return
				}
			}
			return
		}
		c.freeze()
		options = serialized(options)
		next := c.startGate(ctx, list[0], options, run)
		defer func() { next.abandon() }()
		for i := range list {
			current, last := next, i+1 == len(list)
			if !last {
				next = c.startGate(ctx, list[i+1], options, run)
			}
			result := current.wait()
			shrunk := len(current.change.baseErrors) > len(c.baseErrors)
			if *c = *current.change; !yield(i, result) {
				return
			}
			if shrunk && !last {
				next.abandon()
				next = c.startGate(ctx, list[i+1], options, run)
			}
		}
	}
}

// freeze lets goroutines share the objects of both sides.
func (c *change) freeze() {
	sides := []side{c.after}
	if c.before != nil {
		sides = append(sides, *c.before)
	}
	for _, s := range sides {
		for _, o := range slices.Concat(objectsOf(s.cluster), objectsOf(s.manifests)) {
			admission.Freeze(o)
		}
	}
}

// serialized calls the callbacks of some options one at a time.
func serialized(options runner.Options) runner.Options {
	var mu sync.Mutex
	for _, callback := range []*func(string){&options.OnInput, &options.OnProgress} {
		if call := *callback; call != nil {
			*callback = func(text string) {
				mu.Lock()
				defer mu.Unlock()
				call(text)
			}
		}
	}
	return options
}

// runningGate is a gate on a goroutine, with a copy of the change.
type runningGate struct {
	change *change
	result runner.Result
	done   sync.WaitGroup
	cancel context.CancelFunc
}

func (c *change) startGate(ctx context.Context, under stress, options runner.Options, run gateFunc) *runningGate {
	ctx, cancel := context.WithCancel(ctx)
	g := &runningGate{change: c.clone(), cancel: cancel}
	g.done.Go(func() {
		defer cancel()
		if crash := runner.Guard("", func() { g.result = run(ctx, g.change, under, options) }); len(crash) > 0 {
			g.result = runner.WithErrors(runner.Result{Name: resultName}, crash)
		}
	})
	return g
}

func (g *runningGate) wait() runner.Result {
	g.done.Wait()
	return g.result
}

func (g *runningGate) abandon() {
	g.cancel()
	g.done.Wait()
}
