package kubelet_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/schedtest/sched-test/engine/internal/controller/kubelet"
)

func TestDurationsFromASpec(t *testing.T) {
	const s = time.Second
	preStop := func(hook string) string { return "containers: [{lifecycle: {preStop: " + hook + "}}]" }
	for text, want := range map[string][2]time.Duration{
		"containers: [{livenessProbe: {initialDelaySeconds: 9}}]":                                                              {0, 0},
		"containers: [{readinessProbe: {initialDelaySeconds: 5}}, {readinessProbe: {initialDelaySeconds: 8}}]":                 {8 * s, 0},
		"containers: [{startupProbe: {initialDelaySeconds: 20}, readinessProbe: {initialDelaySeconds: 5}}]":                    {20 * s, 0},
		"initContainers: [{startupProbe: {initialDelaySeconds: 3}}]\ncontainers: [{readinessProbe: {initialDelaySeconds: 5}}]": {8 * s, 0},
		preStop("{sleep: {seconds: 10}}"):                                                  {0, 10 * s},
		preStop("{sleep: {seconds: 90}}"):                                                  {0, 30 * s},
		preStop("{exec: {command: [/bin/sleep, '15']}}"):                                   {0, 15 * s},
		preStop("{exec: {command: [sh, -c, 'sleep 2.5; nginx -s quit']}}"):                 {0, 2500 * time.Millisecond},
		preStop("{exec: {command: [sh, -c, 'sleep $DELAY']}}"):                             {0, 0},
		preStop("{exec: {command: [nosleep, '5']}}"):                                       {0, 0},
		"terminationGracePeriodSeconds: 600\n" + preStop("{exec: {command: [sleep, 2m]}}"): {0, 120 * s},
	} {
		var spec corev1.PodSpec
		if err := yaml.UnmarshalStrict([]byte(text), &spec); err != nil {
			t.Fatal(err)
		}
		if got := [2]time.Duration{kubelet.LeastStart(&spec), kubelet.LeastStop(&spec)}; got != want {
			t.Errorf("%s: start and stop are %v, want %v", text, got, want)
		}
	}
}
