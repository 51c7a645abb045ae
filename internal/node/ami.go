package node

import (
	"cmp"
	"errors"
	"strings"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// AMIFamily is a line of node images that share their kubelet defaults. The
// zero value behaves as AL2023.
type AMIFamily string

// The AMI families.
const (
	AL2023       AMIFamily = "AL2023"
	AL2          AMIFamily = "AL2"
	Bottlerocket AMIFamily = "Bottlerocket"
	Windows      AMIFamily = "Windows"
	Custom       AMIFamily = "Custom"
)

// AMIFamilies reads an AMI family, also as Karpenter and eksctl spell it.
var AMIFamilies = capacity.Vocabulary[AMIFamily]{
	Words: []AMIFamily{AL2023, AL2, Bottlerocket, Windows, Custom},
	Aliases: map[string]AMIFamily{
		"AmazonLinux2023": AL2023, "AmazonLinux2": AL2,
		"Windows2019": Windows, "Windows2022": Windows, "Windows2025": Windows,
	},
}

// FamilyOfAMIType returns the family of an EKS AMI type such as
// AL2023_x86_64_STANDARD, and Custom for one that it does not know.
func FamilyOfAMIType(eksAMIType string) AMIFamily {
	prefix, _, _ := strings.Cut(eksAMIType, "_")
	family, err := AMIFamilies.Parse(prefix)
	if err != nil {
		return Custom
	}
	return family
}

// DataDevice returns the device that backs ephemeral storage, or "" for Custom.
func (f AMIFamily) DataDevice() string {
	switch f {
	case Bottlerocket:
		return "/dev/xvdb"
	case Windows:
		return "/dev/sda1"
	case Custom:
		return ""
	default:
		return "/dev/xvda"
	}
}

func (f AMIFamily) defaultDiskGiB() int64 {
	if f == Windows {
		return 50
	}
	return 20
}

// variant is the kind of image that a type's devices call for.
type variant int

const (
	standardVariant variant = iota
	gpuVariant
	inferenceVariant
)

// variantOf also reports whether EKS's images of that variant drive the devices.
func variantOf(t *capacity.InstanceType) (v variant, driven bool) {
	if gpu, ok := onlyAccelerator(t, capacity.GPUAccelerator); ok {
		return gpuVariant, gpu.Manufacturer == "nvidia"
	}
	if device, ok := onlyAccelerator(t, capacity.InferenceAccelerator); ok {
		return inferenceVariant, device.Manufacturer == "aws"
	}
	return standardVariant, true
}

type image struct {
	family       AMIFamily
	architecture capacity.Architecture
	variant      variant
}

// eksAMITypes leaves out Windows, whose AMI types also fix a release.
var eksAMITypes = map[image]string{
	{AL2023, capacity.X8664, standardVariant}:        "AL2023_x86_64_STANDARD",
	{AL2023, capacity.X8664, gpuVariant}:             "AL2023_x86_64_NVIDIA",
	{AL2023, capacity.X8664, inferenceVariant}:       "AL2023_x86_64_NEURON",
	{AL2023, capacity.ARM64, standardVariant}:        "AL2023_ARM_64_STANDARD",
	{AL2023, capacity.ARM64, gpuVariant}:             "AL2023_ARM_64_NVIDIA",
	{AL2, capacity.X8664, standardVariant}:           "AL2_x86_64",
	{AL2, capacity.X8664, gpuVariant}:                "AL2_x86_64_GPU",
	{AL2, capacity.X8664, inferenceVariant}:          "AL2_x86_64_GPU",
	{AL2, capacity.ARM64, standardVariant}:           "AL2_ARM_64",
	{Bottlerocket, capacity.X8664, standardVariant}:  "BOTTLEROCKET_x86_64",
	{Bottlerocket, capacity.X8664, gpuVariant}:       "BOTTLEROCKET_x86_64_NVIDIA",
	{Bottlerocket, capacity.X8664, inferenceVariant}: "BOTTLEROCKET_x86_64",
	{Bottlerocket, capacity.ARM64, standardVariant}:  "BOTTLEROCKET_ARM_64",
	{Bottlerocket, capacity.ARM64, gpuVariant}:       "BOTTLEROCKET_ARM_64_NVIDIA",
}

var errNoImage = errors.New("cannot run any image of this ami_family")

// runs reports whether one of the family's images boots on the type.
func (f AMIFamily) runs(t *capacity.InstanceType) bool {
	switch {
	case f == Custom:
		return true
	case f == Windows:
		return t.Architecture() == capacity.X8664
	case f == AL2023 && t.Family == "a1":
		// AL2023 needs instructions that the first Graviton lacks.
		return false
	}
	v, _ := variantOf(t)
	return eksAMITypes[image{f, t.Architecture(), v}] != ""
}

// EKSAMIType returns the EKS AMI type that runs all of the types. It returns ""
// when no single one does, and when the choice is the user's: which release of
// Windows, or which image for a device that none of EKS's drives.
func EKSAMIType(family AMIFamily, types []*capacity.InstanceType) string {
	family = cmp.Or(family, AL2023)
	shared := ""
	for _, t := range types {
		amiType := family.eksAMIType(t)
		if amiType == "" || (shared != "" && amiType != shared) || t.Architecture() != types[0].Architecture() {
			return ""
		}
		shared = amiType
	}
	return shared
}

func (f AMIFamily) eksAMIType(t *capacity.InstanceType) string {
	v, driven := variantOf(t)
	switch {
	case f == Custom && kubernetesArchitectures[t.Architecture()] != "":
		return "CUSTOM"
	case !driven || !f.runs(t):
		return ""
	}
	return eksAMITypes[image{f, t.Architecture(), v}]
}

// AMITypeAfter is EKSAMIType for a group that runs an AMI type on some types now.
// That one stays, variant and all, unless the family or the new types call for another.
func AMITypeAfter(family AMIFamily, types []*capacity.InstanceType, deployed string, deployedTypes []*capacity.InstanceType) string {
	own := EKSAMIType(family, types)
	type need struct {
		image
		driven bool
	}
	imageOf := func(t *capacity.InstanceType, _ int) need {
		v, driven := variantOf(t)
		return need{image{architecture: t.Architecture(), variant: v}, driven}
	}
	switch {
	case deployed == "" || FamilyOfAMIType(deployed) != cmp.Or(family, AL2023):
		return own
	case lo.Every(lo.Map(deployedTypes, imageOf), lo.Map(types, imageOf)):
		return deployed
	case own != "" && IsFIPS(deployed):
		return own + fipsSuffix
	}
	return own
}

const fipsSuffix = "_FIPS"

// IsFIPS reports whether an EKS AMI type is a FIPS variant.
func IsFIPS(eksAMIType string) bool { return strings.HasSuffix(eksAMIType, fipsSuffix) }
