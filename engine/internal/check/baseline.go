package check

import (
	"regexp"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/policy"
	"github.com/schedtest/sched-test/engine/internal/runner"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// baseline is what was wrong before the change, at its worst over the runs that it was shown.
type baseline struct {
	script
	runner     *runner.Runner
	shortfalls map[workloadInPhase]shortfall
	violations map[violationKey]int
	// layout is that of the first run.
	layout layout
}

type workloadInPhase struct {
	api.Key
	phase phase
}

func newBaseline(start *scenario.Scenario) *baseline {
	return &baseline{script: newScript(start), shortfalls: map[workloadInPhase]shortfall{}, violations: map[violationKey]int{}}
}

// record takes in a settled step of a run of the baseline's scenario, with what the rules report of it.
// It reports whether something was worse than in any run before.
func (b *baseline) record(w *sim.World, reported []policy.Violation) (worse bool) {
	if b.phase(w) == settingUp {
		return false
	}
	if b.layout == nil {
		b.layout = layoutOf(w.State)
	}
	for id, workload := range topLevel(w.State) {
		key, now := workloadInPhase{workload.Key, b.phase(w)}, measure(w.State, id)
		if known := b.shortfalls[key]; now.missing > known.missing || now.outdated > known.outdated {
			b.shortfalls[key], worse = shortfall{missing: max(now.missing, known.missing), outdated: max(now.outdated, known.outdated)}, true
		}
	}
	for c, count := range countEach(violationKeys(w.State, reported)) {
		if count > b.violations[c] {
			b.violations[c], worse = count, true
		}
	}
	return worse
}

// filterViolations edits what the rules report: it drops what was so before the change, and applies failOnWarn.
func (g *gate) filterViolations(w *sim.World, reported []policy.Violation) []policy.Violation {
	if g.baseline != nil {
		reported = g.baseline.newAmong(w.State, reported)
	}
	for i := range reported {
		reported[i].Deny = reported[i].Deny || g.failOnWarn
	}
	return reported
}

// newAmong keeps the violations that are new, or are reported more often than before.
func (b *baseline) newAmong(st *cluster.State, reported []policy.Violation) (fresh []policy.Violation) {
	all := violationKeys(st, reported)
	counts := countEach(all)
	for i, c := range all {
		if counts[c] > b.violations[c] {
			fresh = append(fresh, reported[i])
		}
	}
	return fresh
}

// violationKey is a violation less what a rollout changes without making it another one.
type violationKey struct {
	rule, object, message string
	deny                  bool
}

var word = regexp.MustCompile(`[a-z0-9]+([-.]+[a-z0-9]+)*`)

func violationKeys(st *cluster.State, reported []policy.Violation) []violationKey {
	var standIns map[string]string
	if slices.ContainsFunc(reported, func(v policy.Violation) bool { return !v.Builtin }) {
		standIns = transientNames(st)
	}
	nameless := func(text string) string {
		return word.ReplaceAllStringFunc(text, func(name string) string {
			if standIn, transient := standIns[name]; transient {
				return standIn
			}
			return name
		})
	}
	all := make([]violationKey, len(reported))
	for i, v := range reported {
		// A built-in rule names the workload as its object, and only counts and places in its message.
		if all[i] = (violationKey{rule: v.Rule, object: v.Object, deny: v.Deny}); !v.Builtin {
			all[i].object, all[i].message = nameless(v.Object), nameless(v.Message)
		}
	}
	return all
}

// transientNames has a stand-in for each name that a rollout can change in a message.
func transientNames(st *cluster.State) map[string]string {
	standIns := map[string]string{}
	for _, p := range st.AllPods() {
		top := &st.Workloads[st.Top(p.Owner)]
		standIns[p.Name], standIns[st.Workloads[p.Owner].Name] = top.Name, top.Name
	}
	for _, n := range st.AllNodes() {
		standIns[n.Name] = "NODE"
	}
	return standIns
}

func countEach(all []violationKey) map[violationKey]int {
	counts := map[violationKey]int{}
	for _, c := range all {
		counts[c]++
	}
	return counts
}
