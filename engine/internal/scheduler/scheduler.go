// Package scheduler does what kube-scheduler does with a pod.
//
// Each plugin is one file, named after it, with a line in registry.go. plugin.go has the interfaces.
// A framework holds a profile's plugins for the pods of one template, and follows the state's journal.
// On a small cluster, and for every explanation, the plugins visit each node. On a large one they
// visit the best node of each group of alike nodes, provided that all of them allow it. A template
// with many pods keeps groups of its own (groups.go). The others share an index (loadindex.go).
//
// Comments name upstream code as (file, function). Files are under pkg/scheduler of
// k8s.io/kubernetes, and those of plugins under its framework/plugins.
package scheduler

import (
	"cmp"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// Scheduler serves a state and its clones, on one goroutine. It relies on a state's journal only growing.
type Scheduler struct {
	config *Config
	err    error
	work   int64

	st *cluster.State
	// switches counts the changes of state, and read is how much of the journal has been seen.
	switches int64
	read     int
	// nominated are the pods that have a nominated node, in its order, and preempted those that terminate to make room.
	nominated, preempted []cluster.PodID

	// fitting is the framework that Fits has made ready, until the scheduler is used for anything else.
	fitting *framework

	catalog     catalogTable
	nodes       *nodeTable
	templates   *templateTable
	frameworks  frameworkCache
	budgets     budgetIndex
	victimTrees map[int32]*victimTree
	rules       []*ruleCache
	// summaries is by pod. plainSummary is the latest that wants only room.
	summaries    []podSummary
	plainSummary *filterSummary
	// podLists is by template ID.
	podLists        []podList
	lastTolerations marshalledTolerations

	// groupFrom is the number of nodes from which grouping them pays.
	groupFrom int
	// contestFrom is the number of nodes from which a preemption does not ask about the victims on each.
	contestFrom int
	// groupingCost is what it takes to put one node in a group, in the steps of a search of the loadIndex.
	groupingCost int

	// These are scratch space, so that a cycle allocates nothing.
	plugins  []extensions
	nodeInfo nodeInfo
	nodeCopy nodeCopy
	dryRun   dryRun
	feasible []feasibleNode
	scores   []int64
	leaders  leaders
	key      []byte

	rearrangement Rearrangement
}

// Outcome is what one cycle decided. Its nodes are NoNode where there is none.
type Outcome struct {
	// Node is where the pod goes.
	Node cluster.NodeID
	// Nominated is where it will fit once the Victims, which are in name order, are gone.
	Nominated cluster.NodeID
	Victims   []cluster.PodID
	// Displaced are pods of lower priority that lose their nomination to that node.
	Displaced []cluster.PodID
	// ClearNomination says that the pod loses the nomination that it has.
	ClearNomination bool
	// Deallocate, if set, is a ResourceClaim whose devices are to be freed.
	Deallocate *api.Object
}

var nowhere = Outcome{Node: cluster.NoNode, Nominated: cluster.NoNode}

// New makes a scheduler.
func New(c *Config) *Scheduler {
	return &Scheduler{config: c, groupFrom: 32, contestFrom: 32, groupingCost: 3}
}

func (s *Scheduler) has(feature kubeversion.Feature) bool { return s.config.version.Has(feature) }

// Err is the first failure of a custom plugin.
func (s *Scheduler) Err() error { return s.err }

// Work counts what has been done so far, in about the cost of a visit to a node.
func (s *Scheduler) Work() int64 { return s.work }

// Schedule runs one cycle for a pending pod, with preemption. It changes nothing.
func (s *Scheduler) Schedule(st *cluster.State, pod cluster.PodID, ch choice.Chooser) Outcome {
	f := s.begin(st, pod)
	if f == nil || f.gate != "" {
		return nowhere
	}
	return f.schedulePod(ch)
}

// Fits reports whether a pending pod passes the filters on a node.
func (s *Scheduler) Fits(st *cluster.State, pod cluster.PodID, node cluster.NodeID) bool {
	// A caller tries one pod on many nodes, and PreFilter can cost far more than Filter.
	f := s.fitting
	if f == nil || f.pod != pod || s.st != st || s.read != len(st.Journal) {
		f = s.begin(st, pod)
		s.fitting = f
	}
	s.work++
	return f != nil && f.gate == "" && f.evaluateNode(s.at(node)) == success
}

// Bind puts a pod on a node, and gives it its volumes and devices.
func (s *Scheduler) Bind(st *cluster.State, pod cluster.PodID, node cluster.NodeID, ch choice.Chooser) {
	for _, plugin := range s.config.preBinders {
		plugin.preBind(s, st, pod, node, ch)
	}
	st.Bind(pod, node)
}

// Assume is Bind for a state on which something is tried. It leaves volumes alone.
func (s *Scheduler) Assume(st *cluster.State, pod cluster.PodID, node cluster.NodeID) {
	reserveDevices(s, st, pod, node, choice.First{})
	st.Bind(pod, node)
}

// begin gives the pod's framework, ready for a cycle, or nil if no profile has its schedulerName.
func (s *Scheduler) begin(st *cluster.State, pod cluster.PodID) *framework {
	s.work++
	s.follow(st)
	f := s.findFramework(&st.Pods[pod])
	if f != nil {
		s.frameworks.activate(f, cacheLimit(len(st.Nodes)))
		f.catchUp()
		f.startCycle(pod)
	}
	return f
}

// follow brings what all frameworks share up to date.
func (s *Scheduler) follow(st *cluster.State) {
	s.fitting = nil
	if s.st == nil || !s.st.Related(st) {
		s.nodes, s.templates, s.frameworks, s.budgets = newNodeTable(), newTemplateTable(), frameworkCache{}, budgetIndex{}
		s.catalog, s.victimTrees, s.rules, s.summaries, s.podLists = catalogTable{version: -1}, nil, nil, nil, nil
	}
	var changes []cluster.Change
	if s.st != st {
		s.st = st
		s.switches++
		s.nominated, s.preempted = s.nominated[:0], s.preempted[:0]
		for id := range st.Pods {
			if pod := &st.Pods[id]; pod.Template != nil && pod.Nominated != cluster.NoNode {
				s.nominated = append(s.nominated, cluster.PodID(id))
			} else if pod.Template != nil && pod.Preempted {
				s.preempted = append(s.preempted, cluster.PodID(id))
			}
		}
		s.sortNominated()
	} else {
		changes = st.Journal[s.read:]
		s.followNominations(changes)
		s.followVictims(changes)
		s.forgetSummaries(changes)
	}
	s.read = len(st.Journal)
	s.nodes.follow(st, changes)
	known := len(s.templates.unbound)
	if s.templates.follow(st); len(s.templates.unbound) > known {
		// The new template may repel others.
		s.summaries = s.summaries[:0]
	}
	if s.catalog.follow(st, s.config.readsKinds) {
		s.frameworks.clear()
		s.summaries = s.summaries[:0]
	}
}

func (s *Scheduler) followNominations(changes []cluster.Change) {
	changed := false
	for i := range changes {
		if c := &changes[i]; c.Kind == cluster.PodNominated || c.Kind == cluster.PodCreated {
			s.nominated = slices.DeleteFunc(s.nominated, func(id cluster.PodID) bool { return id == c.Pod })
			if pod := &s.st.Pods[c.Pod]; pod.Template != nil && pod.Nominated != cluster.NoNode {
				s.nominated, changed = append(s.nominated, c.Pod), true
			}
		}
	}
	if changed {
		s.sortNominated()
	}
}

func (s *Scheduler) sortNominated() {
	slices.SortStableFunc(s.nominated, func(a, b cluster.PodID) int { return s.compareNomination(a, s.st.Pods[b].Nominated) })
}

func (s *Scheduler) compareNomination(pod cluster.PodID, node cluster.NodeID) int {
	return cmp.Compare(s.st.Pods[pod].Nominated, node)
}

// nominatedTo lists the pods that are nominated to a node.
func (s *Scheduler) nominatedTo(node cluster.NodeID) []cluster.PodID {
	first, _ := slices.BinarySearchFunc(s.nominated, node, s.compareNomination)
	end := first
	for end < len(s.nominated) && s.compareNomination(s.nominated[end], node) == 0 {
		end++
	}
	return s.nominated[first:end]
}

func (s *Scheduler) compareNames(a, b cluster.NodeID) int {
	return cmp.Compare(s.st.Nodes[a].Name, s.st.Nodes[b].Name)
}
