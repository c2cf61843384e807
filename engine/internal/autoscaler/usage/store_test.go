package usage

import (
	"bytes"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

type stateOnly struct {
	loop.Host
	st *cluster.State
}

func (h stateOnly) State() *cluster.State { return h.st }

func twoRunning() *cluster.State {
	st := cluster.New()
	st.Workloads = []cluster.Workload{{Running: 2}}
	return st
}

func use(a *Store, st *cluster.State, totalCPU string, d time.Duration) {
	a.Set(0, map[string]resource.Quantity{"cpu": resource.MustParse(totalCPU)}, map[string]resource.Quantity{"cpu": resource.MustParse("10m")})
	a.AdvanceTo(st.Now + d)
	st.Now += d
}

func TestObservedWeighsByTime(t *testing.T) {
	st := twoRunning()
	a := New(st)
	use(a, st, "200m", 96*time.Minute)
	use(a, st, "100", 0)
	use(a, st, "2", 4*time.Minute)
	if got, _ := a.Observed(0, corev1.ResourceCPU); got != (Observed{P95: 110, P99: 1010, Over: 100 * time.Minute}) {
		t.Errorf("got %+v", got)
	}
	if got, ok := a.Observed(0, corev1.ResourceMemory); ok {
		t.Errorf("memory, of which nothing was said, is %+v", got)
	}
}

func TestHugeUsageDoesNotWrapAround(t *testing.T) {
	st := twoRunning()
	a := New(st)
	use(a, st, "1e30", time.Hour)
	if got, _ := a.Observed(0, corev1.ResourceCPU); got.P95 < 1e15 {
		t.Errorf("got %+v", got)
	}
}

func TestClonesAreIndependent(t *testing.T) {
	st := twoRunning()
	a := New(st)
	use(a, st, "1", time.Hour)
	before, clone := a.AppendKey(nil), a.Clone(stateOnly{st: st.Clone()})
	use(a, st, "1", time.Hour)
	if !bytes.Equal(clone.AppendKey(nil), before) {
		t.Error("the clone changed with the original")
	}
	if bytes.Equal(a.AppendKey(nil), before) {
		t.Error("another hour of usage is not in the key")
	}
}
