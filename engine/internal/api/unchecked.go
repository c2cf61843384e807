package api

import "github.com/schedtest/sched-test/engine/internal/diag"

// Unchecked is something under test that makes or steers pods, and that could not be simulated.
type Unchecked struct {
	// Key and Pos are those of the object that it is about.
	Key Key
	Pos diag.Pos
	// Reason completes "OBJECT: ", and Remedy says what to try.
	Reason, Remedy string
	// Digest is equal before and after a change that does not touch it.
	Digest string
}
