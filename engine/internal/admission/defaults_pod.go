package admission

import (
	"cmp"
	"iter"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// Containers yields a pod's containers, then its init containers.
func Containers(spec *corev1.PodSpec) iter.Seq[*corev1.Container] {
	return func(yield func(*corev1.Container) bool) {
		for _, list := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

// defaultPod adds what only a pod gets, and a template does not.
func defaultPod(pod *corev1.Pod) {
	defaultPodSpec(&pod.Spec)
	for c := range Containers(&pod.Spec) {
		fillIn(&c.Resources.Requests, c.Resources.Limits)
		if pod.Spec.HostNetwork {
			for i := range c.Ports {
				setIfZero(&c.Ports[i].HostPort, c.Ports[i].ContainerPort)
			}
		}
	}
}

// defaultPodSpec covers every field, not just those of scheduling: a manifest has to come out
// equal to the object that a server made of it, or it would seem to roll.
func defaultPodSpec(spec *corev1.PodSpec) {
	spec.ServiceAccountName = cmp.Or(spec.ServiceAccountName, spec.DeprecatedServiceAccount) //nolint:staticcheck // manifests still use it
	spec.DeprecatedServiceAccount = spec.ServiceAccountName                                  //nolint:staticcheck // and the server keeps both
	setIfZero(&spec.DNSPolicy, corev1.DNSClusterFirst)
	setIfZero(&spec.RestartPolicy, corev1.RestartPolicyAlways)
	setIfZero(&spec.SchedulerName, corev1.DefaultSchedulerName)
	setIfNil(&spec.SecurityContext, corev1.PodSecurityContext{})
	setIfNil(&spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	roundUp(&spec.Overhead)
	if spec.Resources != nil {
		roundUp(&spec.Resources.Requests)
		roundUp(&spec.Resources.Limits)
	}
	for c := range Containers(spec) {
		defaultContainer(c)
	}
	for i := range spec.Volumes {
		defaultVolume(&spec.Volumes[i].VolumeSource)
	}
}

func defaultContainer(c *corev1.Container) {
	setIfZero(&c.ImagePullPolicy, pullPolicy(c.Image))
	setIfZero(&c.TerminationMessagePath, corev1.TerminationMessagePathDefault)
	setIfZero(&c.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	roundUp(&c.Resources.Requests)
	roundUp(&c.Resources.Limits)
	for i := range c.Ports {
		setIfZero(&c.Ports[i].Protocol, corev1.ProtocolTCP)
	}
	for i := range c.VolumeMounts {
		// Its feature gate is off, so the server drops it.
		c.VolumeMounts[i].BindMountOptions = nil
	}
	for _, env := range c.Env {
		if from := env.ValueFrom; from != nil {
			defaultFieldRef(from.FieldRef)
			if from.FileKeyRef != nil {
				setIfNil(&from.FileKeyRef.Optional, false)
			}
		}
	}
	for _, probe := range []*corev1.Probe{c.LivenessProbe, c.ReadinessProbe, c.StartupProbe} {
		if probe != nil {
			defaultProbe(probe)
		}
	}
	if c.Lifecycle != nil {
		for _, hook := range []*corev1.LifecycleHandler{c.Lifecycle.PostStart, c.Lifecycle.PreStop} {
			if hook != nil {
				defaultHTTPGet(hook.HTTPGet)
			}
		}
	}
}

func pullPolicy(image string) corev1.PullPolicy {
	name, _, pinned := strings.Cut(image, "@")
	_, tag, tagged := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	wellFormed := name != "" && name == strings.ToLower(name)
	if wellFormed && (tag == "latest" || !tagged && !pinned) {
		return corev1.PullAlways
	}
	return corev1.PullIfNotPresent
}

func defaultProbe(probe *corev1.Probe) {
	setIfZero(&probe.TimeoutSeconds, 1)
	setIfZero(&probe.PeriodSeconds, 10)
	setIfZero(&probe.SuccessThreshold, 1)
	setIfZero(&probe.FailureThreshold, 3)
	defaultHTTPGet(probe.HTTPGet)
	if probe.GRPC != nil {
		setIfNil(&probe.GRPC.Service, "")
	}
}

func defaultHTTPGet(get *corev1.HTTPGetAction) {
	if get != nil {
		setIfZero(&get.Path, "/")
		setIfZero(&get.Scheme, corev1.URISchemeHTTP)
	}
}

func defaultFieldRef(ref *corev1.ObjectFieldSelector) {
	if ref != nil {
		setIfZero(&ref.APIVersion, "v1")
	}
}

func defaultVolume(v *corev1.VolumeSource) {
	const fileMode = 0o644
	switch {
	case *v == corev1.VolumeSource{}:
		v.EmptyDir = &corev1.EmptyDirVolumeSource{}
	case v.Secret != nil:
		setIfNil(&v.Secret.DefaultMode, fileMode)
	case v.ConfigMap != nil:
		setIfNil(&v.ConfigMap.DefaultMode, fileMode)
	case v.DownwardAPI != nil:
		setIfNil(&v.DownwardAPI.DefaultMode, fileMode)
		defaultDownwardFiles(v.DownwardAPI.Items)
	case v.Projected != nil:
		setIfNil(&v.Projected.DefaultMode, fileMode)
		for _, source := range v.Projected.Sources {
			if source.DownwardAPI != nil {
				defaultDownwardFiles(source.DownwardAPI.Items)
			}
			if source.ServiceAccountToken != nil {
				setIfNil(&source.ServiceAccountToken.ExpirationSeconds, 3600)
			}
		}
	case v.HostPath != nil:
		setIfNil(&v.HostPath.Type, corev1.HostPathUnset)
	case v.Image != nil:
		setIfZero(&v.Image.PullPolicy, pullPolicy(v.Image.Reference))
	case v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil:
		defaultClaim(&v.Ephemeral.VolumeClaimTemplate.Spec)
	case v.ISCSI != nil:
		setIfZero(&v.ISCSI.ISCSIInterface, "default")
	case v.RBD != nil:
		setIfZero(&v.RBD.RBDPool, "rbd")
		setIfZero(&v.RBD.RadosUser, "admin")
		setIfZero(&v.RBD.Keyring, "/etc/ceph/keyring")
	case v.AzureDisk != nil:
		setIfNil(&v.AzureDisk.CachingMode, corev1.AzureDataDiskCachingReadWrite)
		setIfNil(&v.AzureDisk.FSType, "ext4")
		setIfNil(&v.AzureDisk.ReadOnly, false)
		setIfNil(&v.AzureDisk.Kind, corev1.AzureSharedBlobDisk)
	}
}

func defaultDownwardFiles(files []corev1.DownwardAPIVolumeFile) {
	for _, file := range files {
		defaultFieldRef(file.FieldRef)
	}
}

// defaultPodLevelResources derives what spec.resources leaves out from the containers.
func defaultPodLevelResources(version kubeversion.Version, pod *corev1.Pod) {
	own := pod.Spec.Resources
	if own == nil || len(own.Requests)+len(own.Limits) == 0 {
		return
	}
	requests := resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{})
	limits := resourcehelper.AggregateContainerLimits(pod, resourcehelper.PodResourcesOptions{})
	fillIn(&own.Limits, only(limits, func(name corev1.ResourceName) bool { return isHugePages(name) && !has(own.Requests, name) }))
	fixed := version.Has(kubeversion.PodLevelResourcesFixDefaulting)
	if !fixed && len(own.Limits) == 0 {
		return
	}
	fillIn(&own.Requests, only(requests, func(name corev1.ResourceName) bool {
		return name == corev1.ResourceCPU || name == corev1.ResourceMemory
	}))
	fillIn(&own.Requests, only(own.Limits, resourcehelper.IsSupportedPodLevelResource))
	if !fixed {
		return
	}
	for name, request := range own.Requests {
		limitedEverywhere := resourcehelper.IsSupportedPodLevelResource(name)
		for c := range Containers(&pod.Spec) {
			limitedEverywhere = limitedEverywhere && has(c.Resources.Limits, name)
		}
		if limit := limits[name]; limitedEverywhere {
			if request.Cmp(limit) > 0 {
				limit = request
			}
			fillIn(&own.Limits, corev1.ResourceList{name: limit})
		}
	}
}

// mergeLabelKeys turns matchLabelKeys and mismatchLabelKeys into requirements on the pod's own values.
func mergeLabelKeys(version kubeversion.Version, pod *corev1.Pod) {
	merge := func(selector *metav1.LabelSelector, keys []string, operator metav1.LabelSelectorOperator) {
		for _, key := range keys {
			if value, labelled := pod.Labels[key]; labelled && selector != nil {
				selector.MatchExpressions = append(selector.MatchExpressions,
					metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
			}
		}
	}
	for _, term := range affinityTerms(pod.Spec.Affinity) {
		merge(term.LabelSelector, term.MatchLabelKeys, metav1.LabelSelectorOpIn)
		merge(term.LabelSelector, term.MismatchLabelKeys, metav1.LabelSelectorOpNotIn)
	}
	if !version.Has(kubeversion.SpreadSelectorMerge) {
		return
	}
	for _, constraint := range pod.Spec.TopologySpreadConstraints {
		merge(constraint.LabelSelector, constraint.MatchLabelKeys, metav1.LabelSelectorOpIn)
	}
}

// affinityTerms lists every term of pod affinity and anti-affinity.
func affinityTerms(affinity *corev1.Affinity) (terms []corev1.PodAffinityTerm) {
	if affinity == nil {
		return nil
	}
	for _, rules := range []*corev1.PodAffinity{affinity.PodAffinity, (*corev1.PodAffinity)(affinity.PodAntiAffinity)} {
		if rules != nil {
			terms = append(terms, rules.RequiredDuringSchedulingIgnoredDuringExecution...)
			for _, weighted := range rules.PreferredDuringSchedulingIgnoredDuringExecution {
				terms = append(terms, weighted.PodAffinityTerm)
			}
		}
	}
	return terms
}
