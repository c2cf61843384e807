package revision

import (
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/controller"
)

// ResetsReplicas reports whether applying a manifest over an object takes it to the default of one
// replica. That happens if the last apply set spec.replicas and this one does not: the three-way
// patch then deletes the field (kubectl's pkg/cmd/apply/patcher.go). old is the manifest that was
// applied last, or a live object, whose annotation tells what that was.
func ResetsReplicas(old, applied *api.Object) bool {
	if applied.Live || controller.WrittenReplicas(applied) != nil || !controller.KindOf(applied).Traits().Scalable {
		return false
	}
	if old.Live {
		return api.LastAppliedReplicas(old) != nil
	}
	return controller.WrittenReplicas(old) != nil
}

// ResetsReplicas is the function of that name, for an object that may have been patched since its last apply.
func (h *History) ResetsReplicas(stored, applied *api.Object) bool {
	last, patched := h.lastApplied[stored]
	switch {
	case !patched:
		last = stored
	case last == nil:
		live := *stored
		last, live.Live = &live, true
	}
	return ResetsReplicas(last, applied)
}
