package provider_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// fakeWithTypes starts a fake that sells only some types, which makes a test quick.
func fakeWithTypes(t *testing.T, patterns ...string) *awsfake.Server {
	t.Helper()
	fake := awsfake.New(t)
	fake.Update(acctest.Region, func(r *awsfake.Region) { r.KeepTypes(patterns...) })
	return fake
}

func TestAccInstanceTypes_details(t *testing.T) {
	t.Parallel()
	fake := fakeWithTypes(t, "m5.large", "g6f.large", "inf2.xlarge", "t2.micro", "m5.metal")
	list := acctest.New(t, acctest.Provider(fake)).Apply(`
data "ec2capacity_instance_types" "all" {
  allowed_instance_types = ["t2.micro", "m5.metal", "m5.large", "inf2.xlarge", "g6f.large"]
  availability_zones     = ["use1-az4", "use1-az2"]
  zone_match             = "any"
}`).Quiet().InstanceTypes("all")

	acctest.Equal(t, "names", list.InstanceTypes, []string{"g6f.large", "inf2.xlarge", "m5.large", "m5.metal", "t2.micro"})
	facts := func(name string, fields ...string) string {
		return string(lo.Must(json.Marshal(lo.PickByKeys(list.Details[name], fields))))
	}
	acctest.Equal(t, "m5.large", facts("m5.large", lo.Without(lo.Keys(list.Details["m5.large"]), "features")...),
		`{"accelerated":false,"accelerator_manufacturer":null,"accelerator_memory_gib":0,"accelerator_name":null,"accelerator_type":null,"accelerators":0,`+
			`"architecture":"x86_64","availability_zone_ids":["use1-az2","use1-az4"],"bare_metal":false,"burstable":false,"category":"m",`+
			`"cpu_clock_ghz":3.1,"cpu_manufacturer":"intel","ebs_bandwidth_mbps":650,"ebs_iops":3600,"ebs_throughput_mb_per_second":81.25,`+
			`"family":"m5","flex":false,"generation":5,"gpu_memory_gib":0,"gpus":0,"hypervisor":"nitro","kubernetes":null,"legacy":false,`+
			`"local_storage_gb":0,"local_storage_type":null,"memory_gib":8,"memory_gib_per_vcpu":4,"network_bandwidth_gbps":0.75,`+
			`"network_interfaces":3,"size":"large","vcpus":2}`)
	acctest.Equal(t, "g6f.large", facts("g6f.large", "gpus", "accelerator_name"), `{"accelerator_name":"l4","gpus":0.125}`)
	acctest.Equal(t, "inf2.xlarge", facts("inf2.xlarge", "accelerators", "gpus"), `{"accelerators":1,"gpus":0}`)
	acctest.Equal(t, "t2.micro", facts("t2.micro", "ebs_iops", "architecture"), `{"architecture":"x86_64","ebs_iops":null}`)
	acctest.Equal(t, "m5.metal", facts("m5.metal", "hypervisor"), `{"hypervisor":null}`)
	acctest.Equal(t, "price calls", fake.Count("GetProducts", "DescribeSpotPriceHistory"), 0)
	acctest.Equal(t, "calls that nothing asked for", fake.Count("DescribeSubnets", "DescribeImages"), 0)
}

func TestAccInstanceTypes_wordsAsTyped(t *testing.T) {
	t.Parallel()
	run := acctest.New(t, acctest.Provider(fakeWithTypes(t, "*6*.large"))).Apply(`
data "ec2capacity_instance_types" "clean" {
  architectures          = ["arm64", "x86_64"]
  cpu_manufacturers      = ["aws", "amd"]
  required_features      = ["encryption_in_transit"]
  allowed_instance_types = ["c6*"]
  availability_zones     = ["use1-az4"]
  flex                   = "excluded"
}
data "ec2capacity_instance_types" "typed" {
  region                  = " US-East-1 "
  architectures           = [" AArch64", "AMD64", "x86-64"]
  cpu_manufacturers       = ["Amazon Web Services", "AMD "]
  required_features       = ["Encryption-In-Transit"]
  allowed_instance_types  = toset([" C6* "])
  availability_zones      = ["USE1-AZ4 "]
  flex                    = "EXCLUDED"
  min_vcpus               = "2"
  max_vcpus               = null
  subnet_ids              = null
  excluded_features       = []
  excluded_instance_types = []
  explain                 = []
}
data "ec2capacity_instance_types" "none" {
  min_vcpus = 4000
}
output "looped" { value = [for name in data.ec2capacity_instance_types.none.instance_types : name] }`).Quiet()

	acctest.Equal(t, "clean", run.InstanceTypes("clean").InstanceTypes, []string{"c6a.large", "c6gn.large"})
	acctest.Equal(t, "typed", run.InstanceTypes("typed"), run.InstanceTypes("clean"))
	acctest.Equal(t, "no match", acctest.Output[[]string](run, "looped"), []string{})
}

