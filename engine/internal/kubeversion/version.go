// Package kubeversion lists the versions of Kubernetes that can be simulated, and how they differ.
// Each stands for its newest patch, with default feature gates. Other packages ask Version.Has and
// Version.Serves, and never compare versions.
package kubeversion

import (
	"fmt"
	"regexp"
	"strconv"
	"sync"
)

// Version is a minor version of Kubernetes. The zero value is Default.
type Version struct{ behind uint8 }

// Annotation on the nodes of a snapshot holds the version of the API server.
const Annotation = "sched-test/server-version"

const oldest, newest = 33, 37

// Default is the newest.
var Default Version

func ofMinor(minor int) Version { return Version{uint8(newest - minor)} }

func (v Version) minor() int { return newest - int(v.behind) }

// All lists the versions, oldest first.
func All() (all []Version) {
	for minor := oldest; minor <= newest; minor++ {
		all = append(all, ofMinor(minor))
	}
	return all
}

// String is as in "1.34".
func (v Version) String() string { return "1." + strconv.Itoa(v.minor()) }

// GitVersion is as in "v1.34.4": the patch that the simulation follows.
func (v Version) GitVersion() string { return fmt.Sprintf("v%s.%d", v, patches[v.minor()]) }

var patches = map[int]int{33: 13, 34: 4, 35: 12, 36: 8, 37: 0}

var pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^v?1\.(\d{1,4})(\.\d+)?([-+].*)?$`) })

func minorOf(text string) (minor int, ok bool) {
	match := pattern().FindStringSubmatch(text)
	if match == nil {
		return 0, false
	}
	minor, err := strconv.Atoi(match[1])
	return minor, err == nil
}

// Parse reads a version that a user wrote, such as "1.34" or "v1.34.2".
func Parse(text string) (Version, error) {
	minor, ok := minorOf(text)
	switch {
	case !ok:
		return Default, fmt.Errorf("%.40q is not a version of Kubernetes, such as \"1.34\"", text)
	case minor < oldest || minor > newest:
		return Default, fmt.Errorf("this sched-test simulates Kubernetes %s to %s, not 1.%d", ofMinor(oldest), Default, minor)
	}
	return ofMinor(minor), nil
}

// Detect takes the newest of the versions that a cluster reports, such as "v1.34.2-eks-113cf36".
// If that is out of range, it gives the nearest, and a note that says so.
func Detect(reported ...string) (v Version, note string, found bool) {
	minor := -1
	for _, text := range reported {
		if other, ok := minorOf(text); ok {
			minor = max(minor, other)
		}
	}
	if minor < 0 {
		return Default, "", false
	}
	if v = ofMinor(min(max(minor, oldest), newest)); v.minor() != minor {
		note = fmt.Sprintf("the cluster runs Kubernetes 1.%d, which is not simulated; this ran as the nearest, %s", minor, v)
	}
	return v, note, true
}
