package karpenter

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// storage is what a pod's claims ask of its node: pkg/controllers/provisioning/scheduling/volumetopology.go.
type storage struct {
	// alternatives are tried in order. With none, any node will do.
	alternatives []requirements
	volumes      []attachment
	// unusable says why Karpenter does not provision for the pod, if so.
	unusable string
}

// attachment is a claim that counts towards a driver's limit on a node.
type attachment struct{ driver, claim string }

func storageOf(st *cluster.State, p *cluster.Pod) (s storage) {
	volumes := p.Template.Pod.Spec.Volumes
	for i := range volumes {
		switch v := &volumes[i]; {
		case v.PersistentVolumeClaim != nil:
			s.addClaim(st, p.Template.Namespace, v.PersistentVolumeClaim.ClaimName)
		case v.Ephemeral != nil:
			s.addClaim(st, p.Template.Namespace, p.Name+"-"+v.Name)
		}
	}
	return s
}

func (s *storage) addClaim(st *cluster.State, namespace, name string) {
	claim := cluster.Typed[*corev1.PersistentVolumeClaim](st, cluster.Claims, namespace, name)
	if claim == nil || claim.DeletionTimestamp != nil || claim.Status.Phase == corev1.ClaimLost {
		s.unusable = "its claim " + name + " is missing, lost or being deleted"
		return
	}
	var alternatives []requirements
	var driver string
	if claim.Spec.VolumeName != "" {
		volume := cluster.Typed[*corev1.PersistentVolume](st, cluster.Volumes, "", claim.Spec.VolumeName)
		if volume == nil {
			s.unusable = "the volume of its claim " + name + " is missing"
			return
		}
		alternatives = volumeAlternatives(volume)
		if volume.Spec.CSI != nil {
			driver = volume.Spec.CSI.Driver
		} else if volume.Spec.AWSElasticBlockStore != nil {
			driver = ebsDriver
		}
	} else {
		class := cluster.Typed[*storagev1.StorageClass](st, cluster.StorageClasses, "", ptr.Deref(claim.Spec.StorageClassName, ""))
		if class == nil || ptr.Deref(class.VolumeBindingMode, "") != storagev1.VolumeBindingWaitForFirstConsumer {
			s.unusable = "its claim " + name + " is unbound, and does not wait for its first pod"
		}
		if class == nil {
			return
		}
		alternatives = classAlternatives(class)
		if driver = class.Provisioner; driver == "kubernetes.io/aws-ebs" {
			driver = ebsDriver
		}
	}
	if driver != "" {
		s.volumes = append(s.volumes, attachment{driver, namespace + "/" + name})
	}
	s.require(alternatives)
}

const ebsDriver = "ebs.csi.aws.com"

// volumeAlternatives leaves out the host of a local volume, as Karpenter does.
func volumeAlternatives(volume *corev1.PersistentVolume) (alternatives []requirements) {
	affinity := volume.Spec.NodeAffinity
	if affinity == nil || affinity.Required == nil {
		return nil
	}
	for _, term := range affinity.Required.NodeSelectorTerms {
		expressions := term.MatchExpressions
		if volume.Spec.Local != nil || volume.Spec.HostPath != nil {
			expressions = slices.DeleteFunc(slices.Clone(expressions), func(e corev1.NodeSelectorRequirement) bool { return e.Key == corev1.LabelHostname })
		}
		if len(term.MatchExpressions) > 0 {
			alternatives = append(alternatives, selectorRequirements(expressions))
		}
	}
	return alternatives
}

func classAlternatives(class *storagev1.StorageClass) (alternatives []requirements) {
	for _, term := range class.AllowedTopologies {
		var all requirements
		for _, e := range term.MatchLabelExpressions {
			all = all.with(in(e.Key, e.Values...))
		}
		if all != nil {
			alternatives = append(alternatives, all)
		}
	}
	return alternatives
}

// require combines each alternative so far with each of another volume's. If no two agree, it keeps them all.
func (s *storage) require(more []requirements) {
	if len(s.alternatives) == 0 || len(more) == 0 {
		s.alternatives = append(s.alternatives, more...)
		return
	}
	var agreeing, all []requirements
	for _, a := range s.alternatives {
		for _, b := range more {
			if all = append(all, a.with(b...)); a.conflict(b) == nil {
				agreeing = append(agreeing, a.with(b...))
			}
		}
	}
	if s.alternatives = agreeing; len(agreeing) == 0 {
		s.alternatives = all
	}
}

// attachLimits gives the limit of each driver on a node that has any.
func attachLimits(st *cluster.State, node string) (limits map[string]int) {
	if csiNode := cluster.Typed[*storagev1.CSINode](st, cluster.CSINodes, "", node); csiNode != nil {
		limits = map[string]int{}
		for _, driver := range csiNode.Spec.Drivers {
			if driver.Allocatable != nil {
				limits[driver.Name] = int(ptr.Deref(driver.Allocatable.Count, 0))
			}
		}
	}
	return limits
}

// withVolumes adds those that are not attached yet.
func withVolumes(attached, more []attachment) []attachment {
	attached = slices.Clip(attached)
	for _, volume := range more {
		if !slices.Contains(attached, volume) {
			attached = append(attached, volume)
		}
	}
	return attached
}

func exceedsLimits(attached []attachment, limits map[string]int) bool {
	counts := map[string]int{}
	for _, volume := range attached {
		counts[volume.driver]++
		if limit, limited := limits[volume.driver]; limited && counts[volume.driver] > limit {
			return true
		}
	}
	return false
}
