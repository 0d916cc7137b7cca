/** Witness groups and timestamps. */
@SuppressWarnings("module") // The modules named below are built after this one.
module org.splicesig.cosign {
  requires transitive org.splicesig.grpc;
  requires static com.google.errorprone.annotations;
  requires io.grpc.stub;
  requires org.splicesig.group;
  requires org.splicesig.proto;
  requires org.splicesig.tree;
  requires org.splicesig.witness;

  exports org.splicesig.cosign;
  exports org.splicesig.cosign.sim to
      org.splicesig.cli;

  provides org.splicesig.grpc.addon.Addon with
      org.splicesig.cosign.Providers.Witnesses;
  provides org.splicesig.internal.keyfile.FileKindProvider with
      org.splicesig.cosign.Providers.Files;
}
