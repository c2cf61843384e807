package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// IsHidden reports whether a path's last part starts with a dot.
func IsHidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }

// Walk visits a folder and all that is under it, by name. Unlike filepath.WalkDir it follows
// symbolic links, except those back to a folder that it is in. A link that is broken, or
// leads out of confinement, is visited as a file.
func Walk(root string, visit func(path string, isFolder bool) (descend bool)) error {
	w := walker{root: root, visit: visit}
	return w.folder(root)
}

type walker struct {
	root    string
	visit   func(string, bool) bool
	inside  []fs.FileInfo
	visited int
}

func (w *walker) folder(path string) error {
	info, err := Stat(path)
	if errors.Is(err, ErrConfined) && path != w.root {
		w.visit(path, false)
		return nil
	}
	if err == nil && (slices.ContainsFunc(w.inside, func(outer fs.FileInfo) bool { return os.SameFile(outer, info) }) || !w.visit(path, true)) {
		return nil
	}
	entries, err := ReadDir(path)
	if err != nil {
		return fmt.Errorf("cannot read %s: %s", path, document.Reason(err))
	}
	if w.visited += len(entries); w.visited > limits.SourceFiles {
		return fmt.Errorf("%s holds more than the limit of %d files", w.root, limits.SourceFiles)
	}
	w.inside = append(w.inside, info)
	for _, entry := range entries {
		child, isFolder := filepath.Join(path, entry.Name()), entry.IsDir()
		if entry.Type()&fs.ModeSymlink != 0 {
			target, err := os.Stat(child)
			isFolder = err == nil && target.IsDir()
		}
		if !isFolder {
			w.visit(child, false)
		} else if err := w.folder(child); err != nil {
			return err
		}
	}
	w.inside = w.inside[:len(w.inside)-1]
	return nil
}
