package node

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// The names of the resources that a node can have.
const (
	ResourceCPU              = "cpu"
	ResourceMemory           = "memory"
	ResourceEphemeralStorage = "ephemeral-storage"
	ResourcePods             = "pods"
	ResourceNVIDIAGPU        = "nvidia.com/gpu"
	ResourceAMDGPU           = "amd.com/gpu"
	ResourceGaudi            = "habana.ai/gaudi"
	ResourceNeuron           = "aws.amazon.com/neuron"
	ResourceNeuronCore       = "aws.amazon.com/neuroncore"
	ResourceEFA              = "vpc.amazonaws.com/efa"
	ResourcePrivateIPv4      = "vpc.amazonaws.com/PrivateIPv4Address"
)

// Resources maps the name of a resource to its amount.
type Resources map[string]resource.Quantity

// Strings prints each amount as Kubernetes does, such as 1930m or 6903Mi.
func (r Resources) Strings() map[string]string {
	return lo.MapValues(r, func(q resource.Quantity, _ string) string { return q.String() })
}

const (
	maxQuantityLength = 40
	// maxQuantity is 1Pi: more than any node has, and safe to count in thousandths.
	maxQuantity = 1 << 50
)

// Kubernetes' parser works out every digit of 1e999999999.
var hugeExponent = regexp.MustCompile(`[0-9.][eE][-+]?[0-9]{3,}$`)

// computed is a fraction that Terraform has worked out, such as 1.1 * 1.5, with its binary noise.
var computed = regexp.MustCompile(`^([0-9]{1,16}\.[0-9]{30,200})([a-zA-Z]{0,2})$`)

// ParseQuantity reads a Kubernetes quantity from 0 to 1Pi. Case matters, since
// m and M are different units.
func ParseQuantity(text string) (resource.Quantity, error) {
	text = strings.TrimSpace(text)
	if parts := computed.FindStringSubmatch(text); parts != nil && len(text) > maxQuantityLength {
		text = decimal.RequireFromString(parts[1]).Round(9).String() + parts[2]
	}
	if len(text) > maxQuantityLength {
		return resource.Quantity{}, fmt.Errorf("a quantity of %d characters is too long", len(text))
	}
	// Kubernetes reads a bare unit, such as Mi, as zero.
	if number, _, _ := strings.Cut(strings.ToLower(text), "e"); !strings.ContainsAny(number, "0123456789") {
		return resource.Quantity{}, notAQuantity(text)
	}
	if hugeExponent.MatchString(text) {
		return resource.Quantity{}, fmt.Errorf("%s is out of range", text)
	}
	q, err := resource.ParseQuantity(text)
	switch {
	case err != nil:
		return resource.Quantity{}, notAQuantity(text)
	case q.Sign() < 0:
		return resource.Quantity{}, fmt.Errorf("%s is negative", text)
	case q.CmpInt64(maxQuantity) > 0:
		return resource.Quantity{}, fmt.Errorf("%s is out of range", text)
	}
	return q, nil
}

func notAQuantity(text string) error {
	return fmt.Errorf("%q is not a Kubernetes quantity: write a number, alone or joined to one of the "+
		"case-sensitive units m, k, M, G, T, Ki, Mi, Gi and Ti, such as 250m or 1Gi", text)
}

// ParseBytes reads a quantity of memory or storage. It refuses the unit m, which
// is legal but always a slip for Mi.
func ParseBytes(text string) (resource.Quantity, error) {
	q, err := ParseQuantity(text)
	if text = strings.TrimSpace(text); err == nil && strings.HasSuffix(text, "m") {
		return resource.Quantity{}, fmt.Errorf("%s is in thousandths of a byte; for mebibytes write %sMi", text, text[:len(text)-1])
	}
	return q, err
}

// ParseRequestedBytes also refuses a small number without a unit, which is always a slip for Mi or Gi.
func ParseRequestedBytes(text string) (resource.Quantity, error) {
	const fewestBytes = 1 << 16
	q, err := ParseBytes(text)
	if text = strings.TrimSpace(text); err == nil && !q.IsZero() && q.CmpInt64(fewestBytes) < 0 && !strings.ContainsFunc(text, unicode.IsLetter) {
		return resource.Quantity{}, fmt.Errorf("%s is in bytes; add a unit, as in 512Mi or 6Gi", lo.Ellipsis(text, maxQuantityLength))
	}
	return q, err
}

func parseAmount(name, text string) (resource.Quantity, error) {
	if name == ResourceMemory || name == ResourceEphemeralStorage {
		return ParseBytes(text)
	}
	return ParseQuantity(text)
}

var reservable = capacity.Vocabulary[string]{Words: []string{ResourceCPU, ResourceMemory, ResourceEphemeralStorage, "pid"}}

// ParseReserved reads one entry of kube_reserved or system_reserved.
func ParseReserved(key, value string) (name string, q resource.Quantity, err error) {
	if name, err = reservable.Parse(key); err != nil {
		return "", resource.Quantity{}, err
	}
	if q, err = parseAmount(name, value); err != nil {
		return "", resource.Quantity{}, err
	}
	return name, q, nil
}

// The eviction signals that lower what is allocatable.
const (
	memorySignal  = "memory.available"
	storageSignal = "nodefs.available"
)

var signals = capacity.Vocabulary[string]{Words: []string{
	memorySignal, storageSignal, "nodefs.inodesFree", "imagefs.available", "imagefs.inodesFree",
	"containerfs.available", "containerfs.inodesFree", "pid.available", "allocatableMemory.available",
}}

// Threshold is the level at which kubelet evicts pods: an amount, or a
// percentage of capacity. The zero value holds nothing back.
type Threshold struct {
	amount  int64
	percent decimal.NullDecimal
}

// ParseEviction reads one entry of eviction_hard.
func ParseEviction(key, value string) (signal string, t Threshold, err error) {
	if signal, err = signals.Parse(key); err != nil {
		return "", Threshold{}, err
	}
	if t, err = parseThreshold(strings.TrimSpace(value)); err != nil {
		return "", Threshold{}, err
	}
	return signal, t, nil
}

var hundred = decimal.NewFromInt(100)

func parseThreshold(text string) (Threshold, error) {
	number, isPercent := strings.CutSuffix(text, "%")
	if !isPercent {
		q, err := ParseBytes(text)
		return Threshold{amount: q.Value()}, err
	}
	percent, err := capacity.ParseDecimal(strings.TrimSpace(number))
	switch {
	case err != nil || percent.GreaterThan(hundred):
		return Threshold{}, fmt.Errorf("%q is not a percentage from 0%% to 100%%", lo.Ellipsis(text, maxQuantityLength))
	case percent.Equal(hundred):
		// This is how kubelet is told to ignore a signal.
		return Threshold{}, nil
	}
	return Threshold{percent: decimal.NewNullDecimal(percent)}, nil
}

// of returns the bytes held back from a capacity.
func (t Threshold) of(bytes int64) int64 {
	if t.percent.Valid {
		return percentOf(bytes, t.percent.Decimal)
	}
	return t.amount
}

// percentOf rounds up.
func percentOf(n int64, percent decimal.Decimal) int64 {
	return decimal.New(n, -2).Mul(percent).Ceil().IntPart()
}
