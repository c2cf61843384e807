package sim

import (
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

func planOnNodes(a *scenario.OnNodes) []task {
	first := once(func(w *World, ch choice.Chooser) {
		var ids []cluster.NodeID
		if a.Any != nil {
			ids = w.pickDomain(a, ch)
		} else {
			ids = w.selectNodes(a.Nodes)
		}
		for _, id := range ids {
			w.actOnNode(id, a.Verb)
		}
	})
	switch a.Verb {
	case scenario.Drain:
		return []task{first, (*World).evictListed}
	case scenario.Replace:
		return []task{first, (*World).upgrade}
	default:
		return []task{first}
	}
}

func (w *World) actOnNode(id cluster.NodeID, verb scenario.Verb) {
	switch verb {
	case scenario.Cordon, scenario.Uncordon:
		w.Controllers.EditNode(id, func(node *corev1.Node) { node.Spec.Unschedulable = verb == scenario.Cordon })
	case scenario.Drain:
		w.actOnNode(id, scenario.Cordon)
		for _, p := range w.State.PodsOn(id) {
			p.Listed = controller.Drainable(w.State, p)
		}
	case scenario.Replace:
		w.State.Nodes[id].Upgrade = cluster.UpgradeDue
	case scenario.Remove:
		w.State.RemoveNode(id)
	case scenario.Fail:
		w.Controllers.FailNode(id)
	case scenario.Recover:
		w.Controllers.RecoverNode(id)
	default:
	}
}

// pickDomain takes one domain of an `any`. It asks even a canonical chooser, which may still want
// every domain tried.
func (w *World) pickDomain(a *scenario.OnNodes, ch choice.Chooser) []cluster.NodeID {
	st := w.State
	among := w.selectNodes(a.Nodes)
	if len(a.Nodes) == 0 {
		for id := range st.AllNodes() {
			among = append(among, id)
		}
		st.SortNodes(among)
	}
	domains := map[string][]cluster.NodeID{}
	for _, id := range among {
		if domain, in := a.Any.Domain(st.Nodes[id].Object); in {
			domains[domain] = append(domains[domain], id)
		}
	}
	if len(domains) == 0 {
		if !w.Broken() {
			w.Errors.Addf(a.Any.Pos, "there is no %s to pick at this step", a.Any.Text)
		}
		return nil
	}
	tie := choice.Tie{Kind: choice.Domain, What: a.Any.Text}
	var domain string
	if a.Any.PerNode() {
		domain = st.Nodes[ch.Node(st, tie, among)].Name
	} else {
		names := slices.Sorted(maps.Keys(domains))
		domain = names[ch.Option(tie, names)]
	}
	w.Picked, w.Domain = nil, a.Any.Text+" "+domain
	for _, id := range domains[domain] {
		w.Picked = append(w.Picked, st.Nodes[id].Name)
	}
	w.Eventf("picked %s", w.Domain)
	return domains[domain]
}

func (w *World) listed() (pods []cluster.PodID) {
	for id, p := range w.State.AllPods() {
		if p.Listed {
			pods = append(pods, id)
		}
	}
	return pods
}

// evictListed is one pass of a drain. The drain ends with a pass that evicts nothing.
func (w *World) evictListed(ch choice.Chooser) (done bool) {
	pods := w.listed()
	if w.Controllers.Evict(pods, "drain", ch) {
		return false
	}
	w.drainStuck = len(pods) > 0
	return true
}

func (w *World) unlist() {
	for _, p := range w.State.AllPods() {
		p.Listed = false
	}
	for _, n := range w.State.AllNodes() {
		n.Upgrade = cluster.NoUpgrade
	}
}

// The stages of a pool upgrade, for each node.
const (
	addSuccessor = iota
	startDrain
	finishDrain
)

func (w *World) upgrade(ch choice.Chooser) (done bool) {
	st := w.State
	var due []cluster.NodeID
	current := cluster.NoNode
	for id, n := range st.AllNodes() {
		switch n.Upgrade {
		case cluster.UpgradeDue:
			due = append(due, id)
		case cluster.Upgrading:
			current = id
		case cluster.NoUpgrade:
		}
	}
	switch {
	case w.stage == addSuccessor && len(due) == 0:
		return true
	case w.stage == addSuccessor:
		current = ch.Node(st, choice.Tie{Kind: choice.NodeOrder, What: "replaced next"}, due)
		st.Nodes[current].Upgrade, w.stage = cluster.Upgrading, startDrain
		w.addSuccessor(st.Nodes[current].NodeSpec)
	case w.stage == startDrain:
		w.actOnNode(current, scenario.Drain)
		w.stage = finishDrain
	case w.evictListed(ch):
		if w.drainStuck {
			return true
		}
		st.RemoveNode(current)
		w.stage = addSuccessor
	}
	return false
}

// SuccessorSuffix is added to the name of a node that is in no pool, for the node that replaces it.
const SuccessorSuffix = "-new"

// addSuccessor adds a node like an old one, under the next free name of its pool.
func (w *World) addSuccessor(old *cluster.NodeSpec) {
	name := old.Name
	for i := 0; w.State.NodeNameTaken(name); i++ {
		if name += SuccessorSuffix; old.Pool != "" {
			name = old.Pool + "-" + strconv.Itoa(i)
		}
	}
	fresh := Fresh(old)
	fresh.Object.Name = name
	if _, labelled := fresh.Object.Labels[corev1.LabelHostname]; labelled {
		fresh.Object.Labels[corev1.LabelHostname] = name
	}
	copyCSINode(w.State, old.Name, name)
	w.Controllers.PutNode(fresh.With(fresh.Object))
	w.Eventf("added %s to replace %s", name, old.Name)
}
