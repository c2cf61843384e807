package karpenter

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/cron"
)

// The reasons for a disruption.
const (
	empty         = "Empty"
	drifted       = "Drifted"
	underutilized = "Underutilized"
)

type budgetSpec struct {
	Reasons  []string `json:"reasons,omitzero"`
	Nodes    string   `json:"nodes,omitzero"`
	Schedule string   `json:"schedule,omitzero"`
	Duration string   `json:"duration,omitzero"`
}

// budget bounds how many of a pool's nodes are disrupted at once.
type budget struct {
	// reasons is nil for all.
	reasons []string
	nodes   intstr.IntOrString
	// With a schedule, it holds for the duration from each time that fires.
	schedule cron.Schedule
	duration time.Duration
}

var budgetPattern = regexp.MustCompile(`^((100|[0-9]{1,2})%|[0-9]+)$`)

func (r *poolReader) readBudget(at string, spec *budgetSpec) budget {
	nodes := cmp.Or(spec.Nodes, "10%")
	b := budget{reasons: spec.Reasons, nodes: intstr.Parse(nodes), duration: r.duration(at+".duration", spec.Duration, 0)}
	if !budgetPattern.MatchString(nodes) {
		r.refuse(at+".nodes", "%q is no number of nodes, and no percentage", nodes)
	}
	for _, reason := range spec.Reasons {
		if !slices.Contains([]string{empty, drifted, underutilized}, reason) {
			r.refuse(at+".reasons", "%q is not %s, %s or %s", reason, empty, drifted, underutilized)
		}
	}
	if (spec.Schedule == "") != (spec.Duration == "") {
		r.refuse(at, "schedule and duration go together")
	} else if spec.Schedule != "" {
		var err error
		if b.schedule, err = cron.Parse(spec.Schedule, ""); err != nil {
			r.refuse(at+".schedule", "%v", err)
		}
	}
	return b
}

// active tells whether the budget holds now, and until when that stays so: IsActive in
// pkg/apis/v1/nodepool.go. With no clock, one that has a schedule never holds.
func (b *budget) active(st *cluster.State) (active bool, until time.Duration) {
	if b.schedule == nil || st.Clock().IsZero() {
		return b.schedule == nil, cluster.Never
	}
	begins := st.Instant(b.schedule.Next(st.Date().Add(-b.duration)))
	if begins > st.Now {
		return false, begins
	}
	return true, after(begins, b.duration)
}

// after is an instant plus a duration, either of which may be cluster.Never.
func after(instant, d time.Duration) time.Duration {
	if d == cluster.Never || instant > cluster.Never-d {
		return cluster.Never
	}
	return instant + d
}

// allowed is how many more nodes of each pool may be disrupted for a reason:
// BuildDisruptionBudgetMapping in pkg/controllers/disruption/helpers.go.
func (v *view) allowed(reason string) map[*pool]int {
	total, disrupted := map[*pool]int{}, map[*pool]int{}
	for _, n := range v.st.AllNodes() {
		if p := v.config.poolOf(n.NodeSpec); p != nil {
			if total[p]++; n.Failed || deleting(n) {
				disrupted[p]++
			}
		}
	}
	allowed := map[*pool]int{}
	for _, p := range v.config.pools {
		least := math.MaxInt32
		for i := range p.budgets {
			b := &p.budgets[i]
			active, until := b.active(v.st)
			if v.changesAt(until); active && (b.reasons == nil || slices.Contains(b.reasons, reason)) {
				least = min(least, cluster.Share(&b.nodes, total[p], true))
			}
		}
		allowed[p] = max(least-disrupted[p], 0)
	}
	return allowed
}
