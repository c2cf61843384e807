package document

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
)

func (p *pieceParser) parseYAML(from piece) (docs []Document, errs diag.List) {
	c := yamlConverter{pieceParser: p, file: p.fileOf(from), firstLine: from.pos.Line, bareTags: bareTags(from)}
	for decoder := yaml.NewDecoder(bytes.NewReader(from.text)); !c.pastLimit; {
		var root yaml.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, append(c.errs, yamlError(err, from.text, from.pos))
		}
		switch doc := c.convert(root.Content[0], 0, false); {
		case len(c.errs) > 0 || doc.Kind == Null:
		case from.dashed:
			for _, item := range doc.Each() {
				docs = append(docs, Document{Node: item, list: from.list})
			}
		default:
			docs = append(docs, Document{Node: doc})
		}
	}
	return docs, c.errs
}

// yamlConverter expands aliases and merge keys.
type yamlConverter struct {
	*pieceParser
	file      *string
	firstLine int
	bareTags  map[place]bool
	pastLimit bool
	errs      diag.List
}

func (c *yamlConverter) place(y *yaml.Node) place {
	return place{int32(y.Line + c.firstLine - 1), int32(y.Column)}
}

func (c *yamlConverter) convert(y *yaml.Node, depth int, aliased bool) *Node {
	n := &Node{file: c.file, at: c.place(y)}
	if aliased {
		c.countCopy(y)
	}
	switch {
	case c.pastLimit:
	case depth > limits.Nesting:
		c.refuse(TooDeep(n.Pos()))
	case c.copied > limits.AliasExpansion:
		c.refuse(tooManyCopies(n.Pos()))
	case y.Kind == yaml.AliasNode:
		return c.convert(y.Alias, depth+1, true)
	case y.Kind == yaml.SequenceNode:
		n.Kind, n.Items = List, make([]*Node, len(y.Content))
		for i, item := range y.Content {
			n.Items[i] = c.convert(item, depth+1, aliased)
		}
	case y.Kind == yaml.MappingNode:
		c.mapping(n, y, depth, aliased)
	default:
		c.checkTag(n, y, aliased)
		n.Kind, n.Text, n.block = scalarKind(y), y.Value, y.Style == yaml.LiteralStyle
	}
	return n
}

// countCopy weighs a long text as many values, since it takes as much room once it is JSON.
func (c *yamlConverter) countCopy(y *yaml.Node) {
	const bytesPerValue = 64
	c.copied += 1 + len(y.Value)/bytesPerValue
}

func (c *yamlConverter) refuse(err *diag.Error) {
	c.errs, c.pastLimit = append(c.errs, err), true
}

func (c *yamlConverter) checkTag(n *Node, y *yaml.Node, aliased bool) {
	switch {
	case aliased:
	case strings.HasPrefix(y.Tag, "!") && !strings.HasPrefix(y.Tag, "!!"):
		c.errs.Addf(n.Pos(), "YAML reads %s as a tag; put it in quotes: %q", y.Tag, strings.TrimSpace(y.Tag+" "+Shorten(y.Value)))
	case y.Style == 0 && c.bareTags[n.at]:
		c.errs.Addf(n.Pos(), "YAML drops a ! that stands alone; put the text in quotes: %q", "! "+Shorten(y.Value))
	}
}

// bareTags finds each ! with a space after it. The parser leaves no trace of one, and so would turn
// the selector `! spot` into its opposite.
func bareTags(from piece) map[place]bool {
	places := map[place]bool{}
	pos := diag.Pos{Line: from.pos.Line, Column: 1}
	for rest := from.text; ; pos.Column += len("! ") {
		before, after, found := bytes.Cut(rest, []byte("! "))
		if !found {
			return places
		}
		pos, rest = advance(pos, before), after
		places[place{int32(pos.Line), int32(pos.Column)}] = true
	}
}

func (c *yamlConverter) mapping(n *Node, y *yaml.Node, depth int, aliased bool) {
	n.Kind, n.Items = Map, make([]*Node, 0, len(y.Content)/2)
	var merged []*Node
	for i := 0; i < len(y.Content) && !c.pastLimit; i += 2 {
		key := y.Content[i]
		at := c.place(key)
		if key.Kind == yaml.AliasNode {
			key = key.Alias
			c.countCopy(key)
		} else if aliased {
			c.countCopy(key)
		}
		if key.Kind != yaml.ScalarNode {
			if !aliased {
				c.errs.Addf(n.Pos(), "%s", unrenderedTemplate)
			}
			continue
		}
		value := c.convert(y.Content[i+1], depth+1, aliased)
		if key.Tag == "!!merge" {
			merged = append(merged, value.Each()...)
			continue
		}
		c.checkTag(&Node{file: c.file, at: at}, key, aliased)
		value.Key, value.keyAt = key.Value, at
		n.Items = append(n.Items, value)
	}
	if len(merged) > 0 {
		c.merge(n, merged)
	}
}

// merge adds the keys that n lacks. The first map that has a key wins.
func (c *yamlConverter) merge(n *Node, maps []*Node) {
	has := map[string]bool{}
	for _, field := range n.Items {
		has[field.Key] = true
	}
	for _, other := range maps {
		if other.Kind != Map && !c.pastLimit {
			c.errs.Addf(other.Pos(), "<< merges maps, not %s", other.Describe())
		}
		for _, field := range other.Fields() {
			if !has[field.Key] {
				has[field.Key] = true
				n.Items = append(n.Items, field)
			}
		}
	}
}

func scalarKind(y *yaml.Node) Kind {
	if _, isBool := booleans[y.Value]; isBool && (y.Style == 0 || y.Tag == "!!bool") {
		return Bool
	}
	switch y.Tag {
	case "!!null":
		return Null
	case "!!int", "!!float":
		if !strings.ContainsAny(y.Value, "nN") { // JSON has no .inf and no .nan
			return Number
		}
	}
	return String
}
