// Package gc paces the garbage collector of the program that imports it. It is a package of its own,
// with few imports, so that it is initialised before the libraries whose start-up would be collected.
package gc

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Headroom is how much garbage may pile up between collections. Go's default is as much as is live,
// which collects a small run dozens of times and doubles the memory of a large one. A run that goes
// on after its input is loaded gets more, since each collection then visits the whole cluster.
const (
	earlyHeadroom, lateHeadroom = 200 << 20, 400 << 20
	earlyCollections            = 2
)

func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(-1)
		preferHugePages()
		keepHeadroom(0)
	}
}

func keepHeadroom(collections int) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	headroom := uint64(earlyHeadroom)
	if collections >= earlyCollections {
		headroom = lateHeadroom
	}
	debug.SetGCPercent(percent(headroom, live[0].Value.Uint64()))
	// The next collection frees this pointer, and so calls back.
	runtime.AddCleanup(new(*byte), keepHeadroom, collections+1)
}

func percent(headroom, liveBytes uint64) int {
	const smallHeap, leastPercent = 8 << 20, 50
	return max(int(100*headroom/max(liveBytes, smallHeap)), leastPercent)
}
