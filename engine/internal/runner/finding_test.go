package runner

import (
	"strings"
	"testing"
)

func TestAPanicBecomesAnErrorAboutItsFile(t *testing.T) {
	errs := Guard("a.yaml", func() { panic("out of range") })
	if len(errs) != 1 || errs[0].Pos.File != "a.yaml" || !strings.HasPrefix(errs[0].Message, "internal error: out of range") {
		t.Errorf("got %v", errs)
	}
}
