# moto would launch instances without a type, which fail every other test's listing of instances.
module "group" {
  min_size = 0
}
