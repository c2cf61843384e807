package scheduler

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/dra"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

const (
	dynamicResourcesName = "DynamicResources"
	// messageNoClaimState is the plugin's error when its PreFilter has not run.
	messageNoClaimState = "not found"
	// allocationWork is about how many visits to a node one run of the allocator costs.
	allocationWork = 200
)

var dynamicResourcesPlugin = registration{
	name: dynamicResourcesName, feature: &kubeversion.DynamicResourceAllocation, weight: 2, needsPreFilter: atFilter | atScore,
	extends:     atPreEnqueue | filtering | atPostFilter | atScore | atReserve | atPreBind | atPodGroupPostFilter,
	extendsWith: map[points]kubeversion.Feature{atScore: kubeversion.DRAScore},
	readsKinds:  dra.InventoryKinds,
	configure: func(r *argsReader) factory {
		decodeArgs[configv1.DynamicResourcesArgs](r)
		return factoryFunc(newDynamicResources)
	},
	preBind: reserveDevices,
}

// deviceIndex is the cluster's devices, for all frameworks.
type deviceIndex struct{ *dra.Inventory }

func (x *deviceIndex) build(st *cluster.State) { x.Inventory = dra.NewInventory(st) }

func devicesOf(s *Scheduler) *dra.Inventory { return catalogIndexOf[deviceIndex](s).Inventory }

// dynamicResources finds devices for a pod's claims (dynamicresources/dynamicresources.go, Filter).
type dynamicResources struct {
	f *framework
	// devices is nil if the pods have no use for any.
	devices *dra.Inventory
	claims  []dra.Claim
	missing string
	// byNode keeps each node's allocation while its key stays the same. epoch is a part of all keys.
	byNode []nodeAllocation
	epoch  allocationEpoch
}

type nodeAllocation struct {
	key allocationKey
	dra.Allocation
}

type allocationKey struct {
	allocationEpoch
	spec  *cluster.NodeSpec
	inUse xxh3.Uint128
}

// allocationEpoch has the generation of the catalog's claims, and a count of the cycles that can reuse nothing.
type allocationEpoch struct{ claims, cycles int64 }

func newDynamicResources(f *framework) extensions {
	pl := &dynamicResources{f: f}
	if !f.template.MayUseDevices() {
		return extensions{postFilter: pl}
	}
	devices := devicesOf(f.s)
	if !devices.Described || len(f.template.Pod.Spec.ResourceClaims) == 0 && !devices.BacksAny(f.template) {
		return extensions{postFilter: pl}
	}
	pl.devices = devices
	// Removing a victim frees no device in a dry run, so nothing is preempted for one.
	return extensions{preEnqueue: pl, preFilter: pl, filter: pl, postFilter: pl, score: pl, normalize: pl, details: pl, victims: anyTwoPods}
}

func (pl *dynamicResources) pod() *cluster.Pod { return &pl.f.s.st.Pods[pl.f.pod] }

func (pl *dynamicResources) PreEnqueue() string {
	_, missing := dra.ClaimsOf(pl.f.s.st, pl.pod())
	return missing
}

func (pl *dynamicResources) PreFilter(pod *cluster.Pod) preFilterResult {
	st, hadOwn := pl.f.s.st, slices.ContainsFunc(pl.claims, pl.isShown)
	if pl.claims, pl.missing = dra.ClaimsOf(st, pod); pl.missing != "" {
		return preFilterResult{rejection: pl.missing}
	}
	for _, claim := range pl.claims {
		if why := pl.devices.Refusal(st, pod, claim); why != "" {
			return preFilterResult{rejection: why}
		}
	}
	pl.epoch.claims = pl.devices.ClaimsGeneration(st)
	if hadOwn || dra.HasShownClaims(pod) || pl.devices.HasSharedDevices() {
		pl.epoch.cycles++
	}
	pl.byNode = append(pl.byNode, make([]nodeAllocation, max(0, len(st.Nodes)-len(pl.byNode)))...)
	return preFilterResult{}
}

// isShown is true of a claim that a snapshot shows for one pod.
func (pl *dynamicResources) isShown(c dra.Claim) bool {
	return c.Object != nil && !dra.Names(pl.f.template, c.Name)
}

func (pl *dynamicResources) allocationOn(node cluster.NodeID) *dra.Allocation {
	st := pl.f.s.st
	key := allocationKey{allocationEpoch: pl.epoch, spec: st.Nodes[node].NodeSpec}
	for _, pod := range st.PodsOn(node) {
		if held := pod.Devices; held != nil {
			key.inUse.Hi, key.inUse.Lo = key.inUse.Hi+held.Digest.Hi, key.inUse.Lo+held.Digest.Lo
		}
	}
	// An error names the pod's claim.
	if known := &pl.byNode[node]; known.key != key || known.Err != nil {
		pl.f.s.work += allocationWork
		*known = nodeAllocation{key, pl.devices.Allocate(st, pl.pod(), pl.claims, node)}
	}
	return &pl.byNode[node].Allocation
}

