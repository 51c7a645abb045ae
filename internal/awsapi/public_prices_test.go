package awsapi

import "testing"

func TestPriceFiles_defaultHosts(t *testing.T) {
	t.Parallel()
	for region, want := range map[string]string{
		"us-gov-west-1":  "https://pricing.us-east-1.amazonaws.com/offers/v1.0/aws/AmazonEC2/current/region_index.json",
		"cn-northwest-1": "https://pricing.cn-north-1.amazonaws.com.cn/offers/v1.0/cn/AmazonEC2/current/region_index.json",
	} {
		if host, path := (PriceFiles{}).index(region); host.JoinPath(path).String() != want {
			t.Errorf("%s: got %s%s", region, host, path)
		}
	}
}
