package kustomize

import "testing"

func TestRemoteTakesInEveryGitSpelling(t *testing.T) {
	for entry, want := range map[string]bool{
		"GitHub.com/org/repo": true, "gİthub.com/org/repo": true, "git@host\n:org/repo": true, "git@host:org/repo": true, "ssh://host/org/repo": true, "file:///repo": true,
		"../base": false, "icon@2x.png": false, "http.conf": false,
	} {
		if isRemote(entry) != want {
			t.Errorf("%s: remote is %v", entry, !want)
		}
	}
}
