package dra

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// Claim is one of a pod's ResourceClaims.
type Claim struct {
	*resourcev1.ResourceClaim
	// Entry is its name in the pod's spec.
	Entry string
	// Object is nil for one that is made for the pod.
	Object *api.Object
}

// ClaimsOf lists a pod's claims that are simulated, or says what keeps the pod out of the queue
// (dynamicresources.go, foreachPodResourceClaim).
func ClaimsOf(st *cluster.State, pod *cluster.Pod) (claims []Claim, missing string) {
	namespace := pod.Template.Namespace
	for _, entry := range pod.Template.Pod.Spec.ResourceClaims {
		if name := claimName(pod, entry); name != "" {
			o := st.Object(cluster.KeyOf(cluster.ResourceClaims, namespace, name))
			claim, ok := simulated[*resourcev1.ResourceClaim](o)
			switch {
			case ok && claim.DeletionTimestamp != nil:
				return nil, fmt.Sprintf("resourceclaim %q is being deleted", name)
			case ok:
				claims = append(claims, Claim{claim, entry.Name, o})
				continue
			case o != nil:
				continue
			case entry.ResourceClaimName != nil:
				return nil, fmt.Sprintf("could not find ResourceClaim %q", namespace+"/"+name)
			}
		}
		name := ptr.Deref(entry.ResourceClaimTemplateName, "")
		o := st.Object(cluster.KeyOf(cluster.ResourceClaimTemplates, namespace, name))
		if template, ok := simulated[*resourcev1.ResourceClaimTemplate](o); ok {
			claims = append(claims, madeFor(pod, entry.Name, template.Spec.Spec))
		} else if o == nil {
			// The claim controller's words (pkg/controller/resourceclaim/controller.go, handleClaim).
			return nil, fmt.Sprintf("resource claim template %[1]q: resourceclaimtemplate.resource.k8s.io %[1]q not found", name)
		}
	}
	return claims, ""
}

func madeFor(pod *cluster.Pod, entry string, spec resourcev1.ResourceClaimSpec) Claim {
	meta := metav1.ObjectMeta{Namespace: pod.Template.Namespace, Name: pod.Name + "-" + entry}
	return Claim{ResourceClaim: &resourcev1.ResourceClaim{ObjectMeta: meta, Spec: spec}, Entry: entry}
}

// claimName is that of a claim in the catalog: one that the spec names, or that a snapshot shows was made for the pod.
func claimName(pod *cluster.Pod, entry corev1.PodResourceClaim) string {
	if entry.ResourceClaimName != nil {
		return *entry.ResourceClaimName
	}
	if shown := shownPod(pod); shown != nil {
		for _, status := range shown.Status.ResourceClaimStatuses {
			if status.Name == entry.Name {
				return ptr.Deref(status.ResourceClaimName, "")
			}
		}
	}
	return ""
}

func shownPod(pod *cluster.Pod) *corev1.Pod {
	if pod.Origin == nil {
		return nil
	}
	shown, _ := pod.Origin.Typed.(*corev1.Pod)
	return shown
}

// HasShownClaims reports whether a snapshot shows claims that are the pod's own. It is then unlike any other pod.
func HasShownClaims(pod *cluster.Pod) bool {
	if !pod.Template.MayUseDevices() {
		return false
	}
	shown := shownPod(pod)
	return shown != nil && (len(shown.Status.ResourceClaimStatuses) > 0 || shown.Status.ExtendedResourceClaimStatus != nil)
}

// Names reports whether the pods of a template name a claim.
func Names(t *cluster.Template, claim string) bool {
	return slices.ContainsFunc(t.Pod.Spec.ResourceClaims, func(entry corev1.PodResourceClaim) bool { return ptr.Deref(entry.ResourceClaimName, "") == claim })
}

