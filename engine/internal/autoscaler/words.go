package autoscaler

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/words"
)

// account collects the clauses that explain a decision. A nil one ignores them, so deciding and
// explaining are the same code.
type account struct{ clauses []string }

func newAccount(wanted bool) *account {
	if wanted {
		return &account{}
	}
	return nil
}

func (a *account) addf(format string, args ...any) {
	if a != nil {
		a.clauses = append(a.clauses, fmt.Sprintf(format, args...))
	}
}

func (a *account) String() string { return strings.Join(a.clauses, "; ") }

// title is "hpa web", or "hpa shop/web" outside the default namespace.
func title(kind string, o *api.Object) string {
	return kind + " " + shortName(o.Namespace, o.Name)
}

func shortName(namespace, name string) string {
	if namespace == corev1.NamespaceDefault {
		return name
	}
	return namespace + "/" + name
}

// span and count are spelt only if their clause is read.
type span time.Duration

func (s span) String() string { return words.Duration(time.Duration(s)) }

type count struct {
	n    int
	noun string
}

func (c count) String() string { return words.Count(c.n, c.noun) }

// reading prints a metric, given in thousandths, in the unit that people use for it.
type reading struct {
	metric string
	milli  int64
}

func (r reading) String() string {
	switch {
	case r.metric == string(corev1.ResourceCPU) && r.milli%1000 != 0:
		return strconv.FormatInt(r.milli, 10) + "m"
	case r.metric == string(corev1.ResourceMemory) && r.milli >= 1000<<20:
		mebibytes := (r.milli/1000 + 1<<19) >> 20
		if mebibytes%1024 == 0 {
			return strconv.FormatInt(mebibytes/1024, 10) + "Gi"
		}
		return strconv.FormatInt(mebibytes, 10) + "Mi"
	}
	return strconv.FormatFloat(float64(r.milli)/1000, 'f', -1, 64)
}

func (r resourceIndex) reading(amount int64) reading {
	if r == memory {
		amount = mulDiv(amount, 1000, 1)
	}
	return reading{string(resourceNames[r]), amount}
}

// some never counts one name that it could as well show.
func some(names []string) string {
	const shown = 3
	if len(names) == shown+1 {
		return words.Some(names, len(names))
	}
	return words.Some(names, shown)
}

// sprintf builds part of a clause, if anybody will read it.
func (a *account) sprintf(format string, args ...any) string {
	if a == nil {
		return ""
	}
	return fmt.Sprintf(format, args...)
}
