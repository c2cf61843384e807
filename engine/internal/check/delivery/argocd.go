package delivery

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/kinds"
)

const (
	argoHook = "argocd.argoproj.io/hook"
	argoWave = "argocd.argoproj.io/sync-wave"
)

// syncPhases are those of a sync that succeeds, in their order.
var syncPhases = []string{"PreSync", "Sync", "PostSync"}

const syncPhase = 1

// slot is a wave within a phase.
type slot struct{ phase, wave int }

// isForArgo leaves out objects that have Helm's hook too: charts write both, to serve either tool.
func isForArgo(o *api.Object) bool {
	return annotation(o, helmHook) == "" && (annotation(o, argoHook) != "" || annotation(o, argoWave) != "") ||
		hasSyncOption(o, "Prune=false")
}

// argoSync follows Sync and getSyncTasks in gitops-engine's pkg/sync/sync_context.go.
func argoSync(r *release) (s sequence) {
	waves := map[slot]*Wave{}
	at := func(where slot) *Wave {
		if waves[where] == nil {
			waves[where] = &Wave{Name: r.title(fmt.Sprintf("%s wave %d", syncPhases[where.phase], where.wave))}
		}
		return waves[where]
	}
	lastWave := 0
	for _, o := range r.objects {
		for _, phase := range phasesOf(o) {
			w := at(slot{phase, waveOf(o)})
			if w.Objects = append(w.Objects, o); phase == syncPhase {
				lastWave = max(lastWave, waveOf(o))
			}
		}
	}
	// Pruning goes through its own waves backwards.
	var pruneWaves []int
	for _, o := range r.prune {
		pruneWaves, lastWave = append(pruneWaves, waveOf(o)), max(lastWave, waveOf(o))
	}
	slices.Sort(pruneWaves)
	pruneWaves = slices.Compact(pruneWaves)
	for _, o := range r.prune {
		wave := pruneWaves[len(pruneWaves)-1-slices.Index(pruneWaves, waveOf(o))]
		if hasSyncOption(o, "PruneLast=true") {
			wave = lastWave + 1
		}
		w := at(slot{syncPhase, wave})
		w.Prune = append(w.Prune, o.Key)
	}

	var deleted []api.Key
	order := slices.SortedFunc(maps.Keys(waves), func(a, b slot) int { return cmp.Or(cmp.Compare(a.phase, b.phase), cmp.Compare(a.wave, b.wave)) })
	for i, where := range order {
		w, more := waves[where], i < len(order)-1
		var finish []api.Key
		for _, o := range w.Objects {
			// A Job is healthy once it has completed.
			ends := IsHook(o) && runsToCompletion(o) || more && isJob(o)
			if ends {
				finish = append(finish, o.Key)
			} else if IsHook(o) && argoDeletesOnSuccess(o) {
				deleted = append(deleted, o.Key)
			}
			if more || ends {
				w.WaitsFor = append(w.WaitsFor, o.Key)
			}
		}
		s.addInTurn(*w, finish)
	}
	s.finish = append(s.finish, deleted...)
	return s
}

// addInTurn adds a wave, after which some of its objects end. If those are its only workloads, they
// run one at a time: one that finds no room beside the others gets it once they have ended.
func (s *sequence) addInTurn(w Wave, ending []api.Key) {
	ends := func(o *api.Object) bool { return slices.Contains(ending, o.Key) }
	if len(ending) < 2 || slices.ContainsFunc(w.Objects, func(o *api.Object) bool { return !ends(o) && mayMakePods(o) }) {
		s.add(w)
		s.finish = ending
		return
	}
	next := Wave{Name: w.Name, Prune: w.Prune, Objects: slices.DeleteFunc(slices.Clone(w.Objects), ends)}
	for _, o := range w.Objects {
		if !ends(o) {
			continue
		}
		next.Objects, next.WaitsFor = append(next.Objects, o), []api.Key{o.Key}
		s.add(next)
		s.finish, next = []api.Key{o.Key}, Wave{Name: w.Name}
	}
	s.waves[len(s.waves)-1].WaitsFor = slices.DeleteFunc(slices.Clone(w.WaitsFor), func(key api.Key) bool {
		return slices.Contains(ending, key) && !slices.Contains(s.finish, key)
	})
}

func mayMakePods(o *api.Object) bool {
	return !kinds.BuiltIn(o.Group, o.Kind) || runsToCompletion(o) || admission.PodTemplate(o.Typed) != nil
}

// phasesOf follows syncPhases in pkg/sync/sync_phase.go, and Types in pkg/sync/hook/hook.go.
func phasesOf(o *api.Object) (phases []int) {
	if !IsHook(o) {
		return []int{syncPhase}
	}
	types := annotationList(o, argoHook)
	if len(types) == 0 {
		for _, event := range annotationList(o, helmHook) {
			types = append(types, helmEventPhases[event])
		}
	}
	for phase, name := range syncPhases {
		if slices.Contains(types, name) {
			phases = append(phases, phase)
		}
	}
	return phases
}

var helmEventPhases = map[string]string{
	"pre-install": "PreSync", "pre-upgrade": "PreSync", "post-install": "PostSync", "post-upgrade": "PostSync",
}

// waveOf follows Wave in pkg/sync/syncwaves/waves.go.
func waveOf(o *api.Object) int {
	wave, err := strconv.Atoi(annotation(o, argoWave))
	if err != nil {
		return helmWeight(o)
	}
	return wave
}

func argoDeletesOnSuccess(o *api.Object) bool {
	return slices.Contains(annotationList(o, "argocd.argoproj.io/hook-delete-policy"), "HookSucceeded") || helmDeletesOnSuccess(o)
}

func hasSyncOption(o *api.Object, option string) bool {
	return slices.Contains(annotationList(o, "argocd.argoproj.io/sync-options"), option)
}
