package scheduler

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const (
	waits       = "volumeBindingMode: WaitForFirstConsumer, "
	elsewhere   = "node(s) didn't match PersistentVolume's node affinity"
	noneToBind  = "node(s) didn't find available persistent volumes to bind"
	onceAndSize = "accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}"
)

// newStorageWorld has the nodes a and b in the zone x, c in z, and the class "c".
func newStorageWorld(t *testing.T, class string) *world {
	w := newWorld(t)
	w.node("a", "x", "")
	w.node("b", "x", "")
	w.node("c", "z", "")
	w.object(cluster.StorageClasses, "c", class)
	return w
}

func (w *world) user(claim, spec string) *cluster.Template {
	return w.template("db", "", "volumes: [{name: v, persistentVolumeClaim: {claimName: "+claim+"}}], "+spec)
}

func (w *world) claim(name string) *cluster.Template {
	w.object(cluster.Claims, "default/"+name, "spec: {storageClassName: c, "+onceAndSize+"}")
	return w.user(name, "")
}

func (w *world) localVolume(name, size, node string) {
	w.object(cluster.Volumes, name, "spec: {storageClassName: c, accessModes: [ReadWriteOnce], capacity: {storage: "+size+
		"}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: HOST, operator: In, values: ["+node+"]}]}]}}}")
}

func (w *world) volumeOf(claim string) string {
	return cluster.Typed[*corev1.PersistentVolumeClaim](w.st, cluster.Claims, "default", claim).Spec.VolumeName
}

func TestAProvisionedVolumeStaysInTheZoneOfItsFirstPod(t *testing.T) {
	for class, wantC := range map[string]string{
		waits + "provisioner: ebs.csi.aws.com":                                         elsewhere,
		"provisioner: ebs.csi.aws.com":                                                 elsewhere,
		waits + "provisioner: efs.csi.aws.com":                                         "",
		waits + "provisioner: p, metadata: {annotations: {sched-test/zonal: 'false'}}": "",
	} {
		t.Run(class, func(t *testing.T) {
			w := newStorageWorld(t, class)
			db := w.claim("data")
			BindImmediateClaims(w.st, choice.First{})
			w.wantReasons(w.pending("before", db), "", "", "")
			w.placed("first", db, "a")
			w.wantReasons(w.pending("after", db), "", "", wantC)
		})
	}
}

func TestAllowedTopologies(t *testing.T) {
	const onlyX = "provisioner: p, allowedTopologies: [{matchLabelExpressions: [{key: ZONE, values: [x]}]}]"
	for class, want := range map[string]string{waits + onlyX: noneToBind, onlyX: elsewhere} {
		w := newStorageWorld(t, class)
		db := w.claim("data")
		BindImmediateClaims(w.st, choice.First{})
		w.wantReasons(w.pending("p", db), "", "", want)
	}
}

func TestClaimsThatStopAPod(t *testing.T) {
	w := newStorageWorld(t, "provisioner: kubernetes.io/no-provisioner")
	w.object(cluster.Claims, "default/orphan", "spec: {volumeName: lost}, status: {phase: Bound}")
	for why, template := range map[string]*cluster.Template{
		`persistentvolumeclaim "absent" not found`:                                          w.user("absent", ""),
		"pod has unbound immediate PersistentVolumeClaims":                                  w.claim("unbound"),
		`persistentvolume "lost" not found`:                                                 w.user("orphan", ""),
		`waiting for ephemeral volume controller to create the persistentvolumeclaim "p-v"`: w.template("db", "", "volumes: [{name: v, ephemeral: {}}]"),
	} {
		BindImmediateClaims(w.st, choice.First{})
		w.wantMessage(w.pending("p", template), "0/3 nodes are available: "+why+". not found")
	}
}

func TestAWaitingClaimTakesTheSmallestVolumeOnItsNode(t *testing.T) {
	w := newStorageWorld(t, waits+"provisioner: kubernetes.io/no-provisioner")
	w.localVolume("a-large", "50Gi", "a")
	w.localVolume("a-snug", "10Gi", "a")
	w.localVolume("b-large", "20Gi", "b")
	w.localVolume("c-tiny", "1Gi", "c")
	db := w.claim("data")
	pod := w.pending("p", db)
	w.wantReasons(pod, "", "", noneToBind)
	w.wantScores(pod, "VolumeBinding", "50 75 -")
	w.s.Bind(w.st, pod, w.st.NodeNamed("a"), choice.First{})
	if got := w.volumeOf("data"); got != "a-snug" {
		t.Errorf("the claim took %q", got)
	}
	w.wantReasons(w.pending("again", db), "", elsewhere, elsewhere)
}

