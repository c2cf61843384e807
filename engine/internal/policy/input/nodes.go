package input

import (
	"encoding/json"
	"regexp"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const cachedSelections = 1000

// nodeIndex sums up the nodes, until one of them changes.
type nodeIndex struct {
	st      *cluster.State
	version int64
	all     []node
	zones   map[string]bool
	// withAccelerators counts nodes.
	withAccelerators           int
	anyControlPlane, anyFailed bool
	// largest has the most CPU and the most memory of any node.
	largest cluster.Resources
	// taints lists those that keep pods away, each once.
	taints   []corev1.Taint
	labels   labelValues
	selected map[string][]*node
}

// node is input.node.
type node struct {
	*cluster.NodeSpec
	builder      *Builder
	accelerators []string
	controlPlane bool
	// tainted means that a taint keeps ordinary pods away.
	tainted bool
}

func (*node) facts() table { return nodeTable }

var nodeTable = table{
	"name":          define(func(n *node) string { return n.Name }),
	"live":          define(func(n *node) bool { return n.Live }),
	"object":        define(func(n *node) *ast.Term { return n.builder.nodeTerm(n.NodeSpec) }),
	"pool":          optional(func(n *node) string { return n.Pool }),
	"accelerators":  define(func(n *node) []string { return n.accelerators }),
	"control_plane": define(func(n *node) bool { return n.controlPlane }),
}

func (s *Step) listNodes(add func(member, bool)) {
	all := s.nodes().all
	s.items[Node] = make([]Item, 0, len(all))
	for id, n := range s.st.AllNodes() {
		add(&all[id], n.Live)
	}
}

// subject is the pool for a node that has one, since that is what its author wrote.
func (n *node) subject(func(...string) bool) Subject {
	about := nodeSubject(n.NodeSpec)
	if n.Pool != "" {
		about.kind, about.name = "Pool", n.Pool
	}
	return about
}

// accelerator tells devices that cost money from the other extended resources, such as network interfaces.
var accelerator = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)gpu|fpga|accelerator|neuron|gaudi|ascend|\b(tpu|npu|ipu|mig)\b`)
})

func accelerators(resources *cluster.Resources) []string {
	var names []string
	for _, amount := range resources.Other {
		if amount.Value > 0 && accelerator().MatchString(string(amount.Name)) {
			names = append(names, string(amount.Name))
		}
	}
	return names
}

func (s *Step) nodes() *nodeIndex {
	if index := s.index; index != nil && index.st.Related(s.st) && index.version == s.st.NodeVersion {
		return index
	}
	index := &nodeIndex{st: s.st, version: s.st.NodeVersion, all: make([]node, len(s.st.Nodes)), zones: map[string]bool{}}
	seen := map[corev1.Taint]bool{}
	for id, n := range s.st.AllNodes() {
		_, controlPlane := n.Object.Labels["node-role.kubernetes.io/control-plane"]
		_, master := n.Object.Labels["node-role.kubernetes.io/master"]
		view := node{NodeSpec: n.NodeSpec, builder: s.Builder, accelerators: accelerators(&n.Allocatable), controlPlane: controlPlane || master}
		for _, taint := range n.Object.Spec.Taints {
			if taint.TimeAdded = nil; taint.Effect != corev1.TaintEffectPreferNoSchedule {
				view.tainted = true
				if !seen[taint] {
					seen[taint], index.taints = true, append(index.taints, taint)
				}
			}
		}
		index.zones[n.Zone()] = true
		index.largest.CPU, index.largest.Memory = max(index.largest.CPU, n.Allocatable.CPU), max(index.largest.Memory, n.Allocatable.Memory)
		index.withAccelerators += min(1, len(view.accelerators))
		index.anyControlPlane, index.anyFailed = index.anyControlPlane || view.controlPlane, index.anyFailed || n.Failed
		index.all[id] = view
	}
	s.index = index
	return index
}

// offers reports whether some node of a kind is healthy, and has no cordon or taint that keeps the pod away.
func (index *nodeIndex) offers(pod *corev1.Pod, ofKind func(*node) bool) bool {
	for i := range index.all {
		if n := &index.all[i]; n.NodeSpec != nil && ofKind(n) && !n.Failed && !n.Object.Spec.Unschedulable && !repels(n.NodeSpec, pod) {
			return true
		}
	}
	return false
}

// selectedBy lists the nodes that a pod's nodeSelector and required node affinity allow.
func (index *nodeIndex) selectedBy(pod *corev1.Pod) []*node {
	key, _ := json.Marshal(corev1.PodSpec{NodeSelector: pod.Spec.NodeSelector, Affinity: &corev1.Affinity{NodeAffinity: nodeAffinity(&pod.Spec)}})
	nodes, known := index.selected[string(key)]
	if !known {
		required := nodeaffinity.GetRequiredNodeAffinity(pod)
		for i := range index.all {
			if n := &index.all[i]; n.NodeSpec != nil {
				if matches, _ := required.Match(n.Object); matches {
					nodes = append(nodes, n)
				}
			}
		}
		if index.selected == nil || len(index.selected) > cachedSelections {
			index.selected = map[string][]*node{}
		}
		index.selected[string(key)] = nodes
	}
	return nodes
}

// nodeAffinity is never nil.
func nodeAffinity(spec *corev1.PodSpec) *corev1.NodeAffinity {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return &corev1.NodeAffinity{}
	}
	return spec.Affinity.NodeAffinity
}

// prefers reports whether a pod's preferred node affinity favours a node.
func prefers(pod *corev1.Pod, n *node) bool {
	terms, err := nodeaffinity.NewPreferredSchedulingTerms(nodeAffinity(&pod.Spec).PreferredDuringSchedulingIgnoredDuringExecution)
	return err == nil && terms.Score(n.Object) > 0
}
