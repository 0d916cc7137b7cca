/** Groups that seal batches with threshold ECDSA. Experimental and unaudited. */
@SuppressWarnings("module") // The command is built after this module.
module org.splicesig.threshold {
  requires static com.google.errorprone.annotations;
  requires transitive org.splicesig.core;
  requires io.grpc.netty;
  requires io.grpc.protobuf;
  requires io.netty.handler;
  requires org.bouncycastle.provider;
  requires org.splicesig.group;
  requires org.splicesig.grpc;
  requires org.splicesig.proto;

  exports org.splicesig.threshold;
  exports org.splicesig.threshold.trial to
      org.splicesig.cli;

  provides org.splicesig.grpc.addon.Addon with
      org.splicesig.threshold.addon.ThresholdAddon;
  provides org.splicesig.internal.keyfile.FileKindProvider with
      org.splicesig.threshold.store.ThresholdFiles;
}
