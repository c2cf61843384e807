package snapshot

import (
	"maps"
	"testing"
)

func TestAnnotationsThatTheSimulationReadsAreKept(t *testing.T) {
	read := map[string]string{
		"cluster-autoscaler.kubernetes.io/daemonset-pod":               "true",
		"cluster-autoscaler.kubernetes.io/pod-scale-up-delay":          "10m",
		"cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes": "cache",
		"linkerd.io/inject":                           "enabled",
		"openshift.io/node-selector":                  "tier=web",
		"scaledobject.keda.sh/transfer-hpa-ownership": "true",
		"scheduling.k8s.io/group-name":                "training",
		"sidecar.istio.io/inject":                     "false",
		"validations.keda.sh/hpa-ownership":           "false",
	}
	all := maps.Clone(read)
	all["sidecar.istio.io/status"], all["example.com/token"] = "{}", "secret"
	if kept := keptAnnotations(all); !maps.Equal(kept, read) {
		t.Errorf("kept %v, want %v", kept, read)
	}
}
