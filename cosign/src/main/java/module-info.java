/** Witness groups and timestamps. */
module org.splicesig.cosign {
  requires transitive org.splicesig.grpc;
  requires io.grpc.stub;
  requires jblst;
  requires org.bouncycastle.provider;
  requires org.splicesig.proto;
  requires org.splicesig.tree;

  exports org.splicesig.cosign;

  provides org.splicesig.grpc.addon.Addon with
      org.splicesig.cosign.WitnessAddon;
  provides org.splicesig.internal.keyfile.RosterParser with
      org.splicesig.cosign.store.RosterProvider;
}
