package gc

import (
	"syscall"
	"testing"
)

func TestLittleIsReservedUnderAMemoryLimit(t *testing.T) {
	for _, resource := range []int{syscall.RLIMIT_AS, syscall.RLIMIT_DATA} {
		var before syscall.Rlimit
		if err := syscall.Getrlimit(resource, &before); err != nil {
			t.Fatal(err)
		}
		if err := syscall.Setrlimit(resource, &syscall.Rlimit{Cur: min(before.Cur, 1<<50), Max: before.Max}); err != nil {
			t.Fatal(err)
		}
		got := hugeHeap()
		if err := syscall.Setrlimit(resource, &before); err != nil {
			t.Fatal(err)
		}
		if got != headroom {
			t.Errorf("under limit %d, %d bytes are reserved, want %d", resource, got, headroom)
		}
	}
}
