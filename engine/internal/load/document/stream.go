package document

import (
	"bytes"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"unicode/utf8"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
)

// Document is a document that is not empty, or an item of a List that is too large to parse whole.
// Such a List follows its items, as a Document without them.
type Document struct {
	*Node
	// Raw is the text, if that is JSON.
	Raw  []byte
	list []byte
}

// List gives the fields before `items` of the large List that this is an item of, or nil.
func (d Document) List() *Node {
	if docs, _ := new(pieceParser).parse(piece{text: d.list, pos: d.Pos()}); len(docs) > 0 {
		return docs[0].Node
	}
	return nil
}

// Stream is a sequence of documents that can be read once.
type Stream struct{ splitter }

// FromText is the Stream of a file's text.
func FromText(text []byte, file string) *Stream {
	return &Stream{splitter{text: text, pos: diag.Pos{File: file, Line: 1, Column: 1}, large: largeDocument}}
}

// FromReader is the Stream of YAML or JSON of any length.
func FromReader(r io.Reader, name string) *Stream {
	s := FromText(nil, name)
	s.source = textReader(r)
	return s
}

// Parse returns the documents in a file's text. A document with an error is left out.
func Parse(text []byte, file string) (docs []*Node, errs diag.List) {
	errs = Read(FromText(text, file), func(d Document) *Node { return d.Node }, func(n *Node) bool {
		docs = append(docs, n)
		return true
	})
	return docs, errs
}

// ParseRendered parses text that is in no file, and reports its errors at pos.
func ParseRendered(text []byte, pos diag.Pos) (docs []*Node, errs diag.List) {
	docs, inText := Parse(text, "")
	for _, e := range inText {
		errs.Addf(pos, "line %d of what this renders, %q: %s", e.Pos.Line, Shorten(Line(text, e.Pos.Line)), e.Message)
	}
	return docs, errs
}

// batch is the work of one goroutine.
type batch[T any] struct {
	pieceParser
	pieces  []piece
	size    int
	results []T
	errs    diag.List
	done    chan struct{}
}

func (b *batch[T]) run(convert func(Document) T) {
	defer close(b.done)
	for _, p := range b.pieces {
		docs, errs := b.parse(p)
		b.errs = append(b.errs, errs...)
		for _, d := range docs {
			b.results = append(b.results, convert(d))
		}
		if b.copied > limits.AliasExpansion {
			return
		}
	}
}

// Read parses a stream and converts its documents on all cores, then hands the results to use in
// the order written, until that returns false. It returns the errors of syntax.
func Read[T any](s *Stream, convert func(Document) T, use func(T) bool) (errs diag.List) {
	const batchSize = 256 << 10
	var running []*batch[T]
	copied := 0
	finishOldest := func() bool {
		b := running[0]
		running[0], running = nil, running[1:]
		<-b.done
		errs = append(errs, b.errs...)
		if copied += b.copied; copied > limits.AliasExpansion && b.copied <= limits.AliasExpansion {
			errs = append(errs, tooManyCopies(b.pieces[0].pos))
		}
		for _, result := range b.results {
			if !use(result) {
				return false
			}
		}
		return copied <= limits.AliasExpansion && len(errs) < limits.Errors
	}
	next := &batch[T]{done: make(chan struct{})}
	for p := range s.pieces {
		next.pieces = append(next.pieces, p)
		if next.size += len(p.text); next.size < batchSize {
			continue
		}
		go next.run(convert)
		running, next = append(running, next), &batch[T]{done: make(chan struct{})}
		if len(running) > runtime.GOMAXPROCS(0) && !finishOldest() {
			return errs
		}
	}
	next.run(convert)
	for running = append(running, next); len(running) > 0; {
		if !finishOldest() {
			return errs
		}
	}
	if s.err != nil {
		errs = append(errs, s.err)
	}
	return errs
}

// pieceParser parses pieces, and counts the values that their aliases copy.
type pieceParser struct{ copied int }

func (p *pieceParser) parse(from piece) ([]Document, diag.List) {
	if !utf8.Valid(from.text) {
		// Most often an accent in a comment, saved in a Windows code page.
		from.text = bytes.ToValidUTF8(from.text, []byte("\ufffd"))
	}
	switch {
	case len(from.text) > limits.DocumentSize:
		return nil, diag.List{TooLarge(from.pos)}
	case len(from.text) > limits.DocumentMarks && countMarks(from.text) > limits.DocumentMarks:
		return nil, diag.List{diag.Errorf(from.pos, "this document has more than the limit of %d commas, colons, list items and brackets", limits.DocumentMarks)}
	case bytes.IndexByte(from.text, 0) >= 0:
		return nil, diag.List{diag.Errorf(from.pos, "this is not text, or is UTF-16 with no byte order mark; save it as UTF-8")}
	case !startsJSON(from.text):
		return p.parseYAML(from)
	}
	docs, jsonErr := parseJSONValues(from)
	if jsonErr == nil {
		return docs, nil
	}
	// YAML's flow style starts with a brace too.
	docs, errs := p.parseYAML(from)
	if len(errs) > 0 && (from.list != nil || strings.EqualFold(filepath.Ext(from.pos.File), ".json")) {
		return nil, diag.List{jsonErr}
	}
	return docs, errs
}

// countMarks tells roughly how many values a text holds, before any memory is spent on them.
func countMarks(text []byte) (marks int) {
	for _, mark := range []string{",", ":", "- ", "-\n", "? ", "[", "{"} {
		marks += bytes.Count(text, []byte(mark))
	}
	return marks
}

func startsJSON(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(text, " \t\r\n"), []byte("{"))
}

// TooLarge is the error for a document past limits.DocumentSize.
func TooLarge(pos diag.Pos) *diag.Error {
	return diag.Errorf(pos, "this document is larger than the limit of %d MiB", limits.DocumentSize>>20)
}

// TooDeep is the error for a value past limits.Nesting.
func TooDeep(pos diag.Pos) *diag.Error {
	return diag.Errorf(pos, "values are nested deeper than the limit of %d levels", limits.Nesting)
}

func tooManyCopies(pos diag.Pos) *diag.Error {
	return diag.Errorf(pos, "aliases expand to more than the limit of %d values", limits.AliasExpansion)
}

// IsPastAliasLimit reports whether an error is that aliases copy too much.
func IsPastAliasLimit(e *diag.Error) bool { return e.Message == tooManyCopies(e.Pos).Message }
