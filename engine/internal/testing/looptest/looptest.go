// Package looptest runs control loops on a small cluster, without a scenario or the real scheduler.
package looptest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/controller/attachdetach"
	"github.com/schedtest/sched-test/engine/internal/controller/claims"
	"github.com/schedtest/sched-test/engine/internal/controller/kubelet"
	"github.com/schedtest/sched-test/engine/internal/controller/nodelifecycle"
	"github.com/schedtest/sched-test/engine/internal/controller/tainteviction"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
	"github.com/schedtest/sched-test/engine/internal/loop"
)

// Cluster is a loop.Host for tests. It places each pod on the healthy node with the fewest pods
// that has room for it.
type Cluster struct {
	*controller.Manager
	// Events has all events so far.
	Events []string
	// MostPods and LeastRunning are the extremes since the last Apply.
	MostPods, LeastRunning int

	t        testing.TB
	st       *cluster.State
	loops    []loop.Loop
	observed int
	running  int
}

// New makes a cluster with the nodes a and b, of 4 CPUs each.
func New(t testing.TB, controllers ...controller.Controller) *Cluster {
	c := &Cluster{t: t, st: cluster.New()}
	c.Manager = controller.New(host{c}, nil, nil, controllers...)
	c.loops = []loop.Loop{nodelifecycle.New(c.Host), tainteviction.New(c.Host), kubelet.New(c.Host, nil), claims.New(c.Host), attachdetach.New(c.Host), c.Manager}
	c.AddNodes("a", "b")
	return c
}

// AddNodes adds nodes of 4 CPUs.
func (c *Cluster) AddNodes(names ...string) {
	for _, name := range names {
		node := &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelHostname: name, corev1.LabelOSStable: "linux"}},
			Status:     corev1.NodeStatus{Allocatable: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("4"), corev1.ResourcePods: resource.MustParse("110")}},
		}
		c.st.PutNode(cluster.NewNodeSpec(node, "", diag.Pos{}, false))
	}
	c.Settle()
}

// Node finds a node by name.
func (c *Cluster) Node(name string) cluster.NodeID { return c.st.NodeNamed(name) }

// Workload is the YAML of a workload named web, whose pods ask for one CPU. spec and podSpec are
// further fields, in flow style.
func Workload(kind cluster.Kind, image, spec, podSpec string) string {
	template := fmt.Sprintf("template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: %s, resources: {requests: {cpu: 1}}}], %s}}", image, podSpec)
	if kind.Traits().Completes {
		return fmt.Sprintf("{apiVersion: batch/v1, kind: Job, metadata: {name: web}, spec: {%s, %s}}", strings.Replace(template, "spec: {", "spec: {restartPolicy: Never, ", 1), spec)
	}
	return fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, %s, %s}}", kind, template, spec)
}

// Read decodes, defaults and validates objects.
func (c *Cluster) Read(text string, live bool) (objects []*api.Object) {
	c.t.Helper()
	entries, errs := manifest.DecodeAll(document.FromText([]byte(text), "test.yaml"), manifest.Options{Live: live})
	for _, entry := range entries {
		o, invalid := admission.Prepare(entry.Object, nil)
		objects, errs = append(objects, o), append(errs, invalid...)
	}
	if len(errs) > 0 {
		c.t.Fatalf("%v\nin:\n%s", errs, text)
	}
	return objects
}

// Apply creates or updates objects, and settles. It gives the last workload among them.
func (c *Cluster) Apply(text string) cluster.WorkloadID {
	c.t.Helper()
	c.MostPods, c.LeastRunning = c.st.PodCount(), c.running
	id := cluster.NoWorkload
	for _, o := range c.Read(text, false) {
		if controller.KindOf(o) == "" {
			c.st.PutObject(o)
		} else {
			id = c.Put(o, controller.WrittenReplicas(o))
		}
	}
	c.Settle()
	return id
}

