package org.splicesig.replay.run;

import org.splicesig.Signer;
import org.splicesig.verify.Verifier;

/** What signs and verifies for each server in real time. All of it is ready before a run starts. */
public interface Endpoints extends AutoCloseable {
  Signer signer(int server);

  Verifier verifier(int server);

  /** Returns the name by which verifiers know a server. */
  String name(int server);

  /** Returns the seals checked so far, or zero if that cannot be known. */
  long checks();

  /** Returns whether the verifiers are known to put nothing off. */
  boolean isEager();

  /** Ends what is still waiting: at once, or for a service within the client's timeout. */
  @Override
  void close();
}
