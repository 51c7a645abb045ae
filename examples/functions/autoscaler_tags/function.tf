# Under k8s.io/cluster-autoscaler/node-template/:
#   label/workload              = "batch"
#   taint/dedicated             = "batch:NoSchedule"
#   resources/ephemeral-storage = "89Gi"
output "tags" {
  value = provider::ec2capacity::autoscaler_tags(
    { workload = "batch" },
    [{ key = "dedicated", value = "batch", effect = "NO_SCHEDULE" }],
    { ephemeral-storage = "89Gi" },
  )
}
