package clusterautoscaler

import (
	"slices"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

func TestNewNodesGoToTheZonesThatHaveFewest(t *testing.T) {
	got := balancedShapes([]int{2, 0, 1}, []int{2, 0, 1}, 5)
	if want := []int{1, 2, 1, 2, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWasteSumsTheUnusedShares(t *testing.T) {
	o := option{requested: cluster.Resources{CPU: 3000, Memory: 1 << 30}, added: cluster.Resources{CPU: 4000, Memory: 2 << 30}}
	if got := o.waste(); got != 0.75 {
		t.Errorf("got %v", got)
	}
}

func TestItStopsOnlyPastBothLimitsOfUnreadyNodes(t *testing.T) {
	for c, want := range map[[2]int]bool{{3, 3}: false, {4, 9}: false, {4, 8}: true, {45, 100}: false, {46, 100}: true} {
		if got := tooManyUnready(c[0], c[1]); got != want {
			t.Errorf("%d of %d: got %v", c[0], c[1], got)
		}
	}
}
