package scheduler

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// world is a state and its scheduler. Its helpers take YAML in flow style, in which HOST and ZONE
// stand for the well-known labels.
type world struct {
	testing.TB
	st *cluster.State
	s  *Scheduler
}

func newWorld(t testing.TB) *world { return worldOn(t, kubeversion.Default) }

func worldOn(t testing.TB, version kubeversion.Version) *world {
	config, _ := NewConfig(version, nil, nil)
	w := &world{t, cluster.New(), New(config)}
	w.st.Kubernetes = version
	return w
}

var shorthand = strings.NewReplacer(
	"HOST", corev1.LabelHostname, "ZONE", corev1.LabelTopologyZone,
	"REQUIRED", "requiredDuringSchedulingIgnoredDuringExecution", "PREFERRED", "preferredDuringSchedulingIgnoredDuringExecution",
)

func decode[T any](t testing.TB, fields string, into *T) *T {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte("{"+shorthand.Replace(fields)+"}"), into); err != nil {
		t.Fatalf("%s: %v", fields, err)
	}
	return into
}

func readConfig(t testing.TB, fields string, plugins map[string]Plugin) (*Config, diag.List) {
	t.Helper()
	raw, err := yaml.YAMLToJSON([]byte("{" + shorthand.Replace(fields) + "}"))
	if err != nil {
		t.Fatal(err)
	}
	key := api.Key{Group: "kubescheduler.config.k8s.io", Kind: "KubeSchedulerConfiguration"}
	return NewConfig(kubeversion.Default, &api.Object{Key: key, Version: "v1", Raw: raw}, plugins)
}

func (w *world) configure(profile string, plugins map[string]Plugin) {
	w.Helper()
	config, errs := readConfig(w, "profiles: [{schedulerName: default-scheduler, "+profile+"}]", plugins)
	if len(errs) > 0 {
		w.Fatal(errs)
	}
	w.s = New(config)
}

func amounts(cpu, memory string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)}
}

// newNode has 4 cores and 16Gi unless the fields say otherwise.
func (w *world) newNode(name, zone, fields string) *corev1.Node {
	w.Helper()
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelHostname: name}}}
	if zone != "" {
		node.Labels[corev1.LabelTopologyZone] = zone
	}
	node.Status.Allocatable = amounts("4", "16Gi")
	node.Status.Allocatable[corev1.ResourcePods] = resource.MustParse("110")
	return decode(w, fields, node)
}

func (w *world) putNode(node *corev1.Node) cluster.NodeID {
	return w.st.PutNode(cluster.NewNodeSpec(node, "", diag.Pos{}, false))
}

func (w *world) node(name, zone, fields string) cluster.NodeID {
	w.Helper()
	return w.putNode(w.newNode(name, zone, fields))
}

// template has the label app, and one container unless the spec has its own.
func (w *world) template(app, requests, spec string) *cluster.Template {
	w.Helper()
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Labels: map[string]string{"app": app}}}
	if namespace, name, found := strings.Cut(app, "/"); found {
		pod.Namespace, pod.Labels["app"] = namespace, name
	}
	if decode(w, spec, &pod.Spec); len(pod.Spec.Containers) == 0 {
		pod.Spec.Containers = []corev1.Container{{Name: "main", Image: "app", Resources: corev1.ResourceRequirements{Requests: *decode(w, requests, &corev1.ResourceList{})}}}
	}
	return w.st.Intern(pod)
}

// owner is a workload of some kind that selects the template's app.
func (w *world) owner(t *cluster.Template, acts cluster.Kind) cluster.WorkloadID {
	key := api.Key{Kind: string(acts), Namespace: t.Namespace, Name: t.Labels["app"]}
	if id := w.st.WorkloadAt(key); id != cluster.NoWorkload {
		return id
	}
	spec := &cluster.WorkloadSpec{Object: &api.Object{Key: key}, ControllerKind: acts, Selector: labels.SelectorFromSet(labels.Set{"app": key.Name})}
	return w.st.PutWorkload(spec, cluster.NoWorkload)
}

func (w *world) pending(name string, t *cluster.Template) cluster.PodID {
	return w.st.AddPod(w.st.NewPod(name, t, w.owner(t, cluster.BarePod)))
}

func (w *world) placed(name string, t *cluster.Template, node string) cluster.PodID {
	pod := w.pending(name, t)
	w.s.Bind(w.st, pod, w.st.NodeNamed(node), choice.First{})
	return pod
}

var fixtureKinds = map[schema.GroupKind]func(testing.TB, string) metav1.Object{
	cluster.Namespaces:           decoder[corev1.Namespace],
	cluster.Services:             decoder[corev1.Service],
	cluster.Volumes:              decoder[corev1.PersistentVolume],
	cluster.Claims:               decoder[corev1.PersistentVolumeClaim],
	cluster.StorageClasses:       decoder[storagev1.StorageClass],
	cluster.CSINodes:             decoder[storagev1.CSINode],
	cluster.CSIDrivers:           decoder[storagev1.CSIDriver],
	cluster.CSIStorageCapacities: decoder[storagev1.CSIStorageCapacity],
	cluster.DisruptionBudgets:    decoder[policyv1.PodDisruptionBudget],
}

