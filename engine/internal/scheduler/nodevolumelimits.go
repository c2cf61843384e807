package scheduler

import (
	"math"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

const reasonVolumeCount = "node(s) exceed max volume count"

var nodeVolumeLimitsPlugin = registration{
	name: "NodeVolumeLimits", extends: filtering,
	factory: factoryFunc(newNodeVolumeLimits), readsKinds: []schema.GroupKind{cluster.CSINodes},
}

// nodeVolumeLimits holds a node to the number of volumes that each driver can attach (nodevolumelimits/csi.go, Filter).
type nodeVolumeLimits struct {
	f *framework
	// missingClaim is the reason to reject every node, if a claim does not exist.
	missingClaim string
	attaching    []attachment
	// limited is false where no node can have a limit that bears on the pod.
	limited   bool
	neighbors []cluster.PodID
}

func newNodeVolumeLimits(f *framework) extensions {
	if !hasStorage(f.template.Pod) {
		return extensions{}
	}
	pl := &nodeVolumeLimits{f: f}
	return extensions{preFilter: pl, filter: pl, reads: onlyItsDistinctions, distinguisher: pl, victims: neitherHasStorage}
}

// attachment is a volume as its CSI driver knows it.
type attachment struct {
	driver, handle string
	// inTree volumes count only on a node that has a CSINode.
	inTree bool
}

const (
	awsDriver      = "ebs.csi.aws.com"
	gceDriver      = "pd.csi.storage.gke.io"
	azureDriver    = "disk.csi.azure.com"
	cinderDriver   = "cinder.csi.openstack.org"
	portworxDriver = "pxd.portworx.com"

	portworxProvisioner = "kubernetes.io/portworx-volume"
)

// migratedDrivers serve the provisioners that were once part of Kubernetes. No driver means no limit.
var migratedDrivers = map[string]string{
	"kubernetes.io/aws-ebs":        awsDriver,
	"kubernetes.io/gce-pd":         gceDriver,
	"kubernetes.io/azure-disk":     azureDriver,
	"kubernetes.io/cinder":         cinderDriver,
	portworxProvisioner:            portworxDriver,
	"kubernetes.io/azure-file":     "",
	"kubernetes.io/vsphere-volume": "",
}

func inlineAttachment(v *corev1.Volume) attachment {
	source := corev1.PersistentVolumeSource{
		AWSElasticBlockStore: v.AWSElasticBlockStore, GCEPersistentDisk: v.GCEPersistentDisk,
		AzureDisk: v.AzureDisk, PortworxVolume: v.PortworxVolume,
	}
	if v.Cinder != nil {
		source.Cinder = &corev1.CinderPersistentVolumeSource{VolumeID: v.Cinder.VolumeID}
	}
	return attachmentOf(&source)
}

func attachmentOf(source *corev1.PersistentVolumeSource) attachment {
	switch {
	case source.CSI != nil:
		return attachment{source.CSI.Driver, source.CSI.VolumeHandle, false}
	case source.AWSElasticBlockStore != nil:
		// The ID may be written as aws://ZONE/ID.
		return attachment{awsDriver, path.Base(source.AWSElasticBlockStore.VolumeID), true}
	case source.GCEPersistentDisk != nil:
		return attachment{gceDriver, source.GCEPersistentDisk.PDName, true}
	case source.AzureDisk != nil:
		return attachment{azureDriver, source.AzureDisk.DataDiskURI, true}
	case source.Cinder != nil:
		return attachment{cinderDriver, source.Cinder.VolumeID, true}
	case source.PortworxVolume != nil:
		return attachment{portworxDriver, source.PortworxVolume.VolumeID, true}
	}
	return attachment{}
}

// claimAttachment stands in for a volume that is yet to be made with the claim's own name.
func claimAttachment(st *cluster.State, claim *corev1.PersistentVolumeClaim) attachment {
	if pv := volumeNamed(st, claim.Spec.VolumeName); pv != nil {
		return attachmentOf(&pv.Spec.PersistentVolumeSource)
	}
	class := classOf(st, claim)
	if class == nil {
		return attachment{}
	}
	driver, inTree := driverOf(class)
	return attachment{driver, claim.Namespace + "/" + claim.Name, inTree}
}

func driverOf(class *storagev1.StorageClass) (driver string, inTree bool) {
	if driver, inTree = migratedDrivers[class.Provisioner]; !inTree {
		driver = class.Provisioner
	}
	return driver, inTree
}

// appendAttachments adds those of a pod that the list lacks.
func appendAttachments(list []attachment, st *cluster.State, pod *cluster.Pod) []attachment {
	add := func(a attachment) {
		if a.driver != "" && !slices.ContainsFunc(list, a.sameVolume) {
			list = append(list, a)
		}
	}
	volumes := pod.Template.Pod.Spec.Volumes
	for i := range volumes {
		add(inlineAttachment(&volumes[i]))
	}
	for _, use := range claimsOf(st, pod) {
		if use.claim != nil {
			add(claimAttachment(st, use.claim))
		}
	}
	return list
}

func (a attachment) sameVolume(b attachment) bool {
	return a.driver == b.driver && a.handle == b.handle
}

func (pl *nodeVolumeLimits) PreFilter(pod *cluster.Pod) preFilterResult {
	pl.missingClaim = ""
	for _, use := range claimsOf(pl.f.s.st, pod) {
		if use.claim == nil && pl.missingClaim == "" {
			pl.missingClaim = "looking up PVC " + pod.Template.Namespace + "/" + use.name + ": " + notFound("persistentvolumeclaim", use.name)
		}
	}
	pl.attaching = appendAttachments(pl.attaching[:0], pl.f.s.st, pod)
	pl.limited = len(pl.attaching) > 0 && len(pl.f.s.st.Objects(cluster.CSINodes))+len(pl.f.s.st.Objects(cluster.CSIDrivers)) > 0
	return preFilterResult{}
}

// limitIndex has the lowest limit that any node has for each driver.
type limitIndex map[string]int

func (x *limitIndex) build(st *cluster.State) {
	*x = limitIndex{}
	for _, o := range st.Objects(cluster.CSINodes) {
		drivers := o.Typed.(*storagev1.CSINode).Spec.Drivers
		for i := range drivers {
			lowest, known := (*x)[drivers[i].Name]
			if limit, has := limitOf(&drivers[i]); has && (!known || limit < lowest) {
				(*x)[drivers[i].Name] = limit
			}
		}
	}
}

// distinguish singles out the nodes whose pods have so many volumes that the pod might take them past a limit.
func (pl *nodeVolumeLimits) distinguish() bool {
	if !pl.limited {
		return true
	}
	lowest := math.MaxInt
	for _, a := range pl.attaching {
		if pl.mustBeInstalled(a.driver) {
			return false
		}
		if limit, has := (*catalogIndexOf[limitIndex](pl.f.s))[a.driver]; has {
			lowest = min(lowest, limit)
		}
	}
	for id, n := range pl.f.s.st.AllNodes() {
		if int(n.Disks)+len(pl.attaching) > lowest && !pl.f.singleOut(id) {
			return false
		}
	}
	return true
}

func (pl *nodeVolumeLimits) Filter(n *nodeInfo) code {
	if pl.missingClaim != "" {
		return n.reject(unresolvable, pl.missingClaim)
	}
	if !pl.limited {
		return success
	}
	csiNode := cluster.Typed[*storagev1.CSINode](pl.f.s.st, cluster.CSINodes, "", n.node.Name)
	counted := false
	for _, a := range pl.attaching {
		installed := driverOn(csiNode, a.driver)
		if installed == nil && (csiNode != nil || !a.inTree) && pl.mustBeInstalled(a.driver) {
			return n.reject(unschedulable, a.driver+" CSI driver is not installed on the node")
		}
		_, has := limitOf(installed)
		counted = counted || has
	}
	if counted && pl.exceeds(csiNode, n) {
		return n.reject(unschedulable, reasonVolumeCount)
	}
	return success
}

func (pl *nodeVolumeLimits) mustBeInstalled(name string) bool {
	driver := cluster.Typed[*storagev1.CSIDriver](pl.f.s.st, cluster.CSIDrivers, "", name)
	return pl.f.s.has(kubeversion.VolumeLimitScaling) && driver != nil && ptr.Deref(driver.Spec.PreventPodSchedulingIfMissing, false)
}

func (pl *nodeVolumeLimits) exceeds(csiNode *storagev1.CSINode, n *nodeInfo) bool {
	var attached []attachment
	pl.neighbors = n.appendPods(pl.f.s.st, pl.neighbors[:0])
	for _, id := range pl.neighbors {
		attached = appendAttachments(attached, pl.f.s.st, &pl.f.s.st.Pods[id])
	}
	for _, a := range pl.attaching {
		if slices.ContainsFunc(attached, a.sameVolume) || !pl.counts(a, csiNode) {
			continue
		}
		attached = append(attached, a)
		count := 0
		for _, other := range attached {
			if other.driver == a.driver && pl.counts(other, csiNode) {
				count++
			}
		}
		if limit, has := limitOf(driverOn(csiNode, a.driver)); has && count > limit {
			return true
		}
	}
	return false
}

// counts is false of an in-tree volume that has not moved to its CSI driver on the node (nodevolumelimits/utils.go, isCSIMigrationOn).
func (pl *nodeVolumeLimits) counts(a attachment, csiNode *storagev1.CSINode) bool {
	return !a.inTree || a.driver != portworxDriver || pl.f.s.has(kubeversion.PortworxAlwaysMigrated) ||
		slices.Contains(strings.Split(csiNode.Annotations[corev1.MigratedPluginsAnnotationKey], ","), portworxProvisioner)
}

func driverOn(csiNode *storagev1.CSINode, name string) *storagev1.CSINodeDriver {
	if csiNode == nil {
		return nil
	}
	for i := range csiNode.Spec.Drivers {
		if driver := &csiNode.Spec.Drivers[i]; driver.Name == name {
			return driver
		}
	}
	return nil
}

func limitOf(driver *storagev1.CSINodeDriver) (limit int, has bool) {
	if driver == nil || driver.Allocatable == nil || driver.Allocatable.Count == nil {
		return 0, false
	}
	return int(*driver.Allocatable.Count), true
}
