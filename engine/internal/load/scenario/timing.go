package scenario

import (
	"time"

	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// Timing says how long some pods take. A duration that is not written is nil.
type Timing struct {
	PodSelector
	Start, Stop, Run *time.Duration
	// Optional lets the selector match nothing.
	Optional bool
}

func (l *loader) timing(list *document.Node) (all []Timing) {
	for _, n := range list.Each() {
		duration := func(key string) *time.Duration {
			if n.Get(key) == nil {
				return nil
			}
			return new(l.Duration(n.Get(key)))
		}
		t := Timing{PodSelector: PodSelector{l.Selector(n.Get("pods")), l.Namespace(n, "")}, Start: duration("start"), Stop: duration("stop"), Run: duration("run")}
		if t.Start == nil && t.Stop == nil && t.Run == nil && !n.Incomplete {
			l.Errs.Addf(n.Pos(), "timing needs a start, a stop or a run")
		}
		all = append(all, t)
	}
	return all
}
