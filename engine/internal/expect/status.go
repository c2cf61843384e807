package expect

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim/advice"
)

// podStatus says where a group's pods are, and why some do not run.
func (v *evaluator) podStatus(g *group) (why []string, fix string) {
	for _, w := range v.waiting(g.pending) {
		why = append(why, fmt.Sprintf("%s pending: %s", v.podsAre(w.pods), w.message))
		if len(why) < mostLines {
			why = append(why, v.shortages(w.pods[0], w.message)...)
		}
		if fix == "" {
			fix = advice.ForPod(v.world, w.pods[0])
		}
	}
	if len(g.pending) > 0 {
		why = append(why, v.world.ExplainPools()...)
	}
	why = append(why, v.refusals(g)...)
	for _, id := range g.workloads {
		if fix == "" && v.Refusal(id) != "" {
			fix = advice.ForWorkload(v.world, id)
		}
	}
	unready := slices.DeleteFunc(slices.Clone(g.live), func(id cluster.PodID) bool { return v.Pods[id].Running() || v.Pods[id].Pending() })
	inTransit := func(id cluster.PodID) bool { return v.InTransit(&v.Pods[id]) }
	if starting := slices.DeleteFunc(slices.Clone(unready), func(id cluster.PodID) bool { return !inTransit(id) }); len(starting) > 0 {
		why = append(why, "still starting: "+v.placements(starting))
		if fix == "" {
			fix = "these pods take the time that timing gives them: add a wait step"
		}
	}
	blocked := func(id cluster.PodID) bool { return v.Pods[id].Blocked != cluster.NotBlocked }
	v.SortPods(unready)
	if i := slices.IndexFunc(unready, blocked); i >= 0 {
		reason, remedy := v.WhyBlocked(&v.Pods[unready[i]])
		why, fix = append(why, v.Pods[unready[i]].Name+" "+reason), cmp.Or(fix, remedy)
	}
	if unready = slices.DeleteFunc(slices.DeleteFunc(unready, inTransit), blocked); len(unready) > 0 {
		why = append(why, "not ready, or on a node that is down: "+v.placements(unready))
		if fix == "" {
			fix = "pods leave a failed node only when their toleration ends, by default after 5m: add a wait step, or spread them wider"
		}
	}
	for _, id := range g.workloads {
		why = append(why, v.absences(id)...)
	}
	why = clip(why)
	if len(g.running) > 0 {
		why = append(why, "running: "+v.placements(g.running))
	}
	if len(why) == 0 {
		why = []string{"no such pod exists at this point"}
	}
	return why, fix
}

// absences says what else explains the number of a workload's pods.
func (v *evaluator) absences(id cluster.WorkloadID) []string {
	var why []string
	w := &v.Workloads[id]
	var terminating []cluster.PodID
	for pod, p := range v.PodsUnder(id) {
		if p.Terminating && !v.InTransit(p) {
			terminating = append(terminating, pod)
		}
	}
	switch {
	case len(terminating) > 0:
		why = append(why, "terminating, with no kubelet to confirm it: "+v.placements(terminating))
	case w.Traits().Bare && w.Active == 0 && w.Refusal == "":
		why = append(why, w.Ref()+" is gone, and no controller makes it again")
	case w.Traits().StartsJobs && v.Wanted(id) == 0 && !v.Clock().IsZero():
		why = append(why, w.Ref()+" has no run going at "+v.Date().Format(time.RFC3339))
	case w.Traits().StartsJobs && v.Wanted(id) == 0:
		why = append(why, w.Ref()+" has no pods until a trigger step; with a clock, it follows its schedule")
	case w.Traits().PerNode && v.Wanted(id) == 0:
		why = append(why, w.Ref()+" wants no pods: no node's labels and taints admit it")
	case v.Wanted(id) == 0:
		why = append(why, w.Ref()+" wants no pods")
	}
	return append(why, v.world.Autoscalers.Explain(v.State, id)...)
}

// wait is pending pods that the scheduler says the same of.
type wait struct {
	pods    []cluster.PodID
	message string
}

func (v *evaluator) waiting(pending []cluster.PodID) []wait {
	var waits []wait
	messages, index := NewMessages(v.world), map[string]int{}
	v.sortPods(pending)
	for _, id := range pending {
		message := messages.Of(id)
		i, known := index[message]
		if !known {
			i, waits = len(waits), append(waits, wait{message: message})
			index[message] = i
		}
		waits[i].pods = append(waits[i].pods, id)
	}
	return waits
}

func (v *evaluator) refusals(g *group) []string {
	var refusals []string
	for _, id := range g.workloads {
		if refusal := v.Refusal(id); refusal != "" {
			refusals = append(refusals, fmt.Sprintf("%s was refused: %s", v.Workloads[id].Ref(), refusal))
		}
	}
	return refusals
}
