package scenario

import (
	"cmp"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
	"github.com/schedtest/sched-test/engine/internal/load/chartstore"
	"github.com/schedtest/sched-test/engine/internal/load/gitops"
)

// Settings are what a command line says about every source.
type Settings struct {
	// Kubernetes, unless it is nil, overrides the version that the sources tell.
	Kubernetes *kubeversion.Version
	// Repositories has each --repo URL=DIR.
	Repositories []string
	Destination  string
	// Store has the pulled charts. Nil means the nearest one.
	Store *chartstore.Store
}

// begin forgets every release and object, for a cluster of a version, which may be nil. The paths are
// in the current work tree.
func (l *loader) begin(version *kubeversion.Version, paths ...string) *gitops.Expander {
	repositories, errs := gitops.NewRepositories(l.Repositories, paths)
	renderers := gitops.NewExpander(repositories, cmp.Or(l.Store, &chartstore.Store{}))
	renderers.Destination, renderers.MayLackDestination = l.Destination, true
	if version != nil {
		renderers.Helm.Cluster.Kubernetes = *version
	}
	l.Use(renderers)
	l.Errs, l.Unchecked, l.objects, l.included = append(l.Errs, errs...), nil, nil, nil
	return renderers
}

// follow ends the reading of manifests that are applied together, and adds what Flux and Argo CD make of them.
func (l *loader) follow(s *Scenario) {
	deployed := l.Follow(Objects(s.Start), l.objects)
	s.Start = slices.DeleteFunc(s.Start, func(item Item) bool { return deployed.Replaced[item.Object] })
	for _, o := range deployed.Added {
		s.Start = append(s.Start, Item{Object: o})
	}
	l.remember(s.Start)
}

// remember makes items part of the cluster for what is read later.
func (l *loader) remember(items []Item) {
	objects, next := Objects(items), l.Renderers().Next()
	next.Helm.Cluster = next.Helm.Cluster.With(objects)
	l.objects = append(l.objects, objects...)
	l.Use(next)
}

// Objects lists the objects among some items.
func Objects(items []Item) []*api.Object {
	objects := make([]*api.Object, 0, len(items))
	for _, item := range items {
		if item.Object != nil {
			objects = append(objects, item.Object)
		}
	}
	return objects
}
