// Package oracle holds our engine against the real kube-scheduler and the real API server's admission.
// It is a module of its own, so that the main one does not depend on k8s.io/kubernetes.
package oracle

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
	"github.com/schedtest/sched-test/engine/internal/testing/recorded"
	"github.com/schedtest/sched-test/engine/oracle/kube"
	"github.com/schedtest/sched-test/engine/oracle/script"
)

// patience is how many pods of a family stay pending before no more are made, since they would test nothing new.
const patience = 4

func family(pod *corev1.Pod) string {
	name, _, _ := strings.Cut(pod.Name, "-")
	return name
}

// recorder plays a script on kube-scheduler, and does the part of the API server and the controllers.
type recorder struct {
	*kube.Cluster
	version kubeversion.Version
	trace   *recorded.Trace
	now     time.Time
	// setbacks counts, for each family of pods, the cycles in a row that came to nothing.
	setbacks map[string]int
	// beforeCycle, if set, sees the cluster as each cycle does.
	beforeCycle func(r *recorder, pod *corev1.Pod)
}

// record plays a script. It fails if kube-scheduler refuses the script's configuration.
func record(s script.Script, beforeCycle func(*recorder, *corev1.Pod)) (*recorded.Trace, error) {
	theirs, err := kube.New(kube.Options{Config: s.Scheduler, Serial: true})
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	r := &recorder{Cluster: theirs, trace: &recorded.Trace{Name: s.Name}, now: time.Unix(1e9, 0).UTC(), setbacks: map[string]int{}, beforeCycle: beforeCycle}
	if r.version, err = kubeversion.Parse(kube.Version); r.version != kubeversion.Default {
		r.trace.Kubernetes = r.version.String()
	}
	if s.Scheduler != nil {
		r.trace.Scheduler = encode(s.Scheduler)
	}
	for _, step := range s.Steps {
		r.play(step)
	}
	return r.trace, err
}

func (r *recorder) play(step script.Step) {
	switch step.Action {
	case script.Put:
		if pod, ok := step.Object.(*corev1.Pod); ok {
			r.createPod(pod.DeepCopy(), step.Pick)
		} else {
			r.put(step.Object)
		}
	case script.Delete:
		r.delete(step.Object)
	case script.Terminate:
		r.terminate(step.Object.(*corev1.Pod))
	case script.Retry:
		r.retry(step)
	case script.Nominate:
		if pod := r.pendingPod(step.Pick); pod != nil && r.Get(step.Object) != nil {
			r.nominate(pod, step.Object.GetName())
		}
	case script.Tick:
		r.now = r.now.Add(time.Second)
		r.note(recorded.Event{Tick: true})
	case script.Fork:
		r.note(recorded.Event{Fork: true})
	}
}

func (r *recorder) note(e recorded.Event) { r.trace.Events = append(r.trace.Events, e) }

func (r *recorder) put(object kube.Object) {
	object = script.WithKind(object)
	r.note(recorded.Event{Put: encode(object)})
	r.Put(object)
}

func (r *recorder) createPod(pod *corev1.Pod, pick int) {
	for _, name := range []string{pod.Spec.NodeName, recorded.PinnedNode(pod)} {
		if name != "" && r.node(name) == nil {
			return
		}
	}
	if pod.Spec.NodeName == "" && r.setbacks[family(pod)] >= patience || r.portTaken(pod, pod.Spec.NodeName) {
		return
	}
	if _, scalable := r.ownerScale(pod); !scalable && recorded.PinnedNode(pod) == "" {
		pod.OwnerReferences = nil
	}
	r.note(recorded.Event{Put: encode(script.WithKind(pod))})
	if pod.Spec.NodeName != "" {
		r.start(pod, pod.Spec.NodeName)
		return
	}
	r.makeClaims(pod)
	r.Put(pod)
	r.cycle(pod, pick)
}

func (r *recorder) delete(object kube.Object) {
	if r.Get(object) == nil {
		return
	}
	if node, ok := object.(*corev1.Node); ok {
		r.evacuate(node.Name)
	}
	r.Delete(object)
	if pod, ok := object.(*corev1.Pod); ok {
		r.releaseClaims(pod)
	}
	kind := script.WithKind(object).GetObjectKind().GroupVersionKind().GroupKind()
	r.note(recorded.Event{Delete: &api.Key{Group: kind.Group, Kind: kind.Kind, Namespace: object.GetNamespace(), Name: object.GetName()}})
}

