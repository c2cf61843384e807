package advice

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

func (a attempt) spread(reason string) []obstacle {
	hard := slices.DeleteFunc(slices.Clone(a.spec.TopologySpreadConstraints), func(c corev1.TopologySpreadConstraint) bool {
		return c.WhenUnsatisfiable != corev1.DoNotSchedule
	})
	if len(hard) == 0 {
		// It is a default constraint of the scheduler's profile.
		return nil
	}
	for _, c := range hard {
		if _, labelled := a.node.Object.Labels[c.TopologyKey]; !labelled {
			return one(costLabel, "give the nodes the label %s, which is the spread constraint's topologyKey", c.TopologyKey)
		}
	}
	return []obstacle{{costNeighbour, func() string {
		var fixes []string
		for i, c := range hard {
			if fix := a.loosen(reason, hard, i); fix != "" {
				fixes = append(fixes, fmt.Sprintf("%s in the spread constraint over %s", fix, c.TopologyKey))
			}
		}
		return strings.Join(fixes, ", and ")
	}}}
}

// loosen gives the least change to one of some constraints that lets the pod onto the node, or
// nothing if that one is not in the way.
func (a attempt) loosen(reason string, hard []corev1.TopologySpreadConstraint, index int) string {
	most := int32(a.w.State.PodCount() + 1)
	passes := func(edit func(*corev1.TopologySpreadConstraint)) bool {
		// The others stay, since a node counts only if it has the labels of all.
		edited := slices.Clone(hard)
		for i := range edited {
			if i != index {
				edited[i].MaxSkew = most
			}
		}
		edit(&edited[index])
		return !a.rejectedWith(reason, func(spec *corev1.PodSpec) { spec.TopologySpreadConstraints = edited })
	}
	switch c := hard[index]; {
	case passes(func(*corev1.TopologySpreadConstraint) {}):
		return ""
	case passes(func(c *corev1.TopologySpreadConstraint) { c.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor) }):
		return "set nodeTaintsPolicy: Honor"
	case c.MinDomains != nil && passes(func(c *corev1.TopologySpreadConstraint) { c.MinDomains = nil }):
		return fmt.Sprintf("remove minDomains: %d", *c.MinDomains)
	default:
		least := 1 + sort.Search(int(most), func(i int) bool {
			return passes(func(c *corev1.TopologySpreadConstraint) { c.MaxSkew = int32(i + 1) })
		})
		return fmt.Sprintf("raise maxSkew from %d to %d", c.MaxSkew, least)
	}
}
