package scenario

import (
	"math"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

func (l *loader) expectations(list *document.Node, namespace string) (all []Expectation) {
	for _, n := range list.Each() {
		all = append(all, l.expectation(n, namespace))
	}
	return all
}

func (l *loader) expectation(n *document.Node, namespace string) Expectation {
	e := Expectation{
		Pos:       n.Pos(),
		KeyPos:    make(map[string]diag.Pos, len(n.Items)),
		Name:      n.Get("name").Str(),
		Namespace: l.Namespace(n, namespace),
		Optional:  n.Get("optional").IsTrue(),

		Pods:         l.Selector(n.Get("pods")),
		Except:       l.Selector(n.Get("except")),
		EachWorkload: n.Get("each") != nil,
		Running:      l.count(n.Get("running")),
		Pending:      l.count(n.Get("pending")),
		Total:        l.count(n.Get("total")),
		Evicted:      l.count(n.Get("evicted")),
		Preempted:    l.count(n.Get("preempted")),
		Headroom:     l.count(n.Get("headroom")),
		MinRunning:   l.Whole(n.Get("minRunning"), math.MaxInt32),
		MaxRunning:   l.Whole(n.Get("maxRunning"), math.MaxInt32),
		OnlyOn:       l.Selector(n.Get("onlyOn")),
		NeverOn:      l.Selector(n.Get("neverOn")),
		Spread:       l.spread(n.Get("spread")),
		Near:         l.neighbours(n.Get("near")),
		ApartFrom:    l.neighbours(n.Get("apartFrom")),
		Requests:     l.amounts(n.Get("requests")),
		Recommended:  l.amounts(n.Get("recommended")),

		Nodes:     l.Selector(n.Get("nodes")),
		Blocked:   boolOf(n.Get("blocked")),
		Violation: l.text(n.Get("violation")),
		Count:     l.count(n.Get("count")),
	}
	for _, field := range n.Items {
		e.KeyPos[field.Key] = field.KeyPos()
	}
	if because := n.Get("because"); because != nil {
		e.Because = new(l.text(because))
		if e.Blocked != nil && !*e.Blocked {
			l.Errs.Addf(because.KeyPos(), "because does not go with blocked: false")
		}
	}
	if e.Count != nil && e.Count.All {
		l.Errs.Addf(n.Get("count").Pos(), `all counts only pods; write a number or a comparison such as ">=1"`)
	}
	counting := []string{"running", "pending", "total", "evicted", "preempted", "minRunning", "maxRunning", "because"}
	if e.Pods != nil && !slices.ContainsFunc(counting, func(key string) bool { return n.Get(key) != nil }) {
		e.Running = &selector.Count{Text: "all", All: true}
	}
	return e
}

// text reads what would match anything if it were empty.
func (l *loader) text(n *document.Node) string {
	text := strings.TrimRight(n.Str(), "\r\n")
	if n != nil && strings.TrimSpace(text) == "" {
		l.Errs.Addf(n.Pos(), "%s is empty", n.Key)
	}
	return text
}

func (l *loader) count(n *document.Node) *selector.Count {
	if n == nil {
		return nil
	}
	text := n.Text
	if n.Kind == document.Number {
		text = string(n.JSON())
	}
	count, err := selector.ParseCount(text)
	l.Check(n.Pos(), err)
	return &count
}

func (l *loader) amounts(n *document.Node) map[string]selector.Amount {
	if l.NeedItems(n); n == nil {
		return nil
	}
	amounts := map[string]selector.Amount{}
	for _, field := range n.Items {
		amount, err := selector.ParseAmount(field.Text)
		l.Check(field.Pos(), err)
		l.CheckResourceName(field)
		amounts[field.Key] = amount
	}
	return amounts
}

func (l *loader) spread(n *document.Node) *Spread {
	if n == nil {
		return nil
	}
	s := &Spread{
		Over:         l.Topology(n.Get("over")),
		MaxSkew:      l.Whole(n.Get("maxSkew"), math.MaxInt32),
		MinDomains:   l.Whole(n.Get("minDomains"), math.MaxInt32),
		MaxPerDomain: l.Whole(n.Get("maxPerDomain"), math.MaxInt32),
		Among:        l.Selector(n.Get("among")),
	}
	if s.MaxSkew == nil && s.MinDomains == nil && s.MaxPerDomain == nil && !n.Incomplete {
		l.Errs.Addf(n.KeyPos(), "spread checks nothing without maxSkew, minDomains or maxPerDomain")
	}
	return s
}

func (l *loader) neighbours(n *document.Node) *Neighbours {
	if n == nil {
		return nil
	}
	neighbours := &Neighbours{Pods: l.Selector(n.Get("pods")), Namespace: l.Namespace(n, ""), Over: selector.Topology{Text: "node", Pos: n.Pos()}}
	if over := n.Get("over"); over != nil {
		neighbours.Over = l.Topology(over)
	}
	return neighbours
}
