package policy

import (
	"github.com/open-policy-agent/opa/v1/ast"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const cachedValues = 50_000

// inputBuilder makes the input of users' rules. It converts each immutable record once, since the
// search shows the same ones over and over.
type inputBuilder struct {
	nodes   memo[*cluster.NodeSpec, *ast.Term]
	objects memo[*api.Object, *ast.Term]
	shapes  memo[podShape, *ast.Term]
	pods    memo[podIdentity, *ast.Term]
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

// stepInput is the input at one instant. Each key is built when the first rule needs it.
type stepInput struct {
	*inputBuilder
	st    *cluster.State
	parts map[string]*ast.Term
}

func (b *inputBuilder) of(st *cluster.State, step string) stepInput {
	b.nodes.limit, b.objects.limit, b.shapes.limit = cachedValues, cachedValues, cachedValues
	b.pods.limit = st.PodCount() + cachedObjects
	return stepInput{b, st, map[string]*ast.Term{"step": ast.StringTerm(step)}}
}

func (in stepInput) with(keys inputKeys) *ast.Term {
	build := map[string]func() *ast.Term{"nodes": in.allNodes, "objects": in.allObjects, "pods": in.allPods}
	input := ast.NewObject()
	for _, key := range ruleInputs {
		if !keys[key] {
			continue
		}
		if in.parts[key] == nil {
			in.parts[key] = build[key]()
		}
		set(input, key, in.parts[key])
	}
	return ast.NewTerm(input)
}

func (in stepInput) allNodes() *ast.Term {
	nodes := ast.NewObject()
	for _, n := range in.st.AllNodes() {
		set(nodes, n.Name, in.nodes.get(n.NodeSpec, func() *ast.Term { return objectTerm(n.Object, "v1", "Node") }))
	}
	return ast.NewTerm(nodes)
}

func (in stepInput) allPods() *ast.Term {
	var ids []cluster.PodID
	for id, p := range in.st.AllPods() {
		if !p.Terminating {
			ids = append(ids, id)
		}
	}
	in.st.SortPods(ids)
	pods := make([]*ast.Term, len(ids))
	for i, id := range ids {
		p := &in.st.Pods[id]
		shape := podShape{p.Template, in.nodeName(p.Pinned), in.nodeName(p.Nominated), !p.Pending(), p.Ready}
		pods[i] = in.pods.get(podIdentity{shape, p.Name, in.nodeName(p.Node)}, func() *ast.Term { return in.pod(id, shape) })
	}
	return ast.ArrayTerm(pods...)
}

// pod shares all but its name and its node's with the pods of its shape.
func (in stepInput) pod(id cluster.PodID, shape podShape) *ast.Term {
	p := &in.st.Pods[id]
	pod := in.shapes.get(shape, func() *ast.Term { return objectTerm(in.st.PodObject(id), "v1", "Pod") })
	if shape.placed {
		pod = with(pod, ast.StringTerm(in.nodeName(p.Node)), "spec", "nodeName")
	}
	return with(pod, ast.StringTerm(p.Name), "metadata", "name")
}

func (in stepInput) nodeName(id cluster.NodeID) string {
	if id == cluster.NoNode {
		return ""
	}
	return in.st.Nodes[id].Name
}

// allObjects leaves out a Deployment's ReplicaSets, or a rule on pod templates would report each twice.
func (in stepInput) allObjects() *ast.Term {
	var objects []*ast.Term
	for _, w := range in.st.AllWorkloads() {
		switch {
		case w.ControllerKind == cluster.BarePod, w.ControllerKind == cluster.ReplicaSet && w.Parent != cluster.NoWorkload:
		case w.Traits().Scalable:
			objects = append(objects, with(in.object(w.Object), ast.IntNumberTerm(int(w.Replicas)), "spec", "replicas"))
		default:
			objects = append(objects, in.object(w.Object))
		}
	}
	for _, kind := range in.st.ObjectKinds() {
		for _, o := range in.st.Objects(kind) {
			objects = append(objects, in.object(o))
		}
	}
	return ast.ArrayTerm(objects...)
}

// object shows a simulated kind with its defaults, and any other as it was written.
func (in stepInput) object(o *api.Object) *ast.Term {
	return in.objects.get(o, func() *ast.Term {
		if o.Raw == nil || !typedAsOther(o) {
			version := o.Version
			if o.GroupKind() == cluster.HPAs {
				version = "v2"
			}
			return objectTerm(o.Typed, schema.GroupVersion{Group: o.Group, Version: version}.String(), o.Kind)
		}
		if o.Namespace == "" {
			return jsonTerm(o.Raw)
		}
		return with(jsonTerm(o.Raw), ast.StringTerm(o.Namespace), "metadata", "namespace")
	})
}

// typedAsOther reports whether Typed holds only metadata, or the kind that the object acts as.
func typedAsOther(o *api.Object) bool {
	_, partial := o.Typed.(*metav1.PartialObjectMetadata)
	return partial || !isBuiltIn(o.GroupKind()) || o.Kind == "ReplicationController"
}
