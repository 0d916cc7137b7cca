/** The verifying queue. */
module org.splicesig.verify {
  requires static com.google.errorprone.annotations;
  requires transitive org.splicesig.core;

  exports org.splicesig.verify;
}
