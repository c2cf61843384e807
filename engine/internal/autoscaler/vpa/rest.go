package vpa

import (
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// MayResize reports whether a VPA could change a pod in a run that applies these objects.
// usage and patches say whether the run has a step that sets usage, and one that patches an object.
func MayResize(objects []*api.Object, usage, patches bool) bool {
	acts, recommends := false, usage
	for _, o := range objects {
		if o.GroupKind() != cluster.VPAs {
			continue
		}
		spec, errs := Parse(o)
		if patches || errs != nil {
			return true
		}
		// A recommendation outlives an update of its VPA.
		acts, recommends = acts || spec.Mode() != modeOff, recommends || len(spec.published) > 0
	}
	return acts && recommends
}
