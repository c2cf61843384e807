package reference

import (
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/api/argo"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// The labels that the controllers put on pods.
var (
	deploymentLabels  = withAnyValue(appsv1.DefaultDeploymentUniqueLabelKey)
	daemonSetLabels   = withAnyValue(appsv1.ControllerRevisionHashLabelKey, "pod-template-generation")
	statefulSetLabels = append(withAnyValue(appsv1.ControllerRevisionHashLabelKey), labelChange{key: appsv1.PodIndexLabel, value: anyValue, fits: number})
	jobLabels         = withAnyValue(batchv1.ControllerUidLabel, "controller-uid", batchv1.JobCompletionIndexAnnotation)
)

// rolloutLabels are those that Argo's controller adds, if an object is a Rollout.
func rolloutLabels(o *api.Object) []labelChange {
	rollout, _ := argo.Parse(o)
	if rollout == nil {
		return nil
	}
	changes := withAnyValue(argo.HashLabel)
	latest, stable := rollout.Spec.Strategy.Metadata()
	for _, metadata := range []*argo.Metadata{latest, stable} {
		changes = append(changes, labelsSet(ptr.Deref(metadata, argo.Metadata{}).Labels)...)
	}
	return changes
}

// boundLabels are those that binding copies from a node to its pod.
func boundLabels(nodes func() *inventory) []labelChange {
	changes := withAnyValue(corev1.LabelTopologyZone, corev1.LabelTopologyRegion)
	for i, c := range changes {
		changes[i].fits = func(value string) bool { return nodes().vocabulary().has(c.key, value) }
	}
	return changes
}

func withAnyValue(keys ...string) []labelChange {
	var changes []labelChange
	for _, key := range keys {
		changes = append(changes, labelChange{key: key, value: anyValue})
	}
	return changes
}

// workload is what an object says of its pods.
type workload struct {
	labels map[string]string
	spec   *corev1.PodSpec
	added  []labelChange
	// numbers is how many of the names NAME-0, NAME-1 … it takes if no pod is ever replaced.
	numbers int32
}

func workloadOf(o *api.Object) (workload, bool) {
	from := func(t *corev1.PodTemplateSpec, added []labelChange, numbers int32) (workload, bool) {
		return workload{t.Labels, &t.Spec, added, numbers}, true
	}
	named := func(job string) []labelChange {
		return append(slices.Clip(jobLabels), labelChange{key: batchv1.JobNameLabel, value: job}, labelChange{key: "job-name", value: job})
	}
	switch t := o.Typed.(type) {
	case *corev1.Pod:
		return workload{labels: t.Labels, spec: &t.Spec}, true
	case *appsv1.Deployment:
		return from(&t.Spec.Template, slices.Concat(deploymentLabels, rolloutLabels(o)), ptr.Deref(t.Spec.Replicas, 1))
	case *appsv1.ReplicaSet:
		return from(&t.Spec.Template, nil, ptr.Deref(t.Spec.Replicas, 1))
	case *appsv1.StatefulSet:
		return from(&t.Spec.Template, statefulSetLabels, controller.FirstOrdinal(t)+ptr.Deref(t.Spec.Replicas, 1))
	case *appsv1.DaemonSet:
		return from(&t.Spec.Template, daemonSetLabels, 0)
	case *batchv1.Job:
		return from(&t.Spec.Template, named(o.Name), ptr.Deref(t.Spec.Parallelism, 1))
	case *batchv1.CronJob:
		return from(&t.Spec.JobTemplate.Spec.Template, named(anyValue), 0)
	default:
		return workload{}, false
	}
}

func podsOf(sc *scenario.Scenario, nodes func() *inventory) *inventory {
	v := newInventory("pod or workload")
	fixed, bound := hasFixedPods(sc), boundLabels(nodes)
	for o := range declared(sc) {
		w, ok := workloadOf(o)
		if !ok {
			continue
		}
		x := v.add(&entry{kind: o.Kind, namespace: o.Namespace, name: o.Name, labels: w.labels, later: slices.Concat(bound, w.added)})
		pods := family{"Pod", o.Name + "-", number}
		if fixed {
			pods.fits = below(int(w.numbers))
		}
		switch typed := o.Typed.(type) {
		case *corev1.Pod:
			if len(typed.OwnerReferences) > 0 {
				x.makes = []family{pods}
			}
		case *appsv1.Deployment:
			x.makes = []family{pods, {"ReplicaSet", pods.prefix, anything}}
		case *appsv1.StatefulSet:
			// It reuses its names, so only more replicas bring a higher number.
			scaled := sync.OnceValues(func() (int, bool) { return mostScaledTo(sc, o) })
			pods.fits = func(suffix string) bool {
				most, bounded := scaled()
				first := int(controller.FirstOrdinal(typed))
				return below(max(int(w.numbers), first+most))(suffix) || !bounded && number(suffix)
			}
			x.makes = []family{pods}
			x.later = append(x.later, labelChange{key: appsv1.StatefulSetPodNameLabel, value: anyValue, fits: pods.includes})
		case *appsv1.DaemonSet:
			pods.fits = func(suffix string) bool { return isNodeName(nodes(), suffix) }
			x.makes = []family{pods}
		case *batchv1.Job:
			x.makes, x.completes = []family{pods}, true
		case *batchv1.CronJob:
			pods.fits = func(suffix string) bool { return strings.Trim(suffix, "0123456789-") == "" }
			x.makes, x.completes = []family{pods, {"Job", pods.prefix, number}}, true
		default:
			x.makes = []family{pods}
		}
	}
	for p, namespace := range patches(sc) {
		edits := readPatch(p.JSON)
		changes := edits.ofPods()
		if p.Target.IsKind("Pod") {
			changes = append(changes, edits.own()...)
		}
		v.mayChange(selector.Selector{p.Target}, namespace, changes)
	}
	for _, m := range sc.Mutations {
		v.mayChange(m.Pods, m.Namespace, readPatch(m.Patch).own())
	}
	return v
}

// hasFixedPods reports that no pod can be replaced or added once the first ones are made.
func hasFixedPods(sc *scenario.Scenario) bool {
	if len(sc.Steps) > 0 || len(sc.Mutations) > 0 {
		return false
	}
	// Workloads of one name share their numbers, and skip those that a bare pod has.
	seen := map[[2]string]bool{}
	for o := range declared(sc) {
		w, isWorkload := workloadOf(o)
		if o.Live || o.Kind == "PriorityClass" || strings.HasSuffix(o.Kind, "PodAutoscaler") {
			return false
		}
		if !isWorkload {
			continue
		}
		stem := [2]string{o.Namespace, o.Name}
		if o.Kind == "Pod" {
			stem[1] = strings.TrimSuffix(strings.TrimRight(o.Name, "0123456789"), "-")
		}
		if seen[stem] || w.spec.PriorityClassName != "" || w.spec.NodeName != "" {
			return false
		}
		seen[stem] = true
	}
	return true
}

// mostScaledTo is the most replicas that a `scale` step gives a workload. Nothing bounds them where
// a patch or an HPA may set them too.
func mostScaledTo(sc *scenario.Scenario, workload *api.Object) (most int, bounded bool) {
	for o := range declared(sc) {
		if o.Kind == "HorizontalPodAutoscaler" {
			return 0, false
		}
	}
	for _, footprint := range sc.Footprints() {
		for _, s := range footprint.Scales {
			if s.Target.Labels != nil || s.Target.Names(workload.Kind, workload.Name) {
				most = max(most, int(s.Replicas))
			}
		}
	}
	return most, !patchMentions(sc, `"replicas"`) && !patchMentions(sc, `"ordinals"`)
}

// isNodeName accepts how the name of a DaemonSet's pod ends: with a node, and perhaps a number.
func isNodeName(nodes *inventory, suffix string) bool {
	isNode := func(name string) bool {
		return slices.ContainsFunc(nodes.entries, func(x *entry) bool {
			return x.name == name || slices.ContainsFunc(x.makes, func(f family) bool { return f.includes(name) })
		})
	}
	cut := strings.LastIndexByte(suffix, '-')
	return isNode(suffix) || cut > 0 && number(suffix[cut+1:]) && isNode(suffix[:cut])
}
