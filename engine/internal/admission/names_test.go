package admission

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func TestNamesAreCheckedAsTheLibraryChecksThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	parts := []string{"a", "z", "0", "9", "-", ".", "/", "_", "A", "é", " ", strings.Repeat("a", 62), strings.Repeat("a.", 125)}
	for range 20_000 {
		var name string
		for range random.IntN(6) {
			name += parts[random.IntN(len(parts))]
		}
		for _, checks := range [][2]func(string) []string{
			{isDNSLabel, validation.IsDNS1123Label}, {isDNSSubdomain, validation.IsDNS1123Subdomain},
			{isLabelKey, content.IsLabelKey}, {isLabelValue, content.IsLabelValue},
		} {
			if got, want := checks[0](name), checks[1](name); !slices.Equal(got, want) {
				t.Fatalf("%q: got %q, want %q", name, got, want)
			}
		}
	}
}

func TestAPathReadsAsTheLibrarysDoes(t *testing.T) {
	got := newPath("spec").Child("template.spec").Child("containers").Index(12).Child("limits").Key("a/b").Key("").field()
	want := field.NewPath("spec").Child("template", "spec", "containers").Index(12).Child("limits").Key("a/b").Key("")
	if got.String() != want.String() {
		t.Errorf("got %s, want %s", got, want)
	}
}
