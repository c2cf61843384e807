package cluster

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
)

// The kinds that a pod needs in order to start, and that do not bear on where it goes.
var (
	ConfigMaps      = schema.GroupKind{Kind: "ConfigMap"}
	Secrets         = schema.GroupKind{Kind: "Secret"}
	ServiceAccounts = schema.GroupKind{Kind: "ServiceAccount"}
)

// Dependencies lists the ServiceAccount, ConfigMaps and Secrets that a pod cannot start without.
func Dependencies(namespace string, spec *corev1.PodSpec) (keys []api.Key) {
	need := func(kind schema.GroupKind, name string, optional *bool) {
		if key := KeyOf(kind, namespace, name); name != "" && !ptr.Deref(optional, false) && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	if spec.ServiceAccountName != "default" {
		need(ServiceAccounts, spec.ServiceAccountName, nil)
	}
	containers := spec.Containers
	if len(spec.InitContainers) > 0 {
		containers = slices.Concat(spec.InitContainers, containers)
	}
	for _, volume := range spec.Volumes {
		// The kubelet sets up only the volumes that some container mounts.
		if !slices.ContainsFunc(containers, func(c corev1.Container) bool {
			return slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume.Name })
		}) {
			continue
		}
		if source := volume.ConfigMap; source != nil {
			need(ConfigMaps, source.Name, source.Optional)
		}
		if source := volume.Secret; source != nil {
			need(Secrets, source.SecretName, source.Optional)
		}
		for _, projection := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
			if source := projection.ConfigMap; source != nil {
				need(ConfigMaps, source.Name, source.Optional)
			}
			if source := projection.Secret; source != nil {
				need(Secrets, source.Name, source.Optional)
			}
		}
	}
	for _, c := range containers {
		for _, from := range c.EnvFrom {
			if source := from.ConfigMapRef; source != nil {
				need(ConfigMaps, source.Name, source.Optional)
			}
			if source := from.SecretRef; source != nil {
				need(Secrets, source.Name, source.Optional)
			}
		}
		for _, env := range c.Env {
			from := ptr.Deref(env.ValueFrom, corev1.EnvVarSource{})
			if source := from.ConfigMapKeyRef; source != nil {
				need(ConfigMaps, source.Name, source.Optional)
			}
			if source := from.SecretKeyRef; source != nil {
				need(Secrets, source.Name, source.Optional)
			}
		}
	}
	return keys
}
