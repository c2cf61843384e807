package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/policy"
	"github.com/schedtest/sched-test/engine/internal/sim"
)

// filterViolations keeps what the change answers for, of all that the rules report. That an object
// is not simulated was so before too, but a change to it is new and was not checked.
func (g *gate) filterViolations(w *sim.World, reported []policy.Violation) []policy.Violation {
	reported = g.aboutThisStep(w, reported)
	if g.baseline == nil || len(reported) == 0 {
		return reported
	}
	g.baseline.recordBorrowedRules(reported)
	keys := violationKeys(w.State, reported)
	counts := countEach(keys)
	var fresh []policy.Violation
	for i, v := range reported {
		if counts[keys[i]] > g.baseline.violations[keys[i]] || v.Rule == policy.Unsimulated && g.editsOwnerOf(v) {
			fresh = append(fresh, v)
		}
	}
	return fresh
}

func (g *gate) editsOwnerOf(v policy.Violation) bool {
	key, known := v.Key()
	return known && (g.edited[key] != nil || g.editedInCluster[key] != nil)
}

// aboutThisStep keeps only what is about the running hooks, while the rest has yet to arrive.
func (s *script) aboutThisStep(w *sim.World, reported []policy.Violation) []policy.Violation {
	if s.phase(w) != midRollout {
		return reported
	}
	return slices.DeleteFunc(reported, func(v policy.Violation) bool {
		return !slices.ContainsFunc(s.purposes[w.Step].hooks, func(hook api.Key) bool {
			return isAbout(v, hook) || v.Owner() == "" && strings.Contains(v.Message, hook.Name)
		})
	})
}

func isAbout(v policy.Violation, key api.Key) bool {
	about, known := v.Key()
	return known && about == key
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
