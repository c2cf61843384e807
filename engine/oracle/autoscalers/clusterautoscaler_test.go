package autoscalers

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	testprovider "sigs.k8s.io/cluster-autoscaler/pkg/cloudprovider/test"
	cacontext "sigs.k8s.io/cluster-autoscaler/pkg/context"
	"sigs.k8s.io/cluster-autoscaler/pkg/core/scaledown/pdb"
	"sigs.k8s.io/cluster-autoscaler/pkg/core/scaleup/equivalence"
	"sigs.k8s.io/cluster-autoscaler/pkg/core/scaleup/orchestrator"
	"sigs.k8s.io/cluster-autoscaler/pkg/estimator"
	"sigs.k8s.io/cluster-autoscaler/pkg/expander"
	"sigs.k8s.io/cluster-autoscaler/pkg/expander/waste"
	"sigs.k8s.io/cluster-autoscaler/pkg/processors"
	"sigs.k8s.io/cluster-autoscaler/pkg/simulator"
	"sigs.k8s.io/cluster-autoscaler/pkg/simulator/clustersnapshot"
	"sigs.k8s.io/cluster-autoscaler/pkg/simulator/clustersnapshot/testsnapshot"
	"sigs.k8s.io/cluster-autoscaler/pkg/simulator/drainability/rules"
	"sigs.k8s.io/cluster-autoscaler/pkg/simulator/framework"
	"sigs.k8s.io/cluster-autoscaler/pkg/simulator/options"
	"sigs.k8s.io/cluster-autoscaler/pkg/simulator/utilization"
	kubeutil "sigs.k8s.io/cluster-autoscaler/pkg/utils/kubernetes"
	"sigs.k8s.io/cluster-autoscaler/pkg/utils/taints"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/sim"
	"github.com/schedtest/sched-test/engine/internal/testing/scaling"
)

// clusterAutoscaler asks the parts of the real one that can be imported, with its default flags.
type clusterAutoscaler struct {
	snapshot clustersnapshot.ClusterSnapshot
}

