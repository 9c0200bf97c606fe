// A Sluice guest. Each role that wit/world.wit exports has a package, export_sluice_channel_ROLE.
package main

import _ "guest/bindings/wit_exports"

// Sluice calls the roles, never main.
func main() {}
