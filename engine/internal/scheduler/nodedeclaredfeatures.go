package scheduler

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/nodedeclaredfeatures"
	"k8s.io/component-helpers/nodedeclaredfeatures/features"

	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

const (
	nodeDeclaredFeaturesName = "NodeDeclaredFeatures"
	reasonFeatures           = "node(s) didn't match Pod's required features"
)

var nodeDeclaredFeaturesPlugin = registration{
	name: nodeDeclaredFeaturesName, feature: &kubeversion.NodeDeclaredFeatures, extends: filtering, needsPreFilter: atFilter,
	factory: factoryFunc(newNodeDeclaredFeatures),
}

// nodeDeclaredFeatures follows nodedeclaredfeatures/nodedeclaredfeatures.go, Filter.
type nodeDeclaredFeatures struct {
	filterOnly
	required []string
}

func newNodeDeclaredFeatures(f *framework) extensions {
	required := requiredFeatures(f.template.Pod)
	if len(required) == 0 {
		return extensions{}
	}
	key := columnKey{plugin: nodeDeclaredFeaturesName, inputs: strings.Join(required, ",")}
	column := f.column(key, func() specPlugin { return nodeDeclaredFeatures{required: required} })
	return extensions{filter: column, reads: onlyItsColumn, column: column}
}

// requiredFeatures names what a kubelet must declare to run the pod.
func requiredFeatures(pod *corev1.Pod) (names []string) {
	info := &nodedeclaredfeatures.PodInfo{Spec: &pod.Spec}
	for _, feature := range features.AllFeatures {
		if feature.InferForScheduling(info) {
			names = append(names, feature.Name())
		}
	}
	return names
}

func (pl nodeDeclaredFeatures) Filter(node *corev1.Node) string {
	for _, name := range pl.required {
		if !slices.Contains(node.Status.DeclaredFeatures, name) {
			return reasonFeatures
		}
	}
	return ""
}
