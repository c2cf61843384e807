package scenario

import (
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestTwinIsWhatNodeMakes(t *testing.T) {
	for name, g := range map[string]*NodeGroup{
		"plain":            {},
		"zones and taints": {Zones: []string{"a", "b"}, Taints: []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}},
		"written hostname": {Labels: map[string]string{corev1.LabelHostname: "shared"}},
	} {
		first := g.Node("pool-1", 1, nil)
		if twin, want := g.Twin(first, "pool-3"), g.Node("pool-3", 3, nil); !reflect.DeepEqual(twin, want) {
			t.Errorf("%s: the twin is\n%v\nwant\n%v", name, twin, want)
		}
		if !reflect.DeepEqual(first, g.Node("pool-1", 1, nil)) {
			t.Errorf("%s: making a twin changed the first node to %v", name, first)
		}
	}
}
