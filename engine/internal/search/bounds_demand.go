package search

import (
	"maps"
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// demand is the most that any run can have asked of the nodes so far, beyond the pods that the base
// has placed. No pod is taken to give its room back.
type demand struct {
	batches []batch
	batchOf map[batchKey]int
	// pinned has the templates of the new DaemonSets' pods on each node.
	pinned map[cluster.NodeID][]*cluster.Template
	// workloads are those whose pods vary, and workloadOf indexes them by their top.
	workloads  []varying
	workloadOf map[cluster.WorkloadID]int

	// closed has the nodes that may refuse new pods at some time, and emptied those of them that
	// have lost their pods.
	closed, emptied map[cluster.NodeID]bool
	// reopened is set once some node has been uncordoned.
	reopened bool
	// loss is how the last step but for waits has lost nodes, if it has. anyLoss covers all steps.
	loss    loss
	anyLoss bool
	// lastTaint is when a failed node last changed, and longestStay how long a pod may stay on after that.
	lastTaint, longestStay time.Duration
	// timed is set once a pod has taken time to start or stop, so that runs may differ in length.
	timed bool
	// searched is set once a verdict has read more than counts, so that a search has to follow.
	searched bool
	// formerly has the state as each step began.
	formerly []*cluster.State

	// storage has the first version that the run has shown of each claim and volume that it changed.
	storage map[api.Key]*api.Object
	// storageEdited covers the changes to storage that are not the work of a new pod.
	storageEdited    bool
	namespacesEdited bool
}

// batchKey has the workload too, since bare pods can share a template.
type batchKey struct {
	template *cluster.Template
	top      cluster.WorkloadID
}

// batch is the new pods of one template and workload.
type batch struct {
	// pod is the first of them.
	pod cluster.Pod
	top cluster.WorkloadID
	// count includes the replacements of the base's pods, and created does not.
	count, created int64
	createdAt      time.Duration
	// due means that the scheduler may have to place one in this step, and remade that one may be placed twice.
	due, remade bool
	// pins are the nodes for which a DaemonSet has made one in this step.
	pins []cluster.NodeID
}

func (b *batch) isPinned() bool { return b.pod.Pinned != cluster.NoNode }

type varying struct {
	choice.Varying
	// uncertain means that runs may differ in how many of its pods run, though all find a node.
	uncertain bool
	// guarded means that a drain may wait for its pods.
	guarded bool
	// thinned means that runs may differ in which of the base's pods it still has.
	thinned bool
	// makesPods means that it has a batch, and sharesBudget that a drain weighs its pods together with others.
	makesPods, sharesBudget bool
	// deletesPods means that it has lost a pod in some other way than with a node.
	deletesPods bool
	// read is the most that any step's verdict can tell of it. counted is set if this step's can tell anything.
	read    choice.Reading
	counted bool
}

func newDemand() *demand {
	return &demand{
		batchOf: map[batchKey]int{}, pinned: map[cluster.NodeID][]*cluster.Template{}, workloadOf: map[cluster.WorkloadID]int{},
		closed: map[cluster.NodeID]bool{}, emptied: map[cluster.NodeID]bool{}, storage: map[api.Key]*api.Object{},
	}
}

// clone shares the lists that are only ever clipped and appended to.
func (d *demand) clone() *demand {
	c := *d
	c.batches, c.workloads = slices.Clone(d.batches), slices.Clone(d.workloads)
	c.batchOf, c.pinned, c.workloadOf = maps.Clone(d.batchOf), maps.Clone(d.pinned), maps.Clone(d.workloadOf)
	c.closed, c.emptied, c.storage = maps.Clone(d.closed), maps.Clone(d.emptied), maps.Clone(d.storage)
	for i := range c.workloads {
		c.workloads[i].Pods = slices.Clip(c.workloads[i].Pods)
	}
	return &c
}

// vary notes that a workload's pods vary. The result lasts until the next call.
func (d *demand) vary(base *cluster.State, top cluster.WorkloadID) *varying {
	i, known := d.workloadOf[top]
	if !known {
		v := varying{Varying: choice.Varying{Top: top}}
		if int(top) < len(base.Workloads) {
			for _, p := range base.PodsUnder(top) {
				v.Pods = append(v.Pods, *p)
			}
		}
		i, d.workloadOf[top], d.workloads = len(d.workloads), len(d.workloads), append(d.workloads, v)
	}
	return &d.workloads[i]
}

// add notes a pod that the scheduler has to place. The result lasts until the next call.
func (d *demand) add(base *cluster.State, pod cluster.Pod, top cluster.WorkloadID) *batch {
	pod.Template, pod.Node = pod.Template.Unbound, cluster.NoNode
	key := batchKey{pod.Template, top}
	i, known := d.batchOf[key]
	if !known {
		i, d.batchOf[key], d.batches = len(d.batches), len(d.batches), append(d.batches, batch{pod: pod, top: top})
	}
	b := &d.batches[i]
	b.count, b.due = b.count+1, true
	if v := d.vary(base, top); !known || b.isPinned() {
		v.Pods, v.makesPods = append(v.Pods, pod), true
	}
	if b.isPinned() {
		b.pins, d.pinned[pod.Pinned] = append(b.pins, pod.Pinned), append(slices.Clip(d.pinned[pod.Pinned]), pod.Template)
	}
	return b
}
