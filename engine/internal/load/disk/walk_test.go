package disk

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestWalkFollowsLinksButNoLoop(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	if err := os.WriteFile(filepath.Join(outside, "a.yaml"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if os.Symlink(outside, filepath.Join(root, "link")) != nil || os.Symlink(root, filepath.Join(outside, "back")) != nil {
		t.Skip("no symbolic links here")
	}
	var visited []string
	err := Walk(root, func(path string, _ bool) bool {
		visited = append(visited, filepath.ToSlash(strings.TrimPrefix(path, root)))
		return true
	})
	if want := []string{"", "/link", "/link/a.yaml"}; err != nil || !reflect.DeepEqual(visited, want) {
		t.Errorf("visited %q, %v", visited, err)
	}
}
