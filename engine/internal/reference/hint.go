package reference

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/selector"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// whyNot is the error for a term that matches nothing, with what was most likely meant.
func (v *inventory) whyNot(t selector.Term, namespace string) string {
	message := fmt.Sprintf("%q matches no %s", t.Text, v.noun)
	if namespace != "" {
		message += fmt.Sprintf(" in the namespace %q", namespace)
		if i := slices.IndexFunc(v.entries, func(x *entry) bool { return x.matches(t, "") }); i >= 0 {
			return fmt.Sprintf("%s; there is one in %q", message, v.entries[i].namespace)
		}
	}
	if t.Labels != nil {
		return message + v.labelHint(t)
	}
	return message + v.nameHint(t)
}

func (v *inventory) nameHint(t selector.Term) string {
	spell := func(x *entry, name string) string {
		if t.Kind == "" {
			return name
		}
		return strings.ToLower(x.kind) + "/" + name
	}
	name := string(t.Name)
	if namesakes := v.byName[name]; len(namesakes) > 0 {
		return fmt.Sprintf("; did you mean %q?", spell(namesakes[0], name))
	}
	known := v.vocabulary()
	for _, key := range known.keys() {
		if t.Kind == "" && known[key][name] && name != anyValue {
			return fmt.Sprintf(`; did you mean "%s=%s"?`, key, name)
		}
	}
	var names, ofKind []string
	for _, x := range v.entries {
		names = append(names, x.name, x.pool)
	}
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
	near := diag.Nearest(name, names)
	if t.Kind != "" {
		for _, x := range v.entries {
			if x.name != "" && t.IsKind(x.kind) {
				ofKind = append(ofKind, spell(x, x.name))
			}
		}
		for i, n := range near {
			if namesakes := v.byName[n]; len(namesakes) > 0 {
				best := max(0, slices.IndexFunc(namesakes, func(x *entry) bool { return t.IsKind(x.kind) }))
				near[i] = spell(namesakes[best], n)
			}
		}
	}
	switch {
	case len(near) > 0:
		return `; did you mean "` + strings.Join(near, `" or "`) + `"?`
	case known[name] != nil:
		return fmt.Sprintf("; for those that have this label, write {labels: %s}", name)
	case len(ofKind) > 0:
		return "; the scenario has " + words.Some(ofKind, mostNames)
	case len(names) > 0:
		return "; the scenario has " + words.Some(names, mostNames)
	default:
		return "; the scenario has none"
	}
}

func (v *inventory) labelHint(t selector.Term) string {
	known := v.vocabulary()
	requirements, _ := t.Labels.Requirements()
	for _, r := range requirements {
		if slices.ContainsFunc(v.entries, func(x *entry) bool { return x.mayMeet(r) }) {
			continue
		}
		if known[r.Key()] == nil {
			return fmt.Sprintf(": none has the label %q%s", r.Key(), diag.Suggest(r.Key(), known.keys()))
		}
		if known.has(r.Key(), anyValue) {
			return fmt.Sprintf(": none could be given the label %s", r.String())
		}
		values := known.values(r.Key())
		for _, value := range r.ValuesUnsorted() {
			if near := diag.Nearest(value, values); len(near) > 0 && len(value) > 2 && !known.has(r.Key(), value) {
				return fmt.Sprintf(`; did you mean "%s=%s"?`, r.Key(), near[0])
			}
		}
		return fmt.Sprintf(": the label %q is %s", r.Key(), words.Some(values, mostNames))
	}
	return ": none meets all of its parts at once"
}

const mostNames = 6
