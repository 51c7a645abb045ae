package node

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// labelKind says what values a label takes.
type labelKind struct {
	// parse returns the spelling that the label itself would have.
	parse   func(text string) (string, error)
	numeric bool
}

func oneOf(v capacity.Vocabulary[string]) labelKind { return labelKind{parse: v.Parse} }

func oneOfWords(words ...string) labelKind { return oneOf(capacity.Vocabulary[string]{Words: words}) }

var (
	wordLabel    = labelKind{parse: parseWord}
	numberLabel  = labelKind{parse: parseNumber, numeric: true}
	booleanLabel = oneOfWords("true", "false")
)

var typeLabels = map[string]labelKind{
	LabelArch: oneOf(capacity.Vocabulary[string]{
		Words:   []string{"amd64", "arm64"},
		Aliases: map[string]string{"x86_64": "amd64", "aarch64": "arm64"},
	}),
	LabelOS:                      oneOfWords("linux", "windows"),
	LabelInstanceType:            wordLabel,
	LabelFamily:                  wordLabel,
	LabelSize:                    wordLabel,
	LabelCategory:                wordLabel,
	LabelGeneration:              numberLabel,
	LabelFlex:                    booleanLabel,
	LabelCPU:                     numberLabel,
	LabelCPUManufacturer:         wordLabel,
	LabelCPUClock:                numberLabel,
	LabelMemory:                  numberLabel,
	LabelHypervisor:              {parse: parseHypervisor},
	LabelEncryptionInTransit:     booleanLabel,
	LabelLocalNVMe:               numberLabel,
	LabelEBSBandwidth:            numberLabel,
	LabelNetworkBandwidth:        numberLabel,
	LabelNitroSandbox:            booleanLabel,
	LabelGPUName:                 wordLabel,
	LabelGPUManufacturer:         wordLabel,
	LabelGPUCount:                numberLabel,
	LabelGPUMemory:               numberLabel,
	LabelAcceleratorName:         wordLabel,
	LabelAcceleratorManufacturer: wordLabel,
	LabelAcceleratorCount:        numberLabel,
}

var offeringLabels = map[string]labelKind{
	LabelZone:                     wordLabel,
	LabelZoneID:                   wordLabel,
	LabelRegion:                   wordLabel,
	LabelCapacityType:             oneOf(capacity.Types.Untyped()),
	LabelTenancy:                  oneOf(capacity.Tenancies.Untyped()),
	LabelReservationID:            wordLabel,
	LabelReservationType:          oneOfWords(string(capacity.DefaultReservation), string(capacity.CapacityBlock)),
	LabelReservationInterruptible: booleanLabel,
}

var labelKinds = lo.Assign(typeLabels, offeringLabels)

// labelKeys also takes the older keys that Karpenter translates.
var labelKeys = capacity.Vocabulary[string]{
	Words: slices.Sorted(maps.Keys(labelKinds)),
	Aliases: map[string]string{
		"beta.kubernetes.io/arch":                  LabelArch,
		"beta.kubernetes.io/os":                    LabelOS,
		"beta.kubernetes.io/instance-type":         LabelInstanceType,
		"failure-domain.beta.kubernetes.io/region": LabelRegion,
		"failure-domain.beta.kubernetes.io/zone":   LabelZone,
		"topology.ebs.csi.aws.com/zone":            LabelZone,
	},
}

// uncomputedLabels holds the Karpenter keys that no fact about EC2 decides, each with the reason.
var uncomputedLabels = map[string]string{
	"node.kubernetes.io/windows-build": "it depends on the image, not on the instance type",
	"karpenter.sh/nodepool":            "it names an object in the cluster",
	awsPrefix + "ec2nodeclass":         "it names an object in the cluster",
	instancePrefix + "pods":            "it depends on kubelet's settings; use min_pods in the kubernetes block",
}

// autoModePrefix is how the pools of EKS Auto Mode spell instancePrefix.
const autoModePrefix = eksPrefix + "instance-"

// ParseLabelKey reads the key of a requirement.
func ParseLabelKey(text string) (string, error) {
	folded := capacity.Kebab(text)
	if name, ok := strings.CutPrefix(folded, autoModePrefix); ok {
		folded = instancePrefix + name
	}
	if key, err := labelKeys.Parse(folded); err == nil {
		return key, nil
	}
	if reason, ok := uncomputedLabels[folded]; ok {
		return "", fmt.Errorf("%s is a Karpenter label that this provider cannot compute: %s", folded, reason)
	}
	if key, ok := intendedKey(folded); ok {
		return "", fmt.Errorf("%q is not a well-known label; did you mean %s?", text, key)
	}
	return "", fmt.Errorf("%q is not a well-known label. A label that a pool gives its own nodes "+
		"is not about instance types, so leave it out", text)
}

// intendedKey returns the well-known key that an unknown one is a slip for.
func intendedKey(unknown string) (key string, ok bool) {
	// A missing or wrong prefix would outweigh the name, so only names are compared.
	name := path.Base(unknown)
	names := lo.Map(labelKeys.Words, func(key string, _ int) string { return path.Base(key) })
	nearest := slices.Index(names, capacity.Nearest(name, names))
	if misspells(name, names[nearest]) {
		return labelKeys.Words[nearest], true
	}
	for i, key := range labelKeys.Words {
		if misspells(name, strings.TrimPrefix(names[i], "instance-")) || strings.HasPrefix(unknown, key) {
			return key, true
		}
	}
	// Karpenter lets no pool have a label of its own under this prefix.
	return labelKeys.Words[nearest], strings.HasPrefix(unknown, awsPrefix)
}

// misspells allows one edit in four letters, up to two, or letters out of order.
// Any more would take a label such as role for zone.
func misspells(text, word string) bool {
	allowed := min(len(word)/4, 2)
	if len(text) > len(word)+allowed {
		return false
	}
	letters := func(s string) []byte { return slices.Sorted(slices.Values([]byte(s))) }
	return levenshtein.Distance(text, word, nil) <= allowed || slices.Equal(letters(text), letters(word))
}

// IsOfferingLabel reports whether OfferingLabels, not Labels, gives the key its value.
func IsOfferingLabel(key string) bool { return lo.HasKey(offeringLabels, key) }

// IsAcceleratorLabel reports whether the key describes GPUs or other accelerators.
func IsAcceleratorLabel(key string) bool {
	return strings.HasPrefix(key, gpuPrefix) || strings.HasPrefix(key, acceleratorPrefix)
}

// parseWord refuses what could never match, since NotIn would then exclude nothing.
func parseWord(text string) (string, error) {
	word := capacity.Kebab(text)
	switch {
	case word == "":
		return "", errors.New("a value is empty")
	case strings.Contains(word, "*"):
		return "", fmt.Errorf("%q is a pattern, which only allowed_instance_types and excluded_instance_types take", text)
	case strings.Contains(word, ","):
		return "", fmt.Errorf("%q holds a comma; give each value its own entry", text)
	}
	return word, nil
}

func parseNumber(text string) (string, error) {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil || n < 0 {
		return "", fmt.Errorf("%q is not a whole number of 0 or more, without a unit", text)
	}
	return strconv.FormatInt(n, 10), nil
}

func parseHypervisor(text string) (string, error) {
	word := capacity.Kebab(text)
	if word != "nitro" && word != "xen" && word != "" {
		return "", fmt.Errorf(`%q is not one of: nitro, xen, "" (bare metal)`, text)
	}
	return word, nil
}
