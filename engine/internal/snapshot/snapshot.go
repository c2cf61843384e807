// Package snapshot reduces a cluster to what scheduling needs, in a form that is safe to commit.
//
// Whatever is kept is named here, field by field, so a field that Kubernetes adds later stays out.
package snapshot

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

const header = "# A snapshot of a cluster, written by `sched-test snapshot`.\n"

// identity is an api.Key in one string of its own, which sorts by kind, namespace and name.
type identity string

func identify(kind, namespace, name string) identity {
	return identity(kind + "\x00" + namespace + "\x00" + name)
}

type entry struct {
	id    identity
	group string
	text  []byte
	// history is a ReplicaSet or a Job that matters only while it has pods.
	history bool
}

// Snapshot gathers stripped objects. The zero Snapshot is empty.
type Snapshot struct {
	entries []entry
	owners  map[identity]bool
	kinds   map[string]bool
	leftOut map[string]bool
	// gaps say what the cluster holds but would not show.
	gaps []string
	// serverVersion is that of the API server, if one was asked.
	serverVersion string
}

// ReadDump adds what `kubectl get -o yaml` or `-o json` wrote.
func (s *Snapshot) ReadDump(ctx context.Context, name string, dump io.Reader) diag.List {
	return manifest.Stream(name, dump, func(o *api.Object) error { return cmp.Or(ctx.Err(), s.add(o)) })
}

func (s *Snapshot) add(o *api.Object) error {
	if s.kinds == nil {
		s.owners, s.kinds, s.leftOut = map[identity]bool{}, map[string]bool{}, map[string]bool{}
	}
	// The strings of an object point into the dump, and would keep all of it in memory.
	kind := strings.Clone(o.Kind)
	s.kinds[kind] = true
	if !bearsOnScheduling(o) {
		s.leftOut[kind] = true
		return nil
	}
	if isInactive(o) {
		return nil
	}
	if node, is := o.Typed.(*corev1.Node); is && s.serverVersion != "" {
		node.Annotations = maps.Clone(node.Annotations)
		metav1.SetMetaDataAnnotation(&node.ObjectMeta, kubeversion.Annotation, s.serverVersion)
	}
	text, err := json.Marshal(strip(o))
	if err != nil {
		return fmt.Errorf("%s %q: %w", o.Kind, o.Name, err)
	}
	if owner := metav1.GetControllerOfNoCopy(o.Typed); owner != nil {
		s.owners[identify(owner.Kind, o.Namespace, owner.Name)] = true
	}
	s.entries = append(s.entries, entry{identify(o.Kind, o.Namespace, o.Name), strings.Clone(o.Group), text, isHistory(o)})
	return nil
}

// Empty reports whether nothing that bears on scheduling was found.
func (s *Snapshot) Empty() bool { return len(s.entries) == 0 }

// Notes say what the snapshot lacks.
func (s *Snapshot) Notes() []string {
	notes := slices.Clone(s.gaps)
	if !s.kinds["Node"] {
		notes = append(notes, "there are no nodes in this snapshot, so no pod can be placed on it alone")
	} else if !s.kinds["Pod"] {
		notes = append(notes, "there are no pods in this snapshot, so its nodes will look empty")
	}
	if len(s.leftOut) > 0 {
		notes = append(notes, "left out, since they do not bear on scheduling: "+strings.Join(slices.Sorted(maps.Keys(s.leftOut)), ", "))
	}
	return notes
}

// Write writes one YAML document for each object, as JSON on one line: that is quick to read
// back, and an object that changed is one line of a diff.
func (s *Snapshot) Write(w io.Writer) error {
	compare := func(a, b entry) int { return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.group, b.group)) }
	slices.SortStableFunc(s.entries, compare)
	// The writer keeps its first error for Flush.
	out := bufio.NewWriter(w)
	fmt.Fprint(out, header)
	for _, gap := range s.gaps {
		fmt.Fprintf(out, "# Incomplete: %s\n", gap)
	}
	for i, e := range s.entries {
		superseded := i+1 < len(s.entries) && compare(e, s.entries[i+1]) == 0
		if !superseded && (!e.history || s.owners[e.id]) {
			fmt.Fprintf(out, "---\n%s\n", e.text)
		}
	}
	return out.Flush()
}
