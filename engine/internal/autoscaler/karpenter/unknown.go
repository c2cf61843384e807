package karpenter

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/instancetype"
)

// The built-in table and a snapshot's nodes are only some of a provider's instance types. Where none
// of them serves a pod and another might, the pod is not checked. These are the bounds on "might".

// WhyUnchecked implements loop.Approximate.
func (l *Loop) WhyUnchecked(id cluster.PodID) string {
	st, c := l.host.State(), l.config()
	if len(st.Objects(cluster.NodePools)) == 0 || !l.provisionable(id, &st.Pods[id]) {
		return ""
	}
	if p := l.staticPoolFor(st.Pods[id].Template); p != nil {
		return fmt.Sprintf("nodepool %s might have a node for it, and is static, which is not simulated", p.name)
	}
	if c == nil {
		return ""
	}
	if l.uncheckedAt != len(st.Journal) {
		l.unchecked, l.uncheckedView, l.uncheckedAt = nil, nil, len(st.Journal)
	}
	return memo(&l.unchecked, st.Pods[id].Template, func(*cluster.Template) string {
		if l.uncheckedView == nil {
			l.uncheckedView = l.view()
		}
		v := l.uncheckedView
		if p := v.pod(id); p.ignored == "" && p.unusable == "" {
			if r := v.schedule([]*pod{p}, v.active, false, choice.First{}); len(r.failed) > 0 {
				return v.whyUnchecked(r.failed[0])
			}
		}
		return ""
	})
}

// staticPoolFor finds a static NodePool whose taints and requirements admit a pod.
func (l *Loop) staticPoolFor(t *cluster.Template) *nodePool {
	for _, o := range l.host.State().Objects(cluster.NodePools) {
		p := l.cache.nodePool(o)
		if p != nil && p.static && !o.Live && slices.ContainsFunc(l.cache.specOf(t).stages, func(c *constraints) bool {
			return untolerated(p.taints, c.tolerations) == nil && p.written.with(labelRequirements(p.fixedLabels())...).unmet(c.strict, wellKnown) == nil
		}) {
			return p
		}
	}
	return nil
}

var nodeOverlays = schema.GroupKind{Group: cluster.NodePools.Group, Kind: "NodeOverlay"}

func (v *view) whyUnchecked(f *failure) string {
	for i := range f.misfits {
		m := &f.misfits[i]
		if m.cause == noInstanceType && len(f.requests.Other) > 0 && len(v.st.Objects(nodeOverlays)) > 0 {
			return fmt.Sprintf("a NodeOverlay might give nodepool %s the resources that it asks for, and is not simulated", m.pool.name)
		}
		if zone := m.node.get(corev1.LabelTopologyZone); m.cause == noInstanceType && m.pool.zones.guessed && !slices.ContainsFunc(m.pool.zones.names, zone.has) {
			return fmt.Sprintf("nodepool %s might reach %s: the input names no zones; list them in the pool's requirements, or give a node of each", m.pool.name, zone)
		}
		if m.pool.open && v.unknownTypeMightServe(f.pod, m) {
			return fmt.Sprintf("nodepool %s could serve it only with an instance type that is not known here; list its types under `instanceTypes`", m.pool.name)
		}
	}
	return ""
}

func (v *view) unknownTypeMightServe(pod *pod, m *misfit) bool {
	p := m.pool
	for i, limit := range p.limits {
		left := limit.Value
		if m.used != nil {
			left -= m.used[i]
		}
		if left < pod.requests.of(limit.Name) || limit.Name == nodeCount && left <= 0 {
			return false
		}
	}
	switch {
	case m.cause == unmetRequirement:
		// Another provider has labels of its own, which a pool need not define.
		return !p.onAWS() && m.node.get(m.unmet.key) == nil && strings.HasPrefix(m.unmet.key, p.classRef.Group+"/")
	case m.cause == unmetTopology:
		return len(p.catalog) == 0 && m.node != nil
	case m.cause != noInstanceType || m.node == nil || m.limit != "" && v.servedButForLimits(pod, m):
		return false
	}
	zone := m.node.get(corev1.LabelTopologyZone)
	reachable := slices.ContainsFunc(p.zones.names, func(name string) bool {
		labels := p.zoneLabels(name)
		maps.Copy(labels, p.fixedLabels())
		for _, r := range m.node {
			if r.lists() && len(r.values) == 1 {
				labels[r.key] = r.values[0]
			}
		}
		_, lost := v.st.OutageOf(labels)
		return zone.has(name) && !lost
	})
	return reachable && (!p.onAWS() || p.awsMightHave(m.node, &pod.requests))
}

