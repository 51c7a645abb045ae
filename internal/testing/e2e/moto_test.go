//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

const (
	accessKey = "AKIAMADEUP"
	secretKey = "made-up-secret"

	clusterName = "main"
	roleARN     = "arn:aws:iam::" + awsfake.AccountID + ":role/nodes"
	profileARN  = "arn:aws:iam::" + awsfake.AccountID + ":instance-profile/nodes"
	// standInGroup takes the tags of a node group, whose own group moto names but does not make.
	standInGroup = "stand-in"
)

var zones = []string{"us-east-1a", "us-east-1b"}

// account is a running moto, with what the examples expect to exist.
type account struct {
	url string
	// subnetIDs has one subnet for each of zones.
	subnetIDs       []string
	securityGroupID string
}

var motoURL = regexp.MustCompile(`Running on (http://127\.0\.0\.1:\d+)`)

// startMoto returns the URL of a moto that stops when the test ends.
func startMoto(t *testing.T) string {
	t.Helper()
	moto := exec.CommandContext(t.Context(), filepath.Join(programs, "bin", "moto_server"), "--host", "127.0.0.1", "--port", "0")
	stderr := lo.Must(moto.StderrPipe())
	if err := moto.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = moto.Wait() })
	var log strings.Builder
	for lines := bufio.NewScanner(io.TeeReader(stderr, &log)); lines.Scan(); {
		if match := motoURL.FindStringSubmatch(lines.Text()); match != nil {
			// It logs each request, and would block on a full pipe.
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return match[1]
		}
	}
	t.Fatalf("moto did not start:\n%s", &log)
	return ""
}

// config is for a client that changes or inspects the account behind Terraform's back.
func (a account) config() aws.Config {
	return aws.Config{Region: acctest.Region, BaseEndpoint: &a.url, Credentials: credentials.NewStaticCredentialsProvider(accessKey, secretKey, "")}
}

// callIAM spares the module a dependency on IAM's SDK. moto tells services apart by the credential's scope.
func (a account) callIAM(t *testing.T, form string) {
	t.Helper()
	request := lo.Must(http.NewRequestWithContext(t.Context(), http.MethodPost, a.url, strings.NewReader(form)))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential="+accessKey+"/20260101/"+acctest.Region+"/iam/aws4_request")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	acctest.Equal(t, form, reply.StatusCode, http.StatusOK)
}

func newAccount(t *testing.T) account {
	t.Helper()
	a, ctx := account{url: startMoto(t)}, t.Context()
	config := a.config()
	compute := ec2.NewFromConfig(config)

	for _, zone := range zones {
		filter := ec2types.Filter{Name: new("availability-zone"), Values: []string{zone}}
		subnets := lo.Must(compute.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{Filters: []ec2types.Filter{filter}})).Subnets
		a.subnetIDs = append(a.subnetIDs, *subnets[0].SubnetId)
	}
	a.securityGroupID = *lo.Must(compute.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{})).SecurityGroups[0].GroupId
	a.callIAM(t, "Action=CreateRole&RoleName=nodes&AssumeRolePolicyDocument={}")
	a.callIAM(t, "Action=CreateInstanceProfile&InstanceProfileName=nodes")
	lo.Must(eks.NewFromConfig(config).CreateCluster(ctx, &eks.CreateClusterInput{
		Name: new(clusterName), RoleArn: new(roleARN), ResourcesVpcConfig: &ekstypes.VpcConfigRequest{SubnetIds: a.subnetIDs},
	}))
	scaling := autoscaling.NewFromConfig(config)
	lo.Must(scaling.CreateLaunchConfiguration(ctx, &autoscaling.CreateLaunchConfigurationInput{
		LaunchConfigurationName: new(standInGroup), ImageId: new(awsfake.LinuxImageID), InstanceType: new("m5.large"),
	}))
	lo.Must(scaling.CreateAutoScalingGroup(ctx, &autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: new(standInGroup), LaunchConfigurationName: new(standInGroup),
		MinSize: aws.Int32(0), MaxSize: aws.Int32(0), AvailabilityZones: zones,
	}))
	return a
}

// connect points both providers of a workspace at the account, through a market of its own.
func (a account) connect(t *testing.T, w *acctest.Workspace) *awsfake.Server {
	t.Helper()
	fake := awsfake.New(t, awsfake.WithUpstream(a.url), awsfake.WithRealClock())
	w.Env = append(w.Env, "AWS_ENDPOINT_URL="+fake.URL, "AWS_REGION="+acctest.Region, "AWS_ACCESS_KEY_ID="+accessKey, "AWS_SECRET_ACCESS_KEY="+secretKey)
	// AWS_ENDPOINT_URL does not reach the Spot Advisor.
	w.Write("endpoints.tf", fmt.Sprintf("provider \"ec2capacity\" {\nendpoints { spot_advisor = %q }\n}\n", fake.SpotAdvisorURL()))
	return fake
}
