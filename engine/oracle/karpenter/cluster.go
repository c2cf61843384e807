package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"github.com/awslabs/operatorpkg/status"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	v1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	"sigs.k8s.io/karpenter/pkg/cloudprovider/fake"
	"sigs.k8s.io/karpenter/pkg/controllers/dynamicresources/deviceallocation"
	nodeclaimdisruption "sigs.k8s.io/karpenter/pkg/controllers/nodeclaim/disruption"
	"sigs.k8s.io/karpenter/pkg/controllers/provisioning"
	"sigs.k8s.io/karpenter/pkg/controllers/state"
	"sigs.k8s.io/karpenter/pkg/events"
	"sigs.k8s.io/karpenter/pkg/scheduling"
	"sigs.k8s.io/karpenter/pkg/state/virtualpods"
)

// question is a cluster, and the decisions that are wanted of it.
type question struct {
	Now           time.Time
	WellKnown     []string
	InstanceTypes []instanceType
	// Objects are NodePools and Kubernetes objects, with their defaults and statuses.
	Objects    []json.RawMessage
	NodeClaims []nodeClaim
	Decisions  []string
}

type instanceType struct {
	Name                  string
	Capacity, Allocatable corev1.ResourceList
	// Labels has the values of each key. A key with none does not exist on the type.
	Labels    map[string][]string
	Offerings []struct {
		Zone, CapacityType string
		Price              float64
		Available          bool
	}
}

// nodeClaim is a node that Karpenter owns.
type nodeClaim struct {
	Node corev1.Node
	// Pool is the NodePool as it was when the node was launched.
	Pool                            v1.NodePool
	Booting, Deleting, Nominated    bool
	Created, LastPodEvent, DriftsAt time.Time
}

type discardEvents struct{}

func (discardEvents) Publish(...events.Event) {}

// karpenter is its controllers over a cluster in memory.
type karpenter struct {
	clock       *clocktesting.FakeClock
	client      client.Client
	cloud       *fake.CloudProvider
	cluster     *state.Cluster
	provisioner *provisioning.Provisioner
}

func start(ctx context.Context, q *question) (*karpenter, error) {
	v1.WellKnownLabels.Insert(q.WellKnown...)
	k := &karpenter{clock: clocktesting.NewFakeClock(q.Now), cloud: fake.NewCloudProvider()}
	for _, t := range q.InstanceTypes {
		k.cloud.InstanceTypes = append(k.cloud.InstanceTypes, t.upstream())
	}
	decoder := serializer.NewCodecFactory(scheme.Scheme).UniversalDeserializer()
	var objects []client.Object
	for _, raw := range q.Objects {
		decoded, _, err := decoder.Decode(raw, nil, nil)
		if err != nil {
			return nil, fmt.Errorf("decoding %s: %w", raw, err)
		}
		if pool, ok := decoded.(*v1.NodePool); ok {
			pool.Annotations = hashOf(pool)
			pool.StatusConditions().SetTrue(v1.ConditionTypeValidationSucceeded)
			pool.StatusConditions().SetTrue(v1.ConditionTypeNodeClassReady)
		}
		objects = append(objects, decoded.(client.Object))
	}
	claims := make([]*v1.NodeClaim, len(q.NodeClaims))
	for i := range q.NodeClaims {
		c := &q.NodeClaims[i]
		c.Node.Spec.ProviderID = c.Node.Name
		claims[i] = c.upstream()
		if objects = append(objects, claims[i]); !c.Booting {
			objects = append(objects, &c.Node)
		}
	}
	k.client = newMemory(objects)
	k.cluster = state.NewCluster(k.clock, k.client, k.cloud)
	k.provisioner = provisioning.NewProvisioner(k.client, discardEvents{}, k.cloud, k.cluster, k.clock,
		deviceallocation.NewController(k.client), virtualpods.NewVirtualPodCache(k.client))
	for i, claim := range claims {
		if err := k.setConditions(ctx, claim, q.NodeClaims[i].DriftsAt); err != nil {
			return nil, err
		}
		k.cluster.UpdateNodeClaim(claim)
	}
	if err := k.inform(ctx, objects); err != nil {
		return nil, err
	}
	for _, c := range q.NodeClaims {
		if c.Deleting {
			k.cluster.MarkForDeletion(c.Node.Name)
		}
		if c.Nominated {
			k.cluster.NominateNodeForPod(ctx, c.Node.Name)
		}
	}
	return k, nil
}

