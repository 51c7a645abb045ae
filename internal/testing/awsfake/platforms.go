package awsfake

import (
	"cmp"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// platformSpelling is how EC2 and the price list name one platform.
type platformSpelling struct {
	product, operatingSystem, operation string
}

var platformSpellings = map[capacity.Platform]platformSpelling{
	capacity.Linux:   {"Linux/UNIX", "Linux", "RunInstances"},
	capacity.Windows: {"Windows", "Windows", "RunInstances:0002"},
	capacity.RHEL:    {"Red Hat Enterprise Linux", "RHEL", "RunInstances:0010"},
	capacity.SUSE:    {"SUSE Linux", "SUSE", "RunInstances:000g"},
}

// spell takes no platform for Linux, and passes on one that has no constant.
func spell(platform capacity.Platform) platformSpelling {
	return cmp.Or(platformSpellings[cmp.Or(platform, capacity.Linux)], platformSpelling{product: string(platform)})
}
