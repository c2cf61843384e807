package document

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
)

// piece is text that can be parsed alone: a document, or an item of a large List.
type piece struct {
	text []byte
	pos  diag.Pos
	// list is set on an item: the List's fields that come before its items, as a document.
	list []byte
	// dashed marks items in YAML, which parse as a list.
	dashed bool
}

// splitter cuts a stream into pieces without parsing it, so that a dump of any size takes little
// memory and every core.
type splitter struct {
	source io.Reader // nil once all is in text
	text   []byte    // read and not yet taken; pieces keep parts of it, so it is never overwritten
	pos    diag.Pos
	// large is the size from which a document's items are taken one by one.
	large int
	err   *diag.Error
}

const largeDocument = 1 << 20

// more reads on, and reports whether it got anything.
func (s *splitter) more() bool {
	if s.source == nil || s.err != nil {
		return false
	}
	if len(s.text) > limits.DocumentSize {
		s.err = TooLarge(s.pos)
		return false
	}
	grown := make([]byte, 2*len(s.text)+s.large)
	kept := copy(grown, s.text)
	n, err := io.ReadFull(s.source, grown[kept:])
	s.text = grown[:kept+n]
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		s.source = nil
	} else if err != nil {
		s.err = diag.Errorf(s.pos, "cannot read on: %s", Reason(err))
	}
	return n > 0
}

func (s *splitter) take(n int) piece {
	p := piece{text: s.text[:n:n], pos: s.pos}
	s.text, s.pos = s.text[n:], advance(s.pos, p.text)
	return p
}

// line is the line at an offset, with its ending. Of a very long line it is only the start.
func (s *splitter) line(offset int) []byte {
	for {
		rest := s.text[offset:min(len(s.text), offset+s.large)]
		if end := bytes.IndexByte(rest, '\n'); end >= 0 {
			return rest[:end+1]
		}
		if len(rest) == s.large || !s.more() {
			return rest
		}
	}
}

// lineEnd is the offset after the line that offset is in.
func (s *splitter) lineEnd(offset int) int {
	for {
		part := s.line(offset)
		if offset += len(part); len(part) == 0 || part[len(part)-1] == '\n' {
			return offset
		}
	}
}

func startsWithMark(line []byte, mark string) bool {
	rest, found := bytes.CutPrefix(line, []byte(mark))
	return found && (len(rest) == 0 || rest[0] <= ' ')
}

// isBlank takes in a comment, unless one of YAML's other line breaks ends it early.
func isBlank(line []byte) bool {
	line = bytes.TrimLeft(line, " \t\r\n")
	return len(line) == 0 || line[0] == '#' && !bytes.ContainsAny(bytes.TrimRight(line, "\r\n"), "\r\u0085\u2028\u2029")
}

func endsDocument(line []byte) bool { return len(line) == 0 || startsWithMark(line, "---") }

// pieces yields all pieces in order. It stops early if it sets err.
func (s *splitter) pieces(yield func(piece) bool) {
	for s.skipToDocument() && s.document(yield) {
	}
}

func (s *splitter) skipToDocument() bool {
	for line := s.line(0); len(line) > 0; line = s.line(0) {
		if !isBlank(line) && (!startsWithMark(line, "---") || !isBlank(line[3:])) {
			return true
		}
		s.take(s.lineEnd(0))
	}
	return false
}

func (s *splitter) document(yield func(piece) bool) bool {
	end, items := len(s.line(0)), -1
	if end == s.large && startsJSON(s.text) {
		return s.jsonValues(yield)
	}
	for offset := 0; offset == 0 || !endsDocument(s.line(offset)); offset = end {
		end = s.lineEnd(offset)
		if line := s.text[offset:end]; startsWithMark(line, "items:") && isBlank(line[len("items:"):]) {
			items = end
		}
		switch {
		case end <= s.large:
		case startsJSON(s.text):
			return s.jsonValues(yield)
		case items >= 0:
			return s.yamlList(items, yield)
		}
	}
	return s.err == nil && yield(s.take(end))
}

var anchor = regexp.MustCompile(`(?m)[:-] &[\w-]+( |\r?$)`)

// yamlList yields the items that start at an offset, then the List without them.
func (s *splitter) yamlList(items int, yield func(piece) bool) bool {
	list := s.take(items)
	var dash string
	// Once an item has an anchor, those that follow may need it, and so stay with it.
	end, anchored := 0, false
	for {
		line := s.line(end)
		if !isBlank(line) && dash == "" {
			dash = string(line[:len(line)-len(bytes.TrimLeft(line, " "))]) + "-"
		}
		nextItem := dash != "" && startsWithMark(line, dash)
		last := len(line) == 0 || !nextItem && line[0] != ' ' && !isBlank(line)
		if end > 0 && (last || nextItem && !anchored) {
			item := s.take(end)
			item.list, item.dashed, end = list.text, true, 0
			if s.err != nil || !yield(item) {
				return false
			}
		}
		if last {
			break
		}
		anchored = anchored || bytes.Contains(line, []byte(" &")) && anchor.Match(line)
		end = s.lineEnd(end)
	}
	for !endsDocument(s.line(end)) {
		end = s.lineEnd(end)
	}
	list.text = slices.Concat(list.text, s.take(end).text)
	return s.err == nil && yield(list)
}

// jsonValues yields values for as long as they follow one another.
func (s *splitter) jsonValues(yield func(piece) bool) bool {
	for s.skip(" \t\r\n") == '{' {
		end, atItems := s.scanJSON(1, true)
		value := s.take(end)
		if atItems {
			header := slices.Concat(value.text, []byte("]}"))
			for s.skip(" \t\r\n,") == '{' {
				end, _ = s.scanJSON(1, false)
				item := s.take(end)
				item.list = header
				if s.err != nil || !yield(item) {
					return false
				}
			}
			end, _ = s.scanJSON(2, false)
			value.text = slices.Concat(value.text, s.take(end).text)
		}
		if s.err != nil || !yield(value) {
			return false
		}
	}
	return true
}

// skip drops any of some bytes and returns the next, or 0 at the end.
func (s *splitter) skip(these string) byte {
	for {
		s.take(len(s.text) - len(bytes.TrimLeft(s.text, these)))
		if len(s.text) > 0 {
			return s.text[0]
		}
		if !s.more() {
			return 0
		}
	}
}

// scanJSON finds the offset after the bracket that closes the value that starts here or, with
// depth 2, the List whose items end here. With stopAtItems it stops where a List's items start.
func (s *splitter) scanJSON(depth int, stopAtItems bool) (end int, atItems bool) {
	i := 2 - depth
	for quoted := false; i < len(s.text) || s.more(); {
		for text := s.text; i < len(text); i++ {
			if !structural[text[i]] {
				continue
			}
			switch c := text[i]; {
			case c == '"':
				quoted = !quoted
			case c == '\\':
				i++
			case quoted:
			case c == '\n':
				for i+5 <= len(text) && string(text[i+1:i+5]) == "    " {
					i += 4
				}
			case c == '}' || c == ']':
				if depth--; depth == 0 {
					return i + 1, false
				}
			case stopAtItems && depth == 1 && c == '[' && bytes.HasSuffix(bytes.TrimRight(text[:i], ": \t\r\n"), []byte(`"items"`)):
				return i + 1, true
			default:
				depth++
			}
		}
	}
	if s.err == nil {
		s.err = diag.Errorf(advance(s.pos, s.text), "invalid JSON: the text ends inside a value; was it cut short?")
	}
	return len(s.text), false
}

var structural = [256]bool{'"': true, '\\': true, '{': true, '}': true, '[': true, ']': true, '\n': true}
