package input

import (
	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kinds"
	"github.com/schedtest/sched-test/engine/internal/policy/memo"
	"github.com/schedtest/sched-test/engine/internal/policy/term"
)

const cachedValues = 50_000

// converter makes input.nodes, input.pods and input.objects. It converts each immutable record once,
// since the search shows the same ones over and over.
type converter struct {
	term.Converter
	nodes   memo.Map[*cluster.NodeSpec, *ast.Term]
	objects memo.Map[*api.Object, *ast.Term]
	shapes  memo.Map[podShape, *ast.Term]
	pods    memo.Map[podIdentity, *ast.Term]
}

type podIdentity struct {
	podShape
	name, node string
}

// podShape is all that a pod's value depends on, apart from its name and its node's.
type podShape struct {
	template          *cluster.Template
	pinned, nominated string
	placed, ready     bool
}

// ClusterKeys are the keys of the input that every rule gets.
var ClusterKeys = []string{"nodes", "objects", "pods", "step"}

// Cluster is the input of a rule that sees the whole cluster at once, with only the keys that it reads.
func (s *Step) Cluster(reads func(path ...string) bool) *ast.Term {
	object := ast.NewObject()
	for _, key := range ClusterKeys {
		if reads(key) {
			term.Set(object, key, s.part(key))
		}
	}
	return ast.NewTerm(object)
}

// part builds one of the ClusterKeys, when the first rule needs it.
func (s *Step) part(key string) *ast.Term {
	if s.parts == nil {
		s.parts = map[string]*ast.Term{"step": ast.StringTerm(s.Name())}
		s.terms.pods.Limit = s.st.PodCount() + cachedValues
	}
	if s.parts[key] == nil {
		s.parts[key] = map[string]func() *ast.Term{"nodes": s.allNodes, "objects": s.allObjects, "pods": s.allPods}[key]()
	}
	return s.parts[key]
}

func (b *Builder) nodeTerm(n *cluster.NodeSpec) *ast.Term {
	return b.terms.nodes.Get(n, func() *ast.Term { return b.terms.FromObject(n.Object, "v1", "Node") })
}

// workloadTerm has the replicas that the workload wants now.
func (s *Step) workloadTerm(w *cluster.Workload) *ast.Term {
	if w.Traits().Scalable {
		return term.With(s.object(w.Object), ast.IntNumberTerm(int(w.Replicas)), "spec", "replicas")
	}
	return s.object(w.Object)
}

func (s *Step) allNodes() *ast.Term {
	nodes := ast.NewObject()
	for _, n := range s.st.AllNodes() {
		term.Set(nodes, n.Name, s.nodeTerm(n.NodeSpec))
	}
	return ast.NewTerm(nodes)
}

func (s *Step) allPods() *ast.Term {
	var ids []cluster.PodID
	for id, p := range s.st.AllPods() {
		if !p.Terminating {
			ids = append(ids, id)
		}
	}
	s.st.SortPods(ids)
	pods := make([]*ast.Term, len(ids))
	for i, id := range ids {
		p := &s.st.Pods[id]
		shape := podShape{p.Template, s.nodeName(p.Pinned), s.nodeName(p.Nominated), !p.Pending(), p.Ready}
		pods[i] = s.terms.pods.Get(podIdentity{shape, p.Name, s.nodeName(p.Node)}, func() *ast.Term { return s.pod(id, shape) })
	}
	return ast.ArrayTerm(pods...)
}

// pod shares all but its name and its node's with the pods of its shape.
func (s *Step) pod(id cluster.PodID, shape podShape) *ast.Term {
	p := &s.st.Pods[id]
	pod := s.terms.shapes.Get(shape, func() *ast.Term { return s.terms.FromObject(s.st.PodObject(id), "v1", "Pod") })
	pod = term.With(pod, ast.StringTerm(p.Name), "metadata", "name")
	if shape.placed {
		// The pod is a copy by now.
		term.Set(pod.Value.(ast.Object), "spec", term.With(term.Lookup(pod, "spec"), ast.StringTerm(s.nodeName(p.Node)), "nodeName"))
	}
	return pod
}

func (s *Step) nodeName(id cluster.NodeID) string {
	if id == cluster.NoNode {
		return ""
	}
	return s.st.Nodes[id].Name
}

// allObjects leaves out a Deployment's ReplicaSets, or a rule on pod templates would report each twice.
func (s *Step) allObjects() *ast.Term {
	var objects []*ast.Term
	for _, w := range s.st.AllWorkloads() {
		if !w.Traits().Bare && (w.Parent == cluster.NoWorkload || w.Traits().Completes) {
			objects = append(objects, s.workloadTerm(w))
		}
	}
	for _, kind := range s.st.ObjectKinds() {
		for _, o := range s.st.Objects(kind) {
			objects = append(objects, s.object(o))
		}
	}
	return ast.ArrayTerm(objects...)
}

// object shows a simulated kind with its defaults, and any other as it was written.
func (s *Step) object(o *api.Object) *ast.Term {
	return s.terms.objects.Get(o, func() *ast.Term {
		if o.Raw == nil || !typedAsOther(o) {
			version := o.Version
			if o.GroupKind() == cluster.HPAs {
				version = "v2"
			}
			return s.terms.FromObject(o.Typed, schema.GroupVersion{Group: o.Group, Version: version}.String(), o.Kind)
		}
		if o.Namespace == "" {
			return term.FromJSON(o.Raw)
		}
		return term.With(term.FromJSON(o.Raw), ast.StringTerm(o.Namespace), "metadata", "namespace")
	})
}

// typedAsOther reports whether Typed holds only metadata, or the kind that the object acts as.
func typedAsOther(o *api.Object) bool {
	return o.Untyped() || !kinds.BuiltIn(o.Group, o.Kind) || o.Kind == "ReplicationController"
}
