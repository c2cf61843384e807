package delivery

import (
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
)

var shortAnnotations = map[string]string{
	"helm": helmHook, "weight": "helm.sh/hook-weight", "delete": "helm.sh/hook-delete-policy", "policy": "helm.sh/resource-policy",
	"argo": argoHook, "wave": argoWave, "options": "argocd.argoproj.io/sync-options", "flux": fluxPrune,
}

// objects reads "NAME KEY:VALUE ...; ...". A name that begins with "job" is a Job.
func objects(origin *api.Origin, text string) (all []*api.Object) {
	for item := range strings.SplitSeq(text, ";") {
		fields := strings.Fields(item)
		if len(fields) == 0 {
			continue
		}
		meta := &metav1.PartialObjectMetadata{}
		for _, field := range fields[1:] {
			key, value, _ := strings.Cut(field, ":")
			metav1.SetMetaDataAnnotation(&meta.ObjectMeta, shortAnnotations[key], value)
		}
		key := api.Key{Kind: "ConfigMap", Namespace: "default", Name: fields[0]}
		if strings.HasPrefix(key.Name, "job") {
			key.Group, key.Kind = "batch", "Job"
		}
		all = append(all, &api.Object{Key: key, Typed: meta, Origin: origin})
	}
	return all
}

// spell writes waves between bars: !finished, applied, applied? if waited for, -pruned.
func spell(waves []Wave) string {
	var texts []string
	for _, w := range waves {
		var parts []string
		for _, key := range w.Finish {
			parts = append(parts, "!"+key.Name)
		}
		for _, o := range w.Objects {
			if parts = append(parts, o.Name); slices.Contains(w.WaitsFor, o.Key) {
				parts[len(parts)-1] += "?"
			}
		}
		for _, key := range w.Prune {
			parts = append(parts, "-"+key.Name)
		}
		texts = append(texts, strings.Join(parts, " "))
	}
	return strings.Join(texts, " | ")
}

func notInCluster(api.Key) bool { return false }

func TestWaves(t *testing.T) {
	argo, flux := &api.Origin{Tool: api.ArgoCD, Prune: true}, &api.Origin{Tool: api.Flux, Prune: true}
	for _, c := range []struct {
		origin              *api.Origin
		base, objects, want string
	}{
		{nil, "a; b", "b; c", "b c -a"},
		{nil, "", "a; job2 helm:pre-install; job1 helm:post-install", "job2? | !job2 a | job1? | !job1"},
		{nil, "", "job-b helm:pre-install; job-a helm:pre-install; job-c helm:pre-install weight:-1", "job-c? | !job-c job-a? | !job-a job-b? | !job-b"},
		{nil, "", "job helm:pre-install; a helm:pre-install; z helm:pre-install", "a job? | !job z"},
		{nil, "", "job helm:pre-install; a helm:pre-install delete:hook-succeeded; b", "a job? | !job !a b"},
		{nil, "", "a; job1 helm:pre-upgrade; job2 helm:test; job3 helm:post-rollback", "a"},
		{nil, "a", "a; job1 helm:pre-install,pre-upgrade; job2 helm:pre-install", "job1? | !job1 a"},
		{nil, "a; job helm:pre-upgrade", "a; job helm:pre-upgrade", "a"},
		{nil, "a policy:keep; b helm:pre-install; c", "d", "d -c"},
		{nil, "", "a; job helm:pre-upgrade argo:PreSync", "a"},

		{nil, "", "a wave:1; b; c wave:-1", "c? | b? | a"},
		{nil, "", "job1 argo:PostSync; job2 argo:PreSync wave:9; a; job3 argo:Sync", "job2? | !job2 a? job3? | !job3 job1? | !job1"},
		{nil, "", "a; job1 argo:SyncFail; b argo:Skip; job2 argo:PostDelete", "a"},
		{nil, "", "job1; job2 wave:1", "job1? | !job1 job2"},
		{argo, "", "a; job helm:pre-upgrade", "job? | !job a"},
		{argo, "", "a; job helm:pre-install argo:PostSync", "a? | job? | !job"},
		{argo, "a; b wave:1; c options:Prune=false; d options:PruneLast=true", "e", "e? -b | -a | -d"},
		{&api.Origin{Tool: api.ArgoCD}, "a", "b", "b"},

		{flux, "a; b flux:disabled", "c wave:1; job helm:test", "c job -a"},
	} {
		change := Change{Objects: objects(c.origin, c.objects), Base: objects(c.origin, c.base), InCluster: notInCluster}
		if got := spell(change.Waves()); got != c.want {
			t.Errorf("from %q to %q:\ngot  %s\nwant %s", c.base, c.objects, got, c.want)
		}
	}
}

func TestReleasesKeepTheirStages(t *testing.T) {
	change := Change{InCluster: notInCluster, Objects: slices.Concat(
		objects(&api.Origin{Tool: api.Flux, Name: "apps", Stage: 1}, "app"),
		objects(&api.Origin{Tool: api.Helm, Name: "db"}, "db; job helm:post-install"),
		objects(nil, "plain"),
	)}
	if got, want := spell(change.Waves()), "plain | db | job? | !job app"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDeliveredLeavesOutWhatIsGone(t *testing.T) {
	change := Change{InCluster: notInCluster, Objects: objects(nil, "job1 argo:PreSync; a argo:PreSync; b argo:PreSync delete:hook-succeeded; job2; c wave:1")}
	left, completed := Delivered(change.Waves())
	if got, want := spell([]Wave{{Objects: left, Finish: completed}}), "!job2 a job2 c"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
