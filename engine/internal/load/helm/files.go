package helm

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/chartstore"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// ChartFile makes a folder a chart.
const ChartFile = "Chart.yaml"

// IsChart reports whether a folder holds a Helm chart.
func IsChart(folder string) bool { return disk.Exists(filepath.Join(folder, ChartFile)) }

// chartFiles is what a chart's folder or archive holds. It is read once, for all its releases.
type chartFiles struct {
	path   string
	files  []*archive.BufferedFile
	digest uint64
	// loose has the text of each file by its name, unless the chart is an archive.
	loose map[string][]byte
	// read has errors with no position, since that depends on who names the chart.
	read disk.Reader
	// Each of these maps text to what was made from it.
	metered, schemas, lines sync.Map
	// parsed gives the chart as Helm loads it, which must not be changed.
	parsed func() (*helmchart.Chart, error)
	// defaults is the tree of a loose values.yaml.
	defaults *document.Node
}

// filesAt gives nil if it reports errors.
func (h *Renderer) filesAt(r *disk.Reader, p disk.Path, pulled bool) *chartFiles {
	files := once(h.charts, p.Path, func() *chartFiles { return readChart(p.Path, pulled) })
	r.Inputs = append(r.Inputs, files.read.Inputs...)
	for _, e := range files.read.Errs {
		// An error inside the chart is told once, however many releases it has.
		if files.loose != nil {
			p.Pos = diag.Pos{File: filepath.Join(p.Path, ChartFile)}
		}
		r.Errs.Addf(p.Pos, "%s", e.Message)
	}
	if len(files.read.Errs) > 0 {
		return nil
	}
	return files
}

// once computes the value for a key a single time, however many goroutines ask.
func once[T any](known *sync.Map, key string, compute func() T) T {
	get, _ := known.LoadOrStore(key, sync.OnceValue(compute))
	return get.(func() T)()
}

// readChart reads through package disk. Helm's own loader would follow any link.
func readChart(path string, pulled bool) *chartFiles {
	c, p := &chartFiles{path: path}, disk.Path{Path: path}
	c.read.Inputs = []string{path}
	c.parsed = sync.OnceValues(func() (*helmchart.Chart, error) { return loader.LoadFiles(c.files) })
	switch info, err := disk.Stat(path); {
	case err != nil:
		c.read.CannotRead(p, err)
	case !info.IsDir():
		if c.files, err = readArchive(path, pulled); err != nil {
			c.read.CannotRead(p, err)
		}
	case !IsChart(path):
		c.read.Errs.Addf(p.Pos, "%s is not a chart: it has no %s", path, ChartFile)
	default:
		if c.files, err = readFolder(&c.read, p); err != nil {
			c.read.Errs.Addf(p.Pos, "%v", err)
		}
		c.loose = map[string][]byte{}
		for _, file := range c.files {
			c.loose[file.Name] = file.Data
		}
		if docs, _ := document.Parse(c.loose["values.yaml"], filepath.Join(path, "values.yaml")); len(docs) > 0 {
			c.defaults = docs[0]
		}
	}
	for _, file := range c.files {
		c.digest = xxh3.HashSeed(file.Data, xxh3.HashStringSeed(file.Name, c.digest))
	}
	return c
}

func readArchive(path string, pulled bool) ([]*archive.BufferedFile, error) {
	packed, err := disk.ReadBytes(path)
	if err == nil && pulled {
		err = chartstore.Verify(path, packed)
	}
	if err != nil {
		return nil, err
	}
	return archive.LoadArchiveFiles(bytes.NewReader(packed))
}

// file gives the text of one of the chart's files, or nil.
func (c *chartFiles) file(name string) []byte {
	if i := slices.IndexFunc(c.files, func(file *archive.BufferedFile) bool { return file.Name == name }); i >= 0 {
		return append([]byte{}, c.files[i].Data...)
	}
	return nil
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
