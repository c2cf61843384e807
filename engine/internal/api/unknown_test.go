package api

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
)

func TestUnknownFields(t *testing.T) {
	type shared struct {
		Delay int `json:"delay"`
	}
	type spec struct {
		shared
		Size   resource.Quantity `json:"size"`
		Labels map[string]string `json:"labels"`
		Router *struct{}         `json:"router" unread:"*"`
		Steps  []struct {
			Weight int `json:"weight"`
		} `json:"steps" unread:"note"`
	}
	for raw, want := range map[string]string{
		`{"metadata": {"a": 1}, "spec": {"delay": 1, "size": "1Gi", "labels": {"a": "b"}, "router": {"a": 1}, "history": {"a": 1}, "steps": [{"note": 1}]}}`: "",
		`{"spec": {"steps": 3, "router": null}}`:     "",
		`{"spec": {"steps": [{}, {"wieght": 1}]}}`:   `the unknown field spec.steps[1].wieght is not simulated; did you mean "weight"?`,
		`{"spec": {"Delay": 1}}`:                     `the unknown field spec.Delay is not simulated; did you mean "delay"?`,
		`{"spec": {"histroy": 1}}`:                   `the unknown field spec.histroy is not simulated; did you mean "history"?`,
		`{"spec": {"note": 1}, "replicaCount": [1]}`: "the unknown field replicaCount is not simulated|the unknown field spec.note is not simulated",
	} {
		var got []string
		for _, field := range UnknownFields[spec](&Object{Raw: []byte(raw)}, "history") {
			got = append(got, field.String())
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s: got %q, want %q", raw, got, want)
		}
	}
}
