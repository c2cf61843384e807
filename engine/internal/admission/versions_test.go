package admission

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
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
