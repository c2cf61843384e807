package expect

import (
	"fmt"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

func (j *judge) running(g *group) fault { return j.count(g, g.Running, g.running, "running") }
func (j *judge) pending(g *group) fault { return j.count(g, g.Pending, g.pending, "pending") }
func (j *judge) total(g *group) fault   { return j.count(g, g.Total, g.live, "in total") }

func (j *judge) count(g *group, want *selector.Count, pods []cluster.PodID, what string) fault {
	if want == nil || want.Holds(len(pods), g.wanted) {
		return nil
	}
	return func() Failure {
		f := Failure{Message: fmt.Sprintf("expected %s %s, found %d", spell(*want, g.wanted), what, len(pods))}
		f.Why, f.Fix = j.census(g)
		if _, written := g.KeyPos["running"]; !written && want == g.Running && len(g.live) == 0 && g.wanted == 0 {
			f.Fix = "an expectation with no count implies running: all, which needs a pod; write a count, or leave these out with except"
		}
		return f
	}
}

// census says where a group's pods are, and why some do not run.
func (j *judge) census(g *group) (why []string, fix string) {
	for _, w := range j.waiting(g.pending) {
		why = append(why, fmt.Sprintf("%s pending: %s", j.podsAre(w.pods), w.message))
		if len(why) < mostLines {
			why = append(why, j.shortages(w.pods[0], w.message)...)
		}
		if fix == "" {
			fix = Remedy(w.message)
		}
	}
	if len(g.pending) > 0 {
		why = append(why, j.world.ExplainPools()...)
	}
	for _, refusal := range j.refusals(g) {
		why = append(why, refusal)
		if fix == "" {
			fix = Remedy(refusal)
		}
	}
	unready := slices.DeleteFunc(slices.Clone(g.live), func(id cluster.PodID) bool { return j.Pods[id].Running() || j.Pods[id].Pending() })
	if len(unready) > 0 {
		why = append(why, "not ready, or on a node that is down: "+j.placements(unready))
		if fix == "" {
			fix = "pods leave a failed node only when their toleration ends, by default after 5m: add a wait step, or spread them wider"
		}
	}
	for _, id := range g.workloads {
		why = append(why, j.absences(id)...)
	}
	why = clip(why)
	if len(g.running) > 0 {
		why = append(why, "running: "+j.placements(g.running))
	}
	if len(why) == 0 {
		why = []string{"no such pod exists at this point"}
	}
	return why, fix
}

// absences says what else explains the number of a workload's pods.
func (j *judge) absences(id cluster.WorkloadID) []string {
	var why []string
	w := &j.Workloads[id]
	var terminating []cluster.PodID
	for pod, p := range j.PodsUnder(id) {
		if p.Terminating {
			terminating = append(terminating, pod)
		}
	}
	switch {
	case len(terminating) > 0:
		why = append(why, "terminating, with no kubelet to confirm it: "+j.placements(terminating))
	case w.ControllerKind == cluster.BarePod && w.Active == 0 && w.Refusal == "":
		why = append(why, w.Ref()+" is gone, and no controller makes it again")
	case w.ControllerKind == cluster.CronJob && j.Wanted(id) == 0:
		why = append(why, w.Ref()+" has no pods until a trigger step")
	case w.ControllerKind == cluster.DaemonSet && j.Wanted(id) == 0:
		why = append(why, w.Ref()+" wants no pods: no node's labels and taints admit it")
	case j.Wanted(id) == 0:
		why = append(why, w.Ref()+" wants no pods")
	}
	return append(why, j.world.Autoscalers.Explain(j.State, id)...)
}
