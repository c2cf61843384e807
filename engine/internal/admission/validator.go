package admission

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/schedtest/sched-test/engine/internal/api"
)

// validator collects what is wrong with one object, in the API server's words.
type validator struct{ errs field.ErrorList }

func (v *validator) add(errs ...*field.Error) { v.errs = append(v.errs, errs...) }

func (v *validator) invalidIf(wrong bool, path *fieldPath, value any, detail string) {
	if wrong {
		v.add(field.Invalid(path.field(), value, detail))
	}
}

func (v *validator) requiredIf(missing bool, path *fieldPath, detail string) {
	if missing {
		v.add(field.Required(path.field(), detail))
	}
}

func (v *validator) forbiddenIf(present bool, path *fieldPath, detail string) {
	if present {
		v.add(field.Forbidden(path.field(), detail))
	}
}

func (v *validator) format(value string, path *fieldPath, reasons func(string) []string) {
	for _, reason := range reasons(value) {
		v.add(field.Invalid(path.field(), value, reason))
	}
}

func (v *validator) optionalName(name string, path *fieldPath) {
	if name != "" {
		v.format(name, path, isDNSSubdomain)
	}
}

// oneOf checks an enumeration. Nil is not written, and so not wrong.
func oneOf[T ~string](v *validator, value *T, path *fieldPath, allowed ...T) {
	if value != nil && !slices.Contains(allowed, *value) {
		v.add(field.NotSupported(path.field(), *value, allowed))
	}
}

// unique reports a key that was seen before.
func (v *validator) unique(seen map[string]bool, key string, path *fieldPath) {
	if seen[key] {
		v.add(field.Duplicate(path.field(), key))
	}
	seen[key] = true
}

func (v *validator) nonNegative(value *int32, path *fieldPath) {
	if value != nil && *value < 0 {
		v.add(apivalidation.ValidateNonnegativeField(int64(*value), path.field())...)
	}
}

func (v *validator) positive(value *int32, path *fieldPath) {
	if value != nil {
		v.invalidIf(*value <= 0, path, *value, "must be greater than zero")
	}
}

func (v *validator) positiveAmount(amount *resource.Quantity, path *fieldPath) {
	if amount != nil {
		v.invalidIf(amount.Sign() <= 0, path, amount.String(), "must be greater than zero")
	}
}

func (v *validator) labels(labels map[string]string, path *fieldPath) {
	if !plainLabels(labels) {
		v.add(metavalidation.ValidateLabels(labels, path.field())...)
	}
}

func (v *validator) selector(selector *metav1.LabelSelector, path *fieldPath) {
	if selector != nil && (len(selector.MatchExpressions) > 0 || !plainLabels(selector.MatchLabels)) {
		v.add(metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, path.field())...)
	}
}

// countOrPercent checks a value such as maxSurge, and reports whether it is zero or absent.
func (v *validator) countOrPercent(value *intstr.IntOrString, path *fieldPath, atMostAll bool) (zero bool) {
	switch {
	case value == nil:
		return true
	case value.Type == intstr.Int:
		v.nonNegative(&value.IntVal, path)
		return value.IntVal == 0
	}
	v.format(value.StrVal, path, validation.IsValidPercent)
	percent, err := strconv.Atoi(strings.TrimSuffix(value.StrVal, "%"))
	v.invalidIf(atMostAll && percent > 100, path, value.StrVal, "must not be greater than 100%")
	return err == nil && percent == 0
}

func (v *validator) metadata(o *api.Object) {
	// The name of a budget need only fit in a URL.
	if o.Kind != "PodDisruptionBudget" && o.Typed.GetGenerateName() == "" {
		v.format(o.Name, metadataPath.Child("name"), isDNSSubdomain)
	}
	if o.Namespace != "" {
		v.format(o.Namespace, metadataPath.Child("namespace"), isDNSLabel)
	}
	v.labels(o.Typed.GetLabels(), metadataPath.Child("labels"))
}
