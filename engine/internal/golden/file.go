package golden

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/natefinch/atomic"

	"github.com/schedtest/sched-test/engine/internal/load/disk"
)

const extension = ".golden"

// File is a scenario's golden file, which need not exist.
type File struct {
	Path   string
	Exists bool
	text   string
}

// Open reads the golden file of a scenario. cluster is its entry of `clusters`, if it has any.
func Open(scenarioFile, cluster string) (*File, error) {
	path := strings.TrimSuffix(scenarioFile, filepath.Ext(scenarioFile))
	if strings.ContainsAny(cluster, `/\:`) {
		return nil, fmt.Errorf("the cluster name %q cannot be part of a golden file's name: leave out slashes and colons", cluster)
	}
	if cluster != "" {
		path += "." + cluster
	}
	f := &File{Path: path + extension}
	if _, err := os.Lstat(f.Path); errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	f.Exists = true
	return f, f.read()
}

func (f *File) read() error {
	// A diff prints the file, so a link must not lead to anything but another golden file.
	target, err := filepath.EvalSymlinks(f.Path)
	if err != nil {
		return fmt.Errorf("cannot read the golden file %s: %w", f.Path, err)
	}
	if info, err := os.Stat(target); err != nil || !info.Mode().IsRegular() || filepath.Ext(target) != extension {
		return fmt.Errorf("%s is neither a regular file nor a link to a golden file", f.Path)
	}
	data, err := disk.ReadText(target)
	if err != nil {
		return fmt.Errorf("cannot read the golden file %s: %w", f.Path, err)
	}
	// Editors and Git change line ends and the spaces before them, and add or strip the last one.
	f.text = strings.TrimRight(trimLines(string(data)+"\n"), "\n")
	if f.text != "" {
		f.text += "\n"
	}
	return nil
}

func trimLines(text string) string {
	var trimmed strings.Builder
	for line := range strings.Lines(text) {
		trimmed.WriteString(strings.TrimRight(line, " \t\r\n"))
		trimmed.WriteByte('\n')
	}
	return trimmed.String()
}

// Diff is the unified diff from the file to text. It is empty if they agree.
func (f *File) Diff(text string) string {
	name := filepath.ToSlash(f.Path)
	return udiff.Unified(name, name+" (this run)", f.text, text)
}

// FirstDifference is the number of the file's first line that text does not have.
func (f *File) FirstDifference(text string) int {
	line := 1
	for want := range strings.Lines(f.text) {
		var same bool
		if text, same = strings.CutPrefix(text, want); !same {
			return line
		}
		line++
	}
	return max(line-1, 1)
}

// Write replaces the file with text, all at once or not at all.
func (f *File) Write(text string) error {
	if info, err := os.Lstat(f.Path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is a link, and golden files are only written beside their scenario: remove the link", f.Path)
	}
	if err := atomic.WriteFile(f.Path, strings.NewReader(text)); err != nil {
		return fmt.Errorf("cannot write the golden file %s: %w", f.Path, err)
	}
	if f.Exists {
		return nil
	}
	// The temporary file that became the golden file was private.
	return os.Chmod(f.Path, 0o644)
}
