package awsfake_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/pricing"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// inProcess calls the server without a socket, so that a test can own the clock.
type inProcess struct{ handler http.Handler }

func (p inProcess) Do(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	p.handler.ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

func inProcessConfig(fake *awsfake.Server) aws.Config {
	cfg := config(fake, home)
	cfg.HTTPClient = inProcess{fake}
	return cfg
}

// postEC2 sends an action and its parameters without the SDK.
func postEC2(fake *awsfake.Server, query string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader("Action="+query))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=AKIATEST/20261001/us-east-1/ec2/aws4_request")
	recorder := httptest.NewRecorder()
	fake.ServeHTTP(recorder, request)
	return recorder
}

func TestDelay_requestsWaitSideBySide(t *testing.T) {
	fake := awsfake.New(t, awsfake.WithDelay(time.Second))
	synctest.Test(t, func(t *testing.T) {
		client := ec2.NewFromConfig(inProcessConfig(fake))
		started := time.Now()
		var chains sync.WaitGroup
		for _, length := range []int{1, 4, 2} {
			chains.Go(func() {
				for range length {
					equal(t, "error", describeZones(t.Context(), client), nil)
				}
			})
		}
		chains.Wait()
		equal(t, "time", time.Since(started), 4*time.Second)
	})
	equal(t, "requests", fake.Count(), 7)
	fake.ResetLog()
	equal(t, "after a reset", fake.Count(), 0)
}

func TestThrottling(t *testing.T) {
	fake := prepared(t, withCluster)
	synctest.Test(t, func(t *testing.T) {
		cfg := inProcessConfig(fake)
		zones, prices := ec2.NewFromConfig(cfg), pricing.NewFromConfig(cfg)
		query := priceQuery(exactRow)
		allowed := func() []int {
			return []int{
				lo.Count(lo.Times(110, func(int) error { return describeZones(t.Context(), zones) }), nil),
				lo.Count(lo.Times(20, func(int) error { return second(prices.GetProducts(t.Context(), query)) }), nil),
			}
		}
		equal(t, "the bursts", allowed(), []int{100, 10})
		time.Sleep(time.Second) // The bubble's clock jumps; nothing waits.
		equal(t, "a second's refill", allowed(), []int{20, 5})
	})
}

func TestUpstreamGetsWhatTheServerDoesNotOwn(t *testing.T) {
	t.Parallel()
	upstream := prepared(t, func(r *awsfake.Region) { r.Subnets = r.Subnets[:2] })
	fake := awsfake.New(t, awsfake.WithUpstream(upstream.URL))
	client := ec2Client(fake)
	equal(t, "zones", describeZones(t.Context(), client), nil)
	equal(t, "subnets", len(must(client.DescribeSubnets(t.Context(), &ec2.DescribeSubnetsInput{})).Subnets), 2)
	equal(t, "upstream's error", errorCode(second(client.DescribeVpcs(t.Context(), &ec2.DescribeVpcsInput{}))), "InvalidAction")
	equal(t, "passed on", upstream.Counts(), map[string]int{"DescribeSubnets": 1, "DescribeVpcs": 1})
	equal(t, "logged", fake.Count(), 3)
}

func TestChangesDuringReads(t *testing.T) {
	t.Parallel()
	fake := prepared(t, twelveTypes)
	var readers sync.WaitGroup
	for seed := range uint64(8) {
		readers.Go(func() {
			equal(t, "vCPUs", *describeType(t, fake, "m5.large").VCpuInfo.DefaultVCpus, 2)
			fake.Update(home, func(r *awsfake.Region) { r.Clusters = append(r.Clusters, fmt.Sprint(seed)) })
			fake.Shuffle(seed)
			equal(t, "price", amounts(listItems(t, fake, home, exactRow)), []string{"0.096 USD"})
		})
	}
	readers.Wait()
	equal(t, "changes", len(fake.Region(home).Clusters), 8)
}

// BenchmarkWarmPage measures the server's own work on a first page.
func BenchmarkWarmPage(b *testing.B) {
	fake := awsfake.New(b, awsfake.WithTidyPaging(), awsfake.WithoutThrottling())
	for _, query := range []string{
		"DescribeInstanceTypes",
		"DescribeInstanceTypeOfferings&LocationType=availability-zone-id",
		"DescribeSpotPriceHistory&ProductDescription.1=Linux/UNIX&Filter.1.Name=instance-type&Filter.1.Value.1=m5*&Filter.1.Value.2=m6*",
	} {
		action, _, _ := strings.Cut(query, "&")
		b.Run(action, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				// A client on the real clock sends a new time with every request.
				start := lo.Ternary(strings.Contains(action, "Spot"), fmt.Sprint("&StartTime=", awsfake.Now.Unix()-int64(i)), "")
				if recorder := postEC2(fake, query+start); recorder.Code != http.StatusOK {
					b.Fatal(recorder.Body)
				}
			}
		})
	}
}

func BenchmarkNewAndUpdate(b *testing.B) {
	for b.Loop() {
		awsfake.New(b).Update(home, func(*awsfake.Region) {})
	}
}
