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

// extended cuts a slice to that length, or fills it up with zero values.
func extended[T any](list []T, length int) []T {
	if length > cap(list) {
		// append would grow a long list by only a quarter at a time.
		list = slices.Grow(list, max(length, 2*cap(list))-len(list))
	}
	return append(list, make([]T, max(0, length-len(list)))...)[:length]
}

// firstOfType finds the first item whose dynamic type is T.
func firstOfType[T, Item any](list []Item) (first T, found bool) {
	for _, item := range list {
		if first, found = any(item).(T); found {
			break
		}
	}
	return first, found
}
