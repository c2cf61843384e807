package delivery

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
)

var (
	// helmEvents is events in Helm's manifest_sorter.go.
	helmEvents = []string{
		"pre-install", "post-install", "pre-delete", "post-delete", "pre-upgrade", "post-upgrade",
		"pre-rollback", "post-rollback", "test", "test-success",
	}
	// helm2Events are skipped like any unknown one, but charts keep them on purpose.
	helm2Events = []string{"crd-install", "test-failure"}
	argoEvents  = []string{"PreSync", "Sync", "PostSync", "SyncFail", "Skip", "PreDelete", "PostDelete"}
)

// UnknownHook describes an event in an object's hook annotation that its tool does not know, or is empty.
func UnknownHook(o *api.Object) string {
	if event, found := unknownHelmEvent(o); found && !slices.Contains(helm2Events, event) {
		return fmt.Sprintf("Helm skips this object, since it has no hook event %q%s", event, diag.Suggest(event, helmEvents))
	}
	for _, event := range annotationList(o, argoHook) {
		if !slices.Contains(argoEvents, event) {
			return fmt.Sprintf("Argo CD never runs this hook for %q, which is none of its events%s", event, diag.Suggest(event, argoEvents))
		}
	}
	return ""
}

// unknownHelmEvent follows sort in Helm's manifest_sorter.go, where one such event drops the whole object.
func unknownHelmEvent(o *api.Object) (event string, found bool) {
	list, isHook := o.Typed.GetAnnotations()[helmHook]
	for event := range strings.SplitSeq(list, ",") {
		if event = strings.ToLower(strings.TrimSpace(event)); isHook && !slices.Contains(helmEvents, event) {
			return event, true
		}
	}
	return "", false
}
