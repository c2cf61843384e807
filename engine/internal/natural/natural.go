// Package natural has the orders that package cmp lacks.
package natural

import (
	"cmp"
	"strings"
)

// Compare puts web-9 before web-10.
func Compare(a, b string) int {
	const digits = "0123456789"
	return cmp.Or(
		cmp.Compare(strings.TrimRight(a, digits), strings.TrimRight(b, digits)),
		cmp.Compare(len(a), len(b)),
		cmp.Compare(a, b))
}

// TrueLast puts false before true.
func TrueLast(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
