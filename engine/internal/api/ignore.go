package api

import "strings"

// IgnoreAnnotation lists the rules that an object is exempt from.
const IgnoreAnnotation = "sched-test/ignore"

// Ignores reports whether those annotations exempt an object from a rule.
func Ignores(annotations map[string]string, rule string) bool {
	for name := range strings.SplitSeq(annotations[IgnoreAnnotation], ",") {
		if strings.ReplaceAll(strings.TrimSpace(name), "_", "-") == rule {
			return true
		}
	}
	return false
}

// HasStandIn reports whether an object is exempt from the rule unsimulated, by which its author says
// that other objects stand for what it would make.
func (o *Object) HasStandIn() bool { return Ignores(o.Typed.GetAnnotations(), "unsimulated") }
