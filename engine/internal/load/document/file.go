package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
)

// ReadBytes reads a regular file, and no more of it than its size. That keeps out devices, and
// the files under /proc that show the environment.
func ReadBytes(path string) ([]byte, error) {
	info, err := os.Stat(path)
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
	return Text(data)
}

// Text turns UTF-8 or UTF-16 into UTF-8 with no byte order mark.
func Text(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(textDecoder(), data)
	return text, err
}

func textReader(r io.Reader) io.Reader { return transform.NewReader(r, textDecoder()) }

func textDecoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// Reason is an error without the operation and path that package os puts before it.
func Reason(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err.Error()
	}
	return err.Error()
}

// IsCUE reports whether a file is read as CUE.
func IsCUE(path string) bool { return strings.EqualFold(filepath.Ext(path), ".cue") }

// IsYAML reports whether a file's name says that it holds YAML or JSON.
func IsYAML(path string) bool {
	ext := strings.ToLower(filepath.Ext(path))
	return ext == ".yaml" || ext == ".yml" || ext == ".json"
}

// SourceLine is the line at pos, to show under a message. It is empty if the line is too long to
// show, or cannot be read.
func SourceLine(pos diag.Pos) string {
	const longest = 400
	if info, err := os.Stat(pos.File); err != nil || info.Size() > limits.DocumentSize {
		return ""
	}
	text, _ := ReadText(pos.File)
	if line := Line(text, pos.Line); len(line) <= longest && !strings.Contains(line, "\x00") {
		return line
	}
	return ""
}

// Line is a line of text, counted from 1, without its ending.
func Line(text []byte, number int) string {
	for line := range bytes.Lines(text) {
		if number--; number == 0 {
			return string(bytes.TrimRight(line, "\r\n"))
		}
	}
	return ""
}
