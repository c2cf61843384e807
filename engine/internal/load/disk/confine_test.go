package disk

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/testing/filetest"
)

func confined(t *testing.T) {
	t.Helper()
	filetest.InFolder(t, "-- repo/a.yaml --\nours\n-- repo/.git/config --\ntoken\n-- repo-2/b.yaml --\nsecret\n-- named/c.yaml --\nnamed\n")
	for link, target := range map[string]string{
		"repo/inside": "a.yaml", "repo/file": "../repo-2/b.yaml", "repo/folder": "../repo-2", "repo/git": ".git/config", "named/out": "../repo-2/b.yaml",
	} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip(err)
		}
	}
	if err := Confine("repo"); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = Confine() })
}

func TestNothingOutsideIsRead(t *testing.T) {
	confined(t)
	Exempt("named/*.yaml", "repo/file", "repo/folder/b.yaml")
	for path, readable := range map[string]bool{
		"repo/a.yaml": true, "repo/inside": true, "named/c.yaml": true,
		"repo-2/b.yaml": false, "repo/../repo-2/b.yaml": false, "repo/file": false, "repo/folder/b.yaml": false, "repo-2/missing": false,
		"repo/folder/../repo-2/b.yaml": false, "repo/.git/config": false, "repo/git": false, "named/out": false,
	} {
		_, err := ReadText(path)
		if readable && err != nil || !readable && !errors.Is(err, ErrConfined) {
			t.Errorf("%s: %v", path, err)
		}
		if line := SourceLine(diag.Pos{File: path, Line: 1}); (line != "") != readable {
			t.Errorf("%s: the line is %q", path, line)
		}
	}
}

func TestNoNameOutsideIsListed(t *testing.T) {
	confined(t)
	var r Reader
	r.CannotRead(Path{Path: "repo/folder/b.yml"}, fs.ErrNotExist)
	seen := r.Errs.String()
	err := Walk("repo", func(path string, _ bool) bool {
		seen += " " + path
		return true
	})
	if err != nil || strings.Contains(seen, "b.yaml") || !strings.Contains(seen, "a.yaml") {
		t.Errorf("saw %s, %v", seen, err)
	}
}
