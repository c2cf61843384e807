package scheduler

import (
	"errors"
	"fmt"
	"math"

	corev1 "k8s.io/api/core/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

const (
	defaultPreemptionName = "DefaultPreemption"
	reasonNoHelp          = "Preemption is not helpful for scheduling"
)

var defaultPreemptionPlugin = registration{
	name: defaultPreemptionName, extends: atPreEnqueue | atPostFilter | atPodGroupPostFilter,
	configure: configurePreemption,
}

// configurePreemption only validates: the arguments bound a sample of nodes, and every node is tried here.
func configurePreemption(r *argsReader) factory {
	args := decodeArgs[configv1.DefaultPreemptionArgs](r)
	percentage, absolute := ptr.Deref(args.MinCandidateNodesPercentage, 10), ptr.Deref(args.MinCandidateNodesAbsolute, 100)
	r.checkRange(r.path.Child("minCandidateNodesPercentage"), int64(percentage), 0, 100)
	r.checkRange(r.path.Child("minCandidateNodesAbsolute"), int64(absolute), 0, math.MaxInt32)
	if percentage == 0 && absolute == 0 {
		r.failf(r.path, "minCandidateNodesPercentage and minCandidateNodesAbsolute cannot both be 0")
	}
	return factoryFunc(func(f *framework) extensions { return extensions{postFilter: defaultPreemption{f}} })
}

// defaultPreemption evicts pods of lower priority. The search for them is in preemption.go.
type defaultPreemption struct{ *framework }

// whyIneligible says why the pod may not preempt, if it may not (defaultpreemption/default_preemption.go, PodEligibleToPreemptOthers).
func (f *framework) whyIneligible() string {
	if ptr.Deref(f.template.Pod.Spec.PreemptionPolicy, "") == corev1.PreemptNever {
		return "not eligible due to preemptionPolicy=Never."
	}
	st := f.s.st
	if node := st.Pods[f.pod].Nominated; node != cluster.NoNode && f.evaluateNode(f.s.at(node)) != unresolvable {
		for _, pod := range st.PodsOn(node) {
			if pod.Preempted && pod.Template.Priority < f.template.Priority {
				return "not eligible due to a terminating pod on the nominated node."
			}
		}
	}
	return ""
}

// PostFilter follows framework/preemption/preemption.go, Preempt.
func (f defaultPreemption) PostFilter(ch choice.Chooser) (outcome Outcome, done bool) {
	s, outcome := f.s, nowhere
	if f.whyIneligible() != "" {
		return outcome, false
	}
	if f.template.Priority > s.templates.priorities[0] {
		s.budgets.begin(s.st)
		outcome.Nominated, outcome.Victims = f.preempt(ch)
	}
	if outcome.Nominated == cluster.NoNode {
		outcome.ClearNomination = s.st.Pods[f.pod].Nominated != cluster.NoNode
		return outcome, false
	}
	for _, id := range s.nominatedTo(outcome.Nominated) {
		if s.st.Pods[id].Template.Priority < f.template.Priority {
			outcome.Displaced = append(outcome.Displaced, id)
		}
	}
	s.st.SortPods(outcome.Displaced)
	return outcome, true
}

func (f defaultPreemption) postFilterMessage(resolvable []cluster.NodeID) (message string, done bool) {
	s := f.s
	if why := f.whyIneligible(); why != "" {
		return "preemption: " + why, false
	}
	reasons := histogram{}
	if unhelpful := s.st.NodeCount() - len(resolvable); unhelpful > 0 {
		reasons[reasonNoHelp] = unhelpful
	}
	s.budgets.begin(s.st)
	var failures []error
	for _, id := range resolvable {
		if _, possible := f.selectVictimsOnNode(id, nil); possible {
			if !s.has(kubeversion.PreemptionNamesNode) {
				return "", true
			}
			o, _ := f.PostFilter(choice.First{})
			return fmt.Sprintf("preemption: found a potential placement for pod on node %s, preempting %d victims", s.st.Nodes[o.Nominated].Name, len(o.Victims)), true
		}
		reasons.add(s.nodeInfo.reasons)
		if f.failure != "" {
			failures, f.failure = append(failures, errors.New(f.failure)), ""
		}
	}
	if len(failures) > 0 {
		return "preemption: " + utilerrors.NewAggregate(failures).Error(), true
	}
	return "preemption: " + s.noneAvailable(reasons.String()), false
}
