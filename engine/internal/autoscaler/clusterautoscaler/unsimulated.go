package clusterautoscaler

import (
	"path"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Unsimulated implements autoscaler.Loop.
func (*Loop) Unsimulated(_ *cluster.State, o *api.Object) []string {
	if o.GroupKind() == (schema.GroupKind{Kind: "ConfigMap"}) && o.Name == "cluster-autoscaler-priority-expander" {
		return []string{"the priority expander is not simulated: the pool that wastes least grows"}
	}
	if d, ok := o.Typed.(*appsv1.Deployment); ok && slices.ContainsFunc(d.Spec.Template.Spec.Containers, isClusterAutoscaler) {
		return []string{"the cluster autoscaler's flags are not simulated: only pools with `autoscale` change size, by its defaults"}
	}
	return nil
}

func isClusterAutoscaler(c corev1.Container) bool {
	image, _, _ := strings.Cut(path.Base(c.Image), "@")
	image, _, _ = strings.Cut(image, ":")
	return image == "cluster-autoscaler"
}
