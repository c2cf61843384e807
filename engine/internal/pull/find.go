package pull

import (
	"context"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/format"
	"github.com/schedtest/sched-test/engine/internal/load/chartstore"
	"github.com/schedtest/sched-test/engine/internal/load/checkout"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/gitops"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

// finder reads sources as run and check would, so that the store learns which charts they want.
type finder struct {
	Request
	store *chartstore.Store
	// base is nil with no BaseRef.
	base *checkout.Tree
}

func (f *finder) open(ctx context.Context) diag.List {
	var r disk.Reader
	for _, path := range f.Paths {
		if _, err := disk.Stat(path); err != nil && !strings.ContainsAny(path, "*?[{") {
			r.CannotRead(disk.Path{Path: path}, err)
		}
	}
	_, errs := gitops.NewRepositories(f.Repositories, f.Paths)
	if errs = append(errs, r.Errs...); f.BaseRef != "" && len(errs) == 0 {
		var err error
		if f.base, err = checkout.Extract(ctx, f.BaseRef); err != nil {
			errs.Addf(diag.Pos{}, "cannot read --base-ref %s: %v", f.BaseRef, err)
		}
	}
	return errs
}

func (f *finder) close() {
	if f.base != nil {
		f.base.Close()
	}
}

func (f *finder) shown(file string) string {
	if f.base == nil {
		return file
	}
	return f.base.Hide(file, f.BaseRef+":")
}

func (f *finder) read() (errs diag.List) {
	settings := scenario.Settings{Repositories: f.Repositories, Destination: f.Destination, Store: f.store}
	var manifests []string
	for _, path := range f.Paths {
		if files, _, _ := scenario.Discover([]string{path}); disk.IsFolder(path) || scenario.IsScenario(path) {
			for _, file := range files {
				_, more := format.LoadWith(file, settings)
				errs = append(errs, more...)
			}
		}
		if !scenario.IsScenario(path) {
			manifests = append(manifests, path)
		}
	}
	// One path may hold the sources of another, or be another cluster's version of it.
	groups := [][]string{manifests}
	if len(manifests) > 1 {
		groups = append(groups, slices.Collect(slices.Chunk(manifests, 1))...)
	}
	for _, paths := range groups {
		change := scenario.Change{Settings: settings, Head: scenario.Manifests{Sources: paths}}
		if f.base != nil {
			change.Base = &scenario.Manifests{Root: f.base.Root}
			for _, path := range paths {
				if counterpart, inside := f.base.Counterpart(path); inside {
					change.Base.Sources = append(change.Base.Sources, counterpart)
				}
			}
		}
		head, _ := change.Read()
		errs = append(errs, head.Errs...)
	}
	return errs.Sorted()
}