// evacuate notes nothing: our engine does this by itself when a node is removed.
func (r *recorder) evacuate(node string) {
	for _, pod := range kube.List(r.Cluster, &corev1.Pod{}) {
		if cmp.Or(pod.Spec.NodeName, recorded.PinnedNode(pod)) == node {
			r.Delete(pod)
			r.releaseClaims(pod)
		} else if pod.Status.NominatedNodeName == node {
			pod = pod.DeepCopy()
			pod.Status.NominatedNodeName = ""
			r.Put(pod)
		}
	}
}

func (r *recorder) terminate(like *corev1.Pod) {
	if pod, ok := kube.Find(r.Cluster, like); ok && pod.Spec.NodeName != "" {
		pod = pod.DeepCopy()
		pod.DeletionTimestamp = new(metav1.NewTime(r.now))
		pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{
			Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: corev1.PodReasonPreemptionByScheduler,
		})
		r.Put(pod)
		r.note(recorded.Event{Terminate: kube.FullName(pod)})
	}
}

func (r *recorder) retry(step script.Step) {
	if step.Object == nil {
		if pod := r.pendingPod(step.Pick); pod != nil {
			r.cycle(pod, step.Pick)
		}
	} else if pod, ok := kube.Find(r.Cluster, step.Object.(*corev1.Pod)); ok && pod.Status.NominatedNodeName != "" {
		r.cycle(pod, step.Pick)
	}
}

func (r *recorder) pendingPod(pick int) *corev1.Pod {
	pending := slices.DeleteFunc(kube.List(r.Cluster, &corev1.Pod{}), func(p *corev1.Pod) bool {
		return p.Spec.NodeName != "" || len(p.Spec.SchedulingGates) > 0
	})
	if len(pending) == 0 {
		return nil
	}
	return pending[pick%len(pending)]
}

// cycle asks kube-scheduler about a pod, and has both sides take the same one of its equal answers.
func (r *recorder) cycle(pod *corev1.Pod, pick int) {
	r.syncBudgets()
	if r.beforeCycle != nil {
		r.beforeCycle(r, pod)
	}
	cycle := r.Cycle(pod)
	r.note(recorded.Event{Cycle: cycle})
	if r.setbacks[family(pod)]++; len(cycle.Best)+len(cycle.Preemptions) > 0 {
		r.setbacks[family(pod)] = 0
	}
	switch {
	case len(cycle.Best) > 0:
		node := cycle.Best[pick%len(cycle.Best)]
		if r.portTaken(pod, node) {
			return
		}
		binding := &recorded.Binding{Pod: cycle.Pod, Node: node, Volumes: r.bindClaims(pod, r.node(node)), Devices: r.reserveDevices(pod, r.node(node))}
		r.note(recorded.Event{Bind: binding})
		r.start(pod, node)
	case len(cycle.Preemptions) > 0:
		preemption := cycle.Preemptions[pick%len(cycle.Preemptions)]
		for _, victim := range preemption.Victims {
			namespace, name, _ := strings.Cut(victim, "/")
			like, _ := kube.Find(r.Cluster, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}})
			if lingers := pick%4 == 3; lingers {
				r.terminate(like)
			} else {
				r.delete(like)
			}
		}
		r.nominate(pod, preemption.Node)
	case cycle.ClearNomination:
		r.nominate(pod, "")
	}
	if cycle.Deallocate != "" {
		r.deallocate(pod, cycle.Deallocate)
	}
}

// start binds a pod as the API server does, which from 1.35 adds the node's zone and region to its labels.
func (r *recorder) start(pod *corev1.Pod, node string) {
	pod = pod.DeepCopy()
	for _, key := range []string{corev1.LabelTopologyZone, corev1.LabelTopologyRegion} {
		if value, ok := r.node(node).Labels[key]; ok && r.version.Has(kubeversion.PodTopologyLabelsAdmission) {
			metav1.SetMetaDataLabel(&pod.ObjectMeta, key, value)
		}
	}
	pod.Spec.NodeName = node
	pod.Status = corev1.PodStatus{
		Phase:      corev1.PodRunning,
		StartTime:  new(metav1.NewTime(r.now)),
		Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
	}
	r.Put(pod)
}

func (r *recorder) nominate(pod *corev1.Pod, node string) {
	pod = pod.DeepCopy()
	pod.Status.NominatedNodeName = node
	r.Put(pod)
	r.note(recorded.Event{Nominate: &recorded.Binding{Pod: kube.FullName(pod), Node: node}})
}

func (r *recorder) node(name string) *corev1.Node {
	node, _ := kube.Find(r.Cluster, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}})
	return node
}

func encode[T any](value T) json.RawMessage {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}
