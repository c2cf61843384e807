package gc

import "testing"

func TestTheHeapGrowsFasterOnlyUpToARoomyOne(t *testing.T) {
	const mib = 1 << 20
	for _, c := range []struct {
		live, roomy uint64
		want        int
	}{{1, 0, 1600}, {32, 0, 200}, {100, 0, 100}, {1, 448, 1600}, {32, 448, 1100}, {112, 448, 300}, {300, 448, 100}} {
		if got := percent(c.live*mib, c.roomy*mib); got != c.want {
			t.Errorf("%d MiB live, %d roomy: got %d%%, want %d%%", c.live, c.roomy, got, c.want)
		}
	}
}
