package admission

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

func TestAdmissionFollowsTheVersion(t *testing.T) {
	for _, version := range kubeversion.All() {
		st := cluster.New()
		st.Kubernetes = version
		admit := func(fields string) (*corev1.Pod, error) {
			return AdmitPod(st, prepare(t, pod(fields)).Typed.(*corev1.Pod), nil)
		}
		spread, _ := admit("topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [track]}]")
		if merged := len(spread.Spec.TopologySpreadConstraints[0].LabelSelector.MatchExpressions) > 0; merged != (version.String() >= "1.34") {
			t.Errorf("%s: matchLabelKeys merged: %t", version, merged)
		}
		sized, _ := admit("resources: {requests: {memory: 1Gi}}, " + resources("requests: {cpu: 1}"))
		if filled := has(sized.Spec.Resources.Requests, corev1.ResourceCPU); filled != (version.String() >= "1.37") {
			t.Errorf("%s: the pod-level cpu request filled in with no limit: %t", version, filled)
		}
		resized := AdmitUpdate(st, prepare(t, job("suspend: true", "")), prepare(t, job("suspend: true", resources("requests: {cpu: 1}"))))
		if allowed := len(resized) == 0; allowed != (version.String() >= "1.36") {
			t.Errorf("%s: a suspended Job may be resized: %t", version, allowed)
		}
		st.PutObject(prepare(t, enforcing("enforce: baseline")))
		if _, err := admit(container("readinessProbe: {tcpSocket: {host: example.com, port: 80}}")); (err != nil) != (version.String() >= "1.34") {
			t.Errorf("%s: Pod Security says of a probe's host: %v", version, err)
		}
	}
}

func onVersion(t *testing.T, text string, version kubeversion.Version) (prepared *api.Object, warnings, errs diag.List) {
	t.Helper()
	return PrepareFor(version, read(t, text), nil)
}

const alpha = "1.99"

// gatedFields each have one field that is dropped before some version. With refused, what is left is invalid.
var gatedFields = []struct {
	object, field, keptFrom string
	// alsoKept is an earlier version that keeps it, and forbidden one that refuses it outright.
	alsoKept, forbidden string
	refused             bool
}{
	{object: pod("resourceClaims: [{name: gpu, resourceClaimName: gpu}]"), field: "resourceClaims", keptFrom: "1.34"},
	{object: pod("resources: {limits: {cpu: 1}}"), field: "limits", keptFrom: "1.34"},
	{object: claim("data", "resources: {requests: {storage: 1Gi}}, volumeAttributesClassName: fast"), field: "volumeAttributesClassName", keptFrom: "1.34"},
	{object: workload("Deployment", "", "hostnameOverride: web"), field: "hostnameOverride", keptFrom: "1.35"},
	{object: pod("volumes: [{name: v, image: {reference: model}}], " + container("volumeMounts: [{name: v, mountPath: /a}]")), field: "reference", keptFrom: "1.35"},
	{object: pod(container("restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]")), field: "restartPolicyRules", keptFrom: "1.35", forbidden: "1.33"},
	{object: pod("volumes: [{name: v, emptyDir: {}}], " + container("env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: env, key: A}}}]")), field: "fileKeyRef", keptFrom: "1.35", refused: true},
	{object: hpa("maxReplicas: 2, behavior: {scaleUp: {tolerance: 50m}}"), field: "tolerance", keptFrom: "1.35"},
	{object: object("storage.k8s.io/v1", "CSIDriver", "csi.example.com", "spec: {nodeAllocatableUpdatePeriodSeconds: 60}"), field: "nodeAllocatableUpdatePeriodSeconds", keptFrom: "1.35"},
	{object: object("resource.k8s.io/v1", "DeviceClass", "gpu", "spec: {extendedResourceName: example.com/gpu}"), field: "extendedResourceName", keptFrom: "1.36"},
	{object: deviceClaim(gpuRequest("tolerations: [{operator: Exists}]")), field: "tolerations", keptFrom: "1.36", alsoKept: "1.34"},
	{object: deviceClaimTemplate("", gpuRequest("capacity: {requests: {memory: 1Gi}}")), field: "capacity", keptFrom: "1.36"},
	{object: deviceClaim(oneGPU + ", constraints: [{distinctAttribute: example.com/numa}]"), field: "distinctAttribute", keptFrom: "1.36", alsoKept: "1.34", refused: true},
	{object: deviceSlice("taints: [{key: worn, effect: NoSchedule}]"), field: "taints", keptFrom: "1.36"},
	{object: workload("StatefulSet", "updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 2}}", ""), field: "maxUnavailable", keptFrom: "1.37"},
	{object: pod("volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {name: roots, path: ca}}]}}]"), field: "clusterTrustBundle", keptFrom: "1.37"},
	{object: pod("os: {name: linux}, " + container("lifecycle: {stopSignal: SIGUSR1}")), field: "stopSignal", keptFrom: alpha},
	{object: job("", "volumes: [{name: v, emptyDir: {mode: 448}}]"), field: "mode", keptFrom: alpha},
	{object: claim("data", "resources: {requests: {storage: 1Gi}}, dataSourceRef: {kind: PersistentVolumeClaim, name: a, namespace: other}"), field: "dataSourceRef", keptFrom: alpha},
}

