// Package document parses YAML and JSON into one tree that remembers its positions.
package document

import (
	"encoding/json"
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/diag"
)

// Kind is the type of a value.
type Kind uint8

// The kinds are those of JSON. As for kubectl, an unquoted yes, no, on or off is a Bool.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
)

type place struct{ line, column int32 }

func placeOf(pos diag.Pos) place { return place{int32(pos.Line), int32(pos.Column)} }

// Node is a value. The methods that read may be called on nil, which stands for an absent one.
type Node struct {
	Kind Kind
	// Incomplete marks a list or map from which something invalid was removed, once it had been reported.
	Incomplete bool
	// block marks text that was written as a literal block scalar, and wholeFile text that is all of its file.
	block, wholeFile bool
	// Key is set on the items of a Map.
	Key string
	// Text is a scalar as it was typed, without its quotes.
	Text  string
	Items []*Node

	file      *string
	at, keyAt place
}

// Pos is where the value starts.
func (n *Node) Pos() diag.Pos { return n.pos(n.at) }

// KeyPos is where the value's key is written or, if it has none, the value.
func (n *Node) KeyPos() diag.Pos {
	if n.keyAt.line == 0 {
		return n.Pos()
	}
	return n.pos(n.keyAt)
}

func (n *Node) pos(p place) diag.Pos {
	return diag.Pos{File: *n.file, Line: int(p.line), Column: int(p.column)}
}

// Fields returns the items of a map, and nothing for any other value.
func (n *Node) Fields() []*Node {
	if n == nil || n.Kind != Map {
		return nil
	}
	return n.Items
}

// Get follows keys through maps. Of a repeated key it takes the last, as kubectl does.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		fields := n.Fields()
		n = nil
		for _, f := range fields {
			if f.Key == key {
				n = f
			}
		}
	}
	return n
}

// Each returns the items of a list, or any other value alone.
func (n *Node) Each() []*Node {
	switch {
	case n == nil || n.Kind == Null:
		return nil
	case n.Kind == List:
		return n.Items
	}
	return []*Node{n}
}

// Str is the text of a scalar, and empty for anything else.
func (n *Node) Str() string {
	if n == nil || n.Kind == Null {
		return ""
	}
	return n.Text
}

// IsTrue reports whether the value is a Bool that is true.
func (n *Node) IsTrue() bool {
	return n != nil && n.Kind == Bool && booleans[n.Text]
}

// Int is the value of a whole Number.
func (n *Node) Int() (int64, bool) {
	if n == nil || n.Kind != Number {
		return 0, false
	}
	if i, err := strconv.ParseInt(strings.ReplaceAll(n.Text, "_", ""), 0, 64); err == nil {
		return i, true
	}
	f := n.float()
	return int64(f), f == math.Trunc(f) && math.Abs(f) < math.MaxInt64
}

func (n *Node) float() float64 {
	f, _ := strconv.ParseFloat(strings.ReplaceAll(n.Text, "_", ""), 64)
	return max(-math.MaxFloat64, min(f, math.MaxFloat64))
}

// Describe names the value for a message: `the number 8`, `"web"`, `a list`.
func (n *Node) Describe() string {
	switch n.Kind {
	case Null:
		return "nothing"
	case Bool:
		return "the boolean " + n.Text
	case Number:
		return "the number " + Shorten(n.Text)
	case List:
		if len(n.Items) == 0 {
			return "an empty list"
		}
		return "a list"
	case Map:
		return "a map"
	}
	return strconv.Quote(Shorten(n.Text))
}

// Shorten cuts a user's text to a length that a message can hold.
func Shorten(text string) string {
	const longest = 100
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}

// JSON renders the value on one line.
func (n *Node) JSON() []byte { return n.AppendJSON(nil) }

// AppendJSON is JSON at the end of some text.
func (n *Node) AppendJSON(out []byte) []byte {
	switch n.Kind {
	case Null:
		return append(out, "null"...)
	case Bool:
		return strconv.AppendBool(out, n.IsTrue())
	case Number:
		if i, whole := n.Int(); whole {
			return strconv.AppendInt(out, i, 10)
		}
		return strconv.AppendFloat(out, n.float(), 'g', -1, 64)
	case String:
		return appendString(out, n.Text)
	}
	brackets := "[]"
	if n.Kind == Map {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, item := range n.Items {
		if i > 0 {
			out = append(out, ',')
		}
		if n.Kind == Map {
			out = append(appendString(out, item.Key), ':')
		}
		out = item.AppendJSON(out)
	}
	return append(out, brackets[1])
}

func appendString(out []byte, text string) []byte {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(text) // a string always marshals
			return append(out, quoted...)
		}
	}
	return append(append(append(out, '"'), text...), '"')
}

var booleans = map[string]bool{
	"true": true, "True": true, "TRUE": true, "false": false, "False": false, "FALSE": false,
	"yes": true, "Yes": true, "YES": true, "y": true, "Y": true, "no": false, "No": false, "NO": false, "n": false, "N": false,
	"on": true, "On": true, "ON": true, "off": false, "Off": false, "OFF": false,
}

// Scalars yields each value that is neither a list nor a map, last in the chain of the values that
// lead to it. The chain is reused.
func (n *Node) Scalars() iter.Seq[[]*Node] {
	return func(yield func([]*Node) bool) {
		if n != nil {
			scalars(append(make([]*Node, 0, 16), n), yield)
		}
	}
}

func scalars(chain []*Node, yield func([]*Node) bool) bool {
	n := chain[len(chain)-1]
	if n.Kind != List && n.Kind != Map {
		return yield(chain)
	}
	for _, item := range n.Items {
		if !scalars(append(chain, item), yield) {
			return false
		}
	}
	return true
}

// Texts gives the text of each item of a list, or of any other value alone.
func (n *Node) Texts() (texts []string) {
	for _, item := range n.Each() {
		texts = append(texts, item.Str())
	}
	return texts
}
