package admission

import (
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

func wantRefusal(t *testing.T, name, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("%s\nwant %q, got %q", name, want, got)
	}
}

// fromSnapshot has a timestamp and no UID, as the objects of a snapshot have.
func fromSnapshot(t *testing.T, text string) *api.Object {
	t.Helper()
	text = strings.Replace(text, "metadata: {", `metadata: {creationTimestamp: "2026-01-01T00:00:00Z", `, 1)
	return mustPrepare(t, readAll(t, text, manifest.Options{Live: true})[0])
}

func TestAdmitUpdate(t *testing.T) {
	hook := func(text string) string {
		return strings.Replace(text, "name: once", "name: once, annotations: {helm.sh/hook: pre-upgrade}", 1)
	}
	deployment := workload("Deployment", "", "")
	for _, c := range []struct{ old, updated, refusal string }{
		{deployment, workload("Deployment", "replicas: 2", "nodeName: n1"), ""},
		{deployment, strings.ReplaceAll(deployment, "app: web", "app: api"), "spec.selector: Invalid value: field is immutable"},
		{rollout(""), strings.ReplaceAll(rollout(""), "app: web", "app: api"), ""},
		{workload("StatefulSet", "", ""), workload("StatefulSet", "podManagementPolicy: Parallel", ""), "spec.podManagementPolicy"},
		{job("", ""), job("parallelism: 2", ""), ""},
		{job("", ""), job("", "nodeName: n1"), "spec.template"},
		{hook(job("", "")), hook(job("", "nodeName: n1")), ""},
		{pod(""), pod("containers: [{name: main, image: newer}]"), ""},
		{pod(""), pod(resources("requests: {cpu: 1}")), "spec.containers: Forbidden"},
		{pod(""), pod(`containers: [{name: main, image: "app:2"}]`), ""},
		{pod(""), pod(container("args: [x]")), "spec: Forbidden"},
		{service(""), service("clusterIP: None"), "spec.clusterIP"},
		{service("clusterIP: None"), service(""), ""},
		{claimTemplate("labels: {chart: v1}"), claimTemplate("labels: {chart: v2}"), "spec.volumeClaimTemplates"},
		{deviceClaimTemplate("", oneGPU), deviceClaimTemplate("", oneGPU+", "+sharing), "field is immutable"},
		{pod("schedulingGates: [{name: wait}]"), pod("nodeSelector: {a: b}"), ""},
		{priority("p", "value: 1"), priority("p", "value: 2"), "may not be changed"},
	} {
		wantRefusal(t, c.updated, AdmitUpdate(cluster.New(), prepare(t, c.old), prepare(t, c.updated)).String(), c.refusal)
	}
}

func service(spec string) string { return object("v1", "Service", "web", "spec: {"+spec+"}") }

func claimTemplate(meta string) string {
	return workload("StatefulSet", "volumeClaimTemplates: [{metadata: {name: data, "+meta+"}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]", "")
}

func TestWhatASnapshotDropsIsNoChange(t *testing.T) {
	for _, c := range []struct{ old, updated, refusal string }{
		{service(""), service("clusterIP: None"), ""},
		{storageClass("std", ""), storageClass("std", "parameters: {type: gp3}"), ""},
		{storageClass("std", ""), storageClass("std", "reclaimPolicy: Retain"), "reclaimPolicy"},
		{claimTemplate(""), claimTemplate("annotations: {backup: daily}"), ""},
		{claimTemplate(""), claimTemplate("labels: {chart: v2}"), "spec.volumeClaimTemplates"},
		{deviceClaim(oneGPU), deviceClaim(oneGPU + ", " + sharing), ""},
		{deviceClaimTemplate("", oneGPU), deviceClaimTemplate("annotations: {team: a}", oneGPU+", "+sharing), ""},
		{deviceClaimTemplate("", oneGPU), deviceClaimTemplate("", gpuRequest("count: 2")), "field is immutable"},
		{job("suspend: true", ""), job("suspend: true", container("args: [x]")), ""},
		{pod(""), pod(container("args: [x]")), ""},
	} {
		wantRefusal(t, c.updated, AdmitUpdate(cluster.New(), fromSnapshot(t, c.old), prepare(t, c.updated)).String(), c.refusal)
	}
}

func TestResizingAClaim(t *testing.T) {
	sized := func(size, fields string) string {
		return claim("data", "storageClassName: std, resources: {requests: {storage: "+size+"}}, "+fields)
	}
	const bound = "volumeName: v"
	expanding, fixed := prepare(t, storageClass("std", "allowVolumeExpansion: true")), prepare(t, storageClass("std", ""))
	for name, c := range map[string]struct {
		objects               []*api.Object
		fields, size, refusal string
	}{
		"grows":                          {[]*api.Object{expanding}, bound, "20Gi", ""},
		"shrinks":                        {[]*api.Object{expanding}, bound, "5Gi", "can not be less than"},
		"is respelt":                     {[]*api.Object{fixed}, bound, "10240Mi", ""},
		"class forbids it":               {[]*api.Object{fixed}, bound, "20Gi", "must support resize"},
		"is not bound":                   {[]*api.Object{expanding}, "", "20Gi", "Only bound"},
		"class is not shown":             {nil, bound, "20Gi", ""},
		"a snapshot does not say":        {[]*api.Object{fromSnapshot(t, storageClass("std", ""))}, bound, "20Gi", ""},
		"a snapshot says no":             {[]*api.Object{fromSnapshot(t, storageClass("std", "allowVolumeExpansion: false"))}, bound, "20Gi", "must support resize"},
		"growth passes the quota":        {[]*api.Object{expanding, prepare(t, quota("hard: {requests.storage: 15Gi}"))}, bound, "20Gi", "exceeded quota"},
		"only the growth counts as used": {[]*api.Object{expanding, prepare(t, quota("hard: {requests.storage: 20Gi}"))}, bound, "20Gi", ""},
	} {
		st := stateWith(t, sized("10Gi", c.fields))
		for _, o := range c.objects {
			st.PutObject(o)
		}
		wantRefusal(t, name, AdmitUpdate(st, st.Objects(cluster.Claims)[0], prepare(t, sized(c.size, c.fields))).String(), c.refusal)
	}
}
