/** What witness groups and threshold groups share. It has no API. */
@SuppressWarnings("module") // The modules named below are built after this one.
module org.splicesig.group {
  requires static com.google.errorprone.annotations;
  requires org.bouncycastle.provider;
  requires org.splicesig.core;
  requires org.splicesig.proto;
  requires org.splicesig.tree;

  exports org.splicesig.group to
      org.splicesig.cosign,
      org.splicesig.threshold;
}
