package document

// arena allocates in bulk, and reuses the room of values that nobody has kept.
type arena[T any] struct {
	block []T
	// Of the block, used is handed out, and the first kept of that is in use for good.
	used, kept int
}

// take gives room for n values, which may hold old ones.
func (a *arena[T]) take(n int) []T {
	const smallest, largest = 16, 4096
	if a.used+n > len(a.block) {
		*a = arena[T]{block: make([]T, max(n, min(2*len(a.block), largest), smallest))}
	}
	a.used += n
	return a.block[a.used-n : a.used : a.used]
}

// settle keeps or frees all that was taken since the last call.
func (a *arena[T]) settle(keep bool) {
	if keep {
		a.kept = a.used
	}
	a.used = a.kept
}