func TestAccInstanceTypes_place(t *testing.T) {
	t.Parallel()
	fake := fakeWithTypes(t, "r5d.xlarge", "r4.xlarge", "m5.xlarge", "c5.xlarge")
	fake.Update(acctest.Region, func(r *awsfake.Region) {
		r.NameZones("use1-az6", "use1-az1", "use1-az2", "use1-az4", "use1-az3", "use1-az5")
		r.AddLocalZone("use1-bos1-az1", "us-east-1-bos-1a", "c5.xlarge")
		r.Subnet(awsfake.SubnetID("use1-az1")).Tags = map[string]string{"tier": "private", "team": "a*"}
		r.Subnet(awsfake.SubnetID("use1-az2")).Tags = map[string]string{"tier": "private", "team": "ab"}
	})
	run := acctest.New(t, acctest.Provider(fake)).Apply(`
data "ec2capacity_instance_types" "all" {
  availability_zones = ["us-east-1a", "us-east-1e"]
  explain            = ["r5d.xlarge", "r4.xlarge", "r5d.xlarg"]
}
data "ec2capacity_instance_types" "any" {
  availability_zones = ["us-east-1a", "us-east-1e"]
  zone_match         = "any"
}
data "ec2capacity_instance_types" "default" {}
data "ec2capacity_instance_types" "local" { availability_zones = ["us-east-1-bos-1a"] }
data "ec2capacity_instance_types" "vpc" {
  vpc_id     = "` + awsfake.VPCID + `"
  zone_match = "any"
}
data "ec2capacity_instance_types" "tagged" { subnet_tags = { tier = "*" } }
data "ec2capacity_instance_types" "literal" { subnet_tags = { team = "a*" } }`).Succeeded()

	zones := func(name, instanceType string) string {
		return string(lo.Must(json.Marshal(run.InstanceTypes(name).Details[instanceType]["availability_zone_ids"])))
	}
	acctest.Equal(t, "all zones", run.InstanceTypes("all").InstanceTypes, []string{"r4.xlarge"})
	acctest.Equal(t, "explanations", run.InstanceTypes("all").Explanations, map[string]string{
		"r5d.xlarge": "not offered in us-east-1e (use1-az3)",
		"r4.xlarge":  "chosen, at position 1 of 1",
		"r5d.xlarg":  "not an instance type of us-east-1; the nearest name is r5d.xlarge",
	})
	run.Warned("lacks most of the matching types", "ec2capacity_instance_types.all", "us-east-1e (use1-az3) lacks 3 of the 4")
	acctest.Equal(t, "warnings", len(run.Warnings), 1)
	acctest.Equal(t, "any zone", zones("any", "r5d.xlarge"), `["use1-az6"]`)
	acctest.Equal(t, "the default place", zones("default", "c5.xlarge"), `["use1-az1","use1-az2","use1-az4","use1-az5","use1-az6"]`)
	acctest.Equal(t, "a VPC brings no Local Zone", zones("vpc", "c5.xlarge"), zones("default", "c5.xlarge"))
	acctest.Equal(t, "a Local Zone", run.InstanceTypes("local").InstanceTypes, []string{"c5.xlarge"})
	acctest.Equal(t, "a tag key", zones("tagged", "m5.xlarge"), `["use1-az1","use1-az2"]`)
	acctest.Equal(t, "a * inside a tag is text", zones("literal", "m5.xlarge"), `["use1-az1"]`)
}

func TestAccInstanceTypes_image(t *testing.T) {
	t.Parallel()
	fake := fakeWithTypes(t, "x8g.16xlarge", "c6gd.16xlarge", "r5.16xlarge", "r4.16xlarge")
	fake.Update(acctest.Region, func(r *awsfake.Region) {
		r.Images = append(r.Images, awsfake.Image{ID: "ami-00000000000000009", Architecture: "x86_64", Deprecated: true})
	})
	run := acctest.New(t, acctest.Provider(fake)).Apply(fmt.Sprintf(`
data "ec2capacity_instance_types" "x86" { image_id = %[1]q }
data "ec2capacity_instance_types" "again" { image_id = %[1]q }
data "ec2capacity_instance_types" "arm" { image_id = %[2]q }
data "ec2capacity_instance_types" "old" { image_id = "ami-00000000000000009" }`, awsfake.LinuxImageID, awsfake.ARMImageID)).Quiet()

	acctest.Equal(t, "x86", run.InstanceTypes("x86").InstanceTypes, []string{"r4.16xlarge", "r5.16xlarge"})
	acctest.Equal(t, "arm", run.InstanceTypes("arm").InstanceTypes, []string{"c6gd.16xlarge", "x8g.16xlarge"})
	acctest.Equal(t, "deprecated, without ENA", run.InstanceTypes("old").InstanceTypes, []string{"r4.16xlarge"})
	acctest.Equal(t, "image calls", fake.Count("DescribeImages"), 3)
}
