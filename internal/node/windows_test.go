package node_test

import (
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

func TestWhichTypesRunWindows(t *testing.T) {
	for _, c := range []struct {
		names        []string
		onEC2, onEKS bool
	}{
		{[]string{"g5.xlarge", "m5.large", "m4.16xlarge", "f1.2xlarge", "t2.large"}, true, true},
		{[]string{"c3.large", "c4.large", "d2.xlarge", "i2.xlarge", "m4.large", "r3.large"}, true, false},
		{[]string{"dl1.24xlarge", "p4d.24xlarge", "inf2.xlarge", "trn1.2xlarge", "p5.48xlarge", "vt1.3xlarge", "f2.12xlarge"}, false, false},
		{[]string{"m6g.large", "mac1.metal"}, false, false},
	} {
		for _, name := range c.names {
			it := typeNamed(t, name)
			if reason := node.WhyNotWindows(it); (reason == "") != c.onEC2 {
				t.Errorf("%s on EC2: got the reason %q", name, reason)
			}
			for estimate, want := range map[node.Estimate]bool{node.Karpenter: c.onEC2, node.Measured: c.onEKS} {
				if _, err := (node.Settings{Estimate: estimate, AMIFamily: node.Windows}).Model(it); (err == nil) != want {
					t.Errorf("%s on EKS, %s: got the error %v", name, estimate, err)
				}
			}
		}
	}
}
