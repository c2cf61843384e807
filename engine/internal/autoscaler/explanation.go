package autoscaler

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/loop"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// Explanation collects the clauses that explain a decision. A nil one ignores them, so deciding and
// explaining are the same code.
type Explanation struct{ Clauses []string }

// NewExplanation gives nil unless one is wanted.
func NewExplanation(wanted bool) *Explanation {
	if wanted {
		return &Explanation{}
	}
	return nil
}

// Addf adds a clause.
func (e *Explanation) Addf(format string, args ...any) {
	if e != nil {
		e.Clauses = append(e.Clauses, fmt.Sprintf(format, args...))
	}
}

func (e *Explanation) String() string { return strings.Join(e.Clauses, "; ") }

// Title is "hpa web", or "hpa shop/web" outside the default namespace.
func Title(kind string, o *api.Object) string {
	return kind + " " + ShortName(o.Namespace, o.Name)
}

// ShortName leaves out the default namespace.
func ShortName(namespace, name string) string {
	if namespace == corev1.NamespaceDefault {
		return name
	}
	return namespace + "/" + name
}

// Span is a duration that is spelt only if its clause is read.
type Span time.Duration

func (s Span) String() string { return words.Duration(time.Duration(s)) }

type count struct {
	n    int
	noun string
}

// Count prints as "3 pods". Like Span, it is spelt only if its clause is read.
func Count(n int, noun string) fmt.Stringer { return count{n, noun} }

func (c count) String() string { return words.Count(c.n, c.noun) }

// Some lists a few names. It never counts one name that it could as well show.
func Some(names []string) string {
	const shown = 3
	if len(names) == shown+1 {
		return words.Some(names, len(names))
	}
	return words.Some(names, shown)
}

// Sprintf builds part of a clause, if anybody will read it.
func (e *Explanation) Sprintf(format string, args ...any) string {
	if e == nil {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

// Announce records a decision as an event, with its time.
func Announce(host loop.Host, format string, args ...any) {
	if host.Recording() {
		host.Eventf("at %s %s", Span(host.State().Now), fmt.Sprintf(format, args...))
	}
}
