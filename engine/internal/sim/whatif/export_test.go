package whatif

// The tests load scenarios, which needs packages that import this one.
var (
	CountRoom = countRoom
	Fill      = fill
)