func decoder[T any](t testing.TB, fields string) metav1.Object {
	t.Helper()
	return any(decode(t, fields, new(T))).(metav1.Object)
}

// object takes NAME or NAMESPACE/NAME.
func (w *world) object(kind schema.GroupKind, name, fields string) {
	w.Helper()
	typed := fixtureKinds[kind](w, fields)
	if namespace, rest, found := strings.Cut(name, "/"); found {
		typed.SetNamespace(namespace)
		name = rest
	}
	typed.SetName(name)
	w.st.PutObject(&api.Object{Key: cluster.KeyOf(kind, typed.GetNamespace(), name), Typed: typed})
}

// describe is "NODE", "NODE without VICTIMS" or "nowhere".
func (w *world) describe(o Outcome) string {
	switch {
	case o.Node != cluster.NoNode:
		return w.st.Nodes[o.Node].Name
	case o.Nominated == cluster.NoNode:
		return "nowhere"
	}
	var victims []string
	for _, id := range o.Victims {
		victims = append(victims, w.st.Pods[id].Name)
	}
	return w.st.Nodes[o.Nominated].Name + " without " + strings.Join(victims, ",")
}

func (w *world) wantOutcome(pod cluster.PodID, want string) {
	w.Helper()
	if got := w.describe(w.s.Schedule(w.st, pod, choice.First{})); got != want {
		w.Errorf("%s goes to %s, want %s", w.st.Pods[pod].Name, got, want)
	}
}

func (w *world) wantMessage(pod cluster.PodID, want string) {
	w.Helper()
	if got := w.s.Message(w.st, pod); got != want {
		w.Errorf("message:\n got %s\nwant %s", got, want)
	}
}

// wantReasons takes, for each node by name, its reasons joined by "; ".
func (w *world) wantReasons(pod cluster.PodID, want ...string) {
	w.Helper()
	var got []string
	for _, v := range w.s.Explain(w.st, pod).Nodes {
		got = append(got, strings.Join(v.Reasons, "; "))
	}
	if !slices.Equal(got, want) {
		w.Errorf("reasons for %s:\n got %q\nwant %q", w.st.Pods[pod].Name, got, want)
	}
}

// wantScores takes one plugin's weighted scores by node name, with "-" where there is none.
func (w *world) wantScores(pod cluster.PodID, plugin, want string) {
	w.Helper()
	var got []string
	for _, v := range w.s.Explain(w.st, pod).Nodes {
		if score, scored := v.Scores[plugin]; scored {
			got = append(got, fmt.Sprint(score))
		} else {
			got = append(got, "-")
		}
	}
	if text := strings.Join(got, " "); text != want {
		w.Errorf("%s scores %s for %s, want %s", plugin, text, w.st.Pods[pod].Name, want)
	}
}

// everyPath is a chooser that takes another path of picks after each advance, beginning with the first by name.
type everyPath struct {
	pickEnumerator
	// nodes are the options of the last choice of node, by name.
	nodes     []cluster.NodeID
	questions int
}

func (*everyPath) Canonical() bool { return false }

func (e *everyPath) Option(_ choice.Tie, names []string) int {
	if len(names) > 1 {
		e.questions++
	}
	return e.pick(make([]*potentialVictim, len(names)))
}

func (e *everyPath) Node(st *cluster.State, tie choice.Tie, tied []cluster.NodeID) cluster.NodeID {
	st.SortNodes(tied)
	e.nodes = slices.Clone(tied)
	return tied[e.Option(tie, make([]string, len(tied)))]
}

func (e *everyPath) Pod(st *cluster.State, tie choice.Tie, tied []cluster.PodID) cluster.PodID {
	st.SortPods(tied)
	return tied[e.Option(tie, make([]string, len(tied)))]
}

// outcomes lists all that a cycle can come to, sorted.
func (w *world) outcomes(pod cluster.PodID) (all []string) {
	for paths := new(everyPath); ; {
		all = append(all, w.describe(w.s.Schedule(w.st, pod, paths)))
		if !paths.advance() {
			slices.Sort(all)
			return slices.Compact(all)
		}
	}
}

func selects(app string) string { return "labelSelector: {matchLabels: {app: " + app + "}}" }

func spreadOver(key, when, app, more string) string {
	return "topologySpreadConstraints: [{maxSkew: 1, topologyKey: " + key + ", whenUnsatisfiable: " + when + ", " + selects(app) + ", " + more + "}]"
}

func required(affinity, key, app, more string) string {
	return "affinity: {" + affinity + ": {REQUIRED: [{topologyKey: " + key + ", " + selects(app) + ", " + more + "}]}}"
}

func preferred(affinity, key, app string, weight int) string {
	return fmt.Sprintf("affinity: {%s: {PREFERRED: [{weight: %d, podAffinityTerm: {topologyKey: %s, %s}}]}}", affinity, weight, key, selects(app))
}
