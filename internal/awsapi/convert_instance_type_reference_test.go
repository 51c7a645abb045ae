//go:build reference

package awsapi_test

import (
	"encoding/json"
	"fmt"
	"testing"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/snapshot"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/reference"
)

func recordedInstanceTypes(t *testing.T) map[string]*capacity.InstanceType {
	t.Helper()
	var reply struct{ InstanceTypes []ec2types.InstanceTypeInfo }
	if err := json.NewDecoder(reference.Open(t, "DescribeInstanceTypes-2025-03.json.gz")).Decode(&reply); err != nil {
		t.Fatal(err)
	}
	types := map[string]*capacity.InstanceType{}
	for _, info := range reply.InstanceTypes {
		if converted, ok := awsapi.ConvertInstanceType(info); ok {
			types[converted.Name] = converted
		}
	}
	if len(types) != 865 {
		t.Fatalf("read %d types, want 865", len(types))
	}
	return types
}

// hardwareOf prints the facts that do not change over a type's life.
func hardwareOf(t *capacity.InstanceType) string {
	return fmt.Sprintf("%s, %d vCPUs, %d MiB, %s accelerators, %d GB, metal %t, burstable %t",
		t.Architecture(), t.VCPUs, t.MemoryMiB, capacity.CountDevices(t.Accelerators), t.LocalStorage.TotalGB, t.BareMetal, t.Burstable)
}

func TestReferenceRecordedTypes(t *testing.T) {
	types := recordedInstanceTypes(t)
	for name, want := range map[string]string{
		"m5.large":      "x86_64, 2 vCPUs, 8192 MiB, 0 accelerators, 0 GB, metal false, burstable false",
		"t2.micro":      "x86_64, 1 vCPUs, 1024 MiB, 0 accelerators, 0 GB, metal false, burstable true",
		"c6gd.metal":    "arm64, 64 vCPUs, 131072 MiB, 0 accelerators, 3800 GB, metal true, burstable false",
		"inf2.48xlarge": "x86_64, 192 vCPUs, 786432 MiB, 12 accelerators, 0 GB, metal false, burstable false",
		"p5.48xlarge":   "x86_64, 192 vCPUs, 2097152 MiB, 8 accelerators, 30400 GB, metal false, burstable false",
		"mac2.metal":    "arm64_mac, 8 vCPUs, 16384 MiB, 0 accelerators, 0 GB, metal true, burstable false",
	} {
		if got := hardwareOf(types[name]); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	for name, want := range map[string]string{"m5.large": "0.75", "g6e.48xlarge": "400", "p4d.24xlarge": "400", "p5.48xlarge": "3200"} {
		if got := types[name].Network.BandwidthGbps.String(); got != want {
			t.Errorf("%s has %s Gbps, want %s", name, got, want)
		}
	}
}

// The built-in catalog was recorded a year later by other people, so agreement checks both.
func TestReferenceRecordedTypesAgreeWithTheCatalog(t *testing.T) {
	recorded := recordedInstanceTypes(t)
	file, err := snapshot.BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	builtIn, err := file.InstanceTypes()
	if err != nil {
		t.Fatal(err)
	}
	compared := 0
	for _, later := range builtIn {
		if earlier := recorded[later.Name]; earlier != nil {
			compared++
			if hardwareOf(earlier) != hardwareOf(later) {
				t.Errorf("%s: recorded as %s, built in as %s", later.Name, hardwareOf(earlier), hardwareOf(later))
			}
		}
	}
	if compared < 840 {
		t.Errorf("compared only %d types", compared)
	}
}
