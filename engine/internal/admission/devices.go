package admission

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/dra"
)

// deviceClaimOf finds what a ResourceClaim or its template asks for. It is nil for any other object.
func deviceClaimOf(typed metav1.Object) (*resourcev1.DeviceClaim, *fieldPath) {
	switch o := typed.(type) {
	case *resourcev1.ResourceClaim:
		return &o.Spec.Devices, specPath.Child("devices")
	case *resourcev1.ResourceClaimTemplate:
		return &o.Spec.Spec.Devices, specPath.Child("spec.devices")
	}
	return nil, nil
}

// defaultDeviceClaim follows pkg/apis/resource/v1/defaults.go.
func defaultDeviceClaim(claim *resourcev1.DeviceClaim) {
	fill := func(mode *resourcev1.DeviceAllocationMode, count *int64, tolerations []resourcev1.DeviceToleration) {
		if *mode = cmp.Or(*mode, resourcev1.DeviceAllocationModeExactCount); *mode == resourcev1.DeviceAllocationModeExactCount {
			*count = cmp.Or(*count, 1)
		}
		for i := range tolerations {
			tolerations[i].Operator = cmp.Or(tolerations[i].Operator, resourcev1.DeviceTolerationOpEqual)
		}
	}
	for _, request := range claim.Requests {
		if r := request.Exactly; r != nil {
			fill(&r.AllocationMode, &r.Count, r.Tolerations)
		}
		for i := range request.FirstAvailable {
			r := &request.FirstAvailable[i]
			fill(&r.AllocationMode, &r.Count, r.Tolerations)
		}
	}
}

// devices checks what bears on allocation in any object of resource.k8s.io (pkg/apis/resource/validation/validation.go).
func (v *validator) devices(typed metav1.Object) {
	switch o := typed.(type) {
	case *resourcev1.DeviceClass:
		v.deviceSelectors(o.Spec.Selectors, specPath.Child("selectors"))
		for i, config := range o.Spec.Config {
			v.deviceConfiguration(config.Opaque, specPath.Child("config").Index(i))
		}
		if name := o.Spec.ExtendedResourceName; name != nil {
			v.invalidIf(!isExtended(corev1.ResourceName(*name)), specPath.Child("extendedResourceName"), *name, "must be a valid extended resource name")
		}
	case *resourcev1.ResourceSlice:
		v.resourceSlice(&o.Spec)
	case *resourcev1.DeviceTaintRule:
		v.deviceTaint(o.Spec.Taint, specPath.Child("taint"))
	default:
		v.deviceClaim(deviceClaimOf(typed))
	}
}

func (v *validator) deviceClaim(claim *resourcev1.DeviceClaim, path *fieldPath) {
	v.atMost(len(claim.Requests), resourcev1.DeviceRequestsMaxSize, path.Child("requests"))
	names := map[string]bool{}
	for i, request := range claim.Requests {
		at := path.Child("requests").Index(i)
		v.format(request.Name, at.Child("name"), isDNSLabel)
		v.unique(names, request.Name, at)
		v.requiredIf(request.Exactly == nil && len(request.FirstAvailable) == 0, at, "exactly one of `exactly` or `firstAvailable` is required")
		v.forbiddenIf(request.Exactly != nil && len(request.FirstAvailable) > 0, at, "exactly one of `exactly` or `firstAvailable` is required, but multiple fields are set")
		if r := request.Exactly; r != nil {
			v.deviceRequest(r.DeviceClassName, r.Selectors, r.AllocationMode, r.Count, at.Child("exactly"))
			v.deviceTolerations(r.Tolerations, at.Child("exactly.tolerations"))
		}
		v.atMost(len(request.FirstAvailable), resourcev1.FirstAvailableDeviceRequestMaxSize, at.Child("firstAvailable"))
		for j, r := range request.FirstAvailable {
			at := at.Child("firstAvailable").Index(j)
			v.format(r.Name, at.Child("name"), isDNSLabel)
			v.unique(names, request.Name+"/"+r.Name, at)
			v.deviceRequest(r.DeviceClassName, r.Selectors, r.AllocationMode, r.Count, at)
			v.deviceTolerations(r.Tolerations, at.Child("tolerations"))
		}
	}
	for i, constraint := range claim.Constraints {
		at := path.Child("constraints").Index(i)
		switch {
		case constraint.MatchAttribute != nil:
			v.format(string(*constraint.MatchAttribute), at.Child("matchAttribute"), isFullyQualifiedName)
		case constraint.DistinctAttribute != nil:
			v.format(string(*constraint.DistinctAttribute), at.Child("distinctAttribute"), isFullyQualifiedName)
		default:
			v.add(field.Required(at.field(), `exactly one of "matchAttribute" or "distinctAttribute" is required`))
		}
		v.requestNames(constraint.Requests, names, at.Child("requests"))
	}
	for i, config := range claim.Config {
		at := path.Child("config").Index(i)
		v.requestNames(config.Requests, names, at.Child("requests"))
		v.deviceConfiguration(config.Opaque, at)
	}
}

