package inventory

import (
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

func TestMain(m *testing.M) { awsfake.RunIsolated(m) }
