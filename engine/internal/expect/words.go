package expect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/natural"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// A failure stays readable on a cluster of any size.
const (
	mostNames = 6
	mostLines = 8
)

var comparisons = map[selector.Op]string{
	selector.NotEqual: "other than ",
	selector.Less:     "fewer than ",
	selector.AtMost:   "at most ",
	selector.More:     "more than ",
	selector.AtLeast:  "at least ",
}

func spell(c selector.Count, wanted int) string {
	switch {
	case !c.All:
		return fmt.Sprintf("%s%d", comparisons[c.Op], c.N)
	case wanted > 1:
		return fmt.Sprintf("all %d", wanted)
	case wanted == 1:
		return "1"
	default:
		return "at least 1"
	}
}

// spellOf is spell with a noun: "at least 1 node".
func spellOf(c selector.Count, noun string) string { return comparisons[c.Op] + words.Count(c.N, noun) }

func clip(lines []string) []string {
	if len(lines) > mostLines {
		return append(lines[:mostLines:mostLines], fmt.Sprintf("and %d more", len(lines)-mostLines))
	}
	return lines
}

func (v *evaluator) podName(id cluster.PodID) string {
	return strings.TrimPrefix(v.Pods[id].FullName(), "default/")
}

func (v *evaluator) sortPods(pods []cluster.PodID) {
	slices.SortFunc(pods, func(a, b cluster.PodID) int {
		p, q := &v.Pods[a], &v.Pods[b]
		return cmp.Or(cmp.Compare(p.Template.Namespace, q.Template.Namespace), natural.Compare(p.Name, q.Name))
	})
}

func (v *evaluator) listPods(pods []cluster.PodID, describe func(cluster.PodID) string) string {
	pods = slices.Clone(pods)
	v.sortPods(pods)
	var names []string
	for _, id := range pods[:min(len(pods), mostNames)] {
		names = append(names, describe(id))
	}
	return words.FirstOf(names, len(pods))
}

func (v *evaluator) podNames(pods []cluster.PodID) string { return v.listPods(pods, v.podName) }

func (v *evaluator) podsAre(pods []cluster.PodID) string {
	if len(pods) == 1 {
		return v.podNames(pods) + " is"
	}
	return v.podNames(pods) + " are"
}

func (v *evaluator) placements(pods []cluster.PodID) string {
	return v.listPods(pods, func(id cluster.PodID) string { return v.podName(id) + " on " + v.nodeOf(id).Name })
}
