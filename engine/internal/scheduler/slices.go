package scheduler

import "slices"

// resized gives a slice of that length with any content, in the same memory if it can.
func resized[T any](list []T, length int) []T {
	return slices.Grow(list[:0], length)[:length]
}

func zeroed[T any](list []T, length int) []T {
	list = resized(list, length)
	clear(list)
	return list
}
