package scheduler

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

const (
	reasonDisk            = "node(s) had no available disk"
	reasonExclusiveOnNode = "node has pod using PersistentVolumeClaim with the same name and ReadWriteOncePod access mode"
	reasonExclusive       = "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod"
)

var volumeRestrictionsPlugin = registration{
	name: "VolumeRestrictions", extends: filtering, needsPreFilter: atFilter,
	factory: factoryFunc(newVolumeRestrictions),
}

// volumeRestrictions keeps pods from sharing what only one may use (volumerestrictions/volume_restrictions.go, Filter).
type volumeRestrictions struct {
	s     *Scheduler
	disks []*corev1.Volume
	// exclusive names the ReadWriteOncePod claims, of which contested are in use.
	exclusive []string
	contested int
	neighbors []cluster.PodID
}

func newVolumeRestrictions(f *framework) extensions {
	if !hasStorage(f.template.Pod) {
		return extensions{}
	}
	pl := &volumeRestrictions{s: f.s}
	return extensions{preFilter: pl, filter: pl, reads: onlyItsDistinctions, distinguisher: pl, victims: neitherHasStorage}
}

// claimIndex has the templates that use each claim.
type claimIndex map[claimName][]*cluster.Template

type claimName struct{ namespace, name string }

func (x *claimIndex) add(t *cluster.Template) {
	if *x == nil {
		*x = claimIndex{}
	}
	for i := range t.Pod.Spec.Volumes {
		if source := t.Pod.Spec.Volumes[i].PersistentVolumeClaim; source != nil {
			name := claimName{t.Namespace, source.ClaimName}
			(*x)[name] = append((*x)[name], t)
		}
	}
}

func isDisk(v *corev1.Volume) bool {
	return v.GCEPersistentDisk != nil || v.AWSElasticBlockStore != nil || v.ISCSI != nil || v.RBD != nil
}

func disksClash(a, b *corev1.Volume) bool {
	switch {
	case a.GCEPersistentDisk != nil && b.GCEPersistentDisk != nil:
		x, y := a.GCEPersistentDisk, b.GCEPersistentDisk
		return x.PDName == y.PDName && (!x.ReadOnly || !y.ReadOnly)
	case a.AWSElasticBlockStore != nil && b.AWSElasticBlockStore != nil:
		return a.AWSElasticBlockStore.VolumeID == b.AWSElasticBlockStore.VolumeID
	case a.ISCSI != nil && b.ISCSI != nil:
		return a.ISCSI.IQN == b.ISCSI.IQN && (!a.ISCSI.ReadOnly || !b.ISCSI.ReadOnly)
	case a.RBD != nil && b.RBD != nil:
		x, y := a.RBD, b.RBD
		sameCeph := slices.ContainsFunc(x.CephMonitors, func(monitor string) bool { return slices.Contains(y.CephMonitors, monitor) })
		return sameCeph && x.RBDPool == y.RBDPool && x.RBDImage == y.RBDImage && (!x.ReadOnly || !y.ReadOnly)
	}
	return false
}

func (pl *volumeRestrictions) PreFilter(pod *cluster.Pod) preFilterResult {
	pl.disks, pl.exclusive, pl.contested = pl.disks[:0], pl.exclusive[:0], 0
	volumes := pod.Template.Pod.Spec.Volumes
	for i := range volumes {
		if isDisk(&volumes[i]) {
			pl.disks = append(pl.disks, &volumes[i])
		}
	}
	for _, use := range claimsOf(pl.s.st, pod) {
		if use.claim == nil && !use.ephemeral {
			return preFilterResult{rejection: notFound("persistentvolumeclaim", use.name)}
		}
		if use.ephemeral || !slices.Contains(use.claim.Spec.AccessModes, corev1.ReadWriteOncePod) || slices.Contains(pl.exclusive, use.name) {
			continue
		}
		pl.exclusive = append(pl.exclusive, use.name)
		if pl.inUse(claimName{pod.Template.Namespace, use.name}) {
			pl.contested++
		}
	}
	return preFilterResult{}
}

func (pl *volumeRestrictions) inUse(claim claimName) bool {
	for _, t := range (*templateIndexOf[claimIndex](pl.s.templates))[claim] {
		for _, pod := range pl.s.st.PodsWith(t) {
			if pod.Node != cluster.NoNode {
				return true
			}
		}
	}
	return false
}

// exclusiveUses goes by the claim's name alone, as kube-scheduler does for the pods that it moves onto a node or off it.
func (pl *volumeRestrictions) exclusiveUses(pod cluster.PodID) (uses int) {
	volumes := pl.s.st.Pods[pod].Template.Pod.Spec.Volumes
	for i := range volumes {
		if source := volumes[i].PersistentVolumeClaim; source != nil && slices.Contains(pl.exclusive, source.ClaimName) {
			uses++
		}
	}
	return uses
}

func (pl *volumeRestrictions) unrestricted() bool { return len(pl.disks) == 0 && pl.contested == 0 }

func (pl *volumeRestrictions) distinguish() bool { return pl.unrestricted() }

func (pl *volumeRestrictions) Filter(n *nodeInfo) code {
	if pl.unrestricted() {
		return success
	}
	pl.neighbors = n.appendPods(pl.s.st, pl.neighbors[:0])
	contested := pl.contested
	for _, id := range pl.neighbors {
		theirs := pl.s.st.Pods[id].Template.Pod.Spec.Volumes
		for i := range theirs {
			if slices.ContainsFunc(pl.disks, func(disk *corev1.Volume) bool { return disksClash(disk, &theirs[i]) }) {
				return n.reject(unschedulable, reasonDisk)
			}
		}
		contested += pl.exclusiveUses(id)
	}
	for id := range pl.s.st.PodsOn(n.id) {
		contested -= pl.exclusiveUses(id)
	}
	switch {
	case contested <= 0:
		return success
	case pl.s.has(kubeversion.ReadWriteOncePodReworded):
		return n.reject(unschedulable, reasonExclusive)
	}
	return n.reject(unschedulable, reasonExclusiveOnNode)
}
