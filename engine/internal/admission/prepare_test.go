package admission

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// richPod leaves out every field of a pod that the server fills in.
const richPod = `serviceAccount: robot, initContainers: [{name: init, image: "registry.example:5000/init"}],
  containers: [
    {name: main, image: "app:1", ports: [{containerPort: 80}], resources: {limits: {cpu: 0.5, memory: 1024Mi}},
      env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}],
      livenessProbe: {httpGet: {port: 80}}, readinessProbe: {grpc: {port: 81}}, lifecycle: {preStop: {httpGet: {port: 80}}}},
    {name: pinned, image: "app@sha256:0000000000000000000000000000000000000000000000000000000000000000"}, {name: latest, image: "app:latest"}],
  volumes: [{name: a}, {name: b, secret: {secretName: s}}, {name: c, configMap: {name: c}}, {name: d, hostPath: {path: /d}},
    {name: e, downwardAPI: {items: [{path: p, fieldRef: {fieldPath: metadata.name}}]}}, {name: f, image: {reference: data}},
    {name: g, projected: {sources: [{serviceAccountToken: {path: t}}]}},
    {name: h, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]`

func rollout(strategy string) string {
	return strings.Replace(workload("Rollout", "strategy: {"+strategy+"}", ""), "apps/v1", "argoproj.io/v1alpha1", 1)
}

func TestPrepare(t *testing.T) {
	cloneSet := strings.Replace(workload("CloneSet", "replicas: 3, updateStrategy: {type: InPlaceOnly, maxUnavailable: 2}", ""), "apps/v1", "apps.kruise.io/v1alpha1", 1)
	customKinds := map[schema.GroupKind]string{{Group: "apps.kruise.io", Kind: "CloneSet"}: "Deployment"}
	for _, c := range []struct{ object, want string }{
		{workload("Deployment", "", ""), `"rollingUpdate":{"maxUnavailable":"25%","maxSurge":"25%"}`},
		{workload("Deployment", "", ""), `"spec":{"selector"`}, // no replicas
		{workload("Deployment", "", resources("limits: {cpu: 1}")), `"resources":{"limits":{"cpu":"1"}}`},
		{workload("DaemonSet", "", ""), `"rollingUpdate":{"maxUnavailable":1,"maxSurge":0}`},
		{workload("StatefulSet", "", ""), `"rollingUpdate":{"partition":0,"maxUnavailable":1}`},
		{job("", ""), `"parallelism":1,"completions":1`},
		{job("parallelism: 3", ""), `"parallelism":3,"backoffLimit"`},
		{object("v1", "Node", "n1", "status: {capacity: {cpu: 4}}"), `"allocatable":{"cpu":"4"}`},
		{object("v1", "Namespace", "shop", ""), `"kubernetes.io/metadata.name":"shop"`},
		{object("v1", "ReplicationController", "rc", "spec: {template: {metadata: {labels: {a: b}}, spec: "+podSpec("")+"}}"), `"selector":{"matchLabels":{"a":"b"}}`},
		{hpa("maxReplicas: 3"), `"averageUtilization":80`},
		{strings.Replace(hpa("maxReplicas: 3, targetCPUUtilizationPercentage: 50"), "/v2", "/v1", 1), `"target":{"type":"Utilization","averageUtilization":50}`},
		{rollout("canary: {maxSurge: 1, steps: [{setWeight: 20}]}"), `"rollingUpdate":{"maxUnavailable":"25%","maxSurge":1}`},
		{rollout("blueGreen: {activeService: web}"), `"rollingUpdate":{"maxUnavailable":0,"maxSurge":"100%"}`},
		{object("argoproj.io/v1alpha1", "Rollout", "web", "spec: {replicas: 2, workloadRef: {name: api}}"), `"replicas":2`},
		{cloneSet, `"rollingUpdate":{"maxUnavailable":2,"maxSurge":"25%"}`},
	} {
		o := read(t, c.object)
		before := toJSON(t, o.Typed)
		prepared, errs := Prepare(o, customKinds)
		if got := toJSON(t, prepared.Typed); len(errs) > 0 || !strings.Contains(got, c.want) {
			t.Errorf("want %s in %s\n%s", c.want, got, errs)
		}
		if prepared.Key != o.Key || toJSON(t, o.Typed) != before {
			t.Errorf("Prepare changed %s", c.object)
		}
	}
}

