package cluster

import (
	"iter"
	"maps"
	"slices"
	"time"
	"unique"

	"github.com/zeebo/xxh3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// Template is what alike pods have in common, after admission. It is immutable, and equal
// content gives the same pointer in related states.
type Template struct {
	// ID counts from 0 in the order of first use, which differs between runs: no result may depend on it.
	ID int32
	// Pod has no name. Its owner reference keeps the templates of different owners apart. Its
	// labels are those of Unbound: see LabelledPod.
	Pod       *corev1.Pod
	Namespace string
	Labels    labels.Set
	Priority  int32
	Requests  Resources
	// AssumedCPU and AssumedMemory are the requests with the scorer's stand-ins for missing ones.
	AssumedCPU, AssumedMemory int64
	// Disks is at least how many volumes a pod attaches to its node.
	Disks int64
	// Unbound is the template before binding added the node's zone and region labels. It may be this one.
	Unbound *Template
	// QuotaUsage is what quotas charge for one pod. Admission works it out on first use.
	QuotaUsage corev1.ResourceList
}

// LabelledPod is a shallow copy of Pod, with the labels that binding has added.
func (t *Template) LabelledPod() *corev1.Pod {
	pod := *t.Pod
	pod.Labels = t.Labels
	return &pod
}

// NamesClaims reports whether a pod's own name is part of the name of a claim that it uses.
func (t *Template) NamesClaims() bool {
	for i := range t.Pod.Spec.Volumes {
		if t.Pod.Spec.Volumes[i].Ephemeral != nil {
			return true
		}
	}
	return false
}

// Mirror reports whether the pod only shows a static pod, which its kubelet alone controls.
func (t *Template) Mirror() bool {
	_, annotated := t.Pod.Annotations[corev1.MirrorPodAnnotationKey]
	return annotated || slices.ContainsFunc(t.Pod.OwnerReferences, func(r metav1.OwnerReference) bool { return r.Kind == string(staticPod) })
}

// claims yields the names of the claims that its pods can share with others.
func (t *Template) claims() iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range t.Pod.Spec.Volumes {
			if source := t.Pod.Spec.Volumes[i].PersistentVolumeClaim; source != nil && !yield(source.ClaimName) {
				return
			}
		}
	}
}

// PodsSharingClaims yields the pods that use one of a template's claims, once for each claim.
func (s *State) PodsSharingClaims(t *Template) iter.Seq[PodID] {
	return func(yield func(PodID) bool) {
		for claim := range t.claims() {
			for _, user := range s.shared.byClaim[claimKey{t.Namespace, claim}] {
				for id := range s.PodsWith(user) {
					if !yield(id) {
						return
					}
				}
			}
		}
	}
}

type claimKey struct{ namespace, name string }

type labelKey struct{ namespace, key, value string }

type boundKey struct {
	template *Template
	location unique.Handle[location]
}

// shared is what related states have in common. It only grows.
type shared struct {
	templates []*Template
	// boundFrom is by ID: the IDs of the templates that binding has made of that one.
	boundFrom [][]int32
	byContent map[xxh3.Uint128]*Template
	// byNamespace and byLabel have only unbound templates.
	byNamespace map[string][]*Template
	byLabel     map[labelKey][]*Template
	byClaim     map[claimKey][]*Template
	bound       map[boundKey]*Template
	budgets     budgetCache
	spare       []records
	// content and requests are scratch space.
	content  []byte
	requests corev1.ResourceList
	version  int64
	clock    time.Time
}

func newShared() *shared {
	return &shared{
		byContent:   map[xxh3.Uint128]*Template{},
		byNamespace: map[string][]*Template{},
		byLabel:     map[labelKey][]*Template{},
		byClaim:     map[claimKey][]*Template{},
		bound:       map[boundKey]*Template{},
		budgets:     budgetCache{},
		requests:    corev1.ResourceList{},
	}
}

func (s *shared) nextVersion() int64 {
	s.version++
	return s.version
}

func (s *shared) add(t *Template) *Template {
	t.ID = int32(len(s.templates))
	s.templates, s.boundFrom = AppendDoubling(s.templates, t), AppendDoubling(s.boundFrom, nil)
	for claim := range t.claims() {
		k := claimKey{t.Namespace, claim}
		s.byClaim[k] = append(s.byClaim[k], t)
	}
	if t.Unbound != t {
		s.boundFrom[t.Unbound.ID] = append(s.boundFrom[t.Unbound.ID], t.ID)
		return t
	}
	s.byNamespace[t.Namespace] = append(s.byNamespace[t.Namespace], t)
	for key, value := range t.Labels {
		k := labelKey{t.Namespace, key, value}
		s.byLabel[k] = append(s.byLabel[k], t)
	}
	return t
}

