package karpenter

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/words"
)

// requirement is the values that one label may have: pkg/scheduling/requirement.go. It is immutable.
type requirement struct {
	key string
	// values is sorted. With complement, it lists those that are excluded.
	values     []string
	complement bool
	// least and most bound the value as an integer.
	least, most int
	minValues   int
}

// aliases are older names of labels. The last is the AWS provider's.
var aliases = map[string]string{
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
	corev1.LabelInstanceType:            corev1.LabelInstanceTypeStable,
	"beta.kubernetes.io/arch":           corev1.LabelArchStable,
	"beta.kubernetes.io/os":             corev1.LabelOSStable,
	ebsZoneLabel:                        corev1.LabelTopologyZone,
}

func normalized(key string) string { return cmp.Or(aliases[key], key) }

// in with no values is DoesNotExist.
func in(key string, values ...string) *requirement {
	if len(values) > 1 {
		values = slices.Compact(slices.Sorted(slices.Values(values)))
	}
	return &requirement{key: normalized(key), values: values, least: math.MinInt, most: math.MaxInt}
}

func newRequirement(key string, operator corev1.NodeSelectorOperator, values []string) *requirement {
	switch operator {
	case corev1.NodeSelectorOpIn:
		return in(key, values...)
	case corev1.NodeSelectorOpDoesNotExist:
		return in(key)
	}
	r := in(key)
	r.complement = true
	bound := 0
	if len(values) > 0 {
		bound, _ = strconv.Atoi(values[0])
	}
	switch operator {
	case corev1.NodeSelectorOpNotIn:
		r.values = in(key, values...).values
	case corev1.NodeSelectorOpGt:
		if bound == math.MaxInt {
			return in(key)
		}
		r.least = bound + 1
	case corev1.NodeSelectorOpLt:
		r.most = max(bound, math.MinInt+1) - 1
	case "Gte":
		r.least = bound
	case "Lte":
		r.most = bound
	default:
	}
	return r
}

func (r *requirement) bounded() bool { return r.least != math.MinInt || r.most != math.MaxInt }

// has tells whether a value is allowed. A nil requirement allows any.
func (r *requirement) has(value string) bool {
	if r == nil {
		return true
	}
	if _, listed := slices.BinarySearch(r.values, value); listed == r.complement {
		return false
	}
	return !r.bounded() || r.within(value)
}

func (r *requirement) within(value string) bool {
	n, err := strconv.Atoi(value)
	return err == nil && r.least <= n && n <= r.most
}

// lists tells whether the operator is In.
func (r *requirement) lists() bool { return r != nil && !r.complement && len(r.values) > 0 }

// negative tells whether the operator is NotIn or DoesNotExist, which a missing label meets.
func (r *requirement) negative() bool { return r.complement == (len(r.values) > 0) }

// intersection gives r itself if the other narrows nothing.
func (r *requirement) intersection(other *requirement) *requirement {
	minValues := max(r.minValues, other.minValues)
	if !r.complement && minValues == r.minValues && !slices.ContainsFunc(r.values, func(v string) bool { return !other.has(v) }) {
		return r
	}
	both := in(r.key)
	both.minValues = minValues
	least, most := max(r.least, other.least), min(r.most, other.most)
	switch {
	case least > most:
	case r.complement && other.complement:
		both.complement, both.least, both.most = true, least, most
		both.values = slices.DeleteFunc(slices.Clone(in(r.key, slices.Concat(r.values, other.values)...).values), func(v string) bool {
			return both.bounded() && !both.within(v)
		})
		if least == r.least && most == r.most && minValues == r.minValues && slices.Equal(both.values, r.values) {
			return r
		}
	default:
		if r.complement {
			r, other = other, r
		}
		both.values = slices.DeleteFunc(slices.Clone(r.values), func(v string) bool { return !other.has(v) })
	}
	return both
}

// agrees tells whether a label, or its absence, could meet both.
func (r *requirement) agrees(other *requirement) bool {
	switch {
	case r.negative() && other.negative():
		return true
	case !r.complement:
		return slices.ContainsFunc(r.values, other.has)
	case !other.complement:
		return slices.ContainsFunc(other.values, r.has)
	}
	return max(r.least, other.least) <= min(r.most, other.most)
}

func (r *requirement) String() string {
	var parts []string
	switch values := "[" + words.Some(r.values, 5) + "]"; {
	case r.lists():
		parts = append(parts, "In "+values)
	case !r.complement:
		parts = append(parts, "DoesNotExist")
	case len(r.values) > 0:
		parts = append(parts, "NotIn "+values)
	case !r.bounded():
		parts = append(parts, "Exists")
	}
	if r.least != math.MinInt {
		parts = append(parts, fmt.Sprint(">= ", r.least))
	}
	if r.most != math.MaxInt {
		parts = append(parts, fmt.Sprint("<= ", r.most))
	}
	return r.key + " " + strings.Join(parts, " and ")
}

// requirements has one requirement for each key, sorted: pkg/scheduling/requirements.go. It is never changed in place.
type requirements []*requirement

func labelRequirements(labels map[string]string) requirements {
	all := make(requirements, 0, len(labels))
	var renamed requirements
	for key, value := range labels {
		if r := in(key, value); r.key == key {
			all = append(all, r)
		} else {
			renamed = append(renamed, r)
		}
	}
	slices.SortFunc(all, func(a, b *requirement) int { return cmp.Compare(a.key, b.key) })
	return all.with(renamed...)
}

func selectorRequirements(expressions []corev1.NodeSelectorRequirement) (all requirements) {
	for _, e := range expressions {
		all = all.with(newRequirement(e.Key, e.Operator, e.Values))
	}
	return all
}

func (rs requirements) find(key string) (int, bool) {
	return slices.BinarySearchFunc(rs, key, func(r *requirement, key string) int { return strings.Compare(r.key, key) })
}

// get gives nil for a key that is not defined.
func (rs requirements) get(key string) *requirement {
	if i, found := rs.find(key); found {
		return rs[i]
	}
	return nil
}

// with intersects more requirements into these. It copies nothing if they narrow nothing.
func (rs requirements) with(more ...*requirement) requirements {
	copied := false
	for _, r := range more {
		i, found := rs.find(r.key)
		if found {
			if r = rs[i].intersection(r); r == rs[i] {
				continue
			}
		}
		if !copied {
			rs, copied = append(make(requirements, 0, len(rs)+len(more)), rs...), true
		}
		if found {
			rs[i] = r
		} else {
			rs = slices.Insert(rs, i, r)
		}
	}
	return rs
}

// conflict finds one of the others that disagrees with these, on a key that both define: Intersects.
func (rs requirements) conflict(others requirements) *requirement {
	for _, other := range others {
		if r := rs.get(other.key); r != nil && !r.agrees(other) {
			return other
		}
	}
	return nil
}

// unmet is conflict, and also finds one that needs a label which these do not define, unless
// that is among the open keys: Compatible.
func (rs requirements) unmet(others requirements, open map[string]bool) *requirement {
	for _, other := range others {
		if r := rs.get(other.key); r != nil && !r.agrees(other) || r == nil && !other.negative() && !open[other.key] {
			return other
		}
	}
	return nil
}
