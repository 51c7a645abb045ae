variable "name" {
  description = "Name of the launch template."
  type        = string
  default     = "training"
}

variable "image_id" {
  description = "An AMI with NVIDIA's drivers."
  type        = string
}

variable "subnet_ids" {
  description = "Existing subnets. Include one in each zone where you have a reservation."
  type        = list(string)
}

variable "reservation_ids" {
  description = "Your reservations and Capacity Blocks. Empty: any ordinary open reservation."
  type        = list(string)
  default     = []
}

variable "launch_time" {
  description = "When you will launch, in RFC 3339: the start of a Capacity Block that you have bought. Null: now."
  type        = string
  default     = null
}

variable "min_gpu_memory_gib" {
  description = "Least GPU memory of an instance, in GiB."
  type        = number
  default     = 16
}

variable "instance_count" {
  description = "How many instances you will launch. A reservation is used only if it has room for all."
  type        = number
  default     = 1
}

variable "switch_at_savings_percent" {
  description = "Choose afresh when that would save this percent. Null: never for price."
  type        = number
  default     = null
}
