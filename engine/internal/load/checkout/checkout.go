// Package checkout gives the files of a git revision, and leaves the work tree and the index alone.
package checkout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/load/disk"
)

// Tree is another version of the repository that the working directory is in.
type Tree struct {
	// WorkTree is the root of the repository, and Root that of its other version.
	WorkTree, Root string
	// scratch is the folder to remove, if the Tree made one.
	scratch string
}

// Open takes a folder that holds the other version already.
func Open(ctx context.Context, root string) (*Tree, error) {
	if !disk.IsFolder(root) {
		return nil, errors.New("it is not a folder")
	}
	disk.Exempt(root)
	workTree, err := git(ctx, ".", nil, "rev-parse", "--show-toplevel")
	return &Tree{WorkTree: disk.RealPath(workTree), Root: root}, err
}

// Extract writes a revision to a temporary folder, which Close removes.
func Extract(ctx context.Context, revision string) (*Tree, error) {
	workTree, err := git(ctx, ".", nil, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	commit, err := git(ctx, workTree, nil, "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return nil, errors.New("the repository has no such commit; in a shallow clone, fetch it first")
	}
	scratch, err := os.MkdirTemp("", "sched-test-base-")
	if err != nil {
		return nil, err
	}
	t := &Tree{WorkTree: disk.RealPath(workTree), Root: filepath.Join(disk.RealPath(scratch), "tree"), scratch: scratch}
	disk.Exempt(t.Root)
	if err := t.extract(ctx, t.WorkTree, commit, t.Root); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close removes what Extract wrote.
func (t *Tree) Close() {
	if t.scratch != "" {
		_ = os.RemoveAll(t.scratch) // what is left is in the folder for temporary files
	}
}

// extract goes through an index of its own, since `git archive` would obey export-ignore.
func (t *Tree) extract(ctx context.Context, repository, commit, into string) error {
	index := []string{"GIT_INDEX_FILE=" + filepath.Join(t.scratch, "index")}
	if err := os.MkdirAll(into, 0o755); err != nil {
		return err
	}
	if _, err := git(ctx, repository, index, "read-tree", "--no-sparse-checkout", commit); err != nil {
		return err
	}
	if _, err := git(ctx, repository, index, "checkout-index", "--all", "--prefix="+into+string(filepath.Separator)); err != nil {
		return err
	}
	listing, err := git(ctx, repository, nil, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, path, _ := strings.Cut(entry, "\t")
		ours, theirs := filepath.Join(repository, path), filepath.Join(into, path)
		if id, isSubmodule := strings.CutPrefix(about, "160000 commit "); isSubmodule && hasCommit(ctx, ours, id) {
			err = t.extract(ctx, ours, id, theirs)
		} else if filepath.Base(path) == "Chart.yaml" {
			err = copyDependencies(filepath.Dir(ours), filepath.Dir(theirs))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func hasCommit(ctx context.Context, submodule, id string) bool {
	_, err := git(ctx, submodule, nil, "cat-file", "-e", id)
	return err == nil && disk.Exists(filepath.Join(submodule, ".git"))
}

// Counterpart is where a path of the work tree is in the other version. It need not exist there.
func (t *Tree) Counterpart(path string) (counterpart string, inside bool) {
	absolute := filepath.Clean(path)
	if !filepath.IsAbs(path) {
		absolute = filepath.Join(disk.RealPath("."), path)
	}
	// Links inside the repository stay unresolved, since the other version has its own.
	for _, candidate := range []string{absolute, disk.RealPath(absolute)} {
		if relative, err := filepath.Rel(t.WorkTree, candidate); err == nil && filepath.IsLocal(relative) {
			return filepath.Join(t.Root, relative), true
		}
	}
	return "", false
}

// Tracks reports whether git knows a file of the work tree, or any under a folder.
func (t *Tree) Tracks(ctx context.Context, path string) bool {
	files, err := git(ctx, ".", nil, "ls-files", "--", path)
	return err == nil && files != ""
}

// Differs reports whether a file, or the names in a folder, differ between the two versions.
func (t *Tree) Differs(path string) bool {
	counterpart, inside := t.Counterpart(path)
	if !inside {
		return false
	}
	if disk.IsFolder(path) {
		ours, _ := disk.ReadDir(path)
		theirs, _ := disk.ReadDir(counterpart)
		return !slices.EqualFunc(ours, theirs, func(a, b os.DirEntry) bool { return a.Name() == b.Name() })
	}
	// What cannot be read counts as empty: the loader says why.
	ours, _ := disk.ReadBytes(path)
	theirs, _ := disk.ReadBytes(counterpart)
	return !bytes.Equal(ours, theirs)
}

// Hide rewrites the paths of a temporary folder in a text as those of the work tree, after a label.
func (t *Tree) Hide(text, label string) string {
	if t.scratch == "" {
		return text
	}
	here, _ := t.Counterpart(".")
	up, _ := filepath.Rel(here, t.Root)
	separator := string(filepath.Separator)
	return strings.NewReplacer(here+separator, label, here, label+".", t.Root, label+up).Replace(text)
}

func git(ctx context.Context, folder string, env []string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = folder, append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	if complaint := strings.TrimSpace(stderr.String()); err != nil && complaint != "" {
		return "", fmt.Errorf("git %s: %s", args[0], complaint)
	}
	return strings.TrimRight(string(out), "\r\n"), err
}
