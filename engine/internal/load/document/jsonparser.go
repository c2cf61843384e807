package document

import (
	"encoding/json"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/limits"
)

// jsonParser builds a tree in one pass. encoding/json gives no positions, and yaml.v3 is ten times
// slower and refuses some of JSON's escapes. It only notes that the text is wrong; encoding/json
// then says how.
type jsonParser struct {
	text            string
	file            *string
	next, lineStart int
	line            int32
	failed          bool
	// tooDeep is the value at which nesting passed the limit.
	tooDeep *Node
	*treeMemory
}

// treeMemory is what the parsers of one stream's documents take turns with.
type treeMemory struct {
	nodes arena[Node]
	lists arena[*Node]
	// open has the items of unfinished lists and maps.
	open []*Node
}

func (m *treeMemory) settle(keep bool) {
	m.nodes.settle(keep)
	m.lists.settle(keep)
}

// peek moves past white space and returns the next byte, or 0 at the end.
func (p *jsonParser) peek() byte {
	for text, i := p.text, p.next; i < len(text); i++ {
		switch c := text[i]; {
		case c > ' ':
			p.next = i
			return c
		case c == '\n':
			p.line++
			p.lineStart = i + 1
			for strings.HasPrefix(text[i+1:], "    ") {
				i += 4
			}
		case c != ' ' && c != '\t' && c != '\r':
			p.next, p.failed = i, true
			return 0
		}
	}
	p.next = len(p.text)
	return 0
}

func (p *jsonParser) here() place { return place{p.line, int32(p.next - p.lineStart + 1)} }

// accept moves past the next byte if it is c.
func (p *jsonParser) accept(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.next++
	return true
}

func (p *jsonParser) value(depth int) *Node {
	n := &p.nodes.take(1)[0]
	first := p.peek()
	*n = Node{file: p.file, at: p.here()}
	switch first {
	case '{':
		n.Kind = Map
		p.items(n, depth, '}')
	case '[':
		n.Kind = List
		p.items(n, depth, ']')
	case '"':
		n.Kind, n.Text = String, p.string()
	default:
		p.word(n)
	}
	return n
}

func (p *jsonParser) items(n *Node, depth int, closing byte) {
	if depth > limits.Nesting {
		p.failed, p.tooDeep = true, n
		return
	}
	if p.next++; p.accept(closing) {
		return
	}
	base := len(p.open)
	for more := true; more && !p.failed; more = p.accept(',') {
		var key string
		var keyAt place
		if n.Kind == Map {
			if p.peek() != '"' {
				p.failed = true
				return
			}
			keyAt = p.here()
			key = p.string()
			p.failed = p.failed || !p.accept(':')
		}
		item := p.value(depth + 1)
		item.Key, item.keyAt = key, keyAt
		p.open = append(p.open, item)
	}
	p.failed = p.failed || !p.accept(closing)
	n.Items = p.lists.take(len(p.open) - base)
	copy(n.Items, p.open[base:])
	p.open = p.open[:base]
}

func (p *jsonParser) word(n *Node) {
	word := p.text[p.next:]
	if end := strings.IndexAny(word, ",}] \t\r\n"); end >= 0 {
		word = word[:end]
	}
	p.next += len(word)
	switch word {
	case "null":
	case "true", "false":
		n.Kind, n.Text = Bool, word
	default:
		n.Kind, n.Text = Number, word
		p.failed = p.failed || !json.Valid([]byte(word))
	}
}

func (p *jsonParser) string() string {
	text, start, escaped := p.text, p.next, false
	for i := start + 1; i < len(text) && text[i] >= ' '; i++ {
		switch text[i] {
		case '\\':
			escaped = true
			i++
		case '"':
			if p.next = i + 1; !escaped {
				return text[start+1 : i]
			}
			var unescaped string
			p.failed = p.failed || json.Unmarshal([]byte(text[start:p.next]), &unescaped) != nil
			return unescaped
		}
	}
	p.failed = true
	return ""
}