func (pl *dynamicResources) Filter(n *nodeInfo) code {
	a, s := pl.allocationOn(n.id), pl.f.s
	switch {
	case a.Reason != "":
		return n.reject(unresolvable, a.Reason)
	case a.Err == nil:
		return success
	case errors.Is(a.Err, dra.ErrTooHard) && s.err == nil:
		s.err = fmt.Errorf("pod %s on node %s: %w", pl.pod().FullName(), n.node.Name, a.Err)
	}
	return pl.f.fail(n, dynamicResourcesName, a.Err)
}

func (pl *dynamicResources) Score(n *nodeInfo) int64 {
	if !pl.f.profile.runs(dynamicResourcesName, atFilter) {
		return 0
	}
	return pl.allocationOn(n.id).Preference()
}

func (*dynamicResources) NormalizeScore(scores []int64) { scaleToHighest(scores) }

func (pl *dynamicResources) explain(v *Verdict) {
	grants := pl.allocationOn(v.Node).Granted
	if len(grants) == 0 {
		for _, claim := range pl.claims {
			grants = append(grants, dra.Grant{Claim: claim, Result: claim.Status.Allocation})
		}
	}
	for _, grant := range grants {
		for _, r := range grant.Result.Devices.Results {
			v.Devices = append(v.Devices, fmt.Sprintf("%s/%s: %s", grant.Entry, r.Request, strings.Join([]string{r.Driver, r.Pool, r.Device}, "/")))
		}
	}
}

// reserveDevices allocates again, since other cycles may have come between this pod's and its binding.
func reserveDevices(s *Scheduler, st *cluster.State, id cluster.PodID, node cluster.NodeID, _ choice.Chooser) {
	pod := &st.Pods[id]
	if !pod.Template.MayUseDevices() || len(st.Objects(cluster.DeviceClasses)) == 0 {
		return
	}
	s.follow(st)
	devices, profile := devicesOf(s), s.config.profile(pod.Template.Pod.Spec.SchedulerName)
	if claims, missing := dra.ClaimsOf(st, pod); devices.Described && missing == "" && profile != nil && profile.runs(dynamicResourcesName, atFilter) {
		allocation := devices.Allocate(st, pod, claims, node)
		allocation.Reserve(st, id, node)
	}
}

// lacksState is so after another plugin has cut PreFilter short. The error then takes the place of preemption.
func (pl *dynamicResources) lacksState() bool {
	f := pl.f
	if f.rejection == "" {
		return false
	}
	order := f.profile.preFilters
	return !slices.ContainsFunc(order[:slices.Index(order, f.rejectedBy)+1], func(id pluginID) bool { return f.profile.registry[id].name == dynamicResourcesName })
}

// inTheWay lists the allocated claims that no other pod holds, and that kept the pod off some node.
func (pl *dynamicResources) inTheWay() (found []*api.Object) {
	f, st := pl.f, pl.f.s.st
	if pl.devices == nil || f.rejection != "" {
		return nil
	}
	for _, claim := range pl.claims {
		if claim.Status.Allocation == nil {
			continue
		}
		holders := claim.Status.ReservedFor
		if consumers := dra.Consumers(st, claim.ResourceClaim); consumers > 0 && (consumers > 1 || len(holders) == 0 || holders[0].Name != pl.pod().Name) {
			continue
		}
		barred := false
		f.forEachNode(func(id cluster.NodeID) {
			n := f.s.at(id)
			barred = barred || f.evaluateNode(n) != success && slices.Contains(n.reasons, dra.ReasonUnavailable) && !claim.AvailableOn(st.Nodes[id].Object)
		})
		if barred {
			found = append(found, claim.Object)
		}
	}
	return found
}

// PostFilter frees one such claim (dynamicresources/dynamicresources.go, deallocateOrDeletePodClaims).
func (pl *dynamicResources) PostFilter(ch choice.Chooser) (outcome Outcome, done bool) {
	outcome = nowhere
	if pl.lacksState() {
		return outcome, true
	}
	if claims := pl.inTheWay(); len(claims) > 0 {
		name := func(o *api.Object) string { return o.Name }
		outcome.Deallocate = choose(ch, "the claim that is deallocated", claims, name, func(a, b *api.Object) bool { return a == b })
	}
	return outcome, false
}

func (pl *dynamicResources) postFilterMessage([]cluster.NodeID) (message string, done bool) {
	switch {
	case pl.lacksState():
		return messageNoClaimState, true
	case len(pl.inTheWay()) > 0:
		return "deallocation of ResourceClaim completed", false
	case !pl.f.s.has(kubeversion.DRAPostFilterReasons):
		return "", false
	case pl.devices == nil || pl.f.rejection != "":
		return "no new claims to deallocate", false
	}
	return "still not schedulable", false
}
