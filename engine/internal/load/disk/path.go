// Package disk finds and reads the files that a user names.
package disk

import (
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
