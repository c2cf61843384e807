package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/checkout"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/runner"
)

// openTree turns BaseRef or BaseFolder into the base of each source, and sets BaseFolder.
func (c *change) openTree(ctx context.Context, request *Request) (errs diag.List) {
	var err error
	flag := "--base-ref " + request.BaseRef
	switch {
	case request.BaseRef+request.BaseFolder == "":
		return nil
	case request.BaseRef != "" && request.BaseFolder != "" || len(request.Base)+len(request.BaseCluster)+len(request.BaseValues) > 0:
		errs.Addf(diag.Pos{}, "--base-ref and --base-folder each give the whole base, so they go with no other --base flag")
		return errs
	case request.BaseRef != "":
		c.tree, err = checkout.Extract(ctx, request.BaseRef)
	default:
		c.tree, err = checkout.Open(ctx, request.BaseFolder)
		flag = "--base-folder " + request.BaseFolder
	}
	if err != nil {
		errs.Addf(diag.Pos{}, "%s: %v", flag, err)
		return errs
	}
	c.hasBase, request.BaseFolder = true, c.tree.Root
	for _, source := range request.Manifests {
		counterpart, inside := c.tree.Counterpart(source)
		switch {
		case source == "-" || !inside:
			errs.Addf(diag.Pos{}, "%s: %s is not in the repository, so it has no base there; use --base", flag, source)
		case disk.Exists(counterpart) || !disk.Exists(source):
			request.Base = append(request.Base, counterpart)
		default:
			c.notes = append(c.notes, fmt.Sprintf("the base has no %s, so no rollout from it was tried; if it was moved, name a folder that holds both paths", source))
		}
	}
	request.BaseCluster, request.BaseValues = c.baseOfSettings(ctx, request.Cluster), c.baseOfSettings(ctx, request.Values)
	for _, values := range request.Values {
		if slices.Contains(request.BaseValues, values) {
			c.notes = append(c.notes, fmt.Sprintf("git does not track %s, so the base has the same values", values))
		}
	}
	return errs
}

// baseOfSettings is the base of cluster or values files. One that git does not track, such as a
// fresh snapshot, is the same on both sides. One that the change adds has no base.
func (c *change) baseOfSettings(ctx context.Context, sources []string) []string {
	base := []string{}
	for _, source := range sources {
		switch counterpart, inside := c.tree.Counterpart(source); {
		case inside && disk.Exists(counterpart):
			base = append(base, counterpart)
		case source == "-" || !inside || !c.tree.Tracks(ctx, source) && disk.Exists(source):
			base = append(base, source)
		case disk.Exists(source):
		case c.tree.Tracks(ctx, source) || strings.Contains(source, "{"):
			base = append(base, counterpart) // a glob
		default:
			base = append(base, source)
		}
	}
	return base
}

// sameClusterInTree reports whether the other version has the cluster that was read, so that it
// need not be read again.
func (c *change) sameClusterInTree(request Request) bool {
	if c.tree == nil || len(request.BaseCluster) != len(request.Cluster) {
		return false
	}
	return !slices.ContainsFunc(c.after.cluster.Inputs, func(path string) bool {
		shared := slices.ContainsFunc(request.BaseCluster, func(source string) bool { return disk.Within(source, path) })
		return !shared && c.tree.Differs(path)
	})
}

// close removes the temporary files.
func (c *change) close() {
	if c.tree != nil {
		c.tree.Close()
	}
}

// hideTree takes the name of a temporary folder out of findings. Texts get git's REV:PATH.
func (c *change) hideTree(revision string, findings []runner.Finding) {
	for i := range findings {
		f := &findings[i]
		f.File, f.Message, f.Fix = c.hide(f.File, ""), c.hide(f.Message, revision+":"), c.hide(f.Fix, revision+":")
		for j := range f.Why {
			f.Why[j] = c.hide(f.Why[j], revision+":")
		}
	}
}

func (c *change) hide(text, label string) string {
	if c.tree == nil {
		return text
	}
	return c.tree.Hide(text, label)
}
