/** The trace replayer, behind the commands {@code trace}, {@code replay} and {@code capacity}. */
@SuppressWarnings("module") // The module named below is built after this one.
module org.splicesig.replay {
  requires transitive com.fasterxml.jackson.core;
  requires transitive org.splicesig.grpc.client;
  requires static com.google.errorprone.annotations;
  requires HdrHistogram;
  requires it.unimi.dsi.fastutil.core;
  requires org.apache.commons.codec;
  requires org.apache.commons.csv;
  requires org.apache.commons.io;

  exports org.splicesig.replay to
      org.splicesig.cli;
  exports org.splicesig.replay.report to
      org.splicesig.cli;
  exports org.splicesig.replay.result to
      org.splicesig.cli;
  exports org.splicesig.replay.trace to
      org.splicesig.cli;
}
