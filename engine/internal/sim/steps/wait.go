package steps

import (
	"time"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Wait lets virtual time pass.
type Wait time.Duration

func readWait(r scenario.Reader, n *document.Node, _ string) action { return Wait(r.Duration(n)) }

// Footprint implements scenario.Action.
func (a Wait) Footprint() scenario.Footprint { return scenario.Footprint{Duration: time.Duration(a)} }

func (a Wait) tasks() []sim.Task {
	return []sim.Task{func(w *sim.World, ch choice.Chooser) bool { return w.Wait(time.Duration(a), ch) }}
}
