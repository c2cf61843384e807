package delivery

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/natural"
)

const helmHook = "helm.sh/hook"

// helmRelease follows Helm's pkg/action/install.go and upgrade.go, with --wait.
func helmRelease(r *release) (s sequence) {
	event := "install"
	if r.Upgrade {
		event = "upgrade"
	}
	objects := s.addHelmHooks(r, "pre-"+event)
	objects = append(objects, slices.DeleteFunc(slices.Clone(r.objects), IsHook)...)
	s.add(Wave{Name: r.title(ApplyManifests), Objects: objects, Prune: keysOf(r.prune)})
	if rest := s.addHelmHooks(r, "post-"+event); len(rest) > 0 {
		s.add(Wave{Name: r.title("apply the post-" + event + " hooks"), Objects: rest})
	}
	return s
}

// addHelmHooks follows execHook in pkg/action/hooks.go: one hook at a time, by weight and name.
// It returns the hooks that come after the last Job or Pod, and that stay.
func (s *sequence) addHelmHooks(r *release, event string) (batch []*api.Object) {
	hooks := slices.DeleteFunc(slices.Clone(r.objects), func(o *api.Object) bool {
		_, skipped := unknownHelmEvent(o)
		return skipped || !helmListHas(o, helmHook, event)
	})
	// Helm has sorted them by kind before, and that order has Pods and Jobs after what they need.
	slices.SortStableFunc(hooks, func(a, b *api.Object) int {
		return cmp.Or(cmp.Compare(helmWeight(a), helmWeight(b)), cmp.Compare(a.Name, b.Name), natural.TrueLast(runsToCompletion(a), runsToCompletion(b)))
	})
	var deleted []api.Key
	for _, o := range hooks {
		if batch = append(batch, o); !runsToCompletion(o) {
			continue
		}
		s.add(Wave{Name: "run the " + event + " hook " + o.Title(), Objects: batch, WaitsFor: []api.Key{o.Key}})
		for _, earlier := range batch[:len(batch)-1] {
			if helmDeletesOnSuccess(earlier) {
				deleted = append(deleted, earlier.Key)
			}
		}
		s.finish, batch = []api.Key{o.Key}, nil
	}
	s.finish = append(s.finish, deleted...)
	return slices.DeleteFunc(batch, helmDeletesOnSuccess)
}

func helmDeletesOnSuccess(o *api.Object) bool {
	return o.Kind != "CustomResourceDefinition" && helmListHas(o, "helm.sh/hook-delete-policy", "hook-succeeded")
}

func helmListHas(o *api.Object, key, value string) bool {
	return slices.ContainsFunc(annotationList(o, key), func(listed string) bool { return strings.EqualFold(listed, value) })
}

// helmWeight is 0 for what is no number, as in Helm.
func helmWeight(o *api.Object) int {
	weight, err := strconv.Atoi(annotation(o, "helm.sh/hook-weight"))
	if err != nil {
		return 0
	}
	return weight
}
