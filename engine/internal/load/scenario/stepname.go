package scenario

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// summary is the value of an action in a few words, for a step with no name.
func summary(n *document.Node) string {
	var words []string
	switch {
	case n.Kind == document.List:
		for _, item := range n.Items {
			words = append(words, summary(item))
		}
		return strings.Join(words, ", ")
	case n.Kind != document.Map:
		return n.Text
	case n.Get("metadata", "name") != nil:
		return strings.ToLower(n.Get("kind").Str()) + "/" + n.Get("metadata", "name").Str()
	case n.Get("apiVersion") != nil:
		return n.Get("kind").Str()
	}
	if slices.Contains([]string{"patch", "scale", "label", "taint", "usage"}, n.Key) {
		for _, field := range n.Items {
			words = append(words, targetSummary(n.Key, field))
		}
		return strings.Join(words, ", ")
	}
	if subject := cmp.Or(n.Get("name"), n.Get("path"), n.Get("kustomize"), n.Get("helm", "chart"), n.Get("labels"), n.Get("key")); subject != nil {
		return summary(subject)
	}
	for _, field := range n.Items {
		words = append(words, field.Key+" "+summary(field))
	}
	return strings.Join(words, " ")
}

func targetSummary(action string, target *document.Node) string {
	switch action {
	case "patch":
		return target.Key
	case "scale":
		return target.Key + " to " + target.Text
	}
	return target.Key + " " + summary(target)
}