func newClusterAutoscaler(t *testing.T) clusterAutoscaler {
	t.Helper()
	return clusterAutoscaler{testsnapshot.NewTestSnapshotOrDie(t)}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// podsOf gives the pods as the API server would.
func podsOf(st *cluster.State) (placed, pending []*corev1.Pod) {
	for id, p := range st.AllPods() {
		pod := st.PodObject(id).DeepCopy()
		pod.UID, pod.CreationTimestamp, pod.Status.StartTime = types.UID(p.FullName()), metav1.NewTime(epoch), new(metav1.NewTime(epoch))
		for i := range pod.OwnerReferences {
			pod.OwnerReferences[i].UID = types.UID(pod.OwnerReferences[i].Name)
		}
		if !p.Pending() {
			placed = append(placed, pod)
		} else if p.Pinned == cluster.NoNode {
			pending = append(pending, pod)
		}
	}
	return placed, pending
}

// nodeOf has a capacity, by which the real expander measures waste.
func nodeOf(n *cluster.NodeSpec) *corev1.Node {
	node := n.Object.DeepCopy()
	node.Status.Capacity = node.Status.Allocatable
	return node
}

func workloadsOf[T metav1.Object](st *cluster.State) (all []T) {
	for _, w := range st.AllWorkloads() {
		if typed, ok := w.Typed.(T); ok {
			all = append(all, typed)
		}
	}
	return all
}

// load puts the nodes and pods into the real snapshot in a random order, and gives the pending pods.
func (a clusterAutoscaler) load(t *testing.T, d dice, st *cluster.State) (pending []*corev1.Pod) {
	t.Helper()
	var nodes []*corev1.Node
	for _, n := range st.AllNodes() {
		nodes = append(nodes, nodeOf(n.NodeSpec))
	}
	placed, pending := podsOf(st)
	d.Shuffle(len(placed), func(i, j int) { placed[i], placed[j] = placed[j], placed[i] })
	if err := a.snapshot.SetClusterState(t.Context(), nodes, placed, nil, nil); err != nil {
		t.Fatal(err)
	}
	return pending
}

func (a clusterAutoscaler) scaleUp(t *testing.T, d dice) (string, func(*sim.World) []string) {
	t.Helper()
	var text strings.Builder
	var pools []string
	text.WriteString("nodes:\n")
	for i := range d.between(1, 3) {
		count := d.between(0, 2)
		pools = append(pools, fmt.Sprint("p", i))
		fmt.Fprintf(&text, "- {name: p%d, count: %d, %s, autoscale: {min: 0, max: %d}}\n", i, count, randomShape(d, pick(d, 2, 4, 8)), count+pick(d, 0, 1, 3, 30, 30))
	}
	text.WriteString("pods:\n" + randomDaemon(d))
	for i := range d.between(1, 4) {
		fmt.Fprintf(&text, "- {name: w%d, replicas: %d, requests: {cpu: %dm, memory: %dMi}%s}\n", i, d.between(1, 9), d.between(100, 3500), d.between(100, 7000), randomConstraint(d, fmt.Sprint("w", i)))
	}
	text.WriteString("steps: {wait: 10s}\n")
	return text.String(), func(w *sim.World) []string { return a.leastWaste(t, w, pools, a.load(t, d, w.State)) }
}

// leastWaste follows prepareScaleUp, which needs more of a running autoscaler than can be imported.
func (a clusterAutoscaler) leastWaste(t *testing.T, w *sim.World, pools []string, pending []*corev1.Pod) (answers []string) {
	t.Helper()
	limiter := estimator.NewThresholdBasedEstimationLimiter([]estimator.Threshold{estimator.NewStaticThreshold(1000, time.Minute), estimator.NewSngCapacityThreshold()})
	o := orchestrator.New()
	o.Initialize(&cacontext.AutoscalingContext{ClusterSnapshot: a.snapshot}, &processors.AutoscalingProcessors{}, nil,
		must(estimator.NewEstimatorBuilder(estimator.BinpackingEstimatorName, limiter, estimator.NewDecreasingPodOrderer(), nil, false)), taints.TaintConfig{}, nil)
	provider, groups := testprovider.NewTestCloudProviderBuilder().Build(), equivalence.BuildPodGroups(pending)
	templates := map[string]*framework.NodeInfo{}
	var all []expander.Option
	for _, name := range pools {
		pool, size := w.ClusterAutoscaler().Pool(name), 0
		for _, n := range w.State.AllNodes() {
			if n.Pool == name {
				size++
			}
		}
		if size >= pool.Max {
			continue
		}
		provider.AddNodeGroup(name, pool.Min, pool.Max, size)
		template, err := simulator.SanitizedTemplateNodeInfoFromNodeInfo(t.Context(), framework.NewNodeInfo(nodeOf(pool.Shapes[0]), nil), name, workloadsOf[*appsv1.DaemonSet](w.State), true, taints.TaintConfig{})
		if err != nil {
			t.Fatal(err)
		}
		templates[name] = template
		group := provider.GetNodeGroup(name)
		schedulable := map[string][]estimator.PodEquivalenceGroup{name: o.SchedulablePodGroups(t.Context(), groups, group, template)}
		if option := o.ComputeExpansionOption(t.Context(), group, schedulable, templates, w.State.NodeCount(), epoch, false); len(option.Pods) > 0 && option.NodeCount > 0 {
			all = append(all, option)
		}
	}
	for _, best := range waste.NewFilter().BestOptions(t.Context(), all, templates) {
		answers = append(answers, scaling.ScaleUpAnswer(best.NodeGroup.Id(), best.NodeCount))
	}
	if len(answers) == 0 {
		return []string{scaling.NoScaleUp}
	}
	return answers
}

func (a clusterAutoscaler) removal(t *testing.T, d dice) (string, func(*sim.World) []string) {
	t.Helper()
	var text, budgets strings.Builder
	cores := pick(d, 2, 4, 8)
	fmt.Fprintf(&text, "nodes:\n- {name: %s, count: 1, %s, autoscale: {min: 0, max: 1}}\n", scaling.Spare, randomShape(d, cores))
	for i := range d.between(1, 3) {
		fmt.Fprintf(&text, "- {name: fixed%d, %s}\n", i, randomShape(d, pick(d, 2, 4, 8)))
	}
	text.WriteString("pods:\n" + randomDaemon(d))
	if d.oneIn(4) {
		// This takes the node close to the threshold of utilization.
		fmt.Fprintf(&text, "- {name: ballast, kind: DaemonSet, requests: {cpu: %dm}, nodeSelector: {kubernetes.io/hostname: %s-0}}\n", cores*d.between(400, 600), scaling.Spare)
	}
	for i := range d.between(1, 4) {
		name, namespace := fmt.Sprint("w", i), "default"
		if d.oneIn(8) {
			namespace = metav1.NamespaceSystem
		}
		kind := pick(d, "Deployment", "Deployment", "Deployment", "StatefulSet", "StatefulSet", "Job")
		controller := fmt.Sprintf(", kind: %s, replicas: %d", kind, d.between(1, 4))
		if d.oneIn(12) {
			controller = ""
		}
		fmt.Fprintf(&text, "- {name: %s, namespace: %s%s, requests: {cpu: %dm, memory: %dMi}%s%s}\n",
			name, namespace, controller, d.between(50, 1200), d.between(50, 2500), randomConstraint(d, name), randomObstacle(d))
		if d.oneIn(4) {
			fmt.Fprintf(&budgets, "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: %s, namespace: %s}, spec: {minAvailable: %d, selector: {matchLabels: {app: %[1]s}}}}\n", name, namespace, d.between(1, 3))
		}
	}
	text.WriteString("steps: {wait: 10s}\n" + budgets.String())
	return text.String(), func(w *sim.World) []string {
		a.load(t, d, w.State)
		return []string{scaling.RemovalAnswer(a.unneeded(t, w.State))}
	}
}

func (a clusterAutoscaler) unneeded(t *testing.T, st *cluster.State) bool {
	t.Helper()
	name, now := scaling.SpareNode(st).Name, epoch.Add(10*time.Second)
	if must(utilization.Calculate(t.Context(), must(a.snapshot.GetNodeInfo(name)), false, false, false, nil, now)).Utilization >= 0.5 {
		return false
	}
	var budgets []*policyv1.PodDisruptionBudget
	for _, o := range st.Objects(cluster.DisruptionBudgets) {
		budget := o.Typed.(*policyv1.PodDisruptionBudget).DeepCopy()
		budget.Status.DisruptionsAllowed = int32(st.BudgetStatus(st.Budget(o)).Allowed)
		budgets = append(budgets, budget)
	}
	tracker := pdb.NewBasicRemainingPdbTracker()
	if err := tracker.SetPdbs(budgets); err != nil {
		t.Fatal(err)
	}
	listers := kubeutil.NewListerRegistry(nil, nil, nil, nil,
		must(kubeutil.NewTestDaemonSetLister(workloadsOf[*appsv1.DaemonSet](st))), nil, must(kubeutil.NewTestJobLister(workloadsOf[*batchv1.Job](st))),
		must(kubeutil.NewTestReplicaSetLister(workloadsOf[*appsv1.ReplicaSet](st))), must(kubeutil.NewTestStatefulSetLister(workloadsOf[*appsv1.StatefulSet](st))))
	flags := options.NodeDeleteOptions{SkipNodesWithSystemPods: true, SkipNodesWithLocalStorage: true, SkipNodesWithCustomControllerPods: true, BspDisruptionTimeout: time.Hour}
	destinations := map[string]bool{}
	for _, n := range st.AllNodes() {
		destinations[n.Name] = true
	}
	removable, _ := simulator.NewRemovalSimulator(listers, a.snapshot, flags, rules.Default(flags), false).SimulateNodeRemoval(t.Context(), name, destinations, now, tracker)
	return removable != nil
}

func randomShape(d dice, cores int) string {
	shape := fmt.Sprintf("cpu: %d, memory: %dGi, zone: %s, labels: {disk: %s}", cores, pick(d, 4, 8, 16, 32), pick(d, "a", "b"), pick(d, "ssd", "hdd"))
	if d.oneIn(6) {
		shape += ", taints: ['team=a:NoSchedule']"
	}
	return shape
}

func randomDaemon(d dice) string {
	if d.oneIn(2) {
		return ""
	}
	return fmt.Sprintf("- {name: agent, kind: DaemonSet, requests: {cpu: %dm, memory: %dMi}%s}\n", d.between(50, 600), d.between(50, 900), pick(d, "", ", nodeSelector: {disk: ssd}", ", tolerations: [{operator: Exists}]"))
}

func randomConstraint(d dice, app string) string {
	key := pick(d, corev1.LabelHostname, corev1.LabelHostname, corev1.LabelTopologyZone)
	term := func(kind, app string) string {
		return fmt.Sprintf(", affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: %s, labelSelector: {matchLabels: {app: %s}}}]}}", kind, key, app)
	}
	return pick(d, slices.Concat(make([]string, 4), []string{
		", nodeSelector: {disk: ssd}", ", tolerations: [{key: team, operator: Exists}]",
		term("podAntiAffinity", app), term("podAntiAffinity", "w0"), term("podAffinity", "w0"),
		fmt.Sprintf(", topologySpreadConstraints: [{maxSkew: %d, topologyKey: %s, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: %s}}}]", d.between(1, 2), key, app),
	})...)
}

func randomObstacle(d dice) string {
	const prefix = ", annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict"
	annotation := pick(d, slices.Concat(make([]string, 12), []string{prefix + ": 'true'}", prefix + ": 'true'}", prefix + ": 'false'}", prefix + "-local-volumes: v}"})...)
	return annotation + pick(d, slices.Concat(make([]string, 12), []string{
		", volumes: [{name: v, emptyDir: {}}]", ", volumes: [{name: v, emptyDir: {medium: Memory}}]", ", volumes: [{name: v, hostPath: {path: /data}}]",
	})...)
}
