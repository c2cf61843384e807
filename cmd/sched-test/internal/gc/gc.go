// Package gc paces the garbage collector of the program that imports it. It is a package of its own,
// with few imports, so that it is initialised before the libraries whose start-up would be collected.
package gc

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// headroom is the least garbage that may pile up between collections. Go's default is as much as is
// live, which collects a small run dozens of times.
const headroom = 64 << 20

// Up to roomyHeap, the heap may grow twelvefold between collections. While a large cluster is being
// built, each of them would mark it all again and free little. A check of 2,000 nodes may
// take 400 MB, so the default is that, less the program's code.
var roomyHeap atomic.Uint64

// FavorSpeed is for a command that simulates much more than a check does.
func FavorSpeed() { roomyHeap.Store(576 << 20) }

func init() {
	roomyHeap.Store(296 << 20)
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(-1)
		preferHugePages()
		keepHeadroom()
	}
}

func keepHeadroom() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(percent(live[0].Value.Uint64(), roomyHeap.Load()))
	// The next collection frees this pointer, and so calls back.
	runtime.AddCleanup(new(*byte), func(struct{}) { keepHeadroom() }, struct{}{})
}

func percent(liveBytes, roomyHeap uint64) int {
	// Go scales its smallest heap by the percentage too.
	const smallHeap = 4 << 20
	live := max(liveBytes, smallHeap)
	goal := max(2*live, live+headroom, min(12*live, roomyHeap))
	return int(100 * (goal - live) / live)
}
