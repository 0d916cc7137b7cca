package org.splicesig.replay.run;

import org.splicesig.Signer;
import org.splicesig.verify.Verifier;

/** Each server's signer and verifier in real time. All are ready before a run starts. */
public interface Endpoints extends AutoCloseable {
  Signer signer(int server);

  Verifier verifier(int server);

  /** Returns the name by which verifiers know a server. */
  String name(int server);

  /** Returns the seals checked so far, or zero if that cannot be known. */
  long checks();

  /** Returns whether the verifiers are known to defer no checks. */
  boolean isEager();

  /** Ends pending requests: at once, or for a service within the client's timeout. */
  @Override
  void close();
}
