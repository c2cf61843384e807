package vpa

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
)

func vpaWith(spec string) *api.Object {
	return &api.Object{
		Key: cluster.KeyOf(cluster.VPAs, "default", "web"), Version: "v1",
		Raw: fmt.Appendf(nil, `{"spec": {"targetRef": {"kind": "Deployment", "name": "web"}, %s}}`, spec),
	}
}

func TestParseVPARefuses(t *testing.T) {
	policy := func(fields string) string {
		return `"resourcePolicy": {"containerPolicies": [{"containerName": "*", ` + fields + `}]}`
	}
	for spec, want := range map[string]string{
		`"updatePolicy": {"updateMode": false}`:                          `write "Off" in quotes`,
		`"updatePolicy": {"updateMode": "auto"}`:                         `"auto" is not one of`,
		`"updatePolicy": {"updateMode": "Auto", "minReplicas": 0}`:       "must be at least 1",
		`"updatePolicy": {"updateMode": "Auto", "minReplica": 1}`:        "spec.updatePolicy.minReplica: unknown field",
		`"recommenders": [{"name": "a"}, {"name": "b"}]`:                 "at most one",
		policy(`"minAllowed": {"cpu": "2"}, "maxAllowed": {"cpu": "1"}`): "1 is below minAllowed, 2",
		policy(`"minAllowed": {"memory": "100m"}`):                       "not a whole number of bytes",
		policy(`"controlledResources": ["gpu"]`):                         `"gpu" is not one of cpu, memory`,
		policy(`"mode": "Off", "controlledValues": "RequestsAndLimits"`): "must not be set",
	} {
		if _, errs := Parse(vpaWith(spec)); !strings.Contains(fmt.Sprint(errs), want) {
			t.Errorf("%s: got %v, want %q", spec, errs, want)
		}
	}
}

func TestUnsimulatedNamesWhatTheModelLacks(t *testing.T) {
	for spec, want := range map[string][]string{
		`"updatePolicy": {"updateMode": "Auto"}`:    nil,
		`"updatePolicy": {"updateMode": "InPlace"}`: {"spec.updatePolicy.updateMode is not simulated"},
		`"recommenders": [{"name": "frugal"}]`:      {"spec.recommenders is not simulated"},
		`"startupBoost": {"cpu": {"factor": 2}}`:    {"spec.startupBoost is not simulated"},
	} {
		if got := New(nil).Unsimulated(cluster.New(), vpaWith(spec)); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
}
