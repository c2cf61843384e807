package scheduler

import (
	"fmt"
	"math"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

const (
	volumeBindingName    = "VolumeBinding"
	reasonVolumeAffinity = "node(s) didn't match PersistentVolume's node affinity"
	reasonNoVolume       = "node(s) didn't find available persistent volumes to bind"
	reasonNoSpace        = "node(s) did not have enough free storage"
	reasonVolumeMissing  = "node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)"
)

var volumeBindingPlugin = registration{
	name: volumeBindingName, extends: filtering | scoring | atReserve | atPreBind, needsPreFilter: atFilter | scoring | atReserve | atPreBind,
	configure: configureVolumeBinding,
	preBind: func(_ *Scheduler, st *cluster.State, pod cluster.PodID, node cluster.NodeID, ch choice.Chooser) {
		bindClaimsOf(st, &st.Pods[pod], st.Nodes[node].Object, ch)
	},
}

// volumeBindingArgs has no shape if the version does not score storage.
type volumeBindingArgs struct{ shape shape }

func configureVolumeBinding(r *argsReader) factory {
	written := decodeArgs[configv1.VolumeBindingArgs](r)
	r.checkRange(r.path.Child("bindTimeoutSeconds"), ptr.Deref(written.BindTimeoutSeconds, 0), 0, math.MaxInt64)
	if !r.has(kubeversion.StorageCapacityScoring) {
		if written.Shape != nil {
			r.failf(r.path.Child("shape"), "kube-scheduler takes it only from %s", kubeversion.StorageCapacityScoring.Since())
		}
		return &volumeBindingArgs{}
	}
	if len(written.Shape) > 0 {
		return &volumeBindingArgs{r.readShape(r.path.Child("shape"), written.Shape)}
	}
	return &volumeBindingArgs{shape{{0, maxScore}, {100, 0}}}
}

// volumeBinding wants a node where each claim has a volume, or can get one (volumebinding/volume_binding.go, Filter).
type volumeBinding struct {
	*volumeBindingArgs
	f *framework
	// filters is false if the profile disables the Filter, which leaves Score nothing to go by.
	filters bool
	binder  binder
}

func (args *volumeBindingArgs) newPlugin(f *framework) extensions {
	if !hasStorage(f.template.Pod) {
		return extensions{}
	}
	pl := &volumeBinding{volumeBindingArgs: args, f: f, filters: f.profile.runs(volumeBindingName, atFilter)}
	e := extensions{preFilter: pl, filter: pl, reads: onlyItsDistinctions, distinguisher: pl, victims: neitherHasStorage}
	if args.shape != nil {
		e.score, e.ties = pl, pl
	}
	return e
}

func (pl *volumeBinding) PreFilter(pod *cluster.Pod) preFilterResult {
	uses := claimsOf(pl.f.s.st, pod)
	pl.binder = newBinder(pl.f.s.st, uses)
	return preFilterResult{rejection: pl.unusableClaim(pod, uses)}
}

// unusableClaim says why the pod cannot be scheduled anywhere, if a claim is the cause.
func (pl *volumeBinding) unusableClaim(pod *cluster.Pod, uses []claimUse) string {
	for _, use := range uses {
		switch claim := use.claim; {
		case claim == nil && use.ephemeral:
			return fmt.Sprintf("waiting for ephemeral volume controller to create the persistentvolumeclaim %q", use.name)
		case claim == nil:
			return notFound("persistentvolumeclaim", use.name)
		case claim.Status.Phase == corev1.ClaimLost:
			return fmt.Sprintf("persistentvolumeclaim %q bound to non-existent persistentvolume %q", use.name, claim.Spec.VolumeName)
		case claim.DeletionTimestamp != nil:
			return fmt.Sprintf("persistentvolumeclaim %q is being deleted", use.name)
		case use.ephemeral && !ownedByPod(claim, pod.Name):
			return fmt.Sprintf("PVC %[1]s/%[2]s was not created for pod %[1]s/%[3]s (pod is not owner)", claim.Namespace, use.name, pod.Name)
		}
	}
	if pl.binder.unboundImmediate {
		return "pod has unbound immediate PersistentVolumeClaims"
	}
	return ""
}

// ownedByPod goes by name, since pods have no UIDs here.
func ownedByPod(claim *corev1.PersistentVolumeClaim, pod string) bool {
	owner := metav1.GetControllerOfNoCopy(claim)
	return owner != nil && owner.Kind == "Pod" && owner.Name == pod
}

// distinguish goes through all that the binder asks of a node.
func (pl *volumeBinding) distinguish() bool {
	f := pl.f
	if !pl.distinguishByOffers(pl.binder.bound) {
		return false
	}
	for _, w := range pl.binder.waiting {
		if len(w.chosenPools) > 0 || !f.singleOut(f.s.st.NodeNamed(w.claim.Annotations[volume.AnnSelectedNode])) || !pl.distinguishByOffers(w.offers) {
			return false
		}
		for _, term := range w.class.AllowedTopologies {
			for _, r := range term.MatchLabelExpressions {
				if !f.distinguishByLabel(r.Key, r.Values) {
					return false
				}
			}
		}
		for _, pool := range w.pools {
			requirements, _ := pool.nodes.Requirements()
			for _, r := range requirements {
				if !f.distinguishByLabel(r.Key(), r.ValuesUnsorted()) {
					return false
				}
			}
		}
	}
	return true
}

func (pl *volumeBinding) distinguishByOffers(offers []offer) bool {
	for _, o := range offers {
		if o.nodes == nil {
			continue
		}
		for _, term := range o.volume.Spec.NodeAffinity.Required.NodeSelectorTerms {
			for _, r := range term.MatchExpressions {
				if r.Operator == corev1.NodeSelectorOpGt || r.Operator == corev1.NodeSelectorOpLt || !pl.f.distinguishByLabel(r.Key, r.Values) {
					return false
				}
			}
		}
	}
	return true
}

func (pl *volumeBinding) Filter(n *nodeInfo) code {
	result := success
	boundReason := pl.binder.checkBound(n.node.Object)
	if boundReason == reasonVolumeAffinity {
		result = n.reject(unresolvable, boundReason)
	}
	if _, reason := pl.binder.arrange(n.node.Object); reason != "" {
		result = n.reject(unresolvable, reason)
	}
	if boundReason == reasonVolumeMissing {
		result = n.reject(unresolvable, boundReason)
	}
	return result
}

// Score averages, over the classes, how well the claims would fill the volumes that they take.
// If they take none, it is how much they would fill of the storage that is left.
func (pl *volumeBinding) Score(n *nodeInfo) int64 {
	bindings, _ := pl.binder.arrange(n.node.Object)
	if len(bindings) == 0 || !pl.filters {
		return 0
	}
	type usage struct{ requested, capacity int64 }
	taken, provisioned := map[string]usage{}, map[string]usage{}
	for _, binding := range bindings {
		class, size := binding.class.Name, binding.claim.Spec.Resources.Requests.Storage().Value()
		if pv := binding.volume; pv != nil {
			u := taken[pv.Spec.StorageClassName]
			taken[pv.Spec.StorageClassName] = usage{u.requested + size, u.capacity + pv.Spec.Capacity.Storage().Value()}
		} else if binding.pool != nil && binding.pool.Capacity != nil {
			provisioned[class] = usage{provisioned[class].requested + size, binding.pool.Capacity.Value()}
		}
	}
	if len(taken) == 0 {
		taken = provisioned
	}
	var sum int64
	for _, u := range taken {
		sum += pl.shape.score(u.requested, u.capacity)
	}
	return int64(math.Round(float64(sum) / float64(max(1, len(taken)))))
}
