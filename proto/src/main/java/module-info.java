/** The protobuf message classes, without gRPC. */
module org.splicesig.proto {
  requires transitive com.google.protobuf;

  exports org.splicesig.proto.v1;
}
