package awsapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/hashicorp/go-retryablehttp"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// PriceFiles reads AWS's public price list files. Its requests carry no credentials.
type PriceFiles struct {
	// Host replaces AWS's own, and may end in a path. It is nil for AWS's.
	Host *url.URL
}

// maxIndexBytes is about a hundred times the size of the index of regions.
const maxIndexBytes = 4 << 20

func (f PriceFiles) index(region string) (host *url.URL, path string) {
	name, folder := "pricing.us-east-1.amazonaws.com", "aws"
	if capacity.PartitionOf(region).ID == capacity.ChinaPartition {
		name, folder = "pricing.cn-north-1.amazonaws.com.cn", "cn"
	}
	return cmp.Or(f.Host, &url.URL{Scheme: "https", Host: name}), "/offers/v1.0/" + folder + "/AmazonEC2/current/region_index.json"
}

// Locate returns the address of a region's current file.
func (f PriceFiles) Locate(ctx context.Context, region string) (*url.URL, error) {
	host, path := f.index(region)
	var index struct {
		Regions map[string]struct {
			Path string `json:"currentVersionUrl"`
		} `json:"regions"`
	}
	err := download(ctx, host.JoinPath(path), func(body io.Reader, _ int64) error {
		if err := json.UnmarshalRead(io.LimitReader(body, maxIndexBytes), &index); err != nil {
			return err
		}
		if len(index.Regions) == 0 {
			return errNotPriceList
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if index.Regions[region].Path == "" {
		return nil, fmt.Errorf("the public price list has no region %s; the nearest name in it is %s", region, capacity.Nearest(region, slices.Sorted(maps.Keys(index.Regions))))
	}
	return host.JoinPath(index.Regions[region].Path), nil
}

// Read streams the file at an address, and returns a region's prices for each platform and tenancy.
// It calls watch with the size of the download, or -1, and copies the bytes to the writer that it returns.
func (PriceFiles) Read(ctx context.Context, address *url.URL, region string, platforms []capacity.Platform, tenancies []capacity.Tenancy, watch func(size int64) io.Writer) (file PriceFile, err error) {
	err = download(ctx, address, func(body io.Reader, size int64) error {
		file, err = readPriceFile(io.TeeReader(body, watch(size)), region, platforms, tenancies)
		return err
	})
	return file, err
}

func download(ctx context.Context, address *url.URL, read func(body io.Reader, size int64) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("downloading %s: %w", printable(address.String()), cmp.Or(ctx.Err(), describeDownload(err)))
		}
	}()
	client := retryablehttp.NewClient()
	client.Logger, client.ErrorHandler = nil, retryablehttp.PassthroughErrorHandler
	client.RetryMax, client.RetryWaitMin = 3, 200*time.Millisecond
	defer client.HTTPClient.CloseIdleConnections()
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return err
	}
	reply, err := client.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("the reply has HTTP status %d", reply.StatusCode)
	}
	return read(reply.Body, reply.ContentLength)
}

// describeDownload rewords the errors that speak of Go's types, or that quote the whole URL with its password.
func describeDownload(err error) error {
	if sending, ok := errors.AsType[*url.Error](err); ok {
		return sending.Err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errors.New("the file is cut short")
	}
	_, malformed := errors.AsType[*jsontext.SyntacticError](err)
	_, misshapen := errors.AsType[*json.SemanticError](err)
	if malformed || misshapen {
		return errNotPriceList
	}
	return err
}

// ParsePriceHost reads the address of a copy of the price list files.
func ParsePriceHost(text string) (*url.URL, error) {
	host, err := url.Parse(strings.TrimSpace(text))
	if err != nil || host.Host == "" || (host.Scheme != "http" && host.Scheme != "https") {
		// The text is not quoted, since it may hold a password.
		return nil, errors.New("it must be a URL that starts with https:// or http://")
	}
	return host, nil
}
