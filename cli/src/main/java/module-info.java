/** The command. It is a module so that it can compile only against the libraries' exported API. */
module org.splicesig.cli {
  requires static com.google.errorprone.annotations;
  requires com.fasterxml.jackson.core;
  requires info.picocli;
  requires java.logging;
  requires jdk.unsupported;
  requires me.tongfei.progressbar;
  requires org.splicesig.cosign;
  requires org.splicesig.grpc;
  requires org.splicesig.replay;
  requires org.splicesig.threshold;
  requires org.splicesig.verify;

  opens org.splicesig.cli to
      info.picocli;
  opens org.splicesig.cli.demo to
      info.picocli;
  opens org.splicesig.cli.inspect to
      info.picocli;
  opens org.splicesig.cli.io to
      info.picocli;
  opens org.splicesig.cli.keys to
      info.picocli;
  opens org.splicesig.cli.replay to
      info.picocli;
  opens org.splicesig.cli.serve to
      info.picocli;
  opens org.splicesig.cli.sign to
      info.picocli;
  opens org.splicesig.cli.threshold to
      info.picocli;
  opens org.splicesig.cli.trace to
      info.picocli;
  opens org.splicesig.cli.verify to
      info.picocli;
  opens org.splicesig.cli.witness to
      info.picocli;
}
