package policy

import (
	"fmt"
	"slices"
	"testing"
)

func TestGroupFoldsRepeats(t *testing.T) {
	var all []Violation
	for _, step := range []string{"start", "later"} {
		for i := range 5 {
			all = append(all, Violation{Rule: "r", Anonymous: true, Step: step, Object: fmt.Sprint("pod/", i), Message: "bad"})
		}
	}
	all = append(all, Violation{Rule: "r", Anonymous: true, Step: "later", Object: "pod/new", Message: "bad"}, Violation{Rule: "own", Object: "pod/0", Message: "as written"})
	var got []string
	for _, v := range Group(all) {
		got = append(got, fmt.Sprintf("%s %s +%d", v.Step, v.Message, len(v.Why)))
	}
	if want := []string{"start pod/0, pod/1, pod/2 and 2 more: bad +4", "later pod/new: bad +0", " as written +0"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGroupBoundsARuleAndKeepsItsDenials(t *testing.T) {
	var all []Violation
	for i := range 1000 {
		all = append(all, Violation{Rule: "r", Message: fmt.Sprint(i), Deny: i == 999})
	}
	got := Group(all)
	if len(got) != findingsPerRule+1 || got[findingsPerRule-1].Message != "980 more findings of this rule" || !got[findingsPerRule].Deny {
		t.Errorf("got %d findings, ending in %+v", len(got), got[len(got)-2:])
	}
}
