package scheduler

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// registration describes a plugin. Each plugin's file declares one, and builtins lists them.
type registration struct {
	name string
	// extends is where kube-scheduler lets a profile enable the plugin.
	extends points
	// feature, if set, is that of the versions whose default profile has the plugin.
	feature *kubeversion.Feature
	// extendsWith has the points of extends that only some versions have.
	extendsWith map[points]kubeversion.Feature
	// weight is that of the default profile. Zero stands for 1.
	weight int32
	// At these points the plugin fails every cycle unless it also runs at preFilter, or at preScore.
	needsPreFilter, needsPreScore points

	// A plugin with no arguments sets factory. One with arguments sets configure, which each profile calls once.
	factory   factory
	configure func(*argsReader) factory
	// readsKinds are those of the catalog that the factory reads. A change to one drops all frameworks.
	readsKinds []schema.GroupKind
	// preBind, if set, changes other objects as a pod is bound.
	preBind func(s *Scheduler, st *cluster.State, pod cluster.PodID, node cluster.NodeID, ch choice.Chooser)
}

// A factory makes a plugin for the pods of one template.
type factory interface {
	newPlugin(f *framework) extensions
}

type factoryFunc func(*framework) extensions

func (fn factoryFunc) newPlugin(f *framework) extensions { return fn(f) }

// extensions is what a plugin does for the pods of one template. It leaves nil whatever it would
// skip for all of them. The framework calls only those that the profile enables.
type extensions struct {
	preEnqueue preEnqueuePlugin
	preFilter  preFilterPlugin
	filter     filterPlugin
	postFilter postFilterPlugin
	preScore   preScorePlugin
	score      scorePlugin
	normalize  scoreNormalizer
	ties       tieBreaker
	counter    podCounter
	nodes      nodeObserver
	details    explainer

	// The rest are optional, and only make the scheduler faster.

	// reads lets the framework group alike nodes, and reuse results for the next pod.
	reads dependency
	// column holds the results of a plugin that reads onlyItsColumn.
	column *specColumn
	// distinguisher and viewer are how a plugin that reads onlyItsDistinctions makes them. It has one or both.
	distinguisher distinguisher
	viewer        nodeViewer
	// room and bound let the loadIndex stand in for a Filter, and for a plain Score, that reads onlyTheNode.
	room  *roomNeeded
	bound scoreBound
	// victims lets preemption try fewer orders. It is implied by onlyItsColumn and onlyDomainCounts.
	victims victimComparer
}

// dependency is a plugin's promise of what its Filter and Score read, besides the template.
type dependency uint8

const (
	// anything promises nothing: the plugin sees every node for every pod.
	anything dependency = iota
	// onlyItsColumn is for results that follow from the node's spec.
	onlyItsColumn
	// onlyTheNode is for results that follow from the node's spec and the sums over its pods.
	onlyTheNode
	// onlyDomainCounts is for results that follow from the plugin's topologies and domainCounts.
	onlyDomainCounts
	// onlyItsDistinctions is for results that differ from pod to pod, and are the same on all nodes
	// that the plugin's distinguisher and viewer do not tell apart.
	onlyItsDistinctions
)

// code is a filter's result for a node.
type code uint8

const (
	success code = iota
	// unschedulable means that preemption is worth a try.
	unschedulable
	unresolvable
)

// A preEnqueuePlugin says why the pod stays out of the queue, if it does.
type preEnqueuePlugin interface {
	PreEnqueue() (message string)
}

// A preFilterPlugin reads the pod at the start of its cycle. Where the profile disables it at
// preFilter alone, it is still called, and its result is ignored.
type preFilterPlugin interface {
	PreFilter(pod *cluster.Pod) preFilterResult
}

type preFilterResult struct {
	// rejection says why no node can take the pod.
	rejection string
	// narrowed means that only these nodes can.
	narrowed bool
	nodes    []cluster.NodeID
}

// A filterPlugin returns success, or the result of n.reject.
type filterPlugin interface {
	Filter(n *nodeInfo) code
}

// A postFilterPlugin tries to help a pod that no node takes. The cycle ends with the first that is done.
type postFilterPlugin interface {
	PostFilter(ch choice.Chooser) (outcome Outcome, done bool)
	// postFilterMessage words what PostFilter would do, given the nodes where preemption is worth a try.
	postFilterMessage(resolvable []cluster.NodeID) (message string, done bool)
}

// A preScorePlugin sees all feasible nodes before a normalized Score does, and may skip the pod.
type preScorePlugin interface {
	PreScore(feasible []feasibleNode) (skip bool)
}

// A scorePlugin scores a node from 0 to maxScore, or on any scale if it has a scoreNormalizer.
type scorePlugin interface {
	Score(n *nodeInfo) int64
}

// A scoreNormalizer brings the scores of the feasible nodes between 0 and maxScore.
type scoreNormalizer interface {
	NormalizeScore(scores []int64)
}

// A tieBreaker settles what kube-scheduler leaves to chance inside a plugin, before the nodes are scored.
type tieBreaker interface {
	breakTies(ch choice.Chooser)
}

// A podCounter has domainCounts, which the framework keeps current.
type podCounter interface {
	// relatedTemplates visits at least the templates whose pods count.
	relatedTemplates(visit func(*cluster.Template))
	// appendContributions adds what each pod of a template counts for.
	appendContributions(list []contribution, other *cluster.Template) []contribution
	// readsBoundLabels reports whether that can depend on the labels that binding adds to a pod.
	readsBoundLabels() bool
}

// A nodeObserver is told before a cycle if any node's spec has changed.
type nodeObserver interface {
	nodesChanged()
}

// A distinguisher says which nodes differ for the pod of this cycle, with the methods in
// distinctions.go. It reports false if any two may.
type distinguisher interface {
	distinguish() bool
}

// A nodeViewer adds to a key all that it reads of a node and its pods, whatever the template.
type nodeViewer interface {
	appendView(key []byte, n *nodeInfo) []byte
}

// roomNeeded is what a Filter wants free on a node. It is sufficient if the Filter wants nothing else.
type roomNeeded struct {
	cluster.Room
	sufficient bool
}

// A scoreBound stands for a Score in a search of the loadIndex.
type scoreBound interface {
	// highestScore is at least that of any node in the range that has room for the pod.
	highestScore(sizes *sizeRange, loads *loadRange) int64
	// readsOnlyLoads means that nodes of equal size and equal sums over their pods get equal scores.
	readsOnlyLoads() bool
}

// An explainer adds to what is told of a node that has passed its Filter.
type explainer interface {
	explain(v *Verdict)
}

// A victimComparer says whether pods of two templates are the same to a Filter. To have one is also
// to promise that adding a pod to a node never makes the Filter pass.
type victimComparer func(a, b *cluster.Template) bool

// anyTwoPods is the victimComparer of a Filter that reads no pods.
func anyTwoPods(_, _ *cluster.Template) bool { return true }
