package search

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// fitProof shows that pods find a node however the other new pods fall.
type fitProof struct {
	*stepProof
	// wanted has the needs of each batch, or nil if no node could ever take its pods. excluding indexes
	// those that can keep others off a node.
	wanted    []*needs
	excluding []int
	// total sums the requests of the batches that are not pinned.
	total map[corev1.ResourceName]int64
	// unsafe has the nodes that have failed or have a NoExecute taint.
	unsafe []*cluster.NodeSpec
	// users indexes the batches by the claims that they name.
	users map[claimName][]int
}

func (s *stepProof) checkRoom() {
	f := &fitProof{stepProof: s, wanted: make([]*needs, len(s.batches)), total: map[corev1.ResourceName]int64{}, users: map[claimName][]int{}}
	pending, lowest := map[*cluster.Template]bool{}, s.room.lowest
	for _, p := range s.st.AllPods() {
		if p.Pending() {
			pending[p.Template.Unbound] = true
		}
	}
	for i := range s.batches {
		b := &s.batches[i]
		if n := s.room.needsOf(b.pod.Template); !pending[n.Template] || b.isPinned() || !f.neverFits(n) {
			f.count(i, n)
			lowest = min(lowest, n.Priority)
		}
	}
	for i := range s.st.Nodes {
		if n := s.st.Nodes[i].NodeSpec; n.Failed || len(n.Object.Spec.Taints) > 0 && !n.ToleratedBy(nil, corev1.TaintEffectNoExecute) {
			f.unsafe = append(f.unsafe, n)
		}
	}
	var namespaces []string
	for i, n := range f.wanted {
		b := &s.batches[i]
		if !b.due || s.obstacle != "" {
			continue
		}
		// A pod that may find no node must not be able to preempt, to make a pool grow, or to take
		// the room of a DaemonSet on the next new node.
		mustFit := b.isPinned() || b.pod.Template.Priority > lowest || s.w.Program.AddsNodes || s.added > 1 || s.matters(&s.workloads[s.workloadOf[b.top]])
		if mustFit {
			namespaces = append(namespaces, b.pod.Template.Namespace)
		}
		if n != nil {
			s.meets(noRoom, mustFit && pending[n.Template])
			f.checkBatch(b, n, mustFit)
		}
		s.meets(overBudget, s.work > s.limit)
	}
	slices.Sort(namespaces)
	for _, namespace := range slices.Compact(namespaces) {
		s.checkQuotas(namespace)
	}
}

// neverFits reports whether a pod stays Pending in every run.
func (f *fitProof) neverFits(n *needs) bool {
	spec, base := &n.Pod.Spec, f.room.base.State
	if len(spec.SchedulingGates) > 0 || !f.w.Program.Config.Handles(spec.SchedulerName) {
		return true
	}
	f.work += int64(len(f.st.Nodes))
	for id := range f.st.Nodes {
		node, has := &f.st.Nodes[id].Allocatable, n.selects(f.st.Nodes[id].NodeSpec)
		if id < len(base.Nodes) {
			has = !base.Nodes[id].Gone && n.has(base.Nodes[id].NodeSpec)
		}
		if has && n.Requests.CPU <= node.CPU && n.Requests.Memory <= node.Memory {
			return false
		}
	}
	return !f.w.Program.AddsNodes
}

func (f *fitProof) count(i int, n *needs) {
	b := &f.batches[i]
	if f.wanted[i] = n; n.excludes() {
		f.excluding = append(f.excluding, i)
	}
	for _, claim := range n.claims {
		name := claimName{n.Namespace, claim}
		f.users[name] = append(f.users[name], i)
	}
	if !b.isPinned() {
		addRequests(f.total, n, b.count)
	}
}

// addRequests stops short of an overflow.
func addRequests(total map[corev1.ResourceName]int64, n *needs, count int64) {
	const most = math.MaxInt64 / 2
	for _, name := range n.resources() {
		if request := n.request(name); request > (most-total[name])/count {
			total[name] = most
		} else {
			total[name] += count * request
		}
	}
}

func (f *fitProof) checkBatch(b *batch, n *needs, mustFit bool) {
	f.meets(unknownNeeds, n.Pod.Spec.NodeName != "" || mustFit && n.unknown)
	f.meets(namespacesVary, f.namespacesEdited && (f.room.readsNamespaces || selectsNamespaces(n.Template)))
	if b.isPinned() {
		f.checkPinned(b, n)
		return
	}
	f.work += int64(len(f.unsafe))
	f.meets(unsafeNode, slices.ContainsFunc(f.unsafe, n.suffersOn))
	if mustFit {
		f.checkFree(b, n)
	}
}

// suffersOn reports whether a pod could land on a node, and not run there or not for long.
func (n *needs) suffersOn(node *cluster.NodeSpec) bool {
	expires := func(t corev1.Toleration) bool {
		return t.TolerationSeconds != nil && slices.ContainsFunc(node.Object.Spec.Taints, func(taint corev1.Taint) bool {
			return reach{tolerations: []corev1.Toleration{t}}.tolerates(taint)
		})
	}
	return node.ToleratedBy(n.tolerations, corev1.TaintEffectNoSchedule) && n.selects(node) &&
		(node.Failed || node.ToleratedBy(n.tolerations, corev1.TaintEffectNoExecute) && slices.ContainsFunc(n.tolerations, expires))
}

