// Package chartstore keeps the remote charts that `sched-test pull` downloaded. It uses no network.
package chartstore

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/natefinch/atomic"
	"sigs.k8s.io/yaml"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// FolderName is the folder of a store.
const FolderName = ".sched-test"

// Ref is a remote chart, as a user's file names it.
type Ref struct {
	// Repository is an http, https or oci URL, or @NAME for one that `helm repo add` named.
	Repository string `json:"repository"`
	Chart      string `json:"chart"`
	// Version is a version, a range, a tag or a digest. Empty means the latest.
	Version string `json:"version,omitempty"`
	// TagFilter is a regular expression for the tags that a range chooses among.
	TagFilter string `json:"tagFilter,omitempty"`
}

// NewRef gives one Ref to the spellings of a chart.
func NewRef(repository, chart, version string) Ref {
	if name, named := strings.CutPrefix(repository, "alias:"); named {
		repository = "@" + name
	}
	if version == "*" {
		version = ""
	}
	// A password must reach neither a report nor the lock file.
	if parsed, err := url.Parse(repository); err == nil && parsed.User != nil {
		parsed.User = nil
		repository = parsed.String()
	}
	return Ref{Repository: strings.TrimRight(repository, "/"), Chart: chart, Version: version}
}

func (r Ref) String() string {
	return strings.TrimSpace(r.Chart+" "+r.Version) + " from " + r.Repository
}

// Locked is what a Ref stood for when it was pulled.
type Locked struct {
	Ref
	Resolved string `json:"resolved"`
	// Digest is that of the chart's archive.
	Digest string `json:"digest"`
}

type lockFile struct {
	Charts []Locked `json:"charts"`
}

// Wanted is a chart that a file asked for.
type Wanted struct {
	Ref
	Pos diag.Pos
}

// Store is safe for concurrent use. It is read when it is first needed.
type Store struct {
	mutex  sync.Mutex
	folder string
	locked map[Ref]Locked
	err    error
	wanted []Wanted
}

// open finds the nearest folder, from the current one up, that has a store or is a Git work tree.
func (s *Store) open() error {
	if s.locked != nil {
		return s.err
	}
	s.folder, s.locked = FolderName, map[Ref]Locked{}
	for folder := "."; ; folder = filepath.Join(folder, "..") {
		if disk.Exists(filepath.Join(folder, FolderName)) || disk.Exists(filepath.Join(folder, ".git")) {
			s.folder = filepath.Join(folder, FolderName)
			break
		}
		if real := disk.RealPath(folder); real == filepath.Dir(real) {
			break
		}
	}
	if !disk.Exists(s.lockPath()) {
		return nil
	}
	var lock lockFile
	text, err := disk.ReadText(s.lockPath())
	if err == nil {
		err = yaml.UnmarshalStrict(text, &lock)
	}
	for _, chart := range lock.Charts {
		if s.locked[chart.Ref] = chart; !digestForm.MatchString(chart.Digest) {
			err = fmt.Errorf("%q is not a digest", document.Shorten(chart.Digest))
		}
	}
	if err != nil {
		s.err = fmt.Errorf("cannot read %s: %s; mend it, or delete it and pull again", s.lockPath(), document.Reason(err))
	}
	return s.err
}

var digestForm = regexp.MustCompile(`^sha256:[0-9a-f]+$`)

func (s *Store) lockPath() string { return filepath.Join(s.folder, "charts.lock") }

func (s *Store) archivePath(digest string) string {
	return filepath.Join(s.folder, "charts", strings.TrimPrefix(digest, "sha256:")+".tgz")
}

// Digest is the digest of an archive.
func Digest(archive []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(archive)) }

// Find gives the path of a chart's archive, or "" if it has not been pulled.
func (s *Store) Find(r *disk.Reader, ref Ref, pos diag.Pos) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.open(); err != nil {
		r.Errs.Addf(pos, "%v", err)
		return ""
	}
	s.wanted, r.Inputs = append(s.wanted, Wanted{ref, pos}), append(r.Inputs, s.lockPath())
	if chart, isLocked := s.locked[ref]; isLocked && disk.Exists(s.archivePath(chart.Digest)) {
		return s.archivePath(chart.Digest)
	}
	return ""
}

// Verify holds an archive against the digest in the path that Find gave.
func Verify(path string, archive []byte) error {
	if "sha256:"+strings.TrimSuffix(filepath.Base(path), ".tgz") != Digest(archive) {
		return errors.New("it does not have the digest in the lock file; run `sched-test pull` again")
	}
	return nil
}

// Wanted lists each chart that Find was asked for, sorted.
func (s *Store) Wanted() []Wanted {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	sorted := slices.SortedFunc(slices.Values(s.wanted), func(a, b Wanted) int {
		return cmp.Or(compare(a.Ref, b.Ref), strings.Compare(a.Pos.String(), b.Pos.String()))
	})
	return slices.CompactFunc(sorted, func(a, b Wanted) bool { return a.Ref == b.Ref })
}

func compare(a, b Ref) int {
	return cmp.Or(cmp.Compare(a.Repository, b.Repository), cmp.Compare(a.Chart, b.Chart), cmp.Compare(a.Version, b.Version), cmp.Compare(a.TagFilter, b.TagFilter))
}

// Lock gives a chart's entry in the lock file, which is zero if it has none, and whether its archive is intact.
func (s *Store) Lock(ref Ref) (chart Locked, intact bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.open() != nil {
		return chart, false
	}
	chart = s.locked[ref]
	archive, err := disk.ReadBytes(s.archivePath(chart.Digest))
	return chart, err == nil && Digest(archive) == chart.Digest
}

// Put saves an archive and then its entry, each atomically.
func (s *Store) Put(ref Ref, resolved string, archive []byte) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.open(); err != nil {
		return err
	}
	chart := Locked{ref, resolved, Digest(archive)}
	s.locked[ref] = chart
	lock, err := yaml.Marshal(lockFile{slices.SortedFunc(maps.Values(s.locked), func(a, b Locked) int { return compare(a.Ref, b.Ref) })})
	if err != nil {
		return err
	}
	path := s.archivePath(chart.Digest)
	if err := write(filepath.Join(filepath.Dir(path), ".gitignore"), []byte("*\n")); err != nil {
		return err
	}
	if err := write(path, archive); err != nil {
		return err
	}
	return write(s.lockPath(), append([]byte("# Written by `sched-test pull`. Commit it to pin the charts.\n"), lock...))
}

func write(path string, data []byte) error {
	if err := disk.CheckConfined(path); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := atomic.WriteFile(path, bytes.NewReader(data)); err != nil {
		return err
	}
	return os.Chmod(path, 0o644)
}

// NotPulled is the reason why something that needs a chart is not checked.
func NotPulled(ref Ref) string { return "the chart " + ref.String() + " has not been pulled" }

// PullRemedy goes with NotPulled.
const PullRemedy = "run `sched-test pull` on the same paths"
