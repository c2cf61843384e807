package policy

import (
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// Violation is one thing that a rule reports.
type Violation struct {
	Rule, Message string
	// Object is what it is about, as "deployment/web in shop". It may be empty.
	Object string
	// Step is the name of the step after which it was found.
	Step string
	Why  []string
	Fix  string
	// Deny fails the scenario. Live means that the object is not under test.
	Deny, Builtin, Live bool

	place place
}

// Pos is where the object is written, or else the rule. It may read the file again.
func (v Violation) Pos() diag.Pos {
	if v.place.object != nil && v.place.field != "" {
		return v.place.object.Locate(v.place.field)
	}
	return v.place.pos
}

// Owner names the object that it is about or, for a pod, that pod's workload. It is empty for nodes.
func (v Violation) Owner() string {
	if o := v.place.object; o != nil {
		return o.Kind + "/" + o.Namespace + "/" + o.Name
	}
	return ""
}

// place is a position, and optionally a field that narrows it.
type place struct {
	pos    diag.Pos
	object *api.Object
	field  string
}
