package kube

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/schedtest/sched-test/engine/internal/testing/recorded"
)

// Cycle records all that kube-scheduler works out for a pending pod. It needs a Serial cluster, and changes nothing.
func (c *Cluster) Cycle(pod *corev1.Pod) *recorded.Cycle {
	cycle := &recorded.Cycle{Pod: FullName(pod)}
	profile := c.scheduler.Profiles[pod.Spec.SchedulerName]
	if profile == nil || slices.ContainsFunc(profile.PreEnqueuePlugins(), func(p fwk.PreEnqueuePlugin) bool {
		return !p.PreEnqueue(c.ctx, pod).IsSuccess()
	}) {
		cycle.Ignored = true
		return cycle
	}

	watched := &witness{Framework: profile, filtered: map[string]*fwk.Status{}}
	state, result, err := c.schedule(watched, pod)
	c.latest, c.devices.deallocated = state, ""
	var noFit *framework.FitError
	switch {
	case err == nil:
		cycle.Best = watched.best(result)
		if result != pod.Status.NominatedNodeName || watched.filterCalls > 1 {
			cycle.Nodes = watched.verdicts(List(c, &corev1.Node{}))
		}
	case errors.As(err, &noFit):
		cycle.Nodes = watched.verdicts(List(c, &corev1.Node{}))
		c.afterNoFit(profile, state, noFit, cycle)
	default:
		cycle.Message, cycle.ClearNomination = err.Error(), true
	}
	cycle.ClearNomination = cycle.ClearNomination && pod.Status.NominatedNodeName != ""
	return cycle
}

// Refresh brings kube-scheduler's snapshot up to date, as each cycle first does.
func (c *Cluster) Refresh() {
	// A node's snapshot holds how many nodes had each of its images when that node last changed. Have every
	// node report again, as kubelets do every few minutes, so that the counts do not depend on history.
	if c.nodesChanged {
		for _, node := range List(c, &corev1.Node{}) {
			c.scheduler.Cache.UpdateNode(quiet, node, node)
		}
		c.nodesChanged = false
	}
	must(c.scheduler.Cache.UpdateSnapshot(quiet, c.snapshot))
}

func (c *Cluster) schedule(profile framework.Framework, pod *corev1.Pod) (fwk.CycleState, string, error) {
	c.Refresh()
	state := framework.NewCycleState()
	result, err := c.scheduler.SchedulePod(c.ctx, profile, state, &framework.QueuedPodInfo{PodInfo: podInfo(pod)})
	return state, result.SuggestedHost, err
}

func (c *Cluster) afterNoFit(profile framework.Framework, state fwk.CycleState, noFit *framework.FitError, cycle *recorded.Cycle) {
	if !profile.HasPostFilterPlugins() {
		cycle.Message, cycle.ClearNomination = noFit.Error(), true
		return
	}
	if c.notePreemptions(profile, state, noFit, cycle); len(cycle.Preemptions) > 0 {
		return
	}
	// The dry runs have added to DynamicResources' list of claims in the way, which all clones of a
	// state share. In kube-scheduler that plugin comes before them, so it needs a state they have not seen.
	state, _, _ = c.schedule(profile, noFit.Pod)
	// With no candidate the plugins delete nothing.
	result, status := profile.RunPostFilterPlugins(c.ctx, state, noFit.Pod, noFit.Diagnosis.NodeToStatus)
	noFit.Diagnosis.PostFilterMsg = status.Message()
	cycle.Message, cycle.Deallocate = noFit.Error(), c.devices.deallocated
	cycle.ClearNomination = result != nil && result.Mode() == fwk.ModeOverride
}

// witness is a profile that notes what passes between kube-scheduler's cycle and its plugins.
type witness struct {
	framework.Framework
	// unvisited is the status of the nodes that no filter saw.
	unvisited   *fwk.Status
	filtered    map[string]*fwk.Status
	filterCalls int
	scores      []fwk.NodePluginScores
}

// HasScorePlugins keeps a profile with none from stopping at the first node that fits, which may be any.
func (w *witness) HasScorePlugins() bool { return true }

func (w *witness) RunPreFilterPlugins(ctx context.Context, state fwk.CycleState, pod *corev1.Pod) (*fwk.PreFilterResult, *fwk.Status, sets.Set[string]) {
	result, status, narrowing := w.Framework.RunPreFilterPlugins(ctx, state, pod)
	if w.unvisited = status; status.IsSuccess() {
		w.unvisited = fwk.NewStatus(fwk.UnschedulableAndUnresolvable, fmt.Sprintf("node(s) didn't satisfy plugin(s) %v", sets.List(narrowing)))
	}
	return result, status, narrowing
}

func (w *witness) RunFilterPluginsWithNominatedPods(ctx context.Context, state fwk.CycleState, pod *corev1.Pod, node fwk.NodeInfo) *fwk.Status {
	status := w.Framework.RunFilterPluginsWithNominatedPods(ctx, state, pod, node)
	w.filtered[node.Node().Name] = status
	w.filterCalls++
	return status
}

func (w *witness) RunScorePlugins(ctx context.Context, state fwk.CycleState, pod *corev1.Pod, nodes []fwk.NodeInfo) ([]fwk.NodePluginScores, *fwk.Status) {
	scores, status := w.Framework.RunScorePlugins(ctx, state, pod, nodes)
	w.scores = slices.Clone(scores)
	return scores, status
}

// best lists the nodes whose total equals that of the one taken.
func (w *witness) best(taken string) []string {
	i := slices.IndexFunc(w.scores, func(s fwk.NodePluginScores) bool { return s.Name == taken })
	if i < 0 {
		return []string{taken}
	}
	var best []string
	for _, s := range w.scores {
		if s.TotalScore == w.scores[i].TotalScore {
			best = append(best, s.Name)
		}
	}
	slices.Sort(best)
	return best
}

func (w *witness) verdicts(nodes []*corev1.Node) []recorded.Verdict {
	scores := map[string]map[string]int64{}
	for _, node := range w.scores {
		scores[node.Name] = map[string]int64{}
		for _, plugin := range node.Scores {
			scores[node.Name][plugin.Name] = plugin.Score
		}
	}
	verdicts := make([]recorded.Verdict, len(nodes))
	for i, node := range nodes {
		verdicts[i] = recorded.Verdict{Node: node.Name, Scores: scores[node.Name]}
		status, visited := w.filtered[node.Name]
		if !visited {
			status = w.unvisited
		}
		if !status.IsSuccess() {
			verdicts[i].Filter, verdicts[i].Reasons = status.Plugin(), slices.Sorted(slices.Values(status.Reasons()))
		}
	}
	return verdicts
}

// plugin finds one of a profile's plugins by its type.
func plugin[T fwk.Plugin](profile framework.Framework) (found T, ok bool) {
	for _, p := range profile.EnqueueExtensions() {
		if found, ok = p.(T); ok {
			break
		}
	}
	return found, ok
}