func TestFaultsOfCustomWorkloads(t *testing.T) {
	for text, want := range map[string]string{
		object("argoproj.io/v1alpha1", "Rollout", "web", "spec: {}"):                    "it has no spec.template",
		strings.Replace(rollout(""), "containers:", "nodeAffinity: {}, containers:", 1): "nodeAffinity",
		rollout("canary: {maxSurge: true}"):                                             "spec.strategy.canary.maxSurge: cannot be true",
		rollout("canary: {maxSurge: 0, maxUnavailable: 0}"):                             "may not be 0",
	} {
		if _, errs := Prepare(read(t, text), nil); !strings.Contains(errs.String(), want) {
			t.Errorf("want %q, got %q", want, errs)
		}
	}
}

func templateOf(t *testing.T, podFields string) *corev1.PodTemplateSpec {
	return PodTemplate(prepare(t, workload("Deployment", "", podFields)).Typed)
}

func TestTemplateDigest(t *testing.T) {
	original := templateOf(t, container("args: [one], resources: {requests: {memory: 1Gi}}"))
	digest := TemplateDigest(original)
	// Snapshots hold such digests: if this one changes, every workload in them seems to roll.
	if want := uint64(0x699682611e58a09b); digest != want {
		t.Errorf("got %#x, want %#x", digest, want)
	}
	respelt := templateOf(t, "dnsPolicy: ClusterFirst, "+container("args: [one], resources: {requests: {memory: 1073741824}}"))
	respelt.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = "abc"
	stripped := templateOf(t, resources("requests: {memory: 1Gi}"))
	if TemplateDigest(stripped) == digest {
		t.Error("arguments do not count")
	}
	Seal(stripped, original)
	if TemplateDigest(respelt) != digest || TemplateDigest(stripped) != digest {
		t.Error("the same template has another digest")
	}
	stripped.Spec.Containers[0].Args = []string{"two"}
	if TemplateDigest(stripped) == digest {
		t.Error("a sealed template that was changed still stands for the original")
	}
}

func TestSameTemplateAgreesWithTheDigest(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*corev1.PodTemplateSpec)
		want   bool
	}{
		"nothing":         {func(*corev1.PodTemplateSpec) {}, true},
		"generated label": {func(p *corev1.PodTemplateSpec) { p.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = "abc" }, true},
		"empty label":     {func(p *corev1.PodTemplateSpec) { p.Labels["more"] = "" }, false},
		"label's value":   {func(p *corev1.PodTemplateSpec) { p.Labels["app"] += "2" }, false},
		"annotation":      {func(p *corev1.PodTemplateSpec) { p.Annotations = map[string]string{RestartedAt: "noon"} }, false},
		"image":           {func(p *corev1.PodTemplateSpec) { p.Spec.Containers[0].Image += "2" }, false},
	} {
		a, b := templateOf(t, ""), templateOf(t, "").DeepCopy()
		test.change(b)
		if got := [3]bool{SameTemplate(a, b), SameTemplate(b, a), TemplateDigest(a) == TemplateDigest(b)}; got != [3]bool{test.want, test.want, test.want} {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestApplyKeepsARestartAndABinding(t *testing.T) {
	written := prepare(t, workload("Deployment", "", ""))
	live := prepare(t, workload("Deployment", "", ""))
	PodTemplate(live.Typed).Annotations = map[string]string{RestartedAt: "noon"}
	if TemplateDigest(PodTemplate(Merge(live, written).Typed)) != TemplateDigest(PodTemplate(live.Typed)) || PodTemplate(written.Typed).Annotations != nil {
		t.Error("an unchanged manifest rolls after a restart, or was itself changed")
	}
	const size = "resources: {requests: {storage: 1Gi}}"
	merged := Merge(prepare(t, claim("c", "volumeName: v, storageClassName: fast, "+size)), prepare(t, claim("c", size)))
	if spec := merged.Typed.(*corev1.PersistentVolumeClaim).Spec; spec.VolumeName != "v" || *spec.StorageClassName != "fast" {
		t.Errorf("the claim lost its volume: %v", spec)
	}
}
