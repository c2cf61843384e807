package disk

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// Reader gathers what was read for one scenario, and the errors in it.
type Reader struct {
	// Inputs lists the files and folders that were read or looked for, with repeats.
	Inputs []string
	Errs   diag.List
}

// CannotRead reports a path that could not be read, with the nearest name if it does not exist.
func (r *Reader) CannotRead(p Path, err error) {
	r.Inputs = append(r.Inputs, p.Path)
	r.Errs.Addf(p.Pos, "cannot read %s: %s", p.Path, document.Reason(err)+suggestPath(p.Path, err))
}

func suggestPath(path string, err error) string {
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		return ""
	case strings.Contains(filepath.ToSlash(path), ":/"):
		return "; sources are never fetched, so download it first"
	}
	for !Exists(filepath.Dir(path)) && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	siblings, _ := ReadDir(filepath.Dir(path))
	names := make([]string, len(siblings))
	for i, sibling := range siblings {
		names[i] = sibling.Name()
	}
	return diag.Suggest(filepath.Base(path), names)
}
