package scheduler

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	corehelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"

	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

const (
	taintTolerationName = "TaintToleration"
	reasonTaint         = "node(s) had untolerated taint(s)"
)

var taintTolerationPlugin = registration{
	name: taintTolerationName, extends: filtering | scoring, extendsWith: preFilterIsNew, weight: 3, needsPreScore: atScore,
	factory: factoryFunc(newTaintToleration),
}

// taintToleration follows tainttoleration/taint_toleration.go, Filter.
type taintToleration struct {
	tolerations []corev1.Toleration
	hidesTaint  bool
}

type marshalledTolerations struct {
	list []corev1.Toleration
	key  string
}

func newTaintToleration(f *framework) extensions {
	column := taintColumn(f)
	return extensions{filter: column, score: column, normalize: taintToleration{}, reads: onlyItsColumn, column: column}
}

func taintColumn(f *framework) *specColumn {
	// Most templates share the default tolerations.
	tolerations, last := f.template.Pod.Spec.Tolerations, &f.s.lastTolerations
	if last.key == "" || !slices.Equal(last.list, tolerations) {
		last.list, last.key = tolerations, marshalled(&corev1.PodSpec{Tolerations: tolerations})
	}
	key := columnKey{plugin: taintTolerationName, inputs: last.key}
	return f.column(key, func() specPlugin { return taintToleration{tolerations, f.s.has(kubeversion.TaintReasonHidesTaint)} })
}

func tolerates(tolerations []corev1.Toleration, taint *corev1.Taint) bool {
	const comparisonOperators = false // Gt and Lt are behind a feature gate
	return corehelpers.TolerationsTolerateTaint(klog.Logger{}, tolerations, taint, comparisonOperators)
}

func (pl taintToleration) Filter(node *corev1.Node) string {
	for i := range node.Spec.Taints {
		taint := &node.Spec.Taints[i]
		switch {
		case taint.Effect != corev1.TaintEffectNoSchedule && taint.Effect != corev1.TaintEffectNoExecute:
		case tolerates(pl.tolerations, taint):
		case pl.hidesTaint:
			return reasonTaint
		default:
			return "node(s) had untolerated taint {" + taint.Key + ": " + taint.Value + "}"
		}
	}
	return ""
}

func (pl taintToleration) Score(node *corev1.Node) (untolerated int64) {
	for i := range node.Spec.Taints {
		if taint := &node.Spec.Taints[i]; taint.Effect == corev1.TaintEffectPreferNoSchedule && !tolerates(pl.tolerations, taint) {
			untolerated++
		}
	}
	return untolerated
}

func (taintToleration) NormalizeScore(scores []int64) {
	scaleToHighest(scores)
	for i := range scores {
		scores[i] = maxScore - scores[i]
	}
}
