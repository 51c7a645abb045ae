package node

import (
	"errors"
	"slices"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// No API says which types run Windows, so these list families and single types.
var (
	// EC2 refused to launch Windows on these in April 2025.
	linuxOnly = []string{"dl1", "f1.4xlarge", "f2", "inf2", "p4d", "p4de", "p5.48xlarge", "trn1", "trn1n", "vt1"}
	// These run Windows, but EKS does not support them as Windows nodes.
	notEKSWindows = []string{"c3", "c4", "d2", "i2", "m4", "r3"}
)

var errNotEKSWindows = errors.New("is not supported by EKS as a Windows node")

// WhyNotWindows says why EC2 does not launch Windows on a type, in words that
// can follow its name, or returns "". EKS refuses a few more, which Model rejects
// under the Measured estimate.
func WhyNotWindows(t *capacity.InstanceType) string {
	switch {
	case t.Architecture() != capacity.X8664:
		return "cannot run Windows, which needs the x86_64 architecture"
	case slices.Contains(linuxOnly, t.Family) || slices.Contains(linuxOnly, t.Name):
		return "cannot run Windows, as EC2 offers it with Linux only"
	}
	return ""
}

func (s Settings) checkWindowsNode(t *capacity.InstanceType) error {
	if reason := WhyNotWindows(t); reason != "" {
		return errors.New(reason)
	}
	// Karpenter offers these, and EC2 does launch them.
	if s.Estimate == Measured && slices.Contains(notEKSWindows, t.Family) && t.Name != "m4.16xlarge" {
		return errNotEKSWindows
	}
	return nil
}
