package snapshot

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/admission"
	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

func file(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func (s *Snapshot) text(t *testing.T) string {
	t.Helper()
	var out strings.Builder
	if err := s.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func of(t *testing.T, dump string) *Snapshot {
	t.Helper()
	var s Snapshot
	if errs := s.ReadDump(t.Context(), "dump", strings.NewReader(dump)); len(errs) > 0 {
		t.Fatal(errs)
	}
	return &s
}

func objectsIn(t *testing.T, text string) (objects []*api.Object) {
	t.Helper()
	errs := manifest.Stream("text", strings.NewReader(text), func(o *api.Object) error {
		objects = append(objects, o)
		return nil
	})
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	return objects
}

// digests has the digest of each template, by its workload's name.
func digests(t *testing.T, text string) map[string]uint64 {
	t.Helper()
	byName := map[string]uint64{}
	for _, o := range objectsIn(t, text) {
		prepared, errs := admission.Prepare(o, nil)
		if len(errs) > 0 {
			t.Fatal(errs)
		}
		if template := admission.PodTemplate(prepared.Typed); template != nil {
			byName[o.Name] = admission.TemplateDigest(template)
		}
	}
	return byName
}

func TestWhatIsKept(t *testing.T) {
	s := of(t, file(t, "dump.yaml"))
	got := s.text(t)
	if strings.Contains(got, "SECRET") || got != file(t, "snapshot.yaml") {
		t.Errorf("got\n%s", got)
	}
	if want := []string{"left out, since they do not bear on scheduling: ConfigMap, Secret"}; !slices.Equal(s.Notes(), want) {
		t.Errorf("got the notes %q", s.Notes())
	}
}

func TestOrderAndRepeatsDoNotShow(t *testing.T) {
	want := file(t, "snapshot.yaml")
	documents := strings.Split(want, "---\n")[1:]
	slices.Reverse(documents)
	if got := of(t, strings.Join(slices.Concat(documents, documents), "---\n")).text(t); got != want {
		t.Errorf("a snapshot of a snapshot differs:\n%s", got)
	}
}

func TestOnlyAChangedTemplateRolls(t *testing.T) {
	dump := file(t, "dump.yaml")
	kept := digests(t, of(t, dump).text(t))
	unchanged, changed := digests(t, dump), digests(t, strings.ReplaceAll(dump, "args: [SECRET]", "args: [OTHER]"))
	for _, name := range []string{"web", "web-now", "canary", "nightly"} {
		if kept[name] != unchanged[name] || kept[name] == changed[name] {
			t.Errorf("%s: %x in the snapshot, %x unchanged, %x changed", name, kept[name], unchanged[name], changed[name])
		}
	}
}

func TestAnOldRevisionStaysWhileItHasPods(t *testing.T) {
	dump := strings.Replace(file(t, "dump.yaml"), "kind: ReplicaSet, name: web-now", "kind: ReplicaSet, name: web-before", 1)
	if _, kept := digests(t, of(t, dump).text(t))["web-before"]; !kept {
		t.Error("a pod lost its owner")
	}
}

func TestNoteOnAnEmptyLookingCluster(t *testing.T) {
	if notes := of(t, "{apiVersion: v1, kind: Node, metadata: {name: n1}}").Notes(); len(notes) != 1 || !strings.Contains(notes[0], "no pods") {
		t.Errorf("got %q", notes)
	}
}