// setConditions has Karpenter work out, as of an earlier instant, whether a node has drifted, and then whether it may be consolidated now.
func (k *karpenter) setConditions(ctx context.Context, claim *v1.NodeClaim, driftsAt time.Time) error {
	for _, at := range []time.Time{driftsAt, k.clock.Now()} {
		if _, err := nodeclaimdisruption.NewController(clocktesting.NewFakeClock(at), k.client, k.cloud).Reconcile(ctx, claim); err != nil {
			return err
		}
	}
	return nil
}

// inform does what Karpenter's informers would.
func (k *karpenter) inform(ctx context.Context, objects []client.Object) error {
	for _, o := range objects {
		if node, ok := o.(*corev1.Node); ok {
			if err := k.cluster.UpdateNode(ctx, node); err != nil {
				return err
			}
		}
	}
	for _, o := range objects {
		var err error
		switch o := o.(type) {
		case *corev1.Pod:
			err = k.cluster.UpdatePod(ctx, o)
		case *appsv1.DaemonSet:
			err = k.cluster.UpdateDaemonSet(ctx, o)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func hashOf(pool *v1.NodePool) map[string]string {
	return map[string]string{v1.NodePoolHashAnnotationKey: pool.Hash(), v1.NodePoolHashVersionAnnotationKey: v1.NodePoolHashVersion}
}

func (c *nodeClaim) upstream() *v1.NodeClaim {
	claim := c.Pool.Spec.Template.ToNodeClaim()
	claim.ObjectMeta = metav1.ObjectMeta{
		Name: c.Node.Name, UID: types.UID(c.Node.Name), CreationTimestamp: metav1.NewTime(c.Created),
		Labels: maps.Clone(c.Node.Labels), Annotations: hashOf(&c.Pool),
	}
	claim.Status = v1.NodeClaimStatus{ProviderID: c.Node.Name, Capacity: c.Node.Status.Capacity, Allocatable: c.Node.Status.Allocatable}
	conditions := claim.StatusConditions(status.WithClock(clocktesting.NewFakeClock(c.Created)))
	conditions.SetTrue(v1.ConditionTypeLaunched)
	if !c.Booting {
		conditions.SetTrue(v1.ConditionTypeRegistered)
		conditions.SetTrue(v1.ConditionTypeInitialized)
		claim.Status.NodeName, claim.Status.LastPodEventTime = c.Node.Name, metav1.NewTime(c.LastPodEvent)
	}
	return claim
}

func (t *instanceType) upstream() *cloudprovider.InstanceType {
	it := &cloudprovider.InstanceType{
		Name: t.Name, Capacity: t.Capacity, Requirements: scheduling.NewRequirements(),
		Overhead: &cloudprovider.InstanceTypeOverhead{KubeReserved: corev1.ResourceList{}},
	}
	for name, amount := range t.Capacity {
		amount.Sub(t.Allocatable[name])
		it.Overhead.KubeReserved[name] = amount
	}
	for key, values := range t.Labels {
		it.Requirements.Add(scheduling.NewRequirement(key, corev1.NodeSelectorOpIn, values...))
	}
	for _, o := range t.Offerings {
		it.Offerings = append(it.Offerings, &cloudprovider.Offering{
			Price: o.Price, Available: o.Available,
			Requirements: scheduling.NewLabelRequirements(map[string]string{corev1.LabelTopologyZone: o.Zone, v1.CapacityTypeLabelKey: o.CapacityType}),
		})
	}
	return it
}
