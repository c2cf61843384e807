package gitops

import (
	"cmp"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
)

// Repositories knows where on disk the sources of Flux and Argo CD are. It is safe for concurrent use.
type Repositories struct {
	// checkouts maps a normalized URL, with #REVISION if one was given, to a folder.
	checkouts map[string]string
	paths     []string
	workTree  func() workTree
	// root is the work tree's folder or, for a base, its counterpart. It is empty if there is none.
	root func() string
}

type workTree struct {
	root    string
	remotes []string
}

// NewRepositories takes each --repo URL=DIR, and the paths whose work tree is the current one.
func NewRepositories(named, paths []string) (*Repositories, diag.List) {
	var errs diag.List
	r := &Repositories{checkouts: map[string]string{}, paths: paths}
	r.workTree = sync.OnceValue(func() workTree { return findWorkTree(paths) })
	r.root = func() string { return r.workTree().root }
	for _, pair := range named {
		url, folder, _ := strings.Cut(pair, "=")
		url, revision, _ := strings.Cut(url, "#")
		switch {
		case url == "" || folder == "":
			errs.Addf(diag.Pos{}, "--repo takes URL=DIR, not %q", withoutPassword(pair))
		case !disk.Exists(folder):
			errs.Addf(diag.Pos{}, "--repo names %s, which does not exist", folder)
		}
		r.checkouts[checkoutKey(url, revision)] = filepath.Clean(folder)
	}
	return r, errs
}

// AtBase gives the same repositories before a change, whose manifests were at other paths. Folder
// is the root of that side, if it is known.
func (r *Repositories) AtBase(folder string, paths []string) *Repositories {
	base := *r
	base.root = sync.OnceValue(func() string {
		if folder != "" {
			return folder
		}
		return r.counterpartOfRoot(paths)
	})
	return &base
}

// counterpartOfRoot never gives the work tree for other paths than its own, since a base that read
// the changed files would excuse what they break.
func (r *Repositories) counterpartOfRoot(basePaths []string) string {
	root := disk.RealPath(r.root())
	for _, head := range r.paths {
		relative, _ := filepath.Rel(root, disk.RealPath(head))
		for _, base := range basePaths {
			if folder, matches := strings.CutSuffix(disk.RealPath(base), filepath.Join(string(filepath.Separator), relative)); matches && relative != "." {
				return shortPath(folder)
			} else if relative == "." {
				return base
			}
		}
	}
	if folder := gitRoot(basePaths); folder != root && folder != "" {
		return shortPath(folder)
	}
	return ""
}

func findWorkTree(paths []string) workTree {
	tree := workTree{root: shortPath(cmp.Or(gitRoot(paths), gitRoot([]string{"."}), "."))}
	for line := range strings.Lines(git(tree.root, "config", "--get-regexp", `^remote\..*\.(push)?url$`)) {
		_, url, _ := strings.Cut(strings.TrimSpace(line), " ")
		tree.remotes = append(tree.remotes, normalizeURL(url))
	}
	return tree
}

// gitRoot is the real path of the work tree that the first of some paths is in, or empty.
func gitRoot(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	folder := paths[0]
	for !disk.IsFolder(folder) && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
	}
	if root := git(folder, "rev-parse", "--show-toplevel"); root != "" {
		return disk.RealPath(root)
	}
	return ""
}

// git gives nothing where there is no work tree, or no git.
func git(folder string, args ...string) string {
	output, _ := exec.Command("git", append([]string{"-C", folder}, args...)...).Output()
	return strings.TrimSpace(string(output))
}

// shortPath is a path as reports should show it.
func shortPath(path string) string {
	if relative, err := filepath.Rel(disk.RealPath("."), path); err == nil {
		return relative
	}
	return path
}

// named finds the folder that --repo gave. One inside the work tree has a base of its own.
func (r *Repositories) named(url, revision string) (folder string, found bool) {
	if folder = cmp.Or(r.checkouts[checkoutKey(url, revision)], r.checkouts[checkoutKey(url, "")]); folder == "" {
		return "", false
	}
	root := r.workTree().root
	relative, err := filepath.Rel(disk.RealPath(root), disk.RealPath(folder))
	if err != nil || !filepath.IsLocal(relative) || r.root() == root {
		return folder, true
	}
	if r.root() == "" {
		return "", false
	}
	// What git does not track there, such as another clone or a submodule, is the same on both sides.
	if entries, _ := disk.ReadDir(filepath.Join(r.root(), relative)); len(entries) == 0 {
		return folder, true
	}
	return filepath.Join(r.root(), relative), true
}

func (r *Repositories) isRemote(url string) bool {
	return slices.Contains(r.workTree().remotes, normalizeURL(url))
}

func checkoutKey(url, revision string) string { return normalizeURL(url) + "#" + revision }

// normalizeURL gives one text to the https, ssh and scp-like spellings of a repository.
func normalizeURL(url string) string {
	_, rest, hasScheme := strings.Cut(strings.ToLower(url), "://")
	if !hasScheme {
		rest = strings.Replace(strings.ToLower(url), ":", "/", 1)
	}
	host, repository, _ := strings.Cut(rest, "/")
	host, _, _ = strings.Cut(host[strings.LastIndexByte(host, '@')+1:], ":")
	return strings.TrimSuffix(strings.TrimSuffix(path.Join(host, repository), "/"), ".git")
}

func withoutPassword(url string) string {
	if scheme, rest, _ := strings.Cut(url, "://"); strings.HasPrefix(scheme, "http") {
		host, _, _ := strings.Cut(rest, "/")
		return scheme + "://" + rest[strings.LastIndexByte(host, '@')+1:]
	}
	return url
}
