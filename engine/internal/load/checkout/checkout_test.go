package checkout

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/load/disk"
)

// sh runs commands in the working directory, with a git that has no settings of the user's.
func sh(t *testing.T, script string) {
	t.Helper()
	prelude := `set -e; git() { command git -c user.name=test -c user.email=test@example.invalid -c protocol.file.allow=always "$@"; }; `
	if output, err := exec.Command("sh", "-c", prelude+script).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func inRepository(t *testing.T, script string) *Tree {
	t.Helper()
	for _, program := range []string{"sh", "git"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip("this needs", program)
		}
	}
	t.Chdir(t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	sh(t, "git init -q; "+script)
	tree, err := Extract(t.Context(), "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tree.Close)
	return tree
}

func TestTheTreeIsWholeAndGoesAway(t *testing.T) {
	tree := inRepository(t, `git init -q lib; echo old > lib/a; git -C lib add a; git -C lib commit -qm a
		echo 'hidden export-ignore' > .gitattributes; echo old > hidden; git add . 2>&1; git commit -qm base
		echo new > lib/a; git -C lib commit -qam b; echo new > hidden`)
	for _, name := range []string{"hidden", "lib/a"} {
		path, _ := tree.Counterpart(name)
		if text, err := os.ReadFile(path); string(text) != "old\n" || !tree.Differs(name) {
			t.Errorf("%s: got %q, %v", name, text, err)
		}
		if got := tree.Hide(path, "HEAD:"); got != "HEAD:"+filepath.FromSlash(name) {
			t.Errorf("%s is shown as %s", name, got)
		}
	}
	if tree.Close(); disk.Exists(tree.Root) {
		t.Error("the tree is still there")
	}
}

func TestAChartGetsOnlyTheDependenciesThatItAsksFor(t *testing.T) {
	tree := inRepository(t, `chart() { mkdir -p $1/charts; echo "dependencies: [{name: db, version: $2, repository: '$3'}]" > $1/Chart.yaml; }
		chart same 1.0.0 oci://charts; chart bumped 1.0.0 oci://charts; chart local 1.0.0 file://../db; git add .; git commit -qm base
		chart bumped 2.0.0 oci://charts; for c in same bumped local; do touch $c/charts/db.tgz; done`)
	for chart, want := range map[string]bool{"same": true, "bumped": false, "local": false} {
		if got := disk.Exists(filepath.Join(tree.Root, chart, "charts", "db.tgz")); got != want {
			t.Errorf("%s has its archive: %v, want %v", chart, got, want)
		}
	}
}
