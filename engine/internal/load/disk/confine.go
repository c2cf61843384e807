package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// ErrConfined is the error for a path that Confine has put out of reach.
var ErrConfined = errors.New("it is outside the folders of --confine, or a link leads there")

// confinement holds absolute paths with their links resolved. With no folders, all may be read.
var confinement struct {
	sync.RWMutex
	folders, exempt []string
}

// Confine keeps every later read of the process inside some folders, as unveil(2) does. It is the
// whole process's, so that no reader can be left out by mistake. No folders lift it.
func Confine(folders ...string) error {
	var resolved []string
	for _, folder := range folders {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return fmt.Errorf("cannot confine to %s: it is not a folder", folder)
		}
		resolved = append(resolved, RealPath(folder))
	}
	confinement.Lock()
	defer confinement.Unlock()
	confinement.folders, confinement.exempt = resolved, nil
	return nil
}

// Exempt lets files, folders and globs be read in spite of Confine. A path that passes through a
// confined folder gains nothing, since whoever fills that folder could have made it a link.
func Exempt(paths ...string) {
	confinement.Lock()
	defer confinement.Unlock()
	for _, path := range paths {
		for !Exists(path) && strings.ContainsAny(path, "*?[{") {
			path = filepath.Dir(path)
		}
		if len(confinement.folders) > 0 && !passesThrough(confinement.folders, path) {
			confinement.exempt = append(confinement.exempt, RealPath(path))
		}
	}
}

func passesThrough(folders []string, path string) bool {
	for path, _ = filepath.Abs(path); filepath.Dir(path) != path; path = filepath.Dir(path) {
		if inAny(folders, RealPath(filepath.Dir(path))) {
			return true
		}
	}
	return false
}

// CheckConfined returns ErrConfined if a path may not be read.
func CheckConfined(path string) error {
	confinement.RLock()
	defer confinement.RUnlock()
	if len(confinement.folders) == 0 {
		return nil
	}
	// Links can make a path too long to resolve, though the system still follows them.
	if _, err := filepath.EvalSymlinks(path); err != nil && Exists(path) {
		return ErrConfined
	}
	real := RealPath(path)
	if slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(real)), "/"), ".git") {
		return fmt.Errorf("%w; .git counts as outside, since it may hold a token", ErrConfined)
	}
	if !inAny(confinement.folders, real) && !inAny(confinement.exempt, real) {
		return ErrConfined
	}
	return nil
}

func inAny(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return Within(folder, path) })
}

// Stat is os.Stat, within confinement.
func Stat(path string) (fs.FileInfo, error) {
	if err := CheckConfined(path); err != nil {
		return nil, err
	}
	return os.Stat(path)
}

// ReadDir is os.ReadDir, within confinement.
func ReadDir(path string) ([]fs.DirEntry, error) {
	if err := CheckConfined(path); err != nil {
		return nil, err
	}
	return os.ReadDir(path)
}

// FS is os.DirFS, within confinement.
func FS(folder string) fs.FS { return confinedFS(folder) }

type confinedFS string

func (folder confinedFS) Open(name string) (fs.File, error) {
	if err := CheckConfined(filepath.Join(string(folder), name)); err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return os.DirFS(string(folder)).Open(name)
}
