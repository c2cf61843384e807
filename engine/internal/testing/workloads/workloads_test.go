package workloads

import (
	"slices"
	"testing"
)

func TestTwisterDrawsAsPythonDoes(t *testing.T) {
	// r = random.Random(500); draws = [r.randint(64, 1500) for _ in range(1000)]
	want := []int{1009, 1142, 1248, 596, 765, 442} // draws[:3] + draws[-3:]

	random := newTwister(500)
	draws := make([]int, 1000)
	for i := range draws {
		draws[i] = random.between(64, 1500)
	}
	if got := slices.Concat(draws[:3], draws[997:]); !slices.Equal(got, want) {
		t.Errorf("drew %v, want %v", got, want)
	}
}

func TestPodsCountsThoseOfSteps(t *testing.T) {
	if got := Preemption.Pods(); got != 22000 {
		t.Errorf("Preemption.Pods() = %d, want 22000", got)
	}
}
