// Package rego holds the built-in rules and expanders, and the helpers that all policies may import.
package rego

import "embed"

// Files has each rule at rules/TOPIC/NAME.rego, each expander at expand/NAME.rego and each helper
// package at std/NAME.rego, with a unit test beside it.
//
//go:embed rules std expand
var Files embed.FS
