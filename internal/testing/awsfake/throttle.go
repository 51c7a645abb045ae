package awsfake

import "golang.org/x/time/rate"

// rateLimits holds a token bucket for each region and action.
type rateLimits struct {
	buckets memo[*rate.Limiter]
}

func (l *rateLimits) allow(c *call) bool {
	take := func(bucket string, burst int, perSecond rate.Limit) bool {
		return l.buckets.get(c.Region+" "+bucket, func() *rate.Limiter { return rate.NewLimiter(perSecond, burst) }).Allow()
	}
	switch {
	case c.Action == "DescribeInstances" && len(c.Params) == 0:
		return take("unfiltered "+c.Action, 50, 10)
	case c.Service == "ec2":
		return take(c.Action, 100, 20)
	case c.Action == "LookupEvents":
		return take(c.Action, 2, 2)
	// AWS publishes this rate for Pricing. It publishes none for the other four,
	// which therefore get the same low one.
	case c.Service == "pricing", c.Service == "autoscaling", c.Service == "eks", c.Service == "servicequotas", c.Service == "savingsplans":
		return take(c.Action, 10, 5)
	}
	return true
}
