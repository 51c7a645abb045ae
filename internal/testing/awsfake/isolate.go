package awsfake

import (
	"log"
	"os"
	"testing"
)

// RunIsolated is a TestMain that keeps the machine's own AWS settings out of parallel tests, which cannot use t.Setenv.
func RunIsolated(m *testing.M) {
	for name, value := range map[string]string{
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_PROFILE": "", "AWS_DEFAULT_PROFILE": "", "AWS_RETRY_MODE": "", "AWS_CA_BUNDLE": "",
	} {
		if err := os.Setenv(name, value); err != nil {
			log.Fatal(err)
		}
	}
	os.Exit(m.Run())
}
