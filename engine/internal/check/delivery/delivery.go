// Package delivery puts manifests in the order in which Helm, Argo CD and Flux would apply them.
package delivery

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/api"
)

// Wave is what is applied together.
type Wave struct {
	Name string
	// Finish has what ends before the wave begins. A Job completes, and any other object is deleted.
	Finish  []api.Key
	Objects []*api.Object
	// Prune has the objects of the base to delete.
	Prune []api.Key
	// WaitsFor has the objects that must be running before the next wave.
	WaitsFor []api.Key
}

// The names of the waves that belong to no one release.
const (
	ApplyManifests = "apply the manifests"
	FinishHooks    = "finish the hooks"
)

// Change is what to deliver, and what is there already.
type Change struct {
	Objects, Base []*api.Object
	// InCluster reports whether the cluster has an object, apart from Base.
	InCluster func(api.Key) bool
	// AllHooks runs the hooks even of a release that is the same as in Base.
	AllHooks bool
}

// release is what one tool applies in one go. Plain manifests together are one release.
type release struct {
	api.Origin
	objects, base []*api.Object
	// prune has the objects of base that no release has any more.
	prune []*api.Object
}

// Waves plans a change. There is at least one wave, and the last waits for nothing.
//
// Real releases run side by side. Here those that take one wave go first, and the others follow
// one after another, within each stage of Flux's dependsOn.
func (c Change) Waves() (waves []Wave) {
	releases := c.releases()
	slices.SortStableFunc(releases, func(a, b *release) int { return cmp.Compare(a.Stage, b.Stage) })
	if len(releases) == 1 {
		releases[0].Name = "" // the waves need not say whose they are
	}
	var finish []api.Key
	add := func(w Wave) {
		w.Finish, finish = slices.Concat(finish, w.Finish), nil
		waves = append(waves, w)
	}
	for len(releases) > 0 {
		together, stage := Wave{Name: ApplyManifests}, releases[0].Stage
		var sequences []sequence
		for ; len(releases) > 0 && releases[0].Stage == stage; releases = releases[1:] {
			s := c.sequence(releases[0])
			if len(s.waves) > 1 || len(s.finish) > 0 {
				sequences = append(sequences, s)
			} else if len(s.waves) == 1 {
				together.Objects = append(together.Objects, s.waves[0].Objects...)
				together.Prune = append(together.Prune, s.waves[0].Prune...)
			}
		}
		if len(together.Objects)+len(together.Prune) > 0 {
			add(together)
		}
		for _, s := range sequences {
			for _, w := range s.waves {
				add(w)
			}
			finish = s.finish
		}
	}
	if len(finish) > 0 {
		add(Wave{Name: FinishHooks})
	} else if len(waves) == 0 {
		add(Wave{Name: ApplyManifests})
	}
	waves[len(waves)-1].WaitsFor = nil
	return waves
}

// Delivered is what some waves leave in a cluster, and the Jobs among that which have completed.
// Hooks that are Jobs or Pods are left out, since the next run makes them anew.
func Delivered(waves []Wave) (objects []*api.Object, completed []api.Key) {
	for _, w := range waves {
		for _, key := range w.Finish {
			objects = slices.DeleteFunc(objects, func(o *api.Object) bool {
				if o.Key == key && !IsHook(o) {
					completed = append(completed, key)
				}
				return o.Key == key && IsHook(o)
			})
		}
		objects = append(objects, w.Objects...)
	}
	return objects, completed
}

// sequence is the waves of one release, and what ends after the last.
type sequence struct {
	waves  []Wave
	finish []api.Key
}

func (s *sequence) add(w Wave) {
	w.Finish, s.finish = s.finish, nil
	s.waves = append(s.waves, w)
}