// ClaimKeys lists the claims and templates that a pod names.
func ClaimKeys(namespace string, pod *corev1.PodSpec) (keys []api.Key) {
	for _, entry := range pod.ResourceClaims {
		if entry.ResourceClaimName != nil {
			keys = append(keys, cluster.KeyOf(cluster.ResourceClaims, namespace, *entry.ResourceClaimName))
		} else {
			keys = append(keys, cluster.KeyOf(cluster.ResourceClaimTemplates, namespace, ptr.Deref(entry.ResourceClaimTemplateName, "")))
		}
	}
	return keys
}

// ClassKeys lists the classes that a claim or a template asks for. It is empty for nil.
func ClassKeys(o *api.Object) (keys []api.Key) {
	if o == nil {
		return nil
	}
	var requests []resourcev1.DeviceRequest
	switch typed := o.Typed.(type) {
	case *resourcev1.ResourceClaim:
		requests = typed.Spec.Devices.Requests
	case *resourcev1.ResourceClaimTemplate:
		requests = typed.Spec.Spec.Devices.Requests
	}
	add := func(class string) {
		if key := cluster.KeyOf(cluster.DeviceClasses, "", class); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	for _, request := range requests {
		if request.Exactly != nil {
			add(request.Exactly.DeviceClassName)
		}
		for _, alternative := range request.FirstAvailable {
			add(alternative.DeviceClassName)
		}
	}
	return keys
}

// Consumers counts what a claim is reserved for. Only a snapshot fills in reservedFor: a name there
// would tell alike pods apart, so the others are found by their specs.
func Consumers(st *cluster.State, claim *resourcev1.ResourceClaim) int {
	placed := 0
	for t := range st.Matching(claim.Namespace, labels.Everything()) {
		if !Names(t, claim.Name) {
			continue
		}
		for _, pod := range st.PodsWith(t) {
			if !pod.Pending() {
				placed++
			}
		}
	}
	return max(placed, len(claim.Status.ReservedFor))
}

// AvailableOn is false if the claim is allocated to devices that the node cannot reach.
func (c Claim) AvailableOn(node *corev1.Node) bool {
	if c.Status.Allocation == nil || c.Status.Allocation.NodeSelector == nil {
		return true
	}
	// A selector that does not parse matches nothing.
	matches, _ := nodeaffinity.NewLazyErrorNodeSelector(c.Status.Allocation.NodeSelector).Match(node)
	return matches
}

// Refusal says why a claim cannot be had on any node, if so (dynamicresources.go, PreFilter).
func (inv *Inventory) Refusal(st *cluster.State, pod *cluster.Pod, c Claim) string {
	if c.Status.Allocation != nil {
		reserved := slices.ContainsFunc(c.Status.ReservedFor, func(r resourcev1.ResourceClaimConsumerReference) bool { return r.Name == pod.Name })
		if !reserved && Consumers(st, c.ResourceClaim) >= resourcev1.ResourceClaimReservedForMaxSize {
			return "resourceclaim in use"
		}
		return ""
	}
	for _, request := range c.Spec.Devices.Requests {
		if request.Exactly != nil {
			if _, err := inv.classes.Get(request.Exactly.DeviceClassName); err != nil {
				return fmt.Sprintf("request %s: %v", request.Name, err)
			}
		}
		for _, alternative := range request.FirstAvailable {
			if _, err := inv.classes.Get(alternative.DeviceClassName); err != nil {
				return fmt.Sprintf("request %s/%s: %v", request.Name, alternative.Name, err)
			}
		}
	}
	return ""
}

// SetStatus replaces the status of a claim in the catalog.
func SetStatus(st *cluster.State, o *api.Object, status resourcev1.ResourceClaimStatus) {
	updated, claim := *o, *o.Typed.(*resourcev1.ResourceClaim)
	claim.Status = status
	updated.Typed, updated.Raw = &claim, nil
	st.PutObject(&updated)
}

// Deallocate frees the devices of a claim in the catalog.
func Deallocate(st *cluster.State, o *api.Object) { SetStatus(st, o, resourcev1.ResourceClaimStatus{}) }