// servedButForLimits tells whether a known type would do, were the pool below its limits.
func (v *view) servedButForLimits(pod *pod, m *misfit) bool {
	return len(newClaim(m.pool, v.typesOf(m.pool), 0).typesFor(pod, m.node)) > 0
}

// Of the resources that the AWS provider knows, the table has only NVIDIA's GPUs.
var (
	accelerators     = []corev1.ResourceName{"nvidia.com/gpu", "amd.com/gpu", "aws.amazon.com/neuron", "aws.amazon.com/neuroncore", "habana.ai/gaudi"}
	networkResources = []corev1.ResourceName{"vpc.amazonaws.com/pod-eni", "vpc.amazonaws.com/efa", "vpc.amazonaws.com/PrivateIPv4Address"}
)

// awsMightHave tells whether AWS may have a type that meets some requirements and holds a pod, although the table has none.
func (p *pool) awsMightHave(node requirements, requests *amounts) bool {
	get := func(key string) *requirement { return node.get(p.key(instancetype.AWSPrefix + key)) }
	only := func(r *requirement, test func(string) bool) bool {
		return r.lists() && !slices.ContainsFunc(r.values, func(value string) bool { return !test(value) })
	}
	// The largest types of July 2026, overall and among c, m, r and t, which have no accelerators.
	vcpus, gib := int64(896), int64(32<<10)
	general := only(get("category"), func(c string) bool { return slices.Contains([]string{"c", "m", "r", "t"}, c) })
	if general {
		vcpus, gib = 384, 3<<10
	}
	vcpus = min(vcpus, highest(get("cpu"), parseInt), highest(get("size"), vcpusOfSize))
	if requests.CPU >= vcpus*1000 || requests.Memory>>20 >= min(gib<<10, highest(get("memory"), parseInt)) {
		return false
	}
	if arch := node.get(corev1.LabelArchStable); !arch.has("amd64") && !arch.has("arm64") {
		return false
	}
	// untabled means that the table lacks a fact, and so says nothing even of its own types.
	where := placementOf(node)
	untabled := !where.capacityType.has(spot) && !where.capacityType.has(onDemand)
	if os := node.get(corev1.LabelOSStable); !os.has("linux") {
		if untabled = p.class == nil && os.has("windows"); !untabled {
			return false
		}
	}
	if requests.Storage > 0 && !slices.ContainsFunc(p.catalog, func(t *instanceType) bool { return t.allocatable.Storage >= requests.Storage }) {
		if untabled = untabled || p.class == nil; p.class != nil && !p.class.RAID0 {
			return false
		}
	}
	for _, key := range untabledKeys {
		r := node.get(p.key(key))
		untabled = untabled || r != nil && !r.negative()
	}
	for _, other := range requests.Other {
		switch {
		case other.Value == 0:
		case slices.Contains(networkResources, other.Name):
			untabled = true
		case general || !slices.Contains(accelerators, other.Name) || other.Value > 128:
			return false
		}
	}
	for _, key := range []string{"gpu-name", "gpu-manufacturer", "gpu-count", "gpu-memory", "accelerator-name", "accelerator-manufacturer", "accelerator-count"} {
		if r := get(key); general && r != nil && !r.negative() {
			return false
		}
	}
	// The table has every size of its families, but for bare metal.
	tabled := only(node.get(corev1.LabelInstanceTypeStable), func(name string) bool {
		family, size, _ := strings.Cut(name, ".")
		return instancetype.HasFamily(family) && !strings.HasPrefix(size, "metal")
	}) || only(get("family"), instancetype.HasFamily) && !only(get("size"), func(size string) bool { return strings.HasPrefix(size, "metal") })
	return untabled || !tabled
}

// highest is the most that a requirement allows, by some measure of its values.
func highest(r *requirement, measure func(string) int64) (most int64) {
	if !r.lists() {
		return int64(ptr.Deref(r, requirement{most: math.MaxInt}).most)
	}
	for _, value := range r.values {
		most = max(most, measure(value))
	}
	return most
}

func parseInt(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 32)
	return n
}

func vcpusOfSize(size string) int64 {
	if strings.HasPrefix(size, "metal") {
		return math.MaxInt32
	}
	if times, ok := strings.CutSuffix(size, "xlarge"); ok {
		return 4 * max(parseInt(times), 1)
	}
	return 2
}