func (c Change) sequence(r *release) sequence {
	switch {
	case r.Tool == api.Flux:
		return sequence{waves: []Wave{{Objects: r.objects, Prune: keysOf(r.prune)}}}
	case !c.AllHooks && (r.Unchanged || slices.EqualFunc(r.objects, r.base, (*api.Object).SameAs)):
		return sequence{waves: []Wave{{Objects: slices.DeleteFunc(slices.Clone(r.objects), IsHook), Prune: keysOf(r.prune)}}}
	case r.Tool == api.ArgoCD:
		return argoSync(r)
	default:
		return helmRelease(r)
	}
}

func (c Change) releases() (all []*release) {
	byName := map[api.Origin]*release{}
	of := func(o *api.Object) *release {
		origin := api.Origin{Prune: true}
		if o.Origin != nil {
			origin = *o.Origin
		}
		name := api.Origin{Tool: origin.Tool, Name: origin.Name}
		if byName[name] == nil {
			byName[name] = &release{Origin: origin}
			all = append(all, byName[name])
		}
		return byName[name]
	}
	kept := map[api.Key]bool{}
	for _, o := range c.Objects {
		r := of(o)
		r.objects, kept[o.Key] = append(r.objects, o), true
	}
	for _, o := range c.Base {
		r := of(o)
		r.base = append(r.base, o)
	}
	for _, r := range all {
		c.infer(r)
		for _, o := range r.base {
			if !kept[o.Key] && r.prunes(o) {
				r.prune = append(r.prune, o)
			}
		}
	}
	return all
}

// infer fills in what files do not say of themselves. They may be the output of `helm template`,
// or be meant for Argo CD.
func (c Change) infer(r *release) {
	if r.Tool == "" {
		r.Upgrade = len(r.base) > 0 || slices.ContainsFunc(r.objects, func(o *api.Object) bool {
			return o.Namespace != "" && !IsHook(o) && c.InCluster(o.Key)
		})
	}
	if r.Tool != api.Flux && slices.ContainsFunc(slices.Concat(r.objects, r.base), isForArgo) {
		r.Tool, r.Prune = api.ArgoCD, r.Prune || r.Tool == api.Helm
	}
}

// prunes reports whether the release's tool deletes an object that has left its source.
func (r *release) prunes(o *api.Object) bool {
	switch r.Tool {
	case api.Flux:
		return r.Prune && annotation(o, fluxPrune) != "disabled" && o.Typed.GetLabels()[fluxPrune] != "disabled"
	case api.ArgoCD:
		return r.Prune && !IsHook(o) && !hasSyncOption(o, "Prune=false")
	default:
		// Plain files may be meant for Flux.
		return !IsHook(o) && (r.Tool == api.Helm || annotation(o, fluxPrune) != "disabled") && !strings.EqualFold(strings.TrimSpace(annotation(o, "helm.sh/resource-policy")), "keep")
	}
}

const fluxPrune = "kustomize.toolkit.fluxcd.io/prune"

// title names a wave of the release.
func (r *release) title(wave string) string {
	if r.Name == "" {
		return wave
	}
	return wave + " of " + strings.TrimPrefix(r.Name, "default/")
}

// IsHook reports whether Helm or Argo CD applies an object only on some events.
func IsHook(o *api.Object) bool {
	_, helm := o.Typed.GetAnnotations()[helmHook]
	_, argo := o.Typed.GetAnnotations()[argoHook]
	return helm || argo
}

func isJob(o *api.Object) bool { return o.Group == "batch" && o.Kind == "Job" }

// runsToCompletion reports whether a tool waits for a hook to end.
func runsToCompletion(o *api.Object) bool { return isJob(o) || o.Group == "" && o.Kind == "Pod" }

func annotation(o *api.Object, key string) string { return o.Typed.GetAnnotations()[key] }

// annotationList reads an annotation that holds values with commas between them.
func annotationList(o *api.Object, key string) (values []string) {
	for value := range strings.SplitSeq(annotation(o, key), ",") {
		if value = strings.TrimSpace(value); value != "" {
			values = append(values, value)
		}
	}
	return values
}

func keysOf(objects []*api.Object) (keys []api.Key) {
	for _, o := range objects {
		keys = append(keys, o.Key)
	}
	return keys
}
