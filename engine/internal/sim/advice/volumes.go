package advice

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

// claimNames lists the claims of a pod in the order written.
func claimNames(p *cluster.Pod) (names []string) {
	for _, v := range p.Template.Pod.Spec.Volumes {
		if v.PersistentVolumeClaim != nil {
			names = append(names, v.PersistentVolumeClaim.ClaimName)
		} else if v.Ephemeral != nil {
			names = append(names, p.Name+"-"+v.Name)
		}
	}
	return names
}

func namesOf(objects []*api.Object) (names []string) {
	for _, o := range objects {
		names = append(names, o.Name)
	}
	return names
}

func (a attempt) claim(name string) *corev1.PersistentVolumeClaim {
	return cluster.Typed[*corev1.PersistentVolumeClaim](a.w.State, cluster.Claims, a.pod.Template.Namespace, name)
}

// volumes finds the first claim that the reason can be about.
func (a attempt) volumes(reason string) []obstacle {
	st, namespace := a.w.State, a.pod.Template.Namespace
	aboutUnbound := strings.Contains(reason, "unbound") || strings.Contains(reason, "to bind") || strings.Contains(reason, "free storage")
	for _, name := range claimNames(a.pod) {
		var found []obstacle
		switch claim := a.claim(name); {
		case claim == nil:
			found = []obstacle{{costHopeless, func() string {
				return fmt.Sprintf("add the PersistentVolumeClaim %s to the namespace %s%s", name, namespace, diag.Suggest(name, namesOf(st.ObjectsIn(cluster.Claims, namespace))))
			}}}
		case claim.Spec.VolumeName != "":
			found = a.boundVolume(claim)
		case aboutUnbound:
			found = a.unboundClaim(claim, reason)
		}
		if found != nil {
			return found
		}
	}
	return nil
}

func (a attempt) boundVolume(claim *corev1.PersistentVolumeClaim) []obstacle {
	pv := cluster.Typed[*corev1.PersistentVolume](a.w.State, cluster.Volumes, "", claim.Spec.VolumeName)
	if pv == nil {
		return one(costHopeless, "add the PersistentVolume %s, which the claim %s names, or delete the claim", claim.Spec.VolumeName, claim.Name)
	}
	var lacks []string
	if pv.Spec.NodeAffinity != nil {
		for _, r := range unmet(pv.Spec.NodeAffinity.Required, a.node.Object) {
			lacks = append(lacks, r.Key+"="+strings.Join(r.Values, " or "))
			if r.Operator != corev1.NodeSelectorOpIn {
				lacks[len(lacks)-1] = spell(r)
			}
		}
	}
	for _, key := range []string{corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone} {
		if zones := strings.Split(pv.Labels[key], "__"); lacks == nil && zones[0] != "" && !slices.Contains(zones, a.node.Zone()) {
			lacks = append(lacks, corev1.LabelTopologyZone+"="+strings.Join(zones, " or "))
		}
	}
	if lacks == nil {
		return nil
	}
	if node, local := strings.CutPrefix(lacks[0], corev1.LabelHostname+"="); local {
		return one(costHopeless, "keep the node %s, whose own disk holds the claim %s; or use a StorageClass whose volumes are not local", node, claim.Name)
	}
	return one(costHopeless, "add a node with %s, where the volume of the claim %s is; or delete the claim, and its data with it", strings.Join(lacks, " and "), claim.Name)
}

func (a attempt) unboundClaim(claim *corev1.PersistentVolumeClaim, reason string) []obstacle {
	st, name, size := a.w.State, volume.GetPersistentVolumeClaimClass(claim), claim.Spec.Resources.Requests.Storage()
	class := cluster.Typed[*storagev1.StorageClass](st, cluster.StorageClasses, "", name)
	waits := class != nil && ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
	switch {
	case name == "":
		return one(costHopeless, "give the claim %s a storageClassName, or add a default StorageClass or a PersistentVolume of %s", claim.Name, size)
	case class == nil:
		return one(costHopeless, "add the StorageClass %s, which the claim %s names%s", name, claim.Name, diag.Suggest(name, namesOf(st.Objects(cluster.StorageClasses))))
	case waits && strings.Contains(reason, "unbound"):
		return nil
	case class.Provisioner == volume.NotSupportedProvisioner && !waits:
		return one(costHopeless, "add a PersistentVolume of the class %s with %s, for the claim %s", name, size, claim.Name)
	case class.Provisioner == volume.NotSupportedProvisioner:
		return one(costUnknown, "add a PersistentVolume of the class %s with %s there, for the claim %s", name, size, claim.Name)
	case strings.Contains(reason, "free storage"):
		return one(costUnknown, "free %s of the class %s there, for the claim %s", size, name, claim.Name)
	case len(class.AllowedTopologies) > 0:
		return one(costUnknown, "add its topology to the allowedTopologies of the StorageClass %s, for the claim %s", name, claim.Name)
	default:
		return nil
	}
}

func (a attempt) sharedVolume(reason string) []obstacle {
	for _, name := range claimNames(a.pod) {
		claim := a.claim(name)
		if claim == nil {
			return a.volumes(reason)
		}
		if !strings.Contains(reason, "ReadWriteOncePod") || !slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteOncePod) {
			continue
		}
		return []obstacle{{costHopeless, func() string {
			holder := a.firstPod(func(p *cluster.Pod) bool {
				return p.Template.Namespace == claim.Namespace && slices.Contains(claimNames(p), name)
			})
			return fmt.Sprintf("give %s a claim of its own, since %s is ReadWriteOncePod and %s uses it", podName(a.pod), name, nameOf(holder))
		}}}
	}
	return nil
}

func (a attempt) attachLimit(reason string) []obstacle {
	var limits []string
	if csiNode := cluster.Typed[*storagev1.CSINode](a.w.State, cluster.CSINodes, "", a.node.Name); csiNode != nil {
		for _, driver := range csiNode.Spec.Drivers {
			if driver.Allocatable != nil && driver.Allocatable.Count != nil {
				limits = append(limits, fmt.Sprintf("%d for %s", *driver.Allocatable.Count, driver.Name))
			}
		}
	}
	if limits == nil || !strings.Contains(reason, "max volume count") {
		return a.volumes(reason)
	}
	return one(costNeighbour, "move a pod with volumes off the node, whose limit is %s", strings.Join(limits, " and "))
}
