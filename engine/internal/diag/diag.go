// Package diag holds places in users' files and the errors that point at them.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Pos is a place in a file. Line and Column count from 1, and are 0 when unknown.
type Pos struct {
	File         string
	Line, Column int
}

// String gives FILE:LINE:COLUMN. A place that is only a file points at its start.
func (p Pos) String() string {
	return fmt.Sprintf("%s:%d:%d", p.File, max(p.Line, 1), max(p.Column, 1))
}

// Error is something wrong with the input.
type Error struct {
	Pos     Pos
	Message string
}

// Errorf makes an Error.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string {
	if e.Pos.File == "" {
		return e.Message
	}
	return e.Pos.String() + ": " + e.Message
}

// List is every error found, so that users can mend them in one go.
type List []*Error

// Addf appends an Error.
func (l *List) Addf(pos Pos, format string, args ...any) {
	*l = append(*l, Errorf(pos, format, args...))
}

func (l List) String() string {
	lines := make([]string, len(l))
	for i, e := range l {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}

// Sorted puts the errors of each file in the order of their places, with the files in the order of
// their first error, and drops repeats.
func (l List) Sorted() List {
	rank := map[string]int{}
	for _, e := range l {
		if _, seen := rank[e.Pos.File]; !seen {
			rank[e.Pos.File] = len(rank)
		}
	}
	sorted := slices.SortedFunc(slices.Values(l), func(a, b *Error) int {
		return cmp.Or(cmp.Compare(rank[a.Pos.File], rank[b.Pos.File]), cmp.Compare(a.Pos.Line, b.Pos.Line),
			cmp.Compare(a.Pos.Column, b.Pos.Column), cmp.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(sorted, func(a, b *Error) bool { return *a == *b })
}

// Distinct drops repeats, and keeps the order.
func (l List) Distinct() (distinct List) {
	seen := map[Error]bool{}
	for _, e := range l {
		if !seen[*e] {
			seen[*e], distinct = true, append(distinct, e)
		}
	}
	return distinct
}

// OneLine fits a renderer's error into a message. Of a long chain of causes it keeps both ends.
func OneLine(err error) string {
	const kept = 60
	words := strings.Fields(err.Error())
	if len(words) > 2*kept {
		words = slices.Replace(words, kept, len(words)-kept, "…")
	}
	return strings.Join(words, " ")
}
