package sim

import (
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
)

// WithinLimit reports whether a workload may have so many replicas, and ends the run if not.
func (w *World) WithinLimit(kind cluster.Kind, replicas int32, pos diag.Pos) bool {
	most := int32(limits.Pods)
	if kind == cluster.StatefulSet {
		most = limits.StatefulSetReplicas
	}
	if replicas > most {
		w.Errors.Addf(pos, "%d replicas are more than the limit of %d for a %s", replicas, most, kind)
	}
	return replicas <= most
}
