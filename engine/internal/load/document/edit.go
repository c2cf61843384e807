package document

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/diag"
)

// At makes a null value at a place.
func At(pos diag.Pos) *Node {
	return &Node{file: &pos.File, at: place{int32(pos.Line), int32(pos.Column)}}
}

// New makes a value that was not written itself, at the place of the value that implies it.
func (n *Node) New(key string, kind Kind, text string, items ...*Node) *Node {
	items = slices.DeleteFunc(items, func(item *Node) bool { return item == nil })
	return &Node{Kind: kind, Key: key, Text: text, Items: items, file: n.file, at: n.at, keyAt: n.keyAt}
}

// As returns the same value under another key.
func (n *Node) As(key string) *Node {
	if n == nil {
		return nil
	}
	renamed := *n
	renamed.Key = key
	return &renamed
}

// MoveTo puts the value and all that it holds at one place, for text that a user never sees.
func (n *Node) MoveTo(pos diag.Pos) {
	n.moveTo(&pos.File, place{int32(pos.Line), int32(pos.Column)})
}

func (n *Node) moveTo(file *string, at place) {
	n.file, n.at, n.keyAt = file, at, at
	for _, item := range n.Items {
		item.moveTo(file, at)
	}
}

// PlaceAt gives the value, but not what it holds, the place of another.
func (n *Node) PlaceAt(other *Node) { n.file, n.at, n.keyAt = other.file, other.at, other.keyAt }

// DropRepeats keeps only the last of each repeated key, at any depth, and tells report of each pair.
func (n *Node) DropRepeats(report func(first, again *Node)) {
	for _, item := range n.Items {
		if len(item.Items) > 0 {
			item.DropRepeats(report)
		}
	}
	if n.Kind != Map || !mayRepeat(n.Items) {
		return
	}
	index := make(map[string]int, len(n.Items))
	kept := n.Items[:0]
	for _, item := range n.Items {
		if i, seen := index[item.Key]; seen {
			report(kept[i], item)
			kept[i] = item
			continue
		}
		index[item.Key] = len(kept)
		kept = append(kept, item)
	}
	n.Items = kept
}

// mayRepeat spares the usual small map an index of its keys.
func mayRepeat(fields []*Node) bool {
	const small = 24
	if len(fields) > small {
		return true
	}
	for i, field := range fields {
		for _, earlier := range fields[:i] {
			if earlier.Key == field.Key {
				return true
			}
		}
	}
	return false
}

// Remove takes out the items that are invalid. It calls invalid once for each, in order.
func (n *Node) Remove(invalid func(item *Node) bool) {
	count := len(n.Items)
	n.Items = slices.DeleteFunc(n.Items, invalid)
	n.Incomplete = n.Incomplete || len(n.Items) < count
}