// rivals calls visit with each batch that could keep a template's pods out of a node or a wider domain.
func (f *fitProof) rivals(n *needs, visit func(b *batch, wider []string)) {
	try := func(i int) {
		if f.work++; f.wanted[i] != nil {
			if onNode, wider := n.conflicts(f.wanted[i]); onNode {
				visit(&f.batches[i], wider)
			}
		}
	}
	if n.excludes() {
		for i := range f.batches {
			try(i)
		}
		return
	}
	for _, i := range f.excluding {
		try(i)
	}
}

// domainNeed says in which domains a pod needs a node that stays open. With no key, any node will do.
type domainNeed struct {
	key string
	// all must have one, and so must at least so many in all.
	all   map[string]bool
	least int64
}

// firstScan is how many nodes are tried first. Most pods need only a few roomy ones.
const firstScan = 8

// checkFree is for pods that the scheduler may put on any node.
func (f *fitProof) checkFree(b *batch, n *needs) {
	need := domainNeed{least: 1}
	var rivals int64
	f.rivals(n, func(other *batch, wider []string) {
		count := other.count - int64(bit(other == b))
		if len(wider) == 0 {
			rivals += count * int64(bit(!other.isPinned()))
			return
		}
		for _, key := range wider {
			f.meets(domainsClosed, need.key != "" && need.key != key)
			need.key = key
		}
		// A pod that is made again holds its old domain too, until it is gone.
		need.least += count + other.count*int64(bit(f.anyLoss))
		rivals += count
	})
	// The scheduler always allows the domain with the fewest pods, and a volume its own, but either could be any.
	needAll := func(key string, among func(*cluster.Node) bool) {
		f.meets(domainsClosed, need.key != "")
		need.key, need.all = key, f.domainsOf(key, among)
	}
	for _, c := range n.spreads {
		if c.TopologyKey != corev1.LabelHostname {
			ignoresAffinity, replaces := ptr.Deref(c.NodeAffinityPolicy, "") == corev1.NodeInclusionPolicyIgnore, f.w.Footprint().ReplacesNodes
			needAll(c.TopologyKey, func(node *cluster.Node) bool {
				return (!node.Gone || replaces) && (ignoresAffinity || n.selects(node.NodeSpec))
			})
			need.least = int64(ptr.Deref(c.MinDomains, 1))
		}
	}
	if f.checkClaims(b, n) {
		needAll(corev1.LabelTopologyZone, func(node *cluster.Node) bool { return n.selects(node.NodeSpec) })
	}
	for among := firstScan; f.obstacle == ""; among *= 2 {
		nodes, all := f.room.feasible(n, f.st.Workloads[b.top].WorkloadSpec, among)
		nodes = f.open(n, nodes)
		anyOpen := f.staysOpen(n, nodes, rivals)
		if anyOpen && (need.key == "" || f.hasDomains(n, nodes, rivals, need)) {
			return
		}
		if all {
			f.meets(noRoom, !anyOpen)
			f.meets(domainsClosed, anyOpen)
			return
		}
	}
}

func (f *fitProof) domainsOf(key string, among func(*cluster.Node) bool) map[string]bool {
	domains := map[string]bool{}
	f.work += int64(len(f.st.Nodes))
	for i := range f.st.Nodes {
		if domain, labelled := f.st.Nodes[i].Object.Labels[key]; labelled && !domains[domain] && among(&f.st.Nodes[i]) {
			domains[domain] = true
		}
	}
	return domains
}

// open leaves out the nodes that a step closes, or a DaemonSet's pod.
func (f *fitProof) open(n *needs, nodes []cluster.NodeID) []cluster.NodeID {
	return slices.DeleteFunc(slices.Clone(nodes), func(id cluster.NodeID) bool {
		return f.closed[id] || slices.ContainsFunc(f.pinned[id], func(t *cluster.Template) bool {
			onNode, _ := n.conflicts(f.room.needsOf(t))
			return onNode
		})
	})
}

func (f *fitProof) hasDomains(n *needs, nodes []cluster.NodeID, rivals int64, need domainNeed) bool {
	byDomain := map[string][]cluster.NodeID{}
	for _, id := range nodes {
		if domain, labelled := f.st.Nodes[id].Object.Labels[need.key]; labelled {
			byDomain[domain] = append(byDomain[domain], id)
		}
	}
	var open, needed int
	for domain, nodes := range byDomain {
		if f.staysOpen(n, nodes, rivals) {
			open, needed = open+1, needed+int(bit(need.all[domain]))
		}
	}
	return needed == len(need.all) && int64(open) >= need.least
}

// staysOpen counts the most of some nodes that the other pods could close to a pod: one for each
// rival, and those that they could fill in each resource. One stays open if that is fewer than there are.
func (f *fitProof) staysOpen(n *needs, nodes []cluster.NodeID, rivals int64) bool {
	closed, spare := rivals, make([]int64, len(nodes))
	for _, name := range n.resources() {
		f.work += int64(len(nodes))
		for i, id := range nodes {
			spare[i] = free(f.room.base.State, id, name) - n.request(name)
			for _, t := range f.pinned[id] {
				spare[i] -= f.room.needsOf(t).request(name)
			}
		}
		slices.Sort(spare)
		others := f.total[name] - n.request(name)
		for _, room := range spare {
			if others -= max(room+1, 0); others < 0 {
				break
			}
			closed++
		}
	}
	return closed < int64(len(nodes))
}
