package document

import "github.com/schedtest/sched-test/engine/internal/diag"

// ParseEmbedded parses the YAML that a text value holds. Positions are those of a block scalar that
// starts on the line after the value and is indented by two. The content of a file has those in
// the file. Any other text is at the value itself.
func ParseEmbedded(n *Node) ([]*Node, diag.List) {
	docs, errs := Parse([]byte(n.Text), "")
	place := func(inText diag.Pos) diag.Pos {
		pos := n.Pos()
		if n.wholeFile {
			pos.Line, pos.Column = inText.Line, inText.Column
		} else if n.block {
			pos.Line, pos.Column = pos.Line+inText.Line, n.KeyPos().Column+1+inText.Column
		}
		return pos
	}
	for _, e := range errs {
		e.Pos = place(e.Pos)
	}
	var move func(*Node)
	move = func(value *Node) {
		at, keyAt := place(value.Pos()), place(value.KeyPos())
		value.file, value.at, value.keyAt, value.block = n.file, placeOf(at), placeOf(keyAt), value.block && (n.block || n.wholeFile)
		for _, item := range value.Items {
			move(item)
		}
	}
	for _, doc := range docs {
		move(doc)
	}
	return docs, errs
}