// Settle runs the loops and places pods until nothing is left to do.
func (c *Cluster) Settle() {
	for busy := true; busy; {
		c.catchUp()
		busy = slices.ContainsFunc(c.loops, func(l loop.Loop) bool { return l.Sync(choice.First{}) }) || c.placeOne()
	}
}

// Wait lets time pass.
func (c *Cluster) Wait(d time.Duration) {
	c.Settle()
	for until := c.st.Now + d; c.st.Now < until; c.Settle() {
		next := until
		for _, l := range c.loops {
			next = min(next, l.NextTimer())
		}
		for _, l := range c.loops {
			l.AdvanceTo(next)
		}
		c.st.Now = next
	}
}

func (c *Cluster) catchUp() {
	for ; c.observed < len(c.st.Journal); c.observed++ {
		change := &c.st.Journal[c.observed]
		c.running += int(change.Running)
		c.MostPods, c.LeastRunning = max(c.MostPods, c.st.PodCount()), min(c.LeastRunning, c.running)
		for _, l := range c.loops {
			l.Observe(change)
		}
	}
}

func (c *Cluster) placeOne() bool {
	for _, pod := range c.Pods() {
		p, best := &c.st.Pods[pod], cluster.NoNode
		for id, n := range c.st.AllNodes() {
			fits := p.Pending() && (p.Pinned == cluster.NoNode || p.Pinned == id) && kubelet.OutOf(p.Template, n) == "" &&
				n.ToleratedBy(p.Template.Pod.Spec.Tolerations, corev1.TaintEffectNoSchedule) && n.ToleratedBy(p.Template.Pod.Spec.Tolerations, corev1.TaintEffectNoExecute)
			if fits && (best == cluster.NoNode || n.PodCount < c.st.Nodes[best].PodCount) {
				best = id
			}
		}
		if best != cluster.NoNode {
			c.st.Bind(pod, best)
			return true
		}
	}
	return false
}

// Pods lists all pods by name.
func (c *Cluster) Pods() (pods []cluster.PodID) {
	for pod := range c.st.AllPods() {
		pods = append(pods, pod)
	}
	c.st.SortPods(pods)
	return pods
}

// Pod finds a pod by name.
func (c *Cluster) Pod(name string) cluster.PodID {
	c.t.Helper()
	for pod, p := range c.st.AllPods() {
		if p.Name == name {
			return pod
		}
	}
	c.t.Fatalf("there is no pod %s", name)
	return cluster.NoPod
}

// WantPods settles, and checks all pods against a list such as "web-0@a web-1@b:terminating web-2".
func (c *Cluster) WantPods(want string) {
	c.t.Helper()
	c.Settle()
	var got []string
	for _, pod := range c.Pods() {
		switch p := &c.st.Pods[pod]; {
		case p.Pending():
			got = append(got, p.Name)
		case p.Terminating:
			got = append(got, p.Name+"@"+c.st.Nodes[p.Node].Name+":terminating")
		case !p.Ready:
			got = append(got, p.Name+"@"+c.st.Nodes[p.Node].Name+":unready")
		default:
			got = append(got, p.Name+"@"+c.st.Nodes[p.Node].Name)
		}
	}
	if all := strings.Join(got, " "); all != want {
		c.t.Fatalf("at %v the pods are %q, want %q", c.st.Now, all, want)
	}
}

type host struct{ c *Cluster }

func (h host) State() *cluster.State { return h.c.st }

func (h host) Loops() []loop.Loop { return h.c.loops }

func (h host) CatchUp() { h.c.catchUp() }

func (h host) Bind(pod cluster.PodID, node cluster.NodeID) { h.c.st.Bind(pod, node) }

func (h host) Adjust(_ cluster.WorkloadID, t *cluster.Template) *cluster.Template { return t }

func (h host) Recording() bool { return true }

func (h host) Eventf(format string, args ...any) {
	h.c.Events = append(h.c.Events, fmt.Sprintf(format, args...))
}

func (h host) Fail(err *diag.Error) { h.c.t.Fatal(err) }
