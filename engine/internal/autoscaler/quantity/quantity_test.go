package quantity

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
)

func TestArithmeticStopsAtMax(t *testing.T) {
	for name, got := range map[string]int64{
		"Add": Add(Max, Max), "MulDiv": MulDiv(Max, 1000, 3), "Scale": Scale(Max/2, 1e9), "Milli": Milli(resource.MustParse("1e30")),
	} {
		if got < Max {
			t.Errorf("%s gives %d", name, got)
		}
	}
	if got := MulDiv(Max, 6, 12); got != Max/2 {
		t.Errorf("a product that overflows on the way gives %d", got)
	}
}

func TestReadingsUseFamiliarUnits(t *testing.T) {
	for want, r := range map[string]Reading{
		"250m": CPU.Reading(250), "2": CPU.Reading(2000), "3Gi": Memory.Reading(3 << 30), "100Mi": Memory.Reading(100<<20 + 1), "1.5": {"sessions", 1500},
	} {
		if got := r.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