func TestGatedFieldsAreDroppedWithAWarning(t *testing.T) {
	for _, version := range kubeversion.All() {
		for _, c := range gatedFields {
			if version.String() == "1.33" && strings.Contains(c.object, "resource.k8s.io") {
				continue
			}
			prepared, warnings, errs := onVersion(t, c.object, version)
			dropped := version.String() < c.keptFrom && version.String() != c.alsoKept
			if kept := strings.Contains(toJSON(t, prepared.Typed), `"`+c.field+`":`); kept == dropped || (len(warnings) > 0) != dropped {
				t.Errorf("%s on %s: kept %t, with the warnings %q", c.field, version, kept, warnings)
			}
			want := ""
			if dropped && c.refused {
				want = c.field + ", which is kept from " + c.keptFrom
			} else if version.String() == c.forbidden {
				want = "Forbidden"
			}
			wantRefusal(t, c.field+" on "+version.String(), errs.String(), want)
		}
	}
}

func TestADroppedFieldIsNotValidated(t *testing.T) {
	set := workload("StatefulSet", "updateStrategy: {rollingUpdate: {maxUnavailable: 0}}", "")
	for _, version := range kubeversion.All() {
		if _, _, errs := onVersion(t, set, version); (len(errs) > 0) != (version.String() >= "1.37") {
			t.Errorf("%s: got %q", version, errs)
		}
	}
}

func TestAPIsThatAreNotServed(t *testing.T) {
	for _, c := range []struct{ version, apiVersion, kind, refusal string }{
		{"1.37", "networking.k8s.io/v1", "Ingress", ""},
		{"1.37", "networking.k8s.io/v1beta1", "Ingress", "is not served by Kubernetes 1.37; use networking.k8s.io/v1"},
		{"1.33", "extensions/v1beta1", "Ingress", "is not served by Kubernetes 1.33"},
		{"1.35", "policy/v1beta1", "PodSecurityPolicy", "is not served by Kubernetes 1.35"},
		{"1.36", "networking.k8s.io/v1beta1", "ServiceCIDR", ""},
		{"1.37", "networking.k8s.io/v1beta1", "ServiceCIDR", "is not served"},
		{"1.35", "admissionregistration.k8s.io/v1", "MutatingAdmissionPolicy", "is not served"},
		{"1.33", "example.com/v1beta1", "Ingress", ""},
	} {
		version, _ := kubeversion.Parse(c.version)
		text := object(c.apiVersion, c.kind, "a", "spec: {}")
		_, _, errs := onVersion(t, text, version)
		wantRefusal(t, text, errs.String(), c.refusal)
		_, _, errs = PrepareFor(version, readAll(t, text, manifest.Options{Live: true})[0], nil)
		wantRefusal(t, "in a cluster's files: "+text, errs.String(), "")
	}
}

func TestWhatAWebhookAddsIsDroppedToo(t *testing.T) {
	st := cluster.New()
	st.Kubernetes = kubeversion.All()[0]
	webhook := func(p *corev1.Pod) (*corev1.Pod, error) {
		p.Spec.HostnameOverride = new("web")
		return p, nil
	}
	if admitted, err := AdmitPod(st, prepare(t, pod("")).Typed.(*corev1.Pod), webhook); err != nil || admitted.Spec.HostnameOverride != nil {
		t.Errorf("hostnameOverride was kept (%v)", err)
	}
	stored := fromSnapshot(t, pod("resources: {requests: {cpu: 1}}")).Typed.(*corev1.Pod)
	if admitted, err := AdmitPod(st, stored, webhook); err != nil || admitted.Spec.Resources == nil {
		t.Errorf("the resources that a server stored were dropped (%v)", err)
	}
	warnings := DroppedFrom(Mutation{Patch: []byte(`{"spec": {"hostnameOverride": "web"}}`)}, st.Kubernetes)
	wantRefusal(t, "the warning", warnings.String(), "drops spec.hostnameOverride")
}
