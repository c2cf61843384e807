package search

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// needs is what a template's pods ask of a node, beyond resources.
type needs struct {
	*cluster.Template
	reach
	ports []corev1.ContainerPort
	// repels has its required anti-affinity, and its hard spread constraints by hostname: a node with
	// none of the pods that one of those counts always meets it.
	repels []repulsion
	// spreads has all its hard spread constraints.
	spreads []corev1.TopologySpreadConstraint
	claims  []string
	// unknown means that the bounds cannot tell where its pods would run.
	unknown bool
}

// repulsion keeps some pods out of a domain.
type repulsion struct {
	key      string
	selector labels.Selector
	// anyNamespace is set unless it is about the pod's own namespace alone.
	anyNamespace, isSpread bool
	// isExact means that it keeps out all the pods that it selects, and not at most those.
	isExact bool
}

func needsOf(t *cluster.Template) *needs {
	spec := &t.Pod.Spec
	n := &needs{Template: t, reach: reachOf(t), ports: cluster.HostPorts(t.Pod)}
	affinity := ptr.Deref(spec.Affinity, corev1.Affinity{})
	_, labelledOS := t.Labels[corev1.LabelOSStable]
	n.unknown = spec.ActiveDeadlineSeconds != nil || len(spec.ResourceClaims) > 0 ||
		labelledOS || spec.OS != nil && spec.NodeSelector[corev1.LabelOSStable] != string(spec.OS.Name) ||
		len(ptr.Deref(affinity.PodAffinity, corev1.PodAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution) > 0
	for _, term := range ptr.Deref(affinity.PodAntiAffinity, corev1.PodAntiAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution {
		r := repulsion{key: term.TopologyKey, selector: atLeast(term.LabelSelector), anyNamespace: len(term.Namespaces) > 0 || term.NamespaceSelector != nil}
		r.isExact = !r.anyNamespace && !cluster.ReadsBoundLabels(cluster.ParseSelector(term.LabelSelector))
		n.repels = append(n.repels, r)
	}
	for _, c := range spec.TopologySpreadConstraints {
		if c.WhenUnsatisfiable == corev1.ScheduleAnyway {
			continue
		}
		if n.spreads = append(n.spreads, c); c.TopologyKey == corev1.LabelHostname {
			n.repels = append(n.repels, repulsion{key: c.TopologyKey, selector: atLeast(c.LabelSelector), isSpread: true})
		}
	}
	for i := range spec.Volumes {
		if v := &spec.Volumes[i]; v.PersistentVolumeClaim != nil {
			n.claims = append(n.claims, v.PersistentVolumeClaim.ClaimName)
		} else {
			n.unknown = n.unknown || !needsNoDisk(v)
		}
	}
	return n
}

func needsNoDisk(v *corev1.Volume) bool {
	return v.ConfigMap != nil || v.Secret != nil || v.EmptyDir != nil || v.Projected != nil || v.DownwardAPI != nil ||
		v.HostPath != nil || v.CSI != nil || v.NFS != nil || v.Image != nil
}

// atLeast takes in all that a selector does, whichever zone and region binding gives a pod.
func atLeast(written *metav1.LabelSelector) labels.Selector {
	selector := cluster.ParseSelector(written)
	if cluster.ReadsBoundLabels(selector) {
		return labels.Everything()
	}
	return selector
}

func (r *repulsion) selects(own, other *cluster.Template) bool {
	return (r.anyNamespace || own.Namespace == other.Namespace) && r.selector.Matches(other.Labels)
}

// excludes reports whether its pods can keep others off a node.
func (n *needs) excludes() bool { return len(n.ports)+len(n.repels) > 0 }

// conflicts tells whether a pod of another template can close its node to n's, and lists the
// topology keys of the wider domains that it can close.
func (n *needs) conflicts(other *needs) (onNode bool, wider []string) {
	note := func(r *repulsion) {
		if onNode = true; r.key != corev1.LabelHostname {
			wider = append(wider, r.key)
		}
	}
	for i := range n.repels {
		if r := &n.repels[i]; r.selects(n.Template, other.Template) {
			note(r)
		}
	}
	for i := range other.repels {
		if r := &other.repels[i]; !r.isSpread && r.selects(other.Template, n.Template) {
			note(r)
		}
	}
	return onNode || cluster.PortsClash(n.ports, other.ports), wider
}

// attachments stands for the volumes that a node can attach, as one more resource.
const attachments corev1.ResourceName = "attachments"

// resources lists those that its pods take.
func (n *needs) resources() []corev1.ResourceName {
	names := []corev1.ResourceName{corev1.ResourcePods, corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage, attachments}
	for _, other := range n.Requests.Other {
		names = append(names, other.Name)
	}
	return slices.DeleteFunc(names, func(name corev1.ResourceName) bool { return n.request(name) == 0 })
}

func (n *needs) request(name corev1.ResourceName) int64 {
	switch name {
	case corev1.ResourcePods:
		return 1
	case attachments:
		return disksOf(n.Template)
	default:
		return n.Requests.Of(name)
	}
}

func disksOf(t *cluster.Template) (count int64) {
	for i := range t.Pod.Spec.Volumes {
		count += int64(bit(!needsNoDisk(&t.Pod.Spec.Volumes[i])))
	}
	return count
}
