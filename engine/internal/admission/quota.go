package admission

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

const podObjects corev1.ResourceName = "count/pods"

var one = resource.MustParse("1")

// CheckPodQuota tells whether one more pod of a template would pass every ResourceQuota.
func CheckPodQuota(st *cluster.State, t *cluster.Template) error {
	var quotas []*corev1.ResourceQuota
	for _, o := range st.ObjectsIn(cluster.Quotas, t.Namespace) {
		if quota := o.Typed.(*corev1.ResourceQuota); podInScope(quota, t.Pod) {
			if missing := unspecified(quota, t.Pod); missing != "" {
				return fmt.Errorf("failed quota: %s: must specify %s", quota.Name, missing)
			}
			quotas = append(quotas, quota)
		}
	}
	for _, quota := range quotas {
		if err := checkRoom(quota, podUsage(t), usedByPods(st, quota)); err != nil {
			return err
		}
	}
	return nil
}

func usedByPods(st *cluster.State, quota *corev1.ResourceQuota) corev1.ResourceList {
	used := corev1.ResourceList{}
	for t := range st.Matching(quota.Namespace, labels.Everything()) {
		// A pod that is stuck terminating is charged only as an object, once its grace period is over.
		var all, active int64
		for _, pod := range st.PodsWith(t) {
			all++
			if !pod.Terminating || st.InTransit(pod) {
				active++
			}
		}
		if all > 0 && podInScope(quota, t.Pod) {
			charge(used, quota, podUsage(t), active)
			if all > active {
				charge(used, quota, corev1.ResourceList{podObjects: one}, all-active)
			}
		}
	}
	return used
}

// charge adds to used what a quota counts of some usage, times over.
func charge(used corev1.ResourceList, quota *corev1.ResourceQuota, usage corev1.ResourceList, times int64) {
	for name := range quota.Spec.Hard {
		if amount, found := usage[name]; found {
			sum, amount := used[name], amount.DeepCopy()
			amount.Mul(times)
			// Binary wins, so that the spelling of a sum does not depend on the order of its parts.
			binary := sum.Format == resource.BinarySI || amount.Format == resource.BinarySI
			sum.Add(amount)
			if sum.Format = resource.DecimalSI; binary {
				sum.Format = resource.BinarySI
			}
			used[name] = sum
		}
	}
}

func checkRoom(quota *corev1.ResourceQuota, requested, used corev1.ResourceList) error {
	var exceeded []corev1.ResourceName
	for name, hard := range quota.Spec.Hard {
		if total := requested[name].DeepCopy(); !total.IsZero() {
			if total.Add(used[name]); total.Cmp(hard) > 0 {
				exceeded = append(exceeded, name)
			}
		}
	}
	if exceeded == nil {
		return nil
	}
	slices.Sort(exceeded)
	show := func(list corev1.ResourceList) string {
		parts := make([]string, len(exceeded))
		for i, name := range exceeded {
			amount := list[name]
			parts[i] = fmt.Sprintf("%s=%s", name, &amount)
		}
		return strings.Join(parts, ",")
	}
	return fmt.Errorf("exceeded quota: %s, requested: %s, used: %s, limited: %s", quota.Name, show(requested), show(used), show(quota.Spec.Hard))
}

func podUsage(t *cluster.Template) corev1.ResourceList {
	if t.QuotaUsage == nil {
		options := resourcehelper.PodResourcesOptions{UseStatusResources: true}
		t.QuotaUsage = computeUsage(resourcehelper.PodRequests(t.Pod, options), resourcehelper.PodLimits(t.Pod, options))
	}
	return t.QuotaUsage
}

// computeUsage files requests and limits under the names that quotas have for them.
func computeUsage(requests, limits corev1.ResourceList) corev1.ResourceList {
	usage := corev1.ResourceList{corev1.ResourcePods: one, podObjects: one}
	for name, amount := range requests {
		usage["requests."+name] = amount
		if isNative(name) {
			usage[name] = amount
		}
	}
	for name, amount := range limits {
		if allowsOvercommit(name) {
			usage["limits."+name] = amount
		}
	}
	return usage
}

// unspecified lists the containers that leave out cpu or memory where a quota counts it.
func unspecified(quota *corev1.ResourceQuota, pod *corev1.Pod) string {
	if resourcehelper.IsPodLevelResourcesSet(pod) {
		return ""
	}
	var missing []string
	for _, counted := range sortedNames(quota.Spec.Hard) {
		if !slices.Contains(computeQuotas, string(counted)) {
			continue
		}
		name, isLimit := strings.CutPrefix(strings.TrimPrefix(string(counted), "requests."), "limits.")
		var containers []string
		for c := range Containers(&pod.Spec) {
			list := c.Resources.Requests
			if isLimit {
				list = c.Resources.Limits
			}
			if !has(list, corev1.ResourceName(name)) {
				containers = append(containers, c.Name)
			}
		}
		if slices.Sort(containers); containers != nil {
			missing = append(missing, fmt.Sprintf("%s for: %s", counted, strings.Join(containers, ",")))
		}
	}
	return strings.Join(missing, "; ")
}
