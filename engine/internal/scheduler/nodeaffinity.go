package scheduler

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const (
	nodeAffinityName    = "NodeAffinity"
	reasonAffinity      = "node(s) didn't match Pod's node affinity/selector"
	reasonAddedAffinity = "node(s) didn't match scheduler-enforced node affinity"
	reasonTermsConflict = "pod affinity terms conflict"
)

var nodeAffinityPlugin = registration{name: nodeAffinityName, extends: filtering | scoring, weight: 2, configure: configureNodeAffinity}

// nodeAffinityArgs is the affinity that a profile adds to its pods. Each part may be nil.
type nodeAffinityArgs struct {
	added          *corev1.NodeAffinity
	addedRequired  *nodeaffinity.NodeSelector
	addedPreferred *nodeaffinity.PreferredSchedulingTerms
}

func configureNodeAffinity(r *argsReader) factory {
	args := &nodeAffinityArgs{added: decodeArgs[configv1.NodeAffinityArgs](r).AddedAffinity}
	if args.added == nil {
		return args
	}
	at := r.path.Child("addedAffinity")
	var err error
	if required := args.added.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		if args.addedRequired, err = nodeaffinity.NewNodeSelector(required); err != nil {
			r.failf(at.Child("requiredDuringSchedulingIgnoredDuringExecution"), "%v", err)
		}
	}
	if preferred := args.added.PreferredDuringSchedulingIgnoredDuringExecution; len(preferred) > 0 {
		if args.addedPreferred, err = nodeaffinity.NewPreferredSchedulingTerms(preferred); err != nil {
			r.failf(at.Child("preferredDuringSchedulingIgnoredDuringExecution"), "%v", err)
		}
	}
	return args
}

// AddedAffinities lists the node affinities that profiles add to their pods.
func (c *Config) AddedAffinities() []*corev1.NodeAffinity {
	var all []*corev1.NodeAffinity
	for _, p := range c.profiles {
		if added := argsOf[*nodeAffinityArgs](p).added; added != nil {
			all = append(all, added)
		}
	}
	return all
}

// nodeAffinity follows nodeaffinity/node_affinity.go, Filter.
type nodeAffinity struct {
	*nodeAffinityArgs
	required  nodeaffinity.RequiredNodeAffinity
	preferred *nodeaffinity.PreferredSchedulingTerms
}

func (args *nodeAffinityArgs) newPlugin(f *framework) (e extensions) {
	affinity := nodeAffinityOf(f)
	if column := args.column(f); column != nil {
		e = extensions{filter: column, reads: onlyItsColumn, column: column}
		if args.addedPreferred != nil || len(affinity.PreferredDuringSchedulingIgnoredDuringExecution) > 0 {
			e.score, e.normalize = column, &nodeAffinity{}
		}
	}
	if f.key.pinned {
		pl := &pinnedAffinity{column: e.column}
		e.preFilter, e.filter, e.reads = pl, pl, anything
		e.victims = anyTwoPods
	} else if names, named := namedNodes(affinity.RequiredDuringSchedulingIgnoredDuringExecution); named {
		e.preFilter = &namedAffinity{f: f, names: names}
	}
	return e
}

// nodeAffinityOf leaves out a pinned pod's required terms, which give way to its pin.
func nodeAffinityOf(f *framework) (affinity corev1.NodeAffinity) {
	if a := f.template.Pod.Spec.Affinity; a != nil && a.NodeAffinity != nil {
		affinity = *a.NodeAffinity
	}
	if f.key.pinned {
		affinity.RequiredDuringSchedulingIgnoredDuringExecution = nil
	}
	return affinity
}

