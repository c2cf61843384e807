package checkout

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/schedtest/sched-test/engine/internal/load/disk"
)

// copyDependencies gives the other version of a chart the archives that `helm dependency build`
// fetched for the work tree's, which git seldom tracks. It does so only if both ask for the same.
func copyDependencies(ours, theirs string) error {
	wanted := dependenciesOf(theirs)
	if len(wanted) == 0 || !slices.Equal(wanted, dependenciesOf(ours)) || !disk.Within(disk.RealPath(theirs), disk.RealPath(filepath.Join(theirs, "charts"))) {
		return nil
	}
	// An archive of a chart in the repository would be that of the work tree's version.
	if slices.ContainsFunc(wanted, func(d dependency) bool { return strings.HasPrefix(d.Repository, "file:") }) {
		return nil
	}
	archives, _ := disk.ReadDir(filepath.Join(ours, "charts"))
	for _, archive := range archives {
		target := filepath.Join(theirs, "charts", archive.Name())
		if _, err := os.Lstat(target); err == nil || filepath.Ext(target) != ".tgz" {
			continue
		}
		content, err := disk.ReadBytes(filepath.Join(ours, "charts", archive.Name()))
		if err != nil {
			continue // the chart's loader reports it, if the chart is read at all
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(target, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

type dependency struct{ Name, Version, Repository string }

// dependenciesOf lists what a chart's Chart.yaml asks for, and then what its Chart.lock pins.
func dependenciesOf(chart string) (all []dependency) {
	for _, name := range []string{"Chart.yaml", "Chart.lock"} {
		var file struct{ Dependencies []dependency }
		if text, err := disk.ReadText(filepath.Join(chart, name)); err == nil && yaml.Unmarshal(text, &file) == nil {
			all = append(all, file.Dependencies...)
		}
	}
	return all
}
