package admission

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
)

// These pass the usual names at once. The regular expressions were a third of all validation.
var (
	isDNSLabel     = unless(plainLabel, validation.IsDNS1123Label)
	isDNSSubdomain = unless(plainSubdomain, validation.IsDNS1123Subdomain)
	isLabelKey     = unless(plainKey, content.IsLabelKey)
	isLabelValue   = unless(plainLabel, content.IsLabelValue)
)

func unless(plain func(string) bool, reasons func(string) []string) func(string) []string {
	return func(name string) []string {
		if plain(name) {
			return nil
		}
		return reasons(name)
	}
}

// plainLabel is true of a DNS label.
func plainLabel(name string) bool {
	return name != "" && len(name) <= validation.DNS1123LabelMaxLength && name[0] != '-' && name[len(name)-1] != '-' &&
		!strings.ContainsFunc(name, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' })
}

func plainSubdomain(name string) bool {
	for label := range strings.SplitSeq(name, ".") {
		if !plainLabel(label) {
			return false
		}
	}
	return len(name) <= validation.DNS1123SubdomainMaxLength
}

func plainKey(key string) bool {
	prefix, name, prefixed := strings.Cut(key, "/")
	return !prefixed && plainLabel(key) || prefixed && plainSubdomain(prefix) && plainLabel(name)
}

func plainLabels(labels map[string]string) bool {
	for key, value := range labels {
		if !plainKey(key) || !plainLabel(value) {
			return false
		}
	}
	return true
}
