package admission

import (
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// Mutation stands for an admission webhook.
type Mutation struct {
	Pos       diag.Pos
	Pods      selector.Selector
	Namespace string
	// Patch is a strategic merge patch on a Pod, in JSON.
	Patch []byte
}
