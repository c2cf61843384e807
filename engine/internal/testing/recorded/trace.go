// Package recorded holds what kube-scheduler did on a changing cluster, and checks that our
// scheduler does the same. The oracle module makes the recordings; replaying needs no Kubernetes.
package recorded

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/api"
)

// Trace is the life of one cluster.
type Trace struct {
	Name string `json:"name"`
	// Kubernetes is the version that was recorded, or empty for the default one.
	Kubernetes string `json:"kubernetes,omitempty"`
	// Scheduler is a KubeSchedulerConfiguration, or empty for the default one.
	Scheduler json.RawMessage `json:"scheduler,omitempty"`
	Events    []Event         `json:"events"`
}

// Event is one change to the cluster, or one scheduling cycle. It has one field set.
type Event struct {
	// Put creates or replaces an object. A pod is only ever created.
	Put    json.RawMessage `json:"put,omitempty"`
	Delete *api.Key        `json:"delete,omitempty"`
	Cycle  *Cycle          `json:"cycle,omitempty"`
	Bind   *Binding        `json:"bind,omitempty"`
	// Nominate with no node clears the nomination.
	Nominate *Binding `json:"nominate,omitempty"`
	// Terminate marks a pod, given as NAMESPACE/NAME, as preempted but still there.
	Terminate string `json:"terminate,omitempty"`
	// Tick moves the clock on by a second.
	Tick bool `json:"tick,omitempty"`
	// Fork has our engine go on with a clone of its state, as the tie search does.
	Fork bool `json:"fork,omitempty"`
}

// Binding puts a pod, given as NAMESPACE/NAME, on a node.
type Binding struct {
	Pod  string `json:"pod"`
	Node string `json:"node,omitempty"`
	// Volumes maps the claims that were bound to existing volumes to those volumes.
	Volumes map[string]string `json:"volumes,omitempty"`
	// Devices are all that the pod then holds, sorted: see DeviceNames.
	Devices []string `json:"devices,omitempty"`
}

// Cycle is a scheduler's answer for one pod. It changes nothing: later events do.
type Cycle struct {
	Pod string `json:"pod"`
	// Ignored means that the pod is gated, or that no profile has its schedulerName.
	Ignored bool `json:"ignored,omitempty"`
	// Nodes are in order of name. There are none where the pod's nominated node fits, or a plugin failed.
	Nodes []Verdict `json:"nodes,omitempty"`
	// Best are the nodes that the scheduler may take, in order of name.
	Best []string `json:"best,omitempty"`
	// Preemptions are what preemption can come to, over every order of equally important pods. They are sorted.
	Preemptions []Preemption `json:"preemptions,omitempty"`
	// Partial means that there were too many orders to try, so Preemptions may lack some.
	Partial bool `json:"partial,omitempty"`
	// Canonical is the preemption on the first best node by name, if the last pod by name is spared first.
	Canonical Preemption `json:"canonical,omitzero"`
	// Message says why the pod stays pending, where neither a node nor preemption helps.
	Message         string `json:"message,omitempty"`
	ClearNomination bool   `json:"clearNomination,omitempty"`
	// Deallocate names a ResourceClaim that the cycle frees. It is not recorded where preemption helps.
	Deallocate string `json:"deallocate,omitempty"`
}

// Preemption is a nominated node and the pods removed from it, in order of name.
type Preemption struct {
	Node    string   `json:"node"`
	Victims []string `json:"victims"`
}

// Compare orders preemptions by node, then by victims.
func (p Preemption) Compare(other Preemption) int {
	return cmp.Or(cmp.Compare(p.Node, other.Node), slices.Compare(p.Victims, other.Victims))
}

// SortPreemptions sorts a list and drops its repeats.
func SortPreemptions(list []Preemption) []Preemption {
	slices.SortFunc(list, Preemption.Compare)
	return slices.CompactFunc(list, func(a, b Preemption) bool { return a.Compare(b) == 0 })
}

// Verdict is a node's refusal by a filter, with its reasons sorted, or its weighted scores.
// A node that fits has no scores if it is the only one.
type Verdict struct {
	Node    string           `json:"node"`
	Filter  string           `json:"filter,omitempty"`
	Reasons []string         `json:"reasons,omitempty"`
	Scores  map[string]int64 `json:"scores,omitempty"`
}

// Cycles counts the trace's scheduling cycles.
func (t *Trace) Cycles() int {
	n := 0
	for _, e := range t.Events {
		if e.Cycle != nil {
			n++
		}
	}
	return n
}

// Save stores traces as gzipped JSON.
func Save(file string, traces []*Trace) error {
	var buffer bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&buffer, gzip.BestCompression)
	if err := errors.Join(json.NewEncoder(zipped).Encode(traces), zipped.Close()); err != nil {
		return err
	}
	return os.WriteFile(file, buffer.Bytes(), 0o644)
}

// Load reads what Save stored.
func Load(file string) ([]*Trace, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	zipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	var traces []*Trace
	err = json.NewDecoder(zipped).Decode(&traces)
	return traces, err
}
