package input

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Kind is what a rule's for_each may name.
type Kind int

// Findings are reported in this order.
const (
	Scheduler Kind = iota
	Workload
	Claim
	HPA
	VPA
	Budget
	Node
	Resource
	kindCount
)

// KindNames are the words for the kinds, in for_each and as keys of the input.
var KindNames = []string{"scheduler", "workload", "claim", "hpa", "vpa", "budget", "node", "resource"}

// member is a record that a rule can be evaluated for.
type member interface {
	record
	// subject is what a finding is about, for a rule that reads those paths of the input.
	subject(reads func(path ...string) bool) Subject
}

// Item is the input of a rule with for_each, for one of the things that it names.
type Item struct {
	step   *Step
	member member
	// Live means that no finding about it can be laid at a manifest under test.
	Live bool

	decisive bool
	probes   *probes
}

// Items lists the things of a kind. The list is shared, and lasts as long as the Step.
func (s *Step) Items(kind Kind) []Item {
	if s.items[kind] == nil {
		s.items[kind] = []Item{}
		list := [kindCount]func(*Step, func(member, bool)){
			(*Step).listScheduler, (*Step).listWorkloads, (*Step).listClaims, (*Step).listHPAs,
			(*Step).listVPAs, (*Step).listBudgets, (*Step).listNodes, (*Step).listResources,
		}[kind]
		list(s, func(m member, live bool) {
			s.items[kind] = cluster.AppendDoubling(s.items[kind], Item{step: s, member: m, Live: live})
		})
	}
	return s.items[kind]
}

// Open gives the input for one evaluation. decisive means that the verdict depends on the rule.
func (it *Item) Open(decisive bool) Value {
	if it.decisive = decisive; it.probes != nil {
		it.probes.wanted = nil
	}
	return Value{it}
}

// Subject is what a finding is about, for a rule that reads those paths of the input.
func (it *Item) Subject(reads func(path ...string) bool) Subject { return it.member.subject(reads) }

func (*Item) facts() table { return itemTable }

var itemTable = table{
	"scheduler": define(memberAs[*schedulerFacts]),
	"workload":  define(memberAs[*workload]),
	"claim":     define(memberAs[*claim]),
	"hpa":       define(memberAs[*hpaFacts]),
	"vpa":       define(memberAs[*vpaFacts]),
	"budget":    define(memberAs[*budget]),
	"node":      define(memberAs[*node]),
	"resource":  define(memberAs[*resourceFacts]),

	"cluster": define(func(it *Item) *clusterFacts { return &clusterFacts{it.step} }),
	"run":     define(func(it *Item) *runFacts { return &runFacts{it} }),
	"what_if": define((*Item).whatIf),

	"step":    define(func(it *Item) string { return it.step.Name() }),
	"nodes":   define(func(it *Item) *ast.Term { return it.step.part("nodes") }),
	"objects": define(func(it *Item) *ast.Term { return it.step.part("objects") }),
	"pods":    define(func(it *Item) *ast.Term { return it.step.part("pods") }),
}

func memberAs[M member](it *Item) M {
	m, _ := it.member.(M)
	return m
}

// withIdentity adds the facts that every kind of Kubernetes object has.
func withIdentity[R record](object func(R) *api.Object, converted func(R) *ast.Term, more table) table {
	more["group"] = define(func(r R) string { return object(r).Group })
	more["kind"] = define(func(r R) string { return object(r).Kind })
	more["namespace"] = define(func(r R) string { return object(r).Namespace })
	more["name"] = define(func(r R) string { return object(r).Name })
	more["labels"] = define(func(r R) map[string]string { return object(r).Typed.GetLabels() })
	more["annotations"] = define(func(r R) map[string]string { return object(r).Typed.GetAnnotations() })
	more["live"] = define(func(r R) bool { return object(r).Live })
	more["object"] = define(converted)
	return more
}

// stored is an object of the catalog: anything but a node, a pod or a workload.
type stored struct {
	step   *Step
	object *api.Object
}

func (o *stored) self() *stored { return o }

func (o *stored) subject(func(...string) bool) Subject { return ObjectSubject(o.object) }

func storedTable[R interface {
	record
	self() *stored
}](more table) table {
	return withIdentity(
		func(r R) *api.Object { return r.self().object },
		func(r R) *ast.Term { return r.self().step.object(r.self().object) }, more)
}
