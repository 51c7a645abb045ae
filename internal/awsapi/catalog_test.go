package awsapi_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// publishedSizes is the sizes that AWS publishes: name, vCPUs, GiB, architecture, accelerators and GB
// of instance storage. It does not come from our conversion, so the two cannot be wrong together.
const publishedSizes = `
t2.micro 1 1 x86_64 0 0
t3.nano 2 0.5 x86_64 0 0
t4g.small 2 2 arm64 0 0
a1.medium 1 2 arm64 0 0
m3.medium 1 3.75 x86_64 0 4
m5.large 2 8 x86_64 0 0
m5d.xlarge 4 16 x86_64 0 150
m5.metal 96 384 x86_64 0 0
m6g.medium 1 4 arm64 0 0
m7a.48xlarge 192 768 x86_64 0 0
m7i-flex.large 2 8 x86_64 0 0
c4.large 2 3.75 x86_64 0 0
c5n.18xlarge 72 192 x86_64 0 0
c6gd.large 2 4 arm64 0 118
c7i.metal-24xl 96 192 x86_64 0 0
r4.large 2 15.25 x86_64 0 0
r8g.48xlarge 192 1536 arm64 0 0
x2idn.16xlarge 64 1024 x86_64 0 1900
z1d.3xlarge 12 96 x86_64 0 450
i3.large 2 15.25 x86_64 0 475
i3en.24xlarge 96 768 x86_64 0 60000
is4gen.medium 1 6 arm64 0 937
h1.2xlarge 8 32 x86_64 0 2000
g4dn.12xlarge 48 192 x86_64 4 900
g4ad.xlarge 4 16 x86_64 1 150
g5.48xlarge 192 768 x86_64 8 7600
g5g.xlarge 4 8 arm64 1 0
g6f.large 2 8 x86_64 0.125 100
p4d.24xlarge 96 1152 x86_64 8 8000
p5.48xlarge 192 2048 x86_64 8 30400
inf1.6xlarge 24 48 x86_64 4 0
inf2.24xlarge 96 384 x86_64 6 0
trn1.32xlarge 128 512 x86_64 16 7600
dl1.24xlarge 96 768 x86_64 8 4000
f1.2xlarge 8 122 x86_64 1 470
mac2.metal 8 16 arm64_mac 0 0`

func TestInstanceTypes_agreeWithPublishedSizes(t *testing.T) {
	want := strings.Split(strings.TrimSpace(publishedSizes), "\n")
	slices.Sort(want)
	_, client := priceShop(t, signInRegion, "*")
	types, err := client.InstanceTypes(t.Context(), signInRegion, lo.Map(want, func(row string, _ int) string { return strings.Fields(row)[0] })...)
	got := lo.Map(types, func(it *capacity.InstanceType, _ int) string {
		return fmt.Sprintf("%s %d %s %s %s %d", it.Name, it.VCPUs, capacity.GiB(it.MemoryMiB), it.Architecture(), capacity.CountDevices(it.Accelerators), it.LocalStorage.TotalGB)
	})
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}
