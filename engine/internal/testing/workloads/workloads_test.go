package workloads

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func TestTwisterDrawsAsPythonDoes(t *testing.T) {
	// r = random.Random(500); draws = [r.randint(64, 1500) for _ in range(1000)]
	want := []int{1009, 1142, 1248, 596, 765, 442} // draws[:3] + draws[-3:]

	random := newTwister(500)
	draws := make([]int, 1000)
	for i := range draws {
		draws[i] = random.between(64, 1500)
	}
	if got := slices.Concat(draws[:3], draws[997:]); !slices.Equal(got, want) {
		t.Errorf("drew %v, want %v", got, want)
	}
}

func TestPodsCountsThoseOfSteps(t *testing.T) {
	if got := Preemption.Pods(); got != 22000 {
		t.Errorf("Preemption.Pods() = %d, want 22000", got)
	}
}

func TestEqualToTheSharedGenerator(t *testing.T) {
	script := filepath.FromSlash("../../../../../shared/bench/generate")
	if _, err := os.Stat(script); err != nil {
		t.Skip("there is no ../shared/bench/generate beside the repository")
	}
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("the shared generator needs python3")
	}
	theirs, ours := t.TempDir(), t.TempDir()
	if output, err := exec.Command("python3", script, theirs).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, w := range append(slices.Clone(Placement), Suite) {
		if _, err := w.Write(ours); err != nil {
			t.Fatal(err)
		}
	}

	files := scenarioFiles(t, theirs)
	if got := scenarioFiles(t, ours); len(files) == 0 || !slices.Equal(got, files) {
		t.Fatalf("wrote %d files that are not the script's %d", len(got), len(files))
	}
	for _, file := range files {
		if !reflect.DeepEqual(decode(t, filepath.Join(ours, file)), decode(t, filepath.Join(theirs, file))) {
			t.Errorf("%s differs from the script's", file)
		}
	}
}

func scenarioFiles(t *testing.T, dir string) []string {
	t.Helper()
	files, err := doublestar.Glob(os.DirFS(dir), "**", doublestar.WithFilesOnly())
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func decode(t *testing.T, path string) (document any) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &document); err != nil {
		t.Fatal(err)
	}
	return document
}
