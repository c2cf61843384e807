package engine

import (
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/runner"
)

// Suite is the scenarios found under some paths.
type Suite struct {
	// Scenarios are in a fixed order.
	Scenarios []*Scenario
	// Problems are paths and files that could not be read, and near misses.
	Problems []Finding
	// OrphanGoldens are golden files that no scenario goes with.
	OrphanGoldens []string
}

// Scenario is a scenario file. It is read when it is used, so that many can be read in parallel
// and none stays in memory.
type Scenario struct {
	File string

	summary runner.Summary
}

// Load finds the scenarios in files and folders.
func Load(paths ...string) *Suite {
	files, orphans, errs := scenario.Discover(paths)
	suite := &Suite{Problems: inputErrors(errs), OrphanGoldens: orphans}
	for _, file := range files {
		suite.Scenarios = append(suite.Scenarios, &Scenario{File: file})
	}
	return suite
}

// Name is the scenario's name, or its file's if it has none or cannot be read.
func (s *Scenario) Name() string { return s.file().Name() }

// Inputs lists the files and folders that the scenario's result depends on.
func (s *Scenario) Inputs() []string { return s.file().Inputs() }

func (s *Scenario) file() runner.File { return runner.File{Path: s.File, Summary: &s.summary} }
