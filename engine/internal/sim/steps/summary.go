package steps

import (
	"cmp"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// summary is the value of an action in a few words, for a step with no name.
func summary(n *document.Node) string {
	switch {
	case n.Kind == document.List:
		return joinItems(n, ", ", summary)
	case n.Kind != document.Map:
		return n.Text
	case n.Get("metadata", "name") != nil:
		return strings.ToLower(n.Get("kind").Str()) + "/" + n.Get("metadata", "name").Str()
	case n.Get("apiVersion") != nil:
		return n.Get("kind").Str()
	}
	if subject := cmp.Or(n.Get("name"), n.Get("path"), n.Get("kustomize"), n.Get("helm", "chart"), n.Get("labels"), n.Get("key")); subject != nil {
		return summary(subject)
	}
	return joinItems(n, " ", fieldSummary)
}

// mapSummary is for an action whose keys are selectors.
func mapSummary(n *document.Node) string { return joinItems(n, ", ", fieldSummary) }

func fieldSummary(field *document.Node) string { return field.Key + " " + summary(field) }

func joinItems(n *document.Node, separator string, describe func(*document.Node) string) string {
	words := make([]string, len(n.Items))
	for i, item := range n.Items {
		words[i] = describe(item)
	}
	return strings.Join(words, separator)
}
