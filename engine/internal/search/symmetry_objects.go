package search

import (
	"encoding/json"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/controller/restore"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

// readItems notes the nodes that items name. declared has the nodes and pools that came before.
func (s *symmetry) readItems(items []scenario.Item, declared map[string]bool, inStep bool) {
	update := func(name string, again bool) {
		if inStep && again {
			s.nodes.exact[name] = true
		}
		declared[name] = true
	}
	for _, item := range items {
		switch g, o := item.Nodes, item.Object; {
		case g != nil:
			s.readHostname("", g.Labels)
			s.zones.all = s.zones.all || inStep
			s.nodes.all = s.nodes.all || inStep && g.Count != nil && declared[g.Name]
			for _, name := range g.Names() {
				update(name, declared[name])
			}
			declared[g.Name] = true
		case o.Group == "" && o.Kind == "Node":
			s.readHostname(o.Name, o.Typed.GetLabels())
			s.zones.all = s.zones.all || inStep
			update(o.Name, declared[o.Name])
		case o.GroupKind() == cluster.CSINodes:
			update(o.Name, true)
		default:
			s.readObject(o)
			s.readDeviceObject(o)
		}
	}
}

// readHostname notes a hostname label that may put a node in another's domain.
func (s *symmetry) readHostname(name string, labels map[string]string) {
	if hostname, set := labels[corev1.LabelHostname]; set && hostname != name {
		s.nodes.exact[hostname] = true
	}
}

// readObject notes the nodes and zones that an object may name. Of a pod or a template, only the
// part that steers it can, which is far quicker to read than all of it.
func (s *symmetry) readObject(o *api.Object) {
	switch typed := o.Typed.(type) {
	case *corev1.Pod:
		if !restore.Shown(o) {
			s.readPodTemplate(&corev1.PodTemplateSpec{ObjectMeta: typed.ObjectMeta, Spec: typed.Spec})
			return
		}
		// It shows its zone among its labels, and keeps that if it is made again.
		s.zones.all = true
		if first := o.FirstReplica(); !s.readReplicas[first] && !slices.ContainsFunc(typed.OwnerReferences, isDaemonSet) {
			s.readReplicas[first] = true
			s.readSteering(&corev1.PodSpec{Affinity: typed.Spec.Affinity, NodeSelector: typed.Spec.NodeSelector})
		}
	case *appsv1.StatefulSet:
		mentionsIn(s, typed.Spec.VolumeClaimTemplates)
		s.readPodTemplate(&typed.Spec.Template)
	case *corev1.Service:
		mentionsIn(s, typed.Spec.Selector)
	case *policyv1.PodDisruptionBudget:
		mentionsIn(s, typed.Spec.Selector)
	case *corev1.ConfigMap, *corev1.Secret:
	default:
		if controller.KindOf(o) == "" {
			mentionsIn(s, typed)
		} else if template := admission.PodTemplate(typed); template != nil {
			s.readPodTemplate(template)
		}
	}
}

func (s *symmetry) readPodTemplate(template *corev1.PodTemplateSpec) {
	if zone, labelled := template.Labels[corev1.LabelTopologyZone]; labelled {
		s.zones.exact[zone] = true
	}
	s.readSteering(&template.Spec)
}

func (s *symmetry) readSteering(spec *corev1.PodSpec) {
	var volumes []corev1.Volume
	for i := range spec.Volumes {
		if spec.Volumes[i].Ephemeral != nil {
			volumes = append(volumes, spec.Volumes[i])
		}
	}
	if spec.NodeName != "" || spec.Affinity != nil || len(spec.NodeSelector)+len(spec.TopologySpreadConstraints)+len(volumes) > 0 {
		mentionsIn(s, &corev1.PodSpec{
			NodeName: spec.NodeName, NodeSelector: spec.NodeSelector, Affinity: spec.Affinity, TopologySpreadConstraints: spec.TopologySpreadConstraints, Volumes: volumes,
		})
	}
}

func mentionsIn[T any](s *symmetry, object T) {
	if !s.nodes.all || !s.zones.all {
		content, _ := json.Marshal(object)
		s.readJSON(content)
	}
}

func isDaemonSet(owner metav1.OwnerReference) bool { return owner.Kind == string(cluster.DaemonSet) }

func (s *symmetry) readJSON(content []byte) {
	s.nodes.readJSON(content, corev1.LabelHostname, `"matchFields"`, `"nodeName"`, "/selected-node")
	s.zones.readJSON(content, "/zone")
}

// readWorkloads finds out whether anything reads the part of a pod's name that a controller adds.
func (s *symmetry) readWorkloads(items []scenario.Item) {
	for _, item := range items {
		if item.Object == nil {
			continue
		}
		kind := controller.KindOf(item.Object)
		if kind == "" || kind == cluster.BarePod {
			continue
		}
		template := admission.PodTemplate(item.Object.Typed)
		read := s.pods.readsSuffix(item.Object.Name+"-") ||
			template != nil && slices.ContainsFunc(template.Spec.Volumes, func(v corev1.Volume) bool { return v.Ephemeral != nil })
		s.counters = s.counters || read && kind != cluster.StatefulSet
		s.nodes.all = s.nodes.all || read && kind == cluster.DaemonSet
	}
}
