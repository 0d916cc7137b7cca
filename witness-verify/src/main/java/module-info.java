/** Lets {@code KeyFiles} read a witness roster. It has no API of its own. */
@SuppressWarnings("module") // The modules named below are built after this one.
module org.splicesig.witness {
  requires transitive org.splicesig.core;
  requires jblst;
  requires org.bouncycastle.provider;

  exports org.splicesig.cosign.bls to
      org.splicesig.cosign;
  exports org.splicesig.cosign.roster to
      org.splicesig.cosign;

  provides org.splicesig.internal.keyfile.FileKindProvider with
      org.splicesig.cosign.roster.RosterFiles;
}
