package document

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text turns UTF-8 or UTF-16 into UTF-8 with no byte order mark.
func Text(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(textDecoder(), data)
	return text, err
}

// TextReader is Text for a stream.
func TextReader(r io.Reader) io.Reader { return transform.NewReader(r, textDecoder()) }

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

// Line is a line of text, counted from 1, without its ending.
func Line(text []byte, number int) string {
	for line := range bytes.Lines(text) {
		if number--; number == 0 {
			return string(bytes.TrimRight(line, "\r\n"))
		}
	}
	return ""
}
