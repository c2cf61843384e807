// Package gc paces the garbage collector of the program that imports it. It is a package of its own,
// with few imports, so that it is initialised before the libraries whose start-up would be collected.
package gc

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// headroom is the least garbage that may pile up between collections. Go's default is as much as is
// live, which collects a small run dozens of times.
const headroom = 64 << 20

func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(-1)
		preferHugePages()
		keepHeadroom()
	}
}

func keepHeadroom() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(percent(live[0].Value.Uint64()))
	// The next collection frees this pointer, and so calls back.
	runtime.AddCleanup(new(*byte), func(struct{}) { keepHeadroom() }, struct{}{})
}

func percent(liveBytes uint64) int {
	// Go scales its smallest heap by the percentage too.
	const smallHeap, leastPercent = 4 << 20, 100
	return max(int(100*headroom/max(liveBytes, smallHeap)), leastPercent)
}
