package controlplane

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// act does what kubectl would for a step. The step has no name of its own, and its selectors are plain names.
func (c *cluster) act(step *scenario.Step, together bool) (err error) {
	f := step.Action.Footprint()
	switch action, _, _ := strings.Cut(step.Name, " "); action {
	case "pods", "nodes":
		return c.arrive(f.Items, together)
	case "patch":
		for _, p := range f.Patches {
			err = errors.Join(err, c.patchTarget(p.Target, string(p.JSON)))
		}
	case "scale":
		for _, s := range f.Scales {
			err = errors.Join(err, c.patchTarget(s.Target, fmt.Sprintf(`{"spec":{"replicas":%d}}`, s.Replicas)))
		}
	case "restart":
		for _, target := range f.Objects {
			err = errors.Join(err, c.patchTarget(target, fmt.Sprintf(`{"spec":{"template":{"metadata":{"annotations":{"kubectl.kubernetes.io/restartedAt":%q}}}}}`, now())))
		}
	case "delete":
		c.Lock()
		defer c.Unlock()
		for _, target := range f.Objects {
			err = errors.Join(err, c.delete(pods, string(target.Name), metav1.DeleteOptions{}))
		}
	case "drain":
		c.drain(namesOf(f.Nodes)...)
	case "replace":
		return c.replace(namesOf(f.Nodes))
	default:
		return fmt.Errorf("the step %q is not supported", step.Name)
	}
	return err
}

func namesOf(sel selector.Selector) (names []string) {
	for _, term := range sel {
		names = append(names, string(term.Name))
	}
	return names
}

func resourceOf(kind string) string {
	plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})
	return plural.Resource
}

func (c *cluster) patchTarget(target selector.Term, patch string) error {
	c.Lock()
	defer c.Unlock()
	_, err := c.patch(resourceOf(target.Kind), "", string(target.Name), []byte(patch))
	return err
}

func (c *cluster) add(kind string, o object) error {
	c.Lock()
	defer c.Unlock()
	o = copyOf(o)
	if deployment, ok := o.(*appsv1.Deployment); ok {
		// A deadline changes no pod, and as it nears the controller syncs without pause.
		deployment.Spec.ProgressDeadlineSeconds = new(int32(math.MaxInt32))
	}
	_, err := c.create(resourceOf(kind), o)
	return err
}

// arrive creates items in the order that the format gives: nodes and other objects, DaemonSets,
// and then the other workloads, each of which settles first unless they come together.
func (c *cluster) arrive(items []scenario.Item, together bool) (err error) {
	var daemons, others []scenario.Item
	for _, item := range items {
		switch o := item.Object; {
		case o == nil:
			for i, name := range item.Nodes.Names() {
				err = errors.Join(err, c.add("Node", item.Nodes.Node(name, i, nil)))
			}
		case o.Kind == "DaemonSet":
			daemons = append(daemons, item)
		case slices.Contains([]string{"Deployment", "StatefulSet", "Job", "Pod"}, o.Kind):
			others = append(others, item)
		default:
			err = errors.Join(err, c.add(o.Kind, o.Typed.(object)))
		}
	}
	time.Sleep(time.Second)
	for i, item := range slices.Concat(daemons, others) {
		if !together && i >= len(daemons) && i > 0 {
			c.settle()
		}
		time.Sleep(c.latency())
		err = errors.Join(err, c.add(item.Object.Kind, item.Object.Typed.(object)))
	}
	return err
}

// drain follows kubectl's pkg/drain/drain.go, evictPods. It reports whether every pod went.
func (c *cluster) drain(names ...string) (finished bool) {
	c.Lock()
	for _, name := range names {
		node := copyOf(c.objects[key{nodes, name}]).(*corev1.Node)
		if !node.Spec.Unschedulable {
			// The node controller would add the taint.
			node.Spec.Unschedulable = true
			node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
			c.put(nodes, node)
		}
	}
	c.Unlock()
	// kubectl's requests for the pods and their DaemonSets give the scheduler time to see the cordon.
	time.Sleep(c.upTo(time.Second))
	var evictions sync.WaitGroup
	listed := slices.DeleteFunc(c.podsOn(names...), func(pod *corev1.Pod) bool {
		owner := metav1.GetControllerOf(pod)
		return owner != nil && owner.Kind == "DaemonSet"
	})
	gone, began := make([]bool, len(listed)), time.Now()
	for i, pod := range listed {
		evictions.Go(func() { gone[i] = c.evictAndWait(pod, began) })
	}
	evictions.Wait()
	return !slices.Contains(gone, false)
}

func (c *cluster) podsOn(names ...string) (on []*corev1.Pod) {
	c.Lock()
	defer c.Unlock()
	for _, o := range c.list(pods) {
		if pod := o.(*corev1.Pod); slices.Contains(names, pod.Spec.NodeName) {
			on = append(on, pod)
		}
	}
	return on
}

// evictAndWait gives up once the cluster has settled.
func (c *cluster) evictAndWait(pod *corev1.Pod, began time.Time) (gone bool) {
	const retry, poll = 5 * time.Second, time.Second
	for pause := c.latency(); !c.settledSince(began); {
		time.Sleep(pause)
		c.Lock()
		current := c.current(pod)
		if pause = poll; current != nil && current.DeletionTimestamp == nil && c.evict(pod.Name) != nil {
			pause = retry
		}
		if c.Unlock(); current == nil {
			return true
		}
	}
	return false
}

// replace is a surge upgrade, in a random order. As in a cloud, the next node's turn comes as soon
// as the last one is empty.
func (c *cluster) replace(names []string) error {
	c.randomLock.Lock()
	c.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	c.randomLock.Unlock()
	for _, name := range names {
		c.Lock()
		old := c.objects[key{nodes, name}].(*corev1.Node)
		c.Unlock()
		fresh := copyOf(old)
		fresh.Name, fresh.Spec.Unschedulable = name+"-new", false
		fresh.Labels[corev1.LabelHostname] = fresh.Name
		fresh.Spec.Taints = slices.DeleteFunc(fresh.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnschedulable })
		if err := c.add("Node", fresh); err != nil {
			return err
		}
		time.Sleep(c.upTo(2 * time.Second))
		if !c.drain(name) {
			return nil
		}
		if err := c.removeNode(name); err != nil {
			return err
		}
	}
	return nil
}

// removeNode also does the work of the controller that collects the pods of a missing node.
func (c *cluster) removeNode(name string) error {
	c.Lock()
	err := c.delete(nodes, name, metav1.DeleteOptions{})
	c.Unlock()
	for _, pod := range c.podsOn(name) {
		c.finishPod(pod)
	}
	return err
}
