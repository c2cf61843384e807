package argo

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
)

func TestUnsimulated(t *testing.T) {
	for strategy, want := range map[string]string{
		`{"canary": {"trafficRouting": {"anyRouter": {}}, "steps": [{"pause": {}}]}}`: "",
		`{"blueGreen": {"activeService": "web", "activeMetadata": null}}`:             "",

		`{"canary": {"trafficRoutng": {}}}`:                   `spec.strategy.canary.trafficRoutng is not simulated; did you mean "trafficRouting"?`,
		`{"canary": {"steps": [{"pause": {"duraton": 60}}]}}`: "spec.strategy.canary.steps[0].pause.duraton",
		`{"bluegreen": {}}`:                                   `did you mean "blueGreen"?`,
		`{"canary": {"steps": [{"experiment": {}}]}}`:         "the experiment of its step 1",
		`{}`: "neither strategy.canary nor strategy.blueGreen",
	} {
		o := &api.Object{Key: api.Key{Group: Kind.Group, Kind: Kind.Kind}, Typed: &metav1.PartialObjectMetadata{}, Raw: []byte(`{"spec": {"strategy": ` + strategy + `}}`)}
		if found := Unsimulated(o); len(found) != min(len(want), 1) || want != "" && !strings.Contains(found[0].Message, want) {
			t.Errorf("%s: got %v, want %q", strategy, found, want)
		}
	}
}
