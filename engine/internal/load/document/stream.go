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
	s.source = TextReader(r)
	return s
}

// Parse returns the documents in a file's text. A document with an error is left out.
func Parse(text []byte, file string) (docs []*Node, errs diag.List) {
	keep := func(some *[]*Node, d Document) bool {
		*some = append(*some, d.Node)
		return true
	}
	errs = Read(FromText(text, file), keep, func(some []*Node) bool {
		docs = append(docs, some...)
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
	pieces []piece
	size   int
	result T
	errs   diag.List
	done   chan struct{}
}

func (b *batch[T]) run(add func(*T, Document) bool) {
	defer close(b.done)
	for _, p := range b.pieces {
		docs, errs := b.parse(p)
		b.errs = append(b.errs, errs...)
		keep := false
		for _, d := range docs {
			keep = add(&b.result, d) || keep
		}
		b.memory.settle(keep)
		if b.copied > limits.AliasExpansion {
			return
		}
	}
}

// Read parses a stream in batches, on all cores. add takes each document into its batch's result,
// and says whether it keeps any of the tree, whose memory is otherwise used again. use gets the
// results in the order written, until it returns false. Read returns the errors of syntax.
func Read[T any](s *Stream, add func(*T, Document) (keepsTree bool), use func(T) bool) (errs diag.List) {
	const batchSize = 256 << 10
	var running []*batch[T]
	var spare []piece
	copied := 0
	finishOldest := func() bool {
		b := running[0]
		running[0], running = nil, running[1:]
		<-b.done
		errs = append(errs, b.errs...)
		if copied += b.copied; copied > limits.AliasExpansion && b.copied <= limits.AliasExpansion {
			errs = append(errs, tooManyCopies(b.pieces[0].pos))
		}
		spare = b.pieces[:0]
		return use(b.result) && copied <= limits.AliasExpansion && len(errs) < limits.Errors
	}
	next := &batch[T]{done: make(chan struct{})}
	for p := range s.pieces {
		next.pieces = append(next.pieces, p)
		if next.size += len(p.text); next.size < batchSize {
			continue
		}
		go next.run(add)
		running, next, spare = append(running, next), &batch[T]{pieces: spare, done: make(chan struct{})}, nil
		if len(running) > runtime.GOMAXPROCS(0) && !finishOldest() {
			return errs
		}
	}
	next.run(add)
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
type pieceParser struct {
	copied int
	memory treeMemory
	file   *string
	docs   []Document
}

// fileOf is the name that all values of a stream point to.
func (p *pieceParser) fileOf(from piece) *string {
	if p.file == nil {
		p.file = new(from.pos.File)
	}
	return p.file
}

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
	docs, jsonErr := p.parseJSON(from)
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
