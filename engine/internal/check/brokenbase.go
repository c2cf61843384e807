package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/runner"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// A broken base must not block the change that mends it. So the check leaves out of the base what
// it cannot use, which then counts as new and excuses nothing.

// tolerate takes the errors in reading the base, and returns those that are the caller's mistake.
func (c *change) tolerate(errs diag.List) (fatal diag.List) {
	for _, e := range errs {
		switch {
		case e.Pos.File == "" && c.tree == nil:
			fatal = append(fatal, e)
		case e.Pos.File == "" && (strings.HasPrefix(e.Message, "no file matches") || strings.HasSuffix(e.Message, "yields no object")):
			// The change adds these files.
		default:
			c.baseErrors = append(c.baseErrors, e)
		}
	}
	return fatal
}

// withSoundBase works on a gate, again and again with less of the base, until the work finds no errors there.
func (c *change) withSoundBase(ctx context.Context, under stress, work func(*gate) (baseErrs diag.List)) {
	for errs := work(c.gate(under)); len(errs) > 0 && ctx.Err() == nil; errs = work(c.gate(under)) {
		c.shrinkBase(errs)
	}
}

// shrinkBase leaves out the part of the base that a run of it failed on: the objects that the
// errors point into, or else its own cluster, or else all.
func (c *change) shrinkBase(errs diag.List) {
	c.baseErrors = append(c.baseErrors, errs...)
	manifests := *c.before.manifests
	manifests.Start = slices.Clone(manifests.Start)
	broken := map[scenario.Item]bool{}
	for _, e := range errs {
		broken[enclosing(manifests.Start, e.Pos)] = true
	}
	manifests.Start = slices.DeleteFunc(manifests.Start, func(item scenario.Item) bool { return broken[item] })
	switch {
	case c.hasBase && len(manifests.Start) < len(c.before.manifests.Start):
		c.before.manifests = &manifests
	case c.changesCluster() && c.hasBase:
		c.before.cluster, c.lostBaseCluster = c.after.cluster, true
	default:
		c.before, c.hasBase = nil, false
	}
}

// enclosing is the last object that begins at or before a position in its file, if there is one.
func enclosing(items []scenario.Item, pos diag.Pos) (found scenario.Item) {
	for _, item := range items {
		if o := item.Object; o != nil && o.Pos.File == pos.File && o.Pos.Line <= pos.Line && (found.Object == nil || found.Object.Pos.Line <= o.Pos.Line) {
			found = item
		}
	}
	return found
}

// baseNotes tell of the errors in the base's own files.
func (c *change) baseNotes() []string {
	var lines []string
	for _, e := range c.baseErrors {
		if e.Pos.File != "" {
			lines = append(lines, fmt.Sprintf("%s: %s", e.Pos, e.Message))
		}
	}
	if lines == nil {
		return nil
	}
	return []string{"the base has errors, and what they are about counts as new: " + words.Some(slices.Compact(lines), 3)}
}

// baseWarnings tell of what kept a source of the base from being read at all, such as a chart's
// missing dependencies. That base may be sound and running, so its rollout was not checked.
func (c *change) baseWarnings() (warnings []runner.Warning) {
	for _, e := range c.baseErrors {
		if e.Pos.File == "" {
			warnings = append(warnings, runner.Warning{Unchecked: true, Finding: runner.Finding{
				Rule: ruleUnreadBase, File: c.pos.File, Object: "the base",
				Message: "the rollout from the base was not checked: " + e.Message,
				Fix:     "check the base out, prepare it, and name it with --base-folder",
			}})
		}
	}
	return warnings
}
