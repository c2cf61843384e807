package scheduler

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const claimNames = 8

func (c *churn) claimName() string { return fmt.Sprint("data", c.IntN(claimNames)) }

func (c *churn) nodeName() string { return fmt.Sprint("n", c.IntN(12)) }

func (c *churn) randomVolumeSource() string {
	if c.IntN(10) == 0 {
		return "{name: d, gcePersistentDisk: {pdName: d}}"
	}
	return "{name: v, persistentVolumeClaim: {claimName: " + c.claimName() + "}}"
}

func (c *churn) randomClass(name string) {
	c.object(cluster.StorageClasses, name, c.oneOf(waits, waits, "")+c.oneOf(
		"provisioner: p", "provisioner: p, reclaimPolicy: Retain", "provisioner: tracked", "provisioner: local-path", "provisioner: kubernetes.io/no-provisioner",
		"provisioner: p, allowedTopologies: [{matchLabelExpressions: [{key: rack, values: [r1, r2]}]}]",
	))
}

func (c *churn) randomClaim(name string) {
	for _, namespace := range []string{"default/", "other/"} {
		c.object(cluster.Claims, namespace+name, fmt.Sprintf("spec: {storageClassName: %s, accessModes: [%s], resources: {requests: {storage: 5Gi}}, %s}, %s",
			c.oneOf("c", "d"), c.oneOf("ReadWriteOnce", "ReadWriteOnce", "ReadWriteOnce", "ReadWriteOncePod"), c.oneOf("", "", "", "", "", "volumeName: pv1"),
			c.oneOf("", "", "", "", "", "metadata: {annotations: {volume.kubernetes.io/selected-node: "+c.nodeName()+"}}")))
	}
}

func (c *churn) randomVolume() {
	term := c.oneOf("key: HOST, operator: In, values: ["+c.nodeName()+"]", "key: serial, operator: NotIn, values: ["+c.nodeName()+"]",
		"key: rack, operator: In, values: [r1, r3]", "key: serial, operator: Exists")
	c.object(cluster.Volumes, fmt.Sprint("pv", c.IntN(8)), fmt.Sprintf(
		"spec: {storageClassName: %s, accessModes: [ReadWriteOnce], capacity: {storage: %s}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{%s}]}]}}, %s}, %s",
		c.oneOf("c", "d"), c.oneOf("5Gi", "9Gi"), term, c.oneOf("", "claimRef: {namespace: default, name: "+c.claimName()+"}"),
		c.oneOf("", "", "status: {phase: Bound}", "metadata: {labels: {ZONE: x}}")))
}

func (c *churn) randomStorage() {
	c.randomClass("c")
	c.randomClass("d")
	c.object(cluster.CSIDrivers, "tracked", "spec: {storageCapacity: true}")
	for i := range claimNames {
		c.randomClaim(fmt.Sprint("data", i))
		c.changeStorage()
	}
}

func (c *churn) changeStorage() {
	switch roll := c.IntN(16); {
	case roll == 0:
		c.randomClass(c.oneOf("c", "d"))
	case roll == 1:
		c.st.RemoveObject(cluster.KeyOf(cluster.Volumes, "", fmt.Sprint("pv", c.IntN(8))))
	case roll == 2:
		c.st.RemoveObject(cluster.KeyOf(cluster.Claims, "default", c.claimName()))
	case roll == 3:
		c.object(cluster.CSIStorageCapacities, "default/"+c.app(), fmt.Sprintf("storageClassName: %s, capacity: %dGi, nodeTopology: {matchLabels: {%s}}",
			c.oneOf("c", "d"), 3+c.IntN(20), c.oneOf("ZONE: x", "HOST: "+c.nodeName())))
	case roll < 7:
		c.object(cluster.CSINodes, c.nodeName(), fmt.Sprintf("spec: {drivers: [{name: p, allocatable: {count: %d}}]}", 1+c.IntN(2)))
	case roll < 10:
		c.randomVolume()
	case roll < 14:
		c.randomClaim(c.claimName())
	default:
		BindImmediateClaims(c.st, choice.First{})
	}
}

func storageIn(changes []cluster.Change) (objects []*api.Object) {
	for _, c := range changes {
		if kind := c.Object.GroupKind(); kind == cluster.Claims || kind == cluster.Volumes || kind == cluster.StorageClasses {
			objects = append(objects, c.Object)
		}
	}
	return objects
}

func TestBindingChangedClaimsEqualsBindingAll(t *testing.T) {
	bindings := 0
	for seed := range uint64(20) {
		c := &churn{world: newWorld(t), Rand: rand.New(rand.NewPCG(seed, 2))}
		c.randomStorage()
		for round, read := 0, 0; round < 60; round++ {
			c.changeStorage()
			all, changed := c.st.Clone(), storageIn(c.st.Journal[read:])
			read = len(c.st.Journal)
			BindImmediateClaims(all, choice.First{})
			BindChangedClaims(c.st, changed, choice.First{})
			if got, want := storageIn(c.st.Journal[read:]), storageIn(all.Journal); !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d, round %d: %d objects change, but %d if all are looked at", seed, round, len(got), len(want))
			}
			bindings += len(all.Journal)
			checkVolumeIndex(t, all)
			checkVolumeIndex(t, c.st)
		}
	}
	if bindings < 500 {
		t.Errorf("only %d objects changed", bindings)
	}
}

func checkVolumeIndex(t *testing.T, st *cluster.State) {
	t.Helper()
	byClaim := map[claimName][]*api.Object{{}: nil, {"default", "data0"}: nil}
	for _, o := range st.Objects(cluster.Volumes) {
		var name claimName
		if ref := o.Typed.(*corev1.PersistentVolume).Spec.ClaimRef; ref != nil {
			name = claimName{ref.Namespace, ref.Name}
		}
		byClaim[name] = append(byClaim[name], o)
	}
	for claim, want := range byClaim {
		got := st.UnclaimedVolumes()
		if claim.name != "" {
			got = st.VolumesClaimedBy(claim.namespace, claim.name)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("the index has %d volumes for %v, want %d", len(got), claim, len(want))
		}
	}
}
