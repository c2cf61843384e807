package reference

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedtest/sched-test/engine/internal/autoscaler/keda"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// labelTypos looks into a label selector that does match. A typo in `tier!=batch` makes it match
// everything, and one in `tier in (web, batch)` hides behind the other value.
func (c *checker) labelTypos(among *inventory, t selector.Term) {
	known := among.vocabulary()
	requirements, _ := t.Labels.Requirements()
	for _, r := range requirements {
		if known[r.Key()] == nil {
			if meant := meantKey(r.Key(), known.keys()); meant != "" {
				c.Errors.Addf(t.Pos, "no %s has the label %q, so %q leaves none out; did you mean %q?", among.noun, r.Key(), r.String(), meant)
			}
			continue
		}
		for _, value := range r.ValuesUnsorted() {
			if known.has(r.Key(), value) {
				continue
			}
			if meant, sure := typo(value, known.values(r.Key())); meant != "" {
				c.list(sure).Addf(t.Pos, "no %s has the label %s=%s; did you mean %q?", among.noun, r.Key(), value, meant)
			}
		}
	}
}

func (c *checker) list(sure bool) *diag.List {
	if sure {
		return &c.Errors
	}
	return &c.Warnings
}

// meantKey also finds a key that was written without its domain, as `over` takes zone and region.
func meantKey(key string, known []string) string {
	if i := slices.IndexFunc(known, func(full string) bool { return strings.HasSuffix(full, "/"+key) }); i >= 0 {
		return known[i]
	}
	meant, _ := typo(key, known)
	return meant
}

// typo finds the known word that this one may be a misspelling of. It is not sure where two words
// could as well be of one series, as are us-east-1a and us-east-1d, large and xlarge, or cpu and gpu.
func typo(word string, known []string) (meant string, sure bool) {
	const short, mostEdits = 3, 2
	for _, near := range diag.Nearest(word, known) {
		edits := levenshtein.ComputeDistance(word, near)
		swapped := edits == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(word))), slices.Sorted(slices.Values([]byte(near))))
		switch {
		case strings.EqualFold(word, near):
			return near, true
		case len(near) < short, !swapped && edits > min(mostEdits, len(near)/3):
			continue
		case len(near) == short && len(word) <= short && !swapped:
			continue
		}
		series := strings.ContainsAny(word+near, "0123456789") || strings.HasSuffix(word, near) || strings.HasSuffix(near, word) ||
			len(word) == len(near) && word[:len(word)-1] == near[:len(near)-1]
		return near, (edits == 1 || swapped) && !series
	}
	return "", false
}

// exceptsAll warns of an `except` that leaves no pod.
func (c *checker) exceptsAll(e *scenario.Expectation) {
	if e.Except == nil {
		return
	}
	remains := func(x *entry) bool {
		return slices.ContainsFunc(e.Pods, func(t selector.Term) bool { return x.matches(t, e.Namespace) }) &&
			!slices.ContainsFunc(e.Except, x.alwaysMatches)
	}
	if !slices.ContainsFunc(c.pods().entries, remains) {
		c.Warnings.Addf(e.Except[0].Pos, "except leaves out every pod of %s, so this expectation judges none; if that is meant, add optional: true", e.Pods)
	}
}

func (x *entry) alwaysMatches(t selector.Term) bool {
	if t.Labels == nil {
		return t.Names(x.kind, x.name)
	}
	requirements, _ := t.Labels.Requirements()
	return t.Labels.Matches(x.labels) && !slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
		return slices.ContainsFunc(x.later, func(c labelChange) bool { return c.key == r.Key() })
	})
}

// unreadMetric finds a custom metric that no HPA names. With such a typo nothing scales, and so an
// expectation that nothing does would pass.
func (c *checker) unreadMetric(m scenario.Metric) {
	if m.Name == "cpu" || m.Name == "memory" || slices.Contains(c.metrics(), m.Name) || patchMentions(c.scenario, m.Name) {
		return
	}
	_, sure := typo(m.Name, c.metrics())
	c.list(sure).Addf(m.Pos, "no HPA reads the metric %q%s", m.Name, diag.Suggest(m.Name, c.metrics()))
}

func metricsOf(sc *scenario.Scenario) []string {
	var names []string
	for o := range declared(sc) {
		names = append(names, keda.Metrics(o)...)
		hpa, ok := o.Typed.(*autoscalingv2.HorizontalPodAutoscaler)
		if !ok {
			continue
		}
		for _, m := range hpa.Spec.Metrics {
			switch {
			case m.Pods != nil:
				names = append(names, m.Pods.Metric.Name)
			case m.Object != nil:
				names = append(names, m.Object.Metric.Name)
			case m.External != nil:
				names = append(names, m.External.Metric.Name)
			}
		}
	}
	return names
}
