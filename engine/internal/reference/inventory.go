package reference

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedtest/sched-test/engine/internal/selector"
)

// inventory lists all that could ever exist of one sort. It errs towards too much.
type inventory struct {
	// noun completes "matches no …".
	noun    string
	entries []*entry
	byName  map[string][]*entry
	words   vocabulary
}

// entry is an object or a node, together with the names of whatever it makes.
type entry struct {
	kind, namespace, name string
	// pool is a node's second name.
	pool   string
	makes  []family
	labels labels.Set
	// later holds the changes that steps, webhooks and controllers may make to labels.
	later []labelChange
	// completes marks a Job or a CronJob.
	completes bool
}

type labelChange struct {
	key, value string
	removed    bool
	// fits, if set, narrows anyValue.
	fits func(value string) bool
}

// anyValue stands for a label's value that only the simulation knows, such as a hash.
const anyValue = "*"

// family is the names that a controller gives: a prefix, and a suffix that fits.
type family struct {
	kind, prefix string
	fits         func(suffix string) bool
}

func anything(string) bool { return true }

var number = below(math.MaxInt)

func below(limit int) func(string) bool {
	return func(suffix string) bool {
		n, err := strconv.Atoi(suffix)
		return err == nil && n >= 0 && n < limit && strconv.Itoa(n) == suffix
	}
}

func (f family) includes(name string) bool {
	suffix, ok := strings.CutPrefix(name, f.prefix)
	return ok && f.fits(suffix)
}

func (f family) has(t selector.Term) bool {
	// A name with no kind never means a Deployment's ReplicaSet, whose hash could be anything.
	if !t.IsKind(f.kind) || t.Kind == "" && f.kind == "ReplicaSet" {
		return false
	}
	pattern := string(t.Name)
	if !strings.Contains(pattern, "*") {
		return f.includes(pattern)
	}
	// If a name of the family fits the pattern, so does one that ends as the pattern does.
	for _, filler := range []string{"", "0"} {
		filled := strings.ReplaceAll(pattern, "*", filler)
		for i := range len(filled) {
			if suffix := filled[i:]; t.Name.Matches(f.prefix+suffix) && f.fits(suffix) {
				return true
			}
		}
	}
	return false
}

func newInventory(noun string) *inventory {
	return &inventory{noun: noun, byName: map[string][]*entry{}}
}

func (v *inventory) add(x *entry) *entry {
	v.entries = append(v.entries, x)
	v.byName[x.name] = append(v.byName[x.name], x)
	return x
}

func (v *inventory) has(t selector.Term, namespace string) bool {
	matches := func(x *entry) bool { return x.matches(t, namespace) }
	return slices.ContainsFunc(v.byName[string(t.Name)], matches) || slices.ContainsFunc(v.entries, matches)
}

// mayChange records changes to the labels of whatever a selector could take in.
func (v *inventory) mayChange(sel selector.Selector, namespace string, changes []labelChange) {
	if len(changes) == 0 {
		return
	}
	for _, x := range v.entries {
		if slices.ContainsFunc(sel, func(t selector.Term) bool { return t.Name == selector.Picked || x.matches(t, namespace) }) {
			x.later = append(slices.Clip(x.later), changes...)
		}
	}
}

func (x *entry) matches(t selector.Term, namespace string) bool {
	if namespace != "" && x.namespace != "" && namespace != x.namespace {
		return false
	}
	if t.Labels != nil {
		requirements, _ := t.Labels.Requirements()
		return !slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return !x.mayMeet(r) })
	}
	return x.name != "" && t.Names(x.kind, x.name) || x.pool != "" && t.Names(x.kind, x.pool) ||
		slices.ContainsFunc(x.makes, func(f family) bool { return f.has(t) })
}

func (x *entry) mayMeet(r labels.Requirement) bool {
	return r.Matches(x.labels) || slices.ContainsFunc(x.later, func(c labelChange) bool {
		switch {
		case c.key != r.Key():
			return false
		case c.removed:
			return r.Matches(labels.Set{})
		case c.value != anyValue:
			return r.Matches(labels.Set{c.key: c.value})
		default:
			// An empty value stands for all those that the requirement does not list.
			return c.fits == nil || r.Matches(labels.Set{c.key: ""}) || slices.ContainsFunc(r.ValuesUnsorted(), c.fits)
		}
	})
}

// vocabulary holds every label's values.
type vocabulary map[string]map[string]bool

func (v *inventory) vocabulary() vocabulary {
	if v.words != nil {
		return v.words
	}
	v.words = vocabulary{}
	for _, x := range v.entries {
		for key, value := range x.labels {
			v.words.add(key, value)
		}
		for _, c := range x.later {
			if !c.removed {
				v.words.add(c.key, c.value)
			}
		}
	}
	return v.words
}

func (w vocabulary) add(key, value string) {
	if w[key] == nil {
		w[key] = map[string]bool{}
	}
	w[key][value] = true
}

func (w vocabulary) keys() []string { return slices.Sorted(maps.Keys(w)) }

func (w vocabulary) values(key string) []string { return slices.Sorted(maps.Keys(w[key])) }

func (w vocabulary) has(key, value string) bool { return w[key][value] || w[key][anyValue] }
