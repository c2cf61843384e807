package check

import (
	"regexp"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/policy"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// Baseline is what was wrong before the change, at its worst over the runs that it was shown.
type Baseline struct {
	script
	shortfalls map[workloadInPhase]shortfall
	violations map[complaint]int
	// layout is that of the first run.
	layout layout
}

type workloadInPhase struct {
	api.Key
	phase phase
}

func newBaseline(start *scenario.Scenario) *Baseline {
	return &Baseline{script: newScript(start), shortfalls: map[workloadInPhase]shortfall{}, violations: map[complaint]int{}}
}

// Record takes in a settled step of a run of the baseline's scenario, with what the rules said of it.
// It reports whether something was worse than in any run before.
func (b *Baseline) Record(w *sim.World, said []policy.Violation) (worse bool) {
	if b.phase(w) == settingUp {
		return false
	}
	if b.layout == nil {
		b.layout = layoutOf(w.State)
	}
	for id, workload := range written(w.State) {
		key, now := workloadInPhase{workload.Key, b.phase(w)}, measure(w.State, id)
		if known := b.shortfalls[key]; now.missing > known.missing || now.outdated > known.outdated {
			b.shortfalls[key], worse = shortfall{missing: max(now.missing, known.missing), outdated: max(now.outdated, known.outdated)}, true
		}
	}
	for c, count := range tally(complaints(w.State, said)) {
		if count > b.violations[c] {
			b.violations[c], worse = count, true
		}
	}
	return worse
}

// Sift edits what the rules said: it drops what was so before the change, and applies FailOnWarn.
func (t *Trial) Sift(w *sim.World, said []policy.Violation) []policy.Violation {
	if t.Baseline != nil {
		said = t.Baseline.newAmong(w.State, said)
	}
	for i := range said {
		said[i].Deny = said[i].Deny || t.FailOnWarn
	}
	return said
}

// newAmong keeps the complaints that are new, or are made more often than before.
func (b *Baseline) newAmong(st *cluster.State, said []policy.Violation) (fresh []policy.Violation) {
	all := complaints(st, said)
	counts := tally(all)
	for i, c := range all {
		if counts[c] > b.violations[c] {
			fresh = append(fresh, said[i])
		}
	}
	return fresh
}

// complaint is a violation less what a rollout changes without making it another one.
type complaint struct {
	rule, object, message string
	deny                  bool
}

var word = regexp.MustCompile(`[a-z0-9]+([-.]+[a-z0-9]+)*`)

func complaints(st *cluster.State, said []policy.Violation) []complaint {
	var standIns map[string]string
	if slices.ContainsFunc(said, func(v policy.Violation) bool { return !v.Builtin }) {
		standIns = passingNames(st)
	}
	nameless := func(text string) string {
		return word.ReplaceAllStringFunc(text, func(name string) string {
			if standIn, passing := standIns[name]; passing {
				return standIn
			}
			return name
		})
	}
	all := make([]complaint, len(said))
	for i, v := range said {
		// A built-in rule names the workload as its object, and only counts and places in its message.
		if all[i] = (complaint{rule: v.Rule, object: v.Object, deny: v.Deny}); !v.Builtin {
			all[i].object, all[i].message = nameless(v.Object), nameless(v.Message)
		}
	}
	return all
}

// passingNames has a stand-in for each name that a rollout can change in a message.
func passingNames(st *cluster.State) map[string]string {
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

func tally(all []complaint) map[complaint]int {
	counts := map[complaint]int{}
	for _, c := range all {
		counts[c]++
	}
	return counts
}
