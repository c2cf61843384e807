package scenario

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// LoadOn is Load with a version of Kubernetes that overrides the scenario's, unless it is nil.
func LoadOn(file string, grammar Grammar, override *kubeversion.Version) ([]*Scenario, diag.List) {
	first := &loader{grammar: grammar, override: override}
	scenarios, errs := first.load(file)
	if first.Charts == 0 {
		return scenarios, errs
	}
	// Charts were rendered before the clusters had told their versions. Render them again for each other one.
	if !slices.ContainsFunc(scenarios, func(s *Scenario) bool { return s.Kubernetes == first.Kubernetes }) {
		errs = nil
	}
	for _, version := range kubeversion.All() {
		if version == first.Kubernetes || !slices.ContainsFunc(scenarios, func(s *Scenario) bool { return s.Kubernetes == version }) {
			continue
		}
		again, more := (&loader{grammar: grammar, override: &version}).load(file)
		for i, s := range scenarios[:min(len(scenarios), len(again))] {
			if s.Kubernetes == version {
				scenarios[i], again[i].VersionNote = again[i], s.VersionNote
			}
		}
		errs = append(errs, more...)
	}
	return scenarios, errs.Sorted()
}

// readVersion reads the key kubernetes, if it is there.
func (l *loader) readVersion(s *Scenario, written *document.Node) {
	if written == nil {
		return
	}
	version, err := kubeversion.Parse(written.Text)
	if err != nil {
		l.Errs.Addf(written.Pos(), "%v", err)
		return
	}
	// Charts see it, unless some were rendered already.
	if s.writtenVersion = &version; l.override == nil && l.Charts == 0 {
		l.Kubernetes = version
	}
}

// settleVersion takes the first of: the override, the key, what a snapshot noted, the kubelets' version, the default.
func (s *Scenario) settleVersion(override *kubeversion.Version) {
	if chosen := cmp.Or(override, s.writtenVersion); chosen != nil {
		s.Kubernetes = *chosen
		return
	}
	var servers, kubelets []string
	for _, item := range s.Start {
		if item.Object == nil {
			continue
		}
		if node, is := item.Object.Typed.(*corev1.Node); is {
			servers, kubelets = append(servers, node.Annotations[kubeversion.Annotation]), append(kubelets, node.Status.NodeInfo.KubeletVersion)
		}
	}
	for _, reported := range [][]string{servers, kubelets} {
		var found bool
		if s.Kubernetes, s.VersionNote, found = kubeversion.Detect(slices.Compact(reported)...); found {
			return
		}
	}
}
