package awsapi

import (
	"context"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// numberedPages is a chain of so many pages, each with one row.
func numberedPages(pages int, fetched *int) chain[int] {
	return func(context.Context, *string) (page[int], error) {
		*fetched++
		p := newPage[int](nil)
		if *fetched < pages {
			p.next = new(strconv.Itoa(*fetched))
		}
		p.rows[strconv.Itoa(*fetched)] = *fetched
		return p, nil
	}
}

func listChain[Row any](t *testing.T, fetch chain[Row]) ([]Row, error) {
	t.Helper()
	return list(t.Context(), &Client{secrets: &secrets{}}, call{"ec2:DescribeSubnets", "us-east-1"}, fetch)
}

func TestList_atThePageLimit(t *testing.T) {
	if rows, err := listChain(t, numberedPages(MaxPages, new(0))); len(rows) != MaxPages || err != nil {
		t.Errorf("got %d rows and %v, want %d", len(rows), err, MaxPages)
	}
}

func TestList_pastThePageLimit(t *testing.T) {
	for _, pages := range []int{MaxPages + 1, 100 * MaxPages} {
		var fetched int
		rows, err := listChain(t, numberedPages(pages, &fetched))
		if rows != nil || err == nil || !strings.Contains(err.Error(), "ec2:DescribeSubnets in us-east-1: the listing passed the limit of 10000 pages") {
			t.Errorf("%d pages: got %d rows and %v", pages, len(rows), err)
		}
		if fetched > MaxPages+1 {
			t.Errorf("%d pages: fetched %d", pages, fetched)
		}
	}
}

func TestList_tokensInACircle(t *testing.T) {
	after := map[string]string{"": "a", "a": "b", "b": "c", "c": "a"}
	_, err := listChain(t, func(_ context.Context, token *string) (page[int], error) {
		return newPage[int](new(after[aws.ToString(token)])), nil
	})
	if err == nil || !strings.Contains(err.Error(), "repeated a page token") {
		t.Errorf("got %v", err)
	}
}
