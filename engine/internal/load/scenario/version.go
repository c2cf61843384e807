package scenario

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// withVersion reads a cluster and chooses its version. If a chart was rendered for another one, since
// the files that tell it came later, all is read again.
func (l *loader) withVersion(read func(*kubeversion.Version) *Scenario, path string) *Scenario {
	errCount := len(l.Errs)
	first := l.begin(l.Kubernetes, path)
	s := read(l.Kubernetes)
	s.chooseVersion(l.Kubernetes)
	last := l.Renderers().Helm
	if last.HasReadCharts() && (last.Cluster.Kubernetes != s.Kubernetes || first.Helm.Cluster.Kubernetes != s.Kubernetes && hasLiveChart(s)) {
		l.Errs = l.Errs[:errCount]
		l.begin(&s.Kubernetes, path)
		s = read(&s.Kubernetes)
		s.chooseVersion(l.Kubernetes)
	}
	return s
}

func hasLiveChart(s *Scenario) bool {
	return slices.ContainsFunc(Objects(s.Start), func(o *api.Object) bool { return o.Live && o.Origin != nil })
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
	s.writtenVersion = &version
}

// chooseVersion takes the first of: the override, the key, what a snapshot noted, the kubelets' version, the default.
func (s *Scenario) chooseVersion(override *kubeversion.Version) {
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
