package search

import (
	"encoding/json"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/controller"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
)

// readItems notes the nodes that items name. declared has the nodes and pools that came before.
func (l *likeness) readItems(items []scenario.Item, declared map[string]bool, inStep bool) {
	update := func(name string, again bool) {
		if inStep && again {
			l.nodes.exact[name] = true
		}
		declared[name] = true
	}
	for _, item := range items {
		switch g, o := item.Nodes, item.Object; {
		case g != nil:
			l.readHostname("", g.Labels)
			l.zones.all = l.zones.all || inStep || g.Autoscale != nil
			l.nodes.all = l.nodes.all || inStep && g.Count != nil && declared[g.Name]
			for _, name := range g.Names() {
				update(name, declared[name])
			}
			declared[g.Name] = true
		case o.Group == "" && o.Kind == "Node":
			l.readHostname(o.Name, o.Typed.GetLabels())
			l.zones.all = l.zones.all || inStep
			update(o.Name, declared[o.Name])
		case o.GroupKind() == cluster.CSINodes:
			update(o.Name, true)
		default:
			l.readObject(o)
		}
	}
}

// readHostname notes a hostname label that may put a node in another's domain.
func (l *likeness) readHostname(name string, labels map[string]string) {
	if hostname, set := labels[corev1.LabelHostname]; set && hostname != name {
		l.nodes.exact[hostname] = true
	}
}

// readObject notes the nodes and zones that an object may name. Of a pod or a template, only the
// part that steers it can, which is far quicker to read than all of it.
func (l *likeness) readObject(o *api.Object) {
	switch typed := o.Typed.(type) {
	case *corev1.Pod:
		if !controller.Shown(o) {
			l.readPodTemplate(&corev1.PodTemplateSpec{ObjectMeta: typed.ObjectMeta, Spec: typed.Spec})
			return
		}
		// It shows its zone among its labels, and keeps that if it is made again.
		l.zones.all = true
		if !slices.ContainsFunc(typed.OwnerReferences, isDaemonSet) {
			l.readSteering(&corev1.PodSpec{Affinity: typed.Spec.Affinity, NodeSelector: typed.Spec.NodeSelector})
		}
	case *appsv1.StatefulSet:
		mentionsIn(l, typed.Spec.VolumeClaimTemplates)
		l.readPodTemplate(&typed.Spec.Template)
	case *corev1.ConfigMap, *corev1.Secret:
	default:
		if controller.KindOf(o) == "" {
			mentionsIn(l, typed)
		} else if template := admission.PodTemplate(typed); template != nil {
			l.readPodTemplate(template)
		}
	}
}

func (l *likeness) readPodTemplate(template *corev1.PodTemplateSpec) {
	if zone, labelled := template.Labels[corev1.LabelTopologyZone]; labelled {
		l.zones.exact[zone] = true
	}
	l.readSteering(&template.Spec)
}

func (l *likeness) readSteering(spec *corev1.PodSpec) {
	steering := corev1.PodSpec{NodeName: spec.NodeName, NodeSelector: spec.NodeSelector, Affinity: spec.Affinity, TopologySpreadConstraints: spec.TopologySpreadConstraints}
	for i := range spec.Volumes {
		if spec.Volumes[i].Ephemeral != nil {
			steering.Volumes = append(steering.Volumes, spec.Volumes[i])
		}
	}
	if spec.NodeName != "" || spec.Affinity != nil || len(spec.NodeSelector)+len(spec.TopologySpreadConstraints)+len(steering.Volumes) > 0 {
		mentionsIn(l, &steering)
	}
}

func mentionsIn[T any](l *likeness, object T) {
	if !l.nodes.all || !l.zones.all {
		content, _ := json.Marshal(object)
		l.readJSON(content)
	}
}

func isDaemonSet(owner metav1.OwnerReference) bool { return owner.Kind == string(cluster.DaemonSet) }

func (l *likeness) readJSON(content []byte) {
	l.nodes.readJSON(content, corev1.LabelHostname, `"matchFields"`, `"nodeName"`, "/selected-node")
	l.zones.readJSON(content, "/zone")
}

// readWorkloads finds out whether anything reads the part of a pod's name that a controller adds.
func (l *likeness) readWorkloads(items []scenario.Item) {
	for _, item := range items {
		if item.Object == nil {
			continue
		}
		kind := controller.KindOf(item.Object)
		if kind == "" || kind == cluster.BarePod {
			continue
		}
		template := admission.PodTemplate(item.Object.Typed)
		read := l.pods.readsSuffix(item.Object.Name+"-") ||
			template != nil && slices.ContainsFunc(template.Spec.Volumes, func(v corev1.Volume) bool { return v.Ephemeral != nil })
		l.counters = l.counters || read && kind != cluster.StatefulSet
		l.nodes.all = l.nodes.all || read && kind == cluster.DaemonSet
	}
}
