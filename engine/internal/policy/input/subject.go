package input

import (
	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/policy/term"
)

// Subject is what a violation is about.
type Subject struct {
	kind, namespace, name string
	Place
	// Live means that it is not under test.
	Live bool
	// displaced means that Place is that of the manifest under test that brings the finding about.
	displaced bool
	// annotations are those that can exempt it: its own, its template's and its owner's.
	annotations [3]map[string]string
}

// Ignores reports whether an annotation exempts it from a rule.
func (s *Subject) Ignores(rule string) bool {
	for _, annotations := range s.annotations {
		if api.Ignores(annotations, rule) {
			return true
		}
	}
	return false
}

func (s *Subject) String() string {
	if s.name == "" {
		return s.kind
	}
	return api.Key{Kind: s.kind, Namespace: s.namespace, Name: s.name}.Title()
}

// At narrows the subject to one of its fields, unless it is laid at another object.
func (s Subject) At(field string) Subject {
	if !s.displaced {
		s.field = field
	}
	return s
}

// ObjectSubject is an object as a whole.
func ObjectSubject(o *api.Object) Subject {
	return Subject{
		kind: o.Kind, namespace: o.Namespace, name: o.Name, Place: Place{Start: o.Pos, object: o}, Live: o.Live,
		annotations: [3]map[string]string{o.Typed.GetAnnotations()},
	}
}

func workloadSubject(w *cluster.Workload) Subject {
	s := ObjectSubject(w.Object)
	s.annotations[1] = w.PodTemplate.Annotations
	return s
}

func nodeSubject(n *cluster.NodeSpec) Subject {
	return Subject{kind: "Node", name: n.Name, Place: Place{Start: n.Pos}, Live: n.Live, annotations: [3]map[string]string{n.Object.Annotations}}
}

// because points a finding about a live object at the manifest under test that brings it about.
func (s Subject) because(cause Subject) Subject {
	if s.Live && !cause.Live {
		s.Live, s.displaced, s.Place, s.annotations[2] = false, true, cause.Place, cause.annotations[0]
	}
	return s
}

// Find traces an object that a rule names back to the cluster. It gives a subject with no place for a value that is no object of the cluster.
func (s *Step) Find(object *ast.Term) Subject {
	version, _ := schema.ParseGroupVersion(term.Text(object, "apiVersion"))
	key := api.Key{
		Group: version.Group, Kind: term.Text(object, "kind"),
		Namespace: term.Text(object, "metadata", "namespace"), Name: term.Text(object, "metadata", "name"),
	}
	switch key.GroupKind() {
	case schema.GroupKind{Kind: "Node"}:
		if id := s.st.NodeNamed(key.Name); id != cluster.NoNode {
			return nodeSubject(s.st.Nodes[id].NodeSpec)
		}
	case schema.GroupKind{Kind: "Pod"}:
		if p := s.podAt(key); p != nil {
			about := workloadSubject(&s.st.Workloads[s.st.Top(p.Owner)])
			about.kind, about.name, about.annotations[2] = key.Kind, key.Name, p.Template.Pod.Annotations
			return about
		}
	}
	if id := s.st.WorkloadAt(key); id != cluster.NoWorkload {
		return workloadSubject(&s.st.Workloads[id])
	}
	if o := s.st.Object(key); o != nil {
		return ObjectSubject(o)
	}
	return Subject{kind: key.Kind, namespace: key.Namespace, name: key.Name}
}

// Exists reports whether the cluster has the object of that key.
func (s *Step) Exists(key api.Key) bool {
	isNode := key.GroupKind() == schema.GroupKind{Kind: "Node"}
	return s.st.Object(key) != nil || s.st.WorkloadAt(key) != cluster.NoWorkload || isNode && s.st.NodeNamed(key.Name) != cluster.NoNode
}

func (s *Step) podAt(key api.Key) *cluster.Pod {
	if s.pods == nil {
		s.pods = make(map[[2]string]*cluster.Pod, s.st.PodCount())
		for _, p := range s.st.AllPods() {
			s.pods[[2]string{p.Template.Namespace, p.Name}] = p
		}
	}
	return s.pods[[2]string{key.Namespace, key.Name}]
}
