package policy

import (
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// subject is what a violation is about.
type subject struct {
	kind, namespace, name string
	place
	live bool
	// annotations are those that can exempt it: its own, its template's and its owner's.
	annotations [3]map[string]string
}

const ignoreAnnotation = "sched-test/ignore"

func (s *subject) ignores(rule string) bool {
	for _, annotations := range s.annotations {
		if lists(annotations[ignoreAnnotation], rule) {
			return true
		}
	}
	return false
}

func lists(rules, rule string) bool {
	for name := range strings.SplitSeq(rules, ",") {
		if dashed(strings.TrimSpace(name)) == rule {
			return true
		}
	}
	return false
}

func (s *subject) String() string {
	if s.name == "" {
		return s.kind
	}
	ref := strings.ToLower(s.kind) + "/" + s.name
	if s.namespace == "" || s.namespace == "default" {
		return ref
	}
	return ref + " in " + s.namespace
}

// at narrows the subject to one of its fields.
func (s subject) at(field string) subject {
	s.field = field
	return s
}

func objectSubject(o *api.Object) subject {
	return subject{
		kind: o.Kind, namespace: o.Namespace, name: o.Name, place: place{pos: o.Pos, object: o}, live: o.Live,
		annotations: [3]map[string]string{o.Typed.GetAnnotations()},
	}
}

func workloadSubject(w *cluster.Workload) subject {
	s := objectSubject(w.Object)
	s.annotations[1] = w.PodTemplate.Annotations
	return s
}

func nodeSubject(n *cluster.NodeSpec) subject {
	return subject{kind: "Node", name: n.Name, place: place{pos: n.Pos}, live: n.Live, annotations: [3]map[string]string{n.Object.Annotations}}
}

// because points a finding about a live object at the manifest under test that brings it about.
func (s subject) because(cause subject) subject {
	if s.live && !cause.live {
		s.live, s.place, s.annotations[2] = false, cause.place, cause.annotations[0]
	}
	return s
}

// subjectFinder traces the objects that users' rules name back to the cluster.
type subjectFinder struct {
	st   *cluster.State
	pods map[[2]string]*cluster.Pod
}

// find gives a subject with no place for a value that is no object of the cluster.
func (f *subjectFinder) find(object *ast.Term) subject {
	version, _ := schema.ParseGroupVersion(text(object, "apiVersion"))
	key := api.Key{
		Group: version.Group, Kind: text(object, "kind"),
		Namespace: text(object, "metadata", "namespace"), Name: text(object, "metadata", "name"),
	}
	switch key.GroupKind() {
	case schema.GroupKind{Kind: "Node"}:
		if id := f.st.NodeNamed(key.Name); id != cluster.NoNode {
			return nodeSubject(f.st.Nodes[id].NodeSpec)
		}
	case schema.GroupKind{Kind: "Pod"}:
		if p := f.pod(key); p != nil {
			s := workloadSubject(&f.st.Workloads[f.st.Top(p.Owner)])
			s.kind, s.name, s.annotations[2] = key.Kind, key.Name, p.Template.Pod.Annotations
			return s
		}
	}
	if id := f.st.WorkloadAt(key); id != cluster.NoWorkload {
		return workloadSubject(&f.st.Workloads[id])
	}
	if o := f.st.Object(key); o != nil {
		return objectSubject(o)
	}
	return subject{kind: key.Kind, namespace: key.Namespace, name: key.Name}
}

func (f *subjectFinder) pod(key api.Key) *cluster.Pod {
	if f.pods == nil {
		f.pods = make(map[[2]string]*cluster.Pod, f.st.PodCount())
		for _, p := range f.st.AllPods() {
			f.pods[[2]string{p.Template.Namespace, p.Name}] = p
		}
	}
	return f.pods[[2]string{key.Namespace, key.Name}]
}
