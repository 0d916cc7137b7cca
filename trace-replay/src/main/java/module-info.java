/** The trace replayer. */
module org.splicesig.replay {
  requires transitive com.fasterxml.jackson.core;
  requires transitive org.splicesig.grpc;
  requires static com.google.errorprone.annotations;
  requires HdrHistogram;
  requires it.unimi.dsi.fastutil.core;
  requires org.apache.commons.codec;
  requires org.apache.commons.csv;
  requires org.apache.commons.io;

  exports org.splicesig.replay;
  exports org.splicesig.replay.report;
  exports org.splicesig.replay.result;
  exports org.splicesig.replay.trace;
}
