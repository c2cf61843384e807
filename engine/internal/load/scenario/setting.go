package scenario

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/kinds"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

// readSetting adds to s the keys that a Scenario and a Cluster share, other than cluster.
func (l *loader) readSetting(s *Scenario, doc *document.Node, o manifest.Options) {
	l.readVersion(s, doc.Get("kubernetes"))
	s.Start = slices.Concat(s.Start, l.nodeGroups(doc.Get("nodes"), o.Live), l.workloads(doc.Get("pods"), o))
	l.readSources(s, doc.Get("manifests"), o)
	if source := doc.Get("scheduler"); source != nil {
		s.Scheduler = l.scheduler(source)
	}
	for _, entry := range doc.Get("workloads").Fields() {
		kind := schema.ParseGroupKind(entry.Key)
		if kinds.BuiltIn(kind.Group, kind.Kind) || !strings.Contains(kind.Group, ".") || strings.ToLower(kind.Kind) == kind.Kind || strings.Contains(entry.Key, "/") {
			l.Errs.Addf(entry.KeyPos(), "%q is not a custom kind with its API group, such as CloneSet.apps.kruise.io", document.Shorten(entry.Key))
		}
		s.setWorkload(kind, entry.Text)
	}
	for _, m := range doc.Get("mutate").Each() {
		l.NeedItems(m.Get("patch"))
		l.CheckPatch("Pod", m.Get("patch"))
		s.Mutations = append(s.Mutations, admission.Mutation{Pos: m.Pos(), Pods: l.Selector(m.Get("pods")), Namespace: l.Namespace(m, ""), Patch: m.Get("patch").JSON()})
	}
	s.Timing = append(s.Timing, l.timing(doc.Get("timing"))...)
	s.InstanceTypes = withTypes(s.InstanceTypes, l.instanceTypes(doc.Get("instanceTypes")))
	for _, written := range doc.Get("policies").Each() {
		s.Policies = append(s.Policies, l.path(written))
	}
	for _, entry := range doc.Get("rules").Fields() {
		s.Rules = append(s.Rules, RuleLevel{Pos: entry.KeyPos(), Rule: entry.Key, Level: entry.Text})
	}
}

func (s *Scenario) setWorkload(kind schema.GroupKind, acts string) {
	if s.Workloads == nil {
		s.Workloads = map[schema.GroupKind]string{}
	}
	s.Workloads[kind] = acts
}

func (l *loader) scheduler(source *document.Node) *api.Object {
	errCount := len(l.Errs)
	var found []*api.Object
	for _, written := range source.Each() {
		for _, e := range l.source(written, manifest.Options{}) {
			if e.Object != nil && e.Object.IsSchedulerConfiguration() {
				found = append(found, e.Object)
			}
		}
	}
	if len(found) == 1 {
		return found[0]
	}
	if len(l.Errs) == errCount && !source.Incomplete {
		l.Errs.Addf(source.Pos(), "scheduler needs one KubeSchedulerConfiguration, and this holds %d", len(found))
	}
	return nil
}
