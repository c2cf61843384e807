package admission

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
	"github.com/schedtest/sched-test/engine/internal/testing/apiservertest"
)

func dryRun(server *apiservertest.Server, o *api.Object) ([]byte, string) {
	return server.Send(http.MethodPost, apiservertest.Collection(o)+"?dryRun=All", o.Raw)
}

func TestServerAgrees(t *testing.T) {
	server := apiservertest.Start(t, "v1.37")
	for _, c := range validationCases {
		if _, refusal := dryRun(server, read(t, c.object)); (refusal == "") != (c.refusal == "") {
			t.Errorf("%s\nwe say %q\nit says %q", c.object, c.refusal, refusal)
		}
	}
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
