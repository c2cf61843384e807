//go:build !linux

package gc

func preferHugePages() {}
