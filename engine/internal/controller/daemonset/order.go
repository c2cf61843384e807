package daemonset

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller/kubelet"
)

// Contends reports whether it can matter if a DaemonSet's pod for some node is made before or
// after its others.
func Contends(st *cluster.State, daemonSet *cluster.Workload, pod *cluster.Template, node cluster.NodeID) bool {
	return len(st.ObjectsIn(cluster.Quotas, daemonSet.Namespace)) > 0 || reachesOtherNodes(&pod.Pod.Spec) || spendsBudget(st, pod, node)
}

func reachesOtherNodes(spec *corev1.PodSpec) bool {
	wide := func(term corev1.PodAffinityTerm) bool { return term.TopologyKey != corev1.LabelHostname }
	affinity := ptr.Deref(spec.Affinity, corev1.Affinity{})
	return len(ptr.Deref(affinity.PodAffinity, corev1.PodAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution) > 0 ||
		slices.ContainsFunc(ptr.Deref(affinity.PodAntiAffinity, corev1.PodAntiAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution, wide) ||
		slices.ContainsFunc(spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool {
			return c.WhenUnsatisfiable == corev1.DoNotSchedule && ptr.Deref(c.NodeAffinityPolicy, "") == corev1.NodeInclusionPolicyIgnore
		}) ||
		slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil || v.Ephemeral != nil })
}

// spendsBudget reports whether a pod may have to preempt one that a budget covers, which changes
// the victims on other nodes.
func spendsBudget(st *cluster.State, pod *cluster.Template, node cluster.NodeID) bool {
	if len(st.Objects(cluster.DisruptionBudgets)) == 0 || kubelet.OutOf(pod, &st.Nodes[node]) == "" {
		return false
	}
	for _, p := range st.PodsOn(node) {
		if p.Template.Priority < pod.Priority && len(st.BudgetsOver(p.Template)) > 0 {
			return true
		}
	}
	return false
}

// createOnEach makes a pod for each of some nodes, until admission refuses one.
func (d *daemonSet) createOnEach(nodes []cluster.NodeID) {
	d.State.SortNodes(nodes)
	var contending []cluster.NodeID
	open := make([]bool, len(nodes))
	for i, node := range nodes {
		if open[i] = len(nodes) > 1 && !d.ch.Canonical() && d.contends(node); open[i] {
			contending = append(contending, node)
		}
	}
	for i, node := range nodes {
		// The nodes that contend share out their turns, and the others keep theirs.
		if open[i] {
			d.Host.CatchUp()
			node = d.ch.Node(d.State, choice.Tie{Kind: choice.NodeOrder, What: "given its pod of " + d.w.Ref() + " first"}, contending)
			contending = slices.DeleteFunc(contending, func(n cluster.NodeID) bool { return n == node })
		}
		if !d.Create(d.requestFor(node)) && !d.w.Status.Rejected {
			return
		}
	}
}

func (d *daemonSet) contends(node cluster.NodeID) bool {
	pod, err := d.Admit(d.requestFor(node))
	return err == nil && Contends(d.State, d.w, pod, node)
}