// column is nil if all nodes are the same to the pod.
func (args *nodeAffinityArgs) column(f *framework) *specColumn {
	affinity, selector := nodeAffinityOf(f), f.template.Pod.Spec.NodeSelector
	if args.added == nil && len(selector) == 0 && affinity.Size() == 0 {
		return nil
	}
	spec := corev1.PodSpec{NodeSelector: selector, Affinity: &corev1.Affinity{NodeAffinity: &affinity}}
	key := columnKey{plugin: nodeAffinityName, inputs: marshalled(&spec)}
	if args.added != nil {
		key.profile = f.profile
	}
	return f.column(key, func() specPlugin {
		pl := &nodeAffinity{nodeAffinityArgs: args, required: nodeaffinity.NewRequiredNodeAffinity(selector, spec.Affinity)}
		if terms := affinity.PreferredDuringSchedulingIgnoredDuringExecution; len(terms) > 0 {
			// Admission has refused terms that do not parse.
			pl.preferred, _ = nodeaffinity.NewPreferredSchedulingTerms(terms)
		}
		return pl
	})
}

// ownAffinityColumn leaves out what the profile adds. It is nil if all nodes are the same to the pod.
func ownAffinityColumn(f *framework) *specColumn { return new(nodeAffinityArgs).column(f) }

func (pl *nodeAffinity) Filter(node *corev1.Node) string {
	if pl.addedRequired != nil && !pl.addedRequired.Match(node) {
		return reasonAddedAffinity
	}
	// A term that does not parse matches nothing.
	if matches, _ := pl.required.Match(node); !matches {
		return reasonAffinity
	}
	return ""
}

func (pl *nodeAffinity) Score(node *corev1.Node) (weight int64) {
	if pl.addedPreferred != nil {
		weight += pl.addedPreferred.Score(node)
	}
	if pl.preferred != nil {
		weight += pl.preferred.Score(node)
	}
	return weight
}

func (*nodeAffinity) NormalizeScore(scores []int64) { scaleToHighest(scores) }

// namedNodes gives the only nodes that can match, if every term names some (nodeaffinity/node_affinity.go, PreFilter).
func namedNodes(required *corev1.NodeSelector) (names []string, ok bool) {
	if required == nil || len(required.NodeSelectorTerms) == 0 {
		return nil, false
	}
	all := sets.New[string]()
	for _, term := range required.NodeSelectorTerms {
		var named sets.Set[string]
		for _, field := range term.MatchFields {
			switch {
			case field.Key != metav1.ObjectNameField || field.Operator != corev1.NodeSelectorOpIn:
			case named == nil:
				named = sets.New(field.Values...)
			default:
				named = named.Intersection(sets.New(field.Values...))
			}
		}
		if named == nil {
			return nil, false
		}
		all = all.Union(named)
	}
	return sets.List(all), true
}

// namedAffinity narrows the cycle to the nodes that the pod's terms name.
type namedAffinity struct {
	f     *framework
	names []string
	nodes []cluster.NodeID
}

func (pl *namedAffinity) PreFilter(*cluster.Pod) preFilterResult {
	if len(pl.names) == 0 {
		return preFilterResult{rejection: reasonTermsConflict}
	}
	pl.nodes = pl.nodes[:0]
	for _, name := range pl.names {
		if id := pl.f.s.st.NodeNamed(name); id != cluster.NoNode {
			pl.nodes = append(pl.nodes, id)
		}
	}
	return preFilterResult{narrowed: true, nodes: pl.nodes}
}

// pinnedAffinity stands for the term that names the node of a DaemonSet's pod.
type pinnedAffinity struct {
	column *specColumn // or nil
	pin    [1]cluster.NodeID
}

func (pl *pinnedAffinity) PreFilter(pod *cluster.Pod) preFilterResult {
	pl.pin[0] = pod.Pinned
	return preFilterResult{narrowed: true, nodes: pl.pin[:]}
}

func (pl *pinnedAffinity) Filter(n *nodeInfo) code {
	switch {
	case pl.column != nil && pl.column.rejects(n.id):
		return pl.column.Filter(n)
	case n.id != pl.pin[0]:
		return n.reject(unresolvable, reasonAffinity)
	}
	return success
}
