package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// inputs are the files that a command was given or has read.
type inputs struct {
	mutex sync.Mutex
	paths map[string]bool
}

func (in *inputs) add(path string) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if in.paths == nil {
		in.paths = map[string]bool{}
	}
	in.paths[path] = true
}

func (in *inputs) addAll(paths ...string) {
	for _, path := range paths {
		in.add(path)
	}
}

// protect refuses an output that is one of the inputs, under any name.
func (in *inputs) protect(output string) error {
	target, exists := regularFile(output)
	if !exists {
		return nil
	}
	for path := range in.paths {
		if info, ok := regularFile(path); ok && os.SameFile(info, target) {
			return fmt.Errorf("cannot write %s: it is an input of this command", output)
		}
	}
	return nil
}

// anchor is a file in a repository: the first input there, or else the first file at its root.
func (in *inputs) anchor(root string) string {
	atRoot, _ := fs.Glob(os.DirFS(root), "[^.]*")
	for i, name := range atRoot {
		atRoot[i] = filepath.Join(root, name)
	}
	for _, path := range append(slices.Sorted(maps.Keys(in.paths)), atRoot...) {
		relative, err := filepath.Rel(root, absolute(path))
		if _, ok := regularFile(path); ok && err == nil && filepath.IsLocal(relative) {
			return path
		}
	}
	return ""
}

func regularFile(path string) (fs.FileInfo, bool) {
	info, err := os.Stat(path)
	return info, err == nil && info.Mode().IsRegular()
}
