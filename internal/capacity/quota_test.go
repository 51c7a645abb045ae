package capacity_test

import (
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

func TestQuotaClass(t *testing.T) {
	for name, want := range map[string]capacity.QuotaClass{
		"i4i.large": "standard", "im4gn.large": "standard", "inf2.xlarge": "inf",
		"t3.micro": "standard", "trn1.2xlarge": "trn",
		"d3.xlarge": "standard", "dl1.24xlarge": "dl",
		"h1.2xlarge": "standard", "hpc7g.4xlarge": "hpc",
		"gr6.4xlarge": "g-and-vt", "vt1.3xlarge": "g-and-vt",
		"u-6tb1.56xlarge": "high-memory", "p6-b200.48xlarge": "p", "q1.large": "",
	} {
		parts, _ := capacity.ParseName(name)
		if got := parts.QuotaClass(); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestEveryFamilyButMacsHasAQuotaClass(t *testing.T) {
	for _, it := range builtInTypes(t) {
		mac := it.Architecture() == capacity.X8664Mac || it.Architecture() == capacity.ARM64Mac
		if class := it.QuotaClass(); (class == "") != mac {
			t.Errorf("%s has the class %q", it.Name, class)
		}
	}
}
