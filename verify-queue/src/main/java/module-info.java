/** The verifying queue. */
module org.splicesig.verify {
  requires transitive org.splicesig.core;

  exports org.splicesig.verify;
}