func (v *validator) atMost(count, most int, path *fieldPath) {
	if count > most {
		v.add(field.TooMany(path.field(), count, most))
	}
}

func (v *validator) requestNames(names []string, known map[string]bool, path *fieldPath) {
	seen := map[string]bool{}
	for i, name := range names {
		v.unique(seen, name, path.Index(i))
		v.invalidIf(!known[name], path.Index(i), name, "must be the name of a request in the claim or the name of a request and a subrequest separated by '/'")
	}
}

func (v *validator) deviceConfiguration(opaque *resourcev1.OpaqueDeviceConfiguration, path *fieldPath) {
	path = path.Child("opaque")
	if v.requiredIf(opaque == nil, path, ""); opaque != nil {
		v.format(opaque.Driver, path.Child("driver"), isDriverName)
		v.requiredIf(len(opaque.Parameters.Raw) == 0, path.Child("parameters"), "")
	}
}

func isDriverName(name string) []string { return isDNSSubdomain(strings.ToLower(name)) }

// isQualifiedName checks the name of an attribute or a capacity.
func isQualifiedName(name string) (reasons []string) {
	if domain, id, cut := strings.Cut(name, "/"); cut {
		reasons, name = isDriverName(domain), id
	}
	if len(name) > resourcev1.DeviceMaxIDLength {
		reasons = append(reasons, content.MaxLenError(resourcev1.DeviceMaxIDLength))
	}
	return append(reasons, content.IsCIdentifier(name)...)
}

func isFullyQualifiedName(name string) []string {
	if !strings.Contains(name, "/") {
		return []string{"a fully qualified name must be a domain and a name separated by a slash"}
	}
	return isQualifiedName(name)
}

func (v *validator) deviceTolerations(tolerations []resourcev1.DeviceToleration, path *fieldPath) {
	for i, toleration := range tolerations {
		at := path.Index(i)
		if toleration.Key != "" {
			v.format(toleration.Key, at.Child("key"), isLabelKey)
		}
		oneOf(v, &toleration.Operator, at.Child("operator"), resourcev1.DeviceTolerationOpEqual, resourcev1.DeviceTolerationOpExists)
		v.invalidIf(toleration.Operator == resourcev1.DeviceTolerationOpExists && toleration.Value != "", at.Child("value"), toleration.Value, "must be empty for operator `Exists`")
		v.format(toleration.Value, at.Child("value"), isLabelValue)
		if toleration.Effect != "" {
			oneOf(v, &toleration.Effect, at.Child("effect"), deviceTaintEffects...)
		}
	}
}

func (v *validator) deviceRequest(class string, selectors []resourcev1.DeviceSelector, mode resourcev1.DeviceAllocationMode, count int64, path *fieldPath) {
	v.requiredIf(class == "", path.Child("deviceClassName"), "")
	v.optionalName(class, path.Child("deviceClassName"))
	v.deviceSelectors(selectors, path.Child("selectors"))
	oneOf(v, &mode, path.Child("allocationMode"), resourcev1.DeviceAllocationModeAll, resourcev1.DeviceAllocationModeExactCount)
	v.invalidIf(mode == resourcev1.DeviceAllocationModeAll && count != 0, path.Child("count"), count, "must not be specified when allocationMode is 'All'")
	v.invalidIf(count < 0, path.Child("count"), count, "must be greater than zero")
}

func (v *validator) deviceSelectors(selectors []resourcev1.DeviceSelector, path *fieldPath) {
	for i, selector := range selectors {
		at := path.Index(i).Child("cel")
		if v.requiredIf(selector.CEL == nil, at, ""); selector.CEL == nil {
			continue
		}
		at, expression := at.Child("expression"), selector.CEL.Expression
		if len(expression) > resourcev1.CELSelectorExpressionMaxLength {
			v.add(field.TooLong(at.field(), "", resourcev1.CELSelectorExpressionMaxLength))
		} else if compiled := dra.Vet(expression); compiled.Error != nil {
			// The lines after the first draw the expression again.
			detail, _, _ := strings.Cut(compiled.Error.Detail, "\n")
			v.add(field.Invalid(at.field(), expression, detail))
		} else {
			v.forbiddenIf(compiled.MaxCost > resourcev1.CELSelectorExpressionMaxCost, at, "too complex, exceeds cost limit")
		}
	}
}

