// Package expansion works out the objects that an operator would make of a custom object.
package expansion

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler/keda"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/kinds"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
	"github.com/schedtest/sched-test/engine/internal/natural"
)

// deepest bounds custom objects that expand to custom objects.
const deepest = 5

// Expander says what an operator would make.
type Expander interface {
	// Expand gives objects in JSON, or nil if the object is not its business.
	Expand(custom *api.Object) (objects [][]byte, unsimulated []string, err *diag.Error)
}

// Expansion is what one version of a custom object stands for.
type Expansion struct {
	// Applies is false if no expander knows the object.
	Applies bool
	// Objects are admitted, and have the workloads last.
	Objects []*api.Object
	// Unsimulated has a sentence for each thing that the operator does and the Objects leave out.
	Unsimulated []string
	Errors      diag.List
}

// Has reports whether it makes the object of that key.
func (e *Expansion) Has(key api.Key) bool {
	return slices.ContainsFunc(e.Objects, func(o *api.Object) bool { return o.Key == key })
}

// Equal reports whether two expansions make the same objects.
func (e *Expansion) Equal(other *Expansion) bool {
	return e.Applies == other.Applies && slices.EqualFunc(e.Objects, other.Objects, func(a, b *api.Object) bool { return bytes.Equal(a.Raw, b.Raw) })
}

// Cache expands each object once, so that every run of a search gets the same ones.
type Cache struct {
	// Snapshot means that the cluster shows its pods, and so what its own operators have made.
	Snapshot bool

	expanders []Expander
	admit     func(*api.Object) (*api.Object, diag.List)
	known     map[*api.Object]*Expansion
}

// NewCache takes the expanders in their order of precedence, and the function that defaults and validates an object.
func NewCache(expanders []Expander, admit func(*api.Object) (*api.Object, diag.List)) *Cache {
	return &Cache{expanders: append([]Expander{keda.Expander{}}, expanders...), admit: admit, known: map[*api.Object]*Expansion{}}
}

var nothing = &Expansion{}

// Of is never nil. The object may be.
func (c *Cache) Of(o *api.Object) *Expansion { return c.at(o, 0) }

// Shown reports whether a snapshot has what the operator made of an object, in place of its expansion.
// KEDA's HPA is made anew all the same, so that its metrics have the names of the triggers.
func (c *Cache) Shown(o *api.Object) bool {
	return c.Snapshot && o.Live && o.GroupKind() != keda.ScaledObjects
}

func (c *Cache) at(o *api.Object, depth int) *Expansion {
	if o == nil || !isCustom(o) {
		return nothing
	}
	if c.known[o] == nil {
		// A flaw in the cluster's own object must not stop a check of something else.
		if c.known[o] = c.expand(o, depth); c.Snapshot && o.Live && len(c.known[o].Errors) > 0 {
			c.known[o] = nothing
		}
	}
	return c.known[o]
}

// isCustom is false for a kind that acts as a built-in one, and for an object that has a stand-in.
func isCustom(o *api.Object) bool {
	return o.Untyped() && !kinds.BuiltIn(o.Group, o.Kind) && !o.HasStandIn()
}

func (c *Cache) expand(custom *api.Object, depth int) *Expansion {
	for _, expander := range c.expanders {
		objects, unsimulated, err := expander.Expand(custom)
		switch {
		case err != nil:
			return &Expansion{Errors: diag.List{err}}
		case objects == nil:
			continue
		case depth == deepest:
			return &Expansion{Errors: diag.List{diag.Errorf(custom.Pos, "expanders nest more than %d deep; does one make an object that it expands itself?", deepest)}}
		}
		e := &Expansion{Applies: true, Unsimulated: unsimulated}
		for _, raw := range objects {
			if e.Errors = c.add(e, custom, raw, depth); len(e.Errors) > 0 {
				return &Expansion{Errors: e.Errors}
			}
		}
		rank := func(o *api.Object) int { return min(1, len(controller.KindOf(o))) }
		slices.SortFunc(e.Objects, func(a, b *api.Object) int { return cmp.Or(rank(a)-rank(b), natural.Compare(a.Title(), b.Title())) })
		return e
	}
	return nothing
}

func (c *Cache) add(e *Expansion, custom *api.Object, raw []byte, depth int) diag.List {
	o, errs := manifest.Decode(raw, custom.Pos, false)
	if len(errs) == 0 {
		o, errs = c.admit(o)
	}
	switch {
	case len(errs) > 0:
	case o.Key == custom.Key || e.Has(o.Key):
		errs.Addf(custom.Pos, "%s comes twice", o.Title())
	case o.Group == "" && o.Kind == "Node":
		errs.Addf(custom.Pos, "an expander cannot make a Node; use `nodes`")
	default:
		o.Live = custom.Live
		e.Objects = append(e.Objects, o)
		return c.at(o, depth+1).Errors
	}
	for _, err := range errs {
		err.Message = fmt.Sprintf("in what its operator would make of %s: %s", custom.Title(), err.Message)
	}
	return errs
}