// Intern returns the template of an admitted pod, which must not change afterwards.
func (s *State) Intern(pod *corev1.Pod) *Template {
	if pod.Name != "" {
		pod = new(*pod)
		pod.Name = ""
	}
	size := pod.Size()
	s.shared.content = slices.Grow(s.shared.content[:0], size)[:size]
	// Generated marshallers write maps in key order, and fail on nothing that a Pod can hold.
	_, _ = pod.MarshalToSizedBuffer(s.shared.content)
	hash := xxh3.Hash128(s.shared.content)
	if t, ok := s.shared.byContent[hash]; ok {
		return t
	}
	t := &Template{Pod: pod, Namespace: pod.Namespace, Labels: pod.Labels}
	t.Unbound, t.Disks = t, possibleDisks(pod)
	if pod.Spec.Priority != nil {
		t.Priority = *pod.Spec.Priority
	}
	// With no status the sums are the same either way, and cost a third.
	status := &pod.Status
	resized := len(status.ContainerStatuses)+len(status.InitContainerStatuses)+len(status.Conditions) > 0 || status.Resources != nil
	options := resourcehelper.PodResourcesOptions{UseStatusResources: resized, Reuse: s.shared.requests, InPlacePodLevelResourcesVerticalScalingEnabled: true}
	var requests corev1.ResourceList
	if spec := &pod.Spec; len(spec.Containers) == 1 && len(spec.InitContainers)+len(spec.Overhead) == 0 && spec.Resources == nil && !resized {
		// There is nothing to sum, and summing makes much garbage.
		requests = spec.Containers[0].Resources.Requests
	} else {
		requests = resourcehelper.PodRequests(pod, options)
	}
	t.Requests = NewResources(requests)
	assumed := requests
	if resized || slices.ContainsFunc(pod.Spec.Containers, lacksRequest) || slices.ContainsFunc(pod.Spec.InitContainers, lacksRequest) {
		options.NonMissingContainerRequests = standIns(pod, requests)
		assumed = resourcehelper.PodRequests(pod, options)
	}
	t.AssumedCPU, t.AssumedMemory = assumed.Cpu().MilliValue(), assumed.Memory().Value()
	s.shared.byContent[hash] = t
	return s.shared.add(t)
}

func lacksRequest(c corev1.Container) bool {
	_, cpu := c.Resources.Requests[corev1.ResourceCPU]
	_, memory := c.Resources.Requests[corev1.ResourceMemory]
	return !cpu || !memory
}

// standIns are what scoring assumes of a container that asks for nothing. With pod-level
// requests they stand in only for a resource that the whole pod leaves out.
func standIns(pod *corev1.Pod, requests corev1.ResourceList) corev1.ResourceList {
	list := corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewMilliQuantity(100, resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(200<<20, resource.DecimalSI),
	}
	if resourcehelper.IsPodLevelRequestsSet(pod) {
		for name := range requests {
			delete(list, name)
		}
	}
	return list
}

// boundTo is the template with the node's zone and region labels, which binding copies to a pod.
func (s *State) boundTo(t *Template, node *NodeSpec) *Template {
	if !s.Kubernetes.Has(kubeversion.PodTopologyLabelsAdmission) {
		return t.Unbound
	}
	key, at := boundKey{t.Unbound, node.location}, node.location.Value()
	if !at.hasZone && !at.hasRegion {
		return t.Unbound
	}
	if b, ok := s.shared.bound[key]; ok {
		return b
	}
	b := *t.Unbound
	b.Labels = make(labels.Set, len(t.Labels)+2)
	maps.Copy(b.Labels, t.Unbound.Labels)
	if at.hasZone {
		b.Labels[corev1.LabelTopologyZone] = at.zone
	}
	if at.hasRegion {
		b.Labels[corev1.LabelTopologyRegion] = at.region
	}
	s.shared.bound[key] = &b
	return s.shared.add(&b)
}

// ReadsBoundLabels reports whether a selector asks about the labels that binding adds to a pod.
func ReadsBoundLabels(selector labels.Selector) bool {
	requirements, _ := selector.Requirements()
	return slices.ContainsFunc(requirements, readsBoundLabel)
}

func readsBoundLabel(r labels.Requirement) bool {
	return r.Key() == corev1.LabelTopologyZone || r.Key() == corev1.LabelTopologyRegion
}

// Templates lists, by ID, every template that this or a related state has used. The list only grows.
func (s *State) Templates() []*Template { return s.shared.templates }

// BoundFrom lists the IDs of the templates that binding has made of the one with that ID.
func (s *State) BoundFrom(template int32) []int32 { return s.shared.boundFrom[template] }

// Matching yields the templates in a namespace whose labels match. Some may have no pods.
func (s *State) Matching(namespace string, selector labels.Selector) iter.Seq[*Template] {
	return func(yield func(*Template) bool) {
		requirements, selectable := selector.Requirements()
		if !selectable {
			return
		}
		candidates := s.shared.byNamespace[namespace]
		for _, r := range requirements {
			positive := r.Operator() == selection.Equals || r.Operator() == selection.DoubleEquals || r.Operator() == selection.In
			if values := r.ValuesUnsorted(); positive && len(values) == 1 && !readsBoundLabel(r) {
				if narrower := s.shared.byLabel[labelKey{namespace, r.Key(), values[0]}]; len(narrower) < len(candidates) {
					candidates = narrower
				}
			}
		}
		readsBound := ReadsBoundLabels(selector)
		for _, t := range candidates {
			matches := selector.Matches(t.Labels)
			if matches && !yield(t) {
				return
			}
			for _, id := range s.BoundFrom(t.ID) {
				if bound := s.shared.templates[id]; (readsBound && selector.Matches(bound.Labels) || !readsBound && matches) && !yield(bound) {
					return
				}
			}
		}
	}
}
