extends RefCounted
## An ENet connection, as the command line asks for it.
##
## After `--` it takes `--host ADDRESS[:PORT]`, with the address to listen on, or `--join ADDRESS[:PORT]` and perhaps
## `--corrected`.

const Address := preload("address.gd")
const Scripted := preload("scripted.gd")

## Both are null when playing alone.
var address: Address
var replicator: ThrongReplicator


## Hosts or joins, if the command line says so, and adds a replicator to [param world]. Returns false if that failed.
func open(world: Node) -> bool:
	var arguments := OS.get_cmdline_user_args()
	var hosts := "--host" in arguments
	var joins := "--join" in arguments
	if (hosts and joins) or ("--corrected" in arguments and not joins):
		return _fail("use either --host or --join, and --corrected only with --join")
	if not (hosts or joins):
		return true
	var option := "--host" if hosts else "--join"
	address = Address.new(Scripted.option(option), joins)
	if address.error:
		return _fail("%s: %s" % [option, address.error])
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip(address.ip)
	if hosts and (not _can_listen() or peer.create_server(address.port) != OK):
		return _fail("--host: %s is in use, or is not an address of this machine" % address)
	if joins and peer.create_client(address.ip, address.port) != OK:
		return _fail("--join: no connection to %s can be opened" % address)
	world.multiplayer.multiplayer_peer = peer
	replicator = ThrongReplicator.new()
	replicator.mode = ThrongReplicator.MODE_CORRECTED if "--corrected" in arguments else ThrongReplicator.MODE_EXACT
	world.add_child(replicator)
	return true


func _fail(reason: String) -> bool:
	printerr(reason)
	return false


## ENet would print an error of its own, which does not say why.
func _can_listen() -> bool:
	return PacketPeerUDP.new().bind(address.port, address.ip) == OK
