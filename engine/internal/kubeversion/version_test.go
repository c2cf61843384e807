package kubeversion

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"1.33": "1.33", "v1.34": "1.34", "1.35.2": "1.35", "v1.36.1-eks-113cf36": "1.36", "v1.37.0+k3s1": "1.37",
		"1.32": "not 1.32", "1.38": "not 1.38", "1.3": "not 1.3", "34": "is not a version", "latest": "is not a version", "2.34": "is not a version",
	} {
		v, err := Parse(text)
		if got := v.String(); err == nil && got != want || err != nil && (!strings.Contains(want, " ") || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s gives %s (%v), want %s", text, got, err, want)
		}
	}
}

func TestDetect(t *testing.T) {
	for _, c := range []struct {
		reported, want string
		noted, found   bool
	}{
		{"v1.33.4 v1.34.1-gke.100 fake", "1.34", false, true},
		{"v1.29.0", "1.33", true, true},
		{"v1.41.0", "1.37", true, true},
		{"kwok-v0.6.0", "1.37", false, false},
	} {
		if v, note, found := Detect(strings.Fields(c.reported)...); v.String() != c.want || (note != "") != c.noted || found != c.found {
			t.Errorf("%s gives %s, %q, %v", c.reported, v, note, found)
		}
	}
}
