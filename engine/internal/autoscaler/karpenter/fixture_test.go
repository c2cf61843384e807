package karpenter

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	k8stypes "k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/autoscaler"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/instancetype"
)

const (
	zoneKey   = corev1.LabelTopologyZone
	testClass = "nodeClassRef: {group: karpenter.test.sh, kind: TestNodeClass, name: default}"
)

// epoch is the date of every fixture.
var epoch = time.Date(2026, time.January, 5, 9, 30, 0, 0, time.UTC)

// fixture is a cluster that is built both as a state and as a question to the oracle. It is also the loop's host.
type fixture struct {
	autoscaler.Host
	st      *cluster.State
	loop    *Loop
	types   []*instancetype.Type
	objects []json.RawMessage
	claims  []oracleClaim
}

func (f *fixture) State() *cluster.State                   { return f.st }
func (f *fixture) InstanceTypes() []*instancetype.Type     { return f.types }
func (*fixture) Queued(*cluster.State, cluster.PodID) bool { return true }
func (*fixture) Recording() bool                           { return false }

func (*fixture) ConsolidatesOnlyAtLimits() bool { return false }

func newFixture() *fixture {
	f := &fixture{st: cluster.New()}
	f.st.SetClock(epoch)
	f.loop = New(f)
	return f
}

func marshal(v any) json.RawMessage {
	content, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return content
}

func fromYAML[T any](format string, args ...any) *T {
	var v T
	if err := yaml.UnmarshalStrict(fmt.Appendf(nil, format, args...), &v); err != nil {
		panic(fmt.Sprintf("%v in %s", err, fmt.Sprintf(format, args...)))
	}
	return &v
}

// put adds an object of a built-in kind, written in YAML.
func put[T any, P interface {
	*T
	metav1.Object
	runtime.Object
}](f *fixture, format string, args ...any) P {
	object := P(fromYAML[T](format, args...))
	f.st.PutObject(&api.Object{Key: cluster.KeyOf(object.GetObjectKind().GroupVersionKind().GroupKind(), object.GetNamespace(), object.GetName()), Typed: object})
	f.objects = append(f.objects, marshal(object))
	return object
}

func nodePoolObject(name, spec string) *api.Object {
	return &api.Object{
		Key: cluster.KeyOf(cluster.NodePools, "", name), Version: "v1", Typed: &metav1.PartialObjectMetadata{},
		Raw: *fromYAML[json.RawMessage]("{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: %s}, spec: {%s}}", name, spec),
	}
}

func (f *fixture) addPool(name, spec string) {
	o := nodePoolObject(name, spec)
	if _, errs := parseNodePool(o); errs != nil {
		panic(errs.String())
	}
	f.st.PutObject(o)
	f.objects = append(f.objects, o.Raw)
}

// workload is an owner, and the template of its pods.
type workload struct {
	id       cluster.WorkloadID
	template *cluster.Template
}

// addWorkload takes the metadata and the spec of its pods as the insides of YAML maps.
func (f *fixture) addWorkload(kind cluster.Kind, namespace, name, metadata, spec string) workload {
	pod := fromYAML[corev1.Pod]("{metadata: {namespace: %s, ownerReferences: [{apiVersion: apps/v1, kind: %s, name: %s, uid: %[3]s, controller: true}], %s}, spec: {%s}}",
		namespace, kind, name, metadata, spec)
	template := &corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels}, Spec: pod.Spec}
	object := &api.Object{Key: api.Key{Group: "apps", Kind: string(kind), Namespace: namespace, Name: name}}
	if kind == cluster.DaemonSet {
		set := fromYAML[appsv1.DaemonSet]("{apiVersion: apps/v1, kind: DaemonSet, metadata: {namespace: %s, name: %s, uid: %[2]s}}", namespace, name)
		set.Spec.Template = *template
		f.objects = append(f.objects, marshal(set))
	}
	return workload{f.st.PutWorkload(&cluster.WorkloadSpec{Object: object, ControllerKind: kind, PodTemplate: template}, cluster.NoWorkload), f.st.Intern(pod)}
}

// addPod adds a pod of some age, on a node or on none.
func (f *fixture) addPod(w workload, node cluster.NodeID, age time.Duration) cluster.PodID {
	owner := &f.st.Workloads[w.id]
	p := f.st.NewPod(fmt.Sprintf("%s-%02d", owner.Name, owner.Replicas), w.template, w.id)
	owner.Replicas++
	p.Node, p.Ready, p.Created, p.Started = node, node != cluster.NoNode && !f.st.Nodes[node].Failed, -age, -age
	return f.st.AddPod(p)
}

type oracleClaim struct {
	Node                            *corev1.Node
	Pool                            json.RawMessage
	Booting, Deleting, Nominated    bool
	Created, LastPodEvent, DriftsAt time.Time
}

type oracleType struct {
	Name                  string
	Capacity, Allocatable corev1.ResourceList
	Labels                map[string][]string
	Offerings             []oracleOffering
}

type oracleOffering struct {
	Zone, CapacityType string
	Price              float64
	Available          bool
}

// question is the input of engine/oracle/karpenter.
func (f *fixture) question(decisions ...string) []byte {
	st, keys := f.st, map[string]bool{}
	for _, t := range f.types {
		for key := range t.Labels {
			keys[key] = true
		}
	}
	var types []oracleType
	for _, t := range f.types {
		described := oracleType{Name: t.Name, Capacity: t.Capacity, Allocatable: t.Allocatable, Labels: map[string][]string{corev1.LabelTopologyZone: t.Zones}}
		for key := range keys {
			described.Labels[key] = strings.Fields(t.Labels[key])
		}
		for capacityType, price := range map[string]*instancetype.Price{onDemand: t.OnDemand, spot: t.Spot} {
			for i := 0; price != nil && i < len(t.Zones); i++ {
				lost := slices.Contains(st.Outages, cluster.Outage{Key: corev1.LabelTopologyZone, Value: t.Zones[i]})
				described.Offerings = append(described.Offerings, oracleOffering{t.Zones[i], capacityType, price.PerHour, !lost})
			}
		}
		slices.SortStableFunc(described.Offerings, func(a, b oracleOffering) int { return cmp.Compare(a.CapacityType, b.CapacityType) })
		for _, o := range described.Offerings {
			described.Labels[capacityTypeLabel] = slices.Compact(append(described.Labels[capacityTypeLabel], o.CapacityType))
		}
		types = append(types, described)
	}
	objects := slices.Clone(f.objects)
	for id := range st.AllPods() {
		objects = append(objects, marshal(f.podObject(id)))
	}
	for _, o := range st.Objects(cluster.DisruptionBudgets) {
		budget := *o.Typed.(*policyv1.PodDisruptionBudget)
		budget.Status.DisruptionsAllowed = int32(st.BudgetStatus(st.Budget(o)).Allowed)
		objects = append(objects, marshal(budget))
	}
	return marshal(struct {
		Now                  time.Time
		WellKnown, Decisions []string
		InstanceTypes        []oracleType
		Objects              []json.RawMessage
		NodeClaims           []oracleClaim
	}{epoch, slices.Sorted(maps.Keys(keys)), decisions, types, objects, f.claims})
}

func (f *fixture) podObject(id cluster.PodID) *corev1.Pod {
	p, pod := &f.st.Pods[id], f.st.PodObject(id)
	pod.UID, pod.CreationTimestamp = k8stypes.UID(p.FullName()), metav1.NewTime(epoch.Add(p.Created))
	if p.Pending() {
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable}}
	} else {
		pod.Status.StartTime = new(metav1.NewTime(epoch.Add(p.Started)))
	}
	return pod
}
