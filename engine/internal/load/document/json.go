package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"unicode/utf8"
	"unsafe"

	"github.com/schedtest/sched-test/engine/internal/diag"
)

// ParseJSON parses one JSON value that starts at pos. The tree keeps text, which must not change.
func ParseJSON(text []byte, pos diag.Pos) (*Node, *diag.Error) {
	return new(JSONParser).Parse(text, pos)
}

// JSONParser is ParseJSON for many values of one file, whose trees are each needed only until the next.
type JSONParser struct{ pieces pieceParser }

// Parse uses the memory of the tree before.
func (p *JSONParser) Parse(text []byte, pos diag.Pos) (*Node, *diag.Error) {
	p.pieces.memory.settle(false)
	docs, err := p.pieces.parseJSON(piece{text: text, pos: pos})
	if err != nil {
		return nil, err
	}
	if len(docs) != 1 {
		return nil, jsonError(text, pos)
	}
	return docs[0].Node, nil
}

// parseJSON parses values that follow one another, as several calls of kubectl write them.
// The list lasts until the next call.
func (p *pieceParser) parseJSON(from piece) (docs []Document, err *diag.Error) {
	j := jsonParser{
		text: unsafe.String(unsafe.SliceData(from.text), len(from.text)), // a copy would double a dump's memory
		file: p.fileOf(from), line: int32(from.pos.Line), lineStart: 1 - from.pos.Column, treeMemory: &p.memory,
	}
	docs = p.docs[:0]
	for j.peek(); j.next < len(j.text); j.peek() {
		start := j.next
		doc := j.value(0)
		if j.tooDeep != nil {
			return nil, TooDeep(j.tooDeep.Pos())
		}
		if j.failed {
			return nil, jsonError(from.text[start:], doc.Pos())
		}
		docs = append(docs, Document{doc, from.text[start:j.next:j.next], from.list})
	}
	p.docs = docs
	return docs, nil
}

// jsonError describes the error in text, which starts at pos.
func jsonError(text []byte, pos diag.Pos) *diag.Error {
	err := json.Unmarshal(text, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		pos = advance(pos, text[:max(syntax.Offset-1, 0)])
	}
	return diag.Errorf(pos, "invalid JSON: %v", err)
}

// advance is the place after text, which starts at pos.
func advance(pos diag.Pos, text []byte) diag.Pos {
	if last := bytes.LastIndexByte(text, '\n'); last >= 0 {
		pos.Line += bytes.Count(text, []byte("\n"))
		pos.Column, text = 1, text[last+1:]
	}
	pos.Column += utf8.RuneCount(text)
	return pos
}
