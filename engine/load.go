package engine

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/policy"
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

	remembered sync.Once
	name       string
	inputs     []string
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
func (s *Scenario) Name() string {
	s.remembered.Do(func() { s.remember(s.parse()) })
	return s.name
}

// Inputs lists the files and folders that the scenario's result depends on.
func (s *Scenario) Inputs() []string {
	s.remembered.Do(func() { s.remember(s.parse()) })
	return slices.Clone(s.inputs)
}

// read gives the scenario once for each entry of `clusters`.
func (s *Scenario) read() ([]*scenario.Scenario, diag.List) {
	variants, errs := s.parse()
	s.remembered.Do(func() { s.remember(variants, errs) })
	return variants, errs
}

func (s *Scenario) parse() (variants []*scenario.Scenario, errs diag.List) {
	if crash := guard(s.File, func() { variants, errs = scenario.Load(s.File) }); crash != nil {
		return nil, crash
	}
	return variants, errs
}

func (s *Scenario) remember(variants []*scenario.Scenario, errs diag.List) {
	s.name, s.inputs = filepath.Base(s.File), []string{s.File}
	for _, e := range errs {
		s.inputs = append(s.inputs, e.Pos.File)
	}
	for _, sc := range variants {
		rules, _ := policy.Load(sc.Policies)
		s.name, s.inputs = sc.Name, slices.Concat(s.inputs, sc.Inputs, rules.Inputs())
	}
	slices.Sort(s.inputs)
	s.inputs = slices.DeleteFunc(slices.Compact(s.inputs), func(path string) bool { return path == "" })
}
