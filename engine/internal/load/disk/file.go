package disk

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// ReadBytes reads a file.
func ReadBytes(path string) ([]byte, error) {
	return read(path, func(r io.Reader) io.Reader { return r })
}

// ReadText reads a file as UTF-8 with no byte order mark.
func ReadText(path string) ([]byte, error) { return read(path, document.TextReader) }

// read reads a regular file, and no more of it than its size. That keeps out devices, and
// the files under /proc that show the environment.
func read(path string, decode func(io.Reader) io.Reader) ([]byte, error) {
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
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(decode(bufio.NewReaderSize(io.LimitReader(f, info.Size()), int(min(info.Size(), 1<<20)))))
	return data.Bytes(), err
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
