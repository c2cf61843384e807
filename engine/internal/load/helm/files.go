package helm

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// ChartFile makes a folder a chart.
const ChartFile = "Chart.yaml"

// IsChart reports whether a folder holds a Helm chart.
func IsChart(folder string) bool { return disk.Exists(filepath.Join(folder, ChartFile)) }

// chartFiles is a chart's archive, or else the files of its folder.
type chartFiles struct {
	packed []byte
	loose  []*archive.BufferedFile
}

func (f chartFiles) load() (*helmchart.Chart, error) {
	if f.packed != nil {
		return loader.LoadArchive(bytes.NewReader(f.packed))
	}
	return loader.LoadFiles(f.loose)
}

// readChart reads a chart through disk.ReadBytes. Helm's own loader would follow a link to
// the environment under /proc.
func readChart(r *disk.Reader, p disk.Path) (files chartFiles) {
	r.Inputs = append(r.Inputs, p.Path)
	info, err := os.Stat(p.Path)
	if err == nil && !info.IsDir() {
		files.packed, err = disk.ReadBytes(p.Path)
	}
	switch {
	case err != nil:
		r.CannotRead(p, err)
	case !info.IsDir():
	case !IsChart(p.Path):
		r.Errs.Addf(p.Pos, "%s is not a chart: it has no %s", p.Path, ChartFile)
	default:
		if files.loose, err = readFolder(r, p); err != nil {
			r.Errs.Addf(p.Pos, "%v", err)
		}
	}
	return files
}

func readFolder(r *disk.Reader, p disk.Path) (files []*archive.BufferedFile, err error) {
	patterns, _ := disk.ReadText(filepath.Join(p.Path, ignore.HelmIgnore))
	ignored, err := ignore.Parse(bytes.NewReader(patterns))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(p.Path, ignore.HelmIgnore), err)
	}
	ignored.AddDefaults()
	size := 0
	err = disk.Walk(p.Path, func(path string, isFolder bool) bool {
		name, _ := filepath.Rel(p.Path, path)
		name = filepath.ToSlash(name)
		if info, err := os.Stat(path); size > limits.ChartSize || err == nil && ignored.Ignore(name, info) || filepath.Base(name) == ".git" {
			return false
		}
		if r.Inputs = append(r.Inputs, path); isFolder {
			return true
		}
		read := disk.ReadBytes
		if document.IsYAML(path) || strings.HasSuffix(path, ".tpl") {
			read = disk.ReadText
		}
		data, err := read(path)
		if err != nil {
			r.CannotRead(disk.Path{Pos: p.Pos, Path: path}, err)
		}
		files, size = append(files, &archive.BufferedFile{Name: name, Data: data}), size+len(data)
		return false
	})
	if size > limits.ChartSize {
		return nil, fmt.Errorf("the chart %s is larger than the limit of %d MiB", p.Path, limits.ChartSize>>20)
	}
	return files, err
}
