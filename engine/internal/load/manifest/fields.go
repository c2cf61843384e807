package manifest

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/schedtest/sched-test/engine/internal/diag"
)

// structInfo is what JSON sees of a struct.
type structInfo struct {
	fields map[string][]int
	// custom marks a type that reads its own JSON.
	custom bool
}

var structInfos sync.Map // reflect.Type → *structInfo

func infoOf(t reflect.Type) *structInfo {
	if info, known := structInfos.Load(t); known {
		return info.(*structInfo)
	}
	info := &structInfo{fields: map[string][]int{}, custom: reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case info.custom || name == "-":
		case name != "":
			info.fields[name] = field.Index
		case field.Anonymous:
			for name, index := range infoOf(field.Type).fields {
				info.fields[name] = slices.Concat(field.Index, index)
			}
		}
	}
	structInfos.Store(t, info)
	return info
}

func (info *structInfo) names() []string { return slices.Sorted(maps.Keys(info.fields)) }

// IsUnrelated reports whether nothing under a field bears on scheduling, so that an unknown key
// there is not ours to refuse.
func IsUnrelated(field string) bool {
	switch field {
	case "env", "envFrom", "livenessProbe", "readinessProbe", "startupProbe", "lifecycle", "securityContext",
		"volumeMounts", "volumeDevices", "dnsConfig", "hostAliases", "imagePullSecrets", "managedFields",
		"configMap", "secret", "projected", "downwardAPI", "emptyDir", "hostPath", "conditions", "nodeInfo",
		"daemonEndpoints", "addresses", "containerStatuses", "initContainerStatuses", "loadBalancer":
		return true
	}
	return false
}

// homes says where the scheduling fields go that are often indented wrongly.
var homes = func() map[string]string {
	homes := map[string]string{}
	for home, fields := range map[string]string{
		"under affinity, in the pod's spec": "nodeAffinity podAffinity podAntiAffinity",
		"in the pod's spec, beside containers": "affinity nodeSelector nodeName tolerations topologySpreadConstraints priorityClassName " +
			"schedulerName schedulingGates runtimeClassName hostNetwork initContainers",
		"in the pod's spec":                       "containers volumes",
		"in a container":                          "resources",
		"under a container's resources":           "requests limits",
		"in the workload's spec":                  "replicas",
		"under a selector":                        "matchLabels",
		"under rollingUpdate, in the strategy":    "maxSurge",
		"under exactly, in a request for devices": "deviceClassName allocationMode",
	} {
		for field := range strings.FieldsSeq(fields) {
			homes[field] = home
		}
	}
	return homes
}()

// advice ends the message about an unknown key. It is evident if the key is surely a typo, and
// not a field of a newer Kubernetes.
func (info *structInfo) advice(key string) (text string, evident bool) {
	if meant := diag.Misspelt(key, info.names()); meant != "" {
		return diag.Suggest(key, []string{meant}), true
	}
	if home, misplaced := homes[key]; misplaced {
		return "; it belongs " + home, true
	}
	return diag.Suggest(key, info.names()), false
}
