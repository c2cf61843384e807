package scheduler

import (
	"slices"

	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

const (
	dynamicResourcesName = "DynamicResources"
	// messageNoClaimState is the plugin's error when its PreFilter has not run.
	messageNoClaimState = "not found"
)

var dynamicResourcesPlugin = registration{
	name: dynamicResourcesName, feature: &kubeversion.DynamicResourceAllocation, weight: 2, needsPreFilter: atFilter | atScore,
	extends:     atPreEnqueue | filtering | atPostFilter | atScore | atReserve | atPreBind | atPodGroupPostFilter,
	extendsWith: map[points]kubeversion.Feature{atScore: kubeversion.DRAScore},
	configure: func(r *argsReader) factory {
		decodeArgs[configv1.DynamicResourcesArgs](r)
		return factoryFunc(func(f *framework) extensions { return extensions{postFilter: dynamicResources{f}} })
	},
}

// dynamicResources allocates no devices. All that is simulated is a failure of its PostFilter.
type dynamicResources struct{ f *framework }

// lacksState is so after another plugin has cut PreFilter short. The error then takes the place of preemption.
func (pl dynamicResources) lacksState() bool {
	f := pl.f
	if f.rejection == "" {
		return false
	}
	order := f.profile.preFilters
	return !slices.ContainsFunc(order[:slices.Index(order, f.rejectedBy)], func(id pluginID) bool { return f.profile.registry[id].name == dynamicResourcesName })
}

func (pl dynamicResources) PostFilter(choice.Chooser) (outcome Outcome, done bool) {
	return nowhere, pl.lacksState()
}

func (pl dynamicResources) postFilterMessage([]cluster.NodeID) (message string, done bool) {
	if pl.lacksState() {
		return messageNoClaimState, true
	}
	if pl.f.s.has(kubeversion.DRAPostFilterReasons) {
		return "no new claims to deallocate", false
	}
	return "", false
}
