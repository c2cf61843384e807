package disk

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// ReadBytes reads a regular file, and no more of it than its size. That keeps out devices, and
// the files under /proc that show the environment.
func ReadBytes(path string) ([]byte, error) {
	info, err := Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > limits.FileSize:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB; pass a kubectl dump through `sched-test snapshot -` first", limits.FileSize>>20)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data := make([]byte, info.Size())
	_, err = io.ReadFull(f, data)
	return data, err
}

// ReadText reads a file as UTF-8 with no byte order mark.
func ReadText(path string) ([]byte, error) {
	data, err := ReadBytes(path)
	if err != nil {
		return nil, err
	}
	return document.Text(data)
}

// SourceLine is the line at pos, to show under a message. It is empty if the line is too long to
// show, or cannot be read.
func SourceLine(pos diag.Pos) string {
	const longest = 400
	if info, err := Stat(pos.File); err != nil || info.Size() > limits.DocumentSize {
		return ""
	}
	text, _ := ReadText(pos.File)
	if line := document.Line(text, pos.Line); len(line) <= longest && !strings.Contains(line, "\x00") {
		return line
	}
	return ""
}
