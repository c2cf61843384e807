package steps

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/controller/job"
	"github.com/schedtest/sched-test/engine/internal/controller/restore"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Apply is `apply`, `pods` or `nodes`, and also the start of a scenario.
type Apply struct {
	Items []scenario.Item
	// Prune lists objects to delete once the items have arrived. Only `check` sets it.
	Prune []api.Key
	// Finish lists hooks that end before the items arrive: a Job completes, and any other object
	// is deleted. Only `check` sets it.
	Finish []api.Key
	// Together makes the order in which the workloads arrive one of the races.
	Together bool

	// earlierNodes and earlierPools have what an update of a node or a pool comes after.
	earlierNodes map[*api.Object]*corev1.Node
	earlierPools map[*scenario.NodeGroup][]*scenario.NodeGroup
	rolls        bool
	// operated has the custom objects that expand, which arrive after the workloads.
	operated map[*api.Object]bool
}

func readApply(r scenario.Reader, n *document.Node, namespace string) action {
	return &Apply{Items: r.Sources(n, namespace)}
}

func readPods(r scenario.Reader, n *document.Node, namespace string) action {
	return &Apply{Items: r.Pods(n, namespace)}
}

func readNodes(r scenario.Reader, n *document.Node, _ string) action {
	return &Apply{Items: r.Nodes(n)}
}

// Footprint implements scenario.Action.
func (a *Apply) Footprint() scenario.Footprint {
	return scenario.Footprint{Items: a.Items, MayRoll: true, MayBlock: a.rolls, Reconfigures: true}
}

func (a *Apply) prepare(c *compiler) action {
	prepared := &Apply{
		Items: make([]scenario.Item, 0, len(a.Items)), Prune: a.Prune, Finish: a.Finish,
		Together:     a.Together || c.Scenario.ArriveTogether,
		earlierNodes: map[*api.Object]*corev1.Node{}, earlierPools: map[*scenario.NodeGroup][]*scenario.NodeGroup{},
		operated: map[*api.Object]bool{},
	}
	for _, item := range a.Items {
		var made []scenario.Item
		if item.Object != nil {
			o, errs := c.admit(item.Object)
			if c.errs = append(c.errs, errs...); o == nil {
				continue
			}
			item.Object, prepared.rolls = o, prepared.rolls || controller.KindOf(o).Traits().RollsOut
			if len(errs) == 0 {
				var applies bool
				if made, applies = c.expand(o); applies {
					prepared.operated[o] = true
				}
				prepared.rolls = prepared.rolls || slices.ContainsFunc(made, func(m scenario.Item) bool { return controller.KindOf(m.Object).Traits().RollsOut })
			}
			if node, ok := o.Typed.(*corev1.Node); ok && !o.Live {
				prepared.earlierNodes[o], c.lastNodes[o.Name] = c.lastNodes[o.Name], node
			}
		} else if g := item.Nodes; g.Count != nil {
			prepared.earlierPools[g], c.poolForms[g.Name] = c.poolForms[g.Name], append(c.poolForms[g.Name], g)
		}
		prepared.Items = append(append(prepared.Items, item), made...)
	}
	c.Items = append(c.Items, prepared.Items...)
	return prepared
}