func (v *validator) resourceSlice(spec *resourcev1.ResourceSliceSpec) {
	v.requiredIf(spec.Driver == "", specPath.Child("driver"), "")
	v.requiredIf(spec.Pool.Name == "", specPath.Child("pool.name"), "")
	v.invalidIf(spec.Pool.ResourceSliceCount <= 0, specPath.Child("pool.resourceSliceCount"), spec.Pool.ResourceSliceCount, "must be greater than zero")
	places := countSet(ptr.Deref(spec.NodeName, "") != "", spec.NodeSelector != nil, ptr.Deref(spec.AllNodes, false), ptr.Deref(spec.PerDeviceNodeSelection, false))
	v.invalidIf(places != 1, specPath, places, "exactly one of `nodeName`, `nodeSelector`, `allNodes`, `perDeviceNodeSelection` is required")
	v.atMost(len(spec.Devices), resourcev1.ResourceSliceMaxDevices, specPath.Child("devices"))
	names := map[string]bool{}
	for i := range spec.Devices {
		device, at := &spec.Devices[i], specPath.Child("devices").Index(i)
		v.format(device.Name, at.Child("name"), isDNSLabel)
		v.unique(names, device.Name, at)
		for name, a := range device.Attributes {
			v.format(string(name), at.Child("attributes").Key(string(name)), isQualifiedName)
			values := countSet(a.IntValue != nil, a.BoolValue != nil, a.StringValue != nil, a.VersionValue != nil)
			v.invalidIf(values != 1, at.Child("attributes").Key(string(name)), values, "exactly one of int, bool, string or version must be specified")
		}
		for j, taint := range device.Taints {
			v.deviceTaint(taint, at.Child("taints").Index(j))
		}
	}
}

func countSet(fields ...bool) (count int) {
	for _, set := range fields {
		if set {
			count++
		}
	}
	return count
}

var deviceTaintEffects = []resourcev1.DeviceTaintEffect{resourcev1.DeviceTaintEffectNoExecute, resourcev1.DeviceTaintEffectNoSchedule, resourcev1.DeviceTaintEffectNone}

func (v *validator) deviceTaint(taint resourcev1.DeviceTaint, path *fieldPath) {
	v.format(taint.Key, path.Child("key"), isLabelKey)
	oneOf(v, &taint.Effect, path.Child("effect"), deviceTaintEffects...)
}

// podResourceClaims follows pkg/apis/core/validation/validation.go, validatePodResourceClaims.
func (v *validator) podResourceClaims(spec *corev1.PodSpec, path *fieldPath) {
	names := map[string]bool{}
	for i, claim := range spec.ResourceClaims {
		at := path.Child("resourceClaims").Index(i)
		v.format(claim.Name, at.Child("name"), isDNSLabel)
		v.unique(names, claim.Name, at.Child("name"))
		v.invalidIf((claim.ResourceClaimName == nil) == (claim.ResourceClaimTemplateName == nil), at, claim.Name, "must specify one of: `resourceClaimName`, `resourceClaimTemplateName`")
		if name := claim.ResourceClaimName; name != nil {
			v.format(*name, at.Child("resourceClaimName"), isDNSSubdomain)
		}
		if name := claim.ResourceClaimTemplateName; name != nil {
			v.format(*name, at.Child("resourceClaimTemplateName"), isDNSSubdomain)
		}
	}
	check := func(containers []corev1.Container, path *fieldPath) {
		for i := range containers {
			for j, claim := range containers[i].Resources.Claims {
				v.invalidIf(!names[claim.Name], path.Index(i).Child("resources.claims").Index(j), claim.Name, "must be one of the names in pod.spec.resourceClaims")
			}
		}
	}
	check(spec.InitContainers, path.Child("initContainers"))
	check(spec.Containers, path.Child("containers"))
}

// nodeDevices checks the annotation that the short form writes, in case a user has.
func (v *validator) nodeDevices(node *corev1.Node) {
	if text := node.Annotations[dra.NodeAnnotation]; text != "" {
		_, err := dra.ParseAnnotation(text)
		v.forbiddenIf(err != nil, metadataPath.Child("annotations").Key(dra.NodeAnnotation), "is for the short form of nodes to write; use a ResourceSlice")
	}
}

// deviceClaimSpec leaves out what a snapshot drops.
func (u *update) deviceClaimSpec(spec resourcev1.ResourceClaimSpec) resourcev1.ResourceClaimSpec {
	if u.partial {
		spec.Devices.Config = nil
	}
	return spec
}

func (u *update) deviceClaimTemplate(spec resourcev1.ResourceClaimTemplateSpec) resourcev1.ResourceClaimTemplateSpec {
	if spec.Spec = u.deviceClaimSpec(spec.Spec); u.partial {
		spec.Annotations = nil
	}
	return spec
}

// CheckAdminAccess refuses a claim or template that asks for admin access in a namespace that does not
// allow it (pkg/registry/resource/utils.go, AuthorizedForAdmin). One that the input lacks may allow it.
func CheckAdminAccess(st *cluster.State, o *api.Object) diag.List {
	claim, path := deviceClaimOf(o.Typed)
	if claim == nil || o.Live {
		return nil
	}
	namespace := st.Object(cluster.KeyOf(cluster.Namespaces, "", o.Namespace))
	i := slices.IndexFunc(claim.Requests, func(r resourcev1.DeviceRequest) bool {
		return r.Exactly != nil && ptr.Deref(r.Exactly.AdminAccess, false)
	})
	if i < 0 || namespace == nil || namespace.Typed.GetLabels()[resourcev1.DRAAdminNamespaceLabelKey] == "true" {
		return nil
	}
	detail := "admin access to devices requires the `" + resourcev1.DRAAdminNamespaceLabelKey + ": true` label on the containing namespace"
	return locate(o, field.ErrorList{field.Forbidden(path.Child("requests").Index(i).Child("exactly.adminAccess").field(), detail)})
}
