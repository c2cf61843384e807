// Package disk finds and reads the files that a user names. Every such read goes through it, so
// that Confine holds for all of them.
package disk

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/schedtest/sched-test/engine/internal/diag"
)

// Path is a file or folder, resolved against the file that names it at Pos.
type Path struct {
	Pos  diag.Pos
	Path string
}

// Resolve is the path that a file names at pos.
func Resolve(written string, pos diag.Pos) Path {
	if filepath.IsAbs(written) {
		return Path{pos, filepath.Clean(written)}
	}
	folder := filepath.Dir(pos.File)
	path := filepath.Join(folder, written)
	// Where links lead to the file, .. means the parent of where it really is.
	if _, err := os.Stat(path); err != nil {
		if real, err := filepath.EvalSymlinks(pos.File); err == nil {
			if other := filepath.Join(filepath.Dir(real), written); Exists(other) {
				path = other
			}
		}
	}
	return Path{pos, path}
}

// Exists reports whether a path leads to anything.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsFolder reports whether a path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// RealPath is the absolute path with its links resolved, as far as it exists.
func RealPath(path string) string {
	if !filepath.IsAbs(path) {
		// Not filepath.Abs, which would drop link/.. before the link is followed.
		folder, _ := os.Getwd()
		path = folder + string(filepath.Separator) + path
	}
	if real, err := filepath.EvalSymlinks(path); err == nil || filepath.Dir(path) == path {
		return cmp.Or(real, path)
	}
	return filepath.Join(RealPath(filepath.Dir(path)), filepath.Base(path))
}

// Within reports whether a path is a folder or lies under it, going by their names alone.
func Within(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
