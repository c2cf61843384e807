package advice

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

func (a attempt) ports(string) []obstacle {
	return []obstacle{{costNeighbour, func() string {
		holder := a.firstPod(func(p *cluster.Pod) bool {
			_, clashes := sharedPort(a.spec, &p.Template.Pod.Spec)
			return p.Node == a.nodeID && clashes
		})
		port, _ := sharedPort(a.spec, a.spec)
		if holder != nil {
			port, _ = sharedPort(a.spec, &holder.Template.Pod.Spec)
		}
		return fmt.Sprintf("use another hostPort than %d, which %s holds", port.HostPort, nameOf(holder))
	}}}
}

func sharedPort(own, other *corev1.PodSpec) (corev1.ContainerPort, bool) {
	for c := range admission.Containers(own) {
		for _, port := range c.Ports {
			for d := range admission.Containers(other) {
				if port.HostPort > 0 && slices.ContainsFunc(d.Ports, func(p corev1.ContainerPort) bool { return p.HostPort == port.HostPort && p.Protocol == port.Protocol }) {
					return port, true
				}
			}
		}
	}
	return corev1.ContainerPort{}, false
}

func (a attempt) podAffinity(reason string) []obstacle {
	return []obstacle{{costNeighbour, func() string {
		switch {
		case strings.Contains(reason, "existing pods"):
			return fmt.Sprintf("make the required anti-affinity of %s a preferred one", nameOf(a.firstPod(a.repelledBy)))
		case strings.Contains(reason, "anti-affinity"):
			return a.antiAffinity(reason)
		default:
			return a.affinity(reason)
		}
	}}}
}

func (a attempt) antiAffinity(reason string) string {
	var terms []string
	for _, term := range a.spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
		if a.rejectedWith(reason, func(spec *corev1.PodSpec) {
			spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution = []corev1.PodAffinityTerm{term}
		}) {
			terms = append(terms, fmt.Sprintf("to %s over %s", metav1.FormatLabelSelector(term.LabelSelector), term.TopologyKey))
		}
	}
	return fmt.Sprintf("make the required anti-affinity %s a preferred one", strings.Join(terms, " and "))
}

func (a attempt) affinity(reason string) string {
	terms := a.spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	term := terms[max(0, slices.IndexFunc(terms, func(term corev1.PodAffinityTerm) bool {
		return a.rejectedWith(reason, func(spec *corev1.PodSpec) {
			spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution = []corev1.PodAffinityTerm{term}
		})
	}))]
	domain, labelled := a.node.Object.Labels[term.TopologyKey]
	if !labelled {
		return fmt.Sprintf("give the nodes the label %s, which is the pod affinity's topologyKey", term.TopologyKey)
	}
	wanted := metav1.FormatLabelSelector(term.LabelSelector)
	other := a.firstPod(func(p *cluster.Pod) bool { return selects(term, p) && a.sharesDomain(p, term.TopologyKey) })
	if other != nil && other.Template.Namespace != a.pod.Template.Namespace {
		return fmt.Sprintf("add %s to the namespaces of the pod affinity to %s", other.Template.Namespace, wanted)
	}
	return fmt.Sprintf("run a pod with %s where %s=%s (or make the pod affinity a preferred one)", wanted, term.TopologyKey, domain)
}

// repelledBy only serves to name a pod, so it takes a namespaceSelector to match.
func (a attempt) repelledBy(p *cluster.Pod) bool {
	affinity := p.Template.Pod.Spec.Affinity
	return affinity != nil && affinity.PodAntiAffinity != nil &&
		slices.ContainsFunc(affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, func(term corev1.PodAffinityTerm) bool {
			namespace := a.pod.Template.Namespace
			covered := term.NamespaceSelector != nil || slices.Contains(term.Namespaces, namespace) || len(term.Namespaces) == 0 && p.Template.Namespace == namespace
			return covered && selects(term, a.pod) && a.sharesDomain(p, term.TopologyKey)
		})
}

func selects(term corev1.PodAffinityTerm, p *cluster.Pod) bool {
	return cluster.ParseSelector(term.LabelSelector).Matches(p.Template.Labels)
}

func (a attempt) sharesDomain(p *cluster.Pod, key string) bool {
	domain, labelled := a.w.State.Nodes[p.Node].Object.Labels[key]
	return labelled && domain == a.node.Object.Labels[key]
}
