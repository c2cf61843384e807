package gc

import (
	"runtime"
	"syscall"
)

// hugeHeap holds a cluster of 2,000 nodes.
const hugeHeap = 384 << 20

// preferHugePages asks for huge pages under the first part of the heap, since page faults are a
// fifth of a short run. Go has no setting for that. So the advice is given for a buffer that is
// never touched, whose addresses the heap reuses once it is collected.
func preferHugePages() {
	_ = syscall.Madvise(make([]byte, hugeHeap), syscall.MADV_HUGEPAGE) // a kernel may have none
	runtime.GC()
}
