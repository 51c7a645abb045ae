variable "cluster_name" {
  description = "An existing EKS cluster."
  type        = string
}

variable "name" {
  description = "Start of the node group's name."
  type        = string
  default     = "services"
}

variable "node_role_arn" {
  description = "The nodes' IAM role, as an ARN."
  type        = string

  validation {
    condition     = startswith(var.node_role_arn, "arn:")
    error_message = "Give the role's ARN, not its name."
  }
}

variable "subnet_ids" {
  description = "Existing subnets for the nodes."
  type        = list(string)
}

variable "pods" {
  description = "What each pod of a workload requests, as Kubernetes quantities, and how many there are."
  type        = map(object({ cpu = string, memory = string, count = number }))
  default = {
    api    = { cpu = "1500m", memory = "6Gi", count = 12 }
    worker = { cpu = "500m", memory = "1Gi", count = 8 }
  }
}

variable "switch_at_savings_percent" {
  description = "Choose afresh when that would save this percent. Null: never for price."
  type        = number
  default     = null
}
