// Command terraform-provider-ec2capacity is a Terraform plugin that chooses EC2
// capacity. Run by hand with arguments, it records snapshots for offline use.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	framework "github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/command"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/provider"
)

// version is set by the release build.
var version = "dev"

func main() {
	if len(os.Args) > 1 {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		status := command.Run(ctx, os.Args[1:], command.Environment{Version: version, Now: time.Now(), Stdout: os.Stdout, Stderr: os.Stderr})
		stop()
		os.Exit(status)
	}
	newProvider := func() framework.Provider { return provider.New(version, time.Now) }
	if err := providerserver.Serve(context.Background(), newProvider, providerserver.ServeOpts{Address: provider.Address}); err != nil {
		log.Fatal(err)
	}
}
