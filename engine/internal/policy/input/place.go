package input

import (
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// Place is where a subject is written, and optionally a field that narrows it.
type Place struct {
	Start  diag.Pos
	object *api.Object
	field  string
}

// Pos is the position of the field. It may read the file again.
func (p Place) Pos() diag.Pos {
	if p.object != nil && p.field != "" {
		return p.object.Locate(p.field)
	}
	return p.Start
}

// Owner names the object or, for a pod, that pod's workload. It is empty for nodes.
func (p Place) Owner() string {
	if o := p.object; o != nil {
		return o.Kind + "/" + o.Namespace + "/" + o.Name
	}
	return ""
}

// Key is that of the object that Owner names, if there is one.
func (p Place) Key() (api.Key, bool) {
	if p.object == nil {
		return api.Key{}, false
	}
	return p.object.Key, true
}
