package argo

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
)

func TestParseRefuses(t *testing.T) {
	for strategy, want := range map[string]string{
		`{"canary": {}, "blueGreen": {}}`:                         "it has both",
		`{"canary": {"steps": [{"setWeigth": 10}]}}`:              "steps[0]: a step needs one of setWeight",
		`{"canary": {"steps": [{"setWeight": 101}]}}`:             "steps[0].setWeight: must be from 0 to 100",
		`{"canary": {"steps": [{"setWeight": "10%"}]}}`:           `spec.strategy.canary.steps[0].setWeight: expected a whole number, found "10%"`,
		`{"canary": {"steps": [{"pause": {"duration": "1d"}}]}}`:  "steps[0].pause.duration: must be",
		`{"canary": {"maxSurge": "0%", "maxUnavailable": 0}}`:     "canary.maxUnavailable: may not be 0",
		`{"canary": {"maxSurge": "one"}}`:                         "canary.maxSurge: must be a number",
		`{"blueGreen": {"antiAffinity": {}}}`:                     "blueGreen.antiAffinity: it needs either",
		`{"canary": {}}, "minReadySeconds": 600`:                  "spec.progressDeadlineSeconds: must be greater",
		`{"canary": {"steps": [{"setCanaryScale": {}}]}}`:         "it needs trafficRouting",
		`{"canary": {"trafficRouting": {"maxTrafficWeight": 0}}}`: "must be more than 0",
	} {
		o := &api.Object{Key: api.Key{Group: Kind.Group, Kind: Kind.Kind}, Typed: &metav1.PartialObjectMetadata{}, Raw: []byte(`{"spec": {"strategy": ` + strategy + `}}`)}
		if r, errs := Parse(o); r != nil || len(errs) != 1 || !strings.Contains(errs[0].Message, want) {
			t.Errorf("%s: got %v, want %q", strategy, errs, want)
		}
	}
}
