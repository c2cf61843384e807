package scenario

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/helm"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
	"github.com/schedtest/sched-test/engine/internal/load/source"
)

// Discover finds the scenario files among files and folders, in the order of paths and then by
// name, and the golden files in those folders that belong to no scenario. A file that only
// resembles a scenario is among the files, so that loading it says what is wrong.
func Discover(paths []string) (files, orphanGoldens []string, errs diag.List) {
	d := discovery{seen: map[string]bool{}, clusters: map[string][]string{}}
	var clusterFiles []string
	for _, path := range paths {
		path = filepath.Clean(path)
		found, errCount := d.found, len(d.Errs)
		switch info, err := disk.Stat(path); {
		case err != nil:
			d.CannotRead(Path{Path: path}, err)
		case info.IsDir():
			if d.folder(path); d.found == found && len(d.Errs) == errCount {
				d.Errs.Addf(diag.Pos{}, "found no scenario in %s; `sched-test init` writes a first one", path)
			}
		case d.isCluster(path):
			clusterFiles = append(clusterFiles, path)
		default:
			d.take(path, nil)
		}
	}
	// A shell's *.yaml takes in Cluster files, which are an error only if there is nothing else.
	if len(d.files) == 0 {
		d.files = clusterFiles
	}
	slices.Sort(d.goldens)
	return d.files, slices.DeleteFunc(slices.Compact(d.goldens), d.isOwned), d.Errs
}

type discovery struct {
	disk.Reader
	files, goldens []string
	// found counts the scenarios met, those met before too.
	found int
	seen  map[string]bool
	// clusters has the entries of `clusters`, or "" for none, by the scenario's path less its
	// extension. They are nil if unknown.
	clusters map[string][]string
}

func (d *discovery) isCluster(path string) bool {
	text, _ := disk.ReadText(path)
	if len(text) > largestParsed || !bytes.Contains(text, []byte("Cluster")) && !bytes.Contains(text, []byte("Manifests")) {
		return false
	}
	docs, _ := source.Parse(text, path)
	return len(docs) > 0 && isCluster(docs[0])
}

// isCluster takes in a file of kind Manifests too. It is false for one with checks of its own: nothing would run them.
func isCluster(doc *document.Node) bool {
	return manifest.IsOwn(doc) && slices.Contains([]string{"Cluster", "Manifests"}, doc.Get("kind").Str()) && !hasAny(doc, "expect", "steps")
}

func hasAny(doc *document.Node, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return doc.Get(key) != nil })
}

func (d *discovery) folder(root string) {
	err := disk.Walk(root, func(path string, isFolder bool) bool {
		switch name := filepath.Base(path); {
		case path == root:
		case disk.IsHidden(path) && (isFolder || !document.IsYAML(path)):
			return false
		case isFolder:
			return name != "node_modules" && (name != "templates" || !helm.IsChart(filepath.Dir(path)))
		case disk.IsFolder(path):
			d.CannotRead(Path{Path: path}, disk.ErrConfined)
		case strings.HasSuffix(name, ".golden"):
			d.goldens = append(d.goldens, path)
		case document.IsYAML(path) || document.IsCUE(path):
			d.file(path)
		case hasWrongExtension(name):
			if text, _ := disk.ReadText(path); declaration.Match(text) {
				d.Errs.Addf(diag.Pos{File: path}, "this looks like a scenario, but its name does not end in .yaml, .yml, .json or .cue")
			}
		}
		return true
	})
	if err != nil {
		d.Errs.Addf(diag.Pos{}, "%v", err)
	}
}

// hasWrongExtension takes in what an editor or a typo makes of an extension, but not backups.
func hasWrongExtension(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == "" || extension == ".txt" || diag.Misspelt(extension, []string{".yaml", ".yml", ".json"}) != ""
}

// largestParsed keeps discovery from parsing dumps. Larger files are judged by their declaration.
const largestParsed = 1 << 20

var declaration = regexp.MustCompile(`(?m)(^|[-{,"])\s*kind"?\s*:\s*["']?Scenario\b`)

func (d *discovery) file(path string) {
	text, err := disk.ReadText(path)
	if err != nil {
		d.CannotRead(Path{Pos: diag.Pos{File: path}, Path: path}, err)
		return
	}
	mentions := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	ours := mentions("sched-test/v")
	if !ours && !mentions("Scenario") && (len(text) > largestParsed || document.IsCUE(path) && !mentions("expect:")) {
		return
	}
	if document.IsCUE(path) && ours && declaration.Match(text) && !mentions("Cluster") {
		d.take(path, nil) // spares a second evaluation, which may run until its limit
		return
	}
	docs, errs := source.Parse(text, path)
	at := slices.IndexFunc(docs, func(doc *document.Node) bool { return resemblesScenario(doc) && !isCluster(doc) })
	switch {
	case at >= 0:
		d.take(path, docs[at])
	case (len(errs) > 0 || ours) && declaration.Match(text): // broken, or wrapped in a list or a key
		d.take(path, nil)
	default:
		d.Errs = append(d.Errs, errs...)
	}
}

// IsScenario reports whether a path is a file that declares itself a scenario.
func IsScenario(path string) bool {
	text, _ := disk.ReadText(path)
	return declaration.Match(text)
}

// resemblesScenario reports whether a document was meant as a Scenario or a Cluster.
func resemblesScenario(doc *document.Node) bool {
	kind := doc.Get("kind").Str()
	group, _, _ := strings.Cut(doc.Get("apiVersion").Str(), "/")
	switch {
	case manifest.IsOwn(doc) || kind == "Scenario" || strings.HasPrefix(group, "sched-test") || diag.Misspelt(group, []string{"sched-test"}) != "":
		return true
	case diag.Misspelt(kind, []string{"Scenario"}) != "":
		return !strings.Contains(group, ".")
	}
	return hasAny(doc, "expect", "steps") && hasAny(doc, "nodes", "pods", "cluster", "clusters", "manifests")
}

// take adds a file, unless it is there under another name. Its document is nil if unknown.
func (d *discovery) take(path string, doc *document.Node) {
	var clusters []string
	for _, entry := range doc.Get("clusters").Fields() {
		clusters = append(clusters, entry.Key)
	}
	if doc != nil && clusters == nil {
		clusters = []string{""}
	}
	absolute, _ := filepath.Abs(path)
	if d.found++; d.seen[absolute] {
		return
	}
	stem := strings.TrimSuffix(path, filepath.Ext(path))
	if _, shared := d.clusters[stem]; shared {
		if _, err := os.Stat(stem + ".golden"); err == nil {
			d.Errs.Addf(diag.Pos{File: path}, "another scenario differs from this one only by its extension, so both claim %s.golden; rename one", stem)
		}
	}
	d.seen[absolute], d.files, d.clusters[stem] = true, append(d.files, path), clusters
}

// isOwned reports whether a golden file is NAME.golden or NAME.CLUSTER.golden of some scenario.
func (d *discovery) isOwned(golden string) bool {
	whole := strings.TrimSuffix(golden, ".golden")
	for stem := whole; ; stem = strings.TrimSuffix(stem, filepath.Ext(stem)) {
		cluster := strings.TrimPrefix(whole[len(stem):], ".")
		if clusters, known := d.clusters[stem]; known && (clusters == nil || slices.Contains(clusters, cluster)) {
			return true
		}
		if filepath.Ext(stem) == "" {
			return false
		}
	}
}
