package runner

import "github.com/schedtest/sched-test/engine/internal/load/scenario"

// TieMode says how to treat the choices that Kubernetes leaves to chance.
type TieMode string

// Any other TieMode searches until all tie-breaks are covered or the budget ends.
const (
	TiesFirst TieMode = "first"
	TiesProve TieMode = "prove"
)

// Options are those of package engine, which documents them.
type Options struct {
	Ties         TieMode
	Races        RaceLevel
	Budget       int
	Replay       string
	Policies     []string
	Kubernetes   []string
	Repositories []string
	Destination  string
	Update       bool
	OmitSteps    bool
	OnInput      func(path string)
	OnProgress   func(status string)
}

// Settings are the options that bear on reading sources.
func (o Options) Settings() scenario.Settings {
	return scenario.Settings{Kubernetes: o.version(), Repositories: o.Repositories, Destination: o.Destination}
}

// Read tells OnInput of some paths.
func (o Options) Read(paths ...string) {
	for _, path := range paths {
		if o.OnInput != nil {
			o.OnInput(path)
		}
	}
}
