package admission

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// podSpec follows pkg/api/pod/util.go, dropDisabledFields. It keeps schedulingGroup, which the rule
// unsimulated reports.
func (d *dropper) podSpec(spec *corev1.PodSpec, path *fieldPath) {
	dropPointer(d, kubeversion.PodLevelResources, &spec.Resources, path.Child("resources"))
	dropList(d, kubeversion.DynamicResourceAllocation, &spec.ResourceClaims, path.Child("resourceClaims"))
	dropPointer(d, kubeversion.HostnameOverride, &spec.HostnameOverride, path.Child("hostnameOverride"))
	dropList(d, kubeversion.Alpha, &spec.EvictionResponders, path.Child("evictionResponders"))
	var imageVolumes []string
	for i := range spec.Volumes {
		v, at := &spec.Volumes[i], path.Child("volumes").Index(i)
		if d.volume(v, at); d.drops(kubeversion.ImageVolume, v.Image != nil, at.Child("image")) {
			imageVolumes = append(imageVolumes, v.Name)
		}
	}
	spec.Volumes = slices.DeleteFunc(spec.Volumes, func(v corev1.Volume) bool { return slices.Contains(imageVolumes, v.Name) })
	for i := range spec.InitContainers {
		d.container(&spec.InitContainers[i], true, imageVolumes, path.Child("initContainers").Index(i))
	}
	for i := range spec.Containers {
		d.container(&spec.Containers[i], false, imageVolumes, path.Child("containers").Index(i))
	}
}

func (d *dropper) container(c *corev1.Container, init bool, droppedVolumes []string, path *fieldPath) {
	for i := range c.VolumeMounts {
		dropList(d, kubeversion.Alpha, &c.VolumeMounts[i].BindMountOptions, path.Child("volumeMounts").Index(i).Child("bindMountOptions"))
	}
	c.VolumeMounts = slices.DeleteFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return slices.Contains(droppedVolumes, m.Name) })
	dropList(d, kubeversion.DynamicResourceAllocation, &c.Resources.Claims, path.Child("resources.claims"))
	dropList(d, kubeversion.ContainerRestartRules, &c.RestartPolicyRules, path.Child("restartPolicyRules"))
	if sidecar := init && ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways; !sidecar && c.RestartPolicy != nil {
		if d.version.Has(kubeversion.RestartPolicyOnlyOnSidecars) {
			detail := "may only be Always, on an init container, before Kubernetes " + kubeversion.ContainerRestartRules.Since().String()
			d.errs = append(d.errs, field.Forbidden(path.Child("restartPolicy").field(), detail))
		}
		dropPointer(d, kubeversion.ContainerRestartRules, &c.RestartPolicy, path.Child("restartPolicy"))
	}
	for i := range c.Env {
		if from := c.Env[i].ValueFrom; from != nil {
			dropPointer(d, kubeversion.EnvFiles, &from.FileKeyRef, path.Child("env").Index(i).Child("valueFrom.fileKeyRef"))
		}
	}
	d.probe(c.StartupProbe, path.Child("startupProbe"))
	d.probe(c.ReadinessProbe, path.Child("readinessProbe"))
	d.probe(c.LivenessProbe, path.Child("livenessProbe"))
	d.lifecycle(c, path.Child("lifecycle"))
}

func (d *dropper) probe(probe *corev1.Probe, path *fieldPath) {
	if probe == nil {
		return
	}
	d.httpGet(probe.HTTPGet, path)
	if probe.GRPC != nil {
		dropPointer(d, kubeversion.Alpha, &probe.GRPC.Mode, path.Child("grpc.mode"))
	}
}

func (d *dropper) lifecycle(c *corev1.Container, path *fieldPath) {
	hooks := c.Lifecycle
	if hooks == nil {
		return
	}
	if hooks.PostStart != nil {
		d.httpGet(hooks.PostStart.HTTPGet, path.Child("postStart"))
	}
	if hooks.PreStop != nil {
		d.httpGet(hooks.PreStop.HTTPGet, path.Child("preStop"))
	}
	if d.drops(kubeversion.Alpha, hooks.StopSignal != nil, path.Child("stopSignal")) {
		if hooks.StopSignal = nil; *hooks == (corev1.Lifecycle{}) {
			c.Lifecycle = nil
		}
	}
}

func (d *dropper) httpGet(action *corev1.HTTPGetAction, handler *fieldPath) {
	if action != nil {
		dropPointer(d, kubeversion.Alpha, &action.Protocol, handler.Child("httpGet.protocol"))
	}
}

func (d *dropper) volume(v *corev1.Volume, path *fieldPath) {
	switch {
	case v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil:
		d.claimSpec(&v.Ephemeral.VolumeClaimTemplate.Spec, path.Child("ephemeral.volumeClaimTemplate.spec"))
	case v.EmptyDir != nil:
		dropPointer(d, kubeversion.Alpha, &v.EmptyDir.Mode, path.Child("emptyDir.mode"))
	case v.Secret != nil:
		d.fileOwners(&v.Secret.DefaultUser, v.Secret.Items, nil, path.Child("secret"))
	case v.ConfigMap != nil:
		d.fileOwners(&v.ConfigMap.DefaultUser, v.ConfigMap.Items, nil, path.Child("configMap"))
	case v.DownwardAPI != nil:
		d.fileOwners(&v.DownwardAPI.DefaultUser, nil, v.DownwardAPI.Items, path.Child("downwardAPI"))
	case v.Projected != nil:
		d.fileOwners(&v.Projected.DefaultUser, nil, nil, path.Child("projected"))
		for i := range v.Projected.Sources {
			d.projection(&v.Projected.Sources[i], path.Child("projected.sources").Index(i))
		}
	}
}

func (d *dropper) projection(p *corev1.VolumeProjection, path *fieldPath) {
	dropPointer(d, kubeversion.ClusterTrustBundleProjection, &p.ClusterTrustBundle, path.Child("clusterTrustBundle"))
	dropPointer(d, kubeversion.PodCertificateRequest, &p.PodCertificate, path.Child("podCertificate"))
	switch {
	case p.Secret != nil:
		d.fileOwners(nil, p.Secret.Items, nil, path.Child("secret"))
	case p.ConfigMap != nil:
		d.fileOwners(nil, p.ConfigMap.Items, nil, path.Child("configMap"))
	case p.DownwardAPI != nil:
		d.fileOwners(nil, nil, p.DownwardAPI.Items, path.Child("downwardAPI"))
	case p.ServiceAccountToken != nil:
		dropPointer(d, kubeversion.Alpha, &p.ServiceAccountToken.User, path.Child("serviceAccountToken.user"))
	case p.ClusterTrustBundle != nil:
		dropPointer(d, kubeversion.Alpha, &p.ClusterTrustBundle.User, path.Child("clusterTrustBundle.user"))
	case p.PodCertificate != nil:
		dropPointer(d, kubeversion.Alpha, &p.PodCertificate.User, path.Child("podCertificate.user"))
	}
}

// fileOwners takes nil for what a volume does not have.
func (d *dropper) fileOwners(defaultUser **int64, keys []corev1.KeyToPath, files []corev1.DownwardAPIVolumeFile, path *fieldPath) {
	if defaultUser != nil {
		dropPointer(d, kubeversion.Alpha, defaultUser, path.Child("defaultUser"))
	}
	for i := range keys {
		dropPointer(d, kubeversion.Alpha, &keys[i].User, path.Child("items").Index(i).Child("user"))
	}
	for i := range files {
		dropPointer(d, kubeversion.Alpha, &files[i].User, path.Child("items").Index(i).Child("user"))
	}
}
