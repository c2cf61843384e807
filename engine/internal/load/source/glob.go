package source

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

func (r *Reader) glob(p disk.Path, o manifest.Options) (entries []manifest.Entry) {
	// The folder of the file that names the glob may have brackets in its own name.
	root, pattern := filepath.Dir(p.Path), filepath.Base(p.Path)
	for !disk.Exists(root) && filepath.Dir(root) != root {
		root, pattern = filepath.Dir(root), filepath.Base(root)+"/"+pattern
	}
	if !doublestar.ValidatePattern(pattern) {
		r.Errs.Addf(p.Pos, "%s is neither a file nor a valid glob", p.Path)
		return nil
	}
	var matches []string
	err := disk.Walk(root, func(path string, isFolder bool) (descend bool) {
		relative, _ := filepath.Rel(root, path)
		relative = filepath.ToSlash(relative)
		switch {
		case path == root:
		case disk.IsHidden(path) && !strings.Contains("/"+pattern, "/."):
			return false
		case !isFolder && disk.IsFolder(path) && strings.Contains(pattern, "/"):
			r.CannotRead(disk.Path{Pos: p.Pos, Path: path}, disk.ErrConfined)
		case !doublestar.MatchUnvalidated(pattern, relative):
		case isFolder:
			matches, entries = append(matches, relative), append(entries, r.folder(disk.Path{Pos: p.Pos, Path: path}, o)...)
			return false
		case document.IsYAML(path) || disk.IsFolder(path) || !strings.HasSuffix(pattern, "*"):
			matches, entries = append(matches, relative), append(entries, r.foundFile(disk.Path{Pos: p.Pos, Path: path}, o)...)
		}
		descend = isFolder && (path == root || strings.Contains(pattern, "**") || strings.Count(relative, "/") < strings.Count(pattern, "/"))
		if descend {
			r.Inputs = append(r.Inputs, path)
		}
		return descend
	})
	switch {
	case err != nil:
		r.Errs.Addf(p.Pos, "%v", err)
	case len(matches) == 0:
		r.Errs.Addf(p.Pos, "no file matches %s", p.Path)
	default:
		for _, alternative := range unmatchedAlternatives(pattern, matches) {
			r.Errs.Addf(p.Pos, "no file matches the alternative %q in %s", alternative, p.Path)
		}
	}
	return entries
}

var alternatives = regexp.MustCompile(`\{[^{}\[\\]*\}`)

// unmatchedAlternatives lists the parts of a pattern's {a,b} that match no file, since a misspelt one
// would leave a manifest out. Extensions are exempt: *.{yaml,yml} is written without looking.
func unmatchedAlternatives(pattern string, matches []string) (unmatched []string) {
	for _, span := range alternatives.FindAllStringIndex(pattern, -1) {
		before, after := pattern[:span[0]], pattern[span[1]:]
		for alternative := range strings.SplitSeq(pattern[span[0]+1:span[1]-1], ",") {
			narrowed := before + alternative + after
			isExtension := document.IsYAML(narrowed) && len(strings.TrimPrefix(alternative, "*")+after) <= len(filepath.Ext(narrowed))
			if !isExtension && !slices.ContainsFunc(matches, func(path string) bool { return doublestar.MatchUnvalidated(narrowed, path) }) {
				unmatched = append(unmatched, alternative)
			}
		}
	}
	return unmatched
}
