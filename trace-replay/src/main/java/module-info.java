/** Reads and generates message traces, and replays them on the real queues to size servers. */
@SuppressWarnings("module") // The module named below is built after this one.
module org.splicesig.replay {
  requires transitive org.splicesig.grpc.client;
  requires static com.google.errorprone.annotations;
  requires com.fasterxml.jackson.core;
  requires com.github.luben.zstd_jni;
  requires HdrHistogram;
  requires java.management;
  requires it.unimi.dsi.fastutil.core;
  requires org.apache.commons.codec;
  requires org.apache.commons.csv;
  requires org.apache.commons.io;
  requires re2j;

  exports org.splicesig.replay;
  exports org.splicesig.replay.result;
  exports org.splicesig.replay.trace;
  exports org.splicesig.replay.report to
      org.splicesig.cli;
}
