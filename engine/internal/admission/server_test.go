package admission

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	apimachineryversion "k8s.io/apimachinery/pkg/version"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/kinds"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
	"github.com/schedtest/sched-test/engine/internal/testing/apiservertest"
)

func dryRun(server *apiservertest.Server, o *api.Object) ([]byte, string) {
	return server.Send(http.MethodPost, apiservertest.Collection(o)+"?dryRun=All", o.Raw)
}

// TestServerOfAnyVersionAgrees compares what is refused, dropped and served with the server's own version.
func TestServerOfAnyVersionAgrees(t *testing.T) {
	server := apiservertest.Start(t, "v1.")
	var info apimachineryversion.Info
	get(t, server, "/version", &info)
	version, err := kubeversion.Parse(info.GitVersion)
	if err != nil {
		t.Skip(err)
	}
	agree := func(text string) (ours, theirs string) {
		stored, refusal := dryRun(server, read(t, text))
		prepared, _, errs := onVersion(t, text, version)
		if (refusal == "") != (len(errs) == 0) {
			t.Errorf("%s\nwe say %q\n%s says %q", text, errs, version, refusal)
		}
		if refusal != "" {
			return "", ""
		}
		return toJSON(t, prepared.Typed), string(stored)
	}
	for _, c := range slices.Concat(validationCases, deviceCases) {
		// No server knows our annotation. 1.33 stores a StatefulSet with an invalid claim, and then makes no pod.
		if !strings.Contains(c.object, "sched-test/") && (version.String() != "1.33" || c.refusal != "requests[storage]: Required value") {
			agree(c.object)
		}
	}
	for _, c := range gatedFields {
		ours, theirs := agree(c.object)
		// The record of managed fields has "f:" before each name.
		if key := `"` + c.field + `":`; strings.Contains(ours, key) != strings.Contains(theirs, key) {
			t.Errorf("%s on %s:\nwe keep  %s\nit keeps %s", c.field, version, ours, theirs)
		}
	}
	for _, kind := range kinds.All() {
		for _, name := range kind.Versions {
			path := "/apis/" + kind.APIVersion(name)
			if kind.Group == "" {
				path = "/api/v1"
			}
			var list metav1.APIResourceList
			get(t, server, path, &list)
			served := slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Kind == kind.Name })
			if served != (kinds.Stable(name) && version.Serves(schema.GroupVersionKind{Group: kind.Group, Version: name, Kind: kind.Name})) {
				t.Errorf("%s serves %s %s: %t", version, path, kind.Name, served)
			}
		}
	}
}

// get leaves the answer empty if the server has none.
func get[T any](t *testing.T, server *apiservertest.Server, path string, answer *T) {
	if text, refusal := server.Send(http.MethodGet, path, nil); refusal == "" {
		if err := json.Unmarshal(text, answer); err != nil {
			t.Fatal(err)
		}
	}
}

func TestServerAgrees(t *testing.T) {
	server := apiservertest.Start(t, "v1.37")
	for _, text := range []string{workload("Deployment", "", richPod), workload("StatefulSet", "", richPod), job("", richPod)} {
		written := read(t, text)
		stored, refusal := dryRun(server, written)
		if refusal != "" {
			t.Fatal(refusal)
		}
		ours, theirs := PodTemplate(mustPrepare(t, written).Typed), PodTemplate(read(t, string(stored)).Typed)
		if TemplateDigest(ours) != TemplateDigest(theirs) {
			t.Errorf("the defaults differ:\n%s\n%s", toJSON(t, ours), toJSON(t, theirs))
		}
	}
	for i, c := range admissionCases {
		namespace := fmt.Sprint("case-", i)
		server.Create(read(t, object("v1", "Namespace", namespace, "")))
		var created []string
		for _, text := range c.objects {
			created = append(created, install(t, server, readAll(t, text, manifest.Options{Namespace: namespace})[0]))
		}
		ours, theirs := outcome(t, stateWith(t, c.objects...), c.pod), ""
		// The server's plugins see objects through caches.
		for try := 0; try < 50 && ours != theirs; try++ {
			time.Sleep(50 * time.Millisecond)
			theirs = serverOutcome(t, server, readAll(t, pod(c.pod), manifest.Options{Namespace: namespace})[0])
		}
		if ours != theirs {
			t.Errorf("%s:\nwe say  %s\nit says %s", c.name, ours, theirs)
		}
		for _, path := range created {
			server.Send(http.MethodDelete, path, nil)
		}
	}
}

// install creates an object and gives its path. A quota gets the status that its controller would write.
func install(t *testing.T, server *apiservertest.Server, o *api.Object) string {
	server.Create(o)
	path := apiservertest.Collection(o) + "/" + o.Name
	if quota, isQuota := o.Typed.(*corev1.ResourceQuota); isQuota {
		status := corev1.ResourceQuotaStatus{Hard: quota.Spec.Hard, Used: corev1.ResourceList{}}
		for name := range status.Hard {
			status.Used[name] = status.Used[name].DeepCopy()
		}
		if _, refusal := server.Send(http.MethodPatch, path+"/status", []byte(`{"status":`+toJSON(t, status)+"}")); refusal != "" {
			t.Fatal(refusal)
		}
	}
	return path
}

func serverOutcome(t *testing.T, server *apiservertest.Server, o *api.Object) string {
	stored, refusal := dryRun(server, o)
	if refusal != "" {
		return refusal
	}
	var admitted corev1.Pod
	if err := json.Unmarshal(stored, &admitted); err != nil {
		t.Fatal(err)
	}
	admitted.Spec.EnableServiceLinks = nil
	return toJSON(t, admitted.Spec)
}
