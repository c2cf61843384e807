package runner

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/format"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/policy"
)

// File is a scenario file. It is read each time that it is used, and keeps only a Summary.
type File struct {
	Path    string
	Summary *Summary
}

// Summary is what is remembered of a File from its first reading.
type Summary struct {
	remembered sync.Once
	name       string
	inputs     []string
}

// Name is the scenario's name, or its file's if it has none or cannot be read.
func (f File) Name() string {
	f.Summary.remembered.Do(func() { f.remember(f.parse(Options{})) })
	return f.Summary.name
}

// Inputs lists the files and folders that the scenario's result depends on.
func (f File) Inputs() []string {
	f.Summary.remembered.Do(func() { f.remember(f.parse(Options{})) })
	return slices.Clone(f.Summary.inputs)
}

// read gives the scenario once for each entry of `clusters`.
func (f File) read(options Options) ([]*scenario.Scenario, diag.List) {
	variants, errs := f.parse(options)
	f.Summary.remembered.Do(func() { f.remember(variants, errs) })
	options.Read(f.Summary.inputs...)
	return variants, errs
}

func (f File) parse(options Options) (variants []*scenario.Scenario, errs diag.List) {
	if crash := Guard(f.Path, func() { variants, errs = format.LoadWith(f.Path, options.Settings()) }); crash != nil {
		return nil, crash
	}
	return variants, errs
}

func (f File) remember(variants []*scenario.Scenario, errs diag.List) {
	f.Summary.name, f.Summary.inputs = filepath.Base(f.Path), []string{f.Path}
	for _, e := range errs {
		f.Summary.inputs = append(f.Summary.inputs, e.Pos.File)
	}
	for _, sc := range variants {
		rules, _ := policy.Load(sc.Policies)
		f.Summary.name, f.Summary.inputs = sc.Name, slices.Concat(f.Summary.inputs, sc.Inputs, rules.Inputs())
	}
	slices.Sort(f.Summary.inputs)
	f.Summary.inputs = slices.DeleteFunc(slices.Compact(f.Summary.inputs), func(path string) bool { return path == "" })
}
