variable "name" {
  description = "The instance's Name tag."
  type        = string
  default     = "app"
}

variable "image_id" {
  description = "The AMI to boot."
  type        = string
}

variable "subnet_ids" {
  description = "Existing subnets, in any of which the instance may run."
  type        = list(string)
}
