package scenario

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// Grammar reads the parts of a scenario that are defined beside the code that runs or judges them.
// Package format has the one that sched-test uses.
type Grammar struct {
	// Action reads the field of a step that holds its action, and sums its value up in a few words.
	Action func(r Reader, field *document.Node, namespace string) (action Action, summary string)
	// Check reads an expectation, and sets its subject.
	Check func(r Reader, n *document.Node, e *Expectation) Check
}

// Reader reads values that have passed the schema, and gathers their errors. For a value that was
// not written, Selector and Whole give nil.
type Reader interface {
	Errorf(pos diag.Pos, format string, args ...any)
	// Check reports err, unless it is nil.
	Check(pos diag.Pos, err error)
	CheckPatch(kind string, patch *document.Node)
	CheckResourceName(field *document.Node)
	NeedItems(n *document.Node)

	Duration(n *document.Node) time.Duration
	KeyTerm(field *document.Node) selector.Term
	Namespace(holder *document.Node, otherwise string) string
	Quantity(n *document.Node) resource.Quantity
	Selector(n *document.Node) selector.Selector
	Taint(n *document.Node) (taint corev1.Taint, remove bool)
	Topology(n *document.Node) selector.Topology
	Whole(n *document.Node, limit int) *int

	// Sources, Pods and Nodes read what the keys manifests, pods and nodes of a scenario hold.
	Sources(n *document.Node, namespace string) []Item
	Pods(n *document.Node, namespace string) []Item
	Nodes(n *document.Node) []Item
}

func (l *loader) Errorf(pos diag.Pos, format string, args ...any) { l.Errs.Addf(pos, format, args...) }

func (l *loader) CheckPatch(kind string, patch *document.Node) {
	l.Errs = append(l.Errs, manifest.CheckPatch(kind, patch)...)
}

func (l *loader) Sources(n *document.Node, namespace string) []Item {
	var read Scenario
	l.readSources(&read, n, manifest.Options{Namespace: namespace})
	l.follow(&read)
	return read.Start
}

func (l *loader) Pods(n *document.Node, namespace string) []Item {
	return l.workloads(n, manifest.Options{Namespace: namespace})
}

func (l *loader) Nodes(n *document.Node) []Item { return l.nodeGroups(n, false) }
