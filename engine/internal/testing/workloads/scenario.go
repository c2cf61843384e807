package workloads

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	configv1 "k8s.io/kube-scheduler/config/v1"
)

// The types here are the part of the scenario format that the workloads use.

type scenario struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Cluster    string            `json:"cluster,omitempty"`
	Policies   string            `json:"policies,omitempty"`
	Scheduler  *schedulerConfig  `json:"scheduler,omitempty"`
	Nodes      list[pool]        `json:"nodes,omitempty"`
	Pods       list[deployment]  `json:"pods,omitempty"`
	Manifests  list[manifest]    `json:"manifests,omitempty"`
	Expect     list[expectation] `json:"expect,omitempty"`
	Steps      list[step]        `json:"steps,omitempty"`
}

type schedulerConfig struct {
	APIVersion string                          `json:"apiVersion"`
	Kind       string                          `json:"kind"`
	Profiles   []configv1.KubeSchedulerProfile `json:"profiles"`
}

type pool struct {
	Name      string            `json:"name"`
	Count     int               `json:"count,omitempty"`
	Zones     []string          `json:"zones"`
	CPU       int               `json:"cpu"`
	Memory    string            `json:"memory"`
	Labels    map[string]string `json:"labels,omitempty"`
	Autoscale *poolSizes        `json:"autoscale,omitempty"`
}

type poolSizes struct {
	Min int `json:"min"`
	Max int `json:"max"`
}

type deployment struct {
	Name              string   `json:"name"`
	Replicas          int      `json:"replicas"`
	PriorityClassName string   `json:"priorityClassName,omitempty"`
	Requests          requests `json:"requests"`
	placement
}

type requests struct {
	CPU    intstr.IntOrString `json:"cpu"`
	Memory string             `json:"memory,omitempty"`
}

type placement struct {
	Spread       []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`
	Affinity     *corev1.Affinity                  `json:"affinity,omitempty"`
	NodeSelector map[string]string                 `json:"nodeSelector,omitempty"`
}

type step struct {
	Pods    list[deployment]  `json:"pods,omitempty"`
	Apply   string            `json:"apply,omitempty"`
	Scale   map[string]int    `json:"scale,omitempty"`
	Fail    *anyDomain        `json:"fail,omitempty"`
	Remove  string            `json:"remove,omitempty"`
	Replace string            `json:"replace,omitempty"`
	Wait    string            `json:"wait,omitempty"`
	Expect  list[expectation] `json:"expect,omitempty"`
}

type anyDomain struct {
	Any string `json:"any"`
}

type expectation struct {
	Pods      string      `json:"pods"`
	Running   int         `json:"running,omitempty"`
	Preempted int         `json:"preempted,omitempty"`
	Spread    *spreadOver `json:"spread,omitempty"`
}

type spreadOver struct {
	Over       string `json:"over"`
	MaxSkew    *int   `json:"maxSkew,omitempty"`
	MinDomains int    `json:"minDomains,omitempty"`
}

// list is written as its one item alone where it has just one.
type list[T any] []T

func (l list[T]) MarshalJSON() ([]byte, error) {
	if len(l) == 1 {
		return json.Marshal(l[0])
	}
	return json.Marshal([]T(l))
}
