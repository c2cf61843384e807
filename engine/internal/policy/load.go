// Package policy evaluates Rego: users' rules and scheduler plugins, and the built-in rules.
package policy

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/zeebo/xxh3"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/policy/memo"
)

const (
	largestFile = 1 << 20
	cachedSets  = 256
)

// Set is the built-in rules together with some users' policies. It is safe for concurrent use.
type Set struct {
	files     []string
	rules     []*rule
	plugins   []*pluginCode
	expanders expanders
	// notes name what would run only with a flag of conftest.
	notes []string
}

type sourceFile struct{ path, text string }

var compiledSets = memo.Map[xxh3.Uint128, func() (*Set, diag.List)]{Limit: cachedSets}

// Load compiles the Rego in those files and folders. Files with the same content are compiled once
// per process. The Set is never nil, and has only the built-in rules if there are errors.
func Load(paths []scenario.Path) (*Set, diag.List) {
	if len(paths) == 0 {
		return &Set{}, nil
	}
	sources, errs := readSources(paths)
	files := make([]string, len(sources))
	hash := xxh3.New()
	for i, source := range sources {
		files[i] = source.path
		_, _ = hash.WriteString(source.path + "\x00" + source.text + "\x00")
	}
	if len(errs) > 0 {
		return &Set{files: files}, errs
	}
	set, errs := compiledSets.Get(hash.Sum128(), func() func() (*Set, diag.List) {
		return sync.OnceValues(func() (*Set, diag.List) {
			set, errs := compileGuarded(sources)
			if len(errs) > 0 {
				set = &Set{}
			}
			set.files = files
			return set, errs
		})
	})()
	return set, slices.Clone(errs)
}

func compileGuarded(sources []sourceFile) (*Set, diag.List) {
	var set *Set
	var errs diag.List
	if err := limits.Guard(func() { set, errs = compileSet(sources) }); err != nil {
		return nil, diag.List{diag.Errorf(diag.Pos{File: sources[0].path}, "compiling the policies %v", err)}
	}
	return set, errs
}

// Inputs lists the files that were read.
func (s *Set) Inputs() []string { return slices.Clone(s.files) }

// HasUserRules reports whether the policies define a rule.
func (s *Set) HasUserRules() bool { return len(s.rules) > 0 }

// RuleNames lists the built-in rules and the users' own, sorted.
func (s *Set) RuleNames() []string {
	var names []string
	for _, rule := range builtinRules() {
		names = append(names, rule.name)
	}
	for _, rule := range s.rules {
		names = append(names, rule.name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func readSources(paths []scenario.Path) ([]sourceFile, diag.List) {
	var sources []sourceFile
	var errs diag.List
	var seen []fs.FileInfo
	for _, path := range paths {
		files, err := regoFiles(path.Path)
		if err != nil {
			errs.Addf(path.Pos, "cannot read the policy %s: %s", path.Path, document.Reason(err))
		} else if len(files) == 0 {
			errs.Addf(path.Pos, "%s holds no .rego file", path.Path)
		}
		for _, file := range files {
			info, err := os.Stat(file)
			switch {
			case err != nil:
				errs.Addf(path.Pos, "cannot read the policy %s: %s", file, document.Reason(err))
			case info.Size() > largestFile:
				errs.Addf(path.Pos, "the policy %s is over the limit of %d MiB", file, largestFile>>20)
			case !slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) }):
				seen = append(seen, info)
				text, err := disk.ReadText(file)
				if err != nil {
					errs.Addf(path.Pos, "cannot read the policy %s: %s", file, document.Reason(err))
				}
				sources = append(sources, sourceFile{file, strings.ReplaceAll(string(text), "\r\n", "\n")})
			}
		}
	}
	slices.SortFunc(sources, func(a, b sourceFile) int { return strings.Compare(a.path, b.path) })
	return sources, errs
}

func regoFiles(path string) ([]string, error) {
	info, err := disk.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	names, err := doublestar.Glob(disk.FS(path), "**/*.rego", doublestar.WithFailOnIOErrors(), doublestar.WithFilesOnly(), doublestar.WithNoHidden())
	for i, name := range names {
		names[i] = filepath.Join(path, name)
	}
	return names, err
}
