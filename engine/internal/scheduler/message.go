package scheduler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const (
	messageNoNodes = "no nodes available to schedule pods"
	reasonNarrowed = "node(s) didn't satisfy plugin(s)"
)

// cachedMessage serves the other pending pods of a template while nothing changes.
type cachedMessage struct {
	text     string
	switches int64
	read     int
}

// Message says why a pending pod has no node now, in the words of its PodScheduled condition.
// It is empty if some node would take the pod.
func (s *Scheduler) Message(st *cluster.State, pod cluster.PodID) string {
	f := s.begin(st, pod)
	switch spec := &st.Pods[pod].Template.Pod.Spec; {
	case f == nil && len(spec.SchedulingGates) == 0:
		return fmt.Sprintf("no scheduler profile is named %q, so nothing schedules this pod", spec.SchedulerName)
	case f == nil:
		return messageGated
	case f.gate != "":
		return f.gate
	}
	shared := f.sameForEachPod() && st.Pods[pod].Nominated == cluster.NoNode
	if shared && f.message.switches == s.switches && f.message.read == s.read {
		return f.message.text
	}
	feasible := f.findFeasibleNodes()
	text := f.failure
	if text == "" && len(feasible) == 0 {
		text = f.fitError()
	}
	if shared {
		f.message = cachedMessage{text, s.switches, s.read}
	}
	return text
}

// fitError words a cycle that found no feasible node (framework/types.go, Error).
func (f *framework) fitError() string {
	s := f.s
	if s.st.NodeCount() == 0 {
		return messageNoNodes
	}
	reasons := histogram{}
	var resolvable []cluster.NodeID
	for id := range s.st.AllNodes() {
		n := s.at(id)
		if f.evaluateNode(n) == unschedulable {
			resolvable = append(resolvable, id)
		}
		reasons.add(n.reasons)
	}
	if f.rejection == "" && f.narrowed() {
		f.blameNominatedNode(reasons)
	}
	text := s.noneAvailable(reasons.String())
	if f.rejection != "" {
		text = s.noneAvailable(f.rejection)
	}
	var remarks []string
	for _, plugin := range f.postFilters {
		message, done := plugin.postFilterMessage(resolvable)
		if done {
			remarks = remarks[:0]
		}
		if message != "" {
			remarks = append(remarks, message)
		}
		if done {
			break
		}
	}
	if len(remarks) > 0 {
		text += " " + strings.Join(remarks, ", ")
	}
	return text
}

// narrowingReason is for the nodes that PreFilter has left out.
func (f *framework) narrowingReason(others ...pluginID) string {
	var names []string
	for _, id := range slices.Concat(f.narrowedBy, others) {
		names = append(names, f.profile.registry[id].name)
	}
	slices.Sort(names)
	return reasonNarrowed + " [" + strings.Join(slices.Compact(names), " ") + "]"
}

// blameNominatedNode adds to narrowingReason the plugin that rejected the nominated node, as kube-scheduler does.
func (f *framework) blameNominatedNode(reasons histogram) {
	s, plain := f.s, f.narrowingReason()
	count, nominated := reasons[plain], s.st.Pods[f.pod].Nominated
	if count > 0 && nominated != cluster.NoNode && f.evaluateNode(s.at(nominated)) != success {
		delete(reasons, plain)
		reasons[f.narrowingReason(s.nodeInfo.rejectedBy)] = count
	}
}

func (s *Scheduler) noneAvailable(why string) string {
	return fmt.Sprintf("0/%d nodes are available: %s.", s.st.NodeCount(), why)
}

// histogram counts the nodes that gave each reason.
type histogram map[string]int

func (h histogram) add(reasons []string) {
	for _, reason := range reasons {
		h[reason]++
	}
}

// String sorts the entries as text, count and all.
func (h histogram) String() string {
	entries := make([]string, 0, len(h))
	for reason, count := range h {
		entries = append(entries, fmt.Sprintf("%d %s", count, reason))
	}
	slices.Sort(entries)
	return strings.Join(entries, ", ")
}