func TestEqualVolumesOnDifferentNodesAreAChoice(t *testing.T) {
	w := newStorageWorld(t, "provisioner: kubernetes.io/no-provisioner")
	w.localVolume("a1", "5Gi", "a")
	w.localVolume("a2", "5Gi", "a")
	w.localVolume("b1", "5Gi", "b")
	w.localVolume("c1", "9Gi", "c")
	w.claim("data")
	var taken []string
	for start, paths, more := w.st, new(everyPath), true; more; more = paths.advance() {
		w.st = start.Clone()
		BindImmediateClaims(w.st, paths)
		taken = append(taken, w.volumeOf("data"))
	}
	if !slices.Equal(taken, []string{"a1", "b1"}) {
		t.Errorf("the claim may take %q", taken)
	}
}

func TestAClaimMadeAgainGetsANewVolume(t *testing.T) {
	for policy, volumes := range map[string]int{"Delete": 1, "Retain": 2} {
		w := newStorageWorld(t, waits+"provisioner: p, reclaimPolicy: "+policy)
		w.st.RemovePod(w.placed("first", w.claim("data"), "a"), cluster.Deleted)
		w.st.RemoveObject(cluster.KeyOf(cluster.Claims, "default", "data"))
		BindImmediateClaims(w.st, choice.First{})
		db := w.claim("data")
		BindImmediateClaims(w.st, choice.First{})
		w.wantReasons(w.pending("p", db), "", "", "")
		w.placed("second", db, "c")
		if got := len(w.st.Objects(cluster.Volumes)); got != volumes {
			t.Errorf("%s leaves %d volumes, want %d", policy, got, volumes)
		}
	}
}

func TestVolumeZoneLabels(t *testing.T) {
	w := newStorageWorld(t, "")
	w.node("d", "", "")
	w.object(cluster.Volumes, "pv", "metadata: {labels: {failure-domain.beta.kubernetes.io/zone: w__x}}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 5Gi}}")
	w.object(cluster.Claims, "default/data", "spec: {volumeName: pv, "+onceAndSize+"}")
	BindImmediateClaims(w.st, choice.First{})
	w.wantReasons(w.pending("p", w.user("data", "")), "", "", "node(s) had no available volume zone", "")
}

func TestAttachLimits(t *testing.T) {
	w := newStorageWorld(t, waits+"provisioner: p")
	w.object(cluster.CSINodes, "a", "spec: {drivers: [{name: p, allocatable: {count: 1}}]}")
	w.object(cluster.CSINodes, "b", "spec: {drivers: [{name: p}]}")
	first := w.claim("first")
	w.placed("holder", first, "a")
	w.wantReasons(w.pending("sharer", first), "", "", elsewhere)
	second := w.pending("second", w.claim("second"))
	w.wantReasons(second, "node(s) exceed max volume count", "", "")
	w.object(cluster.CSIDrivers, "p", "spec: {preventPodSchedulingIfMissing: true}")
	w.wantReasons(second, "node(s) exceed max volume count", "", "p CSI driver is not installed on the node")
	w.wantOutcome(w.pending("high", w.user("second", "priority: 9, nodeSelector: {HOST: a}")), "a without holder")
}

func TestStorageCapacity(t *testing.T) {
	w := newStorageWorld(t, waits+"provisioner: p")
	w.object(cluster.CSIDrivers, "p", "spec: {storageCapacity: true}")
	w.object(cluster.CSIStorageCapacities, "default/a", "storageClassName: c, capacity: 20Gi, nodeTopology: {matchLabels: {HOST: a}}")
	w.object(cluster.CSIStorageCapacities, "default/b", "storageClassName: c, capacity: 20Gi, maximumVolumeSize: 1Gi, nodeTopology: {matchLabels: {HOST: b}}")
	pod := w.pending("p", w.claim("data"))
	const full = "node(s) did not have enough free storage"
	w.wantReasons(pod, "", full, full)
	w.wantScores(pod, "VolumeBinding", "75 - -")
}

func TestExclusiveVolumes(t *testing.T) {
	w := newStorageWorld(t, waits+"provisioner: nfs.csi.k8s.io")
	w.object(cluster.Claims, "default/data", "spec: {storageClassName: c, accessModes: [ReadWriteOncePod]}")
	w.placed("holder", w.user("data", ""), "b")
	const used = "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod"
	high := w.pending("high", w.user("data", "priority: 9"))
	w.wantReasons(high, used, used, used)
	w.wantOutcome(high, "b without holder")

	reader := w.template("db", "", "volumes: [{name: v, gcePersistentDisk: {pdName: d, readOnly: true}}]")
	w.placed("reader", reader, "a")
	w.wantReasons(w.pending("another", reader), "", "", "")
	w.wantReasons(w.pending("writer", w.template("db", "", "volumes: [{name: v, gcePersistentDisk: {pdName: d}}]")), "node(s) had no available disk", "", "")
}
