package gc

import (
	"math"
	"runtime"
	"syscall"
)

// hugeHeap holds a cluster of 2,000 nodes. It is smaller under ulimit -v or -d, which count
// memory that is never touched.
func hugeHeap() int {
	for _, resource := range []int{syscall.RLIMIT_AS, syscall.RLIMIT_DATA} {
		if limit := new(syscall.Rlimit); syscall.Getrlimit(resource, limit) != nil || limit.Cur != math.MaxUint64 {
			return headroom
		}
	}
	return 384 << 20
}

// preferHugePages asks for huge pages under the first part of the heap, since page faults are a
// fifth of a short run. Go has no setting for that. So the advice is given for a buffer that is
// never touched, whose addresses the heap reuses once it is collected.
func preferHugePages() {
	_ = syscall.Madvise(make([]byte, hugeHeap()), syscall.MADV_HUGEPAGE) // a kernel may have none
	runtime.GC()
}