// tasks orders the items as the format says: nodes and other objects, a snapshot's pods and
// DaemonSets at once, then the other workloads one by one.
func (a *Apply) tasks() []sim.Task {
	var setting []scenario.Item
	live := make([]*api.Object, 0, len(a.Items))
	var claims, daemons, later, operated []*api.Object
	for _, item := range a.Items {
		o := item.Object
		switch {
		case item.Expanded:
			// It comes with its custom object.
		case a.operated[o]:
			operated = append(operated, o)
		case o != nil && o.GroupKind() == cluster.Claims:
			claims = append(claims, o)
		case o == nil || controller.KindOf(o) == "":
			setting = cluster.AppendDoubling(setting, item)
		case restore.Shown(o):
			live = append(live, o)
		default:
			if o.Live {
				live = append(live, o)
			}
			if controller.KindOf(o) == cluster.DaemonSet {
				daemons = append(daemons, o)
			} else {
				later = append(later, o)
			}
		}
	}
	first := once(func(w *sim.World) {
		if len(w.State.Workloads)+len(live) == 0 {
			reserve(w.State, later)
		}
		w.DeferStaticPods(func() {
			for _, item := range setting {
				a.applySetting(w, item)
			}
			for _, o := range claims {
				apply(w, o)
			}
			restore.Snapshot(w.Controllers, live)
		})
		for _, o := range daemons {
			apply(w, o)
		}
	})
	last := once(func(w *sim.World) {
		for _, key := range a.Prune {
			deleteObject(w, key)
		}
	})
	arrivals := append([]sim.Task{first}, each(append(later, operated...), apply)...)
	for i := 0; a.Together && i < len(arrivals)-1; i++ {
		arrivals[i] = joined(arrivals[i])
	}
	return slices.Concat(each(a.Finish, finish), arrivals, []sim.Task{last})
}

// reserve makes room for workloads that arrive, with a ReplicaSet for each.
func reserve(st *cluster.State, workloads []*api.Object) {
	pods := 0
	for _, o := range workloads {
		pods += int(ptr.Deref(controller.WrittenReplicas(o), 1))
	}
	st.Reserve(2*len(workloads), min(pods, limits.Pods))
}

// joined is a task that, in a race, the next one follows at once.
func joined(task sim.Task) sim.Task {
	return func(w *sim.World, ch choice.Chooser) bool {
		w.Join()
		return task(w, ch)
	}
}

func finish(w *sim.World, key api.Key) {
	switch id := w.State.WorkloadAt(key); {
	case id == cluster.NoWorkload || !w.State.Workloads[id].Traits().Completes:
		deleteObject(w, key)
	case !w.State.Workloads[id].Status.Done:
		job.Complete(w.Controllers, id)
	}
}

func (a *Apply) applySetting(w *sim.World, item scenario.Item) {
	if g := item.Nodes; g != nil {
		applyNodes(w, g, a.earlierPools[g])
	} else if _, isNode := item.Object.Typed.(*corev1.Node); isNode {
		applyNodeObject(w, item.Object, a.earlierNodes[item.Object])
	} else {
		apply(w, item.Object)
	}
}

// apply creates an object or updates it, as kubectl apply does.
func apply(w *sim.World, o *api.Object) {
	switch id := w.State.WorkloadAt(o.Key); {
	case id == cluster.NoWorkload:
	case o.Live && w.State.Workloads[id].Object == o:
		// It came with the snapshot's pods.
		w.Controllers.Wake(id)
		return
	case madeAnew(&w.State.Workloads[id], o):
		w.Controllers.Remove(id)
	}
	replicas := controller.WrittenReplicas(o)
	if old := stored(w, o.Key); old != nil {
		if w.Program.Revisions.ResetsReplicas(old, o) {
			replicas = new(int32(1))
		}
		var errs diag.List
		if o, errs = w.Program.Revisions.Reapplied(old, o); len(errs) > 0 {
			w.Errors = append(w.Errors, errs...)
			return
		}
	}
	put(w, o, replicas)
}

// madeAnew reports whether a manifest replaces a workload, and does not update it: a bare pod that
// is gone, or a hook that has ended or changed.
func madeAnew(workload *cluster.Workload, o *api.Object) bool {
	if !workload.Traits().Bare && !workload.Traits().Completes {
		return false
	}
	ended := workload.Status.Done && workload.Active == 0
	if !admission.Recreated(o) {
		return ended && workload.Traits().Bare
	}
	return ended || workload.Traits().Completes && workload.Revision != cluster.Revision(admission.TemplateDigest(admission.PodTemplate(o.Typed)))
}
