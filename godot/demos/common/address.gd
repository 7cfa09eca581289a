extends RefCounted
## An `ADDRESS[:PORT]` from the command line. An IPv6 address with a port goes in brackets.

const USUAL_PORT := 24_680

var ip := ""
var port := USUAL_PORT
## Why it cannot be used, if it cannot.
var error := ""


## With [param takes_names] the address may also be a machine's name.
func _init(text: String, takes_names: bool) -> void:
	var machine := text
	if ":" in text and not text.is_valid_ip_address() and not text.ends_with("]"):
		var parts := text.rsplit(":", true, 1)
		machine = parts[0]
		port = parts[1].to_int() if parts[1].is_valid_int() and parts[1].length() <= 5 else 0
	machine = machine.trim_prefix("[").trim_suffix("]")
	if machine.is_empty() or machine.begins_with("-"):
		error = "it needs an address, such as 127.0.0.1 or 127.0.0.1:%d" % USUAL_PORT
	elif port < 1 or port > 65_535:
		error = "%s has a bad port; use a number from 1 to 65535" % text
	elif machine.is_valid_ip_address():
		ip = machine
	elif takes_names:
		ip = IP.resolve_hostname(machine)
		error = "" if ip else "no machine called %s can be found" % machine
	else:
		error = "%s is not an IP address; use one of this machine's, or 0.0.0.0 for all of them" % machine


func _to_string() -> String:
	return ("[%s]:%d" if ":" in ip else "%s:%d") % [ip, port]
