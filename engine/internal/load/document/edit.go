package document

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/diag"
)

// At makes a null value at a place.
func At(pos diag.Pos) *Node {
	return &Node{file: &pos.File, at: placeOf(pos)}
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
	n.moveTo(&pos.File, placeOf(pos))
}

func (n *Node) moveTo(file *string, at place) {
	n.file, n.at, n.keyAt, n.block, n.wholeFile = file, at, at, false, false
	for _, item := range n.Items {
		item.moveTo(file, at)
	}
}

// PlaceAt gives the value, but not what it holds, the place of another.
func (n *Node) PlaceAt(other *Node) {
	n.file, n.at, n.keyAt, n.block, n.wholeFile = other.file, other.at, other.keyAt, other.block, other.wholeFile
}

// PlaceAtFile says that a text value is the content of a file.
func (n *Node) PlaceAtFile(path string) {
	n.MoveTo(diag.Pos{File: path, Line: 1, Column: 1})
	n.wholeFile = true
}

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

// DropNulls removes the fields that are null, at any depth, and reports whether there were any.
func (n *Node) DropNulls() (dropped bool) {
	if count := len(n.Items); n.Kind == Map {
		n.Items = slices.DeleteFunc(n.Items, func(field *Node) bool { return field.Kind == Null })
		dropped = len(n.Items) < count
	}
	for _, item := range n.Items {
		dropped = item.DropNulls() || dropped
	}
	return dropped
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

// Clone copies the value and all that it holds.
func (n *Node) Clone() *Node {
	if n == nil {
		return nil
	}
	clone := *n
	clone.Items = make([]*Node, len(n.Items))
	for i, item := range n.Items {
		clone.Items[i] = item.Clone()
	}
	return &clone
}

// Merge applies a JSON merge patch (RFC 7386). The result shares values with both.
func Merge(base, patch *Node) *Node {
	if patch == nil {
		return base
	}
	if base == nil || base.Kind != Map || patch.Kind != Map {
		return patch
	}
	merged := *base
	merged.Items = slices.DeleteFunc(slices.Clone(base.Items), func(field *Node) bool { return patch.Get(field.Key) != nil })
	for _, field := range patch.Items {
		if field.Kind != Null {
			merged.Items = append(merged.Items, Merge(base.Get(field.Key), field))
		}
	}
	return &merged
}

// Under returns a map that holds the value under some keys, the outermost first.
func (n *Node) Under(keys ...string) *Node {
	for _, key := range slices.Backward(keys) {
		n = n.New("", Map, "", n.As(key))
	}
	return n
}
