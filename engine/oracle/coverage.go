package oracle

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/schedtest/sched-test/engine/internal/testing/recorded"
	"github.com/schedtest/sched-test/engine/oracle/script"
)

// phrases are what the generator must get kube-scheduler to say.
var phrases = []string{
	"node(s) were unschedulable",
	"node(s) had untolerated taint(s)",
	"node(s) didn't match Pod's node affinity/selector",
	"node(s) didn't match scheduler-enforced node affinity",
	"node(s) didn't satisfy plugin(s) [NodeAffinity]",
	"pod affinity terms conflict",
	"node(s) didn't have free ports for the requested pod ports",
	"Too many pods",
	"Insufficient cpu",
	"Insufficient memory",
	"Insufficient ephemeral-storage",
	"Insufficient example.com/gpu",
	"Insufficient hugepages-2Mi",
	"node(s) had no available disk",
	"ReadWriteOncePod access mode already in-use by another pod",
	"node(s) exceed max volume count",
	"CSI driver is not installed on the node",
	"node(s) didn't find available persistent volumes to bind",
	"node(s) didn't match PersistentVolume's node affinity",
	"node(s) did not have enough free storage",
	"node(s) had no available volume zone",
	"pod has unbound immediate PersistentVolumeClaims",
	"bound to non-existent persistentvolume",
	"is being deleted",
	`-shared" not found`,
	"waiting for ephemeral volume controller",
	"bound to non-existent pv(s)",
	"node(s) didn't match pod topology spread constraints",
	"(missing required label)",
	"node(s) didn't match pod affinity rules",
	"node(s) didn't match pod anti-affinity rules",
	"node(s) didn't satisfy existing pods anti-affinity rules",
	"node(s) didn't match Pod's required features",
	"no nodes available to schedule pods",
	"No preemption victims found for incoming pod",
	"Preemption is not helpful for scheduling",
	"not eligible due to preemptionPolicy=Never",
	"not eligible due to a terminating pod on the nominated node",
}

// devicePhrases are those of the scripts with devices.
var devicePhrases = []string{
	"cannot allocate all claims",
	"resourceclaim not available on the node",
	"invalid resource pools were encountered",
	"device class absent does not exist",
	"deallocation of ResourceClaim completed",
	"CEL runtime error",
}

// situations are what must come about in some cycle.
var situations = map[string]func(*recorded.Cycle) bool{
	"an ignored pod":                 func(c *recorded.Cycle) bool { return c.Ignored },
	"tied nodes":                     func(c *recorded.Cycle) bool { return len(c.Best) > 1 },
	"over 100 nodes":                 func(c *recorded.Cycle) bool { return len(c.Best) > 0 && len(c.Nodes) > 100 },
	"a nominated node taken":         func(c *recorded.Cycle) bool { return len(c.Best) > 0 && len(c.Nodes) == 0 },
	"a nomination cleared":           func(c *recorded.Cycle) bool { return c.ClearNomination },
	"several victims":                func(c *recorded.Cycle) bool { return len(c.Canonical.Victims) > 1 },
	"preemption among over 32 nodes": func(c *recorded.Cycle) bool { return len(c.Preemptions) > 0 && len(c.Nodes) > 32 },
	"tied nodes for preemption": func(c *recorded.Cycle) bool {
		return !c.Partial && len(c.Preemptions) > 1 && c.Preemptions[0].Node != c.Preemptions[1].Node
	},
	"tied victims": func(c *recorded.Cycle) bool {
		return !c.Partial && len(c.Preemptions) > 1 && c.Preemptions[0].Node == c.Preemptions[1].Node
	},
}

// coverage counts the cycles in which each thing that the oracle is meant to exercise came about.
type coverage map[string]int

func newCoverage() coverage {
	c := coverage{}
	for _, phrase := range phrases {
		c[phrase] = 0
	}
	for name := range situations {
		c[name] = 0
	}
	for _, name := range script.FilterPlugins {
		c[refusalBy(name)] = 0
	}
	for _, name := range script.ScorePlugins {
		c[preferenceOf(name)] = 0
	}
	return c
}

func newDeviceCoverage() coverage {
	c := coverage{refusalBy(names.DynamicResources): 0, preferenceOf(names.DynamicResources): 0, extendedResource: 0}
	for _, phrase := range devicePhrases {
		c[phrase] = 0
	}
	return c
}

const extendedResource = "a device for an extended resource"

func refusalBy(plugin string) string    { return "a refusal by " + plugin }
func preferenceOf(plugin string) string { return "unequal scores from " + plugin }

func (c coverage) add(trace *recorded.Trace) {
	for _, event := range trace.Events {
		if event.Cycle != nil {
			for thing := range exercised(event.Cycle) {
				c[thing]++
			}
		}
		if event.Bind != nil && slices.ContainsFunc(event.Bind.Devices, func(d string) bool { return strings.HasPrefix(d, "container-") }) {
			c[extendedResource]++
		}
	}
}

func exercised(cycle *recorded.Cycle) map[string]bool {
	seen, said := map[string]bool{}, map[string]bool{cycle.Message: true}
	var firstScores map[string]int64
	for _, node := range cycle.Nodes {
		for _, reason := range node.Reasons {
			said[reason] = true
		}
		if node.Filter != "" {
			seen[refusalBy(node.Filter)] = true
		}
		if firstScores == nil {
			firstScores = node.Scores
		}
		for plugin, score := range node.Scores {
			if score != firstScores[plugin] {
				seen[preferenceOf(plugin)] = true
			}
		}
	}
	for text := range said {
		for _, phrase := range slices.Concat(phrases, devicePhrases) {
			if strings.Contains(text, phrase) {
				seen[phrase] = true
			}
		}
	}
	for name, holds := range situations {
		if holds(cycle) {
			seen[name] = true
		}
	}
	return seen
}

// missing lists what never came about.
func (c coverage) missing() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c)), func(thing string) bool { return c[thing] > 0 })
}
